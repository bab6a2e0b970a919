"""Decisions, invariants, memories, documents, questions and memos as entries of a list or a section."""

from datetime import datetime
from typing import TYPE_CHECKING

from waypost.hints import Hint, Wording, as_command
from waypost.records import Decision, Document, Invariant, Knowledge, Memo, Memory, Question
from waypost.render.layout import advice, diff_text, hanging, joined, line_text, lines, row
from waypost.render.paint import GAP, accent, faint
from waypost.render.spans import Line, Span, bracketed, fact, prose, tone, toned
from waypost.util.text import one_line
from waypost.util.times import age

if TYPE_CHECKING:
    from waypost.results import Comparison, Finding, Flagged, Reading

MAY_BE_STALE = "May be stale"
FORKED = "another decision supersedes the same one"
RIVAL = "Written elsewhere under this key"


def decision(one: Decision, now: datetime) -> str:
    return line_text(decision_line(one, now), GAP)


def decision_line(one: Decision, now: datetime) -> Line:
    facts = bracketed(
        one.author,
        age(one.created_at, now),
        one.task and f"on {one.task}",
        one.supersedes and f"supersedes {one.supersedes}",
        "unreviewed" * (one.status == "standing" and not one.reviewed),
    )
    flags = joined(
        "withdrawn" * (one.status == "withdrawn"),
        one.superseded_by and f"superseded by {', '.join(one.superseded_by)}",
        FORKED * one.forked,
        by=", ",
    )
    return _entry(
        one,
        one_line(one.choice),
        (facts, (flags and f"  [{flags}]", tone("withdrawn"))),
        prose(one.why, "Why"),
        *(fact("Rejected", joined(other.option, other.why, by=": ")) for other in one.rejected),
        fact("Paths", ", ".join(one.paths)),
        prose(one.reason, "Withdrawn"),
        in_force=one.status == "standing",
    )


def invariant(one: Invariant, now: datetime) -> str:
    facts = bracketed(one.author, age(one.created_at, now), _state(one), *one.paths)
    return line_text(_entry(one, one.text, (facts,)), GAP)


def memory(one: Memory, now: datetime) -> str:
    facts = bracketed(one.updated_by, age(one.updated_at, now), *one.paths)
    return line_text(_entry(one, one.text, (facts,), *(prose(text, RIVAL) for text in one.rival_texts)), GAP)


def document(one: Document, now: datetime) -> str:
    return line_text(document_line(one, now), GAP)


def document_line(one: Document, now: datetime, *, inherited: bool = False) -> Line:
    facts = bracketed(
        one.type,
        one.file or f"revision {one.revision}",
        one.updated_by,
        age(one.updated_at, now),
        _state(one),
        one.tasks and f"for {' '.join(one.tasks[:3])}",
    )
    line = _entry(one, one_line(one.title), (facts,))
    return line if one.stale else line._replace(flag=(joined(one.type, "inherited" * inherited), "muted"))


def question_lines(one: Question, now: datetime) -> list[Line]:
    """The question, then its answer or else its options."""
    on_task = one.task and f"{'holds' if one.hold and one.status == 'open' else 'on'} {one.task}"
    asked = Line(
        ((one.text, "plain"),),
        id=one.id,
        mark=("?", "muted" if one.answer else tone("asked")),
        tail=(bracketed(one.author, age(one.created_at, now), on_task, one.status),),
        flag=(one.author, "muted"),
    )
    if one.answer:
        lead = f"  {one.answered_by} answered: "
        return [asked, Line(((one.answer, "plain"),), mark=("  →", "success"), lead=lead)]
    return [asked, *option_lines(one, "  ")]


def option_lines(one: Question, indent: str = "") -> list[Line]:
    return [
        Line(((option, "plain"),), mark=(f"{indent}{number} ", "accent"), lead=f"{indent}{number}. ")
        for number, option in enumerate(one.options, 1)
    ]


def message(one: Memo | Question, now: datetime) -> str:
    if isinstance(one, Question):
        return "\n".join(map(line_text, question_lines(one, now)))
    withdrawn = ", withdrawn" * (one.status == "withdrawn")
    said = f"{one.author} to {one.to}, {age(one.created_at, now)} ago{withdrawn}:"
    return f"{faint(said)} {hanging(one.text)}"


def staleness(one: Knowledge) -> str:
    return f"  {line_text(line)}" if (line := _stale_line(one)) else ""


def _state(one: Invariant | Document) -> str:
    return one.status if one.status != "standing" else "" if one.reviewed else "unreviewed"


def _entry(
    one: Knowledge, text: str, tail: tuple[Span, ...], *more: Line | None, in_force: bool = True
) -> Line:
    """A record's line, with a warning under it if it may be stale."""
    warning = _stale_line(one) if in_force else None
    under = tuple(line for line in (*more, warning) if line)
    return Line(((text, "plain"),), id=one.id, tail=tail, more=under, flag=toned("stale", warning))


def _stale_line(one: Knowledge) -> Line | None:
    if not one.stale:
        return None
    commits = "; ".join(f"{commit.id[:8]} {one_line(commit.subject, 60)}" for commit in one.stale_commits[:3])
    more = "; and more" * (len(one.stale_commits) > 3)
    return fact(MAY_BE_STALE, f"its files changed in {commits}{more}", tone("stale"))


def finding_heading(one: "Finding") -> str:
    """What is amiss, in words that the other record's text can follow."""
    if not one.other:
        return "Its paths match no file" if one.type == "orphan" else "No agent here has ever been given it"
    if one.rejected:
        return "Takes up a rejected option" if one.is_later else "An option that it rejected is taken up"
    return "May contradict" if one.type == "contrary" else "May repeat" if one.is_later else "May be repeated"


def finding_lines(one: "Finding") -> list[Line]:
    """The other record of a pair, with the option that was taken up."""
    if not one.other:
        return []
    facts = one_line(f"{one.other_kind} by {one.other_author}")
    text = one_line((one.other_text or "")[:2000], 400)
    other = Line(((text, "plain"),), id=one.other, tail=(bracketed(facts),), flag=(facts, "muted"))
    option = Line(((one_line(one.rejected or "", 400), "plain"),), mark=("✗", "error"), lead="Rejected: ")
    return [other, option] if one.rejected else [other]


def tending_advice(wording: Wording = as_command) -> str:
    return advice(
        wording,
        "",
        Hint("merge two", "reject", "ID", duplicate_of="KEPT"),
        Hint("retire one", "reject", "ID"),
        Hint("dismiss a finding", "stale", dismiss="ID"),
    )


def none_to_tend(*, is_unsure: bool) -> str:
    return "Nothing is known to need tending." if is_unsure else "Nothing needs tending."


def none_stale(*, is_unsure: bool) -> str:
    return "It is not known whether anything is stale." if is_unsure else "Nothing is stale."


def stale_advice(wording: Wording = as_command) -> str:
    return advice(wording, "Change each that no longer holds.", Hint("keep one as it is", "confirm", "ID"))


def reading(read: "Reading", now: datetime, revision: int | None = None) -> str:
    earlier = faint(f"  This is its revision {revision}.") if revision else ""
    return lines(document(read.record, now), earlier, "\n" + read.text.rstrip("\n"))


def comparison(pair: "Comparison") -> str:
    from waypost.util.diffs import hunks

    names = f"--- revision {pair.old}", f"+++ revision {pair.new}" if pair.new else "+++ now"
    diff = [*hunks(pair.before, pair.after)]
    return diff_text((*names, *diff)) if diff else "They are the same."


def flagged(one: "Flagged") -> str:
    record = one.record
    return lines(
        row(accent(record.id), one.kind, one_line(one.headline, 160), faint(", ".join(record.paths))),
        *(f"  {faint(commit.id[:8])} {one_line(commit.subject)}" for commit in record.stale_commits),
    )

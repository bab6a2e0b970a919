"""The answer to `why` as a sheet: what governs a path, then each task that wrote it."""

from collections.abc import Iterator
from datetime import datetime

from waypost.hints import Hint, Wording, as_command
from waypost.records import Decision
from waypost.render import tasks
from waypost.render.fitting import fitted
from waypost.render.knowledge import MAY_BE_STALE
from waypost.render.layout import joined, sheet_text
from waypost.render.spans import Line, Role, Section, Sheet, Span, fact, said, state_word, tone
from waypost.results import Certainty, Governing, Origin, Why
from waypost.util.text import counted, line_numbers, one_line
from waypost.util.times import age

_WIDTH = 400  # of a stored text; its record has the rest
_MOST_REJECTED = 5
_MOST_CHECKS = 3  # the failed and the outdated come first
_MOST_COMMITS = 3
_SURENESS: dict[Certainty, Role] = {"certain": "success", "likely": "warning", "possible": "warning"}


def text(found: Why, now: datetime, limit: int, wording: Wording = as_command) -> str:
    return sheet_text("", sheet(found, now, limit), wording)


def sheet(found: Why, now: datetime, limit: int) -> Sheet:
    place = joined(found.path, joined(found.line, found.end_line, by="-"), by=":")
    rest = Hint("see them all", "why", place, limit=0)
    # A task's decision that also governs the path is told in full once.
    told = {one.record.id for one in found.governing.items if one.kind == "decision"}
    rules = [line for one in found.governing.items for line in _governing(one)]
    left_out = _more(found.governing.total - len(found.governing.items), "record", rest)
    sections = (
        Section(
            "governing",
            "Governed by",
            [*rules, left_out] if rules else [said("No record names it.", "muted")],
        ),
        *(_origin(one, told, now, rest) for one in found.tasks),
        Section("remarks", "", (said(remark, "muted") for remark in found.remarks)),
    )
    return fitted(Sheet(one_line(place), (), sections), limit, rest)


def _governing(one: Governing) -> Iterator[Line | None]:
    record = one.record
    where: Span = (f"  ({one_line(one.pattern or 'everywhere', 100)})", "muted")
    if isinstance(record, Decision):
        yield from _decision(record, where)
    else:
        yield _entry(one.kind.capitalize(), record.id, getattr(record, "text", ""), where)
    if record.stale:
        commit, more = record.stale_commits[0], " and earlier" * (len(record.stale_commits) > 1)
        yield _under(
            MAY_BE_STALE,
            f"its files changed in {commit.id[:8]} “{one_line(commit.subject, 60)}”{more}",
            tone("stale"),
        )


def _origin(work: Origin, told: set[str], now: datetime, rest: Hint) -> Section:
    task, runs = work.record, sorted(work.checks, key=lambda run: (run.passed, run.freshness == "current"))
    state = joined("reopened" * work.reopened, state_word(task.status), by=", now ")
    holder = f", with {task.claim.holder}" if task.claim else ""
    commits = "; ".join(f"{one.id[:8]} “{one_line(one.subject, 60)}”" for one in work.commits[:_MOST_COMMITS])
    more = len(work.commits) - _MOST_COMMITS
    subject = "It" if len(work.commits) == 1 else "Each"
    approval = f"by {work.approved_by}, {age(work.approved_at, now)} ago" if work.approved_at else ""
    lines = (
        _entry(
            "Task", task.id, task.title, (f"  ({state}{holder})", "warning" if work.reopened else "muted")
        ),
        fact("Commit", commits + f"; and {more} more" * (more > 0)),
        _under(work.certainty.capitalize(), f"{subject} {work.evidence}.", _SURENESS[work.certainty]),
        *(line for one in work.decisions.items for line in _made(one, work, is_told=one.id in told)),
        _more(work.decisions.total - len(work.decisions.items), "earlier decision", rest),
        # Each begins with its result, as it does wherever a check shows.
        *(tasks.verification_lines(run, now, 0)[0] for run in runs[:_MOST_CHECKS]),
        fact("Checks", "none was recorded" * (not runs)),
        fact("Approved", approval and approval + ", before it was reopened" * work.reopened),
        fact("Approved", "no, it was closed without a review" * (not approval and task.status == "closed")),
    )
    heading = f"Wrote {line_numbers(work.lines)}" if work.lines else "Changed it"
    return Section("origin", heading, lines)


def _made(one: Decision, work: Origin, *, is_told: bool) -> Iterator[Line | None]:
    if one.status != "standing":
        state: Span = (f"  [{one.status}]", tone(one.status))
    else:
        state = ("  (stands, may be stale)", tone("stale")) if one.stale else ("  (stands)", "muted")
    yield from _decision(one, state, briefly=is_told)
    yield _under("Withdrawn", one.reason, tone("withdrawn"))
    later, replaced = [], {one.id}
    for successor in work.successors:
        if successor.supersedes in replaced:
            replaced.add(successor.id)
            later.append(successor)
    for successor in later:
        if successor.status == "standing":
            yield _entry("  Now", successor.id, successor.choice)


def _decision(one: Decision, aside: Span, *, briefly: bool = False) -> Iterator[Line | None]:
    yield _entry("Decision", one.id, one.choice, aside)
    if not briefly:
        yield _under("Why", one.why)
        for other in one.rejected[:_MOST_REJECTED]:
            yield _under("Rejected", joined(other.option, other.why, by=": "))
        if (more := len(one.rejected) - _MOST_REJECTED) > 0:
            yield _under("Rejected", f"and {more} more")


def _entry(label: str, record: str, words: str, *asides: Span) -> Line:
    return Line(((one_line(words, _WIDTH), "plain"), *asides), (label, "strong"), id=record)


def _under(label: str, words: str | None, role: Role = "muted") -> Line | None:
    return fact(f"  {label}", words and one_line(words, _WIDTH), role)


def _more(count: int, noun: str, rest: Hint) -> Line | None:
    return Line(((f"{counted(count, f'more {noun}')}.", "muted"),), hint=rest) if count else None

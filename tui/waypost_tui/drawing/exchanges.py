"""What passes between agents and the person: questions, memos, proposals, handoffs and notes."""

from collections.abc import Iterator
from datetime import datetime

from waypost.records import Checkpoint, Memo, Note, Proposal, Question
from waypost.results import Conflict, Detail
from waypost.util.text import one_line
from waypost_tui.drawing.diffs import comparison
from waypost_tui.drawing.sections import Paragraphs, byline, dotted, fact, labelled, prose, section, title
from waypost_tui.drawing.spans import Paragraph
from waypost_tui.drawing.task_detail import describe_checkpoint, heading_of, task_line
from waypost_tui.live.sources import DecisionOnTask, OnTask


def describe_question(detail: Detail, now: datetime) -> Iterator[Paragraph]:
    question = detail.record
    assert isinstance(question, Question)
    holds = question.hold and question.status == "open"
    yield title(f"{question.author} asks")
    yield dotted(
        (f"{question.status} question", "accent"),
        ("holds its task" if holds else "", "warning"),
        byline(question.author, question.created_at, now),
    )
    yield from section("", prose(question.text))
    options = (
        Paragraph(((one_line(option), "plain"),), ((f"{number}  ", "accent"),))
        for number, option in enumerate(question.options, 1)
    )
    yield from section("Options", options)
    yield from section(
        "Answer", prose(question.answer or ""), (one_line(question.answered_by or ""), "muted")
    )
    yield from section("", on_task(detail))


def describe_memo(detail: Detail, now: datetime) -> Iterator[Paragraph]:
    memo = detail.record
    assert isinstance(memo, Memo)
    yield title(f"{memo.author} to {memo.to}")
    withdrawn = "withdrawn" if memo.status == "withdrawn" else ""
    yield dotted(("memo", "accent"), (withdrawn, "error"), byline(memo.author, memo.created_at, now))
    yield from section("", prose(memo.text))


def describe_proposal(detail: Detail, now: datetime) -> Iterator[Paragraph]:
    proposal = detail.record
    assert isinstance(proposal, Proposal)
    yield title(f"Proposal to {'change' if proposal.after else 'withdraw'} this {proposal.target_kind}")
    yield dotted((proposal.status, "accent"), byline(proposal.author, proposal.created_at, now))
    yield from section("", comparison(proposal.before, proposal.after))
    yield from section("Why", prose(proposal.why))
    yield from section("Turned down", prose(proposal.reason or ""))
    yield from section("", fact("Changes", proposal.target))


def describe_handoff(detail: Detail, now: datetime) -> Iterator[Paragraph]:
    point = detail.record
    assert isinstance(point, Checkpoint)
    yield title(detail.task.title if isinstance(detail, OnTask) else heading_of(point))
    yield dotted((heading_of(point).lower(), "accent"), byline(point.author, point.created_at, now))
    yield from section("", describe_checkpoint(point))
    yield from section("", on_task(detail))


def describe_note(detail: Detail, now: datetime) -> Iterator[Paragraph]:
    note = detail.record
    assert isinstance(note, Note)
    yield dotted(("note", "accent"), byline(note.author, note.created_at, now))
    yield from section("", prose(note.text))
    yield from section("", on_task(detail))


def describe_conflict(detail: Detail, now: datetime) -> Iterator[Paragraph]:
    conflict = detail.record
    assert isinstance(conflict, Conflict)
    yield title(conflict.title)
    yield dotted(("conflict", "error"), (conflict.type, "muted"), (conflict.record, "muted"))
    for side in conflict.sides:
        who = f"{side.author} on {side.machine}" if side.machine else side.author
        # Where every side stands, saying so of each tells nothing.
        leads = side.in_force and not all(one.in_force for one in conflict.sides)
        aside = dotted(byline(who, side.at, now), ("in force" * leads, "muted")).body
        yield from section(f"Side {side.number}", prose(side.text), ("".join(t for t, _ in aside), "muted"))


def on_task(detail: Detail) -> Paragraphs:
    if isinstance(detail, OnTask | DecisionOnTask):
        return labelled("Task", [task_line(detail.task.id, detail.task.title, detail.task.status)])
    return fact("Task", getattr(detail.record, "task", None))

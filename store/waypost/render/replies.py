"""What a door says once a call has succeeded. The command line and MCP say the same."""

from collections.abc import Sequence
from datetime import datetime

from waypost.records import (
    Checkpoint,
    Comment,
    Decision,
    News,
    Note,
    Proposal,
    Question,
    Stored,
    Task,
    Verification,
)
from waypost.render import tasks
from waypost.render.layout import indented, joined, lines
from waypost.render.paint import accent, warning
from waypost.results import Closing
from waypost.util.text import counted, one_line

_MOST_UNBLOCKED = 20


def changed(verb: str, task: Task, now: datetime) -> str:
    state = tasks.state_text(task, now)
    return joined(f"{verb} {tasks.named(task)}", state and f"[{state}]", by="  ")


def each_changed(verb: str, done: Sequence[Task], now: datetime) -> str:
    return lines(*(changed(verb, task, now) for task in done))


def closed(closing: Closing, now: datetime) -> str:
    return lines(*(f"Closed {tasks.named(task)}" for task in closing.closed), freed(closing.unblocked, now))


def freed(unblocked: Sequence[Task], now: datetime) -> str:
    return lines(
        unblocked and "Unblocked:",
        *(indented(tasks.line(task, now)) for task in unblocked[:_MOST_UNBLOCKED]),
        len(unblocked) > _MOST_UNBLOCKED and f"  and {len(unblocked) - _MOST_UNBLOCKED:,} more",
    )


def recorded(verb: str, record: Stored) -> str:
    """For a write that may have become a proposal."""
    return proposed(record) if isinstance(record, Proposal) else f"{verb} {accent(record.id)}."


def proposed(proposal: Proposal) -> str:
    return (
        f"A person wrote or approved {proposal.target}, so it still stands. "
        f"Your change waits in their Inbox as the proposal {accent(proposal.id)}."
    )


def checked(task: Task) -> str:
    met = sum(criterion.met for criterion in task.acceptance)
    return lines(f"{tasks.named(task)}  {met} of {len(task.acceptance)} met", *tasks.criteria(task))


def noted(note: Note) -> str:
    if not isinstance(note, Comment):
        return f"Noted on {accent(note.task)}."
    if not note.replies:
        return f"Commented on {accent(note.task)} at {one_line(note.place)} ({accent(note.id)})."
    resolves = note.replies[-1].resolves
    if resolves is None:
        return f"Answered {accent(note.id)}. It stays {note.status}."
    return f"{'Resolved' if resolves else 'Reopened'} {accent(note.id)}."


def asked(question: Question) -> str:
    holds = f" {question.task} is blocked until then." if question.hold else ""
    return f"Asked {accent(question.id)}. The answer will come as news.{holds}"


def decided(made: Decision | Proposal) -> str:
    if isinstance(made, Proposal):
        return proposed(made)
    return f"Recorded the decision {accent(made.id)}{f' on {accent(made.task)}' if made.task else ''}."


def verified(run: Verification, now: datetime) -> str:
    return f"{tasks.verification(run, now)}  Recorded on {accent(run.task)}."


def submitted(point: Checkpoint) -> str:
    return f"Submitted {accent(point.task or '')} for review{_left(point)}."


def news(items: Sequence[News]) -> str:
    return lines(items and warning("Waypost news:"), *(f"- {item.text}" for item in items))


def checkpointed(point: Checkpoint) -> str:
    return f"Saved the checkpoint of {accent(point.task or point.author)}."


def handed_off(point: Checkpoint) -> str:
    to_whom = f" to {point.to}" if point.to else ""
    return f"Handed off {accent(point.task or '')}{to_whom}{_left(point)}."


def _left(point: Checkpoint) -> str:
    where = tasks.checkout(point.branch, point.commit)
    dirty = point.dirty_files and f", with {counted(len(point.dirty_files), 'uncommitted file')}"
    unknown = ", with uncommitted files unknown" * point.dirty_unknown
    return f"{where and (f' from the branch {where}' if point.branch else f' {where}')}{dirty or unknown}"

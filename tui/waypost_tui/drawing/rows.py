"""One line for each record. Ordinary things stay plain, so that colour means something."""

import os
from datetime import datetime

from waypost.records import (
    Checkpoint,
    Claim,
    Decision,
    Document,
    Invariant,
    Knowledge,
    Memory,
    Proposal,
    Stored,
    Task,
)
from waypost.results import InboxItem
from waypost.system.processes import this_machine
from waypost.util.text import one_line
from waypost.util.times import age
from waypost_tui.drawing.markdown import inline
from waypost_tui.drawing.spans import Role, Row, Span, Spans
from waypost_tui.drawing.staleness import STALE

# More than any terminal shows on a line; a memory can be a hundred thousand characters.
_LONGEST = 400
_HOLDER_WIDTH = 13
_WORKTREE_WIDTH = 10
_CLAIM_MARKS: dict[str, Span] = {
    "working": ("● ", "success"),
    "waiting": ("◐ ", "warning"),
    "lapsed": ("! ", "error"),
    "held": ("◆ ", "accent"),
}
_DOCUMENT_TYPES = {"architecture": "arch"}
_PRIORITY_ROLES: dict[int, Role] = {0: "error", 1: "warning"}


def row_for(record: Stored, listing: str, now: datetime, *, asked: bool = False) -> Row:
    """`asked` is for a task that an open question holds."""
    if isinstance(record, Task):
        if listing == "claims" and record.claim:
            return _claim_row(record, record.claim, now, asked)
        return _task_row(record, now, asked)
    if isinstance(record, InboxItem):
        return _inbox_row(record, now)
    if isinstance(record, Decision):
        state: Span | None = ("forked", "error") if record.forked else _attention(record)
        return Row((), _title(record.choice), _byline(record.author, record.created_at, now), state)
    if isinstance(record, Invariant):
        facts = _byline(record.author, record.updated_at, now)
        return Row((("§ ", "accent"),), _title(record.text, "strong"), facts, _attention(record))
    if isinstance(record, Document):
        where = one_line(os.path.basename(record.file), 24) if record.file else f"r{record.revision}"
        facts = ((one_line(record.updated_by, 20), "muted"), (where, "muted"))
        kind: Span = (_DOCUMENT_TYPES.get(record.type, one_line(record.type, 8)).ljust(9), "accent")
        return Row((kind,), _title(record.title), facts, _attention(record))
    if isinstance(record, Memory):
        key: Span = (one_line(record.key, 20) + "  ", "accent")
        state = ("conflict", "error") if record.rival_texts else STALE if record.stale else None
        return Row(
            (key,),
            inline(one_line(record.text[:_LONGEST])),
            _byline(record.updated_by, record.updated_at, now),
            state,
        )
    return Row((), _title(headline(record)))


def headline(record: Stored) -> str:
    """A few words to name any record by."""
    if isinstance(record, Proposal):
        return record.after or f"Withdraw {record.before}"
    if isinstance(record, Checkpoint):
        return record.next or record.done
    said = (getattr(record, name, None) for name in ("title", "choice", "text", "command"))
    return next(filter(None, said), record.id)


def priority_of(task: Task) -> Span:
    urgent = _PRIORITY_ROLES.get(task.priority) if task.status != "closed" else None
    return f"P{task.priority}", urgent or "muted"


def claim_mark(claim: Claim) -> Span:
    return _CLAIM_MARKS[claim.state]


def other_machine(claim: Claim) -> str | None:
    return claim.machine if claim.machine != this_machine() else None


def claim_state(claim: Claim, now: datetime) -> Span:
    if claim.state == "lapsed":
        return f"lapsed {age(claim.expires_at or claim.since, now)}", "error"
    seen = age(claim.last_seen or claim.since, now)
    return (f"waiting {seen}", "warning") if claim.state == "waiting" else (seen, "muted")


def _inbox_row(item: InboxItem, now: datetime) -> Row:
    role: Role = "warning" if item.holds_work else "muted" if item.informational else "accent"
    holds = f"holds {item.waiting}" if item.waiting > 1 or item.holds_work else ""
    facts: Spans = ((one_line(item.author, 20), "muted"), (holds, role))
    return Row(
        ((item.kind.ljust(len("invariant ")), role),),
        _title(item.title),
        tuple(fact for fact in facts if fact[0]),
        (age(item.created_at, now).rjust(3), "muted"),
    )


def _claim_row(task: Task, claim: Claim, now: datetime, asked: bool) -> Row:
    # Imported holders are often paths, which differ only at the end.
    name = claim.holder.rstrip("/").rpartition("/")[2]
    holder: Span = (one_line(name, _HOLDER_WIDTH).ljust(_HOLDER_WIDTH + 1), "plain")
    folder = os.path.basename(claim.worktree or "")
    # A folder on another machine says less than that machine's name.
    machine = other_machine(claim)
    place = one_line(f"@{machine}", _WORKTREE_WIDTH) if machine else _ending(folder, _WORKTREE_WIDTH)
    worktree: Span = (place.ljust(_WORKTREE_WIDTH + 1), "accent" if machine else "muted")
    words = (
        claim.branch != folder and claim.branch,
        claim.state == "working" and not task.held and "working",
    )
    facts: Spans = tuple((one_line(word, 24), "muted") for word in words if word)
    hold: Span = ("asked", "warning") if asked else ("blocked", "error")
    state = hold if task.held and claim.state != "lapsed" else claim_state(claim, now)
    return Row((claim_mark(claim), holder, worktree), _title(task.title), facts, state)


def _task_row(task: Task, now: datetime, asked: bool) -> Row:
    mark, standing = _standing(task, now, asked)
    facts = [
        one_line(", ".join(task.labels), 24),
        "" if task.type == "task" else one_line(task.type, 12),
        standing,
    ]
    return Row(
        (priority_of(task), (" ", "plain"), mark),
        _title(task.title, "muted" if task.status == "closed" else "plain"),
        tuple((fact, "muted") for fact in facts if fact),
    )


def _standing(task: Task, now: datetime, asked: bool) -> tuple[Span, str]:
    if task.status == "closed":
        return ("✓ ", "muted"), ""
    if task.status == "review":
        return ("◇ ", "warning"), "in review"
    if task.status == "deferred" and task.held:
        return ("◷ ", "muted"), f"for {age(now, task.deferred_until)}" if task.deferred_until else "deferred"
    if task.held:
        waits = (
            f"waits on {len(task.blocked_by)}" if task.blocked_by else "asked" if asked else "parent is held"
        )
        return ("⊘ ", "error"), one_line(task.reason or "blocked", 28) if task.status == "blocked" else waits
    if task.claim:
        return claim_mark(task.claim), one_line(task.claim.holder, 20)
    if task.reserved_for:
        return ("↪ ", "accent"), f"for {one_line(task.reserved_for, 20)}"
    if task.handed_off_by:
        return ("↪ ", "accent"), f"from {one_line(task.handed_off_by, 20)}"
    return ("", "plain"), ""


def _ending(name: str, width: int) -> str:
    """Worktrees' names tend to start alike."""
    line = one_line(name)
    return line if len(line) <= width else "…" + line[1 - width :]


def _title(text: str, role: Role = "plain") -> Spans:
    return ((one_line(text[:_LONGEST]), role),)


def _byline(author: str, moment: datetime, now: datetime) -> Spans:
    return (one_line(author, 20), "muted"), (age(moment, now).rjust(3), "muted")


def _attention(record: Knowledge) -> Span | None:
    return STALE if record.stale else None if record.reviewed else ("new", "warning")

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
from waypost.render import attention, landing
from waypost.render.spans import CLAIM_STATES, STATES, STUCK, tone, toned
from waypost.render.tasks import other_machine, priority_of
from waypost.results import InboxItem
from waypost.results.attention import WatchedClaim
from waypost.util.text import one_line
from waypost.util.times import age
from waypost_tui.drawing.markdown import inline
from waypost_tui.drawing.spans import Role, Row, Span, Spans

# More than any terminal shows on a line; a memory can be a hundred thousand characters.
_LONGEST = 400
_HOLDER_WIDTH = 13
_WORKTREE_WIDTH = 10
_DOING_WIDTH = 28
_DOCUMENT_TYPES = {"architecture": "arch"}


def row_for(record: Stored, listing: str, now: datetime, *, asked: bool = False) -> Row:
    """A record's row in the named list. `asked` says that an open question holds the task."""
    if isinstance(record, Task):
        if listing == "claims" and record.claim:
            return _claim_row(record, record.claim, now, asked)
        return _task_row(record, now, asked)
    if isinstance(record, InboxItem):
        return _inbox_row(record, now)
    if isinstance(record, Decision):
        state: Span | None = toned("forked") if record.forked else _attention(record)
        return Row((), _title(record.choice), (), state, _byline(record.author, record.created_at, now))
    if isinstance(record, Invariant):
        byline = _byline(record.author, record.updated_at, now)
        return Row((("§ ", "accent"),), _title(record.text, "strong"), (), _attention(record), byline)
    if isinstance(record, Document):
        where = one_line(os.path.basename(record.file), 24) if record.file else f"r{record.revision}"
        author: Span = (one_line(record.updated_by, 20), "muted")
        kind: Span = (_DOCUMENT_TYPES.get(record.type, one_line(record.type, 8)).ljust(9), "accent")
        return Row((kind,), _title(record.title), ((where, "muted"),), _attention(record), (author,))
    if isinstance(record, Memory):
        key: Span = (one_line(record.key, 20) + "  ", "accent")
        state = toned("conflict") if record.rival_texts else toned("stale") if record.stale else None
        return Row(
            (key,),
            inline(one_line(record.text[:_LONGEST])),
            state=state,
            kept=_byline(record.updated_by, record.updated_at, now),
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


def _mark(mark: Span) -> Span:
    return mark[0] and f"{mark[0]} ", mark[1]


def _claim_age(claim: Claim, now: datetime) -> Span:
    role = CLAIM_STATES[claim.state][1]
    if claim.state == "lapsed":
        return f"lapsed {age(claim.expires_at or claim.since, now)}", role
    seen = age(claim.last_seen or claim.since, now)
    return (f"waiting {seen}", role) if claim.state == "waiting" else (seen, "muted")


def _inbox_row(item: InboxItem, now: datetime) -> Row:
    role: Role = "warning" if item.holds_work else "muted" if item.informational else "accent"
    title = _title(item.title)
    if item.doing and item.doing.subject:
        times = f" {item.doing.times}x" * bool(item.doing.times)
        title = (
            *_title(one_line(item.doing.subject, 60) + times),
            (" · ", "muted"),
            *_title(item.title, "muted"),
        )
    if (found := item.finding) and found.other_text:
        role = "warning"
        title += ((" ≠ " if found.type == "contrary" else " = ", role), *_title(found.other_text, "muted"))
    if item.landing and item.landing.conflicts:
        return Row(
            ((item.kind.ljust(len("invariant ")), "error"),),
            title,
            state=landing.brief(item.landing),
            kept=((one_line(item.author, 20), "muted"),),
        )
    holds = f"blocks {item.waiting}" if item.waiting > 1 or (item.holds_work and item.waiting) else ""
    return Row(
        ((item.kind.ljust(len("invariant ")), role),),
        title,
        state=(age(item.created_at, now).rjust(3), "muted"),
        kept=((one_line(item.author, 20), "muted"), (holds, role)),
    )


def _claim_row(task: Task, claim: Claim, now: datetime, asked: bool) -> Row:
    # Imported holders are often paths, which differ only at the end.
    name = claim.holder.rstrip("/").rpartition("/")[2]
    holder: Span = (one_line(name, _HOLDER_WIDTH).ljust(_HOLDER_WIDTH + 1), "plain")
    folder = os.path.basename(claim.worktree or "")
    # A folder on another machine says less than that machine's name.
    machine = other_machine(claim)
    places = (claim.branch != folder and claim.branch, not machine and _ending(folder, _WORKTREE_WIDTH))
    facts: Spans = tuple((one_line(place, 24), "muted") for place in places if place)
    kept: Spans = ((one_line(f"@{machine}", _WORKTREE_WIDTH), "accent"),) if machine else ()
    mark, hold = CLAIM_STATES[claim.state], toned("asked" if asked else "blocked")
    state = hold if task.held and claim.state != "lapsed" else _claim_age(claim, now)
    if isinstance(claim, WatchedClaim):
        doing = claim.doing
        kept = kept or (
            (one_line(attention.briefly(doing), _DOING_WIDTH), "muted"),
            ("overlap" * bool(doing.shared), "warning"),
        )
        if doing.stuck:
            mark, state = (STUCK[0], attention.role(doing)), attention.state(doing, now)
        elif doing.state == "interrupted":
            mark = CLAIM_STATES["waiting"]
    return Row((_mark(mark), holder), _title(task.title), facts, state, kept)


def _task_row(task: Task, now: datetime, asked: bool) -> Row:
    mark, state = _task_state(task, now, asked)
    facts = (one_line(", ".join(task.labels), 24), "" if task.type == "task" else one_line(task.type, 12))
    return Row(
        (priority_of(task), (" ", "plain"), _mark(mark)),
        _title(task.title, "muted" if task.status == "closed" else "plain"),
        tuple((fact, "muted") for fact in facts if fact),
        kept=((state, "muted"),),
    )


def _task_state(task: Task, now: datetime, asked: bool) -> tuple[Span, str]:
    if task.status == "closed":
        return STATES["closed"], ""
    if task.status == "review":
        return STATES["review"], "in review"
    if task.status == "deferred" and task.held:
        until = task.deferred_until
        return STATES["deferred"], f"for {age(now, until)}" if until else "deferred"
    if task.held and task.status == "blocked":
        return STATES["blocked"], one_line(task.reason or "blocked", 28)
    if task.held:
        other = "asked" if asked else "parent is blocked"
        return STATES["blocked"], f"waits on {len(task.blocked_by)}" if task.blocked_by else other
    if task.claim:
        return CLAIM_STATES[task.claim.state], one_line(task.claim.holder, 20)
    if task.reserved_for:
        return ("↪", tone("handoff")), f"for {one_line(task.reserved_for, 20)}"
    if task.handed_off_by:
        return ("↪", tone("handoff")), f"from {one_line(task.handed_off_by, 20)}"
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
    return toned("stale") if record.stale else None if record.reviewed else ("new", tone("unreviewed"))

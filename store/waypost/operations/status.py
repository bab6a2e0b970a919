"""Blocking, deferring, closing and reopening."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from waypost import limits
from waypost.db import knowledge_queries, queries, rows
from waypost.db.call import Call, writing
from waypost.db.conditions import LASTING
from waypost.db.prepared import prepared
from waypost.db.tables import TaskRow
from waypost.errors import BadInput, Refused
from waypost.hints import Hint
from waypost.operations import claims, links, messages
from waypost.records import Task
from waypost.results import Closing
from waypost.util.text import counted, one_line
from waypost.util.times import LAST_MOMENT, local, parse_when, to_datetime
from waypost.work import comments, cycles, frontier, lookup, own_task, ownership
from waypost.work.filters import TaskFilter, narrow

_NAMED = 10


@writing
def block(call: Call, task_id: str, *, reason: str = "", on: str | None = None) -> Task:
    """Hold a task until it is unblocked, or until the task `on` is closed. A claim on it stays."""
    reason = limits.text(reason, "reason")
    row = lookup.require(call, task_id)
    ownership.require_unfinished(row)
    if on is not None:
        if lookup.require(call, on).status == "closed":
            raise Refused(f"{on} is closed, so it would block nothing. Name an unfinished task.")
        links.add(call, row.id, on)
    if reason or on is None:
        ownership.require_not_in_review(row)
        reason = reason or (row.status == "blocked" and row.reason) or ""
        ownership.set_state(call, row, "block", "blocked", reason=reason, **ownership.kept(row))
        if not reason:
            call.warn(
                f"Nothing says what {row.id} waits for.", Hint("say so", "block", row.id, reason="TEXT")
            )
    return lookup.task(call, row.id)


@writing
def unblock(call: Call, task_id: str, *, on: str | None = None) -> Task:
    """Lift a block or a deferral; failing those, drop the links to unfinished blockers. `on` drops one."""
    row = lookup.require(call, task_id)
    ownership.require_unfinished(row)
    task = lookup.tasks(call, [row])[0]
    if on is not None:
        links.remove(call, row.id, on, "blocks")
    elif task.status in ("blocked", "deferred"):
        ownership.set_state(
            call, row, "unblock", "in_progress" if row.claim else "open", **ownership.kept(row)
        )
    elif task.blocked_by:
        for blocker in task.blocked_by:
            links.remove(call, row.id, blocker, "blocks")
        call.warn(f"It no longer depends on {', '.join(task.blocked_by)}.")
    else:
        held = "".join(f" It {reason}." for reason in frontier.holds(call, task))
        raise Refused(f"{row.id} has no block of its own to lift.{held}")
    task = lookup.task(call, row.id)
    for reason in frontier.holds(call, task):
        call.warn(f"It still {reason}.")
    return task


def defer(call: Call, task_id: str, *, until: str | None = None, reason: str = "") -> Task:
    """Put a task aside until a time, or until it is unblocked. A claim on it ends."""
    limits.filled(until, "time to wait until")
    end = min(parse_when(until, call.now), LAST_MOMENT) if until else None
    if end is not None and end <= call.now:
        raise BadInput(f"{local(to_datetime(end))} has already passed. Give a time to come, such as +2h.")
    reason = limits.text(reason, "reason")
    with messages.keeping_late_text(call, "deferral", reason=reason), call.writing():
        row = lookup.require(call, task_id)
        ownership.require_authority(call, row)
        ownership.set_state(call, row, "defer", "deferred", until=end, reason=reason)
        return lookup.task(call, row.id)


def close(
    call: Call, task_ids: Sequence[str] | None = None, *, reason: str = "", force: bool = False
) -> Closing:
    """Close all of them or none, recording the caller's branch and commit. `force` skips unmet criteria.

    With None, it closes the caller's only claim. An empty list is refused.
    """
    reason = limits.text(reason, "reason")
    if task_ids is None:
        task_ids = [own_task.require(call, None)]
    if not task_ids:
        raise BadInput("Name at least one task to close.")
    call.awaits_hub = True
    late = messages.keeping_late_text(call, "close", reason=reason)
    with reminding(call, task_ids), late, call.writing(with_checkout=True):
        for given in () if reason else task_ids:
            if len(given.split()) > 1 and not rows.find(call, TaskRow, given):
                raise rows.missing("task", given, Hint("give it as the reason", "close", reason="TEXT"))
        closing = {row.id: row for row in (lookup.require(call, task_id) for task_id in task_ids)}
        for row in closing.values():
            ownership.require_authority(call, row)
            ownership.require_not_submitter(call, row)
            if not force:
                ownership.require_met(row)
        return finish(call, list(closing.values()), "close", reason)


def finish(call: Call, closing: Sequence[TaskRow], action: str, reason: str) -> Closing:
    """Close tasks that the caller may close."""
    ids = [row.id for row in closing]
    affected = queries.freed_by_closing(call.store, ids)
    was_free = {row.id for row in _free(call, affected)}
    for row in closing:
        comments.deliver_drafts(call, row.id)
        ownership.set_state(
            call, row, action, "closed", since=call.now, reason=reason, **_finished_at(call, row)
        )
    for warning in [f"{said}." for row in closing if (said := ownership.unmet_criteria(row))]:
        call.warn(warning)
    for task in ids:
        children = TaskRow.select().where(TaskRow.parent == task, TaskRow.status != "closed", LASTING)
        if left := call.store.count(children):
            call.warn(f"{task} still has {counted(left, 'unfinished child', 'unfinished children')}.")
    _announce_completed_plans(call, closing)
    freed = [row for row in _free(call, affected) if row.id not in was_free]
    closed = tuple(lookup.task(call, task) for task in ids)
    return Closing(closed=closed, unblocked=tuple(lookup.tasks(call, freed)))


@writing
def reopen(call: Call, task_id: str, *, reason: str = "") -> Task:
    """Open a closed task again."""
    row = lookup.require(call, task_id)
    if row.status != "closed":
        raise Refused(
            f"{row.id} is {lookup.status_in_words(row, call.now)}, not closed, so there is nothing to reopen."
        )
    ownership.set_state(call, row, "reopen", "open", reason=limits.text(reason, "reason"))
    cycles.record_cycles(call, [row.id])
    return lookup.task(call, row.id)


def move(call: Call, task_id: str, status: str, *, reason: str, until: str | None) -> None:
    """Bring a task to a status by way of that status's own operation. Call it inside a transaction."""
    row = lookup.require(call, task_id)
    match status:
        case "in_progress":
            claims.claim(call, row.id)
        case "blocked":
            block(call, row.id, reason=reason)
        case "unblocked":
            unblock(call, row.id)
        case "deferred":
            defer(call, row.id, until=until, reason=reason)
        case "closed":
            close(call, [row.id], reason=reason)
        case "review":
            raise BadInput(
                "A status cannot say what to review.", Hint("ask for a review", "submit", row.id, done="TEXT")
            )
        case "open" if row.status == "closed":
            reopen(call, row.id, reason=reason)
        case "open" if lookup.status_of(row, call.now) != "open":
            ownership.require_authority(call, row)
            ownership.set_state(call, row, "release" if row.claim else "unblock", "open")


def _finished_at(call: Call, row: TaskRow) -> dict[str, str | None]:
    if row.status == "review":
        return {"branch": row.branch, "commit": row.commit}
    checkout = call.checkout()
    if row.claim and not call.holds(row) and (row.worktree != checkout.worktree or not call.is_here(row)):
        # Closing another's work from elsewhere: this checkout's commit says nothing about it.
        return {"branch": row.branch}
    return {"branch": checkout.branch, "commit": checkout.commit}


def _free(call: Call, task_ids: list[str]) -> list[TaskRow]:
    """Those that are ready, or that their holder can go on with."""
    found: list[TaskRow] = call.store.rows(_tasks_among(task_ids))
    return sorted(
        (row for row in found if row.offered and row.held_until <= call.now), key=lambda row: row.place
    )


@prepared
def _tasks_among(ids: list[str]) -> Any:
    return TaskRow.select().where(rows.among(TaskRow.id, ids))


def _announce_completed_plans(call: Call, closed: Sequence[TaskRow]) -> None:
    """Nothing offers an epic as work, so whoever closes its last step is told that it can be closed."""
    for parent in dict.fromkeys(row.parent for row in closed if row.parent):
        if plan := _completed(call, parent):
            title = one_line(plan.title, 60)
            call.warn(f"All steps of {plan.id} ({title}) are closed. Close it too if its goal is met.")


def _completed(call: Call, parent: str) -> TaskRow | None:
    unfinished = TaskRow.select().where(TaskRow.status != "closed", LASTING)
    # The siblings answer for most closes, without a walk.
    if call.store.first(unfinished.where(TaskRow.parent == parent)):
        return None
    above = (call.store.get(TaskRow, one) for one in (parent, *lookup.ancestors(call, parent)))
    plan = next((row for row in above if row and row.status != "closed"), None)
    if plan is None or plan.type != "epic":
        return None
    return None if call.store.first(narrow(call, unfinished, TaskFilter(parent=plan.id))) else plan


@contextmanager
def reminding(call: Call, task_ids: Sequence[str]) -> Iterator[None]:
    """Around whatever finishes these tasks: afterwards, name the knowledge that their work may have outdated.

    It asks git while the claim still stands, so inside a transaction it is left to the outermost operation.
    """
    named = [] if call.store.is_writing else _touched(call, task_ids)
    yield
    if named:
        more = [f"  and {len(named) - _NAMED} more"] if len(named) > _NAMED else []
        heading = "This work touched files that these describe. Change each that no longer holds:"
        call.warn(
            "\n".join((heading, *named[:_NAMED], *more)), Hint("say that one still holds", "confirm", "ID")
        )


def _touched(call: Call, task_ids: Sequence[str]) -> list[str]:
    with call.store.reading():
        if not task_ids or not knowledge_queries.any_anchored(call.store):
            return []
    from waypost.knowledge import touched  # slow to load, and most stores anchor nothing

    found = {(row.kind, row.id): row for task in task_ids[:_NAMED] for row in touched.by_task(call, task)}
    return [f"  {row.kind} {row.id}: {one_line(row.headline(), 100)}" for row in found.values()]

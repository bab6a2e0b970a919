"""Blocking, deferring, closing and reopening."""

from collections.abc import Sequence
from typing import Any

from waypost import limits
from waypost.db import rows
from waypost.db.call import Call, writing
from waypost.db.events import to_json
from waypost.db.tables import TaskRow
from waypost.errors import BadInput, Refused
from waypost.operations import claims, links, messages, tasks
from waypost.records import STATUSES, Task
from waypost.results import Closing
from waypost.util.text import counted, one_line
from waypost.util.times import LAST_MOMENT, local, parse_when, to_datetime
from waypost.work import acceptance, cycles, frontier, lookup, ownership
from waypost.work.filters import TaskFilter, narrow

# What closing can free: the tasks that waited on these, all below them, and their parents.
_FREED = """
    WITH RECURSIVE closed(id) AS (SELECT value FROM json_each(?)), waiting(id) AS (
        SELECT source FROM links WHERE target IN closed AND type = 'blocks'
        UNION SELECT id FROM tasks WHERE parent IN closed
        UNION SELECT tasks.id FROM tasks JOIN waiting ON parent = waiting.id
    ) SELECT id FROM waiting UNION SELECT parent FROM tasks WHERE id IN closed AND parent IS NOT NULL
"""


@writing
def block(call: Call, task_id: str, *, reason: str = "", on: str | None = None) -> Task:
    """Hold a task for a reason, until another is closed, or both. A claim on it stays."""
    reason = limits.text(reason, "reason")
    if not reason and on is None:
        raise BadInput("Say what blocks it: a reason (--reason TEXT) or another task (--on ID).")
    row = lookup.require(call, task_id)
    ownership.require_unfinished(row)
    if on is not None:
        if lookup.require(call, on).status == "closed":
            raise Refused(f"{on} is closed, so it would block nothing. Name an unfinished task.")
        links.add(call, row.id, on)
    if reason:
        ownership.require_not_in_review(row)
        ownership.set_state(call, row, "block", "blocked", reason=reason, **ownership.kept(row))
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
    for warning in [f"It still {reason}." for reason in frontier.holds(call, task)]:
        call.warn(warning)
    return task


def defer(call: Call, task_id: str, *, until: str | None = None, reason: str = "") -> Task:
    """Put a task aside until a time, or until it is unblocked. A claim on it ends."""
    end = min(parse_when(until, call.now), LAST_MOMENT) if until else None
    if end is not None and end <= call.now:
        raise BadInput(f"{local(to_datetime(end))} has already passed. Give a time to come, such as +2h.")
    reason = limits.text(reason, "reason")
    with messages.keeping_late_text(call, "deferral", reason=reason), call.writing():
        row = lookup.require(call, task_id)
        ownership.require_authority(call, row)
        ownership.set_state(call, row, "defer", "deferred", until=end, reason=reason)
        return lookup.task(call, row.id)


def close(call: Call, task_ids: Sequence[str], *, reason: str = "", force: bool = False) -> Closing:
    """Close all of them or none, recording the caller's branch and commit."""
    reason = limits.text(reason, "reason")
    with messages.keeping_late_text(call, "close", reason=reason), call.writing(with_checkout=True):
        given = [task_ids] if isinstance(task_ids, str) else task_ids
        closing = {row.id: row for row in (lookup.require(call, task_id) for task_id in given)}
        for row in closing.values():
            ownership.require_authority(call, row)
            ownership.require_not_submitter(call, row)
            if not force:
                acceptance.require_met(row)
        return finish(call, list(closing.values()), "close", reason)


def finish(call: Call, closing: Sequence[TaskRow], action: str, reason: str) -> Closing:
    """Close tasks that the caller may close."""
    ids = [row.id for row in closing]
    affected = [task for (task,) in call.store.sql(_FREED, to_json(ids))]
    was_free = {row.id for row in _free(call, affected)}
    for row in closing:
        ownership.set_state(
            call, row, action, "closed", since=call.now, reason=reason, **_finished_at(call, row)
        )
    for warning in [f"{said}." for row in closing if (said := acceptance.unmet(row))]:
        call.warn(warning)
    for task in ids:
        children = TaskRow.select().where(TaskRow.parent == task, TaskRow.status != "closed")
        if left := call.store.count(children):
            call.warn(f"{task} still has {counted(left, 'unfinished child', 'unfinished children')}.")
    for warning in announced(call, closing):
        call.warn(warning)
    freed = [row for row in _free(call, affected) if row.id not in was_free]
    closed = tuple(lookup.task(call, task) for task in ids)
    return Closing(closed=closed, unblocked=tuple(lookup.tasks(call, freed)))


@writing
def reopen(call: Call, task_id: str, *, reason: str = "") -> Task:
    row = lookup.require(call, task_id)
    if row.status != "closed":
        raise Refused(
            f"{row.id} is {lookup.status_of(row, call.now)}, not closed, so there is nothing to reopen."
        )
    ownership.set_state(call, row, "reopen", "open", reason=limits.text(reason, "reason"))
    cycles.record_cycles(call, [row.id])
    return lookup.task(call, row.id)


def update(call: Call, task_id: str, *, status: str | None = None, reason: str = "", **edits: Any) -> Task:
    """Edit a task and move it to a status, both or neither, by the rules of that status's own command."""
    if reason and status is None:
        raise BadInput("A reason goes with a change of status. To add a remark, use `waypost note ID TEXT`.")
    late = messages.keeping_late_text(call, "update", reason=reason)
    with late, call.writing(with_checkout=status is not None):
        task = tasks.update(call, task_id, **edits)
        if status is not None:
            _move(call, task, limits.one_of(status, STATUSES, "status"), reason)
        task = lookup.task(call, task.id)
    if status == "in_progress":
        for warning in frontier.unmerged_blockers(call, task.id):
            call.warn(warning)
    return task


def _move(call: Call, task: Task, status: str, reason: str) -> None:
    match status:
        case "in_progress":
            claims.claim_under_lock(call, task.id)
        case "blocked":
            block(call, task.id, reason=reason or "no reason given")
        case "deferred":
            defer(call, task.id, reason=reason)
        case "closed":
            close(call, [task.id], reason=reason)
        case "review":
            raise BadInput("A status cannot say what to review. Use `waypost submit ID --done TEXT`.")
        case "open" if task.status == "closed":
            reopen(call, task.id, reason=reason)
        case "open" if task.status != "open":
            row = lookup.require(call, task.id)
            ownership.require_authority(call, row)
            ownership.set_state(call, row, "release" if row.claim else "unblock", "open")


def _finished_at(call: Call, row: TaskRow) -> dict[str, str | None]:
    if row.status == "review":
        return {"branch": row.branch, "commit": row.commit}
    checkout = call.checkout()
    if row.claim and row.holder != call.caller.name and row.worktree != checkout.worktree:
        # Closing another's work from elsewhere: this checkout's commit says nothing about it.
        return {"branch": row.branch}
    return {"branch": checkout.branch, "commit": checkout.commit}


def _free(call: Call, task_ids: list[str]) -> list[TaskRow]:
    """Those that are ready, or that their holder can go on with."""
    found = call.store.rows(TaskRow.select().where(rows.among(TaskRow.id, task_ids)))
    return sorted(
        (row for row in found if row.offered and row.held_until <= call.now), key=lambda row: row.place
    )


def announced(call: Call, closed: Sequence[TaskRow]) -> list[str]:
    parents = dict.fromkeys(row.parent for row in closed if row.parent)
    plans = {plan.id: plan for parent in parents if (plan := _completed(call, parent))}
    return [
        f"All steps of {plan.id} ({one_line(plan.title, 60)}) are closed. Close it too if its goal is met."
        for plan in plans.values()
    ]


def _completed(call: Call, parent: str) -> TaskRow | None:
    unfinished = TaskRow.select().where(TaskRow.status != "closed")
    # The siblings answer for most closes, without a walk.
    if call.store.first(unfinished.where(TaskRow.parent == parent)):
        return None
    above = (call.store.get(TaskRow, one) for one in (parent, *lookup.ancestors(call, parent)))
    plan = next((row for row in above if row and row.status != "closed"), None)
    if plan is None or plan.type != "epic":
        return None
    return None if call.store.first(narrow(call, unfinished, TaskFilter(parent=plan.id))) else plan

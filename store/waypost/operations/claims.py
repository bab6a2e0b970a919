"""Taking work and giving it back."""

from waypost.db.call import Call, writing
from waypost.db.events import random_id
from waypost.db.tables import TaskRow
from waypost.errors import BadInput, NothingReady, Refused
from waypost.records import Task
from waypost.system import git
from waypost.work import agents, collisions, frontier, lookup, ownership
from waypost.work.filters import TaskFilter, narrow

_ALTERNATIVES = 200


def claim(call: Call, task_id: str, *, take: bool = False) -> Task:
    """`take` overrides someone's live claim or reservation. Nothing overrides a hold."""
    with call.writing(with_checkout=True):
        task = claim_under_lock(call, task_id, take=take)
    for warning in frontier.unmerged_blockers(call, task.id):
        call.warn(warning)
    return task


def claim_next(call: Call, among: TaskFilter | None = None) -> Task:
    """Claim the first ready task, passing over lapsed work that lies uncommitted in another worktree.

    Among tasks of one priority, it prefers one whose paths nobody else is working on.
    """
    resumable, stranded = _sort_lapsed(call)
    with call.writing(with_checkout=True):
        ready = narrow(call, frontier.ready_rows(call), among or TaskFilter())
        ready = ready.where(TaskRow.claim.is_null() | TaskRow.id.in_(resumable))
        row = call.store.first(ready.order_by(TaskRow.place, TaskRow.id))
        if row is None:
            left = "".join(
                f" {task.id} has lapsed with uncommitted work in {task.worktree}; claim it by id."
                for task in stranded
            )
            raise NothingReady(
                f"Nothing is ready to claim.{left or ' `waypost blocked` shows what is held.'}"
            )
        if row.paths and collisions.overlapping(row, at_work := collisions.others_at_work(call)):
            alike = (
                ready.where(TaskRow.priority == row.priority)
                .order_by(TaskRow.place, TaskRow.id)
                .limit(_ALTERNATIVES)
            )
            row = next(
                (one for one in call.store.rows(alike) if not collisions.overlapping(one, at_work)), row
            )
        task = claim_under_lock(call, row.id)
    for warning in frontier.unmerged_blockers(call, task.id):
        call.warn(warning)
    return task


def claim_under_lock(call: Call, task_id: str, *, take: bool = False) -> Task:
    caller = call.caller
    if caller.anonymous:
        raise BadInput("This host gives no session id, so a claim needs your name: add --as NAME.")
    row = lookup.require(call, task_id)
    ownership.require_unfinished(row)
    task = lookup.tasks(call, [row])[0]
    if obstacles := frontier.obstacles(call, task):
        raise Refused(
            f"{row.id} cannot be claimed: it {'; it '.join(obstacles)}. `waypost ready` lists what can."
        )
    if (owners := frontier.owners(call, task)) and not take:
        if row.holder == caller.name:
            raise Refused(f"{row.id} is already claimed under your name, {caller.name}. Carry on with it.")
        raise Refused(
            f"{row.id} {owners[0]}. Pick other work, or take it with `waypost claim {row.id} --take`."
        )
    for warning in collisions.warnings(call, row):
        call.warn(warning)
    token = random_id(10)
    ownership.set_state(
        call,
        row,
        "take" if row.holder not in (None, caller.name) else "claim",
        "in_progress",
        holder=caller.name,
        claim=token,
        since=call.now,
        machine=call.machine,
        **call.checkout()._asdict(),
    )
    if caller.is_agent:
        agents.start_lease(call)
        agents.lease(call, row.id, token, caller.name)
    return lookup.task(call, row.id)


@writing
def release(call: Call, task_id: str) -> Task:
    row = lookup.require(call, task_id)
    ownership.require_authority(call, row)
    if row.claim is None and row.status != "in_progress" and not lookup.reserved_for(row, call.now):
        raise Refused(f"{row.id} is not claimed, so there is nothing to release.")
    ownership.set_state(call, row, "release", **ownership.unclaimed(row))
    return lookup.task(call, row.id)


def heartbeat(call: Call) -> tuple[Task, ...]:
    """Renew the caller's lease, and return the claims that it covers."""
    if call.caller.is_agent:
        with call.writing():
            agents.start_lease(call)
    return lookup.held_by(call, call.caller.name)


def _sort_lapsed(call: Call) -> tuple[list[str], list[TaskRow]]:
    """Asks git, so it runs before the lock is taken."""
    with call.store.reading():
        lapsed = call.store.rows(frontier.claimed_rows().where(frontier.is_lapsed(call)))
    elsewhere = {row.worktree for row in lapsed} - {call.checkout().worktree}
    dirty = {worktree for worktree in elsewhere if git.dirty_files(worktree)}
    resumable = [row.id for row in lapsed if row.worktree not in dirty]
    return resumable, [row for row in lapsed if row.worktree in dirty]

"""Taking work and giving it back."""

from typing import Any

from waypost.db import trail
from waypost.db.call import Call, writing, writing_with_checkout
from waypost.db.conditions import CLAIMED
from waypost.db.events import random_id
from waypost.db.prepared import prepared
from waypost.db.tables import TaskRow
from waypost.errors import BadInput, NothingReady, Refused
from waypost.hints import Hint
from waypost.records import Task
from waypost.system import git
from waypost.util import globs
from waypost.util.text import one_line
from waypost.work import agents, frontier, lookup, ownership
from waypost.work.filters import TaskFilter as TaskFilter
from waypost.work.filters import checked, narrow

_ALTERNATIVES = 200
_RUNNERS_UP = 40  # offered to the hub with the best task, so that a lost race costs no round trip
_NAMED_OVERLAPS = 3

_AtWork = tuple[TaskRow, list[str]]  # a claimed task, and the files that were changed on it


def claim_chosen(
    call: Call, task_id: str | None, *, next: bool, take: bool, among: TaskFilter, offline: bool = False
) -> Task:
    """Claim by id or claim the next, for the doors that offer both under one name."""
    if next == (task_id is not None):
        raise BadInput(
            "Name a task or ask for the next one, and not both.", Hint("take the next", "claim", next=True)
        )
    if take and next:
        raise BadInput("Only a task that you name can be taken from its holder.")
    if task_id is None:
        return claim_next(call, among, offline=offline)
    if among != TaskFilter():
        raise BadInput(
            "A parent or a label narrows the choice of the next task. Leave it out when you name one."
        )
    return claim(call, task_id, take=take, offline=offline)


def claim_next(call: Call, among: TaskFilter | None = None, *, offline: bool = False) -> Task:
    """Claim the first ready task, passing over lapsed work that lies uncommitted in another worktree.

    Among tasks of one priority, it prefers one whose paths nobody else is working on.
    """
    call.is_claiming = not offline
    resumable, stranded = _sort_lapsed(call, offline)
    with call.writing(with_checkout=True):
        ready = narrow(call, frontier.ready_rows(call), checked(call, among or TaskFilter()))
        ready = ready.where(TaskRow.claim.is_null() | TaskRow.id.in_(resumable))
        if call.grants:
            ready = ready.where(TaskRow.id.not_in([*call.grants.denied]))
            granted = ready.where(TaskRow.id.in_([*call.grants.granted]))
            if call.grants.granted and (row := call.store.first(granted)):
                return claim(call, row.id)
        row = call.store.first(ready.order_by(TaskRow.place, TaskRow.id))
        if row is None:
            left = "".join(
                f" {task.id} has lapsed with uncommitted work in {task.worktree}; claim it by id."
                for task in stranded
            )
            doubts = "".join(f" {warning}" for warning in call.warnings)  # an error carries no warnings
            raise NothingReady(
                f"Nothing is ready to claim.{left}{doubts}", Hint("see what is blocked", "blocked")
            )
        if row.paths and _overlapping(row, at_work := _others_at_work(call)):
            alike = (
                ready.where(TaskRow.priority == row.priority)
                .order_by(TaskRow.place, TaskRow.id)
                .limit(_ALTERNATIVES)
            )
            row = next((one for one in call.store.rows(alike) if not _overlapping(one, at_work)), row)
        if call.grants:
            others = ready.where(TaskRow.id != row.id).order_by(TaskRow.place, TaskRow.id).limit(_RUNNERS_UP)
            call.grants.accept_instead(
                [(one, call.is_here(one)) for one in call.store.rows(others)], call.caller.name
            )
        return claim(call, row.id, offline=offline)


@writing_with_checkout
def claim(call: Call, task_id: str, *, take: bool = False, offline: bool = False) -> Task:
    """Take a task. `take` overrides someone's live claim or reservation; nothing overrides a hold.

    In a team, an `offline` claim does not ask the hub, and loses to any that the hub has granted.
    """
    call.is_claiming = not offline
    caller = call.caller
    if caller.anonymous:
        raise BadInput(
            "This host gives no session id, so a claim needs your name.", Hint("give it", **{"as": "NAME"})
        )
    row = lookup.require(call, task_id)
    ownership.require_unfinished(row)
    task = lookup.tasks(call, [row])[0]
    if obstacles := frontier.obstacles(call, task):
        raise Refused(
            f"{row.id} cannot be claimed: it {'; it '.join(obstacles)}.", Hint("see what can", "ready")
        )
    if (owners := frontier.owners(call, task)) and not take:
        if call.holds(row):
            raise Refused(f"{row.id} is already claimed under your name, {caller.name}. Carry on with it.")
        raise Refused(
            f"{row.id} {owners[0]}. Pick other work.", Hint("take it anyway", "claim", row.id, take=True)
        )
    for warning in overlap_warnings(call, row):
        call.warn(warning)
    if call.grants:
        call.grants.offline = offline
        call.grants.takes.update([row.id] * take)
        if offline:
            call.warn("The hub was not asked. If it has given this task to another, your claim will lose.")
    ownership.set_state(
        call,
        row,
        "take" if row.holder is not None and not call.holds(row) else "claim",
        "in_progress",
        holder=caller.name,
        claim=random_id(10),
        since=call.now,
        machine=call.machine,
        **call.checkout()._asdict(),
    )
    if caller.is_agent:
        agents.start_lease(call)
        agents.lease(call, row.id)
    call.after_commit(lambda: _warn_of_unmerged_blockers(call, row.id))
    return lookup.task(call, row.id)


@writing
def release(call: Call, task_id: str) -> Task:
    """Give up a claim or a reservation. A task that is blocked or deferred stays so."""
    call.awaits_hub = True  # whoever is told of it may claim the task at once, on another machine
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


def _sort_lapsed(call: Call, offline: bool) -> tuple[list[str], list[TaskRow]]:
    """The lapsed tasks that can be resumed here, and those with uncommitted work elsewhere.

    It asks git, so it runs before the lock is taken.
    """
    with call.store.reading():
        found = call.store.rows(frontier.lapsed_rows(call))
        remote = {row.id for row in found if not call.is_here(row)}
    # Another machine's worktree cannot be looked into, and may never come back.
    lapsed = [row for row in found if row.id not in remote]
    elsewhere = {row.worktree for row in lapsed} - {call.checkout().worktree}
    clean = {call.checkout().worktree}
    dirty: set[str | None] = set()
    for tree in elsewhere:
        with call.asking_git(f"Whether lapsed work lies uncommitted in {tree} is unknown; claim it by id."):
            (dirty if git.dirty_files(tree) else clean).add(tree)
    resumable = [row.id for row in lapsed if row.worktree in clean]
    return resumable + ([] if offline else [*remote]), [row for row in lapsed if row.worktree in dirty]


def _warn_of_unmerged_blockers(call: Call, task: str) -> None:
    for warning in frontier.unmerged_blockers(call, task):
        call.warn(warning)


def _others_at_work(call: Call) -> list[_AtWork]:
    """The live claims of others that name paths, or under which a hook has seen files change."""
    claimed: list[TaskRow] = call.store.rows(_claimed_by_others(call.caller.name))
    edited = trail.edited(call.store.folder, call.now, (row.id for row in claimed))
    found = [row for row in claimed if row.paths or edited.get(row.id)]
    claims = lookup.claims_on(call, found)
    return [(row, edited.get(row.id, [])) for row in found if claims[row.id].state != "lapsed"]


def _overlapping(row: TaskRow, at_work: list[_AtWork]) -> list[_AtWork]:
    """The claims that the task would collide with, each with only the changed files that its paths cover."""
    index = globs.Index(row.paths)
    met = ((other, [*filter(index.matching, dict.fromkeys(files))]) for other, files in at_work if row.paths)
    return [
        (other, files)
        for other, files in met
        if other.id != row.id and (files or globs.overlap(row.paths, other.paths))
    ]


def overlap_warnings(call: Call, row: TaskRow) -> list[str]:
    """A warning for each of the first live claims that the task would collide with."""
    return [
        f"Its paths overlap those of {other.id} ({one_line(other.title, 60)}), "
        f"which {other.holder} is working on{' and where it has changed' if files else ':'} "
        f"{one_line(', '.join(files or other.paths), 120)}."
        for other, files in (_overlapping(row, _others_at_work(call)) if row.paths else ())[:_NAMED_OVERLAPS]
    ]


@prepared
def _claimed_by_others(but_by: str) -> Any:
    return TaskRow.select().where(CLAIMED, TaskRow.holder != but_by)

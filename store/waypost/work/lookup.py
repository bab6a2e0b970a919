"""Reading tasks: rows become records, with the clock and the caller applied."""

from collections import defaultdict
from collections.abc import Sequence

from waypost.db import queries, rows
from waypost.db.call import Call, reading
from waypost.db.events import to_json
from waypost.db.local import AgentRow
from waypost.db.tables import TaskRow
from waypost.records import Claim, ClaimState, Criterion, Task
from waypost.util.times import optional_datetime, to_datetime
from waypost.work.agents import state_of


def require(call: Call, task_id: str) -> TaskRow:
    """The task's row, or NotFound."""
    return rows.require(call, TaskRow, task_id)


@reading
def task(call: Call, task_id: str) -> Task:
    """The task with this id, or NotFound."""
    return tasks(call, [require(call, task_id)])[0]


def tasks(call: Call, found: Sequence[TaskRow]) -> list[Task]:
    """The rows as records, with their claims and blockers."""
    # A task that is offered and has no hold waits on nothing, so a list of ready work need not ask.
    blockers = unfinished_blockers(call, [row.id for row in found if row.held_until or not row.offered])
    claims = claims_on(call, found)
    return [_task(call, row, claims.get(row.id), blockers[row.id]) for row in found]


def ancestors(call: Call, task: str) -> list[str]:
    """The ids of the tasks above this one, nearest first."""
    return queries.ancestors(call.store, task)


def status_of(row: TaskRow, now: int) -> str:
    """The status as it is shown: a deferral that has run out reads as open."""
    is_due = row.status == "deferred" and row.until is not None and row.until <= now
    return "open" if is_due else row.status


def status_in_words(row: TaskRow, now: int) -> str:
    """The status as it completes "It is ..."."""
    return {"in_progress": "in progress", "review": "in review"}.get(status := status_of(row, now), status)


def reserved_for(row: TaskRow, now: int) -> str | None:
    """Who the task is reserved for, unless the reservation has run out."""
    return row.reserved_for if row.reserved_until > now else None


def unfinished_blockers(call: Call, task_ids: Sequence[str]) -> dict[str, list[str]]:
    """For each of the tasks, the ids of the unfinished tasks that it waits on, oldest link first."""
    blockers = defaultdict(list)
    for source, target in (
        call.store.tuples(queries.unfinished_blockers(to_json(task_ids))) if task_ids else ()
    ):
        blockers[source].append(target)
    return blockers


def claims_on(call: Call, found: Sequence[TaskRow]) -> dict[str, Claim]:
    """The claims on those of the tasks that have one, by task."""
    return {row.id: _claim(call, row) for row in found if row.claim is not None}


def _claim(call: Call, row: TaskRow) -> Claim:
    lessee: AgentRow | None = call.store.first(queries.lessee(row.id, row.claim))
    state: ClaimState = "held"
    seen = end = None
    if lessee:
        state, seen, end = state_of(lessee, call.now), lessee.seen_at, lessee.expires_at
    elif call.grants and (lease := call.store.first(queries.lease_on(row.id, row.claim))) and not lease.agent:
        state, end = "lapsed" if lease.hub_until <= call.now else "working", lease.hub_until
        doing, seen = call.store.tuples(queries.remote_holder(row.store, row.holder)).fetchone() or (
            None,
            None,
        )
        state = "waiting" if (state, doing) == ("working", "waiting") else state
    return Claim(
        holder=row.holder or "",
        state=state,
        since=to_datetime(row.since or row.updated_at),
        last_seen=optional_datetime(seen),
        expires_at=optional_datetime(end),
        worktree=row.worktree,
        branch=row.branch,
        machine=row.machine,
    )


def _task(call: Call, row: TaskRow, claim: Claim | None, blockers: list[str]) -> Task:
    values = row.__data__  # Peewee runs a method for each attribute, which adds up in a list
    status = status_of(row, call.now)
    held = status != "closed" and values["held_until"] > call.now
    reservation = reserved_for(row, call.now)
    is_free = (claim is None or claim.state == "lapsed") and reservation in (None, call.caller.name)
    return Task(
        **rows.common(row),
        title=values["title"],
        description=values["description"],
        status=status,
        type=values["type"],
        priority=values["priority"],
        labels=tuple(values["labels"]),
        assignee=values["holder"] or values["assignee"],
        ready=values["offered"] and not held and is_free,
        held=held,
        blocked_by=tuple(blockers),
        parent=values["parent"],
        acceptance=tuple([Criterion(text=text, met=text in row.met) for text in values["acceptance"]]),
        prompt=values["prompt"],
        paths=tuple(values["paths"]),
        reason=values["reason"] if status == values["status"] else None,
        deferred_until=optional_datetime(row.until) if status == "deferred" else None,
        reserved_for=reservation,
        handed_off_by=values["handed_off_by"],
        claim=claim,
        closed_at=to_datetime(row.since or row.updated_at) if status == "closed" else None,
        branch=values["branch"],
        commit=values["commit"],
    )


@reading
def held_by(call: Call, name: str) -> tuple[Task, ...]:
    """The tasks that this name has claimed in this store, newest claim first."""
    return tuple(tasks(call, [*filter(call.is_here, call.store.rows(queries.claimed_by(name)))]))

"""The agents seen at this store, and the lease that keeps their claims alive."""

from typing import TYPE_CHECKING

from waypost.db import leases, queries
from waypost.db.call import Call, reading
from waypost.db.local import AgentRow
from waypost.db.tables import TaskRow
from waypost.errors import StoreError
from waypost.records import ClaimState
from waypost.util.times import to_datetime

if TYPE_CHECKING:
    from waypost.results import SeenAgent


@reading
def known(call: Call, limit: int = 50, *, name: str | None = None) -> "tuple[SeenAgent, ...]":
    """The agents seen here, most recent first, or only the one with this name."""
    from waypost.results import SeenAgent

    chosen = AgentRow.select() if name is None else AgentRow.select().where(AgentRow.name == name)
    rows = call.store.rows(chosen.order_by(AgentRow.seen_at.desc(), AgentRow.name).limit(limit))
    return tuple(
        SeenAgent(
            name=row.name,
            host=row.host,
            worktree=row.worktree,
            state=state_of(row, call.now),
            last_seen=to_datetime(row.seen_at),
            hooked=row.hooked,
        )
        for row in rows
    )


def state_of(agent: AgentRow, now: int) -> ClaimState:
    """Whether the agent is working, is waiting for its user, or has let its lease lapse."""
    if agent.expires_at <= now:
        return "lapsed"
    return "working" if agent.waiting_since is None else "waiting"


def renew(call: Call) -> None:
    """Restart the calling agent's lease, which also revives its lapsed claims that nobody took."""
    store, caller = call.store, call.caller
    with store.reading():
        if leases.is_fresh(store.sql, caller.name, call.now, hooked=caller.hooked):
            return
    try:
        with store.writing(durable=False, patience=leases.RENEWAL_PATIENCE_SECONDS):
            start_lease(call)
    except StoreError:
        return  # a store that is busy, full or read-only can still be read, and the next call renews


def is_known(call: Call, name: str) -> bool:
    """Whether an agent of this name has called here."""
    return call.store.get(AgentRow, name) is not None


def lease(call: Call, task: str) -> None:
    """Tie the task's claim to its holder's lease. One held by a person, or on another machine, has none."""
    if not call.grants or ((row := call.store.get(TaskRow, task)) and call.is_here(row)):
        call.store.run(queries.lease(task))


def end_lease(call: Call, task: str) -> None:
    """Untie the task's claim from its holder's lease."""
    call.store.run(queries.end_lease(task))


def lease_restored(call: Call, task: str, state: object) -> None:
    """Lease the claim of a state that was put back, if it was made here, so that it can lapse again."""
    if isinstance(state, dict) and state.get("claim") and state.get("machine") == call.machine:
        lease(call, task)


def start_lease(call: Call) -> None:
    """Restart the lease of the caller, and of its parent, inside a write."""
    caller, sql = call.caller, call.store.sql
    leases.renew(sql, caller.name, caller.host, call.worktree, call.now, hooked=caller.hooked)
    if caller.parent:  # a subagent at work is its parent at work
        leases.renew(sql, caller.parent, caller.host, None, call.now, hooked=caller.hooked, by_subagent=True)
    call.store.mark_changed()

"""The relay's side of claims: getting them granted, renewing them, and mirroring the leases of others.

The journal says who holds a task. The hub's row for it keeps two stores from giving it out at once, and
times the lease. So a row stays until the hub has the events that ended its claim.
"""

import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any
from weakref import WeakKeyDictionary

from waypost import settings
from waypost.db import queries
from waypost.db.call import Call, Caller
from waypost.db.events import AGENT
from waypost.db.grants import USABLE_SECONDS, Grants
from waypost.db.hub.connection import Asked, Cursor, Fetched, Held, Hub
from waypost.db.hub.values import READER
from waypost.db.local import AgentRow, EventRow, LeaseRow
from waypost.db.store import Store
from waypost.db.tables import TaskRow
from waypost.errors import BadInput, Refused
from waypost.team import ledger, presence, replication
from waypost.team.claiming import CATCH_UP, CLAIM, GIVE_BACK
from waypost.util.text import one_line
from waypost.util.times import MINUTE
from waypost.work import agents, frontier, ownership

Clock = Callable[[], float]

ABANDONED_SECONDS = USABLE_SECONDS + 5
_MOST_TRIES = 3
# The way to the hub and back shifts a lease's end a little each time, which is no reason to write.
_SAME_MOMENT = 1_500


class _Memory:
    """What one connection knows of the hub's rows. Losing it costs a round trip."""

    def __init__(self) -> None:
        self.rows: dict[str, Held] = {}  # by task
        self.given_back: set[str] = set()


_memories: WeakKeyDictionary[Hub, _Memory] = WeakKeyDictionary()
# When each of a store's grants that no event has used was first seen. It outlasts a cut connection.
_unused: WeakKeyDictionary[Store, dict[str, float]] = WeakKeyDictionary()


def answer(store: Store, hub: Hub, request: dict[str, Any], clock: Clock = time.time) -> Any:
    """Serve one request of `claiming`. The store has caught up with the hub by the time it returns."""
    call, kind = _call(store, clock), request.get("kind")
    if kind == CLAIM:
        return _rule(call, hub, request["asked"], request["any_one"])
    if kind == GIVE_BACK:
        _memory(hub).given_back.update(request["tokens"])
    elif kind == CATCH_UP:
        _take(store, hub, since := ledger.cursor(store), hub.fetch(since))
    else:
        raise BadInput("The store's relay does not know that request. Try again.")
    beat(store, hub, clock)
    return {}


def beat(store: Store, hub: Hub, clock: Clock = time.time) -> None:
    """Renew this store's claims, end those that are over, and mirror the leases of the rest.

    A claim that the hub lacks is put to it: one made offline or before joining, or that a restore lost.
    """
    call, memory = _call(store, clock), _memory(hub)
    may_write = hub.access != READER
    own = _own_claims(call)
    ended = _ended(call, memory) if may_write else []
    leases = {row.claim or "": _left(call, lessee) for row, lessee in own}
    found = hub.beat(_id(call), call.machine, leases, ended, presence.reports(store, clock))
    memory.given_back.clear()
    memory.rows = {held.task: held for held in found.claims}
    if may_write and (missing := _missing(call, own, memory.rows)):
        _ask(call, hub, missing)
    call.now = call.time()
    _mirror(call, own, memory.rows)
    presence.mirror(store, (agent for agent in found.agents if agent.store != _id(call)), clock)


def _rule(call: Call, hub: Hub, wanted: list[dict[str, Any]], any_one: bool) -> dict[str, Any]:
    """Every grant is for one lease, even a person's, so that a claimer's death cannot keep the task."""
    memory, lease = _memory(hub), _lease(call)
    fences: dict[str, int] = {}
    standing: list[Held] = []
    tried: list[Asked] = []
    for _ in range(_MOST_TRIES):
        with call.store.reading():
            asked = [_asked(call, one, memory.rows.get(one["task"]), lease) for one in wanted]
        if asked == tried:
            break
        fences, standing = _ask(call, hub, tried := asked, any_one=any_one)
        if fences:
            break
    holders = {held.task: one_line(_holder(call, held), 200) for held in standing}
    return {"fences": fences, "holders": holders}


def _asked(call: Call, one: dict[str, Any], held: Held | None, lease: int) -> Asked:
    """The claim, over the hub's row if that is one that the claimer may replace."""
    over = one["over"]
    if held and (one["take"] or _is_over(call, held)):
        over = held.token
    return Asked(
        *(one["task"], one["token"], one["holder"], one["machine"]),
        over_token=over,
        take=over is not None,
        lease_ms=lease,
        over_fence=one["fence"],
    )


def _ask(
    call: Call, hub: Hub, asked: Sequence[Asked], *, any_one: bool = False
) -> tuple[dict[str, int], list[Held]]:
    """One compare-and-set, which also brings the store up to date."""
    store, memory = call.store, _memory(hub)
    ruling = hub.claim(_id(call), since := ledger.cursor(store), asked, any_one=any_one)
    memory.rows |= {held.task: held for held in ruling.holders}
    for one in asked:
        if fence := ruling.fences.get(one.task):
            memory.rows[one.task] = Held(*one[:4], _id(call), fence, one.lease_ms)
    _take(store, hub, since, ruling.fetched)
    return ruling.fences, ruling.holders


def _take(store: Store, hub: Hub, since: Cursor | None, fetched: Fetched) -> None:
    replication.take(store, since, fetched)
    while not fetched.is_all:
        fetched = hub.fetch(since := fetched.cursor)
        replication.take(store, since, fetched)


def _own_claims(call: Call) -> list[tuple[TaskRow, AgentRow | None]]:
    """The claims that this store answers for, each with its agent, or with None if it is a person's."""
    store, own = call.store, list[tuple[TaskRow, AgentRow | None]]()
    with store.reading():
        here = [row for row in store.rows(frontier.claimed_rows()) if row.machine and call.is_here(row)]
    for row in here:
        with store.reading():
            lessee = store.first(queries.lessee(row.id, row.claim))
            is_persons = not lessee and not _is_agents(call, row)
        if not (lessee or is_persons) and row.store:  # a reviewer elsewhere sent it back
            with store.writing(durable=False):
                agents.lease(call, row.id)
                store.mark_changed()
                lessee = store.first(queries.lessee(row.id, row.claim))
        if lessee or is_persons:
            own.append((row, lessee))
    return own


def _is_agents(call: Call, row: TaskRow) -> bool:
    """Whether the holder has acted on the task as an agent."""
    return any((e.actor, e.actor_kind) == (row.holder, AGENT) for e, _ in ownership.states_of(call, row.id))


def _left(call: Call, lessee: AgentRow | None) -> int | None:
    """How long the lease still runs. A clock that was set back does not lengthen it.

    An agent that waits for its user keeps its claims much longer, but only while its machine says so.
    """
    return min(lessee.expires_at - max(call.now, lessee.seen_at), _lease(call)) if lessee else None


def _lease(call: Call) -> int:
    return int(settings.get(call, "lease_minutes") * MINUTE)


def _ended(call: Call, memory: _Memory) -> list[str]:
    """The tokens of the hub's rows that stand for no claim."""
    store, now = call.store, time.monotonic()
    first_seen = _unused.setdefault(store, {})
    abandoned = {token for token, at in first_seen.items() if now - at >= ABANDONED_SECONDS}
    if abandoned:
        with store.writing(durable=False):
            pass  # a claimer that used its grant in time has committed by now
    ended, unused = [], {}
    with store.reading():
        gaps = ledger.gaps(store)
        current = set(store.scalars(frontier.claimed_rows().select(TaskRow.claim)))
        for held in (held for held in memory.rows.values() if held.token not in current):
            if _is_over(call, held):
                ended += [held.token] * _is_sent(store, held.task, gaps)
            elif held.token in abandoned or held.token in memory.given_back:
                ended.append(held.token)
            elif held.store == _id(call):
                unused[held.token] = first_seen.get(held.token, now)
    if memory.rows:  # a new connection has yet to see them
        _unused[store] = unused
    return ended


def _is_over(call: Call, held: Held) -> bool:
    """Whether the journal shows that the row's grant was used, and holds the task no longer."""
    row = call.store.get(TaskRow, held.task)
    if row and row.claim == held.token:
        return False
    states = ownership.states_of(call, held.task)
    return any(held.token in (state.get("claim"), state.get("grant")) for _, state in states)


def _is_sent(store: Store, task: str, gaps: Iterable[tuple[int, int]]) -> bool:
    events = EventRow.select().where(EventRow.task == task)
    return not any(store.exists(events.where(EventRow.seq.between(*gap))) for gap in gaps)


def _missing(call: Call, own: list[tuple[TaskRow, AgentRow | None]], rows: dict[str, Held]) -> list[Asked]:
    """The store's claims that the hub does not have as its, and that no live grant stands against."""
    missing = []
    with call.store.reading():
        for row, lessee in own:
            held, over = rows.get(row.id), None
            if held and (held.token, held.store) == (row.claim, _id(call)):
                continue
            if held and (held.token == row.claim or _is_over(call, held)):
                over = held.token
            elif held and (held.ms_left is None or held.ms_left > 0):
                continue
            if (latest := call.store.get(TaskRow, row.id)) and latest.claim == row.claim:
                names = (row.id, row.claim or "", row.holder or "", call.machine)
                missing.append(Asked(*names, over, over is not None, _left(call, lessee), row.fence))
    return missing


def _mirror(call: Call, own: list[tuple[TaskRow, AgentRow | None]], rows: dict[str, Held]) -> None:
    """Note when each lease ends at the hub, on this machine's clock."""
    with call.store.reading():
        if not any(_changes(call, own, rows)):
            return
    with call.store.writing(durable=False):
        for change, is_seen in [*_changes(call, own, rows)]:
            call.store.run(change)
            if is_seen:
                call.store.mark_changed()


def _changes(
    call: Call, own: list[tuple[TaskRow, AgentRow | None]], rows: dict[str, Held]
) -> Iterable[tuple[Any, bool]]:
    """The writes that would bring the leases up to date, each with whether a screen would show it."""
    leases = {lease.task: lease for lease in call.store.rows(LeaseRow.select())}
    reported = {row.claim for row, _ in own}
    for row in call.store.rows(frontier.claimed_rows()):
        lease, held = leases.get(row.id), rows.get(row.id)
        lease = leases.pop(row.id) if lease and lease.claim == row.claim else None
        held = held if held and held.token == row.claim else None
        if lease and lease.agent:
            until = call.now + (held.ms_left or 0) if held else 0
            # Too early a time only costs a catch-up, so it need not follow each renewal.
            is_near = -_SAME_MOMENT <= until - (lease.hub_until or 0) < _lease(call) // 4
            if row.claim in reported and not is_near:
                yield LeaseRow.update(hub_until=until).where(LeaseRow.task == row.id), False
        elif (end := _end(call, row, lease, held)) is None:
            if lease:
                leases[row.id] = lease
        elif not lease or _differs(end, lease.hub_until or 0, call.now):
            leases.pop(row.id, None)
            yield (
                LeaseRow.insert(task=row.id, claim=row.claim, agent="", hub_until=end).on_conflict_replace(),
                True,
            )
    for lease in leases.values():
        yield LeaseRow.delete().where(LeaseRow.task == lease.task), True


def _end(call: Call, row: TaskRow, lease: LeaseRow | None, held: Held | None) -> int | None:
    """When a claim that no agent here holds will lapse. None if it never does."""
    if held:
        return None if held.ms_left is None else call.now + held.ms_left
    if lease:
        return lease.hub_until  # a restored hub has forgotten it, and its store may never say
    # Its store may have died before the hub heard of it.
    is_timed = row.store and _is_agents(call, row)
    return call.now + _lease(call) if is_timed else None


def _differs(end: int, kept: int, now: int) -> bool:
    return (end <= now) != (kept <= now) or (end > now and abs(end - kept) > _SAME_MOMENT)


def _holder(call: Call, held: Held) -> str:
    return held.holder if held.store == _id(call) else f"{held.holder} on {held.machine}"


def _call(store: Store, clock: Clock) -> Call:
    return Call(store, Caller("relay"), store.folder, clock)


def _id(call: Call) -> str:
    grants: Grants | None = call.grants
    if grants is None:
        raise Refused("The store has left its team.")
    return grants.store_id


def _memory(hub: Hub) -> _Memory:
    return _memories.setdefault(hub, _Memory())

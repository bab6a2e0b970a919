"""The short names that the store gives to agent hosts' session ids."""

from collections.abc import Iterable
from typing import Any

from waypost.db import leases
from waypost.db.conditions import CLAIMED, ROWID
from waypost.db.events import ids
from waypost.db.local import AgentRow, HostSessionRow
from waypost.db.prepared import prepared
from waypost.db.store import Store
from waypost.db.tables import TaskRow

_NAMES = """
    alder amber aspen basil birch brook cedar clay cliff clove coral cove dune elm ember fern finch fjord
    flint gale glen hazel heath heron holly indigo iris ivy jade juniper kelp lark lichen linden maple marsh
    mica mint moss oak ochre olive onyx opal otter pearl pine plum quartz reed ridge rowan rust sage slate
    sorrel spruce teal thyme topaz umber vale willow wren
"""

LIVE, CLEARED, ENDED = "live", "cleared", "ended"
# All of this host's windows run in one process, and it does not say which thread `/clear` replaced.
SHARES_A_PROCESS = "codex"


def known(store: Store, key: str) -> str | None:
    """The session's name, if it has been given one."""
    with store.reading():
        return leases.session_agent(store.sql, key)


def name_for(store: Store, host: str, key: str, wanted: str | None = None) -> str:
    """The session's name, given on first sight and kept. A `wanted` name replaces it."""
    if (name := known(store, key)) and wanted in (None, name):
        return name
    with store.writing():
        name = wanted or known(store, key) or _unused_name(store, host)
        new = HostSessionRow.insert(key=key, agent=name, host=host, state=LIVE)
        store.run(new.on_conflict(conflict_target=[HostSessionRow.key], preserve=[HostSessionRow.agent]))
        return name


def begin(
    store: Store,
    host: str,
    key: str,
    wanted: str | None,
    *,
    cleared: bool,
    process: str | None,
    worktree: str,
    tmux: str | None = None,
) -> str:
    """Start a session and return its name. After `/clear` that is the name of the session it replaces."""
    with store.writing():
        replaced = _only_idle_thread if host == SHARES_A_PROCESS else _cleared
        if cleared and not known(store, key) and (earlier := replaced(store, host, process, worktree)):
            finish(store, earlier)
            wanted = wanted or known(store, earlier)
        name = name_for(store, host, key, wanted)
        _update(store, key, state=LIVE, process=process, worktree=worktree, tmux=tmux)
        return name


def carry_on(store: Store, host: str, key: str) -> None:
    """A thread that was taken for gone is in use after all. Any that took over its name gets another."""
    if host != SHARES_A_PROCESS or is_live(store, key):
        return
    with store.writing():
        if row := store.get(HostSessionRow, key):
            heirs = _others_named(row).where(HostSessionRow.process == row.process)
            for heir in list(store.scalars(heirs)):
                _update(store, heir, agent=_unused_name(store, host))
            _update(store, key, state=LIVE)


def finish(store: Store, key: str, *, cleared: bool = False) -> None:
    """Mark the session as ended, or as cleared, in which case the next one may take its name."""
    if not cleared or is_live(store, key):  # a repeated end must not offer the name again
        _update(store, key, state=CLEARED if cleared else ENDED)


def is_succeeded(store: Store, key: str) -> bool:
    """Whether the session's agent carries on in another: a later one, or one in the same process."""
    if not (row := store.get(HostSessionRow, key)):
        return False
    is_later = ROWID > HostSessionRow.select(ROWID).where(HostSessionRow.key == key)  # noqa: SIM300
    is_beside = HostSessionRow.process.is_null(False) & (HostSessionRow.process == row.process)
    return bool(list(store.scalars(_others_named(row).where(is_later | is_beside))))


def is_live(store: Store, key: str) -> bool:
    """Whether the session is known and has not ended."""
    with store.reading():
        row = store.get(HostSessionRow, key)
    return row is not None and row.state == LIVE


def running_in(store: Store, processes: Iterable[str]) -> tuple[str, str | None] | None:
    """The host of the first of these processes that runs a session, and its agent if there is just one."""
    with store.reading():
        for process in processes:
            if found := store.tuples(_live_in(process)).fetchall():
                return found[0][0], found[0][1] if len(found) == 1 else None
    return None


@prepared
def _live_in(process: str) -> Any:
    sessions = HostSessionRow.select(HostSessionRow.host, HostSessionRow.agent).distinct()
    return sessions.where(HostSessionRow.process == process, HostSessionRow.state == LIVE)


def _update(store: Store, key: str, **values: str | None) -> None:
    store.run(HostSessionRow.update(**values).where(HostSessionRow.key == key))


def _cleared(store: Store, host: str, process: str | None, worktree: str) -> str | None:
    """The key of the session that `/clear` replaced.

    Some hosts say which was cleared. With others it is the only one in the same process.
    """
    sessions = HostSessionRow.select(HostSessionRow.key, HostSessionRow.state).where(
        HostSessionRow.host == host, HostSessionRow.process == process, HostSessionRow.state != ENDED
    )
    if process is None:
        sessions = sessions.where(HostSessionRow.worktree == worktree)
    found = store.tuples(sessions.order_by(ROWID.desc())).fetchall()
    announced = [key for key, state in found if state == CLEARED]
    return announced[0] if announced else found[0][0] if process and len(found) == 1 else None


def _only_idle_thread(store: Store, host: str, process: str | None, worktree: str) -> str | None:
    """The key of the thread that `/clear` replaced, if only one agent's window can have been cleared.

    Ended threads count, since the new one starts only with its first prompt, which may come much later.
    """
    threads = (
        HostSessionRow.select(HostSessionRow.key, HostSessionRow.agent)
        .where(HostSessionRow.host == host, HostSessionRow.process == process)
        .where(HostSessionRow.worktree == worktree)
    )
    found = store.tuples(threads.order_by(ROWID.desc())).fetchall()
    if len({agent for _, agent in found}) != 1:
        return None
    key, agent = found[0][0], store.get(AgentRow, found[0][1])
    is_in_mid_turn = is_live(store, key) and agent is not None and agent.waiting_since is None
    return None if is_in_mid_turn else key


def _others_named(row: HostSessionRow) -> Any:
    return HostSessionRow.select(HostSessionRow.key).where(
        HostSessionRow.agent == row.agent, HostSessionRow.key != row.key, HostSessionRow.state == LIVE
    )


def _unused_name(store: Store, host: str) -> str:
    # Holders count too: a name at work on another machine is not free here.
    names = (
        HostSessionRow.select(HostSessionRow.agent)
        | AgentRow.select(AgentRow.name)
        | TaskRow.select(TaskRow.holder).where(CLAIMED)
    )
    taken = set(store.scalars(names))
    words = _NAMES.split()
    suffix, generation = "", 1
    while not (free := [name for word in words if (name := f"{host}-{word}{suffix}") not in taken]):
        generation += 1
        suffix = str(generation)
    return ids.choice(free)

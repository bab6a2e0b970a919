"""The short names that the store gives to agent hosts' session ids."""

from collections.abc import Iterable

from waypost.db import leases
from waypost.db.events import ids
from waypost.db.store import Store

_NAMES = """
    alder amber aspen basil birch brook cedar clay cliff clove coral cove dune elm ember fern finch fjord
    flint gale glen hazel heath heron holly indigo iris ivy jade juniper kelp lark lichen linden maple marsh
    mica mint moss oak ochre olive onyx opal otter pearl pine plum quartz reed ridge rowan rust sage slate
    sorrel spruce teal thyme topaz umber vale willow wren
"""

LIVE, CLEARED, ENDED = "live", "cleared", "ended"


def known(store: Store, key: str) -> str | None:
    with store.reading():
        return leases.session_agent(store.sql, key)


def name_for(store: Store, host: str, key: str, wanted: str | None = None) -> str:
    """The session's name, given on first sight and kept. A `wanted` name replaces it."""
    if (name := known(store, key)) and wanted in (None, name):
        return name
    with store.writing():
        name = wanted or known(store, key) or _unused_name(store, host)
        store.sql(
            """INSERT INTO host_sessions (key, agent, host, state) VALUES (?1, ?2, ?3, ?4)
            ON CONFLICT (key) DO UPDATE SET agent = ?2""",
            *(key, name, host, LIVE),
        )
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
) -> str:
    """A session starts. One that follows `/clear` keeps the name of the session that it replaces."""
    with store.writing():
        if cleared and not known(store, key) and (earlier := _cleared(store, host, process, worktree)):
            finish(store, earlier)
            wanted = wanted or known(store, earlier)
        name = name_for(store, host, key, wanted)
        store.sql(
            "UPDATE host_sessions SET state = ?, process = ?, worktree = ? WHERE key = ?",
            *(LIVE, process, worktree, key),
        )
        return name


def finish(store: Store, key: str, *, cleared: bool = False) -> None:
    store.sql("UPDATE host_sessions SET state = ? WHERE key = ?", CLEARED if cleared else ENDED, key)


def is_live(store: Store, key: str) -> bool:
    with store.reading():
        return bool(
            store.sql("SELECT 1 FROM host_sessions WHERE key = ? AND state = ?", key, LIVE).fetchone()
        )


def running_in(store: Store, processes: Iterable[str]) -> tuple[str, str | None] | None:
    """The host of the first of these processes that runs a session, and its agent if there is just one."""
    with store.reading():
        for process in processes:
            found = store.sql(
                "SELECT DISTINCT host, agent FROM host_sessions WHERE process = ? AND state = ?",
                process,
                LIVE,
            ).fetchall()
            if found:
                return found[0][0], found[0][1] if len(found) == 1 else None
    return None


def _cleared(store: Store, host: str, process: str | None, worktree: str) -> str | None:
    """Some hosts say which session was cleared. With others it is the only one in the same process."""
    same_place = "host = ? AND process IS ? AND (process IS NOT NULL OR worktree = ?)"
    found = store.sql(
        f"SELECT key, state FROM host_sessions WHERE {same_place} AND state != ? ORDER BY rowid DESC",
        *(host, process, worktree, ENDED),
    ).fetchall()
    announced = [key for key, state in found if state == CLEARED]
    return announced[0] if announced else found[0][0] if process and len(found) == 1 else None


def _unused_name(store: Store, host: str) -> str:
    # Holders count too: a name at work on another machine is not free here.
    names = store.sql(
        """SELECT agent FROM host_sessions UNION SELECT name FROM agents
        UNION SELECT holder FROM tasks WHERE claim IS NOT NULL"""
    )
    taken = {name for (name,) in names}
    words = _NAMES.split()
    suffix, generation = "", 1
    while not (free := [name for word in words if (name := f"{host}-{word}{suffix}") not in taken]):
        generation += 1
        suffix = str(generation)
    return ids.choice(free)

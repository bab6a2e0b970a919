"""The after-tool hook's short cut: record the trail and renew a lease, without Peewee or Click.

It runs after every tool call of every agent, and nearly always has nothing to say.
"""

import os
import sqlite3
import time

from waypost.db import leases, location, trail, unheard
from waypost.db.lock import WriteLock
from waypost.errors import StoreBusy
from waypost.system import gitdir

TYPE_CHECKING = False
if TYPE_CHECKING:
    from waypost.db.trail import Observation


def has_store(cwd: str) -> bool:
    return location.find(cwd, os.environ.get("WAYPOST_DIR"))[1]


def all_quiet(
    cwd: str, host: str, session_id: str | None, subagent: str | None, seen: "list[Observation]"
) -> bool:
    """Renew the session's lease, and record what was `seen`, which is then emptied.

    False when there is more to do than that.
    """
    folder, exists = location.find(cwd, os.environ.get("WAYPOST_DIR"))
    if not exists:
        return True
    try:
        return _all_quiet(folder, cwd, host, session_id, subagent, seen)
    except (sqlite3.Error, OSError):
        return False  # the long way explains what is wrong


def _all_quiet(
    folder: str, cwd: str, host: str, session_id: str | None, subagent: str | None, seen: "list[Observation]"
) -> bool:
    connection = location.connect_bare(folder)
    if connection is None:
        return False

    def sql(statement: str, *parameters: object) -> sqlite3.Cursor:
        return connection.execute(statement, parameters)

    try:
        known = [leases.session_agent(sql, key) for key in (session_id, subagent) if key]
        names = [name for name in known if name]
        if not names or len(names) < len(known):
            return False
        now = int(time.time() * 1000)
        # A subagent at work is its parent at work.
        if not all(leases.is_fresh(sql, name, now, hooked=True) for name in names):
            top = gitdir.find_worktree(cwd)
            _renew(sql, folder, names, host, top and gitdir.as_text(top), now)
        record(sql, folder, names, cwd, now, seen)
        me = names[-1]
        return not (
            unheard.has_news(sql, me)
            or unheard.owes_briefing(sql, me)
            or leases.overdue_checkpoints(sql, me, now)
        )
    finally:
        connection.close()


def record(
    sql: leases.Sql, folder: str, names: list[str], cwd: str, now: int, seen: "list[Observation]"
) -> None:
    """Move what was seen to the trail of the last of `names`. With no claim, it is on its parent's task."""
    if seen and leases.keeps_trail(sql):
        task = next(filter(None, (leases.current_task(sql, name) for name in reversed(names))), None)
        top = gitdir.find_worktree(cwd) or os.path.dirname(folder)
        for observation in seen:
            if "path" in observation:
                observation["path"] = _from_top(top, os.path.join(cwd, observation["path"]))
        try:
            trail.record(folder, names[-1], task, gitdir.as_text(top), now, seen)
        except (StoreBusy, OSError):
            return  # the agent's work matters more than its trail
    seen.clear()


def _from_top(top: str, path: str) -> str:
    folder, name = os.path.split(os.path.normpath(path))
    return os.path.join(os.path.realpath(folder), name).removeprefix(top + os.sep)


def _renew(sql: leases.Sql, folder: str, names: list[str], host: str, worktree: str | None, now: int) -> None:
    try:
        with WriteLock(folder, leases.RENEWAL_PATIENCE_SECONDS):
            for name in names:
                leases.renew(sql, name, host, worktree if name == names[-1] else None, now, hooked=True)
    except StoreBusy:
        return
    location.announce(folder)

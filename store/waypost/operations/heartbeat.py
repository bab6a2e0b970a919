"""The after-tool hook's short cut: record the trail and renew a lease, without Peewee or Click.

It runs after every tool call of every agent, and nearly always has nothing to say.
"""

import os
import time

from waypost.db import deliveries, leases, location, trail, unheard
from waypost.db.lock import WriteLock
from waypost.errors import StoreBusy
from waypost.system import gitdir

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from waypost.db.trail import Observation


def has_store(cwd: str, *, may_join: bool = False) -> bool:
    """With `may_join`, a store that WAYPOST_TEAM_URL would make counts too."""
    is_joining = may_join and bool(os.environ.get(location.TEAM_URL))
    return is_joining or location.find(cwd, os.environ.get("WAYPOST_DIR"))[1]


def share_a_store(one: str, other: str) -> bool:
    return os.path.realpath(location.find(one, None)[0]) == os.path.realpath(location.find(other, None)[0])


def all_quiet(
    cwd: str,
    host: str,
    session_id: str | None,
    subagent: str | None,
    seen: "list[Observation]",
    files: "Sequence[str]" = (),
) -> bool:
    """Renew the session's lease, and record what was `seen`, which is then emptied.

    False when there is more to do than that, as when a record on one of the `files` is new to the agent.
    """
    folder, exists = location.find(cwd, os.environ.get("WAYPOST_DIR"))
    if not exists:
        return True
    if location.lacks_relay(folder):
        from waypost.team import starting

        starting.ensure_relay(folder)
    try:
        return _all_quiet(folder, cwd, host, session_id, subagent, seen, files)
    except (location.Error, OSError):
        return False  # the long way explains what is wrong


def _all_quiet(
    folder: str,
    cwd: str,
    host: str,
    session_id: str | None,
    subagent: str | None,
    seen: "list[Observation]",
    files: "Sequence[str]",
) -> bool:
    connection = location.connect_bare(folder)
    if connection is None:
        return False

    def sql(statement: str, *parameters: object) -> location.Cursor:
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
            or (files and _has_records(sql, me, in_project(folder, cwd, files)))
        )
    finally:
        connection.close()


def _has_records(sql: leases.Sql, name: str, paths: list[str]) -> bool:
    if not paths or not deliveries.is_recalling(sql):
        return False
    from waypost.db import anchors

    return bool(anchors.covering(sql, paths, new_to=deliveries.context_of(sql, name)))


def in_project(folder: str, cwd: str, files: "Sequence[str]") -> list[str]:
    """Those of the files that are the project's, each from the top of its own worktree."""
    top = gitdir.find_worktree(cwd) or os.path.dirname(folder)
    found = []
    for file in files:
        path = _resolved(os.path.join(cwd, file))
        own = gitdir.find_worktree(os.path.dirname(path))
        is_sibling = own and own != top and gitdir.common_git_dir(own) == gitdir.common_git_dir(top)
        start = f"{own if is_sibling else top}{os.sep}"
        if path.startswith(start):
            found.append(path.removeprefix(start))
    return found


def record(
    sql: leases.Sql, folder: str, names: list[str], cwd: str, now: int, seen: "list[Observation]"
) -> None:
    """Move what was seen to the trail of the last of `names`. With no claim, it is on its parent's task."""
    if seen and leases.keeps_trail(sql):
        task = next(filter(None, (leases.current_task(sql, name) for name in reversed(names))), None)
        top = gitdir.find_worktree(cwd) or os.path.dirname(folder)
        for observation in seen:
            if "path" in observation:
                observation["path"] = _resolved(os.path.join(cwd, observation["path"])).removeprefix(
                    top + os.sep
                )
            elif observation.get("failed"):
                observation["commit"] = gitdir.read_head(top)[1]
        # What a shell writes elsewhere is scratch.
        seen[:] = [one for one in seen if not (one.get("by_shell") and os.path.isabs(one["path"]))]
        try:
            trail.record(folder, names[-1], task, gitdir.as_text(top), now, seen)
        except (StoreBusy, OSError):
            return  # the agent's work matters more than its trail
    seen.clear()


def _resolved(path: str) -> str:
    folder, name = os.path.split(os.path.normpath(path))
    return os.path.join(os.path.realpath(folder), name)


def _renew(sql: leases.Sql, folder: str, names: list[str], host: str, worktree: str | None, now: int) -> None:
    try:
        with WriteLock(folder, leases.RENEWAL_PATIENCE_SECONDS):
            for name in names:
                is_own = name == names[-1]
                leases.renew(
                    sql, name, host, worktree if is_own else None, now, hooked=True, by_subagent=not is_own
                )
    except StoreBusy:
        return
    location.announce(folder)

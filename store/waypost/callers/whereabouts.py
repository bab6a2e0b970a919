"""Where an agent runs on this machine: its host's session, its folder and its tmux pane."""

from typing import NamedTuple

from waypost.callers.host_sessions import LIVE
from waypost.db.conditions import ROWID
from waypost.db.local import HostSessionRow
from waypost.db.store import Store
from waypost.system import processes

_RESUME = {"claude": ("claude", "--resume"), "codex": ("codex", "resume"), "gemini": ("gemini", "--resume")}


class Whereabouts(NamedTuple):
    """An agent's latest session, as its start hook saw it."""

    agent: str
    host: str
    session_id: str
    folder: str
    is_open: bool  # the session has not ended, and its process is not known to be gone
    tmux_socket: str | None
    # None under Codex's shared server, whose hooks cannot tell one window from another.
    tmux_pane: str | None
    pid: int | None  # the host's process, or Codex's shared server

    @property
    def resume(self) -> tuple[str, ...] | None:
        """The arguments that open the session again, when run in `folder`."""
        is_plain = self.session_id.isascii() and self.session_id.replace("-", "").isalnum()
        if self.host not in _RESUME or not is_plain or self.session_id.startswith("-"):
            return None
        return (*_RESUME[self.host], self.session_id)


def of(store: Store, name: str) -> Whereabouts | None:
    """The agent's open session, or else its last. None if it had no start hook, like a subagent."""
    started = HostSessionRow.select().where(
        HostSessionRow.agent == name, HostSessionRow.worktree.is_null(False)
    )
    found = [_described(row) for row in store.rows(started.order_by(ROWID.desc()))]
    return next((one for one in found if one.is_open), found[0] if found else None)


def is_any_running(store: Store) -> bool:
    """Whether some session is open in a process that is known to be there."""
    live = HostSessionRow.select().where(HostSessionRow.state == LIVE, HostSessionRow.process.is_null(False))
    return any(one.is_open and one.pid for one in map(_described, store.rows(live)))


def _described(row: HostSessionRow) -> Whereabouts:
    pane, _, socket = (row.tmux or "").partition(" ")
    pid, _, began = (row.process or "").partition("@")
    is_open = row.state == LIVE and (not began or processes.key_of(pid) == row.process)
    return Whereabouts(
        row.agent,
        row.host,
        row.key,
        row.worktree or "",
        is_open,
        socket or None,
        pane or None,
        int(pid) if began else None,
    )

"""Finding an agent's tmux pane, to go there or to read it."""

import hashlib
import os
import shlex

from waypost.callers import whereabouts
from waypost.callers.whereabouts import Whereabouts
from waypost.db.call import Call
from waypost.errors import NotFound, Refused
from waypost.system import processes, tmux
from waypost.system.tmux import Pane
from waypost.work import teammates

_LINES = 200


def tag(call: Call, agent: str) -> str:
    """What marks the pane that was opened for this agent. Another project may have one of the same name."""
    return hashlib.sha256(os.fsencode(f"{os.path.realpath(call.store.folder)}\0{agent}")).hexdigest()[:16]


def go_to(call: Call, agent: str) -> None:
    """Bring the agent's pane to the front."""
    pane = _pane_of(call, agent)
    if pane.socket != tmux.own_socket():
        attach = shlex.join(("tmux", "-S", pane.socket, "attach", "-t", pane.id))
        raise Refused(f"{agent} is in a tmux that this terminal is not in. This opens it: {attach}")
    tmux.go_to(pane)


def last_lines(call: Call, agent: str) -> list[str]:
    """The end of what the agent's pane shows, as plain text."""
    return tmux.last_lines(_pane_of(call, agent), _LINES)


def require_here(call: Call, agent: str) -> str:
    """The agent's name on this machine. One that runs on another is refused."""
    return teammates.require_here(call, agent, "its window cannot be shown here")


def _pane_of(call: Call, agent: str) -> Pane:
    """A pane's id is never trusted, since a later server gives it out again. What runs in the pane is."""
    agent = require_here(call, agent)
    with call.store.reading():
        where = whereabouts.of(call.store, agent)
    sockets = dict.fromkeys(filter(None, (where and where.tmux_socket, tmux.own_socket())))
    panes = [pane for socket in sockets for pane in tmux.panes(socket)]
    found = [pane for pane in panes if pane.tag == tag(call, agent)]
    if not found and where and where.is_open:
        found = _running(where, panes)
    if len(found) == 1:
        return found[0]
    if found:
        raise Refused(f"{len(found)} panes run {agent}'s host in its folder, so which is its own is unknown.")
    if where and not where.is_open:
        resume = (
            f" This opens it again, in {where.folder}: {shlex.join(where.resume)}" if where.resume else ""
        )
        raise NotFound(f"{agent}'s session has ended.{resume}")
    raise NotFound(f"{agent} has no tmux pane on this machine.")


def _running(where: Whereabouts, panes: list[Pane]) -> list[Pane]:
    if where.tmux_pane and where.pid:
        family = {process.key.partition("@")[0] for process in processes.ancestors(where.pid)}
        return [pane for pane in panes if pane.socket == where.tmux_socket and pane.pid in family]
    if where.host != "codex":
        return []
    # Its shared server runs in no pane. From npm, its window runs under Node.
    return [
        pane
        for pane in panes
        if not pane.tag and pane.folder == where.folder and pane.program in ("codex", "node")
    ]

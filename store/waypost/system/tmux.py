"""Opening, finding and reading tmux panes. Nothing here types into one."""

import os
import shutil
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from waypost.errors import WaypostError
from waypost.util.text import one_line, plain_output

_PATIENCE_SECONDS = 10
_TAG = "@waypost-agent"
_FACTS = ("pane_id", "pane_pid", "pane_dead", _TAG, "pane_current_command", "pane_current_path")


class TmuxFailed(WaypostError):
    code = "tmux_failed"


class Pane(NamedTuple):
    """A pane whose program is running. `tag` is the one that it was opened with, if Waypost opened it."""

    socket: str
    id: str
    pid: str
    tag: str = ""
    program: str = ""
    folder: str = ""


def own_socket() -> str | None:
    """The socket of the server that this process runs under, if there is one."""
    socket = os.environ.get("TMUX", "").rsplit(",", 2)[0]
    return socket if os.path.isabs(socket) and shutil.which("tmux") else None


def _run(socket: str, *commands: Sequence[str]) -> str:
    # Tmux ends a command at any argument that ends in a semicolon.
    words = [word for command in commands for word in (";", *map(_escaped, command))][1:]
    try:
        done = subprocess.run(
            ["tmux", "-u", "-S", socket, *words],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_PATIENCE_SECONDS,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise TmuxFailed(f"Tmux gave no answer ({type(error).__name__}).") from None
    if done.returncode:
        raise TmuxFailed(f"Tmux said: {one_line(done.stderr.decode(errors='replace'), 300)}.")
    return os.fsdecode(done.stdout)


def _escaped(word: str) -> str:
    return word[:-1] + "\\;" if word.endswith(";") else word


def open_window(socket: str, name: str, tag: str, command: Sequence[str]) -> Pane:
    """Run a command of several words, without a shell, in a new window that does not take the focus.

    The pane outlasts its program until `let_go`, so that an early end can be read.
    """
    new = ["new-window", "-d", "-P", "-F", "#{pane_id}", "-n", name.replace("#", "##")]
    pane = Pane(socket, _run(socket, [*new, "--", "sleep", "60"]).strip(), "", tag)
    try:
        _run(
            socket,
            ["set-option", "-p", "-t", pane.id, "remain-on-exit", "on"],
            ["set-option", "-p", "-t", pane.id, _TAG, tag],
            ["respawn-pane", "-k", "-t", pane.id, "--", *command],
        )
    except BaseException:
        close(pane)
        raise
    return pane


def let_go(pane: Pane) -> None:
    """From now on the pane closes with its program, like any other."""
    with suppress(TmuxFailed):
        _run(pane.socket, ["set-option", "-p", "-u", "-t", pane.id, "remain-on-exit"])


def close(pane: Pane) -> None:
    with suppress(TmuxFailed):
        _run(pane.socket, ["kill-pane", "-t", pane.id])


def panes(socket: str) -> list[Pane]:
    """The server's running panes. A server that has gone has none."""
    try:
        listed = _run(socket, ["list-panes", "-a", "-F", "\t".join(f"#{{{fact}}}" for fact in _FACTS)])
    except TmuxFailed:
        return []
    found = (line.split("\t", len(_FACTS) - 1) for line in dict.fromkeys(listed.split("\n")))
    return [Pane(socket, *one[:2], *one[3:]) for one in found if len(one) == len(_FACTS) and one[2] == "0"]


def last_lines(pane: Pane, most: int) -> list[str]:
    """The end of what the pane shows, as plain text."""
    shown = _run(pane.socket, ["capture-pane", "-p", "-J", "-S", f"-{most}", "-t", pane.id])
    lines = [line.rstrip() for line in plain_output(shown).rstrip().split("\n")]
    return [line for line, above in zip(lines, ["", *lines], strict=False) if line or above][-most:]


def go_to(pane: Pane) -> None:
    """Show the pane to the person, who must be on the same server."""
    _run(pane.socket, *([verb, "-t", pane.id] for verb in ("select-window", "select-pane")))
    if _run(pane.socket, ["list-clients"]):
        _run(pane.socket, ["switch-client", "-t", pane.id])

"""What it takes to run an agent's host in a worktree of its own: its settings, its command, its window."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Protocol

from waypost.errors import Refused
from waypost.system import gitdir, tmux
from waypost.util.text import one_line, plain_output

# Each host's settings in a project. The first has its hooks.
SETTINGS = {
    "claude": (".claude/settings.json", ".claude/settings.local.json"),
    "codex": (".codex/hooks.json", ".codex/config.toml"),
    "gemini": (".gemini/settings.json", ".gemini/waypost-policy.toml"),
}
# A new window has the multiplexer's variables, not ours. These decide what runs, and with which store.
_PASSED_ON = ("PATH", "WAYPOST_DIR", "CLAUDE_CONFIG_DIR", "CODEX_HOME")
_IN_A_FOLDER = ("sh", "-c", 'cd "$1" && shift && exec "$@"', "sh")
_LAST_LINES = 5


def _is_ours(folder: str, name: str) -> bool:
    with suppress(OSError), open(os.path.join(folder, name), "rb") as file:
        return b"waypost" in file.read(2 << 20)
    return False


def set_up_in(checkouts: Iterable[str], host: str) -> str | None:
    """The first of these checkouts that has Waypost's hooks for the host."""
    return next((one for one in checkouts if _is_ours(one, SETTINGS[host][0])), None)


def bring_settings(source: str, worktree: str, host: str, *, is_new: bool) -> tuple[list[str], list[str]]:
    """Copy the settings that were never committed. Returns the files made, and the committed ones replaced.

    Git is told to ignore the files made, or the agent would commit them. Only in a new worktree is any
    replaced.
    """
    made, replaced = [], []
    folder = os.path.dirname(SETTINGS[host][0])
    if os.path.islink(os.path.join(worktree, folder)):
        return [], []
    for name in SETTINGS[host]:
        original, copy = os.path.join(source, name), os.path.join(worktree, name)
        if not os.path.isfile(original) or os.path.islink(copy):
            continue
        if not os.path.exists(copy):
            made.append(name)
        elif is_new and _is_ours(source, name) and not _is_ours(worktree, name):
            replaced.append(name)
        else:
            continue
        os.makedirs(os.path.dirname(copy), exist_ok=True)
        shutil.copy(original, copy)
    if made and not os.path.lexists(ignore := os.path.join(worktree, folder, ".gitignore")):
        made.append(f"{folder}/.gitignore")
        with open(ignore, "x") as file:
            file.writelines(f"/{os.path.basename(name)}\n" for name in made)
    return made, replaced


def expect(worktree: str, awaited: tuple[str, str, str] | None) -> None:
    """Leave word for the next start hook there: its host, its agent's name and its task. None takes it back.

    A variable would not do, since Codex's shared server keeps those of its first window.
    """
    if not (path := gitdir.start_note(worktree)):
        return
    if awaited:
        with open(path, "w", encoding="utf-8") as file:
            file.write("\n".join(awaited))
    else:
        with suppress(FileNotFoundError):
            os.unlink(path)


def host_command(host: str, prompt: str, source: str, worktree: str) -> tuple[str, ...]:
    """The command that opens the host's own interface with a first prompt."""
    if host == "gemini":
        return host, f"--prompt-interactive={prompt}"
    # At the top of a worktree, a copy could not be kept from git.
    if host == "claude" and _is_ours(source, ".mcp.json") and not _is_ours(worktree, ".mcp.json"):
        return host, f"--mcp-config={os.path.join(source, '.mcp.json')}", "--", prompt
    return host, "--", prompt


def anywhere(command: Sequence[str], folder: str, without: Iterable[str]) -> list[str]:
    """The command, made to run in `folder` and without those variables, whichever program starts it."""
    unset = (word for name in without for word in ("-u", name))
    passed = (f"{name}={os.environ[name]}" for name in _PASSED_ON if name in os.environ)
    return [*_IN_A_FOLDER, folder, "env", *unset, *passed, *command]


class Window(Protocol):
    """Where a host has just been opened."""

    def failure(self) -> str | None:
        """Its last words, if it has ended already."""

    def keep(self) -> None: ...

    def close(self) -> None: ...


class TmuxWindow:
    def __init__(self, socket: str, name: str, tag: str, command: Sequence[str]) -> None:
        self.pane = tmux.open_window(socket, name, tag, command)

    def failure(self) -> str | None:
        if any(one.id == self.pane.id for one in tmux.panes(self.pane.socket)):
            return None
        with suppress(tmux.TmuxFailed):
            return " ".join(tmux.last_lines(self.pane, _LAST_LINES))
        return ""

    def keep(self) -> None:
        tmux.let_go(self.pane)

    def close(self) -> None:
        tmux.close(self.pane)


class OtherWindow:
    """A window that the person's own program opens. Only that program's failure can be seen."""

    def __init__(self, opener: Sequence[str], command: Sequence[str], folder: str) -> None:
        self._output = tempfile.TemporaryFile()  # noqa: SIM115
        try:
            self._process = subprocess.Popen(
                [*opener, *command],
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=self._output,
                stderr=self._output,
                start_new_session=True,
            )
        except OSError as error:
            self._output.close()
            raise Refused(f"{one_line(opener[0], 60)} could not be run: {error.strerror}.") from None

    def failure(self) -> str | None:
        if not self._process.poll():
            return None
        self._output.seek(0)
        return plain_output(self._output.read(2000).decode(errors="replace"))

    def keep(self) -> None:
        self._output.close()

    def close(self) -> None:
        self._process.terminate()
        self._process.wait()
        self._output.close()

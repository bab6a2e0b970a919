"""Deals with what lies around the app: other programs, the clipboard, signals and keys typed ahead."""

import asyncio
import io
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, TypeVar

from textual.app import App
from textual.dom import DOMNode
from textual.widget import Widget

from waypost.errors import BadInput, WaypostError
from waypost.system import lifetime, textfile
from waypost.util.text import one_line, plain_output

Result = TypeVar("Result")

_EDITOR_GRACE_SECONDS = 2
_LAST_BYTES = 400
_AT_A_LINE = {
    "+{line} {path}": "vi vim nvim gvim mvim view vis nano pico emacs emacsclient mg micro kak joe ne gedit",
    "--goto {path}:{line}": "code code-insiders codium cursor windsurf",
    "{path}:{line}": "hx helix subl zed",
    "--line {line} {path}": "idea pycharm webstorm goland clion rubymine phpstorm kate mate xed",
}
_editors: list[subprocess.Popen[bytes]] = []


class EditorFailed(WaypostError):
    code = "editor_failed"


class ProgramEnded(WaypostError):
    """A program ran, and its status tells of a failure."""


def in_terminal(app: App[Any], edit: Callable[[], Result]) -> Result:
    """Give the terminal up for as long as `edit` runs."""
    with nullcontext() if app.is_headless else app.suspend():
        # Caught inside: suspend() does not take the terminal back after an exception.
        try:
            return edit()
        except WaypostError as error:
            failure = error
    raise failure


def edit_text(text: str) -> str:
    """Open the text in the person's editor, and return it as they left it."""
    with tempfile.TemporaryDirectory(prefix="waypost-") as folder:
        path = Path(folder, "draft.md")
        try:
            path.write_text(text + "\n" if text else "", encoding="utf-8")
            edit_file(str(path))
            return _read(path).removesuffix("\n")
        except OSError as error:
            raise EditorFailed(f"Could not pass the text to the editor and back ({error}).") from None


def edit_file(path: str, line: int | None = None) -> None:
    try:
        status = _wait_for(subprocess.Popen(editor_command(path, line)))
    except OSError as error:
        raise _no_editor(error) from None
    if status != 0:
        outcome = "" if line else ", so nothing was taken from it"
        raise EditorFailed(f"{_editor()} exited with status {status}{outcome}.")


def editor_command(path: str, line: int | None) -> list[str]:
    try:
        words = shlex.split(_editor())
    except ValueError as error:
        raise _no_editor(error) from None
    return [*words, *_opening(words, path, line)]


def _editor() -> str:
    return os.environ.get("VISUAL", "").strip() or os.environ.get("EDITOR", "").strip() or "vi"


def _no_editor(error: Exception) -> EditorFailed:
    return EditorFailed(f"Could not edit with {_editor()!r} ({error}). Set $VISUAL or $EDITOR.")


def _wait_for(program: subprocess.Popen[bytes]) -> int:
    _editors.append(program)
    try:
        with lifetime.tied(program):
            return program.wait()
    finally:
        _editors.remove(program)


def run_program(words: Sequence[str], folder: str, *, wait: bool) -> None:
    """Run a program in the terminal, without a shell. With `wait`, its output stays until Enter."""
    status = _wait_for(_spawn(words, folder))
    if wait and os.isatty(0):
        _wait_for(_spawn(["sh", "-c", r"printf '\nPress Enter to go back. '; read -r line"], "/"))
    if status:
        raise ProgramEnded(f"{words[0]} exited with status {status}.")


def run_unseen(words: Sequence[str], folder: str) -> str:
    """Run a program away from the terminal, and return the end of what it printed. It may outlive the app."""
    with tempfile.TemporaryFile() as output:
        away = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output, "start_new_session": True}
        status = _spawn(words, folder, **away).wait()
        output.seek(max(os.fstat(output.fileno()).st_size - _LAST_BYTES, 0))
        said = plain_output(output.read(_LAST_BYTES).decode(errors="replace")).strip()
    if status:
        raise ProgramEnded(f"{words[0]} exited with status {status}. {said}".strip())
    return said


def _spawn(words: Sequence[str], folder: str, **options: Any) -> subprocess.Popen[bytes]:
    try:
        return subprocess.Popen(words, cwd=folder, env=os.environ | {"PWD": folder}, **options)
    except (OSError, ValueError) as error:
        why = getattr(error, "strerror", error)
        raise BadInput(f"{one_line(words[0], 60)} could not be run: {why}. Is it installed?") from None


def _opening(command: list[str], path: str, line: int | None) -> list[str]:
    """Return the arguments that open a file at a line. An unknown editor gets the path alone."""
    for name in (Path(word).stem for word in command if line):
        for form, editors in _AT_A_LINE.items():
            if name in editors.split():
                return [part.format(path=path, line=line) for part in form.split()]
    return [path]


def _close_editors() -> None:
    """The app waits for its editor, so it cannot leave before that has."""
    for editor in _editors:
        lifetime.signal_family(editor, signal.SIGHUP)
        last_resort = threading.Timer(_EDITOR_GRACE_SECONDS, lifetime.signal_family, (editor, signal.SIGKILL))
        last_resort.daemon = True
        last_resort.start()


def _read(path: Path) -> str:
    try:
        return textfile.read(path, path.stat().st_size)
    except BadInput:  # a few wrong letters are better than a lost draft
        return path.read_text(encoding="utf-8", errors="replace")


# Each program, with the variable that shows it has a display to talk to.
_PROGRAMS = (
    (["pbcopy"], "HOME"),
    (["wl-copy"], "WAYLAND_DISPLAY"),
    (["xclip", "-selection", "clipboard"], "DISPLAY"),
)


def copy_locally(text: str) -> None:
    """Copy through the system's own program, for local terminals that ignore OSC 52."""
    if "SSH_CONNECTION" in os.environ:
        return
    for command, variable in _PROGRAMS:
        if variable in os.environ and shutil.which(command[0]):
            with suppress(OSError, subprocess.TimeoutExpired):
                quiet = subprocess.DEVNULL
                subprocess.run(command, input=text.encode(), stdout=quiet, stderr=quiet, timeout=2)
            return


_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class _Terminal(io.FileIO):
    """Ignores failed writes, which after the window has closed would hang Textual for ever."""

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError:
            return len(data)


@contextmanager
def exit_on_signals() -> Iterator[None]:
    """Unwind on a signal, or when the terminal or the parent has gone, so that every clean-up runs."""

    def leave(number: int, _frame: object) -> None:
        if number == signal.SIGINT and _editors:
            return  # Ctrl-C is the editor's to deal with
        for signum in _SIGNALS:
            signal.signal(signum, signal.SIG_IGN)  # a second one must not cut the clean-up short
        _close_editors()
        with suppress(RuntimeError):
            # While the app runs, leave between two of its callbacks and not in the middle of one.
            asyncio.get_running_loop().call_soon_threadsafe(sys.exit, 128 + number)
            return
        sys.exit(128 + number)

    previous = {signum: signal.signal(signum, leave) for signum in _SIGNALS}
    drawn_on = sys.__stderr__
    terminal = io.BufferedWriter(_Terminal(2, "w", closefd=False))
    vars(sys)["__stderr__"] = io.TextIOWrapper(terminal, sys.stderr.encoding, sys.stderr.errors)
    try:
        with lifetime.hanging_up_when_abandoned():
            yield
    finally:
        vars(sys)["__stderr__"] = drawn_on
        for signum, handler in previous.items():
            signal.signal(signum, handler)


_PATIENCE_SECONDS = 0.5


async def hold_keys_for(owner: DOMNode, work: Awaitable[None]) -> None:
    """Make the next key wait for `work`, but only briefly: a busy store must not freeze the screen."""
    running = asyncio.ensure_future(work)
    owner.run_worker(running, group="write")
    await asyncio.wait([running], timeout=_PATIENCE_SECONDS)


async def typed_into(*widgets: Widget) -> None:
    """Wait until these have taken the keys that were already sent to them."""
    for widget in widgets:
        taken = asyncio.Event()
        if widget.call_later(taken.set):
            await taken.wait()

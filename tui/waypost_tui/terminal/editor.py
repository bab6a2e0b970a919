"""Long text goes to the person's own editor."""

import os
import shlex
import subprocess
import tempfile
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any, TypeVar

from textual.app import App

from waypost.errors import BadInput, WaypostError
from waypost.system import textfile

Result = TypeVar("Result")


class EditorFailed(WaypostError):
    code = "editor_failed"


def in_terminal(app: App[Any], edit: Callable[[], Result]) -> Result:
    """Give the terminal up for as long as `edit` runs."""
    with nullcontext() if app.is_headless else app.suspend():
        # Caught inside: suspend() does not take the terminal back after an exception.
        try:
            return edit()
        except EditorFailed as error:
            failure = error
    raise failure


def edit_text(text: str) -> str:
    """The text as the editor left it."""
    with tempfile.TemporaryDirectory(prefix="waypost-") as folder:
        path = Path(folder, "draft.md")
        try:
            path.write_text(text + "\n" if text else "", encoding="utf-8")
            edit_file(str(path))
            return _read(path).removesuffix("\n")
        except OSError as error:
            raise EditorFailed(f"Could not pass the text to the editor and back ({error}).") from None


def edit_file(path: str) -> None:
    command = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    try:
        status = subprocess.call([*shlex.split(command), path])
    except (OSError, ValueError) as error:
        raise EditorFailed(f"Could not edit with {command!r} ({error}). Set $VISUAL or $EDITOR.") from None
    if status != 0:
        raise EditorFailed(f"{command} exited with status {status}, so nothing was taken from it.")


def _read(path: Path) -> str:
    try:
        return textfile.read(path, path.stat().st_size)
    except BadInput:  # a few wrong letters are better than a lost draft
        return path.read_text(encoding="utf-8", errors="replace")

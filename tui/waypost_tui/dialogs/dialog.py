"""Gives every dialog its frame, its problem line and its key hints."""

from typing import TypeVar

from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Static

from waypost.util.text import one_line
from waypost_tui.context import project_acted_in

Result = TypeVar("Result")


class Dialog(ModalScreen[Result]):
    def frame(self, title: str) -> Vertical:
        frame = Vertical(classes="frame")
        ctx = project_acted_in()
        frame.border_title = Content(one_line(f"{ctx.project} · {title}" if ctx else title))
        return frame

    def action_cancel(self) -> None:
        self.finish(None)

    def finish(self, result: Result | None) -> None:
        # A second key or click can arrive before the first has closed the dialog.
        if self.is_active:
            self.dismiss(result)


class Problem(Static):
    """A dialog's line for what went wrong. It takes no room while there is nothing to say."""

    def __init__(self) -> None:
        super().__init__(markup=False, classes="problem")

    def say(self, words: str) -> None:
        self.update(one_line(words, 300))
        self.display = bool(words)


def key_hints(*hints: tuple[str, str]) -> Content:
    """Lay out keys and their meanings. A click on a key presses it."""
    return Content("  ").join(
        Content.from_markup(f"[@click=app.simulate_key('{_KEY_NAMES.get(key, key)}')]{key}[/] {meaning}")
        if key.isascii()
        else Content.assemble((key, "b $primary"), f" {meaning}")
        for key, meaning in hints
    )


def key_line(*hints: tuple[str, str]) -> Static:
    return Static(key_hints(*hints), classes="keys")


_KEY_NAMES = {"esc": "escape"}

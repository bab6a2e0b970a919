"""A question whose options are each one key away."""

from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from waypost.util.text import one_line, printable
from waypost_tui.dialogs.dialog import Dialog, key_hints

IN_WORDS = -1
_DIGITS = range(1, 10)


def numbered(text: str, options: Sequence[str]) -> str:
    listed = "\n".join(f"{number}  {one_line(option)}" for number, option in enumerate(options, 1))
    return f"{printable(text)}\n\n{listed}".rstrip()


class _Option(Static):
    ALLOW_SELECT = False

    def __init__(self, index: int, option: str) -> None:
        super().__init__(
            Content.assemble((f"{index + 1}  ", "b $primary"), one_line(option)), classes="option"
        )
        self._index = index

    async def on_click(self) -> None:
        await self.run_action(f"screen.pick({self._index})")


class Options(Dialog[int | None]):
    """Returns the option's index, `IN_WORDS`, or None when cancelled."""

    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(str(digit), f"pick({digit - 1})", "Pick", priority=True) for digit in _DIGITS),
        Binding("tab", f"pick({IN_WORDS})", "Type an answer", id="options.type", priority=True),
        Binding("escape", "cancel", "Cancel", id="options.cancel", priority=True),
    ]

    def __init__(self, title: str, text: str, options: Sequence[str]) -> None:
        super().__init__()
        self._heading, self._text, self._options = title, text, options

    def compose(self) -> ComposeResult:
        digits = f"1–{min(len(self._options), _DIGITS[-1])}" if len(self._options) > 1 else "1"
        with self.frame(self._heading):
            with VerticalScroll(classes="fields"):
                yield Static(printable(self._text) + "\n", markup=False)
                for index, option in enumerate(self._options):
                    yield _Option(index, option)
            hints = key_hints((digits, "answer"), ("tab", "type an answer"), ("esc", "cancel"))
            yield Static(hints, classes="keys")

    def action_pick(self, index: int) -> None:
        if index < len(self._options):
            self.finish(index)

    def action_cancel(self) -> None:
        self.finish(None)

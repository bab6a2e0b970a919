"""The sides of a conflict, in full, each one key away."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import OptionList, Static

from waypost.results import Conflict, Side
from waypost.util.text import one_line, printable
from waypost_tui.dialogs.dialog import Dialog, key_hints

_DIGITS = range(1, 10)
# The detail behind the dialog has all of a longer text.
_LINES, _LETTERS = 4, 240
_EFFECTS = {
    "field": "The other text stays in the history.",
    "double claim": "The other holder loses the claim.",
    "fork": "The other is withdrawn, with whatever superseded it.",
    "loop": "Cutting any one link ends the loop.",
}


class Sides(Dialog[int | None]):
    """Returns the chosen side's number, or None when cancelled."""

    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(str(digit), f"pick({digit})", "Pick", priority=True) for digit in _DIGITS),
        Binding("escape", "cancel", "Cancel", id="sides.cancel", priority=True),
    ]

    def __init__(self, conflict: Conflict) -> None:
        super().__init__()
        self._conflict = conflict

    def compose(self) -> ComposeResult:
        conflict = self._conflict
        verb = "cut" if conflict.type == "loop" else "keep"
        with self.frame("Cut a link" if conflict.type == "loop" else "Keep a side"):
            yield Static(one_line(conflict.title, 140), markup=False, classes="subject")
            ruled = (part for side in conflict.sides for part in (_option(side), None))
            yield OptionList(*ruled, compact=True)
            yield Static(_EFFECTS[conflict.type], classes="effect")
            digits = f"1–{min(len(conflict.sides), _DIGITS[-1])}"
            hints = key_hints((digits, verb), ("↑↓", "move"), ("enter", verb), ("esc", "cancel"))
            yield Static(hints, classes="keys")

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.finish(event.option_index + 1)

    def action_pick(self, number: int) -> None:
        if number <= len(self._conflict.sides):
            self.finish(number)

    def action_cancel(self) -> None:
        self.finish(None)


def _option(side: Side) -> Content:
    whole = printable(side.text).rstrip()
    shown = "\n".join(whole[:_LETTERS].split("\n")[:_LINES])
    who = one_line(f"{side.author} on {side.machine}" if side.machine else side.author, 60)
    return Content.assemble((f"{side.number}  {who}\n", "b"), shown + "…" * (shown != whole))

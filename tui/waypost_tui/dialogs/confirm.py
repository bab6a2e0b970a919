"""A yes or no that defaults to no."""

from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from waypost.util.text import one_line
from waypost_tui.dialogs.dialog import Dialog, key_hints

_MOST_ITEMS = 10


class Confirm(Dialog[bool]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "answer(True)", "Yes", id="confirm.yes"),
        Binding("n,escape,enter", "answer(False)", "Cancel", id="confirm.no"),
    ]

    def __init__(
        self, title: str, subject: str, consequence: str, verb: str, items: Sequence[str] = ()
    ) -> None:
        super().__init__()
        self._heading, self._subject, self._consequence, self._verb = title, subject, consequence, verb
        self._items = items

    def compose(self) -> ComposeResult:
        with self.frame(self._heading):
            yield Static(one_line(self._subject, 140), markup=False, classes="subject")
            yield Static(one_line(self._consequence, 400), markup=False)
            for item in self._items[:_MOST_ITEMS]:
                yield Static(one_line(item, 70), markup=False)
            if len(self._items) > _MOST_ITEMS:
                yield Static(f"and {len(self._items) - _MOST_ITEMS:,} more")
            yield Static(key_hints(("y", self._verb), ("esc", "cancel")), classes="keys")

    def action_answer(self, agreed: bool) -> None:
        self.finish(agreed)

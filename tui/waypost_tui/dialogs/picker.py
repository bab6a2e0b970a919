"""Choosing one of many by typing part of it."""

from collections.abc import Awaitable, Callable, Sequence
from typing import ClassVar, Generic, NamedTuple, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Static

from waypost.util.text import one_line
from waypost_tui.dialogs.dialog import Problem, key_hints
from waypost_tui.dialogs.finder import Finder, Found
from waypost_tui.dialogs.questions import Field

Value = TypeVar("Value")


class Choice(NamedTuple, Generic[Value]):
    value: Value
    label: str
    aside: str = ""


class Picker(Finder[Choice[Value], Choice[Value]]):
    """Returns the choice, or None when cancelled."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "step(1)", "Next", id="picker.next", priority=True),
        Binding("up", "step(-1)", "Previous", id="picker.previous", priority=True),
        Binding("enter", "choose", "Choose", id="picker.choose", priority=True),
        Binding("escape", "cancel", "Cancel", id="picker.cancel", priority=True),
    ]

    def __init__(self, title: str, find: Callable[[str], Awaitable[Sequence[Choice[Value]]]]) -> None:
        super().__init__(Field("find", "Find", hint="Type to narrow the list"))
        self._heading, self._find = title, find
        self._problem = Problem()

    def compose(self) -> ComposeResult:
        with self.frame(self._heading):
            yield self.words
            yield self.options
            yield self._problem
            yield Static(key_hints(("↑↓", "move"), ("enter", "choose"), ("esc", "cancel")), classes="keys")

    async def find(self, text: str) -> Found[Choice[Value]]:
        offers = [
            (one, Content.assemble(one_line(one.label, 48).ljust(50), (one_line(one.aside), "dim")))
            for one in await self._find(text)
        ]
        return Found(offers, "" if offers else "No match.")

    def remark(self, words: str) -> None:
        self._problem.say(words)

    async def take(self, value: Choice[Value]) -> None:
        self.finish(value)

"""Lets the person choose from a list that narrows as they type."""

from collections.abc import Awaitable, Callable, Sequence
from typing import ClassVar, Generic, NamedTuple, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import OptionList, Static

from waypost.errors import WaypostError
from waypost.util.text import one_line
from waypost_tui.dialogs.dialog import Dialog, Problem, Result, key_hints
from waypost_tui.dialogs.form import LineInput
from waypost_tui.forms import Field
from waypost_tui.terminal import typed_into

Value = TypeVar("Value")


class Found(NamedTuple, Generic[Value]):
    """Holds a search's values, each with its line in the list, and a remark on them."""

    offers: Sequence[tuple[Value, Content]]
    remark: str = ""


class Finder(Dialog[Result | None], Generic[Result, Value]):
    """Keeps `options` in step with `words`. A subclass composes both, and binds the keys."""

    def __init__(self, field: Field) -> None:
        super().__init__()
        self.words = LineInput(field)
        self.options = OptionList(compact=True)
        self.options.can_focus = False
        self.problem = Problem()
        self._values: Sequence[Value] = ()
        self._listed_for: str | None = None

    async def find(self, text: str) -> Found[Value]:
        raise NotImplementedError

    def remark(self, words: str) -> None:
        self.problem.say(words)

    async def take(self, value: Value) -> None:
        raise NotImplementedError

    async def on_mount(self) -> None:
        self.set_focus(self.words)
        await self._search()

    async def on_input_changed(self) -> None:
        await self._search()

    def on_option_list_option_selected(self) -> None:
        self.app.call_later(self.action_choose)

    async def action_step(self, step: int) -> None:
        await self._catch_up_with_typing()
        if self._values:
            self.options.highlighted = ((self.options.highlighted or 0) + step) % len(self._values)

    async def action_choose(self) -> None:
        await self._catch_up_with_typing()
        if self._values and self.is_active:
            await self.take(self._values[self.options.highlighted or 0])

    def action_cancel(self) -> None:
        self.finish(None)

    async def _catch_up_with_typing(self) -> None:
        await typed_into(self.words)
        await self._search()

    async def _search(self) -> None:
        text = self.words.value.strip()
        if text == self._listed_for:
            return
        try:
            found = await self.find(text)
        except WaypostError as error:
            found = Found((), error.message)
        if text != self.words.value.strip() or text == self._listed_for:
            return
        self._values, self._listed_for = [value for value, _ in found.offers], text
        self.options.set_options(line for _, line in found.offers)
        self.options.highlighted = 0 if found.offers else None
        self.remark(found.remark)


class Choice(NamedTuple, Generic[Value]):
    value: Value
    label: str
    aside: str = ""


class Picker(Finder[Choice[Value], Choice[Value]]):
    """Offers what `find` returns, and returns the choice, or None when cancelled."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "step(1)", "Next", id="picker.next", priority=True),
        Binding("up", "step(-1)", "Previous", id="picker.previous", priority=True),
        Binding("enter", "choose", "Choose", id="picker.choose", priority=True),
        Binding("escape", "cancel", "Cancel", id="picker.cancel", priority=True),
    ]

    def __init__(self, title: str, find: Callable[[str], Awaitable[Sequence[Choice[Value]]]]) -> None:
        super().__init__(Field("find", "Find", hint="Type to narrow the list"))
        self._heading, self._find = title, find

    def compose(self) -> ComposeResult:
        with self.frame(self._heading):
            yield self.words
            yield self.options
            yield self.problem
            yield Static(key_hints(("↑↓", "move"), ("enter", "choose"), ("esc", "cancel")), classes="keys")

    async def find(self, text: str) -> Found[Choice[Value]]:
        offers = [
            (one, Content.assemble(one_line(one.label, 48).ljust(50), (one_line(one.aside), "dim")))
            for one in await self._find(text)
        ]
        return Found(offers, "" if offers else "No match.")

    async def take(self, value: Choice[Value]) -> None:
        self.finish(value)

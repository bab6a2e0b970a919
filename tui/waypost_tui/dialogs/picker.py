"""Lets the person choose from a list that narrows as they type."""

from collections.abc import Awaitable, Callable, Sequence
from typing import ClassVar, Generic, NamedTuple, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import OptionList, Static

from waypost.errors import SecretFound, WaypostError
from waypost.operations import lists
from waypost.records import Task
from waypost.session import Session
from waypost.util.text import one_line
from waypost_tui.dialogs.dialog import Dialog, Problem, Result, key_line
from waypost_tui.dialogs.form import INSIST, LineInput
from waypost_tui.forms import Field, Outcome
from waypost_tui.live.threads import StoreThreads
from waypost_tui.terminal import hold_keys_for, typed_into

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

    @property
    def highlighted(self) -> Value | None:
        return self._values[self.options.highlighted or 0] if self._values else None

    async def search_again(self) -> None:
        self._listed_for = None
        await self._search()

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
            yield key_line(("↑↓", "move"), ("enter", "choose"), ("esc", "cancel"))

    async def find(self, text: str) -> Found[Choice[Value]]:
        offers = [
            (one, Content.assemble(one_line(one.label, 48).ljust(50), (one_line(one.aside), "dim")))
            for one in await self._find(text)
        ]
        return Found(offers, "" if offers else "No match.")

    async def take(self, value: Choice[Value]) -> None:
        self.finish(value)


_OFFERED = 50


class BlockDialog(Finder[Outcome, str | Task]):
    """Asks why a task is blocked. The words are both a reason and a search for the task it waits on."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "step(1)", "Next task", id="block.next", priority=True),
        Binding("up", "step(-1)", "Previous task", id="block.previous", priority=True),
        Binding("enter", "choose", "Block", id="block.choose", priority=True),
        INSIST,
        Binding("escape", "cancel", "Cancel", id="block.cancel", priority=True),
    ]

    def __init__(
        self, task: Task, store: StoreThreads, save: Callable[[Session, str | Task], Outcome]
    ) -> None:
        super().__init__(Field("reason", "Reason", hint="A reason, or words to find the task it waits on"))
        self._blocked, self._store, self._save = task, store, save
        self._saving = False
        self._refused_as_secret: str | Task | None = None

    def compose(self) -> ComposeResult:
        with self.frame("Block"):
            yield Static(one_line(self._blocked.title, 140), markup=False, classes="subject")
            yield self.words
            yield self.options
            yield self.problem
            yield key_line(("enter", "block"), ("↑↓", "pick a task"), ("esc", "cancel"))

    async def find(self, text: str) -> Found[str | Task]:
        reason = text, Content.assemble(("Because   ", "dim"), one_line(text) or "…")
        try:
            found = await self._store.run(lists.first, "all", text, _OFFERED)
        except WaypostError as error:  # words that are no search can still be a reason
            return Found([reason], error.message)
        others = (task for task in found if task.status != "closed" and task.id != self._blocked.id)
        return Found([reason, *((task, _option(task)) for task in others)])

    async def action_insist(self) -> None:
        await typed_into(self.words)
        if (reason := self.words.value.strip()) == self._refused_as_secret:
            await self.take(reason, insist=True)

    async def take(self, value: str | Task, *, insist: bool = False) -> None:
        if not value:
            self.remark("Say what blocks it: type a reason, or pick a task.")
        elif not self._saving:
            self._saving = True
            await hold_keys_for(self.app, self._block(value, insist))

    def action_cancel(self) -> None:
        if self._saving:
            self.remark("Still saving: another process has the store for a moment.")
        else:
            self.finish(None)

    async def _block(self, cause: str | Task, insist: bool) -> None:
        def save(session: Session) -> Outcome:
            return self._save(session.allowing_secrets() if insist else session, cause)

        try:
            self.finish(await self._store.write(save))
        except WaypostError as error:
            self._refused_as_secret = cause if isinstance(error, SecretFound) else None
            self.remark(error.message)
        finally:
            self._saving = False


def _option(task: Task) -> Content:
    title = one_line(task.title, 43).ljust(44)
    return Content.assemble(("Waits on  ", "dim"), title, (one_line(task.id), "dim"))

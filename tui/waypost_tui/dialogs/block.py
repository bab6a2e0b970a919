"""Asks why a task is blocked. The words are both a reason and a search for the task that it waits on."""

from collections.abc import Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Static

from waypost.errors import SecretFound, WaypostError
from waypost.operations import queries
from waypost.records import Task
from waypost.session import Session
from waypost.util.text import one_line
from waypost_tui.dialogs.dialog import key_hints
from waypost_tui.dialogs.form import INSIST
from waypost_tui.dialogs.picker import Finder, Found
from waypost_tui.forms import Field, Outcome
from waypost_tui.live.threads import StoreThreads
from waypost_tui.terminal import hold_keys_for, typed_into

_OFFERED = 50


class BlockDialog(Finder[Outcome, str | Task]):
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
            yield Static(
                key_hints(("enter", "block"), ("↑↓", "pick a task"), ("esc", "cancel")), classes="keys"
            )

    async def find(self, text: str) -> Found[str | Task]:
        reason = text, Content.assemble(("Because   ", "dim"), one_line(text) or "…")
        try:
            page = await self._store.read(lambda session: session.run(queries.page, "all", text, _OFFERED, 0))
        except WaypostError as error:  # words that are no search can still be a reason
            return Found([reason], error.message)
        others = (task for task in page.items if task.status != "closed" and task.id != self._blocked.id)
        return Found([reason, *((task, _option(task)) for task in others)])

    async def action_insist(self) -> None:
        await typed_into(self.words)
        if (reason := self.words.value.strip()) == self._refused_as_secret:
            await self.take(reason, insist=True)

    async def take(self, value: str | Task, *, insist: bool = False) -> None:
        if not self._saving:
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

"""Lets the person tick a task's acceptance criteria. Each tick is written at once."""

from collections.abc import Awaitable, Callable
from textwrap import wrap
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import OptionList, Static

from waypost.errors import WaypostError
from waypost.operations import evidence, queries
from waypost.records import Task
from waypost.util.text import one_line
from waypost_tui.context import AppContext
from waypost_tui.dialogs.dialog import Dialog, Problem, key_line
from waypost_tui.terminal import hold_keys_for

# A wrapped criterion hangs clear of the numbers and ticks.
_FRAME, _AROUND_THE_TEXT = 76, 12


class Checklist(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(str(digit), f"tick({digit - 1})", "Tick", priority=True) for digit in range(1, 10)),
        Binding("space", "tick", "Tick", id="checklist.tick", priority=True),
        Binding("j,down", "step(1)", "Next", id="checklist.next", priority=True),
        Binding("k,up", "step(-1)", "Previous", id="checklist.previous", priority=True),
        Binding("escape,enter,q", "cancel", "Done", id="checklist.done", priority=True),
    ]

    def __init__(self, ctx: AppContext, task: Task) -> None:
        super().__init__()
        self._ctx, self._shown = ctx, task
        self._list = OptionList(compact=True)
        self._list.can_focus = False
        self._problem = Problem()

    def compose(self) -> ComposeResult:
        with self.frame("Acceptance"):
            yield Static(one_line(self._shown.title, 140), markup=False, classes="subject")
            yield from (self._list, self._problem)
            yield key_line(("space", "tick or untick"), ("1–9", "by number"), ("esc", "done"))

    def on_mount(self) -> None:
        self._show(0)

    def action_step(self, step: int) -> None:
        if count := self._list.option_count:
            self._list.highlighted = ((self._list.highlighted or 0) + step) % count

    async def action_tick(self, index: int | None = None) -> None:
        index = (self._list.highlighted or 0) if index is None else index
        if index < len(self._shown.acceptance):
            await hold_keys_for(self.app, self._write(index))

    async def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        await self.action_tick(event.option_index)

    async def _write(self, index: int) -> None:
        store, task, seen = self._ctx.store, self._shown.id, self._shown.acceptance[index]
        self._problem.say("")
        try:
            try:
                await store.write(
                    lambda session: session.run(evidence.check_by_text, task, seen.text, met=not seen.met)
                )
            finally:
                self._shown = await store.run(queries.task, task)
                self._show(index)
        except WaypostError as error:
            self._problem.say(error.message)

    def _show(self, index: int) -> None:
        room = max(min(self.app.size.width, _FRAME) - _AROUND_THE_TEXT, 1)
        self._list.set_options(
            Content.assemble(
                (f"{number:>2} ", "dim"),
                ("✓ ", "$success") if one.met else "○ ",
                "\n     ".join(wrap(one_line(one.text, 400), room)),
            )
            for number, one in enumerate(self._shown.acceptance, 1)
        )
        self._list.highlighted = index if self._shown.acceptance else None


async def open_checklist(ctx: AppContext, task: Task, then: Callable[[], Awaitable[None]]) -> None:
    """Let the person tick the task's criteria, and call `then` when they have finished."""
    if task.acceptance:
        await ctx.app.push_screen(Checklist(ctx, task), lambda _: then())
    else:
        ctx.say("This task has no criteria. Editing it adds some, under “Acceptance”.", "warning")

"""The filter bar, and how a screen opens, applies and closes it."""

import asyncio
from typing import Protocol

from textual import events
from textual.widgets import Input

from waypost_tui.context import AppContext
from waypost_tui.screens.base import TabScreen
from waypost_tui.terminal import typed_into


class Filterable(Protocol):
    filter: str

    @property
    def filter_terms(self) -> str: ...

    async def narrow(self, filter: str) -> None: ...

    async def action_move(self, rows: int) -> None: ...


class FilterBar(Input):
    """The input that takes the footer's place while a filter is typed."""


class FilterScreen(TabScreen):
    """A screen with a list that narrows as the person types. A subclass binds `filter` and `keep_filter`."""

    def __init__(self, ctx: AppContext, title: str) -> None:
        super().__init__(ctx, title)
        self._filter_bar: FilterBar | None = None
        self._filtering = asyncio.Lock()

    @property
    def filtered(self) -> Filterable:
        """The list that the filter applies to."""
        raise NotImplementedError

    def leave_filter(self) -> None:
        """Close the bar, and give the keys back to the list."""
        raise NotImplementedError

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "keep_filter":
            return self._filter_bar is not None
        # Textual leaves other printable keys to the input, but does not know "slash" or "minus" for one.
        is_typed = action in ("filter", "mark", "show_ids") or parameters == ("inbox.clear",)
        return not (is_typed and self._filter_bar)

    async def action_filter(self) -> None:
        self.leave_filter()
        terms, back = self.filtered.filter_terms, self.ctx.own("escape")
        back = back if len(back) > 1 else "esc"  # a letter would be typed, so the default applies here
        tip = (
            f"Words, or {terms} · {back} clears"
            if terms
            else f"Type to filter · enter keeps it · {back} clears it"
        )
        bar = FilterBar(self.filtered.filter, tip, select_on_focus=False, compact=True)
        bar.cursor_blink, self._filter_bar = False, bar
        await self.mount(bar)
        self.set_focus(bar)

    async def action_keep_filter(self) -> None:
        if bar := self._filter_bar:
            await typed_into(bar)
            # Even if it is the list's filter already: its rows may still be on their way.
            await self.filtered.narrow(bar.value.strip())
        self.leave_filter()

    def on_input_changed(self) -> None:
        # In a worker, or the letters would not show until a long list had been gone through.
        self.run_worker(self._apply_filter(), group="filter")

    async def on_key(self, event: events.Key) -> None:
        if self._filter_bar and event.key in ("up", "down"):
            await self._apply_filter()
            await self.filtered.action_move(1 if event.key == "down" else -1)

    async def _apply_filter(self) -> None:
        async with self._filtering:  # those that wait here find the latest text, so most have nothing to do
            if (bar := self._filter_bar) and bar.value.strip() != self.filtered.filter:
                await self.filtered.narrow(bar.value.strip())

    def _close_filter(self) -> None:
        if self._filter_bar:
            self._filter_bar.remove()
            self._filter_bar = None

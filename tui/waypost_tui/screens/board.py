"""The Board lists tasks, claims, decisions and memories, and the Docs screen lists documents."""

from collections.abc import Iterator
from functools import partial
from typing import ClassVar

from textual.app import SystemCommand
from textual.binding import BindingType
from textual.markup import escape

from waypost.operations import lists
from waypost.results import InboxItem
from waypost.util.text import one_line
from waypost_tui import keys
from waypost_tui.actions import catalogue, tending
from waypost_tui.context import AppContext
from waypost_tui.live import sources
from waypost_tui.panes.bars import KeyHint
from waypost_tui.panes.board_pane import BoardPane
from waypost_tui.screens.base import KeySections
from waypost_tui.screens.pane_screen import PaneScreen


class Board(PaneScreen):
    BINDINGS: ClassVar[list[BindingType]] = [keys.ARRANGE]
    KEY_SECTIONS: ClassVar[KeySections] = {"Board": (catalogue.NEW, keys.OPEN, keys.ARRANGE, *keys.PANES)}

    def __init__(self, ctx: AppContext) -> None:
        panes = (
            BoardPane(ctx, 1, (sources.READY, sources.BLOCKED, sources.ALL), id="tasks"),
            BoardPane(ctx, 2, (sources.CLAIMS,), id="claims"),
            BoardPane(ctx, 3, (sources.DECISIONS, sources.TENDING), id="decisions"),
            BoardPane(ctx, 4, (sources.KNOWLEDGE,), id="memories"),
        )
        super().__init__(ctx, "Board", panes)
        self._views: tuple[lists.View, ...] = ()

    async def reload(self) -> None:
        await super().reload()
        if not self.ctx.live.problem:
            with self.ctx.live.reading():
                self._views = await self.ctx.store.run(lists.views)

    def shows_findings(self) -> bool:
        return any(pane.listing is sources.TENDING for pane in self.panes)

    def commands(self) -> Iterator[SystemCommand]:
        yield from super().commands()
        for view in self._views:
            yield SystemCommand(escape(f"View: {one_line(view.name)}"), "", partial(self._recall, view))

    async def action_arrange(self) -> None:
        from waypost_tui.screens import arranging

        self.enter(self.pane if self.pane.lists_tasks else self.panes[0])
        await arranging.offer(self.ctx, self.pane, self._views, self._recall)

    async def _recall(self, view: lists.View) -> None:
        pane, tab = next((pane, tab) for pane in self.panes for tab in pane.tabs if tab.name == view.listing)
        self.enter(pane)
        await pane.show_from_top(tab, view.filter, view.order)

    async def action_pane(self, number: int) -> None:
        pane = self.panes[number - 1]
        if self.focused is pane:
            await pane.turn_tab(1)
        self.enter(pane)

    async def action_act(self, action_id: str) -> None:
        if action_id != "inbox.clear" or self.pane.listing is not sources.TENDING:
            await super().action_act(action_id)
        elif self.pane.marked and not self._reading:
            await tending.dismiss_marked(self.ctx, list(self.pane.marked), self.pane.clear_marks)
        else:
            await super().action_act("finding.dismiss")

    def action_hints(self) -> list[KeyHint]:
        item = self.pane.selected
        if self.pane.listing is not sources.TENDING or not isinstance(item, InboxItem):
            return super().action_hints()
        labels = {"record.merge": "merge"} if item.finding and item.finding.other else {"record.edit": "edit"}
        labels |= {"record.end": "retire", "inbox.clear": "dismiss"}
        return [self.hint(catalogue.ACTIONS[action].binding, label) for action, label in labels.items()]


class DocsScreen(PaneScreen):
    KEY_SECTIONS: ClassVar[KeySections] = {"Docs": (catalogue.NEW, keys.OPEN, keys.FILTER, keys.BACK)}

    def __init__(self, ctx: AppContext) -> None:
        super().__init__(ctx, "Docs", [BoardPane(ctx, 7, (sources.DOCUMENTS,), id="documents")])

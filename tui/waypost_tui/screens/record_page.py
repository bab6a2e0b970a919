"""Shows one record of any kind over the screen that it was reached from."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content

from waypost.records import Stored
from waypost.util.text import one_line
from waypost_tui import keys
from waypost_tui.actions import catalogue
from waypost_tui.context import AppContext
from waypost_tui.panes.detail import DetailPane
from waypost_tui.screens.base import KeySections, RecordScreen


class RecordPage(RecordScreen):
    IS_PAGE = True
    AUTO_FOCUS = "DetailPane"
    BINDINGS: ClassVar[list[BindingType]] = [keys.FOLLOW, keys.RETURN, catalogue.NEW]
    KEY_SECTIONS: ClassVar[KeySections] = {"Following": (keys.FOLLOW, keys.RETURN)}

    def __init__(self, ctx: AppContext, tab_title: str, record: Stored) -> None:
        super().__init__(ctx, tab_title)
        self.detail = DetailPane(ctx)
        self._record = record
        # The records that led here, each with how far it was scrolled.
        self._trail: list[tuple[Stored, float]] = []

    def compose(self) -> ComposeResult:
        yield from (self.header, self.footer, self.detail)

    async def on_mount(self) -> None:
        await self.reload()

    @property
    def subject(self) -> Stored | None:
        return self.detail.record

    async def reload(self) -> None:
        await self.detail.show(self._record)
        origin = self._trail[-1][0].id if self._trail else self.tab_title
        back = self.hint(keys.BACK).shown
        if self.detail.record is None and not self.ctx.live.problem:
            self.detail.border_subtitle = Content(f"This record is gone. {back} goes back.")
        else:
            self.detail.border_subtitle = Content(f"{back}: back to {one_line(origin, 40)}")
        follow = [self.hint(keys.FOLLOW)] if self.detail.links else []
        last = map(self.hint, (keys.SEARCH, keys.BACK, keys.HELP))
        self.footer.show([*follow, *self.action_hints(), *last])

    async def reload_trails(self) -> None:
        await self.detail.show(self._record)

    def tick(self) -> None:
        self.detail.tick()

    async def show_page(self, record: Stored) -> None:
        self._trail.append((self._record, self.detail.scroll_y))
        self._record = record
        await self.reload()

    async def action_back(self) -> None:
        if not self._trail:
            await self.app.run_action("close_page")
            return
        self._record, scrolled = self._trail.pop()
        await self.reload()
        self.detail.scroll_to(y=scrolled, animate=False)

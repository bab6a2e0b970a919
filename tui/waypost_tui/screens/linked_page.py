"""Gives a page of text whose ids can be followed, and which is read again when the store changes."""

from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.strip import Strip

from waypost.errors import WaypostError
from waypost.operations import supervision
from waypost.render.spans import Sheet
from waypost.util.text import one_line
from waypost_tui import keys
from waypost_tui.context import AppContext
from waypost_tui.drawing import links
from waypost_tui.drawing.spans import Paragraph
from waypost_tui.panes.text_pane import TextPane
from waypost_tui.screens.base import KeySections, OverviewScreen


class LinkedPane(TextPane):
    links: tuple[str, ...] = ()

    def render_line(self, y: int) -> Strip:
        return links.underlined(super().render_line(y), self.links)


class LinkedPage(OverviewScreen):
    """A subclass fills `pane` in `read`."""

    IS_PAGE = True
    AUTO_FOCUS = "LinkedPane"
    BINDINGS: ClassVar[list[BindingType]] = [keys.FOLLOW, keys.RETURN]
    KEY_SECTIONS: ClassVar[KeySections] = {"Following": (keys.FOLLOW, keys.RETURN)}
    HINTED: ClassVar[tuple[Binding, ...]] = (keys.FOLLOW, keys.SEARCH)

    def __init__(self, ctx: AppContext, tab_title: str, title: str, placeholder: str) -> None:
        super().__init__(ctx, tab_title)
        self.pane = LinkedPane(ctx, placeholder, id="page")
        self.pane.border_title = title
        self._is_stale = self._is_reading = False

    def compose(self) -> ComposeResult:
        yield from (self.header, self.footer, self.pane)

    async def on_mount(self) -> None:
        self.pane.border_subtitle = Content(f"{self.hint(keys.BACK).shown}: back")
        self.footer.show([*map(self.hint, (*self.HINTED, keys.BACK, keys.HELP))])
        self.read_again()

    async def read(self) -> None:
        """Read the store, and write the pane."""

    async def link(self, sheet: Sheet) -> None:
        """Make the records that the sheet names ready to be followed."""
        named = [*dict.fromkeys(line.id for part in sheet.sections for line in part.lines if line.id)]
        self.pane.links = await self.ctx.store.run(supervision.ids_among, named)

    async def reload(self) -> None:
        self._is_stale = True  # read on the next tick, so that a busy store is not read for every write

    def tick(self) -> None:
        if self._is_stale and not self._is_reading:
            self.read_again()

    def way_to_a_record(self) -> str:
        return f"{self.hint(keys.FOLLOW).shown} follows one."

    async def action_follow(self) -> None:
        await self.follow(self.pane.links)

    async def action_back(self) -> None:
        await self.app.run_action("close_page")

    async def on_click(self, event: events.Click) -> None:
        pane = self.pane
        inside = event.get_content_offset(pane) if event.widget is pane else None
        if inside is not None and (link := links.at(pane.render_line(inside.y), inside.x, pane.links)):
            await self.go_to(link)

    def read_again(self) -> None:
        self._is_stale, self._is_reading = False, True
        self.run_worker(self._read(), group="page")

    async def _read(self) -> None:
        try:
            await self.read()
        except WaypostError as error:
            self.pane.write([Paragraph(((one_line(error.message), "error"),))])
        self._is_reading = False

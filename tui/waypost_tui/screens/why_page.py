"""Shows why a file is as it is, over the screen that it was asked from."""

from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content
from textual.strip import Strip

from waypost.errors import WaypostError
from waypost.operations import supervision, why
from waypost.render import why as sheets
from waypost.results import Why
from waypost.util.text import one_line
from waypost_tui import keys
from waypost_tui.context import AppContext
from waypost_tui.drawing import links
from waypost_tui.drawing.details import draw_sheet
from waypost_tui.drawing.spans import Paragraph
from waypost_tui.panes.text_pane import TextPane
from waypost_tui.screens.base import KeySections, OverviewScreen

_SHOWN = 50


class _LinkedPane(TextPane):
    links: tuple[str, ...] = ()

    def render_line(self, y: int) -> Strip:
        return links.underlined(super().render_line(y), self.links)


class WhyPage(OverviewScreen):
    IS_PAGE = True
    AUTO_FOCUS = "#why"
    BINDINGS: ClassVar[list[BindingType]] = [keys.FOLLOW, keys.RETURN]
    KEY_SECTIONS: ClassVar[KeySections] = {"Following": (keys.FOLLOW, keys.RETURN)}

    def __init__(self, ctx: AppContext, tab_title: str, target: str) -> None:
        super().__init__(ctx, tab_title)
        self._target = target
        self._pane = _LinkedPane(ctx, "Asking git…", id="why")
        self._pane.border_title = "Why"
        self._is_stale = self._is_reading = False

    def compose(self) -> ComposeResult:
        yield from (self.header, self.footer, self._pane)

    async def on_mount(self) -> None:
        self._pane.border_subtitle = Content(f"{self.hint(keys.BACK).shown}: back")
        self.footer.show([*map(self.hint, (keys.FOLLOW, keys.SEARCH, keys.BACK, keys.HELP))])
        self._read_again()

    async def reload(self) -> None:
        self._is_stale = True  # read on the next tick, so that a busy store does not run git for every write

    def tick(self) -> None:
        if self._is_stale and not self._is_reading:
            self._read_again()

    def way_to_a_record(self) -> str:
        return f"{self.hint(keys.FOLLOW).shown} follows one."

    async def action_follow(self) -> None:
        await self.follow(self._pane.links)

    async def action_back(self) -> None:
        await self.app.run_action("close_page")

    async def on_click(self, event: events.Click) -> None:
        pane = self._pane
        inside = event.get_content_offset(pane) if event.widget is pane else None
        if inside is not None and (link := links.at(pane.render_line(inside.y), inside.x, pane.links)):
            await self.go_to(link)

    def _read_again(self) -> None:
        self._is_stale, self._is_reading = False, True
        self.run_worker(self._read(), group="why")

    async def _read(self) -> None:
        try:
            found: Why = await self.ctx.store.read_slowly(
                lambda session: session.run(why.why, self._target, _SHOWN)
            )
            sheet = sheets.sheet(found, self.ctx.now(), _SHOWN)
            named = [*dict.fromkeys(line.id for part in sheet.sections for line in part.lines if line.id)]
            self._pane.links = await self.ctx.store.run(supervision.ids_among, named)
            self._pane.write(draw_sheet(sheet))
        except WaypostError as error:
            self._pane.write([Paragraph(((one_line(error.message), "error"),))])
        self._is_reading = False

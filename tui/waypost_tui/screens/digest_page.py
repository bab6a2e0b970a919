"""Shows what happened, over the screen that it was asked from."""

from collections.abc import Iterator
from datetime import datetime
from typing import ClassVar

from textual.binding import BindingType

from waypost.operations import digest
from waypost.render import digest as sheets
from waypost.render.spans import Line, Sheet
from waypost.util.times import iso
from waypost_tui import keys
from waypost_tui.context import AppContext
from waypost_tui.drawing.details import section
from waypost_tui.drawing.spans import Paragraph
from waypost_tui.screens.base import KeySections
from waypost_tui.screens.linked_page import LinkedPage

_PERIODS = (digest.SINCE, "7d", "30d")
_MORE = 50
_LONGER = keys.bind("board.next-tab", "right_square_bracket", "turn_tab(1)", "period", "Next period")
_SHORTER = keys.bind("board.previous-tab", "left_square_bracket", "turn_tab(-1)", "period", "Previous period")
_SHOW_MORE = keys.bind("list.open", "enter", "show_more", "more", "Show more of each list")


class DigestPage(LinkedPage):
    BINDINGS: ClassVar[list[BindingType]] = [_LONGER, _SHORTER, _SHOW_MORE]
    KEY_SECTIONS: ClassVar[KeySections] = {
        "What happened": (_LONGER, _SHORTER, _SHOW_MORE),
        **LinkedPage.KEY_SECTIONS,
    }
    HINTED = (keys.FOLLOW, _LONGER, keys.SCREENS[0])

    def __init__(self, ctx: AppContext, tab_title: str, away_since: datetime | None) -> None:
        super().__init__(ctx, tab_title, "Digest", "Reading…")
        self._periods = (iso(away_since), *_PERIODS) if away_since else _PERIODS
        self._period = 0
        self._limit = digest.SHOWN

    async def read(self) -> None:
        since, limit = self._periods[self._period], self._limit
        found = await self.ctx.store.detached(
            lambda session: session.run(digest.digest, since, limit, fresh=False)
        )
        sheet = sheets.sheet(found)
        if (since, limit) == (self._periods[self._period], self._limit):
            await self.link(sheet)
            self.pane.write(self._drawn(sheet))

    def action_turn_tab(self, step: int) -> None:
        self._period, self._limit = (self._period + step) % len(self._periods), digest.SHOWN
        self.pane.action_edge(last=False)
        self.read_again()

    def action_show_more(self) -> None:
        self._limit += _MORE
        self.read_again()

    def _drawn(self, sheet: Sheet) -> Iterator[Paragraph]:
        yield from (Paragraph(((sheet.title, "strong"),)), Paragraph(sheet.facts))
        for part in sheet.sections:
            yield from section(part.heading, map(self._paragraph, part.lines), part.aside)

    def _paragraph(self, line: Line) -> Paragraph:
        if line.hint:
            return Paragraph((*line.body, *self.ctx.tip(" {enter} shows more.")))
        return Paragraph(line.body, ((f"{line.id}  ", "muted"),) if line.id else ())

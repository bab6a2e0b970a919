"""Shows the journal, newest first, fetching only the lines near the screen."""

from typing import NamedTuple

from textual import events
from textual.content import Content
from textual.geometry import Size
from textual.strip import Strip

from waypost.errors import WaypostError
from waypost.operations import supervision
from waypost.operations.lists import Count
from waypost.operations.supervision import ActivityFilter
from waypost.results import ActivityEntry
from waypost.session import Session
from waypost.util.text import one_line
from waypost_tui import keys
from waypost_tui.context import AppContext
from waypost_tui.drawing.activity import entry_row
from waypost_tui.drawing.spans import Row
from waypost_tui.live.sources import NO_MATCH
from waypost_tui.panes.record_list import MARGIN, LongList, matches, moved


class JournalWindow(NamedTuple):
    entries: tuple[ActivityEntry, ...] = ()
    offset: int = 0
    total: int = 0
    unseen: int = 0
    cursor: int = 0
    top: int = 0
    has_more: bool = False  # than `total`, where counting stopped
    looked: int = 0


class Journal(LongList):
    filter_terms = "by:amber kind:decision task:ID parent:ID -not"
    DEFAULT_CSS = "Journal { width: 1fr; }"

    def __init__(self, ctx: AppContext) -> None:
        super().__init__(ctx)
        self.window = JournalWindow()
        # Where the person had read to when this visit began; None until that is read.
        self._looked: int | None = None
        self._newest_shown = 0
        self._selected_seq = 0
        self._drawn: list[Row] = []

    @property
    def selected(self) -> ActivityEntry | None:
        return self._entry(self.cursor)

    def begin_visit(self) -> None:
        self._looked = None

    async def reload(self) -> None:
        async with self._turn:
            await self._fetch(self._top)

    async def narrow(self, filter: str) -> None:
        async with self._turn:
            if filter != self.filter:
                self.filter, self.cursor, self._selected_seq = filter, 0, 0
                await self._fetch(0)

    async def action_move(self, rows: int) -> None:
        async with self._turn:
            self.cursor = moved(self.cursor, rows, self.window.total, self.window.has_more)
            top = max(min(self._top, self.cursor), self.cursor - self._height + 1)
            self._selected_seq = 0
            await (self._settle(top) if self._covers(top) else self._fetch(top))

    async def on_click(self, event: events.Click) -> None:
        inside = event.get_content_offset(self)
        if inside is not None and self._top + inside.y < self.window.total:
            await self.action_move(self._top + inside.y - self.cursor)
            if event.chain == 2:
                self.app.call_later(self.run_action, keys.OPEN.action)

    async def on_resize(self) -> None:
        await self.reload()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        if not self._turn.locked():
            # The wheel takes the cursor along, so that Enter never opens something unseen.
            self.call_later(self._keep_cursor_in_view)

    def tick(self) -> None:
        if self._rows() != self._drawn:
            self._drawn = self._rows()
            self.refresh()

    def render_line(self, y: int) -> Strip:
        palette, width, base = self.ctx.palette, self.scrollable_content_region.width, self.rich_style
        if row := self._row(self._top + y):
            strip = palette.row(row, width - 1)
            if self._top + y == self.cursor:
                base += palette.cursor if self.has_focus else palette.resting_cursor
        elif y == 0 and not self.window.total and self._looked is not None:
            empty = NO_MATCH if self.filter else "Every change, yours or an agent's, will show here live."
            problem = ActivityFilter.parse(self.filter).problem()
            strip = palette.line(((f" {problem}", "plain"),) if problem else self.ctx.tip(f" {empty}"))
        else:
            strip = Strip([])
        return strip.adjust_cell_length(width).apply_style(base)

    def _entry(self, index: int) -> ActivityEntry | None:
        entries, place = self.window.entries, index - self.window.offset
        return entries[place] if 0 <= place < len(entries) else None

    def _row(self, index: int) -> Row | None:
        entry = self._entry(index)
        return entry_row(entry, self.ctx.now(), is_new=0 < self.window.looked < entry.seq) if entry else None

    def _rows(self) -> list[Row]:
        return [row for y in range(self._height) if (row := self._row(self._top + y))]

    def _covers(self, top: int) -> bool:
        entries, offset, total, *_ = self.window
        stop = top + self._height if self.window.has_more else min(top + self._height, total)
        return offset <= top and stop <= offset + len(entries)

    async def _keep_cursor_in_view(self) -> None:
        await self.action_move(min(max(self.cursor, self._top), self._top + self._height - 1) - self.cursor)

    async def _fetch(self, top: int) -> None:
        if not self.size.height:
            return  # its first resize will ask again
        wanted, opening, store = ActivityFilter.parse(self.filter), self._looked is None, self.ctx.store
        # On the top line the cursor follows the newest; anywhere else it keeps to its entry.
        held = self._selected_seq if self.cursor else 0
        with self.ctx.live.reading():
            if self._looked is None:
                self._looked = await store.run(supervision.last_looked)
            place = (self._looked, held, self.cursor, top, self._height)
            # A filter that no index serves may go through the whole journal.
            read = store.read_slowly if self.filter else store.read
            self.window = await read(lambda session: _read(session, wanted, *place, opening))
            self.cursor = self.window.cursor
            await self._settle(self.window.top)

    async def _settle(self, top: int) -> None:
        total, unseen = self.window.total, self.window.unseen
        self._selected_seq = self.selected.seq if self.selected else 0
        self.virtual_size = Size(0, total)
        self.scroll_to(y=top, animate=False, immediate=True, force=True)
        self.border_title = (
            f"Activity · {unseen:,} since you last looked" if unseen and not self.filter else "Activity"
        )
        if self.filter:
            found = matches(Count(total, self.window.has_more))
            self.border_subtitle = Content.styled(f"/{one_line(self.filter, 32)} · {found}", "$warning")
        else:
            self.border_subtitle = f"{self.cursor + 1:,} of {total:,}" if total else ""
        self._drawn = self._rows()
        self.refresh()
        if not self.filter and (newest := self._entry(top)) and newest.seq > self._newest_shown:
            self._newest_shown = newest.seq
            self.run_worker(self._remember(newest.seq), group="looked")

    async def _remember(self, seq: int) -> None:
        try:
            await self.ctx.store.write(lambda session: session.run(supervision.mark_looked, seq))
        except WaypostError as error:
            self.ctx.say(f"Your place in Activity was not saved. {error.message}", "warning")


def _read(
    session: Session,
    wanted: ActivityFilter,
    looked: int,
    held: int,
    cursor: int,
    top: int,
    height: int,
    opening: bool,
) -> JournalWindow:
    with session.snapshot() as reader:
        found = reader.run(supervision.browse_activity, wanted)
        # On a first visit nothing is "since", and the newest is the place to start.
        unseen = found.newer(looked) if looked and (opening or wanted == ActivityFilter()) else 0
        if opening:
            cursor = max(unseen - 1, 0)
            top = cursor - height + 4
        elif held:
            place = found.newer(held)
            top, cursor = top + place - cursor if top else 0, place
        total, has_more = found.count(max(cursor, top + height) + MARGIN)
        cursor = max(min(cursor, total - 1), 0)
        top = max(min(top, cursor, total - height), cursor - height + 1, 0)
        offset = max(top - MARGIN, 0)
        entries = found.items(height + 2 * MARGIN, offset)
        return JournalWindow(entries, offset, total, unseen, cursor, top, has_more, looked)

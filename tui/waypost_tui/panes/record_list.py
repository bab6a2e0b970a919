"""A list of any length. It fetches and draws only the rows near the screen, and follows its record by id."""

import asyncio
import sys
from collections.abc import Callable, Mapping
from functools import partial
from typing import ClassVar, NamedTuple

from rich.style import Style
from textual import events
from textual.binding import BindingType
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from waypost.operations import settings
from waypost.operations.lists import Count, Group, Order
from waypost.records import Memory, Stored
from waypost.results import InboxItem
from waypost.util.text import counted, one_line
from waypost_tui import keys
from waypost_tui.context import AppContext
from waypost_tui.drawing.palette import wrapped
from waypost_tui.drawing.rows import row_for
from waypost_tui.drawing.spans import Paragraph, Row, Span
from waypost_tui.live.sources import NO_MATCH, USUAL_ORDER, Listing, Window, fetch_window

# Rows fetched beyond each edge, so that ordinary moves never wait for the store.
MARGIN = 12
# Another order is sorted for each fetch, which costs the same for many rows as for few.
_SORTED_MARGIN = 60
_ID_WIDTH, _LONGEST_ID = 13, 28
# How long a key still means the record that someone else's write took from under the cursor.
REACTION_SECONDS = 0.6


class _Line(NamedTuple):
    """What a line of the pane shows, kept so that only the lines that change are drawn again."""

    row: Row | Paragraph | None
    is_fresh: bool = False
    has_cursor: bool = False


def moved(cursor: int, step: int, total: int, has_more: bool) -> int:
    """Where a step takes the cursor. It may pass the rows that were counted, and a fetch then places it."""
    return max(cursor + step if has_more else min(cursor + step, total - 1), 0)


def matches(count: Count) -> str:
    return f"{count} matches" if count.has_more else counted(count.number, "match", "matches")


class LongList(ScrollView, can_focus=True, inherit_bindings=False):
    """A cursor over rows that are fetched a window at a time."""

    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [*keys.MOVING, keys.OPEN]

    def __init__(self, ctx: AppContext, *, id: str | None = None) -> None:
        super().__init__(id=id)
        self.ctx = ctx
        self.filter = ""
        self.cursor = 0
        # Held while the window or the cursor changes, so that a fetch never lands on a moved cursor.
        self._turn = asyncio.Lock()

    async def action_move(self, rows: int) -> None:
        raise NotImplementedError

    async def action_page(self, pages: int) -> None:
        await self.action_move(pages * self._height)

    async def action_edge(self, last: bool) -> None:
        await self.action_move(sys.maxsize if last else -sys.maxsize)

    @property
    def _top(self) -> int:
        return round(self.scroll_y)

    @property
    def _height(self) -> int:
        # Before the first layout, the terminal's height is the bound.
        return self.size.height or (1 if self.has_class("folded") else self.app.size.height)


class RecordList(LongList):
    class Changed(Message):
        """The selection or the count may be different."""

    def __init__(self, ctx: AppContext, listing: Listing, *, id: str) -> None:
        super().__init__(ctx, id=id)
        self.listing = listing
        self.order = USUAL_ORDER
        self.shows_ids = False
        # Each marked id's kind, in the order of marking. They outlast a change of filter or tab.
        self.marked: dict[str, str] = {}
        self.window: Window | None = None
        self._departed: Stored | None = None
        self._last_height = 0
        self._drawn: dict[int, _Line] = {}
        self._base = Style()

    @property
    def total(self) -> int:
        return self.window.total if self.window else 0

    @property
    def has_more(self) -> bool:
        """Whether the list goes on past `total`, where counting stopped."""
        return self.window is not None and self.window.has_more

    @property
    def headings(self) -> Mapping[int, Group]:
        """The lines that head a group. `total` and `cursor` count them, and the cursor skips them."""
        return self.window.headings if self.window else {}

    @property
    def selected(self) -> Stored | None:
        return self.window.at(self.cursor) if self.window else None

    @property
    def aimed_at(self) -> Stored | None:
        """The record that a key pressed now was meant for."""
        return self._departed or self.selected

    async def reload(self) -> None:
        """Read the list again, keeping the selected record on the line where it is."""
        async with self._turn:
            before = self.selected
            await self._fetch(self._top, before.id if before else None)
            if before and not self._is_on(before.id):
                self._departed = before
                await self.ctx.live.mark_fresh()
                if before.id in self.ctx.live.fresh:
                    self.set_timer(REACTION_SECONDS, self._forget_departed)
                else:
                    self._forget_departed()

    async def show(self, listing: Listing, filter: str) -> None:
        """Change what is listed. The selection stays if it is in the new list."""
        async with self._turn:
            before = self.selected
            line = max(min(self.cursor - self._top, self._height - 1), 0)
            self.listing, self.filter, self.cursor, self._departed = listing, filter, 0, None
            # From a top above the first row, so that the selection keeps its line if it is found.
            await self._fetch(-line, before.id if before else None)

    async def reorder(self, order: Order) -> None:
        """Sort or group the list. The selection stays, unless it was only the first row."""
        async with self._turn:
            before = self.selected if self.cursor > (0 in self.headings) else None
            top, self.order = self._top, order
            self.cursor = self.cursor if before else 0
            await self._fetch(top if before else 0, before.id if before else None)

    async def show_from_top(self, listing: Listing, filter: str, order: Order) -> None:
        async with self._turn:
            self.listing, self.filter, self.order = listing, filter, order
            self.cursor, self._departed = 0, None
            await self._fetch(0, None)

    async def select(self, record_id: str) -> bool:
        async with self._turn:
            await self._fetch(self._top, record_id, reveal=True)
            return self._is_on(record_id)

    def toggle_mark(self, record_id: str, kind: str) -> None:
        if record_id in self.marked:
            del self.marked[record_id]
        else:
            self.marked[record_id] = kind
        self._settle(self._top)

    def clear_marks(self) -> None:
        self.marked.clear()
        self._settle(self._top)

    async def action_move(self, rows: int) -> None:
        self._departed = None
        await self._reveal(rows)

    async def _reveal(self, step: int) -> None:
        # A step and not an index: a fetch that has the turn may move the rows first.
        async with self._turn:
            self.cursor = moved(self.cursor, step, self.total, self.has_more)
            if self.cursor in self.headings:
                self.cursor += -1 if step < 0 < self.cursor else 1
            first = self.cursor - (self.cursor - 1 in self.headings)
            top = max(min(self._top, first), self.cursor - self._height + 1)
            if self._covers(top):
                self._settle(top)
            else:
                await self._fetch(top, None)

    def tick(self) -> None:
        """Repaint only the lines that read differently, which keeps an idle screen idle."""
        for y in range(self.size.height):
            if self._line(y) != self._drawn.get(y):
                self.refresh_line(self._top + y)

    async def on_click(self, event: events.Click) -> None:
        inside = event.get_content_offset(self)
        if (
            inside is not None
            and self._top + inside.y < self.total
            and self._top + inside.y not in self.headings
        ):
            await self.action_move(self._top + inside.y - self.cursor)
            if event.chain == 2:
                await self.run_action(keys.OPEN.action)

    async def on_resize(self) -> None:
        was_in_view = 0 <= self.cursor - self._top < (self._last_height or self._height)
        self._last_height = self.size.height
        if not (self.window and self.size.height):
            return
        if was_in_view:
            await self._reveal(0)
        else:
            await self._fetch_scrolled()

    def on_focus(self) -> None:
        self._departed = None

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        if not self._covers(self._top) and not self._turn.locked():
            self.call_later(self._fetch_scrolled)

    def render_lines(self, crop: Region) -> list[Strip]:
        self._base = self.rich_style  # working it out costs as much as drawing a line
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        palette, width, base = self.ctx.palette, self.scrollable_content_region.width, self._base
        row, fresh, has_cursor = self._drawn[y] = self._line(y)
        if not isinstance(row, Row):
            lines = wrapped(palette, row, width - 1) if row else ()
            strip = lines[y] if y < len(lines) else Strip([])
        else:
            strip = palette.row(row._replace(lead=(("▎" if fresh else " ", "success"), *row.lead)), width - 1)
            if has_cursor and self.has_class("current"):
                base += palette.cursor if self.has_focus else palette.resting_cursor
            elif fresh:
                base += palette.fresh
        return strip.adjust_cell_length(width).apply_style(base)

    def _line(self, y: int) -> _Line:
        index = self._top + y
        if group := self.headings.get(index):
            title: Span = (one_line(group.title, 200), "heading")
            return _Line(Row((), (title,), state=(f"{group.count:,}", "muted")))
        record = self.window.at(index) if self.window else None
        if record is None:
            return _Line(None if self.total else self._when_empty())
        row = self._draw(record, index)
        if self.shows_ids and not isinstance(record, Memory):  # its row starts with its key already
            is_agent = isinstance(record, InboxItem) and record.record_kind == "agent"  # its row names it
            name: Span = (
                one_line("" if is_agent else record.id, _LONGEST_ID).ljust(_ID_WIDTH) + " ",
                "muted",
            )
            row = row._replace(lead=(name, *row.lead))
        if self.marked:
            box: Span = ("■ ", "heading") if record.id in self.marked else ("□ ", "muted")
            row = row._replace(lead=(box, *row.lead))
        return _Line(row, record.id in self.ctx.live.fresh, index == self.cursor)

    def _draw(self, record: Stored, index: int) -> Row:
        return row_for(record, self.listing.name, self.ctx.now(), asked=record.id in self.ctx.live.asked)

    def _fetcher(self) -> Callable[..., Window]:
        stays_at_top = self._top == 0 and not self.has_class("current")
        return partial(fetch_window, stays_at_top=stays_at_top, order=self.order)

    @property
    def problem(self) -> str:
        """What is wrong with the filter, if anything."""
        return self.window.problem if self.window else ""

    def _when_empty(self) -> Paragraph:
        if self.problem:
            return Paragraph(((self.problem, "plain"),), ((" ", "plain"),))
        words = NO_MATCH if self.filter else self._empty_tip()
        return Paragraph(self.ctx.tip("Loading…" if self.window is None else words), ((" ", "plain"),))

    def _empty_tip(self) -> str:
        return self.listing.when_empty

    def _is_on(self, record_id: str) -> bool:
        return self.selected is not None and self.selected.id == record_id

    def _covers(self, top: int) -> bool:
        return self.window is not None and self.window.covers(top, top + self._height)

    def _forget_departed(self) -> None:
        self._departed = None

    async def _fetch_scrolled(self) -> None:
        if not self._covers(self._top):
            await self.reload()

    async def _fetch(self, top: int, follow: str | None, *, reveal: bool = False) -> None:
        scrolled_from = self._top
        query = partial(
            self._fetcher(),
            name=self.listing.name,
            filter=self.filter,
            top=top,
            height=self._height,
            margin=MARGIN if self.order == USUAL_ORDER else _SORTED_MARGIN,
            cursor=self.cursor,
            follow=follow,
            reveal=reveal,
        )
        with self.ctx.live.reading():
            self.window, self.shows_ids = await self.ctx.store.read(
                lambda session: (query(session), session.run(settings.get, "show_ids"))
            )
            self.cursor = self.window.cursor
            # The wheel may have turned while the store was read.
            self._settle(self.window.top + self._top - scrolled_from)
            if not self._covers(self._top):
                self.call_later(self._fetch_scrolled)

    def _settle(self, top: int) -> None:
        self.virtual_size = Size(0, self.total)
        if top != self._top:
            self.scroll_to(y=top, animate=False, immediate=True, force=True)
        self.tick()
        self.post_message(self.Changed())

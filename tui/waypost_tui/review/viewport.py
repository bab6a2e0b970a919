"""Keeps a cursor and a view over a diff of any size, reading and drawing only what is near."""

import asyncio
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice

from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from waypost.util.text import one_line
from waypost_tui.context import AppContext
from waypost_tui.drawing.spans import BLANK, Paragraph
from waypost_tui.review.painter import Look, Mark, Painter
from waypost_tui.review.rows import Layout, Row, Section, Side, paragraph_rows
from waypost_tui.review.source import Listing
from waypost_tui.terminal import hold_keys_for

# A file's number, and a row's within it.
Position = tuple[int, int]

MARGIN = 3
_SPLIT_FROM = 130


class Viewport(Widget, can_focus=True, inherit_bindings=False):
    """Scrolls by position and not by offset, so no file needs reading or measuring until it is near."""

    ALLOW_SELECT = False

    class Moved(Message, namespace="diff_pane"):
        """The cursor has moved. `changed` says that marks, badges or rows have changed too."""

        def __init__(self, changed: bool) -> None:
            super().__init__()
            self.changed = changed

    def __init__(self, ctx: AppContext) -> None:
        super().__init__(id="diff")
        self.ctx = ctx
        self.listing: Listing | None = None
        self.sections: Sequence[Section] = ()
        self.sought: re.Pattern[str] | None = None
        self._top: Position = (0, 0)
        self._cursor: Position = (0, 0)
        self._anchor: int | None = None  # the row where the selection began, in the cursor's file
        self._side: Side = "new"
        self._pan: int | None = None
        self._split: bool | None = None
        self._reading: dict[tuple[Section, int], asyncio.Task[None]] = {}
        self._layout = Layout(ctx.palette, 80, False)
        self._painter = Painter(Look(ctx.palette, ctx.palette.roles["plain"], 80, 20, None, None))
        self._frame: list[tuple[Position, Strip]] = []

    @property
    def file_index(self) -> int:
        return self._cursor[0]

    @property
    def section(self) -> Section | None:
        """The file that the cursor is in."""
        return self.sections[self.file_index] if self.sections else None

    @property
    def row(self) -> Row | None:
        return self._row(self._cursor) if self.sections else None

    def bookmark(self) -> Callable[[], None]:
        """Return a function that brings the cursor back to where it is now."""
        sections, index, row, side, y = self.sections, self.file_index, self.row, self._side, self._cursor_y()

        def go_back() -> None:
            if row and sections is self.sections:
                self._cursor, self._side = (index, sections[index].find(row, side, self._layout)), side
                self._top = self._above(self._cursor, y)
                self._settle()

        return go_back

    @contextmanager
    def keeping_place(self) -> Iterator[None]:
        """Change files' rows within this, and the cursor stays on its line and at its height."""
        go_back, index = self.bookmark(), self.file_index
        anchor = None if self._anchor is None else self._row((index, self._anchor))
        yield
        self._anchor = self.sections[index].find(anchor, self._side, self._layout) if anchor else None
        go_back()
        self.post_message(self.Moved(changed=True))

    async def load(self, section: Section) -> None:
        """Wait until the file has been read."""
        if section.body is None or section.body.context != section.context:
            await asyncio.shield(self._start_reading(section))

    def on_resize(self) -> None:
        if width := self.size.width:
            with self.keeping_place():
                split = width >= _SPLIT_FROM if self._split is None else self._split
                self._layout = Layout(self.ctx.palette, width, split)
                self._side = self._side if split else "new"
            self._settle()

    def watch_has_focus(self, has_focus: bool) -> None:
        super().watch_has_focus(has_focus)
        self._settle()

    def render_line(self, y: int) -> Strip:
        strip = self._frame[y][1] if y < len(self._frame) else Strip([])
        return strip.adjust_cell_length(self.size.width, self._painter.look.base)

    def _settle(self, *, margin: int = 0, changed: bool = False) -> None:
        """Bring the cursor into view, repaint the lines that differ, and read the files that are near."""
        tallest = max(self._height - 2, 2)
        look = Look(self.ctx.palette, self.rich_style, self._layout.width, tallest, self._pan, self.sought)
        if look != self._painter.look:
            self._painter = Painter(look)
        if self.sections:
            room = self._height - len(self._draw(self._cursor))
            margin = min(margin, room // 2)
            highest, lowest = (self._above(self._cursor, lines) for lines in (room - margin, margin))
            self._top = self._filling(min(max(self._top, highest), lowest))
            lines = ((at, strip) for at in self._from(self._top, 1) for strip in self._draw(at))
        else:
            rows = paragraph_rows(self._remarks(), self._layout)
            lines = (((0, 0), strip) for row in rows for strip in self._painter.draw(row))
        before, self._frame = self._frame, [*islice(lines, self._height)]
        for y in range(max(len(before), len(self._frame))):
            if y >= min(len(before), len(self._frame)) or before[y][1] is not self._frame[y][1]:
                self.refresh(Region(0, y, self._layout.width, 1))
        self.post_message(self.Moved(changed))
        if self.sections:
            for section in self.sections[max(self._top[0] - 1, 0) : self._frame[-1][0][0] + 2]:
                if section.body is None and not section.folded:
                    self._start_reading(section)

    def _draw(self, at: Position) -> list[Strip]:
        mark: Mark = ""
        if at == self._cursor:
            mark = "cursor" if self.has_focus else "resting"
        elif self._anchor is not None and at[0] == self.file_index and self._row(at).lines:
            first, last = sorted((self._anchor, self._cursor[1]))
            mark = "selected" if first <= at[1] <= last else ""
        return self._painter.draw(self._row(at), mark, self._side)

    def _remarks(self) -> tuple[Paragraph, ...]:
        if self.listing is None:
            return (Paragraph((("Asking git…", "muted"),)),)
        remarks = [Paragraph(((one_line(remark), "warning"),)) for remark in self.listing.remarks]
        above = (*self.listing.preface, *remarks)
        return (*above, BLANK) if above else ()

    # Positions

    @property
    def _height(self) -> int:
        # Before the first layout, the terminal's height is the bound.
        return self.size.height or max(self.app.size.height - 3, 1)

    def _rows(self, index: int) -> Sequence[Row]:
        return self.sections[index].rows(self._layout)

    def _row(self, at: Position) -> Row:
        return self._rows(at[0])[at[1]]

    def _header(self, index: int) -> int:
        return next(at for at, row in enumerate(self._rows(index)) if row.kind == "file")

    def _from(self, start: Position, way: int) -> Iterator[Position]:
        """Yield this position, and then each one below it or above it."""
        for index in range(start[0], len(self.sections) if way > 0 else -1, way):
            rows = range(len(self._rows(index)))
            for at in rows[start[1] :: way] if index == start[0] else rows[::way]:
                yield index, at

    def _above(self, at: Position, lines: int) -> Position:
        """Return the highest top from which this row is at most so many lines down."""
        for higher in islice(self._from(at, -1), 1, None):
            lines -= len(self._painter.draw(self._row(higher)))
            if lines < 0:
                break
            at = higher
        return at

    def _filling(self, top: Position) -> Position:
        """Return this top, or a higher one if the diff would end before the pane does."""
        lines = (at for at in self._from(top, 1) for _ in self._painter.draw(self._row(at)))
        shown = [*islice(lines, self._height)]
        if len(shown) < self._height and all(one.body or one.folded for one in self.sections[top[0] :]):
            return self._above(top, self._height - len(shown))
        return top

    def _cursor_y(self) -> int:
        return next((y for y, (at, _) in enumerate(self._frame) if at == self._cursor), 0)

    def _jump(self, at: Position) -> None:
        if at not in (shown for shown, _ in self._frame[:-MARGIN]):
            self._top = max(self._above(at, self._height // 3), (at[0], 0))
        self._cursor, self._anchor = at, None
        self._settle()

    def _select_to(self, at: Position, margin: int = MARGIN) -> None:
        self._anchor, self._cursor = self._cursor[1] if self._anchor is None else self._anchor, at
        self._settle(margin=margin)

    def _scroll(self, lines: int, *, carrying: bool = False) -> bool:
        """Move the view, and say whether it could. The cursor stays in it, or is carried at its height."""
        if not self.sections or (lines > 0 and len(self._frame) < self._height):
            return False
        top, y = self._top, self._cursor_y()
        if lines < 0:
            self._top = min(self._above(top, -lines), max(islice(self._from(top, -1), 1, 2), default=top))
        else:
            self._top = next((at for at, _ in self._frame[lines:] if at != top), top)
        shown = (at for at in self._from(self._top, 1) for _ in self._painter.draw(self._row(at)))
        *whole, beyond = [*islice(shown, self._height + 1)]
        stops = [at for at in whole if at != beyond and self._row(at).kind != "gap"]
        if self._top == top or not stops:
            self._top = top
            return False
        cursor = stops[min(y, len(stops) - 1)] if carrying else max(min(self._cursor, stops[-1]), stops[0])
        if cursor != self._cursor:
            self._cursor, self._anchor = cursor, None
        self._settle()
        return self._top != top

    # Reading

    async def _await_file(self, index: int) -> None:
        """Hold the next key until the file is there for it to act on."""
        section = self.sections[index]
        if not section.folded and (section.body is None or section.body.context != section.context):
            await hold_keys_for(self, self.load(section))

    def _start_reading(self, section: Section) -> asyncio.Task[None]:
        wanted = section, section.context
        if wanted not in self._reading and self.listing:
            self._reading[wanted] = asyncio.ensure_future(self._read(self.listing, *wanted))
            self.run_worker(self._reading[wanted], group="diff")
        return self._reading[wanted]

    async def _read(self, listing: Listing, section: Section, context: int) -> None:
        body = await self.ctx.store.read_slowly(lambda session: listing.read(session, section.file, context))
        del self._reading[section, context]
        if listing is self.listing and context == section.context:
            if section in self.sections[self._top[0] : self._frame[-1][0][0] + 1]:
                with self.keeping_place():
                    section.change(body=body)
            else:
                section.change(body=body)

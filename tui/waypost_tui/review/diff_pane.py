"""Shows a diff of any size under a line cursor, reading and styling only what comes into view."""

import asyncio
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import ClassVar

from textual import events
from textual.binding import BindingType
from textual.content import Content
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from waypost.util.text import one_line
from waypost_tui.context import AppContext
from waypost_tui.drawing.spans import BLANK, Paragraph, Span
from waypost_tui.keys import MOVING, bind
from waypost_tui.review.painter import Look, Mark, Painter
from waypost_tui.review.rows import Block, Layout, Line, Place, Row, Section, Side, paragraph_rows
from waypost_tui.review.source import Listing
from waypost_tui.terminal import hold_keys_for

# A file's number, and a row's within it.
Position = tuple[int, int]

_PAN = 20
_WHEEL = 3
_MARGIN = 3
_SPLIT_FROM = 130
_CONTEXTS = (0, 3, 10, 30, 100, 10_000_000)

NEXT_FILE = bind("diff.next-file", "right_square_bracket", "turn_file(1)", "next file", "Next file")
PREVIOUS_FILE = bind(
    "diff.previous-file", "left_square_bracket", "turn_file(-1)", "previous file", "Previous file"
)
NEXT_HUNK = bind("diff.next-hunk", "right_curly_bracket", "turn_hunk(1)", "next hunk", "Next change")
PREVIOUS_HUNK = bind(
    "diff.previous-hunk", "left_curly_bracket", "turn_hunk(-1)", "previous hunk", "Previous change"
)
FOLD = bind("diff.fold", "enter", "fold", "fold", "Fold or unfold the file; on a ··· line, show more")
DIFF_KEYS = (
    NEXT_FILE,
    PREVIOUS_FILE,
    NEXT_HUNK,
    PREVIOUS_HUNK,
    FOLD,
    bind("diff.more-context", "plus,equals_sign", "context(1)", "context", "More lines around the changes"),
    bind("diff.less-context", "minus", "context(-1)", "less context", "Fewer lines around the changes"),
    bind("diff.select-down", "J,shift+down", "select(1)", "select", "Select lines downwards"),
    bind("diff.select-up", "K,shift+up", "select(-1)", "select up", "Select lines upwards"),
    bind("diff.split", "vertical_line", "split", "columns", "Switch between one column and two"),
    bind("diff.wrap", "w", "wrap", "wrap", "Wrap long lines, or cut them"),
    bind("diff.right", "right", "pan(1)", "right", "To the new side; pan right where lines are cut"),
    bind("diff.left", "left", "pan(-1)", "left", "To the old side; pan left where lines are cut"),
)


class DiffPane(Widget, can_focus=True, inherit_bindings=False):
    """Scrolls by position and not by offset, so no file needs reading or measuring until it is near."""

    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [*MOVING, *DIFF_KEYS]

    class Shown(Message):
        """Another list of files is shown. Blocks and badges stay until their owners set them again."""

    class Moved(Message):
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
        self._blocks: dict[str, Sequence[Block]] = {}
        self._badges: dict[str, Mapping[str, Span]] = {}
        self._reading: dict[tuple[Section, int], asyncio.Task[None]] = {}
        self._layout = Layout(ctx.palette, 80, False)
        self._painter = Painter(Look(ctx.palette, ctx.palette.roles["plain"], 80, 20, None, None))
        self._frame: list[tuple[Position, Strip]] = []
        self._dragging = False

    # What the review's features use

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

    @property
    def place(self) -> Place | None:
        """The cursor's file with its line, or with the selected lines. None if the diff has no files."""
        if (section := self.section) is None:
            return None
        rows, at = self._rows(self.file_index), self._cursor[1]
        first, last = sorted((at, at if self._anchor is None else self._anchor))
        return section.place(rows[first : last + 1], self._side)

    @property
    def line_order(self) -> int:
        """The order within its file of the cursor's line, or of the last line above it."""
        above = reversed(self._rows(self.file_index)[: self._cursor[1] + 1])
        return next((line.order for row in above if (line := row.line_at(self._side))), -1)

    def set_blocks(self, owner: str, blocks: Iterable[Block]) -> None:
        """Replace this owner's blocks. Those on one line stand in the order of their owners' names."""
        self._blocks[owner] = [*blocks]
        with self.keeping_place():
            self._decorate()

    def set_badges(self, owner: str, badges: Mapping[str, Span]) -> None:
        """Replace this owner's badges, by path. A badge is a few cells, in the tree and on the header."""
        self._badges[owner] = badges
        with self.keeping_place():
            self._decorate()

    async def go_to(self, path: str, line: int | None = None, side: Side = "new") -> bool:
        """Move to a file, or to its nearest line that shows. False if the diff has no such file."""
        section = next((one for one in self.sections if one.file.path == path), None)
        if section and line is not None:
            await self.load(section)
        if section is None or section not in self.sections:
            return False
        if line is not None and (nearest := section.nearest(line, side)):
            self.show_line(section, nearest)
            self._side = side
        else:
            await self.show_file(self.sections.index(section))
        return True

    def show(self, listing: Listing) -> None:
        self.listing, self.sections = listing, [Section(file) for file in listing.files]
        self.border_title = Content(one_line(listing.title))
        self._top = self._cursor = (0, 0)
        self._anchor = None
        if self.sections:
            self.sections[0].remarks = self._remarks()
            self.sections[0].body = listing.first
            self._decorate()
            self._cursor = (0, self._header(0))
        self._settle(changed=True)
        self.post_message(self.Shown())

    async def show_file(self, index: int) -> None:
        if self.sections:
            index = max(min(index, len(self.sections) - 1), 0)
            self._top, self._cursor, self._anchor = (index, 0), (index, self._header(index)), None
            self._settle()
            await self._await_file(index)

    def show_line(self, section: Section, line: Line) -> None:
        with self.keeping_place():
            section.change(folded=False)
        index = self.sections.index(section)
        self._side = "old" if line.sign == "-" else "new"
        self._jump((index, next(at for at, row in enumerate(self._rows(index)) if line in row.lines)))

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

    def mark_matches(self, sought: re.Pattern[str] | None) -> None:
        self.sought = sought
        self._settle()

    def clear_selection(self) -> bool:
        had, self._anchor = self._anchor is not None, None
        self._settle()
        return had

    async def load(self, section: Section) -> None:
        """Wait until the file has been read."""
        if section.body is None or section.body.context != section.context:
            await asyncio.shield(self._start_reading(section))

    # Keys

    def action_move(self, rows: int) -> None:
        if self.sections:
            way = 1 if rows > 0 else -1
            stops = (at for at in self._from(self._cursor, way) if self._row(at).kind != "gap")
            *_, self._cursor = islice(stops, abs(rows) + 1)
            self._anchor = None
            self._settle(margin=_MARGIN)

    def action_page(self, pages: int) -> None:
        if not self._scroll(pages * max(self._height - 2, 1), carrying=True):
            self.action_move(pages * self._height)

    async def action_edge(self, last: bool) -> None:
        await self.show_file(len(self.sections) if last else 0)
        if last and self.sections:
            self._cursor = (self.file_index, len(self._rows(self.file_index)) - 2)
            self._top = self._above(self._cursor, self._height - 2)
            self._settle()

    async def action_turn_file(self, step: int) -> None:
        within = step < 0 and self.row and self.row.kind != "file"
        if self.file_index + step < len(self.sections):
            await self.show_file(self.file_index + (0 if within else step))

    async def action_turn_hunk(self, step: int) -> None:
        """Go to where the next run of changed lines starts. A file that shows none is one stop."""
        sections, (start, at) = self.sections, self._cursor
        for index in range(start, len(sections) if step > 0 else -1, step) if sections else ():
            await self._await_file(index)
            if sections is not self.sections:
                return
            stops = [n for n, row in enumerate(self._rows(index)) if row.starts_change] or [
                self._header(index)
            ]
            if stops := [n for n in stops[::step] if index != start or (n - at) * step > 0]:
                self._jump((index, stops[0]))
                return

    def action_select(self, step: int) -> None:
        if self.row and self.row.lines:
            rows, (index, at) = self._rows(self.file_index), self._cursor
            beyond = range(at + step, len(rows) if step > 0 else -1, step)
            self._select_to((index, next((n for n in beyond if rows[n].lines), at)))

    async def action_fold(self) -> None:
        if self.row and self.row.kind == "hunk":
            await self.action_context(1)
        elif section := self.section:
            with self.keeping_place():
                section.change(folded=not section.folded)
            await self._await_file(self.file_index)

    async def action_context(self, step: int) -> None:
        if section := self.section:
            wanted = max(min(_CONTEXTS.index(section.context) + step, len(_CONTEXTS) - 1), 0)
            with self.keeping_place():
                section.context = _CONTEXTS[wanted]
                section.change(folded=False)
            await self._await_file(self.file_index)

    def action_split(self) -> None:
        self._split = not self._layout.split
        self.on_resize()

    def action_wrap(self) -> None:
        self._pan = 0 if self._pan is None else None
        self._settle()

    def action_pan(self, step: int) -> None:
        side: Side = "new" if step > 0 else "old"
        if self._pan is not None and (step > 0 or self._pan) and (step < 0 or self._side == side):
            self._pan += step * _PAN
        elif self._layout.split:
            self._side = side
        self._settle()

    # The mouse

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if (at := self._pointed_at(event)) and self._row(at).kind != "gap":
            self._side = "old" if self._layout.split and event.x <= self.size.width // 2 else "new"
            self._cursor, self._anchor, self._dragging = at, None, True
            self._settle()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        self._dragging = self._dragging and bool(event.button)
        at = self._pointed_at(event) if self._dragging else None
        if at and at != self._cursor and at[0] == self.file_index and self._row(at).lines:
            self._select_to(at, margin=1)

    async def on_click(self, event: events.Click) -> None:
        if event.chain == 2 and self.row and self.row.kind in ("file", "hunk"):
            await self.action_fold()

    def on_mouse_scroll_down(self) -> None:
        self._scroll(_WHEEL)

    def on_mouse_scroll_up(self) -> None:
        self._scroll(-_WHEEL)

    def _pointed_at(self, event: events.MouseEvent) -> Position | None:
        inside = event.get_content_offset(self)
        shows = inside is not None and self.sections and inside.y < len(self._frame)
        return self._frame[inside.y][0] if inside is not None and shows else None

    # Drawing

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
            self._top = min(max(self._top, highest), lowest)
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
        return (*remarks, BLANK) if remarks else ()

    def _decorate(self) -> None:
        blocks: dict[str, list[Block]] = {}
        for owner in sorted(self._blocks):
            for block in self._blocks[owner]:
                blocks.setdefault(block.path, []).append(block)
        badges = [self._badges[owner] for owner in sorted(self._badges)]
        for section in self.sections:
            path = section.file.path
            section.change(blocks=blocks.get(path, []), badges=[one[path] for one in badges if path in one])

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

    def _cursor_y(self) -> int:
        return next((y for y, (at, _) in enumerate(self._frame) if at == self._cursor), 0)

    def _jump(self, at: Position) -> None:
        if at not in (shown for shown, _ in self._frame[:-_MARGIN]):
            self._top = max(self._above(at, self._height // 3), (at[0], 0))
        self._cursor, self._anchor = at, None
        self._settle()

    def _select_to(self, at: Position, margin: int = _MARGIN) -> None:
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
        return True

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

"""The pane that shows a diff: its keys, the mouse, and the ways in for comments and other features."""

import re
from collections.abc import Container, Iterable, Mapping, Sequence
from itertools import islice
from typing import ClassVar

from textual import events
from textual.binding import BindingType
from textual.content import Content
from textual.message import Message

from waypost.util.text import one_line
from waypost_tui.context import AppContext
from waypost_tui.drawing.spans import Span
from waypost_tui.keys import MOVING, bind
from waypost_tui.review.rows import Block, Line, Place, Section, Side
from waypost_tui.review.source import Listing
from waypost_tui.review.viewport import MARGIN, Position, Viewport

_PAN = 20
_WHEEL = 3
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


class DiffPane(Viewport):
    """Adds the keys, the mouse and what the review's features need to the viewport."""

    BINDINGS: ClassVar[list[BindingType]] = [*MOVING, *DIFF_KEYS]

    class Shown(Message):
        """Another list of files is shown. Blocks and badges stay until their owners set them again."""

    def __init__(self, ctx: AppContext) -> None:
        super().__init__(ctx)
        self._blocks: dict[str, Sequence[Block]] = {}
        self._badges: dict[str, Mapping[str, Span]] = {}
        self._dragging = False

    # What the review's features use

    @property
    def place(self) -> Place | None:
        """The cursor's file with its line, or with the selected lines. None if the diff has no files."""
        if (section := self.section) is None:
            return None
        rows, at = self._rows(self.file_index), self._cursor[1]
        first, last = sorted((at, at if self._anchor is None else self._anchor))
        return section.place(rows[first : last + 1], self._side)

    @property
    def line_on_disk(self) -> int:
        """The cursor's line in the file as it is now. For a removed line, it is the one that follows."""
        lines = self.section.body.lines if self.section and self.section.body else []
        changed = (line.order for line in lines if line.sign != " ")
        start = self.line_order if self.line_order >= 0 else next(changed, 0)
        return next((line.new for line in (*lines[start:], *lines[::-1]) if line.new), 1)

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

    async def go_to_block(self, keys: Container[str], step: int) -> bool:
        """Move to the next or previous block with one of these keys, going round. False if there is none."""
        sections, (start, at), here = self.sections, self._cursor, self.row and self.row.block
        for turn in range(len(sections) + 1) if sections else ():
            index = (start + turn * step) % len(sections)
            if not any(block.key in keys for block in sections[index].blocks):
                continue
            if turn or sections[index].folded:
                sections[index].change(folded=False)
                await self.load(sections[index])
            if sections is not self.sections:
                break
            firsts: dict[str, int] = {}
            for number, row in enumerate(self._rows(index)):
                if row.block and row.block.key in keys and (turn or row.block != here):
                    firsts.setdefault(row.block.key, number)
            if stops := [n for n in [*firsts.values()][::step] if turn or (n - at) * step > 0]:
                self._jump((index, stops[0]))
                return True
        return False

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

    async def complete(self, whole: Listing) -> None:
        """Take the counts and marks that the quick list lacked."""
        if self.listing and [one.names for one in whole.files] == [one.file.names for one in self.sections]:
            self.listing.listed, self.listing.files = whole.listed, whole.files
            with self.keeping_place():
                self.listing.remarks = whole.remarks
                self.sections[0].change(remarks=self._remarks())
                for section, file in zip(self.sections, whole.files, strict=True):
                    if file.content_id != section.file.content_id:
                        folds = file.viewed and section is not self.section
                        section.change(file=file, folded=section.folded or folds)
        else:
            place = self.place
            self.show(whole)
            if place:
                await self.go_to(place.path, place.line, place.side)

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

    def mark_matches(self, sought: re.Pattern[str] | None) -> None:
        self.sought = sought
        self._settle()

    def clear_selection(self) -> bool:
        had, self._anchor = self._anchor is not None, None
        self._settle()
        return had

    # Keys

    def action_move(self, rows: int) -> None:
        if self.sections:
            way = 1 if rows > 0 else -1
            stops = (at for at in self._from(self._cursor, way) if self._row(at).kind != "gap")
            *_, self._cursor = islice(stops, abs(rows) + 1)
            self._anchor = None
            self._settle(margin=MARGIN)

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

    def _decorate(self) -> None:
        blocks: dict[str, list[Block]] = {}
        for owner in sorted(self._blocks):
            for block in self._blocks[owner]:
                blocks.setdefault(block.path, []).append(block)
        badges = [self._badges[owner] for owner in sorted(self._badges)]
        for section in self.sections:
            path = section.file.path
            section.change(blocks=blocks.get(path, []), badges=[one[path] for one in badges if path in one])

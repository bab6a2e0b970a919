"""Lists the files of a diff as a tree, with their counts and the current one marked."""

from collections.abc import Iterator, Sequence
from itertools import groupby, takewhile
from typing import ClassVar, NamedTuple

from rich.style import Style
from textual import events
from textual.binding import BindingType
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from waypost.util.text import counted
from waypost_tui import keys
from waypost_tui.drawing.palette import fitted, width_of
from waypost_tui.drawing.spans import Spans
from waypost_tui.review.diff_pane import DiffPane
from waypost_tui.review.rows import Section, counts, name_shown


class _Entry(NamedTuple):
    """A file, or a folder with the number of its first file."""

    depth: int
    name: str
    file: int
    is_folder: bool = False


class FileTree(ScrollView, can_focus=True, inherit_bindings=False):
    """Has no cursor of its own: moving in it turns the diff to another file."""

    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [*keys.MOVING]

    def __init__(self, diff: DiffPane) -> None:
        super().__init__(id="files")
        self._diff = diff
        self._sections: Sequence[Section] = ()
        self._entries: list[_Entry] = []
        self._rows: dict[int, int] = {}
        self._base = Style()
        self._current = -1

    def follow(self, *, changed: bool) -> None:
        """Catch up with the diff's cursor and, if they have `changed`, with its files."""
        if self._sections is not self._diff.sections:
            self._sections = self._diff.sections
            paths = [(index, one.file.path.split("/")) for index, one in enumerate(self._sections)]
            self._entries = [*_entries(paths, 0)]
            self._rows = {entry.file: row for row, entry in enumerate(self._entries)}
            self.virtual_size = Size(0, len(self._entries))
        if changed:
            files, viewed = self._sections, sum(one.viewed for one in self._sections)
            added = sum(one.file.added or 0 for one in files)
            removed = sum(one.file.removed or 0 for one in files)
            self.border_title = f"{counted(len(files), 'file')} +{added:,} -{removed:,}" if files else "Files"
            if self._diff.listing and self._diff.listing.listed.is_partial:
                self.border_title = "Counting…"
            self.border_subtitle = f"{viewed:,} of {len(files):,} viewed" if viewed else ""
        if changed or self._current != self._diff.file_index:
            self._current = self._diff.file_index
            self._reveal()
            self.refresh()

    def on_resize(self) -> None:
        self._reveal()

    def render_lines(self, crop: Region) -> list[Strip]:
        self._base = self.rich_style
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        index, width = round(self.scroll_y) + y, self.scrollable_content_region.width
        palette, base, spans = self._diff.ctx.palette, self._base, Spans()
        if index < len(self._entries):
            entry = self._entries[index]
            is_current = not entry.is_folder and entry.file == self._current
            spans = (("▶" if is_current else " ", "heading"), *self._spans(entry, width - 1))
            if is_current:
                base += palette.cursor if self.has_focus else palette.resting_cursor
        return palette.line(spans).adjust_cell_length(width).apply_style(base)

    async def action_move(self, files: int) -> None:
        await self._diff.show_file(self._diff.file_index + files)

    async def action_page(self, pages: int) -> None:
        await self.action_move(pages * max(self.size.height - 2, 1))

    async def action_edge(self, last: bool) -> None:
        await self._diff.show_file(len(self._sections) if last else 0)

    async def on_click(self, event: events.Click) -> None:
        inside = event.get_content_offset(self)
        if inside is not None and (row := round(self.scroll_y) + inside.y) < len(self._entries):
            await self._diff.show_file(self._entries[row].file)
            await self.run_action("screen.leave_files")

    def _spans(self, entry: _Entry, width: int) -> Spans:
        indent, name = " " * min(entry.depth, width // 4), name_shown(entry.name)
        if entry.is_folder:
            over = len(indent + name) + 1 - width
            return fitted(((indent + ("…" + name[over + 1 :] if over > 0 else name) + "/", "accent"),), width)
        section = self._sections[entry.file]
        faded = section.viewed or section.file.generated
        left: Spans = ((indent, "plain"), section.letter, (f" {name}", "muted" if faded else "plain"))
        right = (*section.badge_spans, *counts(section.file))
        return (*fitted(left, width - width_of(right)), *right)

    def _reveal(self) -> None:
        if self.size.height and (row := self._rows.get(self._current)) is not None:
            top = max(min(self.scroll_y, row - 2), row + 3 - self.size.height)
            self.scroll_to(y=top, animate=False, immediate=True, force=True)


def _entries(paths: Sequence[tuple[int, list[str]]], depth: int) -> Iterator[_Entry]:
    """Lay out paths that are in tree order. A folder that holds only one folder shares its line."""
    for folder, group in groupby(paths, lambda one: one[1][0] if len(one[1]) > 1 else None):
        inside = [*group]
        if folder is None:
            yield from (_Entry(depth, parts[0], index) for index, parts in inside)
        else:
            levels = zip(*(parts[:-1] for _, parts in inside), strict=False)
            shared = [names[0] for names in takewhile(lambda names: len({*names}) == 1, levels)]
            yield _Entry(depth, "/".join(shared), inside[0][0], is_folder=True)
            yield from _entries([(index, parts[len(shared) :]) for index, parts in inside], depth + 1)

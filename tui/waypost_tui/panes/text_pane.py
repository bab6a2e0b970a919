"""Shows text that wraps and scrolls. `LongPane` lays out only the parts near the view."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import ClassVar

from rich.style import Style
from textual.binding import BindingType
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from waypost_tui import keys
from waypost_tui.context import AppContext
from waypost_tui.drawing.palette import wrapped
from waypost_tui.drawing.parts import Part
from waypost_tui.drawing.spans import Paragraph


class TextPane(ScrollView, can_focus=True, inherit_bindings=False):
    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [*keys.MOVING]

    def __init__(self, ctx: AppContext, placeholder: str, *, id: str) -> None:
        super().__init__(id=id)
        self.ctx = ctx
        self.placeholder = (Paragraph(((placeholder, "muted"),)),)
        self.paragraphs: tuple[Paragraph, ...] = self.placeholder
        self._lines: list[Strip] = []
        self._base = Style()

    def write(self, paragraphs: Iterable[Paragraph]) -> None:
        if (new := tuple(paragraphs)) != self.paragraphs:
            self.paragraphs = new
            self.lay_out()

    def lay_out(self) -> None:
        # The scrollbar's column is always left free, so that its arrival wraps nothing again.
        width = self.size.width - 2
        if width > 0:
            palette = self.ctx.palette
            self._lines = [line for part in self.paragraphs for line in wrapped(palette, part, width)]
            self.virtual_size = Size(0, self.line_count())
            self.refresh()

    def on_resize(self) -> None:
        self.lay_out()

    def line_count(self) -> int:
        return len(self._lines)

    def line_at(self, index: int) -> Strip:
        return self._lines[index] if index < len(self._lines) else Strip([])

    def render_lines(self, crop: Region) -> list[Strip]:
        self._base = self.rich_style  # working it out costs as much as drawing a line
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        strip = self.line_at(round(self.scroll_y) + y)
        return strip.adjust_cell_length(self.size.width).apply_style(self._base)

    def action_move(self, rows: int) -> None:
        self.scroll_to(y=self.scroll_y + rows, animate=False, immediate=True)

    def action_page(self, pages: int) -> None:
        self.action_move(pages * max(self.size.height - 2, 1))

    def action_edge(self, last: bool) -> None:
        self.scroll_to(y=self.max_scroll_y if last else 0, animate=False, immediate=True)


class LongPane(TextPane):
    def __init__(self, ctx: AppContext, placeholder: str, *, id: str) -> None:
        super().__init__(ctx, placeholder, id=id)
        self._parts: Sequence[Part] = ()
        self._heights: list[int] = []
        # The line that each part starts on, and then the line after the last.
        self._starts = [0]
        self._drawn: dict[int, list[Strip]] = {}
        self._drawn_for: object = None

    def continue_with(self, parts: Sequence[Part]) -> None:
        if parts is not self._parts:
            self._parts, self._heights, self._drawn = parts, [part.lines for part in parts], {}
            self._measure()
            self.lay_out()

    def lay_out(self) -> None:
        if self._drawn_for != (self.ctx.palette, self.size.width):
            self._drawn_for, self._drawn = (self.ctx.palette, self.size.width), {}
        super().lay_out()
        self._draw_near_view()

    def line_count(self) -> int:
        return len(self._lines) + sum(self._heights)

    def line_at(self, index: int) -> Strip:
        part = bisect_right(self._starts, index) - 1
        if index < len(self._lines) or part not in self._drawn:
            return super().line_at(index)
        return self._drawn[part][index - self._starts[part]]

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self._draw_near_view()

    def _draw_near_view(self) -> None:
        """Lay out the parts near the view, and keep it on the same text as true heights replace guesses."""
        if not self._parts or self.size.width <= 2:
            return
        self._measure()
        top, height = round(self.scroll_y), self.size.height
        at_end = 0 < top >= self.max_scroll_y
        part = min(bisect_right(self._starts, top), len(self._parts)) - 1
        within, known = top - self._starts[max(part, 0)], len(self._drawn)
        # A screenful on either side, so that no key moves the view into a guess.
        self._draw(range(part - 1, -1, -1), height)
        self._draw(range(max(part, 0), len(self._parts)), within + 2 * height)
        if len(self._drawn) == known:
            return
        self._measure()
        self.virtual_size = Size(0, self.line_count())
        if part >= 0:
            top = self._starts[part] + min(within, self._heights[part])
        self.scroll_to(y=self.max_scroll_y if at_end else top, animate=False, immediate=True, force=True)
        self.refresh()

    def _draw(self, parts: range, lines: int) -> None:
        """Lay out as many of these parts as fill that many lines."""
        for index in parts:
            if lines <= 0:
                return
            if index not in self._drawn:
                self._drawn[index] = self._parts[index].draw(self.ctx.palette, self.size.width - 2)
                self._heights[index] = len(self._drawn[index])
            lines -= self._heights[index]

    def _measure(self) -> None:
        self._starts = [*accumulate(self._heights, initial=len(self._lines))]

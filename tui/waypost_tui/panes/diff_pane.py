"""Shows a diff of any length, styling only the lines in view."""

from bisect import bisect_left, bisect_right
from typing import ClassVar

from textual.binding import BindingType
from textual.content import Content
from textual.strip import Strip

from waypost.util.text import one_line, printable
from waypost_tui.context import AppContext
from waypost_tui.drawing.diffs import DiffLines
from waypost_tui.drawing.palette import fitted
from waypost_tui.drawing.spans import BLANK, Paragraph
from waypost_tui.keys import bind
from waypost_tui.panes.text_pane import TextPane

_PAN = 20

DIFF_KEYS = (
    bind("diff.next-file", "right_square_bracket", "turn_file(1)", "next file", "Next file"),
    bind("diff.previous-file", "left_square_bracket", "turn_file(-1)", "previous file", "Previous file"),
    bind("diff.right", "right", f"pan({_PAN})", "right", "Pan right"),
    bind("diff.left", "left", f"pan(-{_PAN})", "left", "Pan left"),
)


class DiffPane(TextPane):
    """Shows the remarks as paragraphs, and then the diff's lines unwrapped."""

    BINDINGS: ClassVar[list[BindingType]] = [*DIFF_KEYS]

    def __init__(self, ctx: AppContext) -> None:
        super().__init__(ctx, "Asking git…", id="diff")
        self._diff = DiffLines()
        self._left = 0
        self.border_title = "Diff since the claim"

    def show(self, diff: DiffLines) -> None:
        self._diff = diff
        remarks = [Paragraph(((one_line(remark), "warning"),)) for remark in diff.remarks]
        self.write([*remarks, BLANK] if remarks else [])
        self._name_file()

    def line_count(self) -> int:
        return len(self._lines) + len(self._diff.lines)

    def render_line(self, y: int) -> Strip:
        index, width = self._top + y, self.size.width
        if not 0 <= index < len(self._diff.lines):
            return super().render_line(y)
        text, role = self._diff.lines[index]
        # The first column holds the sign, and stays while the rest pans.
        whole = printable(text[: self._left + 2 * width]).expandtabs(4)
        shown = whole if role == "heading" else whole[:1] + whole[1 + self._left :]
        strip = self.ctx.palette.line(fitted(((shown, role),), width - 1))
        return strip.adjust_cell_length(width).apply_style(self.rich_style)

    def action_turn_file(self, step: int) -> None:
        starts = self._diff.file_starts
        index = bisect_right(starts, self._top) if step > 0 else bisect_left(starts, self._top) - 1
        if 0 <= index < len(starts):
            self.action_move(starts[index] - self._top)

    def action_pan(self, columns: int) -> None:
        self._left = max(self._left + columns, 0)
        self.refresh()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self._name_file()

    @property
    def _top(self) -> int:
        """The diff's line at the top of the pane; negative while remarks show."""
        return round(self.scroll_y) - len(self._lines)

    def _name_file(self) -> None:
        if starts := self._diff.file_starts:
            number = max(bisect_right(starts, self._top), 1)
            name = one_line(self._diff.lines[starts[number - 1]][0], 50)
            self.border_subtitle = Content(f"{name} · file {number:,} of {len(starts):,}")

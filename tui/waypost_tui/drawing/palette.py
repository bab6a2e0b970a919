"""What each role looks like in the current theme, and spans laid out as lines of cells."""

from collections.abc import Mapping
from functools import lru_cache

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.color import Color
from textual.strip import Strip

from waypost_tui.drawing.spans import Paragraph, Role, Row, Spans

_GAP = "  "
_LEAST_TITLE, _LEAST_KEPT = 20, 8


class Palette:
    def __init__(self, variables: Mapping[str, str], console: Console) -> None:
        self.console = console
        ink, paper, accent, success, warning, error = (
            Color.parse(variables[name])
            for name in ("foreground", "background", "primary", "success", "warning", "error")
        )
        # A terminal's own colours are unknown, so they cannot be blended.
        self.blends = paper.ansi is None

        def wash(colour: Color, amount: float, otherwise: Style) -> Style:
            return Style(bgcolor=paper.blend(colour, amount).rich_color) if self.blends else otherwise

        self.cursor = wash(accent, 0.24, Style(reverse=True))
        self.resting_cursor = wash(ink, 0.09, Style(underline=True))
        self.fresh = wash(success, 0.14, Style(bold=True))
        self.band = wash(ink, 0.09, Style(underline=True))
        self.changed_lines = {"+": wash(success, 0.11, Style()), "-": wash(error, 0.11, Style())}
        marked = Style(bold=True, underline=True)
        self.changed_words = {"+": wash(success, 0.28, marked), "-": wash(error, 0.28, marked)}
        self.match = Style(color=warning.rich_color, bgcolor=paper.rich_color, reverse=True)
        self.roles: dict[Role, Style] = {
            "plain": Style(),
            "muted": Style(color=paper.blend(ink, 0.68).rich_color) if self.blends else Style(dim=True),
            "strong": Style(bold=True),
            "emphasis": Style(italic=True),
            "heading": Style(color=accent.rich_color, bold=True),
            "current": Style(color=accent.rich_color, bold=True, underline=True),
            "code": wash(ink, 0.09, Style(italic=True)),
            "accent": Style(color=accent.rich_color),
            "success": Style(color=success.rich_color),
            "warning": Style(color=warning.rich_color),
            "error": Style(color=error.rich_color),
        }

    def line(self, spans: Spans) -> Strip:
        return Strip([Segment(text, self.roles[role]) for text, role in spans if text])

    def row(self, row: Row, width: int) -> Strip:
        facts = list(row.facts)
        state = [row.state] if row.state else []
        least = width_of(row.lead) + min(width_of(row.title), _LEAST_TITLE)
        state[:0] = _squeezed(row.kept, width - least - sum(cell_len(_GAP + text) for text, _ in state))
        wanted = width_of(row.lead) + width_of(row.title)
        while facts and wanted + sum(cell_len(_GAP + text) for text, _ in facts + state) > width:
            del facts[0]
        right: Spans = tuple((_GAP + text, role) for text, role in facts + state)
        return self.line(fitted(row.lead + row.title, width - width_of(right)) + right)


def _squeezed(spans: Spans, width: int) -> Spans:
    """The spans in `width` cells, with a gap before each. The longest gives way, or else the first."""
    kept = [span for span in spans if span[0]]
    while kept and (over := sum(cell_len(_GAP + text) for text, _ in kept) - width) > 0:
        longest = max(kept, key=lambda span: cell_len(span[0]))
        if (cells := cell_len(longest[0])) <= _LEAST_KEPT:
            del kept[0]
        else:
            kept[kept.index(longest)] = fitted((longest,), max(cells - over, _LEAST_KEPT))[0]
    return tuple(kept)


def width_of(spans: Spans) -> int:
    return sum(cell_len(text) for text, _ in spans)


def fitted(spans: Spans, width: int) -> Spans:
    """Padded to `width` cells, or cut to it with an ellipsis."""
    spare = width - width_of(spans)
    if spare >= 0:
        return (*spans, (" " * spare, "plain"))
    for index, (text, role) in enumerate(spans):
        if cell_len(text) >= width:
            return (*spans[:index], (set_cell_size(text, width - 1) + "…" if width > 0 else "", role))
        width -= cell_len(text)
    return spans


@lru_cache(maxsize=2048)
def wrapped(palette: Palette, paragraph: Paragraph, width: int) -> tuple[Strip, ...]:
    """Cached, because the detail is laid out again whenever an age in it ticks."""
    indent = width_of(paragraph.lead)
    if paragraph.least_width and indent + paragraph.least_width > width:
        parts = (part._replace(lead=paragraph.lead + part.lead) for part in paragraph.otherwise)
        return tuple(line for part in parts for line in wrapped(palette, part, width))
    if indent + width_of(paragraph.body) <= width:
        return (palette.line(paragraph.lead + paragraph.body),)
    text = Text.assemble(*((words, palette.roles[role]) for words, role in paragraph.body))
    first = palette.line(paragraph.lead)
    later = first if paragraph.repeat_lead else palette.line(((" " * indent, "plain"),))
    return tuple(
        Strip([*(later if number else first), *line.render(palette.console)])
        for number, line in enumerate(text.wrap(palette.console, max(width - indent, 8), overflow="fold"))
    )

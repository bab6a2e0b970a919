"""Lines up the columns of a list, for a terminal."""

import unicodedata

from waypost.render import paint

_WIDEST = 60  # a longer cell runs on, so that it does not push every other row aside


def aligned(text: str, room: int) -> str:
    """The text with each `paint.GAP` widened to its column. A row's last cell is not pushed past `room`."""
    rows = [line.split(paint.GAP) for line in text.split("\n")]
    widths: dict[int, int] = {}
    for cells in rows:
        for place, size in enumerate(map(_width, cells[:-1])):
            widths[place] = max(widths.get(place, 0), size if size <= _WIDEST else 0)
    return "\n".join(_row(cells, widths, room) for cells in rows)


def _row(cells: list[str], widths: dict[int, int], room: int) -> str:
    padded = [cell + " " * (widths[place] - _width(cell)) for place, cell in enumerate(cells[:-1])]
    whole = "  ".join((*padded, cells[-1]))
    tight = "  ".join((*padded[:-1], *cells[-2:]))
    return tight if _width(tight) <= room < _width(whole) else whole


def _width(cell: str) -> int:
    """How many of the terminal's columns the text takes."""
    shown = paint.finish(cell)
    if shown.isascii():
        return len(shown)
    return sum(
        2 if unicodedata.east_asian_width(letter) in "WF" else 1
        for letter in shown
        if unicodedata.category(letter) not in ("Mn", "Me", "Cf")
    )

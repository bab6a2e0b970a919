"""Text too long to lay out at once, cut into parts that are each drawn only when they come near the view."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from textual.strip import Strip

from waypost_tui.drawing.palette import Palette

# In characters. Past the first a part ends at a blank line; past the second, at any line.
_ENOUGH, _MOST = 3_000, 8_000
_MOST_LINES = 400
_FENCE = re.compile(r" {0,3}(`{3,}(?=[^`]*$)|~{3,})")


class Part(NamedTuple):
    """`lines` is a guess at its height, until it is drawn at some width."""

    lines: int
    draw: Callable[[Palette, int], list[Strip]]


def split_markdown(text: str) -> Iterator[str]:
    """Pieces that each read alone as they do in the whole: a fence that is cut is opened again."""
    piece: list[str] = []
    size, opening, marks = 0, "", ""
    for line in short_lines(text):
        if size > _MOST or len(piece) > _MOST_LINES or (size > _ENOUGH and not line and not marks):
            yield "\n".join(piece) + "\n" * bool(marks)
            piece, size = [opening] if marks else [], 0
        piece.append(line)
        size += len(line) + 1
        if marks:
            marks = "" if line.strip().startswith(marks) and not line.strip().strip(marks[0]) else marks
        elif fence := _FENCE.match(line):
            opening, marks = line[:100], fence[1][:100]
    yield "\n".join(piece)


def short_lines(text: str) -> Iterator[str]:
    for line in text.split("\n"):
        if len(line) <= _MOST:
            yield line
        else:
            yield from (line[start : start + _MOST] for start in range(0, len(line), _MOST))

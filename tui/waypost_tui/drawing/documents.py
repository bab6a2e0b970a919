"""A document's text: its opening as paragraphs, and the rest as parts that are drawn on demand."""

from collections.abc import Iterator
from functools import lru_cache, partial
from pathlib import PurePath

from textual.strip import Strip

from waypost.util.text import one_line
from waypost_tui.drawing.code import diagram_language
from waypost_tui.drawing.markdown import markdown
from waypost_tui.drawing.palette import Palette, wrapped
from waypost_tui.drawing.parts import Part, split_markdown
from waypost_tui.drawing.spans import BLANK, Paragraph

_PROSE_FILES = ("", "md", "markdown", "mdx", "txt")
_FENCE = "~" * 40
# The pieces that are laid out with the heading. Ids in them can be followed.
_OPENING_PIECES = 3


def opening(text: str, file: str | None, problem: str) -> Iterator[Paragraph]:
    """`problem` says why the document's file cannot be read."""
    if problem:
        yield Paragraph(((one_line(problem), "warning"),))
    for piece in _pieces(text, file)[:_OPENING_PIECES]:
        yield from _paragraphs(piece)


@lru_cache(maxsize=4)
def rest(text: str, file: str | None) -> tuple[Part, ...]:
    later = _pieces(text, file)[_OPENING_PIECES:]
    return tuple(Part(piece.count("\n") + 1, partial(_draw, piece)) for piece in later)


@lru_cache(maxsize=4)
def _pieces(text: str, file: str | None) -> tuple[str, ...]:
    extension = PurePath(file or "").suffix[1:].lower()
    language = diagram_language(text) or (None if extension in _PROSE_FILES else extension)
    return tuple(split_markdown(f"{_FENCE}{language}\n{text}" if language else text))


def _paragraphs(piece: str) -> tuple[Paragraph, ...]:
    return (BLANK,) * piece.startswith("\n") + markdown(piece)


def _draw(piece: str, palette: Palette, width: int) -> list[Strip]:
    return [line for paragraph in _paragraphs(piece) for line in wrapped(palette, paragraph, width)]

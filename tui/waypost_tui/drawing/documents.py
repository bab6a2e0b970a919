"""A document: what is known about it, then its text."""

from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache, partial
from pathlib import PurePath

from textual.strip import Strip

from waypost.util.text import one_line
from waypost_tui.drawing import staleness
from waypost_tui.drawing.code import diagram_language
from waypost_tui.drawing.markdown import markdown
from waypost_tui.drawing.palette import Palette, wrapped
from waypost_tui.drawing.parts import Part, split_markdown
from waypost_tui.drawing.sections import byline, dotted, fact, labelled, section, title
from waypost_tui.drawing.spans import BLANK, Paragraph
from waypost_tui.drawing.task_detail import task_line
from waypost_tui.live.sources import DocumentDetail

_PROSE_FILES = ("", "md", "markdown", "mdx", "txt")
_FENCE = "~" * 40
# The pieces that are laid out with the heading. Ids in them can be followed.
_OPENING_PIECES = 3


def describe_document(detail: DocumentDetail, now: datetime) -> Iterator[Paragraph]:
    document = detail.record
    yield title(document.title)
    yield dotted(
        (document.type, "accent"),
        ("withdrawn" if document.status == "withdrawn" else "", "error"),
        ("" if document.reviewed else "unreviewed", "warning"),
        ("" if document.file else f"revision {document.revision}", "muted"),
        byline(document.updated_by, document.updated_at, now),
    )
    yield from staleness.notice(document)
    linked = (task_line(link.id, link.title, link.status) for link in detail.tasks)
    facts = (
        *fact("File", document.file),
        *labelled("For", linked),
        *fact("Paths", ", ".join(document.paths)),
    )
    yield from section("", facts)
    yield BLANK
    if detail.problem:
        yield Paragraph(((one_line(detail.problem), "warning"),))
    for piece in _pieces(detail.text, document.file)[:_OPENING_PIECES]:
        yield from _paragraphs(piece)


def rest_of(detail: DocumentDetail) -> tuple[Part, ...]:
    """What `describe_document` leaves out of a long one."""
    return _rest(detail.text, detail.record.file)


@lru_cache(maxsize=4)
def _rest(text: str, file: str | None) -> tuple[Part, ...]:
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

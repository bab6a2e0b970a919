"""The pieces that every kind of detail is put together from."""

from collections.abc import Iterable, Iterator
from datetime import datetime

from waypost.records import Change, Page
from waypost.util.text import counted, one_line
from waypost.util.times import age
from waypost_tui.drawing.markdown import markdown
from waypost_tui.drawing.spans import BLANK, Paragraph, Role, Span

Paragraphs = Iterable[Paragraph]

_LABEL_WIDTH = 10


def title(text: str) -> Paragraph:
    return Paragraph(((one_line(text), "strong"),))


def dotted(*spans: Span | None) -> Paragraph:
    """Short facts on one line. Those with no text are left out."""
    said = [(one_line(span[0]), span[1]) for span in spans if span and span[0]]
    between: Span = (" · ", "muted")
    return Paragraph(tuple(part for span in said for part in (between, span))[1:])


def byline(author: str, moment: datetime, now: datetime) -> Span:
    return f"{one_line(author)} · {age(moment, now)} ago", "muted"


def section(heading: str, body: Paragraphs, aside: Span = ("", "muted")) -> Iterator[Paragraph]:
    """Nothing at all when the body is empty."""
    if parts := list(body):
        yield BLANK
        if heading:
            yield Paragraph(((heading, "heading"), ("  ", "plain"), aside))
        yield from parts


def prose(text: str) -> Paragraphs:
    return markdown(text) if text else ()


def labelled(label: str, body: Paragraphs, role: Role = "muted") -> Iterator[Paragraph]:
    for part in body:
        yield part._replace(lead=((label.ljust(_LABEL_WIDTH), role), *part.lead))
        label = ""


def fact(label: str, text: str | None) -> Paragraphs:
    return labelled(label, [Paragraph(((one_line(text), "plain"),))]) if text else ()


def more(left_out: int, noun: str, command: str) -> Paragraphs:
    words = f"{counted(left_out, f'more {noun}')}: {one_line(command)}"
    return [Paragraph(((words, "muted"),))] if left_out > 0 else []


def history(changes: Page[Change], record_id: str, now: datetime) -> Paragraphs:
    lines = [
        Paragraph(
            ((one_line(change.actor), "plain"), (f" {one_line(change.summary)}", "muted")),
            ((age(change.at, now).rjust(4) + "  ", "muted"),),
        )
        for change in changes.items
    ]
    rest = more(changes.total - len(lines), "change", f"waypost history {record_id}")
    return section("History", [*lines, *rest])

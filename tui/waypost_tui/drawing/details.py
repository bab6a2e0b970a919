"""Draws the sections that `waypost.render.detail` builds for a record or a review, as paragraphs."""

from collections.abc import Iterable, Iterator
from datetime import datetime

from waypost.hints import as_command
from waypost.operations.queries import SHOWN_ON_SCREEN
from waypost.records import Stored
from waypost.render import detail as sheets
from waypost.render.spans import NOTHING, Line, Section, Sheet, dotted
from waypost.results import Changes, DecisionOnTask, Detail, DocumentDetail, InboxItem, OnTask, Review
from waypost.util.text import one_line, printable
from waypost_tui.drawing import documents
from waypost_tui.drawing.markdown import inline, markdown
from waypost_tui.drawing.parts import Part
from waypost_tui.drawing.spans import BLANK, Paragraph, Span, Spans

_LEAST_LABEL_WIDTH = 10
_LONGEST_SPAN = 2_000
# Each line that a line of these sections wraps onto starts with its mark again.
_QUOTED = ("verification", "failures", "diff", "trail")


def describe(detail: Detail, now: datetime) -> tuple[Paragraph, ...]:
    if isinstance(detail, DocumentDetail):
        sheet = sheets.sheet(detail, now, detail.tasks)
        # A long document goes on below its paragraphs, in place of its history.
        sheet.sections = [one for one in sheet.sections if one.name != "history" or not rest(detail)]
        return tuple(
            draw_sheet(sheet, document=documents.opening(detail.text, detail.record.file, detail.problem))
        )
    about = [detail.task] if isinstance(detail, OnTask | DecisionOnTask) else []
    return tuple(draw_sheet(sheets.sheet(detail, now, about, limit=SHOWN_ON_SCREEN)))


def describe_review(work: Review, changed: Changes | None, now: datetime) -> Iterator[Paragraph]:
    return draw_sheet(sheets.review_sheet(work, changed, now, limit=SHOWN_ON_SCREEN))


def rest(detail: Detail) -> tuple[Part, ...]:
    """The parts of a long document that `describe` leaves out."""
    return documents.rest(detail.text, detail.record.file) if isinstance(detail, DocumentDetail) else ()


def kind_of(record: Stored) -> str:
    """The store's name for a record's kind. A memory's key may be a task's id, so an id is not enough."""
    return record.record_kind if isinstance(record, InboxItem) else type(record).__name__.lower()


def section(heading: str, body: Iterable[Paragraph], aside: Span = NOTHING) -> Iterator[Paragraph]:
    """A blank line, the heading and the body, or nothing if the body is empty."""
    if parts := list(body):
        yield BLANK
        if heading:
            yield Paragraph(((heading, "heading"), ("  ", "plain"), aside))
        yield from parts


def draw_sheet(sheet: Sheet, **drawn: Iterable[Paragraph]) -> Iterator[Paragraph]:
    """`drawn` stands in for the sections of those names."""
    if sheet.title:
        yield Paragraph(((sheet.title, "strong"),))
    if sheet.facts:
        yield Paragraph(sheet.facts)
    for one in sheet.sections:
        yield from section(one.heading, drawn.get(one.name) or _labelled(one), one.aside)


def _labelled(section: Section) -> Iterator[Paragraph]:
    """The section's lines, with their labels in a column. A label that repeats is shown once."""
    width = max((_LEAST_LABEL_WIDTH, *(len(line.label[0]) + 1 for line in section.lines)))
    last = None
    for line in section.lines:
        if last is not None and line.body and line.prose:
            yield BLANK
        label, role = line.label
        for part in _paragraphs(line, section.name):
            lead: Spans = (((label * (label != last)).ljust(width), role),) if label else ()
            yield part._replace(lead=lead + part.lead)
            last = label


def _paragraphs(line: Line, name: str) -> Iterator[Paragraph]:
    if line.body:
        body: Spans = tuple((_flat(text), role) for text, role in line.body)
        if name == "acceptance":
            body = inline(body[0][0])
        trailing: Spans = (line.flag, (line.id, "muted"))
        body += tuple((f"  {one_line(text)}", role) for text, role in trailing if text)
        mark: Spans = ((f"{line.mark[0]} ", line.mark[1]),) if line.mark[0] else ()
        yield Paragraph(body, mark, repeat_lead=name in _QUOTED and not (line.facts or line.label[0]))
    if line.hint and "limit" in line.hint.options:
        yield Paragraph(
            ((_flat(f"To {line.hint.purpose}, run {as_command(line.hint)} in a terminal."), "muted"),)
        )
    if line.facts:
        yield Paragraph(dotted(*line.facts), (("  ", "plain"),))
    if line.prose:
        yield from markdown(line.prose)


def _flat(text: str) -> str:
    cut = text[:_LONGEST_SPAN] + "…" * (len(text) > _LONGEST_SPAN)
    return printable(cut).replace("\n", " ").expandtabs(4)

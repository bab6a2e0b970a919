"""Keeps a record's sheet to a size that can be read, by shortening its longest texts first."""

from collections.abc import Iterator

from waypost.hints import Hint
from waypost.render.spans import Line, Section, Sheet, Spans

_ROOM_AN_ITEM = 1_000  # characters that a sheet may have for each item of its limit
_LEAST_ITEMS = 20
_SHORTEST = 80
_AROUND_A_LINE = 60  # its id, label and indent, and the mark of a cut
_MOST_UNDER = 3


def everything(record: str, operation: str = "show") -> Hint:
    """The way to all that a sheet left out."""
    return Hint("see it all", operation, record, limit=0)


def fitted(sheet: Sheet, limit: int, rest: Hint) -> Sheet:
    """The sheet within the room that a limit gives it. A limit of 0 leaves it whole."""
    items = max(limit, _LEAST_ITEMS)
    room = items * _ROOM_AN_ITEM
    if not limit or _longest_allowed(sheet.sections, room) is None:
        return sheet
    sections = [_thinned(one, 3 * items) for one in sheet.sections]
    if longest := _longest_allowed(sections, room):
        for one in sections:
            one.lines = [_shortened(line, longest) for line in one.lines]
    if all(new.lines == old.lines for new, old in zip(sections, sheet.sections, strict=True)):
        return sheet
    notice = Line((("Long parts are shortened.", "muted"),), hint=rest)
    return Sheet(sheet.title, sheet.facts, (*sections, Section("shortened", "", [notice])))


def _longest_allowed(sections: list[Section], room: int) -> int | None:
    """The length to cut texts to so that all fit, or None if they do."""
    lines = [one for section in sections for line in section.lines for one in _with_those_under(line)]
    lengths = sorted(len(text) for line in lines for text in _texts(line))
    room -= _AROUND_A_LINE * len(lines)
    for place, length in enumerate(lengths):
        if length > (share := room // (len(lengths) - place)):
            return max(share, _SHORTEST)
        room -= length
    return None


def _with_those_under(line: Line) -> tuple[Line, ...]:
    return line, *line.more


def _texts(line: Line) -> Iterator[str]:
    yield line.prose
    yield from (text for text, _ in (*line.body, *line.tail))


def _thinned(section: Section, most: int) -> Section:
    lines = [line._replace(more=_first(line.more, _MOST_UNDER)) for line in section.lines]
    if section.name == "questions" and len(lines) > most:
        # Each question stays, and its options go.
        lines = [line for line in lines if not line.lead.strip(" .").isdigit()]
    return Section(section.name, section.heading, _first(tuple(lines), most), section.aside)


def _first(lines: tuple[Line, ...], most: int) -> tuple[Line, ...]:
    """The last line stays too, since it may count or warn."""
    if len(lines) <= most + 2:
        return lines
    return *lines[:most], Line(((f"… {len(lines) - most - 1:,} more lines", "muted"),)), lines[-1]


def _shortened(line: Line, longest: int) -> Line:
    def cut(spans: Spans) -> Spans:
        return tuple((shortened(text, longest), role) for text, role in spans)

    more = tuple(_shortened(one, longest) for one in line.more)
    return line._replace(
        prose=shortened(line.prose, longest), body=cut(line.body), tail=cut(line.tail), more=more
    )


def shortened(text: str, longest: int) -> str:
    """The start of a long text, and a count of the rest. Each line is charged for its indent."""
    kept = text[:longest]
    kept = kept[: longest * longest // (longest + 4 * kept.count("\n"))]
    mark = f"… [{len(text) - len(kept):,} more characters]"
    return kept + mark if len(kept) + len(mark) < len(text) else text

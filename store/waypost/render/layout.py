"""Lays out text for the terminal and for agents: lines, fields, sections and whole records."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from waypost.hints import Hint, Message, Wording
from waypost.records import Page
from waypost.render.paint import GAP, accent, faint, painted, strong
from waypost.render.spans import DIFF_ROLES, Line, Sheet

Item = TypeVar("Item")


def joined(*parts: object, by: str = " · ") -> str:
    return by.join(map(str, filter(None, parts)))


def lines(*parts: object) -> str:
    return joined(*parts, by="\n")


def row(*cells: object) -> str:
    """A line of a list, whose cells a terminal shows in columns."""
    return joined(*cells, by=GAP)


def hanging(text: str, indent: str = "  ") -> str:
    """Later lines are indented, so that stored text cannot pass for an entry of its own."""
    return text.replace("\n", "\n" + indent)


def field(label: str, text: object) -> str:
    return f"  {faint(label + ':')} {hanging(str(text), '    ')}" if text else ""


def section(heading: str, entries: Iterable[str]) -> str:
    body = lines(*entries)
    return body and f"\n{strong(heading)}\n{body}"


def indented(text: str) -> str:
    return text and "  " + hanging(text)


def listed(page: Page[Item], line: Callable[[Item], str], when_empty: str) -> str:
    if not page.total:
        return when_empty
    is_cut = len(page.items) < page.total
    rest = f"Showing {len(page.items):,} of {page.total:,}; a limit of 0 shows all." if is_cut else ""
    return lines(*map(line, page.items), faint(rest))


def advice(wording: Wording, cause: str, *hints: Hint) -> str:
    """The cause, then a sentence for each hint that the door can word."""
    return Message(cause, hints, wording)


def diff_text(diff_lines: Iterable[str]) -> str:
    return "\n".join(painted((line, DIFF_ROLES.get(line[:1], "plain"))) for line in diff_lines)


def line_text(line: Line, gap: str = "  ") -> str:
    label, role = line.label
    facts = ", ".join(painted(span) for span in line.facts if span[0])
    first = (
        label and painted((f"{label}:", role)) + " ",
        line.lead and painted((line.lead, line.mark[1])),
        line.id and accent(line.id) + gap,
        joined(painted(*line.body), line.prose, by=": "),
        facts and f"  {faint('(')}{facts}{faint(')')}",
        painted(*line.tail),
    )
    # Only a paragraph that stands alone needs no indent to tell its lines from the next entry.
    text = "".join(first) if line.prose and not (label or line.body) else hanging("".join(first))
    return lines(text, *(indented(line_text(under)) for under in line.more))


def sheet_text(record_id: str, sheet: Sheet, wording: Wording) -> str:
    def entry(line: Line) -> str:
        return indented(advice(wording, line_text(line), line.hint) if line.hint else line_text(line))

    blocks = (
        lines(joined(strong(part.heading), painted(part.aside), by="  "), *map(entry, part.lines))
        for part in sheet.sections
        if part.lines
    )
    head = lines(joined(accent(record_id), strong(sheet.title), by="  "), painted(*sheet.facts))
    return joined(head, *blocks, by="\n\n")

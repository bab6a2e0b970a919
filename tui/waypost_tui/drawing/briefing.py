"""A briefing word for word, and how it measures up to its budget."""

from collections.abc import Iterator

from waypost.results import Briefing
from waypost.util.text import one_line, printable
from waypost_tui.drawing.details import section
from waypost_tui.drawing.spans import Paragraph, Role, Span

_METER_WIDTH = 36
_NAME_WIDTH = 15
_REASON = "↳"
_TOO_SMALL: Span = ("Even the essentials do not fit. Raise the briefing_bytes setting.", "error")


def wording(briefing: Briefing) -> Iterator[Paragraph]:
    """The text, with why each record was chosen under its entry."""
    reasons = _reasons(briefing)
    for number, line in enumerate(printable(briefing.text).expandtabs(4).split("\n")):
        # A line that wraps hangs under its own first word.
        words = line.lstrip(" ").removeprefix("- ")
        lead: Span = (line.removesuffix(words), "plain")
        yield Paragraph(((words, "heading" if line.startswith(("# ", "## ")) else "plain"),), (lead,))
        if number in reasons:
            yield Paragraph(
                ((one_line(" · ".join(reasons[number]), 300), "muted"),), ((f"  {_REASON} ", "accent"),)
            )


def legend(briefing: Briefing | None) -> str:
    """What tells the screen's own lines from the agent's text, if it has any."""
    return f"{_REASON} says why it was chosen, and is not sent" if briefing and _reasons(briefing) else ""


def _reasons(briefing: Briefing) -> dict[int, tuple[str, ...]]:
    """Each chosen record's reasons, by the number of its entry's last line."""
    text, found = f"\n{printable(briefing.text)}\n", {}
    for entry in (one for part in briefing.sections.values() for one in part.items if one.reasons):
        whole = f"\n{printable(entry.text)}\n"
        if (start := text.find(whole)) >= 0:
            found[text.count("\n", 0, start + len(whole)) - 2] = entry.reasons
    return found


def measure_briefly(briefing: Briefing) -> Iterator[Paragraph]:
    yield Paragraph((*_meter(briefing), ("  ", "plain"), _size(briefing)))
    cut = [f"{_named(name)} {part.left_out:,}" for name, part in briefing.sections.items() if part.left_out]
    if not briefing.complete:
        yield Paragraph((_TOO_SMALL,))
    if cut:
        yield Paragraph(((" · ".join(cut), "plain"),), (("Left out  ", "warning"),))
    elif briefing.complete:
        yield Paragraph((("Nothing was left out.", "muted"),))


def measure(briefing: Briefing) -> Iterator[Paragraph]:
    yield Paragraph((_size(briefing),))
    yield Paragraph(_meter(briefing))
    if not briefing.complete:
        yield Paragraph((_TOO_SMALL,))
    yield from section("Sections", _sections(briefing))


def _sections(briefing: Briefing) -> Iterator[Paragraph]:
    for name, part in briefing.sections.items():
        label: Span = (_named(name).ljust(_NAME_WIDTH), "plain")
        if part.left_out:
            yield Paragraph((label, (f"{part.left_out:,} of {part.total:,} left out", "warning")))
            yield Paragraph(((one_line(part.command), "muted"),), (("  ", "plain"),))
        elif part.total:
            yield Paragraph((label, (f"{part.total:,} shown", "muted")))


def _named(section_name: str) -> str:
    return section_name.replace("_", " ").capitalize()


def _size(briefing: Briefing) -> Span:
    return f"{briefing.bytes:,} of {briefing.budget:,} bytes", "strong"


def _meter(briefing: Briefing) -> tuple[Span, Span]:
    used = min(round(_METER_WIDTH * briefing.bytes / briefing.budget), _METER_WIDTH)
    role: Role = "accent" if briefing.complete else "error"
    return ("━" * used, role), ("─" * (_METER_WIDTH - used), "muted")

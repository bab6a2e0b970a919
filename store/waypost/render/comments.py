"""Review comments, as `show` and `review` give them."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from waypost.records import Comment
from waypost.render.spans import Line, Section, Span, Spans, byline
from waypost.util.text import one_line, printable
from waypost.views.comment_words import CHANGED, quoted, replied

__all__ = ["MARKS", "quoted", "replied", "section", "state_facts"]

MARKS: dict[str, Span] = {"draft": ("✎", "accent"), "open": ("●", "warning"), "resolved": ("✓", "muted")}


def section(found: Sequence[Comment], now: datetime) -> Section:
    still_open = sum(one.status == "open" for one in found)
    aside: Span = (f"{still_open:,} open", "warning") if still_open else ("all resolved", "muted")
    return Section("comments", "Comments", (line for one in found for line in _lines(one, now)), aside)


def state_facts(one: Comment, now: datetime) -> Spans:
    """The comment's state, whether its code has changed, and who wrote it when."""
    state: Span = (one.status, MARKS[one.status][1])
    return state, (CHANGED * one.changed, "warning"), byline(one.author, one.created_at, now)


def _lines(one: Comment, now: datetime) -> Iterator[Line]:
    yield Line(
        ((one_line(one.place), "strong"),), id=one.id, mark=MARKS[one.status], facts=state_facts(one, now)
    )
    for code in quoted(one):
        yield Line(((code, "muted"),), mark=("  │", "muted"), lead="  > ")
    for text in printable(one.text).split("\n"):
        yield Line(((text or " ", "plain"),), mark=(" ", "plain"), lead="  ")
    for reply in one.replies:
        first, *rest = printable(reply.text).split("\n")
        who: Span = (replied(reply), "accent")
        yield Line((who, (first, "plain")), mark=("  ↳", "muted"), lead="  ↳ ")
        yield from (Line(((text or " ", "plain"),), mark=("   ", "plain"), lead="    ") for text in rest)

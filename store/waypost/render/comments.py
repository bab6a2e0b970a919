"""Review comments, as `show` and `review` give them."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from waypost.records import Comment
from waypost.render.spans import Line, Section, Span, Spans, byline
from waypost.util.text import one_line, printable
from waypost.views.comment_words import CHANGED, quoted, replied

MARKS: dict[str, Span] = {"draft": ("✎", "accent"), "open": ("●", "warning"), "resolved": ("✓", "muted")}


def section(found: Sequence[Comment], now: datetime) -> Section:
    still_open = sum(one.status == "open" for one in found)
    aside: Span = (f"{still_open:,} open", "warning") if still_open else ("all resolved", "muted")
    return Section("comments", "Comments", (line for one in found for line in _lines(one, now)), aside)


def _lines(one: Comment, now: datetime) -> Iterator[Line]:
    mark = MARKS[one.status]
    facts: Spans = (
        (one.status, mark[1]),
        (CHANGED * one.changed, "warning"),
        byline(one.author, one.created_at, now),
    )
    yield Line(((one_line(one.place), "strong"),), id=one.id, mark=mark, facts=facts)
    for code in quoted(one):
        yield Line(((code, "muted"),), mark=("  │", "muted"), lead="  > ")
    for text in printable(one.text).split("\n"):
        yield Line(((text or " ", "plain"),), mark=(" ", "plain"), lead="  ")
    for reply in one.replies:
        first, *rest = printable(reply.text).split("\n")
        who: Span = (replied(reply), "accent")
        yield Line((who, (first, "plain")), mark=("  ↳", "muted"), lead="  ↳ ")
        yield from (Line(((text or " ", "plain"),), mark=("   ", "plain"), lead="    ") for text in rest)

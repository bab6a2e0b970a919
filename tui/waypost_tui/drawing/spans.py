"""The two shapes that panes draw, made of spans: text with a role in place of a colour."""

from typing import NamedTuple

from waypost.render.spans import Role, Span, Spans

__all__ = ["BLANK", "Paragraph", "Role", "Row", "Span", "Spans"]


class Row(NamedTuple):
    """One line of a list. `facts` sit at the right and are dropped, first one first, to fit the title.

    The title is shortened to fit what is `kept`, such as who and why. Where it would get too short to
    know the row by, the longest of those is shortened too.
    """

    lead: Spans
    title: Spans
    facts: Spans = ()
    # Kept at any width.
    state: Span | None = None
    kept: Spans = ()


class Paragraph(NamedTuple):
    """Text that wraps beside its `lead`. With `repeat_lead`, every line of it gets the lead."""

    body: Spans = ()
    lead: Spans = ()
    repeat_lead: bool = False
    # A table's row cannot wrap: in fewer cells than `least_width`, `otherwise` is drawn in its place.
    least_width: int = 0
    otherwise: tuple["Paragraph", ...] = ()


BLANK = Paragraph()

"""The structure that a record is presented in, and the mark and colour of each state.

`layout` prints this structure as text and the workstation draws it. Neither adds words of its own.
"""

from collections.abc import Iterable
from datetime import datetime
from typing import Literal

from waypost.hints import Hint
from waypost.util.text import one_line
from waypost.util.times import age
from waypost.util.tuples import NamedTuple

Role = Literal[
    "plain",
    "muted",
    "strong",
    "emphasis",
    "heading",
    "code",
    "accent",
    "success",
    "warning",
    "error",
    "current",
]
Span = tuple[str, Role]
Spans = tuple[Span, ...]

NOTHING: Span = ("", "plain")
# The states of a task or a step, in the order that a plan counts them in.
STATES: dict[str, Span] = {
    "closed": ("✓", "muted"),
    "in_progress": ("●", "success"),
    "review": ("◇", "warning"),
    "lapsed": ("!", "error"),
    "ready": ("○", "accent"),
    "blocked": ("⊘", "error"),
    "deferred": ("◷", "muted"),
    "waiting": ("◌", "muted"),
    "open": ("□", "muted"),
}
CLAIM_STATES: dict[str, Span] = {
    "working": STATES["in_progress"],
    "waiting": ("◐", "warning"),
    "lapsed": STATES["lapsed"],
    "held": ("◆", "accent"),
}
STUCK: Span = ("▲", "warning")
_TONES: dict[str, Role] = {
    **{state: role for state, (_, role) in STATES.items()},
    **dict.fromkeys(("asked", "stale", "unreviewed", "sent_back", "reopened", "P1"), "warning"),
    **dict.fromkeys(("failed", "withdrawn", "retired", "superseded", "forked", "conflict", "P0"), "error"),
    "passed": "success",
    "handoff": "accent",
}
DIFF_ROLES: dict[str, Role] = {"+": "success", "-": "error", "@": "accent", "\\": "muted"}


class Line(NamedTuple):
    """One entry of a section. Text has room for more than a pane, so some parts come in two forms."""

    body: Spans = ()
    label: Span = NOTHING
    prose: str = ""  # stored text that may be long, and may be Markdown
    id: str = ""  # of the record that the line mentions
    facts: Spans = ()  # who and when
    mark: Span = NOTHING  # a symbol before the line in a pane
    lead: str = ""  # what text has in place of `mark`
    tail: Spans = ()  # what text adds to the line
    more: tuple["Line", ...] = ()  # what text adds under it
    flag: Span = NOTHING  # what a pane has in place of `tail` and `more`
    hint: Hint | None = None


class Section:
    """Lines under an optional heading. `name` lets a door choose or restyle it. An empty one is not shown."""

    def __init__(self, name: str, heading: str, lines: Iterable[Line | None], aside: Span = NOTHING) -> None:
        self.name = name
        self.heading = heading
        self.lines = [line for line in lines if line]
        self.aside = aside


class Sheet:
    """A record in full: a title, a line of short facts, and sections."""

    def __init__(self, title: str, facts: Spans, sections: Iterable[Section]) -> None:
        self.title = title
        self.facts = facts
        self.sections = [*sections]


def tone(state: str) -> Role:
    """The one colour that a state has, wherever it is shown."""
    return _TONES.get(state, "muted")


def toned(state: str, applies: object = True) -> Span:
    """A state's name in its colour, or nothing where it does not apply."""
    return (state_word(state), tone(state)) if applies else NOTHING


def state_word(state: str) -> str:
    return "in review" if state == "review" else state.replace("_", " ")


def dotted(*spans: Span) -> Spans:
    """Short facts with dots between them. Those with no text are left out."""
    between: Span = (" · ", "muted")
    return tuple(part for text, role in spans if text for part in (between, (one_line(text), role)))[1:]


def byline(author: str, moment: datetime, now: datetime) -> Span:
    return f"{one_line(author)} · {age(moment, now)} ago", "muted"


def bracketed(*facts: object) -> Span:
    return f"  ({', '.join(str(fact) for fact in facts if fact)})", "muted"


def said(text: str | None, role: Role = "plain") -> Line | None:
    return Line(((text, role),)) if text else None


def fact(label: str, text: str | None, role: Role = "muted") -> Line | None:
    """A short labelled value, or None if there is no value."""
    return Line(((text, "plain"),), (label, role)) if text else None


def prose(text: str | None, label: str = "", role: Role = "muted") -> Line | None:
    return Line(label=(label, role), prose=text) if text else None

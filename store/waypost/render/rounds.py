"""The sections of a review that say what it is held to: what the last review asked, and the records."""

from collections.abc import Sequence
from datetime import datetime

from waypost.hints import Hint
from waypost.records import Decision
from waypost.render.spans import NOTHING, Line, Section, Span, byline, prose, said
from waypost.results import Heard, Review, Rule
from waypost.util.text import counted, one_line

HEARD: dict[Heard, Span] = {
    "yes": NOTHING,
    "partly": ("the agent saw only its first line", "muted"),
    "no": ("the agent was not told", "warning"),
    "later": ("recorded after the work", "warning"),
    "unknown": ("whether the agent was told is not known here", "muted"),
}


def asked(work: Review, now: datetime) -> Section:
    """In a second round or a later one, why the work was sent back."""
    back = work.sent_back
    if back is None:
        return Section("round", "", ())
    since = Hint("see what changed since", "review", work.record.id, since_review=True)
    lines = (prose(back.next, "Asked"), Line(hint=since))
    return Section(
        "round", f"Round {work.round}", lines, byline(f"sent back by {back.author}", back.created_at, now)
    )


def governed(rules: Sequence[Rule], most: int) -> Section:
    """The records that govern the changed files."""
    more = len(rules) - most
    lines = (
        *map(_rule, rules[:most]),
        said(f"and {counted(more, 'other')}" if more > 0 else "", "muted"),
    )
    unheard = sum(one.heard == "no" for one in rules)
    return Section("governing", "Governed by", lines, (f"{unheard} not heard" * bool(unheard), "warning"))


def headline(rule: Rule) -> str:
    record = rule.record
    return one_line(record.choice if isinstance(record, Decision) else getattr(record, "text", ""), 200)


def _rule(rule: Rule) -> Line:
    others, (word, role) = len(rule.files) - 1, HEARD[rule.heard]
    files = f"  ({one_line(rule.files[0], 80)}{f' and {others:,} more' * bool(others)})"
    body: tuple[Span, ...] = ((headline(rule), "plain"), (files, "muted"), (word and f"  {word}", role))
    return Line(body, (rule.kind.capitalize(), "muted"), id=rule.record.id)

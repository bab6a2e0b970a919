"""Noticing that a new decision or memory says what is settled already, or takes up what was rejected."""

from collections.abc import Iterator
from itertools import islice

from waypost.db.call import Call
from waypost.db.tables import RECORD_TABLES, DecisionRow, KnowledgeRow
from waypost.hints import Hint, Message
from waypost.knowledge import relevance
from waypost.util.keywords import keywords
from waypost.util.text import one_line

_KINDS = ("decision", "memory", "invariant")
_CANDIDATES = 25
_MOST_NAMED = 3
_ALIKE = 0.6  # shared words, as a share of the two texts' average
_TAKEN_UP = 0.7  # the share of a rejected option's words that the new text has
_COMPARED = 600


def warn(call: Call, new_kind: str, text: str, *, replacing: str | None = None) -> None:
    """Warn of the records that a new text repeats, other than the one it replaces. Call it before writing."""
    words = keywords(text[:_COMPARED])
    matches = relevance.rank(call, text[:_COMPARED], kinds=_KINDS, limit=_CANDIDATES)
    found = (call.store.get(RECORD_TABLES[match.kind], match.id) for match in matches)
    kept = (row for row in found if isinstance(row, KnowledgeRow))
    warnings = (
        warning for row in kept for warning in _resemblances(call, new_kind, row, set(words), replacing)
    )
    call.warnings += islice(warnings, _MOST_NAMED)


def _resemblances(
    call: Call, new_kind: str, row: KnowledgeRow, words: set[str], replacing: str | None
) -> Iterator[Message]:
    theirs = set(keywords(row.headline()[:_COMPARED]))
    named = f"the {row.kind} {row.id} ({one_line(row.headline(), 100)})"
    if isinstance(row, DecisionRow):
        for option, why in row.rejected:
            # An option is often the choice with one word changed, and that word is what tells them apart.
            own = set(keywords(option))
            if words & (own - theirs) and _takes_up(
                words, own, theirs | set(keywords(f"{row.why} {why}"[:_COMPARED]))
            ):
                because = f": {one_line(why, 200)}" if why else ""
                yield call.worded(f'"{one_line(option, 100)}" was already rejected in {named}{because}')
                return
    if row.id != replacing and 2 * len(words & theirs) >= _ALIKE * (len(words) + len(theirs)):
        yield call.worded(f"This closely matches {named}.", *_how_to_change(row, new_kind))


def _takes_up(words: set[str], option: set[str], context: set[str]) -> bool:
    shared = words & option
    if not option or len(shared) < _TAKEN_UP * len(option):
        return False
    # One word, such as a product's name, counts only where the subject is the same too.
    return len(shared) > 1 or len(words) <= 2 or bool((words - option) & context)


def _how_to_change(row: KnowledgeRow, new_kind: str) -> Iterator[Hint]:
    """The same call with one more option, or another operation if the match is of another kind."""
    if row.kind == new_kind:
        yield Hint("change it", **{"supersedes" if isinstance(row, DecisionRow) else "key": row.id})
    elif isinstance(row, DecisionRow):
        yield Hint("change it", "decide", "CHOICE", why="WHY", supersedes=row.id)
    elif row.kind == "memory":
        yield Hint("change it", "remember", "TEXT", key=row.id)

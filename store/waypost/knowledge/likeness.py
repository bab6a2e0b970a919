"""Noticing that a new decision or memory says what is settled already, or takes up what was rejected."""

from collections.abc import Iterator
from itertools import islice

from waypost.db import search_index
from waypost.db.call import Call
from waypost.db.tables import RECORD_TABLES, DecisionRow, KnowledgeRow
from waypost.util.keywords import is_stem, keywords
from waypost.util.text import one_line

_CANDIDATES = 25
_MOST_NAMED = 3
_ALIKE = 0.6  # shared words, as a share of the two texts' average
_TAKEN_UP = 0.7  # the share of a rejected option's words that the new text has
_COMPARED = 600


def warn(call: Call, text: str, *, replacing: str | None = None) -> None:
    """Call it before the new record is written. It is no fault to resemble the record being replaced."""
    words = keywords(text[:_COMPARED])
    query = search_index.any_of(search_index.phrase(word, prefix=is_stem(word)) for word in words)
    matches = search_index.ranked(call.store, "knowledge", query, _CANDIDATES) if query else []
    found = (call.store.get(RECORD_TABLES[kind], record) for kind, record, _ in matches)
    standing = (row for row in found if isinstance(row, KnowledgeRow) and not row.withdrawn)
    warnings = (warning for row in standing for warning in _resemblances(call, row, set(words), replacing))
    for warning in islice(warnings, _MOST_NAMED):
        call.warn(warning)


def _resemblances(call: Call, row: KnowledgeRow, words: set[str], replacing: str | None) -> Iterator[str]:
    theirs = set(keywords(row.headline()[:_COMPARED]))
    named = f"the {row.kind} {row.id} ({one_line(row.headline(), 100)})"
    if isinstance(row, DecisionRow):
        if call.store.sql(
            "SELECT 1 FROM decisions WHERE supersedes = ? AND NOT withdrawn", row.id
        ).fetchone():
            return
        for option, why in row.rejected:
            # An option is often the choice with one word changed, and that word is what tells them apart.
            own = set(keywords(option))
            if words & (own - theirs) and _takes_up(
                words, own, theirs | set(keywords(f"{row.why} {why}"[:_COMPARED]))
            ):
                because = f": {one_line(why, 200)}" if why else ""
                yield f'"{one_line(option, 100)}" was already rejected in {named}{because}'
                return
    if row.id != replacing and 2 * len(words & theirs) >= _ALIKE * (len(words) + len(theirs)):
        advice = {
            "decision": f" To change it, use --supersedes {row.id}.",
            "memory": f" To change it, use --key {row.id}.",
        }
        yield f"This closely matches {named}.{advice.get(row.kind, '')}"


def _takes_up(words: set[str], option: set[str], context: set[str]) -> bool:
    shared = words & option
    if not option or len(shared) < _TAKEN_UP * len(option):
        return False
    # One word, such as a product's name, counts only where the subject is the same too.
    return len(shared) > 1 or len(words) <= 2 or bool((words - option) & context)

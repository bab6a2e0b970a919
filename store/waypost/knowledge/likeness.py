"""Noticing that a new decision or memory says what is settled already, or takes up what was rejected."""

import re
from collections.abc import Iterator, Mapping, Set
from itertools import islice
from typing import Any

from waypost.db.call import Call
from waypost.db.events import element_changes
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
_DENYING = ("no", "not", "never", "cannot", "without", "rather", "instead")
_OPPOSING = ("in", "un", "non", "dis")


def warn(call: Call, new_kind: str, text: str, *, replacing: str | None = None) -> dict[str, list[str]]:
    """Warn of the records that a new text repeats, other than the one it replaces. Call it before writing.

    Returns the ids that an agent was warned of, for `as_fields`: no person saw those warnings.
    """
    matches = relevance.rank(call, text[:_COMPARED], kinds=_KINDS, limit=_CANDIDATES)
    found = (call.store.get(RECORD_TABLES[match.kind], match.id) for match in matches)
    kept = (row for row in found if isinstance(row, KnowledgeRow))
    own = (new_kind, replacing)
    others = (row for row in kept if (row.kind, row.id) != own or isinstance(row, DecisionRow))
    alike = (one for row in others for one in _resemblance(call, new_kind, row, text, replacing))
    warned: dict[str, list[str]] = {"repeats": [], "contradicts": []}
    for field, record, warning in islice(alike, _MOST_NAMED):
        call.warnings.append(warning)
        if call.caller.is_agent and record != replacing:
            warned[field].append(record)
    return warned


def as_fields(warned: Mapping[str, list[str]], row: KnowledgeRow | None = None) -> dict[str, Any]:
    """The event fields that keep these warnings on a record, in place of any that it has."""
    fields: dict[str, Any] = {}
    for name, records in warned.items():
        fields |= element_changes(name, getattr(row, name) if row else (), records)
    return fields | ({"seen": False} if row and row.seen and any(warned.values()) else {})


def _resemblance(
    call: Call, new_kind: str, row: KnowledgeRow, text: str, replacing: str | None
) -> Iterator[tuple[str, str, Message]]:
    words, named = words_of(text), f"the {row.kind} {row.id} ({one_line(row.headline(), 100)})"
    if taken_up := option_taken_up(words, row):
        option, why = taken_up
        because = f": {one_line(why, 200)}" if why else ""
        warning = call.worded(f'"{one_line(option, 100)}" was already rejected in {named}{because}')
        yield "contradicts", row.id, warning
    elif row.id != replacing and are_alike(words, words_of(row.headline())):
        warning = call.worded(f"This closely matches {named}.", *_how_to_change(row, new_kind))
        yield "contradicts" if disagree(text, row.headline()) else "repeats", row.id, warning


def words_of(text: str) -> frozenset[str]:
    """The words that a text is compared by."""
    return frozenset(keywords(text[:_COMPARED]))


def are_alike(words: Set[str], theirs: Set[str], share: float = _ALIKE) -> bool:
    """Whether two texts have most of their words in common."""
    return bool(words) and 2 * len(words & theirs) >= share * (len(words) + len(theirs))


def disagree(one: str, other: str) -> bool:
    """Whether two texts that are alike differ in a negation or a number."""
    ours, theirs = (set(re.findall(r"[\w']+", text[:_COMPARED].lower())) for text in (one, other))
    only_ours, only_theirs = ours - theirs, theirs - ours
    if _denies(ours) != _denies(theirs) or all(
        any(map(str.isdigit, own)) for own in (only_ours, only_theirs)
    ):
        return True
    opposed = ((only_ours, only_theirs), (only_theirs, only_ours))
    return any(prefix + word in rest for own, rest in opposed for word in own for prefix in _OPPOSING)


def _denies(words: Set[str]) -> bool:
    return any(word in _DENYING or word.endswith("n't") for word in words)


def option_taken_up(words: Set[str], row: KnowledgeRow) -> tuple[str, str] | None:
    """The option that a decision rejected and these words take up, with why not."""
    if not isinstance(row, DecisionRow):
        return None
    for option, why in row.rejected:
        # An option is often the choice with one word changed, and that word is what tells them apart.
        own = words_of(option)
        if not (words & own and words & (own - (theirs := words_of(row.choice)))):
            continue
        if _takes_up(words, own, theirs | words_of(f"{row.why} {why}")):
            return option, why
    return None


def _takes_up(words: Set[str], option: Set[str], context: Set[str]) -> bool:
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

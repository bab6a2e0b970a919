"""The text in an event's fields: blanking it, and judging whether one text carries on another."""

import re
from collections.abc import Iterator
from typing import Any

from waypost.db.events import BLANK, ID_PREFIX

# These hold the record's place among others and no prose. Every other string goes, in unknown fields too.
STRUCTURE = frozenset(
    """anchor author branch claim commit grant handed_off_by holder machine parent reserved_for source status
    store supersedes target target_kind task tasks to type worktree""".split()  # noqa: SIM905
)
# These stay whatever their shape.
KEPT_WHOLE = ("anchor", "tasks", "repeats", "contradicts", "dismissed", "merged_into")
DEEPEST = 4
# The fewest words that show a copy in another place. A title of one word turns up in many texts.
PHRASE = 3


def blanked(field: str, value: Any, depth: int = 0) -> Any:
    """The value as a redaction leaves it."""
    name, is_element, _ = field.partition("/")
    if name in KEPT_WHOLE or (name in STRUCTURE and isinstance(value, str)):
        return value
    if name == "state" and isinstance(value, dict) and depth < DEEPEST:
        return {key: blanked(key, inner, depth + 1) for key, inner in value.items()}
    if isinstance(value, list | dict):
        return None if is_element else type(value)()
    return BLANK if isinstance(value, str) and value else value


def is_in(field: str, value: object) -> bool:
    """Whether a redaction would blank anything in this value."""
    return bool(blanked(field, value) != value)


def texts(field: str, value: Any) -> list[str]:
    """The value's prose."""
    if not is_in(field, value):
        return []
    if field == "state" and isinstance(value, dict):
        value = [inner for key, inner in value.items() if is_in(key, inner)]
    return list(_strings(value))


def words(field: str, value: Any) -> set[str]:
    """The words of the value's prose. Short ones count only where there are no others."""
    text = " ".join(texts(field, value)).replace(BLANK, " ").casefold()
    found = {word for word in re.findall(rf"(?:{ID_PREFIX})?\w+", text) if not word.startswith(ID_PREFIX)}
    return {word for word in found if len(word) > 3} or found


def carries(new: set[str], old: set[str], *, share: float = 0.5, fewest: int = 1) -> bool | None:
    """Whether the new words carry on the old. None if they have some in common, but too few to tell.

    They do if they hold one that could be a credential, or are an excerpt, or hold more than `share`
    of the old words and at least `fewest`.
    """
    common = new & old
    if not common:
        return False
    is_most = len(common) >= fewest and len(common) > share * len(old)
    is_excerpt = len(common) >= 8 and len(common) > share * len(new)
    return is_most or is_excerpt or any(map(_could_be_secret, common)) or None


def _could_be_secret(word: str) -> bool:
    return len(word) >= 7 and word.isalnum() and not word.isalpha()


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _strings(inner)

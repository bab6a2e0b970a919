"""The task that a caller means when it names none: its only claim."""

import re

from waypost import limits
from waypost.db import queries, rows
from waypost.db.call import Call, reading
from waypost.db.tables import TaskRow
from waypost.errors import BadInput
from waypost.hints import Hint
from waypost.util.text import one_line

_NAMED = 10
# One of ours, one from another tracker such as bd-12, or the nothing that an unset variable leaves.
_LIKE_AN_ID = r"wp-\w*|[A-Za-z][\w-]*-[a-z]*\d[\w.]*|"


def find(call: Call, given: str | None) -> str | None:
    """The id that was given, even an empty one, or else that of the caller's only claim, or None."""
    if given is not None:
        return given
    held = _held(call)
    return held[0].id if len(held) == 1 else None


def require(call: Call, given: str | None) -> str:
    """As `find`, but with no claim or several it raises an error that lists them."""
    if given is not None:
        return given
    held = _held(call)
    if not held:
        raise BadInput("You hold no claim, so give the task's id.", Hint("see the ids", "list"))
    if len(held) > 1:
        named = "".join(f"\n  {row.id}  {one_line(row.title, 80)}" for row in held[:_NAMED])
        more = f"\n  and {len(held) - _NAMED:,} more" * (len(held) > _NAMED)
        raise BadInput(f"You hold {len(held):,} claims, so give the id of the one you mean:{named}{more}")
    return held[0].id


@reading
def is_id(call: Call, word: str, *, or_like_one: bool = True) -> bool:
    """Whether a word that stands where an id may be left out is a task's id, or looks meant as one."""
    if len(word) > limits.LINE or len(word.split()) > 1:
        return False
    if rows.find(call, TaskRow, word):
        return True
    return or_like_one and bool(
        re.fullmatch(_LIKE_AN_ID, word.strip()) or rows.by_start(call, [TaskRow], word)
    )


@reading
def _held(call: Call) -> list[TaskRow]:
    named: list[TaskRow] = call.store.rows(queries.claimed_by(call.caller.name))
    return [] if call.caller.anonymous else [*filter(call.is_here, named)]

"""The task that a caller means when it names none: its only claim."""

from waypost.db import queries
from waypost.db.call import Call, reading
from waypost.db.tables import TaskRow
from waypost.errors import BadInput
from waypost.hints import Hint
from waypost.util.text import one_line

_NAMED = 10


def find(call: Call, given: str | None) -> str | None:
    """The id that was given, even an empty one, or else that of the caller's only claim, or None."""
    if given is not None:
        return given
    held = _held(call)
    return held[0].id if len(held) == 1 else None


def require(call: Call, given: str | None, *, ending: bool = False) -> str:
    """As `find`, but with no claim or several it raises an error that lists them.

    `ending` says that the operation ends the claim.
    """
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
def _held(call: Call) -> list[TaskRow]:
    return [] if call.caller.anonymous else call.store.rows(queries.claimed_by(call.caller.name))

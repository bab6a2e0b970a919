"""Telling a caller what its edit replaced. What went is quoted, since not every door can undo."""

from collections.abc import Container, Sequence

from waypost.db.call import Call
from waypost.hints import Hint
from waypost.util.text import one_line

_MOST_NAMED = 12
_QUOTED_ITEM = 200
_QUOTED_TEXT = 600
_UNDO = Hint("take the whole edit back", "undo")


def of_list(call: Call, what: str, old: Sequence[str], new: Container[str], met: Container[str] = ()) -> None:
    """Warn of the items that a new list leaves out. Those in `met` were ticked."""
    if gone := [item for item in old if item not in new]:
        named = [f'"{one_line(item, _QUOTED_ITEM)}"{" (met)" * (item in met)}' for item in gone[:_MOST_NAMED]]
        more = f" and {len(gone) - _MOST_NAMED} more" if len(gone) > _MOST_NAMED else ""
        call.warn(
            f"This replaced the {what}, and dropped {', '.join(named)}{more}. "
            "Give the whole list to keep them.",
            _UNDO,
        )


def of_text(call: Call, what: str, old: str, new: str) -> None:
    """Warn of a text that the new one does not hold."""
    if old not in new:
        call.warn(f'This replaced the {what}, which was: "{one_line(old, _QUOTED_TEXT)}".', _UNDO)

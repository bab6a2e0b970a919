"""Acceptance criteria, as a checklist."""

from waypost.db.tables import TaskRow
from waypost.errors import Refused
from waypost.hints import Hint
from waypost.util.text import one_line

_NAMED = 3


def unmet(row: TaskRow) -> str:
    """A sentence that names the task's unmet criteria; empty when all are met."""
    left = [
        f"{number}. {one_line(text, 80)}"
        for number, text in enumerate(row.acceptance, 1)
        if text not in row.met
    ]
    more = f"; and {len(left) - _NAMED} more" if len(left) > _NAMED else ""
    return f"{row.id} has unmet criteria: {'; '.join(left[:_NAMED])}{more}" if left else ""


class Unmet(Refused):
    """Closing would skip acceptance criteria."""


def require_met(row: TaskRow) -> None:
    """Refuse a task with unmet criteria."""
    if said := unmet(row):
        raise Unmet(
            f"{said.rstrip('.')}.",
            Hint("tick one", "check", row.id, "N"),
            Hint("close it anyway", force=True),
        )

"""Two claims that would change the same files."""

from typing import Any

from waypost.db.call import Call
from waypost.db.conditions import CLAIMED, HAS_PATHS
from waypost.db.prepared import prepared
from waypost.db.tables import TaskRow
from waypost.util import globs
from waypost.util.text import one_line
from waypost.work import lookup

_NAMED = 3


def others_at_work(call: Call) -> list[TaskRow]:
    """The live claims of others that name paths."""
    found: list[TaskRow] = call.store.rows(_claimed_with_paths(call.caller.name))
    claims = lookup.claims_on(call, found)
    return [row for row in found if claims[row.id].state != "lapsed"]


def overlapping(row: TaskRow, at_work: list[TaskRow]) -> list[TaskRow]:
    """Those of the tasks at work whose paths overlap this task's."""
    return [other for other in at_work if other.id != row.id and globs.overlap(row.paths, other.paths)]


def warnings(call: Call, row: TaskRow) -> list[str]:
    """A warning for each of the first few live claims whose paths overlap the task's."""
    return [
        f"Its paths overlap those of {other.id} ({one_line(other.title, 60)}), "
        f"which {other.holder} is working on: {one_line(', '.join(other.paths), 120)}."
        for other in (overlapping(row, others_at_work(call)) if row.paths else ())[:_NAMED]
    ]


@prepared
def _claimed_with_paths(but_by: str) -> Any:
    return TaskRow.select().where(CLAIMED, TaskRow.holder != but_by, HAS_PATHS)

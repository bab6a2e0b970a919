"""The approved work that the trunk lacked when git was last asked. views/landing.py does the asking."""

from waypost.db.call import Call
from waypost.db.local import LandingRow
from waypost.db.prepared import prepared
from waypost.db.tables import TaskRow


def listed(call: Call) -> list[tuple[TaskRow, LandingRow]]:
    """Each task with what git said, without those that the person has cleared or that were opened again."""
    found: list[LandingRow] = call.store.rows(_in_state("unmerged"))
    return [
        (row, kept)
        for kept in found
        if (row := call.store.get(TaskRow, kept.task))
        and (row.status, row.commit) == ("closed", kept.commit)
        and row.since == kept.approved_at != row.seen_unmerged
    ]


_in_state = prepared(
    lambda state: LandingRow.select().where(LandingRow.state == state).order_by(LandingRow.task)
)

"""The approved work that the trunk lacked when git was last asked. views/landing.py does the asking."""

from waypost.db.caches import LandingRow
from waypost.db.call import Call
from waypost.db.prepared import prepared
from waypost.db.tables import TaskRow
from waypost.results import Landing


def listed(call: Call) -> list[tuple[TaskRow, LandingRow]]:
    """Each task with what git said, without those that the person has cleared or that were opened again."""
    found: list[LandingRow] = call.store.rows(_in_state("unmerged"))
    pairs = ((call.store.get(TaskRow, kept.task), kept) for kept in found)
    return [(row, kept) for row, kept in pairs if row and _is_about(kept, row) and not _is_cleared(row)]


def verdict_on(call: Call, row: TaskRow) -> LandingRow | None:
    """What git last said of the task as it was approved."""
    kept = call.store.get(LandingRow, row.id) if row.status == "closed" else None
    return kept if kept and _is_about(kept, row) else None


def of(call: Call, row: TaskRow) -> Landing | None:
    """How the task stands to the trunk, if it is listed."""
    kept = verdict_on(call, row)
    return as_landing(kept) if kept and kept.state == "unmerged" and not _is_cleared(row) else None


def as_landing(kept: LandingRow) -> Landing:
    """The public shape of an unmerged task's row."""
    return Landing(
        state="unmerged" if kept.remarks else "conflicts" if kept.conflicts else "clean",
        target=kept.target,
        commit=kept.commit,
        conflicts=tuple(kept.conflicts),
        remarks=tuple(kept.remarks),
    )


def _is_about(kept: LandingRow, row: TaskRow) -> bool:
    return (row.status, row.commit, row.since) == ("closed", kept.commit, kept.approved_at)


def _is_cleared(row: TaskRow) -> bool:
    return row.seen_unmerged == row.since


_in_state = prepared(
    lambda state: LandingRow.select().where(LandingRow.state == state).order_by(LandingRow.task)
)

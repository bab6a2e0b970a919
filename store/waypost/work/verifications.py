"""Execution history: what was run for a task, and how it went. It is only ever added to."""

from waypost.db import rows
from waypost.db.call import Call
from waypost.db.tables import VerificationRow
from waypost.errors import Refused
from waypost.records import Verification

_MOST_SHOWN = 20


def require_removable(call: Call, kind: str) -> None:
    """A reviewer relies on seeing the failures too."""
    if kind == VerificationRow.kind and call.caller.is_agent:
        raise Refused(
            "A recorded run stays, whether it passed or not. Run it again, or explain it in a note."
        )


def on(call: Call, task: str) -> tuple[Verification, ...]:
    """The last, then the failed attempts before it. Newest first."""
    last = call.store.select(VerificationRow, "task = ? ORDER BY born DESC, id DESC LIMIT 1", task)
    earlier = f"task = ? AND exit_code != 0 AND id != ? ORDER BY born DESC LIMIT {_MOST_SHOWN}"
    return tuple(
        map(record, last and [*last, *call.store.select(VerificationRow, earlier, task, last[0].id)])
    )


def record(row: VerificationRow) -> Verification:
    return Verification(
        **rows.common(row),
        task=row.task,
        command=row.command,
        passed=row.exit_code == 0,
        exit_code=row.exit_code,
        duration_ms=row.duration_ms,
        output=row.output,
        reported=row.reported,
        branch=row.branch,
        commit=row.commit,
        dirty=row.dirty,
    )

"""Execution history: what was run for a task, and how it went. It is only ever added to."""

from typing import Any

from waypost.db import rows, task_queries
from waypost.db.call import Call
from waypost.db.prepared import prepared
from waypost.db.tables import VerificationRow
from waypost.errors import Refused
from waypost.records import Verification

_MOST_SHOWN = 20


def require_removable(call: Call, kind: str) -> None:
    """Refuse to let an agent remove a recorded run: a reviewer relies on seeing the failures too."""
    if kind == VerificationRow.kind and call.caller.is_agent:
        raise Refused(
            "A recorded run stays, whether it passed or not. Run it again, or explain it in a note."
        )


def on(call: Call, task: str) -> tuple[Verification, ...]:
    """The task's last run, then the failed runs before it, newest first."""
    last: VerificationRow | None = call.store.first(task_queries.last_run(task))
    return tuple(map(record, [last, *call.store.rows(_failures(task, last.id))])) if last else ()


def record(row: VerificationRow) -> Verification:
    """The row as a record."""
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


@prepared
def _failures(task: str, but: str) -> Any:
    failed = VerificationRow.select().where(
        VerificationRow.task == task, VerificationRow.exit_code != 0, VerificationRow.id != but
    )
    return failed.order_by(VerificationRow.born.desc()).limit(_MOST_SHOWN)

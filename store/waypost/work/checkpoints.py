"""Reading checkpoints and handoffs: where work stands, for whoever comes next."""

from waypost.db import rows, task_queries
from waypost.db.call import Call
from waypost.db.prepared import Statement
from waypost.db.tables import CheckpointRow
from waypost.records import Checkpoint


def current(call: Call, task: str) -> Checkpoint | None:
    """The task's newest checkpoint of any type, which is the one in force."""
    return _first(call, task_queries.newest_checkpoint(task))


def latest_handover(call: Call, task: str) -> Checkpoint | None:
    """The task's newest handoff or submission."""
    return _first(call, task_queries.newest_handover(task))


def own_state(call: Call, name: str) -> Checkpoint | None:
    """The author's newest checkpoint that is about no task."""
    return _first(call, task_queries.newest_own_checkpoint(name))


def attempts(call: Call, task: str) -> tuple[Checkpoint, ...]:
    """Every handoff that says what was tried, oldest first. Later checkpoints do not hide these."""
    return tuple(map(record, call.store.rows(task_queries.attempts(task))))


def record(row: CheckpointRow) -> Checkpoint:
    """The row as a record."""
    return Checkpoint(
        **rows.common(row),
        type=row.type,
        task=row.task,
        done=row.done,
        next=row.next,
        tried=row.tried,
        unsure=row.unsure,
        to=row.to,
        worktree=row.worktree,
        branch=row.branch,
        commit=row.commit,
        dirty_files=tuple(row.dirty_files),
    )


def _first(call: Call, query: Statement) -> Checkpoint | None:
    row: CheckpointRow | None = call.store.first(query)
    return record(row) if row else None

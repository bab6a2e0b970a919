"""Reading checkpoints and handoffs: where work stands, for whoever comes next."""

from waypost.db import rows
from waypost.db.call import Call
from waypost.db.tables import CheckpointRow
from waypost.records import Checkpoint


def current(call: Call, task: str) -> Checkpoint | None:
    return _newest(call, "task = ?", task)


def latest_handover(call: Call, task: str) -> Checkpoint | None:
    return _newest(call, "task = ? AND type IN ('handoff', 'submission')", task)


def own_state(call: Call, name: str) -> Checkpoint | None:
    return _newest(call, "task IS NULL AND author = ?", name)


def attempts(call: Call, task: str) -> tuple[Checkpoint, ...]:
    """Every handoff that says what was tried, oldest first. Later checkpoints do not hide these."""
    return tuple(
        map(record, call.store.select(CheckpointRow, "task = ? AND tried != '' ORDER BY born, id", task))
    )


def record(row: CheckpointRow) -> Checkpoint:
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


def _newest(call: Call, condition: str, value: str) -> Checkpoint | None:
    found = call.store.select(CheckpointRow, f"{condition} ORDER BY born DESC, id DESC LIMIT 1", value)
    return record(found[0]) if found else None

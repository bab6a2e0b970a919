"""Any record by its id, whatever its kind."""

from collections.abc import Callable
from typing import Any

from waypost.db import rows
from waypost.db.call import Call
from waypost.db.record_row import RecordRow
from waypost.db.tables import RECORD_TABLES
from waypost.errors import NotFound
from waypost.knowledge import decisions, documents, invariants, memories, proposals
from waypost.records import Stored
from waypost.work import checkpoints, discussion, lookup, verifications

_BUILDERS: dict[str, Callable[[Call, Any], Stored]] = {
    "task": lambda call, row: lookup.tasks(call, [row])[0],
    "decision": lambda call, row: decisions.records(call, [row])[0],
    "invariant": lambda call, row: invariants.records(call, [row])[0],
    "memory": lambda call, row: memories.records(call, [row])[0],
    "document": lambda call, row: documents.records(call, [row])[0],
    "verification": lambda call, row: verifications.record(row),
    "note": lambda call, row: discussion.note_record(row),
    "checkpoint": lambda call, row: checkpoints.record(row),
    "question": lambda call, row: discussion.question_record(row),
    "memo": lambda call, row: discussion.memo_record(row),
    "proposal": proposals.record,
}


def find(call: Call, record: str, kind: str | None = None) -> RecordRow | None:
    """Give `kind` where a memory's key might also be an id."""
    tables = (RECORD_TABLES[name] for name in _BUILDERS if kind in (None, name))
    return next((row for table in tables if (row := rows.find(call, table, record))), None)


def require(call: Call, record: str, kind: str | None = None) -> RecordRow:
    row = find(call, record, kind)
    if row is None:
        raise NotFound(f"No record has the id {record[:60]!r}. `waypost search WORDS` finds ids.")
    return row


def record_of(call: Call, row: RecordRow) -> Stored:
    return _BUILDERS[row.kind](call, row)

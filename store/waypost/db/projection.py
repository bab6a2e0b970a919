"""Writing a merged record into its table."""

from functools import cache
from typing import Any

from waypost.db import anchors, holds, search_index
from waypost.db.conditions import FIRST_EPHEMERAL_PLACE, LASTING
from waypost.db.merge import Merged
from waypost.db.record_row import RecordRow
from waypost.db.store import Store
from waypost.db.tables import RECORD_TABLES, LinkRow, QuestionRow, TaskRow

# Kept by holds.py, which compares them with what they were.
_NOT_OVERWRITTEN = ("id", *holds.COLUMNS)
# The records that can hold a task, each with the column that names it.
_HOLDS: dict[type[RecordRow], str] = {LinkRow: "source", QuestionRow: "task"}
_STANDING = f"SELECT status = 'closed', parent, {LASTING.sql} FROM tasks WHERE id = ?"


def project(store: Store, kind: str, record: str, merged: Merged | None) -> set[str]:
    """Make the record's row match `merged`. Returns the tasks whose hold must be recomputed."""
    table = RECORD_TABLES.get(kind)
    if table is None:
        return set()  # a later version's kind: its events wait in the journal
    row = table.columns(merged)
    unsettled = _unsettled(store, table, record, row)
    store.sql("DELETE FROM conflicts WHERE record = ? AND kind = ?", record, kind)
    if table.corpus:
        search_index.index(store, table.corpus, kind, record, table.search_entry(row))
    if kind in anchors.KINDS:
        anchors.keep(store.sql, kind, record, row)
    if merged is None or row is None:
        store.sql(f"DELETE FROM {table._meta.table_name} WHERE id = ?", record)
        return unsettled
    store.sql(_upsert(table), *table.as_stored(row).values())
    for field in merged.conflicts():
        store.sql("INSERT INTO conflicts (kind, record, field) VALUES (?, ?, ?)", kind, record, field)
    return unsettled


def _unsettled(store: Store, table: type[RecordRow], record: str, row: dict[str, Any] | None) -> set[str]:
    if column := _HOLDS.get(table):
        before = store.sql(f"SELECT {column} FROM {table._meta.table_name} WHERE id = ?", record).fetchone()
        return {task for task in (*(before or ()), row and row[column]) if isinstance(task, str)}
    if table is not TaskRow:
        return set()
    was = store.sql(_STANDING, record).fetchone()
    now = (row["status"] == "closed", row["parent"], row["place"] < FIRST_EPHEMERAL_PLACE) if row else None
    if was == now:
        return {record}
    parents = (state[1] for state in (was, now) if state and state[1])
    return {record, *parents, *holds.dependents(store, record)}


@cache
def _upsert(table: type[RecordRow]) -> str:
    names = [column.name for column in table._meta.sorted_fields]
    listed = ", ".join(f'"{name}"' for name in names)
    updates = ", ".join(f'"{name}" = excluded."{name}"' for name in names if name not in _NOT_OVERWRITTEN)
    return (
        f"INSERT INTO {table._meta.table_name} ({listed}) VALUES ({', '.join('?' * len(names))}) "
        f"ON CONFLICT (id) DO UPDATE SET {updates}"
    )

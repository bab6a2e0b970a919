"""Writing merged records into their tables, any number at once."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from waypost.db import anchors, holds, search_index
from waypost.db.conditions import FIRST_EPHEMERAL_PLACE, LASTING
from waypost.db.merge import Merged
from waypost.db.record_row import RecordRow
from waypost.db.store import Store
from waypost.db.tables import RECORD_TABLES, LinkRow, QuestionRow, TaskRow

Rows = dict[str, dict[str, Any] | None]  # by id; None for a record that has no row

# Kept by holds.py, which compares them with what they were.
_NOT_OVERWRITTEN = ("id", *holds.COLUMNS)
# The records that can hold a task, each with the column that names it.
_HOLDS: dict[type[RecordRow], str] = {LinkRow: "source", QuestionRow: "task"}
_STANDING = f"SELECT id, status != 'closed', parent, {LASTING.sql} FROM tasks WHERE id IN ()"
_ABSENT = (False, None, None)


def project(store: Store, records: Mapping[tuple[str, str], Merged | None]) -> set[str]:
    """Make the rows of these records, by kind and id, match. Returns the tasks whose hold may be outdated."""
    by_table: dict[type[RecordRow], Rows] = {}
    entries: list[search_index.Wanted] = []
    conflicts = []
    for (kind, record), merged in records.items():
        table = RECORD_TABLES.get(kind)
        if table is None:
            continue  # a later version's kind: its events wait in the journal
        by_table.setdefault(table, {})[record] = row = table.columns(merged)
        if table.corpus:
            entries.append((table, record, table.search_entry(row)))
        if merged and row and merged.first is not merged.top:
            conflicts += [(kind, record, field) for field in merged.conflicts()]
    search_index.index(store, entries)  # first, since it reads the rows as they were
    unsettled: set[str] = set()
    for table, rows in by_table.items():
        unsettled |= _unsettled(store, table, rows)
        _write(store, table, rows)
    store.sql_each("INSERT INTO conflicts (kind, record, field) VALUES (?, ?, ?)", conflicts)
    return unsettled


def _write(store: Store, table: type[RecordRow], rows: Rows) -> None:
    store.sql_among("DELETE FROM conflicts WHERE kind = ? AND record IN ()", rows, table.kind)
    if table.kind in anchors.KINDS:
        for record, row in rows.items():
            anchors.keep(store.sql, table.kind, record, row)
    gone = [record for record, row in rows.items() if row is None]
    store.sql_among(f"DELETE FROM {table._meta.table_name} WHERE id IN ()", gone)
    store.sql_each(_upsert(table), [table.as_stored(row) for row in rows.values() if row])


def _unsettled(store: Store, table: type[RecordRow], rows: Rows) -> set[str]:
    if column := _HOLDS.get(table):
        before = store.sql_among(f"SELECT {column} FROM {table._meta.table_name} WHERE id IN ()", rows)
        return {*(task for (task,) in before), *(row[column] for row in rows.values() if row)} - {None}
    if table is not TaskRow:
        return set()
    stored = {found[0]: found[1:] for found in store.sql_among(_STANDING, rows)}
    unsettled, moved, turned = set(rows), [], []
    for task, row in rows.items():
        was = stored.get(task, _ABSENT)
        now = (
            (row["status"] != "closed", row["parent"], row["place"] < FIRST_EPHEMERAL_PLACE)
            if row
            else _ABSENT
        )
        if was != now:
            moved.append(task)
            unsettled.update(filter(None, (was[1], now[1])))
            if was[0] != now[0]:
                turned.append(task)
    return unsettled.union(holds.children(store, moved), holds.waiting_on(store, turned))


@cache
def _upsert(table: type[RecordRow]) -> str:
    names = [column.name for column in table._meta.sorted_fields]
    listed = ", ".join(f'"{name}"' for name in names)
    updates = ", ".join(f'"{name}" = excluded."{name}"' for name in names if name not in _NOT_OVERWRITTEN)
    # OR FAIL spares SQLite a journal for each statement. Any failure rolls back the whole transaction.
    return (
        f"INSERT OR FAIL INTO {table._meta.table_name} ({listed}) VALUES ({', '.join('?' * len(names))}) "
        f"ON CONFLICT (id) DO UPDATE SET {updates}"
    )

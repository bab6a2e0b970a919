"""Comparing the tables and the search index with what the journal yields. Nothing here writes to a store."""

import sqlite3
from contextlib import closing
from typing import Any, NamedTuple

from waypost.db import anchors, holds, journal, search_index
from waypost.db.all_tables import DERIVED_TABLES
from waypost.db.events import Event
from waypost.db.merge import Merged
from waypost.db.record_row import RecordRow
from waypost.db.store import Store
from waypost.db.tables import RECORD_TABLES

Key = tuple[str, str]  # a record's kind and id


class Drift(NamedTuple):
    """How many records were compared, and those whose row or search entry differs from the journal."""

    records: int
    rows: set[Key]
    entries: set[Key]


def file_faults(store: Store) -> list[str]:
    """What SQLite's own check finds, apart from the search index, which can be mended in place."""
    faults = [fault for (fault,) in store.sql("PRAGMA integrity_check(20)")]
    return [fault for fault in faults if fault != "ok" and "fts5" not in fault.lower()]


def missing_tables(store: Store) -> list[str]:
    """The names of the derived and search tables that the file lacks."""
    wanted = [table._meta.table_name for table in DERIVED_TABLES]
    wanted += [f"search_{name}" for name in ("entries", *search_index.CORPORA)]
    present = {name for (name,) in store.sql("SELECT name FROM sqlite_master")}
    return [name for name in wanted if name not in present]


def unreadable_events(store: Store) -> list[str]:
    """The ids of the events whose line cannot be read, or disagrees with its keys."""
    rows = store.sql("SELECT id, kind, record, line FROM events")
    return [row[0] for row in rows if _keys_in(row[3]) != row[:3]]


def drift(store: Store) -> Drift:
    """Compare every record with its row and its entry. Call it in one read, once all events are readable."""
    records = journal.all_records(store)
    rows, entries = {("task", task) for task in holds.wrong(store)}, set()
    for kind, record in records:
        if table := RECORD_TABLES.get(kind):
            merged = journal.merged_record(store, kind, record)
            row = table.columns(merged)
            if not (_has_row(store, table, record, row) and _has_conflicts(store, kind, record, merged, row)):
                rows.add((kind, record))
            if kind in anchors.KINDS and not anchors.are_kept(store.sql, kind, record, row):
                rows.add((kind, record))
            if table.corpus and not _has_entry(store, table, record, row):
                entries.add((kind, record))
    return Drift(len(records), rows, entries)


def broken_corpora(store: Store) -> list[str]:
    """The parts of the index that hold a stray row, or whose words are not those of their text."""
    # FTS5's own check counts as a write, so it runs on a copy that vanishes with this process.
    with closing(sqlite3.connect("", isolation_level=None)) as copy:
        store.database.connection().backup(copy)
        return [corpus for corpus in search_index.CORPORA if not _is_whole(copy, corpus)]


def _is_whole(copy: sqlite3.Connection, corpus: str) -> bool:
    try:
        copy.execute(f"INSERT INTO search_{corpus} (search_{corpus}) VALUES ('integrity-check')")
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorname.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
            raise
        return False
    return not copy.execute(f"SELECT 1 FROM search_{corpus} WHERE {search_index.STRAY} LIMIT 1").fetchall()


def _keys_in(line: str) -> tuple[str, str, str] | None:
    try:
        event = Event.decode(line)
    except (ValueError, KeyError, TypeError):
        return None
    return event.id, event.kind, event.record


def _has_row(store: Store, table: type[RecordRow], record: str, row: dict[str, Any] | None) -> bool:
    cursor = store.sql(f"SELECT * FROM {table._meta.table_name} WHERE id = ?", record)
    found = cursor.fetchone()
    if found is None or row is None:
        return found is None and row is None
    stored = dict(zip((column[0] for column in cursor.description), found, strict=True))
    wanted = table.as_stored(row)
    return all(stored[name] == wanted[name] for name in wanted if name not in holds.COLUMNS)


def _has_conflicts(
    store: Store, kind: str, record: str, merged: Merged | None, row: dict[str, Any] | None
) -> bool:
    stored = store.sql("SELECT field FROM conflicts WHERE record = ? AND kind = ?", record, kind)
    return {field for (field,) in stored} == set(merged.conflicts() if merged and row else ())


def _has_entry(store: Store, table: type[RecordRow], record: str, row: dict[str, Any] | None) -> bool:
    # From the table of texts, which reads even when the index over it does not.
    stored = store.sql(
        f"""SELECT c0, c1, c2, c3 FROM search_entries LEFT JOIN search_{table.corpus}_content USING (id)
        WHERE record = ? AND kind = ?""",
        *(record, table.kind),
    ).fetchone()
    entry = table.search_entry(row)
    return bool(stored == (entry and tuple(map(search_index.indexed, entry))))

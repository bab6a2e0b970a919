"""Comparing the tables and the search index with what the journal yields. Nothing here writes to a store."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing
from typing import Any, NamedTuple

from waypost.db import anchors, holds, journal, search_index
from waypost.db.all_tables import DERIVED_TABLES
from waypost.db.events import Event
from waypost.db.journal import Key
from waypost.db.merge import merge
from waypost.db.record_row import RecordRow
from waypost.db.store import Store
from waypost.db.tables import RECORD_TABLES

Rows = Mapping[str, dict[str, Any] | None]  # by id, what each record's row should be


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
    count, rows = 0, {("task", task) for task in holds.wrong(store)}
    entries: set[Key] = set()
    for step in journal.all_records(store):
        count += len(step)
        by_table: dict[type[RecordRow], dict[str, Any]] = {}
        conflicts = set()
        for (kind, record), events in journal.histories(store, step).items():
            if table := RECORD_TABLES.get(kind):
                merged = merge(events)
                by_table.setdefault(table, {})[record] = row = table.columns(merged)
                if merged and row:
                    conflicts.update([(kind, record, field) for field in merged.conflicts()])
        for table, wanted in by_table.items():
            rows.update((table.kind, record) for record in _wrong_rows(store, table, wanted))
            entries.update((table.kind, record) for record in _wrong_entries(store, table, wanted))
            query = "SELECT kind, record, field FROM conflicts WHERE kind = ? AND record IN ()"
            conflicts ^= set(store.sql_among(query, wanted, table.kind))
        rows.update(conflict[:2] for conflict in conflicts)
    return Drift(count, rows, entries)


def is_search_sound(store: Store) -> bool:
    """Whether the search index reads, and has just the entries that are listed for it."""
    if not is_search_as_listed(store):
        return False
    # FTS5's own check counts as a write, so it runs on a copy that vanishes with this process.
    with closing(sqlite3.connect("", isolation_level=None)) as copy:
        store.database.connection().backup(copy)
        try:
            for corpus in search_index.CORPORA:
                copy.execute(f"INSERT INTO search_{corpus} (search_{corpus}) VALUES ('integrity-check')")
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorname.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
                raise
            return False
    return True


def is_search_as_listed(store: Store) -> bool:
    """Whether the search index has no stray entry, and lacks none."""
    for corpus in search_index.CORPORA:
        kinds = ", ".join(f"'{kind}'" for kind, table in RECORD_TABLES.items() if table.corpus == corpus)
        listed, present = store.sql(
            f"""SELECT count(*), count(sz) FROM search_entries LEFT JOIN search_{corpus}_docsize USING (id)
            WHERE kind IN ({kinds})"""
        ).fetchone()
        if not listed == present == search_index.size(store, corpus):
            return False
    return True


def _keys_in(line: str) -> tuple[str, str, str] | None:
    try:
        event = Event.decode(line)
    except (ValueError, KeyError, TypeError):
        return None
    return event.id, event.kind, event.record


def _wrong_rows(store: Store, table: type[RecordRow], wanted: Rows) -> Iterator[str]:
    names = table._meta.sorted_field_names
    listed = ", ".join("0" if name in holds.COLUMNS else f'"{name}"' for name in names)  # those have a check
    found = store.sql_among(f"SELECT id, {listed} FROM {table._meta.table_name} WHERE id IN ()", wanted)
    stored = {record: values for record, *values in found}
    for record, row in wanted.items():
        if stored.get(record) != (row and table.as_stored(row)) or (
            table.kind in anchors.KINDS and not anchors.are_kept(store.sql, table.kind, record, row)
        ):
            yield record


def _wrong_entries(store: Store, table: type[RecordRow], wanted: Rows) -> Iterator[str]:
    if table.corpus:
        query = "SELECT record, checksum FROM search_entries WHERE kind = ? AND record IN ()"
        stored = dict(store.sql_among(query, wanted, table.kind))
        for record, row in wanted.items():
            entry = table.search_entry(row)
            if stored.get(record) != (entry and search_index.checksum(entry)):
                yield record

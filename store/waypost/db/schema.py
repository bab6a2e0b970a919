"""Making, opening and migrating a store."""

import os
import sqlite3
import time
from collections.abc import Callable, Iterable
from contextlib import closing, suppress

from peewee import SchemaManager

from waypost.db import journal, location, search_index
from waypost.db.record_row import Table
from waypost.db.store import START_AGAIN, Store
from waypost.errors import NoStore, StoreError


def _extend_local_tables(store: Store) -> None:
    """Add the local tables, columns and indexes that an older store lacks. A new column needs a default."""
    from waypost.db.all_tables import LOCAL_TABLES

    database = store.database
    for table in LOCAL_TABLES:
        name = table._meta.table_name
        present = {column.name for column in database.get_columns(name)}
        for column in table._meta.sorted_fields:
            if present and column.name not in present:
                context = database.get_sql_context()
                store.sql(f"ALTER TABLE {name} ADD COLUMN {context.sql(column.ddl(context)).query()[0]}")
    _create_tables(store, LOCAL_TABLES)


# Step N takes schema N to N + 1. It need only alter the local tables, and never touches an event:
# the other tables are then dropped and rebuilt, which also applies events that were kept unread.
# Raise location.SCHEMA_VERSION with each step.
MIGRATIONS: list[Callable[[Store], None]] = [_extend_local_tables]

_DRAFT = "new.db"
_MIGRATING = (
    "Upgrading the store for this release of Waypost, after a backup. "
    "Restart any workstation or agent session that was left open."
)


def current_version() -> int:
    """The schema that this Waypost writes."""
    return len(MIGRATIONS) + 1


def create(folder: str) -> bool:
    """Make the store unless it is there. It appears whole or not at all."""
    from waypost.db.all_tables import DERIVED_TABLES, LOCAL_TABLES

    draft = Store(folder, file_name=_DRAFT)
    path = os.path.join(folder, location.DATABASE)
    with draft.explaining_failures():
        os.makedirs(folder, exist_ok=True)
        with draft.lock():
            if os.path.exists(path):
                return False
            for leftover in (draft.path + "-journal", path + "-wal", path + "-shm"):
                with suppress(FileNotFoundError):
                    os.remove(leftover)
            open(draft.path, "w").close()
            _hide_from_git(folder)
            with closing(draft):
                draft.sql("BEGIN")
                _create_tables(draft, (*LOCAL_TABLES, *DERIVED_TABLES))
                search_index.create(draft)
                draft.sql(f"PRAGMA user_version = {current_version()}")
                draft.sql("COMMIT")
                draft.sql("PRAGMA journal_mode = WAL").fetchone()
            os.replace(draft.path, path)
    draft.announce()  # so that there is a file to watch
    return True


def open_store(folder: str, report: Callable[[str], object] | None = None) -> Store:
    """Open the store in this folder, and migrate it if it is older. `report` is told of that first."""
    store = Store(folder)
    with store.explaining_failures():
        if store.is_gone():
            with store.lock():  # another process may be making it
                if store.is_gone():
                    raise NoStore(f"{folder} holds no database.", *START_AGAIN)
        if check_version(store) < current_version():
            if report:
                report(_MIGRATING)
            _migrate(store)
    # A workstation can stay open while a newer Waypost migrates the store under it.
    store.on_begin = check_version
    return store


def check_version(store: Store) -> int:
    """The store's schema version. It raises if the store is newer, or is not Waypost's."""
    version: int = store.sql("PRAGMA user_version").fetchone()[0]
    if version > current_version():
        raise StoreError(
            f"The store in {store.folder} was written by a newer Waypost (schema {version}; this one reads "
            f"up to {current_version()}). It is untouched. Upgrade Waypost, or restart this program if "
            "you already have."
        )
    if version == 0:
        raise sqlite3.DatabaseError("file is not a database of Waypost's")
    return version


def back_up(store: Store, label: str, path: str | None = None) -> str:
    """Write a snapshot, whole or not at all, and return its path. A plain copy would drop SQLite's locks."""
    path = path or new_backup_path(store.folder, label)
    partial = f"{path}.{os.getpid()}.part"
    try:
        with closing(Store(store.folder)) as source, closing(sqlite3.connect(partial)) as target:
            source.database.connection().backup(target)
            target.execute("PRAGMA journal_mode = DELETE").fetchone()  # one file, readable anywhere
        os.replace(partial, path)
        flush(os.path.dirname(path))
    finally:
        with suppress(FileNotFoundError):
            os.remove(partial)
    return path


def backup_name(label: str) -> str:
    """A new file name for a backup, which sorts by time."""
    return f"{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}-{label}-{os.urandom(2).hex()}.db"


def new_backup_path(folder: str, label: str) -> str:
    """A new path in the store's folder of backups."""
    os.makedirs(os.path.join(folder, location.BACKUPS), exist_ok=True)
    return os.path.join(folder, location.BACKUPS, backup_name(label))


def flush(folder: str) -> None:
    """Make a rename in this folder outlast a power cut."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def create_missing(store: Store, *, with_search: bool) -> None:
    """Make the derived tables that are missing and, `with_search`, an empty search index."""
    from waypost.db.all_tables import DERIVED_TABLES

    _create_tables(store, DERIVED_TABLES)
    if with_search:
        search_index.drop(store)
        search_index.create(store)


def _hide_from_git(folder: str) -> None:
    # WAYPOST_DIR can name a folder with the user's own files, and those are not ours to hide.
    if set(os.listdir(folder)) <= {location.LOCK, _DRAFT}:
        with open(os.path.join(folder, ".gitignore"), "w") as ignore:
            ignore.write("*\n")


def _migrate(store: Store) -> None:
    from waypost.db.all_tables import DERIVED_TABLES

    with store.writing(patience=600):  # whoever got here first may be rebuilding a large store
        version = check_version(store)
        if version == current_version():
            return
        back_up(store, f"schema-{version}")
        for step in MIGRATIONS[version - 1 :]:
            step(store)
        for table in DERIVED_TABLES:
            SchemaManager(table, store.database).drop_table()
        create_missing(store, with_search=True)
        journal.rebuild(store)
        store.sql(f"PRAGMA user_version = {current_version()}")


def _create_tables(store: Store, tables: Iterable[type[Table]]) -> None:
    for table in tables:
        SchemaManager(table, store.database).create_all()

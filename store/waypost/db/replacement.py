"""Putting another database in a store's place, under processes that have it open."""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress

from waypost.db import location, schema
from waypost.db.lock import WriteLock
from waypost.db.store import PATIENCE_SECONDS, Store
from waypost.errors import Refused, StoreBusy

_WORKSHOP = "replacement"


@contextmanager
def workshop(folder: str) -> Iterator[str]:
    """An empty folder to prepare the database in. No sync runs meanwhile: it would save a stale ledger."""
    path = os.path.join(folder, _WORKSHOP)
    with Store(folder).explaining_failures(), ExitStack() as held:
        os.makedirs(folder, exist_ok=True)
        try:
            held.enter_context(WriteLock(folder, PATIENCE_SECONDS, location.SYNC_LOCK))
        except StoreBusy:
            raise Refused("A sync or a restore of this store is running. Try again when it ends.") from None
        shutil.rmtree(path, ignore_errors=True)  # what a killed run left
        os.mkdir(path)
        held.callback(shutil.rmtree, path, ignore_errors=True)
        yield path


def overwrite(folder: str, draft: Store) -> None:
    """One transaction, which open connections see like any other. Hold the write lock."""
    with closing(Store(folder)) as target:
        target.sql("PRAGMA synchronous = FULL")
        draft.database.connection().backup(target.database.connection())
        target.sql("PRAGMA wal_checkpoint(PASSIVE)").fetchall()


def swap(folder: str, draft: Store) -> str | None:
    """For a database that SQLite cannot write. Returns where it was put aside. Hold the write lock."""
    draft.close()  # its only connection, so its log goes into the file
    path, aside = os.path.join(folder, location.DATABASE), schema.new_backup_path(folder, "damaged") + ".bad"
    for suffix in ("", "-wal"):
        with suppress(FileNotFoundError):
            os.rename(path + suffix, aside + suffix)
    with suppress(FileNotFoundError):
        os.remove(path + "-shm")
    os.rename(draft.path, path)
    schema.flush(folder)
    return aside if os.path.exists(aside) else None


def copy_table(source: Store, target: Store, table: str, verb: str = "INSERT") -> None:
    rows = source.sql(f"SELECT * FROM {table} NOT INDEXED")
    names = [f'"{column[0]}"' for column in rows.description]
    statement = f"{verb} INTO {table} ({', '.join(names)}) VALUES ({', '.join('?' * len(names))})"
    target.database.connection().executemany(statement, rows)

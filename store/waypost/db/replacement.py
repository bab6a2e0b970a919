"""Putting another database in a store's place, under processes that have it open."""

import os
import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress

from peewee import fn

from waypost.db import audit, journal, location, redaction, schema
from waypost.db.local import AgentRow, HostSessionRow, LeaseRow
from waypost.db.local_rest import DeliveryRow, DraftRow, KnownRow, LocalValueRow, MentionRow, NewsRow
from waypost.db.lock import WriteLock
from waypost.db.record_row import Table
from waypost.db.store import PATIENCE_SECONDS, Store
from waypost.errors import Refused, StoreBusy, StoreDamaged

_SCRATCH = "replacement"
_NOBODY = " "  # no agent can have this name


@contextmanager
def scratch_folder(folder: str) -> Iterator[str]:
    """An empty folder to prepare the database in. No sync runs meanwhile: it would save a stale ledger."""
    path = os.path.join(folder, _SCRATCH)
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
    """Copy the draft over the store in one transaction, which open connections see. Hold the write lock."""
    with closing(Store(folder)) as target:
        target.sql("PRAGMA synchronous = FULL")
        draft.database.connection().backup(target.database.connection())
        target.sql("PRAGMA wal_checkpoint(PASSIVE)").fetchall()


def swap(folder: str, draft: Store) -> str | None:
    """Rename the draft over a database that SQLite cannot write. Hold the write lock.

    Returns where the old file was put aside.
    """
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


def copy_table(source: Store, target: Store, table: type[Table], verb: str = "INSERT") -> None:
    """Copy a table's rows without reading its indexes, which may be damaged."""
    name = table._meta.table_name
    rows = source.sql(f"SELECT * FROM {name} NOT INDEXED")
    names = [f'"{column[0]}"' for column in rows.description]
    statement = f"{verb} INTO {name} ({', '.join(names)}) VALUES ({', '.join('?' * len(names))})"
    target.database.connection().executemany(statement, rows)


def checked_copy(path: str, scratch: str) -> Store:
    """Copy a backup into `scratch` as a store of the current schema. Raises `StoreDamaged` if it is none."""
    source = Store(os.path.dirname(path), file_name=os.path.basename(path))
    with closing(source), source.explaining_failures():
        schema.check_version(source)
        with closing(sqlite3.connect(os.path.join(scratch, location.DATABASE))) as copy:
            source.database.connection().backup(copy)
            copy.execute("PRAGMA journal_mode = WAL").fetchone()
    draft = schema.open_store(scratch)
    with closing(draft), draft.reading():
        is_ours = draft.database.table_exists(LocalValueRow._meta.table_name)
        if not is_ours or audit.file_faults(draft) or audit.unreadable_events(draft):
            raise StoreDamaged
    return draft


def keep_news_rising(draft: Store) -> None:
    """Skip news ids ahead: a reply under way will mark the replaced store's ids as heard."""
    with draft.writing():
        post = max((draft.scalar(NewsRow.select(fn.max(NewsRow.id))) or 0) + 1, time.time_ns() // 1000)
        draft.run(NewsRow.insert(id=post, audience=_NOBODY, actor="", record=""))


def carry_over(current: Store, draft: Store) -> None:
    """Copy what a restore must not undo: the running agents, what they have heard, drafts and redactions."""
    with draft.writing():
        draft.run(DraftRow.delete())
        for table in (AgentRow, HostSessionRow, DeliveryRow, MentionRow, DraftRow):
            copy_table(current, draft, table, "REPLACE")
        draft.run(KnownRow.delete())  # the backup's records may say something else
        copy_table(current, draft, LeaseRow, "INSERT OR IGNORE")
    # Also of records that the draft lacks, which a sync or an import may bring back.
    journal.receive(draft, redaction.lines(current))

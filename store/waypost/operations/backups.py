"""Making a backup, and putting one back."""

import os
import sqlite3
import time
from contextlib import closing, suppress
from datetime import datetime

from waypost.db import audit, journal, location, redaction, replacement, schema
from waypost.db.call import Call
from waypost.db.store import Store
from waypost.errors import BadInput, NoStore, NotFound, Refused, StoreDamaged, StoreError
from waypost.hints import Hint
from waypost.util.frozen import Frozen
from waypost.util.times import to_datetime

_NOBODY = " "  # no agent can have this name


class Backup(Frozen):
    path: str
    made_at: datetime
    bytes: int


class Restored(Frozen):
    """`previous` holds what was replaced: a backup, or with `was_damaged` the file as it was."""

    path: str
    events: int
    previous: str | None
    was_damaged: bool


def store_folder(cwd: str, *, must_exist: bool = True) -> str:
    """The store's folder, found without opening the store. One that has lost its database still counts."""
    folder, exists = location.find(cwd, os.environ.get("WAYPOST_DIR"))
    if must_exist and not (exists or os.path.exists(os.path.join(folder, location.LOCK))):
        raise NoStore(f"There is no Waypost store for {cwd}.", Hint("make one", "init"))
    return folder


def back_up(call: Call, target: str | None = None) -> Backup:
    """Into the store's own backups folder, or to `target`: a new file, or a folder."""
    path = target and os.path.abspath(os.path.join(call.cwd, os.path.expanduser(target)))
    if path and os.path.isdir(path):
        path = os.path.join(path, schema.backup_name("manual"))
    if path and os.path.lexists(path):
        raise Refused(f"{path} already exists. Name a new file, or a folder.")
    if path and not os.access(os.path.dirname(path), os.W_OK):
        raise BadInput(f"Cannot write in {os.path.dirname(path)}. Name a file in a folder of yours.")
    with call.store.reading():
        if audit.file_faults(call.store):
            raise StoreDamaged("The store is damaged, so a backup of it would be too. Run `waypost doctor`.")
        return _described(schema.back_up(call.store, "manual", path))


def listed(folder: str) -> list[Backup]:
    """Newest first."""
    backups = os.path.join(folder, location.BACKUPS)
    with Store(folder).explaining_failures():
        names = os.listdir(backups) if os.path.isdir(backups) else []
        found = [_described(os.path.join(backups, name)) for name in names if name.endswith(".db")]
    return sorted(found, key=lambda one: one.made_at, reverse=True)


def restore(folder: str, name: str) -> Restored:
    """`name` is a path, or a file of the backups folder. Sync's ledger returns with the journal it counts."""
    path = _find(folder, name)
    with replacement.workshop(folder) as workshop, closing(_checked_copy(path, workshop)) as draft:
        _keep_news_rising(draft)
        is_sound = _is_sound(folder)  # slow, so before the lock
        with Store(folder).lock():
            previous = _keep_current(folder, draft, is_sound=is_sound)
            with draft.writing():
                # What they were told may no longer hold.
                draft.sql("UPDATE agents SET owes_briefing = 1")
            redaction.purge_if_due(draft)
            (events,) = draft.sql("SELECT count(*) FROM events").fetchone()
            if is_sound:
                replacement.overwrite(folder, draft)
            else:
                previous = replacement.swap(folder, draft)
    location.announce(folder)
    return Restored(path=path, events=events, previous=previous, was_damaged=bool(previous) and not is_sound)


def _described(path: str) -> Backup:
    status = os.stat(path)
    return Backup(path=path, made_at=to_datetime(int(status.st_mtime * 1000)), bytes=status.st_size)


def _find(folder: str, name: str) -> str:
    for path in (os.path.abspath(os.path.expanduser(name)), os.path.join(folder, location.BACKUPS, name)):
        if os.path.isfile(path):
            return path
    raise NotFound(f"There is no backup {name}. `waypost restore` lists them.")


def _checked_copy(path: str, workshop: str) -> Store:
    """The backup as a store of the current schema. The backup itself stays as it is."""
    try:
        source = Store(os.path.dirname(path), file_name=os.path.basename(path))
        with closing(source), source.explaining_failures():
            schema.check_version(source)
            with closing(sqlite3.connect(os.path.join(workshop, location.DATABASE))) as copy:
                source.database.connection().backup(copy)
                copy.execute("PRAGMA journal_mode = WAL").fetchone()
        draft = schema.open_store(workshop)
        with closing(draft), draft.reading():
            tables = {name for (name,) in draft.sql("SELECT name FROM sqlite_master")}
            if "local_values" not in tables or audit.file_faults(draft) or audit.unreadable_events(draft):
                raise StoreDamaged
    except StoreDamaged:
        raise BadInput(
            f"{path} is damaged or is no Waypost backup; nothing was changed. Choose another, "
            "or for an export use `waypost import`."
        ) from None
    return draft


def _keep_news_rising(draft: Store) -> None:
    """A reply under way will mark the replaced store's posts as heard, so no new post may reuse their ids."""
    with draft.writing():
        draft.sql(
            "INSERT INTO news SELECT max(coalesce(max(id), 0) + 1, ?), ?, '', '', NULL FROM news",
            *(time.time_ns() // 1000, _NOBODY),
        )


def _is_sound(folder: str) -> bool:
    with closing(Store(folder)) as current, suppress(StoreDamaged):
        if current.is_gone():
            return False
        with current.reading():
            schema.check_version(current)
            return not (audit.file_faults(current) or audit.unreadable_events(current))
    return False


def _keep_current(folder: str, draft: Store, *, is_sound: bool) -> str | None:
    """Carry over what a restore must not undo, as far as it reads, and back up a sound store."""
    with closing(Store(folder)) as current:
        with suppress(StoreDamaged if is_sound else StoreError), current.reading():
            if schema.check_version(current) == schema.current_version():
                _carry_over(current, draft)
        return schema.back_up(current, "before-restore") if is_sound else None


def _carry_over(current: Store, draft: Store) -> None:
    """Who the running agents are and what they have heard, and every redaction."""
    with draft.writing():
        for table in ("agents", "host_sessions", "deliveries"):
            replacement.copy_table(current, draft, table, "REPLACE")
        replacement.copy_table(current, draft, "leases", "INSERT OR IGNORE")
    known = "SELECT 1 FROM events WHERE record = ? AND kind = ?"
    lines = [
        line for kind, record, line in redaction.events(current) if draft.sql(known, record, kind).fetchall()
    ]
    journal.receive(draft, lines)

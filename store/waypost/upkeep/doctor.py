"""What is wrong with a store, and what to do about it. It reads one snapshot and takes no lock."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import Literal

from waypost.db import audit, redaction, schema
from waypost.db.store import Store
from waypost.errors import NoStore, StoreDamaged, StoreError
from waypost.util.frozen import Frozen
from waypost.util.text import counted, one_line

_FIX = "Run `waypost doctor --fix`."
_RESTORE = "`waypost restore` lists the backups to put back."


class Check(Frozen):
    """Unless the state is `ok`, the message has the fix."""

    subject: str
    state: Literal["ok", "todo", "broken"]
    message: str


def examine(folder: str) -> list[Check]:
    """It stops at a fault that would make the later checks meaningless."""
    try:
        with closing(schema.open_store(folder)) as store, store.reading():
            return list(_checks(store))
    except NoStore:
        return [_broken("file", f"The database in {folder} is missing. {_RESTORE}")]
    except StoreDamaged as error:
        return [_damaged(folder, str(error.__cause__))]
    except StoreError as error:
        return [_broken("file", error.message)]


def _checks(store: Store) -> Iterator[Check]:
    if faults := audit.file_faults(store):
        yield _damaged(store.folder, faults[0].splitlines()[-1])
        return
    yield _ok("file", f"The database in {store.folder} is sound.")
    if unreadable := audit.unreadable_events(store):
        count = counted(len(unreadable), "event")
        yield _broken("journal", f"Cannot read {count} of the journal: {_some(unreadable)}. {_RESTORE}")
        return
    (events,) = store.sql("SELECT count(*) FROM events").fetchone()
    yield _ok("journal", f"The journal reads: {counted(events, 'event')}.")
    if missing := audit.missing_tables(store):
        yield _broken("tables", f"Tables are missing: {_some(missing)}. {_FIX}")
        return
    drift = audit.drift(store)
    if drift.rows:
        yield _broken("tables", f"The tables differ from the journal in {_records(drift.rows)}. {_FIX}")
    else:
        yield _ok("tables", f"The tables match the journal: {counted(drift.records, 'record')}.")
    if drift.entries:
        yield _broken("search", f"The search index is wrong for {_records(drift.entries)}. {_FIX}")
    elif audit.broken_corpora(store):
        yield _broken("search", f"The search index is damaged. {_FIX}")
    else:
        yield _ok("search", "The search index matches the journal.")
    if redaction.is_purge_due(store):
        yield _broken("redaction", f"Redacted text may still lie in the database's files. {_FIX}")


def _damaged(folder: str, cause: str) -> Check:
    return _broken(
        "file",
        f"The database in {folder} is damaged ({one_line(cause, 100)}). "
        f"`waypost doctor --fix` saves it if its journal still reads; otherwise {_RESTORE}",
    )


def _records(keys: set[audit.Key]) -> str:
    return f"{counted(len(keys), 'record')}: {_some(record for _, record in keys)}"


def _some(names: Iterable[str]) -> str:
    ordered = sorted(map(str, names))
    return ", ".join(one_line(name, 60) for name in ordered[:3]) + " and more" * (len(ordered) > 3)


def _ok(subject: str, message: str) -> Check:
    return Check(subject=subject, state="ok", message=message)


def _broken(subject: str, message: str) -> Check:
    return Check(subject=subject, state="broken", message=message)

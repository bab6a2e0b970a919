"""Making a store match its journal again. No event changes, so it is safe to kill and to repeat."""

from contextlib import closing

from waypost.db import audit, journal, location, redaction, schema, search_index
from waypost.db.local import LOCAL_TABLES
from waypost.db.store import Store
from waypost.errors import StoreDamaged, StoreError
from waypost.upkeep import database_file


def fix(folder: str, progress: journal.Progress | None = None) -> str | None:
    """Returns where a damaged file was put aside, if there was one."""
    try:
        with closing(schema.open_store(folder)) as store, store.in_bulk():
            _mend(store, progress)
    except StoreDamaged:
        return _salvage(folder, progress)
    return None


def _mend(store: Store, progress: journal.Progress | None) -> None:
    with store.reading():
        if audit.file_faults(store):
            raise StoreDamaged
        _require_journal(store)
        missing = audit.missing_tables(store)
    if missing:
        with store.writing():
            schema.create_missing(store, with_search=any(name.startswith("search_") for name in missing))
    with store.reading():
        corpora, entries = audit.broken_corpora(store), audit.drift(store).entries
    for corpus in corpora:
        with store.writing():
            search_index.reindex(store, corpus)
    journal.rebuild(store, progress, reindexing=entries)
    redaction.purge_if_due(store)


def _salvage(folder: str, progress: journal.Progress | None) -> str | None:
    """Move the journal to a new file. Writers wait, since what they wrote to the old one would be lost."""
    with database_file.workshop(folder) as workshop, closing(Store(folder)) as old, old.lock():
        schema.create(workshop)
        with closing(schema.open_store(workshop)) as draft:
            try:
                with draft.writing(), old.reading():
                    if schema.check_version(old) != schema.current_version():
                        raise StoreDamaged
                    for table in LOCAL_TABLES:
                        database_file.copy_table(old, draft, table._meta.table_name)
            except StoreDamaged:
                raise _beyond_repair() from None
            _require_journal(draft)
            journal.rebuild(draft, progress)
            old.close()
            aside = database_file.swap(folder, draft)
    location.announce(folder)
    return aside


def _require_journal(store: Store) -> None:
    if audit.unreadable_events(store):
        raise _beyond_repair()


def _beyond_repair() -> StoreError:
    return StoreError(
        "The journal itself is damaged, so nothing can be rebuilt from it. "
        "`waypost restore` lists the backups to put back."
    )

"""Joining the two stores that 0.1.0 could make for a bare repository and its worktrees."""

import os
from contextlib import closing

from waypost.db import journal, location, schema
from waypost.db.events import random_id
from waypost.db.local import EventRow
from waypost.db.store import Store


def absorb(store: Store, folder: str) -> None:
    """Take in the journal of the store in `folder`, then keep that folder among the backups.

    It is safe to kill and to repeat, since an event that is already there is skipped.
    """
    with closing(schema.open_store(folder)) as other, other.lock():
        with other.reading():
            found = other.tuples(EventRow.select(EventRow.line).order_by(EventRow.seq))
            journal.receive(store, (line for (line,) in found))
        backups = os.path.join(store.folder, location.BACKUPS)
        with store.explaining_failures():
            os.makedirs(backups, exist_ok=True)
            os.rename(folder, os.path.join(backups, f"second-store-{random_id(6)}"))

"""Which of this store's events the hub is known to have, and how far the store has read the hub's journal.

It lives in the database, so a restored store gets back the ledger that fits its journal.
"""

from collections.abc import Iterable
from typing import Any

from waypost.db import journal
from waypost.db.store import Store
from waypost.exchange.sync import ledger as places
from waypost.exchange.sync.ledger import Ledger, Span

_PLACE = ":team"  # no git remote can have this name
_CURSOR = "team.cursor"
_SKIPPED = "team.skipped"
_MOST_SKIPPED = 5


def cursor(store: Store) -> Any:
    """The hub's cursor up to which every sound event is here, as JSON holds it. None at first."""
    with store.reading():
        return store.local_value(_CURSOR)


def gaps(store: Store) -> list[Span]:
    """The spans of the journal that the hub may lack."""
    with store.reading():
        return places.load(store, _PLACE).gaps(journal.last_seq(store))


def unsent(store: Store) -> int:
    """How many events the hub may lack."""
    return places.size(gaps(store))


def advance(store: Store, to: object, seqs: Iterable[int]) -> None:
    """Move the cursor, and note the places in the journal of events that the hub has."""
    with store.writing(durable=False):  # if it is lost, the same events only travel again
        places.save(store, _PLACE, places.load(store, _PLACE).carrying((seq, seq) for seq in seqs))
        store.set_local_value(_CURSOR, to)


def pass_over(store: Store, span: Span) -> None:
    """Note that these places in the journal hold nothing to send."""
    with store.writing(durable=False):
        places.save(store, _PLACE, places.load(store, _PLACE).carrying([span]))


def forget(store: Store) -> None:
    """Assume nothing of the hub, so that the next exchange compares the two journals whole."""
    with store.writing():
        places.save(store, _PLACE, Ledger())
        store.set_local_value(_CURSOR, None)
        store.set_local_value(_SKIPPED, [])


def skipped(store: Store) -> list[str]:
    """A line for each of the latest malformed events that were passed over."""
    with store.reading():
        return list(store.local_value(_SKIPPED, []))


def note_skipped(store: Store, lines: list[str]) -> None:
    """Keep these lines, and drop the oldest."""
    with store.writing(durable=False):
        store.set_local_value(_SKIPPED, [*dict.fromkeys([*skipped(store), *lines])][-_MOST_SKIPPED:])
        store.mark_changed()

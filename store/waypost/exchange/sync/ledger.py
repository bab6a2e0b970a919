"""What this store knows of each place that it syncs with. It is local, and needs no git to read."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from waypost.db.call import Call
from waypost.db.store import Store

LOCAL = ""  # the branch in this repository, as against a remote's

_LAST = "sync.last"
_PAGE = 1000

Span = tuple[int, int]


class Ledger(NamedTuple):
    """Every sound event at the commit `tip` is in the store, and `carried` are their places in the journal.

    Places and not a high-water mark, so that what was received is never sent back.
    """

    tip: str | None = None
    carried: tuple[Span, ...] = ()

    def carrying(self, spans: Iterable[Span]) -> "Ledger":
        joined: list[Span] = []
        for first, last in sorted([*self.carried, *spans]):
            if joined and first <= joined[-1][1] + 1:
                joined[-1] = (joined[-1][0], max(last, joined[-1][1]))
            else:
                joined.append((first, last))
        return self._replace(carried=tuple(joined))

    def gaps(self, last_seq: int) -> list[Span]:
        firsts = [1, *(last + 1 for _, last in self.carried)]
        lasts = [*(first - 1 for first, _ in self.carried), last_seq]
        return [(first, last) for first, last in zip(firsts, lasts, strict=True) if first <= last]


def size(spans: Iterable[Span]) -> int:
    return sum(last - first + 1 for first, last in spans)


def load(store: Store, place: str) -> Ledger:
    with store.reading():
        tip, carried = store.local_value(f"sync.ledger.{place}", (None, ()))
    return Ledger(tip, tuple((first, last) for first, last in carried))


def save(store: Store, place: str, ledger: Ledger) -> None:
    with store.writing():
        store.set_local_value(f"sync.ledger.{place}", ledger)


def note_sync(call: Call, place: str) -> None:
    with call.writing():
        call.store.set_local_value(_LAST, (place, call.now))
        call.store.mark_changed()


def places_of(store: Store, event_ids: Iterable[str]) -> list[Span]:
    with store.reading():
        found = (store.sql("SELECT seq FROM events WHERE id = ?", one).fetchone() for one in event_ids)
        return [(row[0], row[0]) for row in found if row]


def lines_in(store: Store, spans: Iterable[Span]) -> Iterator[str]:
    for first, last in spans:
        for start in range(first, last + 1, _PAGE):
            with store.reading():
                page = store.sql(
                    "SELECT line FROM events WHERE seq BETWEEN ? AND ? ORDER BY seq",
                    *(start, min(start + _PAGE - 1, last)),
                ).fetchall()
            yield from (line for (line,) in page)

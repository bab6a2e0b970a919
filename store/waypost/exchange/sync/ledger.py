"""Which events the branch holds at each place that this store syncs with, and reading those it has gained."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from waypost.db import journal
from waypost.db.call import Call, reading
from waypost.db.events import FORMAT, IMPORT
from waypost.db.local import EventRow
from waypost.db.store import Store
from waypost.exchange import ingest
from waypost.exchange.sync import segments
from waypost.exchange.sync.git import Branch
from waypost.exchange.sync.remote import Remote
from waypost.results.sync import SyncStatus
from waypost.util.times import to_datetime

LOCAL = ""  # the branch in this repository, as against a remote's

LAST_SYNC = "sync.last"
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
        """The spans of the journal that the branch lacks."""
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
    """Record when the last sync ended, and with which place."""
    with call.writing():
        call.store.set_local_value(LAST_SYNC, (place, call.now))
        call.store.mark_changed()


def lines_in(store: Store, spans: Iterable[Span]) -> Iterator[str]:
    for first, last in spans:
        for start in range(first, last + 1, _PAGE):
            within = EventRow.seq.between(start, min(start + _PAGE - 1, last))
            with store.reading():
                page = store.scalars(EventRow.select(EventRow.line).where(within).order_by(EventRow.seq))
            yield from page


class Receiver:
    """Reads commits of the branch into the store, and counts what they brought."""

    def __init__(self, call: Call, branch: Branch, progress: journal.Progress | None) -> None:
        self._call = call
        self._branch = branch
        self._progress = progress
        self.events = 0
        self.newer = 0
        self._arrivals = Ledger()  # the places of the new events
        self.machines: Counter[str] = Counter()
        self.damaged: dict[str, str] = {}
        self.was_rewritten = False

    def catch_up(self, tip: str | None, remote: Remote | None = None) -> Ledger:
        """Take in what is new at `tip`. The ledger is saved last, so a killed sync reads it again."""
        place = remote.name if remote else LOCAL
        before = known = load(self._call.store, place)
        if tip == known.tip:
            return known
        if tip is None:
            known = Ledger()
        else:
            self._branch.require_ours(tip, f"at {remote.name}" if remote else "here")
            blobs, is_whole = self._branch.difference(known.tip, tip)
            if remote and blobs:
                remote.fetch_blobs(blobs.values())
            known = self._read(blobs, Ledger(tip, () if is_whole else known.carried))
        self.was_rewritten |= remote is not None and known.carrying(before.carried) != known
        save(self._call.store, place, known)
        return known

    def records(self) -> dict[str, int]:
        """By kind, how many records the new events are about."""
        with self._call.store.reading():
            return journal.count_records(self._call.store, self._arrivals.carried)

    def _read(self, blobs: dict[str, str], known: Ledger) -> Ledger:
        report, earlier = self._progress, self.events
        places: list[Span] = []

        def lines() -> Iterator[str]:
            for path, content in self._branch.contents(blobs):
                sound, fault = segments.read(path, content)
                if fault:
                    self.damaged[path] = fault
                yield from sound.values()

        def count(step: journal.Step) -> None:
            nonlocal known
            places.extend([*step.spans(), *((seq, seq) for seq in step.known)])
            if len(places) > len(known.carried):  # joining them takes as long as both lists are
                known = known.carrying(places)
                places.clear()
            self._arrivals = self._arrivals.carrying(step.spans())
            self.events += len(step.new)
            self.newer += sum(event.v > FORMAT for event in step.new)
            self.machines.update(event.origin for event in step.new if event.actor_kind != IMPORT)

        if blobs:
            ingest.take(self._call, lines(), report and (lambda done: report(earlier + done)), count)
        return known.carrying(places)


@reading
def status(call: Call) -> SyncStatus:
    """When this store last synced, and how many events it has not sent. It runs no git."""
    place, at = call.store.local_value(LAST_SYNC, (LOCAL, None))
    return SyncStatus(
        remote=place or None,
        synced_at=None if at is None else to_datetime(at),
        unsent=size(load(call.store, place).gaps(journal.last_seq(call.store))),
    )

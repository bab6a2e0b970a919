"""Making a store's journal and its hub's the same, in steps that can stop anywhere and resume.

An event counts as sent only once the cursor has passed it. So a hub that loses it has also lost the
cursor's place, which the next fetch notices.
"""

import time
from collections.abc import Callable, Iterable
from typing import NamedTuple

from waypost.db.call import Call, Caller
from waypost.db.hub.connection import Hub
from waypost.db.hub.errors import HubRewound
from waypost.db.hub.values import READER, Cursor, Fetched, position
from waypost.db.local import EventRow
from waypost.db.rows import among
from waypost.db.store import Store
from waypost.errors import BadInput
from waypost.exchange import envelope, ingest
from waypost.exchange.sync.ledger import Span, size
from waypost.team import ledger
from waypost.util.text import one_line

Progress = Callable[[str, int, int], None]  # the stage, how much of it is done, and out of how much or 0

# A step is short, so that leases are renewed and claims are answered during a long transfer.
BATCH = 500
_BATCHES_ALONE = 8  # in one step, where the transfer is all that the process does
_BATCH_BYTES = 4 << 20


class Exchanged(NamedTuple):
    sent: int
    received: int


def exchange(store: Store, hub: Hub, progress: Progress | None = None) -> Exchanged:
    """Take all that the store lacks, then send all that the hub lacks, unless the role only reads."""
    transfer = Transfer(store, hub, progress, _BATCHES_ALONE)
    transfer.may_send = hub.access != READER
    with store.in_bulk():
        while transfer.step():
            pass
    return Exchanged(transfer.sent, transfer.received)


class Transfer:
    """The exchange over one connection."""

    def __init__(self, store: Store, hub: Hub, progress: Progress | None = None, batches: int = 1) -> None:
        self._most = batches * BATCH
        self._store = store
        self._hub = hub
        self._progress = progress or (lambda _stage, _done, _total: None)
        # Nothing goes up before then: the hub may have it already, or may know that it was redacted.
        self._has_caught_up = False
        self._on_their_way: list[str] = []
        self._sent_to: Cursor | None = None
        self.is_behind = True  # set it when the hub may have something new
        self.is_settled = False  # the journals were the same, and nothing long has arrived since
        self.may_send = True
        self.sent = 0
        self.received = 0

    def step(self) -> bool:
        """Make one call to the hub. False if there was no need, since both have everything."""
        is_free = self.may_send and self._has_caught_up and not self._on_their_way
        if is_free and (gaps := ledger.gaps(self._store)):
            self._send(gaps)
        elif self.is_behind:
            self._fetch()
        else:
            self.is_settled = True
            return False
        return True

    def rewind(self) -> None:
        """Compare the two journals from the start, since the hub has lost events."""
        ledger.forget(self._store)
        self._has_caught_up, self._on_their_way = False, []
        self.is_behind, self.is_settled = True, False

    def _send(self, gaps: list[Span]) -> None:
        batch = _batch(self._store, gaps, self._most)
        if not batch:  # a repair has left these places empty
            ledger.pass_over(self._store, gaps[0])
            return
        self._sent_to = self._hub.send(batch.values())
        self._on_their_way, self.is_behind = list(batch), True
        self._progress("Sent", self.sent + len(batch), self.sent + size(gaps))
        self.sent += len(batch)

    def _fetch(self) -> None:
        since = ledger.cursor(self._store)
        try:
            fetched = self._hub.fetch(since, self._most)
        except HubRewound:
            self.rewind()
            return
        # What the hub had already, or no longer keeps, does not come back.
        is_past = position(fetched.cursor) >= position(self._sent_to)
        self.received += take(self._store, since, fetched, self._on_their_way if is_past else ())
        if fetched.lines and not self._on_their_way:
            self._progress("Received", position(fetched.cursor), fetched.total)
        if is_past or fetched.is_all:
            self._on_their_way = []
        if fetched.is_all:
            self._has_caught_up, self.is_behind = True, False
        else:
            self.is_settled = False


def take(store: Store, since: Cursor | None, fetched: Fetched, also_there: Iterable[str] = ()) -> int:
    """Add what was fetched after the ledger's cursor `since`, and move that. Returns how many were new.

    `also_there` are the ids of other events that the hub had by then.
    """
    lines = _sound(store, fetched)
    ids = {*lines, *also_there}
    if not ids and position(fetched.cursor) == position(since):
        return 0
    with store.reading():
        known = set(store.scalars(EventRow.select(EventRow.id).where(among(EventRow.id, lines))))
    if new := [line for event, line in lines.items() if event not in known]:
        ingest.take(Call(store, Caller("waypost"), store.folder, time.time), new)
    with store.writing(durable=False):
        seqs = store.scalars(EventRow.select(EventRow.seq).where(among(EventRow.id, ids)))
        # Otherwise the store was restored meanwhile, and its own ledger is the right one.
        if len(seqs) == len(ids) and ledger.cursor(store) == since:
            ledger.advance(store, fetched.cursor, seqs)
    return len(new)


def _sound(store: Store, fetched: Fetched) -> dict[str, str]:
    """The lines that are events, by id. Each of the others gets a line in the ledger."""
    lines, faults = {}, []
    for line in fetched.lines:
        try:
            # JSON may have line breaks between its values, and an export or a segment would break there.
            lines[envelope.check(line)] = line.replace("\r", " ").replace("\n", " ").strip()
        except BadInput as error:
            faults.append(
                f"The hub's event `{one_line(line, 40)}` was skipped: {error.cause} Nothing else is lost. "
                "Ask whoever sent it to upgrade Waypost and write it again."
            )
    if faults:
        ledger.note_skipped(store, faults)
    return lines


def _batch(store: Store, gaps: list[Span], most: int) -> dict[str, str]:
    """The first unsent lines, by id. They are read just before they go, so redacted text is blank."""
    batch: dict[str, str] = {}
    room = _BATCH_BYTES
    with store.reading():
        for first, last in gaps:
            rows = EventRow.select(EventRow.id, EventRow.line).where(EventRow.seq.between(first, last))
            for event, line in store.tuples(rows.order_by(EventRow.seq).limit(most - len(batch))):
                batch[event] = line
                if (room := room - len(line)) <= 0 or len(batch) == most:
                    return batch
    return batch

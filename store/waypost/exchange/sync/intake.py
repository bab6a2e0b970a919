"""Reading a commit of the branch into the store, and counting what it brought."""

from collections import Counter, defaultdict

from waypost.db import journal
from waypost.db.call import Call
from waypost.db.events import FORMAT, IMPORT
from waypost.exchange import ingest
from waypost.exchange.sync import ledger, segments
from waypost.exchange.sync.branch import Branch
from waypost.exchange.sync.ledger import Ledger
from waypost.exchange.sync.remote import Remote

_LINES_AT_ONCE = 20_000


class Intake:
    def __init__(self, call: Call, branch: Branch, progress: journal.Progress | None) -> None:
        self._call = call
        self._branch = branch
        self._progress = progress
        self.events = 0
        self.newer = 0
        self.records: dict[str, set[str]] = defaultdict(set)
        self.machines: Counter[str] = Counter()
        self.damaged: dict[str, str] = {}
        self.was_rewritten = False

    def catch_up(self, tip: str | None, remote: Remote | None = None) -> Ledger:
        """The ledger is saved last, so a sync that is killed reads the same segments again."""
        place = remote.name if remote else ledger.LOCAL
        before = known = ledger.load(self._call.store, place)
        if tip == known.tip:
            return known
        if tip is None:
            known = Ledger()
        else:
            self._branch.require_ours(tip, f"at {remote.name}" if remote else "here")
            difference = self._branch.difference(known.tip, tip)
            if remote and difference.to_read:
                remote.fetch_blobs(difference.to_read.values())
            known = self._read(difference.to_read, Ledger(tip, () if difference.is_whole else known.carried))
        self.was_rewritten |= remote is not None and known.carrying(before.carried) != known
        ledger.save(self._call.store, place, known)
        return known

    def _read(self, blobs: dict[str, str], known: Ledger) -> Ledger:
        waiting: dict[str, str] = {}
        for count, (path, content) in enumerate(self._branch.contents(blobs) if blobs else (), 1):
            reading = segments.read(path, content)
            waiting |= reading.lines
            if reading.fault:
                self.damaged[path] = reading.fault
            if len(waiting) >= _LINES_AT_ONCE or count == len(blobs):
                self._take(list(waiting.values()))
                known = known.carrying(ledger.places_of(self._call.store, waiting))
                waiting.clear()
        return known

    def _take(self, lines: list[str]) -> None:
        report, earlier = self._progress, self.events
        for event in ingest.take(self._call, lines, report and (lambda done: report(earlier + done))):
            self.events += 1
            self.newer += event.v > FORMAT
            self.records[event.kind].add(event.record)
            if event.actor_kind != IMPORT:
                self.machines[event.origin] += 1

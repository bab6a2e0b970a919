"""Which decision each record already is in the store, even when its file has been renamed."""

import os
from collections import defaultdict
from collections.abc import Callable, Mapping
from difflib import SequenceMatcher
from itertools import count
from pathlib import Path, PurePosixPath
from typing import Any

from waypost.db import journal
from waypost.db.call import Call
from waypost.db.events import ID_PREFIX, IMPORT, Event, derived_id
from waypost.db.merge import standing
from waypost.db.tables import DecisionRow
from waypost.exchange import markdown_file
from waypost.exchange.adr import NAME, NUMBERED
from waypost.exchange.adr.record import Record
from waypost.system import gitdir
from waypost.util.times import SECOND

_READ = ("choice", "why", "rejected", "extra", "supersedes", "withdrawn", "reason", "created_at")
_TELLING_LENGTH = 60  # a shorter reason could be that of two records


class Earlier:
    """What earlier imports said of these records. `ids` has each one's decision."""

    def __init__(self, call: Call, records: list[Record]) -> None:
        self._names = {one: markdown_file.name_of(one.path) for one in records}
        self._snapshots = _snapshots(call)
        last = {decision: events[-1] for decision, events in self._snapshots.items()}
        by_file = {_file(event): decision for decision, event in last.items()}
        self.ids = {one: by_file[name] for one, name in self._names.items() if name in by_file}
        tops = {Path(gitdir.find_worktree(call.cwd) or call.cwd), *map(self._top, records)}
        gone = [e for e in last.values() if not any(os.path.lexists(top / _file(e)) for top in tops)]
        for is_same in (_same_title_and_text, _same_title, _same_text, _same_number):
            self._pair(is_same, [event for event in gone if event.record not in self.ids.values()])
        for one in (one for one in records if one not in self.ids):
            # A new file can take the name that a renamed one had.
            names = (self._names[one] + "+" * more for more in count())
            ids = (ID_PREFIX + derived_id(NAME, name, length=10) for name in names)
            self.ids[one] = next(new for new in ids if new not in self._snapshots)

    def has(self, one: Record) -> bool:
        return self.ids[one] in self._snapshots

    def former_name(self, one: Record) -> str | None:
        """The name at the last import, if that was another."""
        name = _file(self._snapshots[self.ids[one]][-1]) if self.has(one) else None
        return name if name != self._names[one] else None

    def time_for(self, one: Record, fields: Mapping[str, Any]) -> int:
        """The file's time, or just after the last import if the record changed and the time did not.

        A rename does that, and so does an answer, an edited neighbour or a better reading.
        """
        at = markdown_file.changed_at(one.path)
        if not self.has(one):
            return at
        *_, last = snapshots = self._snapshots[self.ids[one]]
        if all(last.fields.get(key) == fields.get(key) for key in _READ):
            return max(at, last.at)
        is_older_copy = at <= last.at - SECOND and self._names[one] in map(_file, snapshots)
        return at if is_older_copy else max(at, last.at + 1)

    def _top(self, one: Record) -> Path:
        return Path(os.path.realpath(one.path)).parents[self._names[one].count("/")]

    def _pair(self, is_same: Callable[[Record, Event], bool], gone: list[Event]) -> None:
        """Match new files to those that are gone, where neither has a second match."""
        new = [one for one in self._names if one not in self.ids]
        pairs = [(one, event.record) for one in new for event in gone if is_same(one, event)]
        for one, decision in pairs:
            if sum(other is one or its == decision for other, its in pairs) == 1:
                self.ids[one] = decision


def _snapshots(call: Call) -> dict[str, list[Event]]:
    """What imports of decision records said, oldest first, by decision."""
    found = defaultdict(list)
    for decision in call.store.scalars(DecisionRow.select(DecisionRow.id).where(DecisionRow.author == NAME)):
        events = standing(journal.events_of(call.store, DecisionRow.kind, decision))
        for event in sorted(events, key=lambda event: event.sort_key):
            if event.actor_kind == IMPORT and _file(event):
                found[decision].append(event)
    return dict(found)


def _file(event: Event) -> str:
    extra = event.fields.get("extra")
    return str(extra.get("file", "")) if isinstance(extra, dict) else ""


def _text(event: Event) -> str:
    return str(event.fields.get("why")).rpartition("\nFull record: ")[0]


def _same_title_and_text(one: Record, event: Event) -> bool:
    return _same_title(one, event) and one.why == _text(event)


def _same_title(one: Record, event: Event) -> bool:
    return one.title == event.fields.get("choice")


def _same_text(one: Record, event: Event) -> bool:
    return len(one.why) >= _TELLING_LENGTH and one.why == _text(event)


def _same_number(one: Record, event: Event) -> bool:
    """A number can be used again for another decision, so most of the words must agree too."""
    new, old = NUMBERED.match(one.name), NUMBERED.match(PurePosixPath(_file(event)).name)
    if not (new and old and int(new[1]) == int(old[1])):
        return False
    before = f"{event.fields.get('choice')} {_text(event)}"
    return SequenceMatcher(None, f"{one.title} {one.why}".split(), before.split()).ratio() > 0.6

"""Lists as a screen reads them: a page at a time and counted only so far, so that length costs nothing.

A filter tries the first rows. If enough of them match, it reads on until it has a page. If few do, the
matches are rare, and an index finds them sooner.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from waypost.db import rows, shortlists
from waypost.db.call import Call
from waypost.db.rows import Listing
from waypost.db.tables import DecisionRow, MemoryRow, TaskRow
from waypost.views import listing
from waypost.views.listing import ListName
from waypost.work.filters import TaskFilter

# A list of up to this many rows is read whole by a filter, which then finds any part of a word.
SHORT = 2_000
TRIED, ENOUGH = 400, 8
# How far a list is counted at a time.
COUNTED_MATCHES = 100
_COUNTED, _COUNTED_TASKS = 1_000, 5_000
_TASK_LISTS = ("ready", "blocked", "unfinished", "all")
_INDEXED = (TaskRow, DecisionRow, MemoryRow)
_EVERY = 2**31 - 2


class Count(NamedTuple):
    """How many rows a list has, or with `has_more`, how many were counted before the count stopped."""

    number: int = 0
    has_more: bool = False

    def __str__(self) -> str:
        return f"{self.number:,}{'+' * self.has_more}"

    @classmethod
    def up_to(cls, most: int, found: int) -> "Count":
        return cls(min(found, most), found > most)

    @classmethod
    def of_all(cls, counts: Sequence["Count"]) -> "Count":
        return cls(sum(one.number for one in counts), any(one.has_more for one in counts))


def count_past(row: int, step: int) -> int:
    """Where to stop counting: at the first round number beyond the row."""
    return min((max(row, 0) // step + 1) * step, _EVERY)


class _Part(Protocol):
    def count(self, most: int = 0) -> int: ...

    def items(self, limit: int = 0, offset: int = 0) -> tuple[Any, ...]: ...

    def position(self, record: str) -> int | None: ...


class Rows:
    """One list under a typed filter. Use it within the snapshot that it was made in."""

    def __init__(self, call: Call, name: ListName, filter: str) -> None:
        wanted = TaskFilter.parse(filter)
        self._parts: Sequence[_Part] = listing.parts(call, name, wanted, _narrowed)
        self._step = _COUNTED_TASKS if name in _TASK_LISTS else _COUNTED
        if any(isinstance(part, _Matches) and not part.is_complete for part in self._parts):
            self._step = COUNTED_MATCHES

    def count(self, past: int = 0) -> Count:
        """The count, which stops somewhere past that row."""
        most = count_past(past, self._step)
        return Count.up_to(most, sum(part.count(most + 1) for part in self._parts))

    def items(self, limit: int, offset: int = 0) -> tuple[Any, ...]:
        found: list[Any] = []
        for part in self._parts:
            if len(found) < limit:
                found += part.items(limit - len(found), offset)
                offset = 0 if found else offset and max(offset - part.count(offset), 0)
        return tuple(found)

    def position(self, record: str) -> int | None:
        for place, part in enumerate(self._parts):
            if (found := part.position(record)) is not None:
                return found + sum(earlier.count() for earlier in self._parts[:place])
        return None


def _narrowed(whole: Listing[Any, Any], wanted: TaskFilter) -> Any:
    narrow = listing.filtered(whole, wanted)
    return whole if narrow is whole else _Matches(whole, narrow, wanted)


class _Matches:
    """The rows that pass a filter. It keeps the ids that it has found, so that no row is tested twice."""

    def __init__(self, whole: Listing[Any, Any], narrow: Listing[Any, Any], wanted: TaskFilter) -> None:
        self._narrow, self._table, self._store = narrow, whole.query.model, whole.call.store
        self._ids: list[str] = []
        self.is_complete = False
        words = (*wanted.words, *(wanted.labels if self._table is TaskRow else ()))
        if whole.count(SHORT + 1) <= SHORT:
            self._reach(_EVERY)
        elif self._table in _INDEXED and words:
            first = self._among(whole.first_ids(TRIED))
            if (
                len(first) < ENOUGH
                and (few := shortlists.records(self._store, self._table, words)) is not None
            ):
                self._ids, self.is_complete = self._among([*first, *few]), True

    def count(self, most: int = 0) -> int:
        self._reach(most or _EVERY)
        return len(self._ids)

    def items(self, limit: int = 0, offset: int = 0) -> tuple[Any, ...]:
        self._reach(offset + limit)
        ids, table = self._ids[offset : offset + limit], self._table
        found: dict[str, Any] = {
            row.id: row for row in self._store.rows(table.select().where(rows.among(table.id, ids)))
        }
        return tuple(self._narrow.build(self._narrow.call, [found[one] for one in ids]))

    def position(self, record: str) -> int | None:
        self._reach(1)
        if record in self._ids:
            return self._ids.index(record)
        return None if self.is_complete else self._narrow.position(record)

    def _reach(self, count: int) -> None:
        if not self.is_complete and len(self._ids) < count:
            most = max(count, COUNTED_MATCHES + 1)
            self._ids = self._narrow.first_ids(most)
            self.is_complete = len(self._ids) < most

    def _among(self, ids: Sequence[str]) -> list[str]:
        """Those that pass, in order. SQLite would walk the whole list to spare itself the sorting."""
        narrow, key = self._narrow, self._table.id
        found = self._store.tuples(narrow.query.select(narrow.order, key).where(rows.among(key, ids)))
        return [record for _, record in sorted(found, reverse=narrow.newest_first)]

"""Reads one list of several projects as a single list, in which each record knows its project."""

import heapq
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any, Generic, Protocol, TypeVar

from waypost.operations import lists, queries
from waypost.operations.lists import Count
from waypost.records import Stored
from waypost.results import InboxItem
from waypost_tui.live.refresh import Live
from waypost_tui.live.sources import Window, top_for
from waypost_tui.live.threads import StoreThreads

_ROWS_AT_A_TIME = 32


class Source(Protocol):
    store: StoreThreads
    live: Live


_Start = tuple[tuple[Any, ...], Count]  # a list's first records, and its count
Owner = TypeVar("Owner", bound=Source)


@dataclass(frozen=True)
class MergedWindow(Window, Generic[Owner]):
    """`owners` has the project of each record by the object's `id()`, since records' own ids can repeat."""

    owners: dict[int, tuple[Stored, Owner]]


class MergedList(Generic[Owner]):
    """Keeps the start of each project's list, and reads again only those of projects that have changed.

    Use it on the thread that reads every store.
    """

    def __init__(self) -> None:
        self._kept: dict[Owner, tuple[object, _Start]] = {}
        self._asked: tuple[queries.ListName, str, int] | None = None

    def window(
        self,
        projects: Sequence[Owner],
        within: Owner | None,
        *,
        name: queries.ListName,
        filter: str,
        top: int,
        height: int,
        margin: int,
        cursor: int,
        follow: str | None,
        reveal: bool,
    ) -> MergedWindow[Owner]:
        """As `fetch_window`, where the record to `follow` is `within` that project."""
        wanted = ((max(top, cursor) + height + margin) // _ROWS_AT_A_TIME + 1) * _ROWS_AT_A_TIME
        self._asked = name, filter, wanted
        pages = {one: self._page(one, name, filter, wanted) for one in projects}
        each = ([(record, one) for record in records] for one, (records, _) in pages.items())
        rows = list(islice(heapq.merge(*each, key=lambda row: _rank(row[0])), wanted))
        total, has_more = Count.of_all([count for _, count in pages.values()])
        found = next((at for at, (one, its) in enumerate(rows) if one.id == follow and its is within), None)
        if found is not None:
            top, cursor = top_for(found, top, height, cursor, reveal=reveal), found
        top, cursor = max(min(top, total - height), 0), max(min(cursor, total - 1), 0)
        return MergedWindow(
            tuple(record for record, _ in rows),
            0,
            total,
            cursor,
            top,
            rows[cursor][0] if cursor < len(rows) else None,
            {id(row[0]): row for row in rows},
            has_more=has_more,
        )

    def has_changed(self, project: Owner) -> bool:
        """Whether the project's part of the list differs from the last window's."""
        if not (self._asked and project in self._kept):
            return True
        return self._kept[project][1] != self._page(project, *self._asked)

    def _page(self, project: Owner, name: queries.ListName, filter: str, limit: int) -> _Start:
        asked = (project.live.refreshes, project.live.problem, name, filter, limit)
        if project not in self._kept or self._kept[project][0] != asked:
            page: _Start = (), Count()
            if not project.live.problem:
                # Its own refresh says what is wrong, and the others are listed.
                with suppress(Exception), project.store.session.snapshot() as reader:
                    rows = reader.run(lists.browse, name, filter)
                    page = rows.items(min(limit, (count := rows.count(limit)).number)), count
            self._kept[project] = asked, page
        return self._kept[project][1]


def _rank(record: Stored) -> tuple[object, ...]:
    """Which project's next record comes first. Each keeps its own order, and claims stay together."""
    if isinstance(record, InboxItem):
        return -record.waiting, not record.holds_work, record.informational, record.created_at
    return ()

"""Sorting and grouping a list of tasks, a page at a time.

No index serves these orders, since every write would pay for it. The groups are counted first, so that a
page sorts only the rows of the groups that are on it.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from peewee import Case, Tuple, fn

from waypost import limits
from waypost.db import rows
from waypost.db.call import Call
from waypost.db.conditions import unindexed
from waypost.db.tables import TaskRow
from waypost.records import Page
from waypost.util.frozen import Frozen
from waypost.util.text import fold
from waypost.work.filters import shown_status

# Work under way first, then what could be, then what is over.
_STATUSES = ("in_progress", "review", "open", "blocked", "deferred", "closed")
_HOLDER = fn.coalesce(TaskRow.holder, TaskRow.assignee, "")
# What each sort compares, least first. Ties keep the usual order.
_SORTS: dict[str, Callable[[Call], tuple[Any, ...]]] = {
    "rank": lambda _: (),
    "priority": lambda _: (TaskRow.priority,),
    "created": lambda _: (0 - TaskRow.born,),
    "updated": lambda _: (0 - TaskRow.version,),
    "title": lambda _: (fn.lower(TaskRow.title),),
    "type": lambda _: (TaskRow.type,),
    "status": lambda call: (Case(shown_status(call), [(one, n) for n, one in enumerate(_STATUSES)]),),
    "holder": lambda _: (_HOLDER == "", fn.lower(_HOLDER)),
    "id": lambda _: (unindexed(TaskRow.id),),
}
_GROUPS: dict[str, Callable[[Call], Any]] = {
    "parent": lambda _: fn.coalesce(TaskRow.parent, ""),
    "label": lambda _: fn.coalesce(TaskRow.labels, "[]").coerce(False),
    "type": lambda _: TaskRow.type,
    "status": shown_status,
    "holder": lambda _: _HOLDER,
}
SORTS, GROUPS = tuple(_SORTS), tuple(_GROUPS)


class Group(Frozen):
    """The tasks that have one parent, set of labels, type, status or holder."""

    title: str
    count: int
    values: tuple[str, ...]  # as stored; one set of labels can be stored in several orders


class Order(Frozen):
    """How a list of tasks is arranged. `rank` is the order in which work is offered."""

    sort: str = "rank"
    reverse: bool = False
    group: str | None = None


def checked(order: Order) -> Order:
    """The order, unless it names a sort or a grouping that there is not."""
    limits.one_of(order.sort, SORTS, "sort order")
    if order.group is not None:
        limits.one_of(order.group, GROUPS, "grouping")
    return order


class Ordered:
    """A listing of tasks in another order. It is paged like a `Listing`.

    `groups` spares counting them again, for a caller that has them from the same snapshot.
    """

    def __init__(
        self, listing: rows.Listing[Any, Any], order: Order, groups: Sequence[Group] | None = None
    ) -> None:
        self._listing, self._call, self._order = listing, listing.call, checked(order)
        own = unindexed(listing.order)
        usual = 0 - own if listing.newest_first else own
        self._keys = (*_SORTS[order.sort](self._call), usual, unindexed(TaskRow.id))
        self._value = _GROUPS[order.group](self._call) if order.group else None
        self.groups = self._count_groups() if groups is None and order.group else groups or ()

    def count(self) -> int:
        return sum(one.count for one in self.groups) if self._order.group else self._listing.count()

    def items(self, limit: int = 0, offset: int = 0) -> tuple[Any, ...]:
        rows.require_range(limit, offset)
        query = self._listing.query
        keys = [key.desc() if self._order.reverse else key for key in self._keys]
        if self._value is not None:
            shown, offset = self._groups_on_page(limit, offset)
            ranks = [(value, rank) for rank, one in enumerate(shown) for value in one.values]
            if not ranks:
                return ()
            query = query.where(rows.among(self._value, dict(ranks)))
            keys.insert(0, Case(self._value, ranks))
        store = self._call.store
        wanted = store.scalars(query.select(TaskRow.id).order_by(*keys).limit(limit or -1).offset(offset))
        found = {row.id: row for row in store.rows(TaskRow.select().where(rows.among(TaskRow.id, wanted)))}
        return tuple(self._listing.build(self._call, [found[task] for task in wanted]))

    def page(self, limit: int = 0, offset: int = 0) -> Page[Any]:
        return Page(self.items(limit, offset), self.count())

    def position(self, record: str) -> int | None:
        query, before = self._listing.query, 0
        columns = (*self._keys, *([] if self._value is None else [self._value]))
        found = [*self._call.store.tuples(query.select(*columns).where(TaskRow.id == record))]
        if not found:
            return None
        if self._value is not None:
            place = next(place for place, one in enumerate(self.groups) if found[0][-1] in one.values)
            before = sum(one.count for one in self.groups[:place])
            query = query.where(rows.among(self._value, self.groups[place].values))
        key, own = Tuple(*self._keys), Tuple(*found[0][: len(self._keys)])
        return before + self._call.store.count(query.where(key > own if self._order.reverse else key < own))

    def _groups_on_page(self, limit: int, offset: int) -> tuple[list[Group], int]:
        """The groups that a page touches, and its offset among their rows."""
        shown, start, skipped = [], 0, 0
        for one in self.groups:
            if start + one.count <= offset:
                skipped += one.count
            elif not limit or start < offset + limit:
                shown.append(one)
            start += one.count
        return shown, offset - skipped

    def _count_groups(self) -> Sequence[Group]:
        store, by = self._call.store, self._order.group
        counts = dict(store.tuples(self._listing.query.select(self._value, fn.count()).group_by(self._value)))
        titles: dict[str, str] = {}
        if by == "parent":
            parents = TaskRow.select(TaskRow.id, TaskRow.title).where(rows.among(TaskRow.id, counts))
            titles = dict(store.tuples(parents))
        alike: dict[str, list[str]] = defaultdict(list)
        for value in counts:
            alike[", ".join(sorted(json.loads(value))) if by == "label" else value].append(value)

        def place(name: str) -> tuple[int, str, str]:
            return _STATUSES.index(name) if by == "status" else not name, fold(titles.get(name, name)), name

        return [
            Group(
                title=name.replace("_", " ") if by == "status" else titles.get(name, name) or f"No {by}",
                count=sum(counts[value] for value in alike[name]),
                values=tuple(alike[name]),
            )
            for name in sorted(alike, key=place)
        ]

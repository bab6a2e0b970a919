"""Every list by its name: counted, paged and filtered alike for the doors and the workstation."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from waypost.db.call import Call, reading
from waypost.db.rows import Listing
from waypost.db.tables import TaskRow
from waypost.records import Page
from waypost.views import kinds
from waypost.work.filters import TaskFilter, containing, named_in, narrow

if TYPE_CHECKING:
    from waypost.views.inbox import RankedItems

ListName = kinds.ListName
Filter = TaskFilter | str


@reading
def page(call: Call, name: ListName, filter: Filter = "", limit: int = 0, offset: int = 0) -> Page[Any]:
    """One page of a list, with the whole list's count. A `limit` of 0 means all."""
    parts = _parts(call, name, filter)
    if len(parts) == 1:
        return parts[0].page(limit, offset)
    items: list[Any] = []
    total = 0
    for part in parts:
        if not limit or len(items) < limit:
            items += part.items(limit and limit - len(items), max(offset - total, 0))
        total += part.count()
    return Page(tuple(items), total)


@reading
def count(call: Call, name: ListName, filter: Filter = "") -> int:
    """How many records a list holds."""
    return sum(part.count() for part in _parts(call, name, filter))


@reading
def position(call: Call, name: ListName, filter: Filter, record: str) -> int | None:
    """Where the record is in the list, or None when it is not in it."""
    before = 0
    for part in _parts(call, name, filter):
        if (found := part.position(record)) is not None:
            return before + found
        before += part.count()
    return None


def named(call: Call, name: ListName) -> Listing[Any, Any]:
    """A list of one kind of record, for a caller that narrows it further."""
    return kinds.listings(call, name)[0]


def _parts(call: Call, name: ListName, filter: Filter) -> "list[Listing[Any, Any] | RankedItems]":
    wanted = TaskFilter.parse(filter) if isinstance(filter, str) else filter
    if name != "inbox":
        return [_narrowed(part, wanted) for part in kinds.listings(call, name)]
    from waypost.views import inbox

    unreviewed = (_narrowed(part, replace(wanted, types=())) for part in inbox.unreviewed(call, wanted))
    return [inbox.RankedItems(call, wanted), *unreviewed]


def _narrowed(listing: Listing[Any, Any], wanted: TaskFilter) -> Listing[Any, Any]:
    table = listing.query.model
    if table is TaskRow:
        return listing.narrowed(narrow(listing.call, listing.query, wanted))
    conditions = containing(table.haystack, wanted.words) + named_in((table.author,), wanted.people)
    if wanted.types and hasattr(table, "type"):
        conditions.append(table.type.in_(wanted.types))
    return listing.where(*conditions)

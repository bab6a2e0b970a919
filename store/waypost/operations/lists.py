"""Arranging a list of tasks, and the views that keep an arrangement. Views are never synced."""

from collections.abc import Sequence
from typing import Any

from waypost import limits
from waypost.db.call import Call, reading
from waypost.errors import BadInput, NotFound
from waypost.util.frozen import Frozen
from waypost.views import listing, ordering
from waypost.views.browsing import Count, Rows
from waypost.views.listing import ListName
from waypost.views.ordering import GROUPS, SORTS, Group, Order, Ordered
from waypost.work.filters import checked_query

__all__ = ["GROUPS", "SORTS", "Count", "Group", "Order", "Rows"]

MOST_VIEWS = 100
_LONGEST_NAME = 40
_VIEWS = "views"
_TASK_LISTS = ("ready", "blocked", "all", "claims")


class View(Frozen):
    """A list of tasks with its filter and its order, under a name."""

    name: str
    listing: ListName
    filter: str = ""
    order: Order = Order()


@reading
def browse(call: Call, name: ListName, filter: str = "") -> Rows:
    """A list in its usual order, to be counted and paged within the caller's snapshot."""
    return Rows(call, name, filter)


@reading
def count(call: Call, name: ListName, filter: str = "") -> Count:
    """How many records a list holds. A long one is counted only so far."""
    return Rows(call, name, filter).count()


@reading
def first(call: Call, name: ListName, filter: str, limit: int) -> tuple[Any, ...]:
    """The first records of a list, with no count."""
    return Rows(call, name, filter).items(limit)


@reading
def groups(call: Call, name: ListName, filter: str, order: Order) -> Sequence[Group]:
    """The groups of a list, in their order. `page` and `position` take them, from the same snapshot."""
    return Ordered(listing.narrowed(call, name, filter), order).groups


@reading
def page(
    call: Call, name: ListName, filter: str, order: Order, groups: Sequence[Group], limit: int, offset: int
) -> tuple[Any, ...]:
    """A stretch of an arranged list."""
    return Ordered(listing.narrowed(call, name, filter), order, groups).items(limit, offset)


@reading
def position(
    call: Call, name: ListName, filter: str, order: Order, groups: Sequence[Group], task: str
) -> int | None:
    """Where the task is in an arranged list, or None when it is not in it."""
    return Ordered(listing.narrowed(call, name, filter), order, groups).position(task)


@reading
def views(call: Call) -> tuple[View, ...]:
    """The saved views, by name."""
    saved = sorted(call.store.local_value(_VIEWS, {}).items())
    return tuple(View(**one | {"order": Order(**one["order"])}) for _, one in saved)


def save_view(call: Call, view: View) -> bool:
    """Keep a view. Returns whether it replaced one of the same name, in any case."""
    name = limits.line(view.name, "view's name", limit=_LONGEST_NAME)
    limits.one_of(view.listing, _TASK_LISTS, "list of tasks")
    order = vars(ordering.checked(view.order))
    kept = {"name": name, "listing": view.listing, "filter": checked_query(view.filter), "order": order}
    with call.writing():
        saved = call.store.local_value(_VIEWS, {})
        replaces = name.casefold() in saved
        if len(saved) >= MOST_VIEWS and not replaces:
            raise BadInput(f"There are {MOST_VIEWS} views already. Delete one first.")
        call.store.set_local_value(_VIEWS, saved | {name.casefold(): kept})
        call.store.mark_changed()
    return replaces


def delete_view(call: Call, name: str) -> None:
    """Forget a view."""
    with call.writing():
        saved = call.store.local_value(_VIEWS, {})
        if saved.pop(name.casefold(), None) is None:
            raise NotFound(f"No view is named {name[:_LONGEST_NAME]!r}.")
        call.store.set_local_value(_VIEWS, saved)
        call.store.mark_changed()

"""Listing, showing and searching. Everyday commands load this, so each read imports only its own view.

A read that shows knowledge first asks git what has gone stale. The workstation does that on another thread,
and passes `fresh=False`.
"""

from dataclasses import replace
from typing import Any

from waypost.db.call import Call, reading
from waypost.errors import BadInput
from waypost.records import Change, Page, Stored, Task
from waypost.results import Detail, Flagged, Held, Hit, TaskDetail
from waypost.views import listing
from waypost.views.listing import Filter, ListName, count, filter_problem
from waypost.work.filters import TaskFilter
from waypost.work.frontier import why_not_ready
from waypost.work.lookup import held_by, task

__all__ = [
    "Filter",
    "ListName",
    "TaskFilter",
    "count",
    "filter_problem",
    "held_by",
    "task",
    "why_not_ready",
]

SHOWN = 20  # the limit of a record that is shown as text, unless another is asked for
SHOWN_ON_SCREEN = 100
_NEVER_STALE = ("ready", "blocked", "unfinished", "all", "claims", "inbox", "plans", "tending")


def page(
    call: Call,
    name: ListName,
    filter: Filter = "",
    limit: int = 0,
    offset: int = 0,
    *,
    fresh: bool = True,
    sort: str | None = None,
    reverse: bool = False,
) -> Page[Any]:
    """A stretch of the list of that name. A `limit` of 0 means all, and only tasks can be sorted."""
    if fresh and name not in _NEVER_STALE:
        refresh_staleness(call)
    if fresh and name == "inbox":
        refresh_unmerged(call, retry=True)
    return listing.page(call, name, filter, limit, offset, sort=sort, reverse=reverse)


def tasks(
    call: Call,
    wanted: TaskFilter,
    limit: int = 0,
    *,
    closed_too: bool = False,
    sort: str | None = None,
    reverse: bool = False,
) -> Page[Task]:
    """The unfinished tasks. Closed ones are listed too when they are asked for, by flag or by status."""
    closed_too |= any(name.lower() in ("all", "closed") for name in wanted.statuses)
    return page(call, "all" if closed_too else "unfinished", wanted, limit, sort=sort, reverse=reverse)


def blocked(call: Call, filter: Filter = "", limit: int = 0) -> Page[Held]:
    """The tasks that cannot go on, each with why."""
    return listing.held(call, filter, limit)


def not_work(call: Call, listed: tuple[Task, ...]) -> dict[str, str]:
    """By id, a word for each of these tasks that was imported as pinned or a template."""
    return listing.not_work(call, listed)


def show(
    call: Call, record: str, kind: str | None = None, *, limit: int | None = None, fresh: bool = True
) -> Detail:
    """Any record, with the newest `limit` of each list. Give `kind` where a key might also be an id."""
    from waypost.views import detail

    if fresh:
        refresh_staleness(call)
    found = detail.show(call, record, kind, limit, with_git=fresh)
    if fresh and isinstance(found, TaskDetail) and found.comments:
        from waypost.views.comment_places import followed

        return replace(found, comments=followed(call, found.record.id, found.comments))
    return found


@reading
def record(call: Call, record: str, kind: str | None = None) -> Stored:
    """Any record by its id, with nothing that hangs on it."""
    from waypost.views import kinds

    return kinds.record_of(call, kinds.require(call, record, kind))


def mine(call: Call, wanted: TaskFilter) -> TaskFilter:
    """The filter, narrowed to the caller's own tasks."""
    if wanted.assignee not in (None, call.caller.name):
        raise BadInput("Ask for your own tasks or for an assignee's, not both.")
    return replace(wanted, assignee=call.caller.name)


def history(call: Call, record: str, limit: int = 0) -> Page[Change]:
    """Every change to a record, newest first."""
    from waypost.views import history

    return history.history(call, record, limit)


def search(
    call: Call, query: str, limit: int = 20, *, kind: str | None = None, is_finished: bool = True
) -> Page[Hit]:
    """The records of any kind that match, best first. A query that is still being typed is not finished."""
    from waypost.views import search

    return search.search(call, query, limit, kind=kind, is_finished=is_finished)


def stale(call: Call, limit: int = 0) -> Page[Flagged]:
    """The records whose files have changed on the trunk since they were written."""
    from waypost.views import review

    return review.stale(call, limit)


def refresh_staleness(call: Call) -> None:
    """Bring the stale flags up to date with the trunk."""
    from waypost.knowledge import staleness

    staleness.refresh(call)


def refresh_unmerged(call: Call, *, retry: bool = False) -> None:
    """Bring the Inbox's unmerged work up to date with the trunk."""
    from waypost.views import landing

    landing.refresh(call, retry=retry)

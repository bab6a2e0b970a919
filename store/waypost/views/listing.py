"""The lists: those that `kinds` names, counted, paged and filtered alike, then held work."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from waypost import limits
from waypost.db import rows
from waypost.db.call import Call, reading
from waypost.db.prepared import prepared
from waypost.db.rows import Listing
from waypost.db.tables import DocumentRow, QuestionRow, TaskRow
from waypost.errors import BadInput, NotFound
from waypost.records import Page, Task
from waypost.results import Held
from waypost.views import kinds
from waypost.work import filters, frontier
from waypost.work.filters import TaskFilter, containing, named_in, narrow

if TYPE_CHECKING:
    from waypost.views.inbox import RankedItems
    from waypost.views.tending import Findings

    _Part = Listing[Any, Any] | RankedItems | Findings

ListName = kinds.ListName
Filter = TaskFilter | str


@reading
def page(
    call: Call,
    name: ListName,
    filter: Filter = "",
    limit: int = 0,
    offset: int = 0,
    *,
    sort: str | None = None,
    reverse: bool = False,
) -> Page[Any]:
    """One page of a list, with the whole list's count. A `limit` of 0 means all.

    Text is a filter that is still being typed, and is never refused. A `TaskFilter` is checked.
    Only a list of tasks can be given a `sort`, or be reversed.
    """
    wanted = filter if isinstance(filter, str) else _checked(call, name, filter)
    if sort is None and not reverse:
        found = _page(parts(call, name, wanted), limit, offset)
    else:
        from waypost.views.ordering import Order, Ordered

        order = Order(sort="rank" if sort is None else sort.lower(), reverse=reverse)
        found = Ordered(narrowed(call, name, wanted), order).page(limit, offset)
    if not (found.total or isinstance(filter, str)):
        filters.explain_no_match(call, filter.words, "plain words, or the list's own filters.")
    return found


@reading
def filter_problem(call: Call, name: ListName, typed: str, *, is_empty: bool) -> str:
    """Why a filter that is being typed finds nothing, or is partly ignored. Empty when it is sound."""
    wanted = TaskFilter.parse(typed)
    terms = " ".join(filters.TERMS[field] for field in _fields(call, name))
    try:
        _checked(call, name, wanted)
        filters.explain_no_match(call, wanted.words if is_empty else (), f"words, or {terms}")
    except (BadInput, NotFound) as error:
        return error.cause
    return ""


def _fields(call: Call, name: ListName) -> tuple[str, ...]:
    """The fields of a typed filter that the list heeds."""
    table = None if name in ("inbox", "tending") else named(call, name).query.model
    if table is TaskRow:
        return tuple(filters.TERMS)
    return ("types", "people") if table in (None, DocumentRow) else ("people",)


def _checked(call: Call, name: ListName, wanted: TaskFilter) -> TaskFilter:
    if wanted == TaskFilter():
        return wanted
    if "labels" in (fields := _fields(call, name)):
        return filters.checked(call, wanted)
    filters.require_filled(wanted)
    filters.require_only(wanted, fields)
    wanted = replace(wanted, without=tuple(_checked(call, name, one) for one in wanted.without))
    if name == "tending":
        from waypost.knowledge import findings

        for kind in wanted.types:
            limits.one_of(kind, findings.TYPES, "type of finding")
        return wanted
    if name != "inbox":
        return replace(wanted, types=filters.types_named(call, DocumentRow, wanted.types))
    from waypost.views import inbox

    for kind in wanted.types:
        limits.one_of(kind, inbox.KINDS, "type of Inbox item")
    return wanted


def _page(pieces: "list[_Part]", limit: int, offset: int) -> Page[Any]:
    if len(pieces) == 1:
        return pieces[0].page(limit, offset)
    items: list[Any] = []
    total = 0
    for part in pieces:
        if not limit or len(items) < limit:
            items += part.items(limit and limit - len(items), max(offset - total, 0))
        total += part.count()
    return Page(tuple(items), total)


@reading
def count(call: Call, name: ListName, filter: Filter = "") -> int:
    """How many records a list holds."""
    return sum(part.count() for part in parts(call, name, filter))


def named(call: Call, name: ListName) -> Listing[Any, Any]:
    """A list of one kind of record, for a caller that narrows it further."""
    return kinds.listings(call, name)[0]


def narrowed(call: Call, name: ListName, filter: Filter) -> Listing[Any, Any]:
    """The same, with a filter applied."""
    return filtered(named(call, name), TaskFilter.parse(filter) if isinstance(filter, str) else filter)


def parts(
    call: Call, name: ListName, filter: Filter, narrowing: "Callable[..., _Part] | None" = None
) -> "list[_Part]":
    """The pieces of a list, in order. `narrowing` applies the filter in place of `filtered`."""
    narrowing = narrowing or filtered
    wanted = TaskFilter.parse(filter) if isinstance(filter, str) else filter
    if name not in ("inbox", "tending"):
        return [narrowing(part, wanted) for part in kinds.listings(call, name)]
    from waypost.knowledge import findings
    from waypost.views import inbox
    from waypost.views.tending import Findings

    if name == "tending":
        return [Findings(call, findings.every(call), wanted)]
    warned = findings.unseen_warnings(call)
    others = inbox.unreviewed(call, wanted, but=[one.record for one in warned])
    untyped = replace(wanted, types=(), without=tuple(one for one in wanted.without if not one.types))
    unreviewed = (narrowing(part, untyped) for part in others)
    return [inbox.RankedItems(call, wanted), Findings(call, warned, wanted), *unreviewed]


def filtered(listing: Listing[Any, Any], wanted: TaskFilter) -> Listing[Any, Any]:
    """The listing, less the rows that do not pass the filter."""
    table = listing.query.model
    if table is TaskRow:
        return listing.narrowed(narrow(listing.call, listing.query, wanted))

    def conditions(one: TaskFilter) -> list[Any]:
        typed = [table.type.in_(one.types)] if one.types and hasattr(table, "type") else []
        return containing(table.haystack, one.words) + named_in((table.author,), one.people) + typed

    return listing.where(*filters.meeting(wanted, conditions))


_FLAG_WORDS = {"pinned": "pinned", "is_template": "template"}
_not_workable = prepared(lambda ids: TaskRow.select().where(~TaskRow.workable, rows.among(TaskRow.id, ids)))
_held_by_questions = prepared(
    lambda yes: QuestionRow.select(QuestionRow.task).where(QuestionRow.pending == yes, QuestionRow.hold)
)


@reading
def held(call: Call, filter: Filter = "", limit: int = 0) -> Page[Held]:
    """The tasks that cannot be worked on, each with the reasons."""
    found = page(call, "blocked", filter, limit)
    known: dict[str, list[str]] = {}
    items = (
        Held(record=task, why_not_ready=tuple(frontier.holds(call, task, known))) for task in found.items
    )
    return Page(tuple(items), found.total)


@reading
def not_work(call: Call, tasks: Sequence[Task]) -> dict[str, str]:
    """By id, a word for each task that was imported as pinned or a template."""
    found: list[TaskRow] = call.store.rows(_not_workable([task.id for task in tasks]))
    return {row.id: word for row in found for flag, word in _FLAG_WORDS.items() if row.extra.get(flag)}


@reading
def held_by_questions(call: Call) -> frozenset[str]:
    """The tasks that wait for a person's answer."""
    return frozenset(call.store.scalars(_held_by_questions(True)))

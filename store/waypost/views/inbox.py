"""What needs the person, with the most work waiting on it first. `kinds` says which records do."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from waypost.db import conditions, queries, redaction, rows
from waypost.db.call import Call, reading
from waypost.db.events import AGENT
from waypost.db.tables import TaskRow
from waypost.knowledge import findings
from waypost.records import Page
from waypost.results import InboxItem
from waypost.results.attention import Doing
from waypost.util.text import fold, one_line
from waypost.util.times import to_datetime
from waypost.views import attention, conflicts, kinds
from waypost.work.filters import TaskFilter

_MOST_COUNTED = 500
_RULES = sorted(((rule, kind) for kind in kinds.every() for rule in kind.inbox), key=lambda one: one[0].rank)
# The sorts of item, in the order that they take when equal work waits on them.
KINDS = ("conflict", *attention.TROUBLES, *(rule.name for rule, _ in _RULES), *findings.WARNED_IN)


class RankedItems:
    """The items that are few enough to rank in memory. It is paged like a `Listing`."""

    def __init__(self, call: Call, wanted: TaskFilter) -> None:
        self._call = call
        self._found = [item for item in _unranked(call) if _matches(item, wanted)]

    @cached_property
    def _ranked(self) -> list[InboxItem]:
        weighed = (replace(one, waiting=self._held_up(one)) if one.waiting else one for one in self._found)
        return sorted(weighed, key=lambda one: (-one.waiting, KINDS.index(one.kind), one.created_at, one.id))

    def _held_up(self, item: InboxItem) -> int:
        # A stuck agent holds up every task that it has claimed.
        tasks = self._claims.get(item.author, ()) if item.doing else [item.task or ""]
        return queries.count_waiting(self._call.store, tasks, _MOST_COUNTED)

    @cached_property
    def _claims(self) -> dict[str, list[str]]:
        return attention.claims_of_agents(self._call)

    def count(self, most: int = 0) -> int:
        return len(self._found)

    def items(self, limit: int = 0, offset: int = 0) -> tuple[InboxItem, ...]:
        rows.require_range(limit, offset)
        return tuple(self._ranked[offset : offset + limit if limit else None])

    def page(self, limit: int = 0, offset: int = 0) -> Page[InboxItem]:
        return Page(self.items(limit, offset), self.count())

    def position(self, record: str) -> int | None:
        return next((place for place, item in enumerate(self._ranked) if item.id == record), None)


@reading
def holding_work(call: Call) -> tuple[InboxItem, ...]:
    """The items that stop work until the person acts. Unranked, and so cheap enough for every refresh."""
    return tuple(item for item in _unranked(call) if item.holds_work)


def unreviewed(call: Call, wanted: TaskFilter, but: Sequence[str] = ()) -> Iterator[rows.Listing[Any, Any]]:
    """The knowledge that no person has looked at, newest first. The database pages it, as it can be long."""
    for rule, kind in _RULES:
        if isinstance(rule.source, str) and wanted.takes_type(rule.name):
            query = kind.listing(call, rule.source).query.where(conditions.UNREVIEWED)
            if listed_above := [*but, *(record for _, record in redaction.doubts(call.store))]:
                query = query.where(~rows.among(kind.table.id, listed_above))
            yield rows.Listing(call, query, kind.table.born, partial(_unreviewed_items, rule), True)


def _unreviewed_items(rule: kinds.InboxRule, _: Call, found: Sequence[Any]) -> list[InboxItem]:
    def last_edit(row: Any) -> Any:
        return (row.updated_by, to_datetime(row.updated_at)) if hasattr(row, "updated_by") else None

    return [_item(rule, kinds.Notice(row, raised=last_edit(row))) for row in found]


def _unranked(call: Call) -> Iterator[InboxItem]:
    for one in conflicts.conflicts(call).items:
        holds_work = one.type in ("loop", "double claim")
        yield InboxItem(
            **{name: getattr(one, name) for name in (*rows.Common.__annotations__, "title", "task")},
            kind="conflict",
            record_kind="conflict",
            waiting=int(holds_work),
            holds_work=holds_work,
            informational=False,
        )
    yield from (_stuck_item(call, one) for one in attention.stuck(call))
    for rule, _ in _RULES:
        if not isinstance(rule.source, str):
            yield from (_item(rule, notice) for notice in rule.source(call))


def _stuck_item(call: Call, doing: Doing) -> InboxItem:
    row = call.store.get(TaskRow, doing.task) if doing.task else None
    return InboxItem(
        id=row.id if row else doing.agent,
        author=doing.agent,
        author_kind=AGENT,
        created_at=doing.since,
        updated_at=doing.since,
        version=row.version if row else 0,
        kind=doing.state,
        record_kind=row.kind if row else AGENT,
        title=one_line(row.title[:1000], 200) if row else "With no claim",
        task=doing.task,
        waiting=int(row is not None),
        holds_work=True,
        informational=False,
        doing=doing,
    )


def _item(rule: kinds.InboxRule, notice: kinds.Notice) -> InboxItem:
    row, common = notice.row, rows.common(notice.row)
    if notice.raised:
        common["author"], common["created_at"] = notice.raised
    return InboxItem(
        **common,
        kind=rule.name,
        record_kind=row.kind,
        title=one_line((notice.title or row.headline())[:1000], 200),
        task=row.id if isinstance(row, TaskRow) else getattr(row, "task", None),
        waiting=int(notice.holds_up),
        holds_work=notice.holds_work,
        informational=rule.informational,
        landing=notice.landing,
    )


def _matches(item: InboxItem, wanted: TaskFilter) -> bool:
    text = fold(f"{item.id} {item.kind} {item.title} {item.author}") if wanted.words else ""
    return (
        all(fold(word) in text for word in wanted.words)
        and wanted.takes_type(item.kind)
        and not any(_matches(item, one) for one in wanted.without if one.words or one.people)
        and (not wanted.people or any(fold(name) in fold(item.author) for name in wanted.people))
    )

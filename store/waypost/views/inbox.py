"""What needs the person, with the most work waiting on it first."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from typing import Any

from peewee import SQL

from waypost.db import rows
from waypost.db.call import Call
from waypost.db.record_row import RecordRow
from waypost.db.tables import (
    IN_REVIEW,
    UNREAD_HANDOFF,
    UNREVIEWED,
    CheckpointRow,
    DecisionRow,
    DocumentRow,
    InvariantRow,
    MemoRow,
    ProposalRow,
    QuestionRow,
    TaskRow,
)
from waypost.knowledge import decisions
from waypost.records import PERSON_NAME, Page
from waypost.results import InboxItem
from waypost.util.text import fold, one_line
from waypost.util.times import to_datetime, to_milliseconds
from waypost.views import conflicts
from waypost.work import frontier, lookup
from waypost.work.filters import TaskFilter

# Among items with equal work waiting, this is the order.
KINDS = (
    "conflict",
    "question",
    "review",
    "proposal",
    "lapsed",
    "handoff",
    "memo",
    "invariant",
    "document",
    "decision",
)
_INFORMATIONAL = ("lapsed", "handoff", "memo", "invariant", "document", "decision")
_MOST_COUNTED = 500
_WAITING = f"""
    WITH RECURSIVE waiting(id) AS (
        SELECT id FROM tasks WHERE id = ? AND status != 'closed'
        UNION SELECT tasks.id FROM waiting JOIN links ON target = waiting.id AND links.type = 'blocks'
            JOIN tasks ON tasks.id = source AND status != 'closed'
        UNION SELECT tasks.id FROM waiting JOIN tasks ON parent = waiting.id AND status != 'closed'
        LIMIT {_MOST_COUNTED}
    ) SELECT count(*) FROM waiting
"""


class Pressing:
    """The items that are few enough to rank in memory. It is paged like a `Listing`."""

    def __init__(self, call: Call, wanted: TaskFilter) -> None:
        self._call = call
        self._wanted = wanted

    @cached_property
    def _found(self) -> list[InboxItem]:
        return [item for item in _pressing(self._call) if _matches(item, self._wanted)]

    @cached_property
    def _ranked(self) -> list[InboxItem]:
        weighed = (
            replace(item, waiting=self._call.store.sql(_WAITING, item.task).fetchone()[0])
            if item.waiting
            else item
            for item in self._found
        )
        return sorted(
            weighed, key=lambda item: (-item.waiting, KINDS.index(item.kind), item.created_at, item.id)
        )

    def count(self) -> int:
        return len(self._found)

    def items(self, limit: int = 0, offset: int = 0) -> tuple[InboxItem, ...]:
        rows.require_range(limit, offset)
        return tuple(self._ranked[offset : offset + limit if limit else None])

    def page(self, limit: int = 0, offset: int = 0) -> Page[InboxItem]:
        return Page(self.items(limit, offset), self.count())

    def position(self, record: str) -> int | None:
        return next((place for place, item in enumerate(self._ranked) if item.id == record), None)


def holding_work(call: Call) -> tuple[InboxItem, ...]:
    """Unranked, and so cheap enough to ask at every refresh."""
    with call.store.reading():
        return tuple(item for item in _pressing(call) if item.holds_work)


def unreviewed(call: Call, wanted: TaskFilter) -> list[rows.Listing[Any, Any]]:
    """There can be thousands of these, so the database pages them."""

    def build(call: Call, found: Sequence[RecordRow]) -> list[InboxItem]:
        return [_item(row.kind, row, task=getattr(row, "task", None)) for row in found]

    def revised(call: Call, found: Sequence[DocumentRow]) -> list[InboxItem]:
        items = zip(build(call, found), found, strict=True)
        return [_raised(item, row.updated_by, item.updated_at) for item, row in items]

    lists: dict[str, rows.Listing[Any, Any]] = {
        "invariant": rows.Listing(
            call, InvariantRow.select().where(SQL(UNREVIEWED)), InvariantRow.born, build, True
        ),
        "document": rows.Listing(
            call, DocumentRow.select().where(SQL(UNREVIEWED)), DocumentRow.born, revised, True
        ),
        "decision": rows.Listing(
            call, decisions.standing_rows().where(SQL(UNREVIEWED)), DecisionRow.born, build, True
        ),
    }
    return [one for kind, one in lists.items() if not wanted.types or kind in wanted.types]


def _pressing(call: Call) -> Iterator[InboxItem]:
    found = call.store.rows
    for one in conflicts.conflicts(call).items:
        holds_work = one.type in ("loop", "double claim")
        yield InboxItem(
            **{name: getattr(one, name) for name in rows.Common.__annotations__},
            kind="conflict",
            record_kind="conflict",
            title=one.title,
            task=one.task,
            waiting=int(holds_work),
            holds_work=holds_work,
            informational=False,
        )
    for asked in found(QuestionRow.select().where(SQL("pending = 1"))):
        held = call.store.get(TaskRow, asked.task) if asked.hold else None
        holds = held is not None and held.status != "closed"
        yield _item("question", asked, task=asked.task, holds_up=holds, holds_work=holds)
    for row in found(TaskRow.select().where(SQL(IN_REVIEW))):
        item = _item("review", row, task=row.id, holds_up=True, holds_work=True)
        yield _raised(item, row.handed_off_by or row.author, to_datetime(row.since or row.updated_at))
    for proposed in found(ProposalRow.select().where(ProposalRow.status == "proposed")):
        title = proposed.text or f"Withdraw the {proposed.target_kind} {proposed.target}"
        yield replace(_item("proposal", proposed, task=proposed.task), title=one_line(title, 200))
    lapsed = found(frontier.claimed_rows().where(frontier.is_lapsed(call)))
    for row, task in zip(lapsed, lookup.tasks(call, lapsed) if lapsed else (), strict=True):
        if task.claim and task.claim.expires_at and to_milliseconds(task.claim.expires_at) != row.seen_lapse:
            yield _raised(
                _item("lapsed", row, task=row.id, holds_up=True), task.claim.holder, task.claim.expires_at
            )
    yield from _handoffs(call)
    the_person = (PERSON_NAME,) if call.caller.is_agent else (PERSON_NAME, call.caller.name)
    for memo in found(MemoRow.select().where(MemoRow.to.in_(the_person), ~MemoRow.seen, ~MemoRow.withdrawn)):
        yield _item("memo", memo)


def _handoffs(call: Call) -> Iterator[InboxItem]:
    """Each unfinished task's last handoff, if it is unread."""
    unread = call.store.sql(
        f"""SELECT point.id, title, claim IS NULL
        FROM (SELECT id, task, born FROM checkpoints WHERE {UNREAD_HANDOFF}) AS point
        CROSS JOIN tasks ON tasks.id = point.task WHERE status NOT IN ('closed', 'review') AND NOT EXISTS (
            SELECT 1 FROM checkpoints WHERE task = point.task AND born > point.born AND type != 'checkpoint'
        )"""
    )
    tasks = {point: (title, is_free) for point, title, is_free in unread}
    for row in (
        call.store.rows(CheckpointRow.select().where(rows.among(CheckpointRow.id, tasks))) if tasks else ()
    ):
        title, is_free = tasks[row.id]
        yield replace(_item("handoff", row, task=row.task, holds_up=is_free), title=one_line(title, 200))


def _item(
    kind: str, row: RecordRow, *, task: str | None = None, holds_up: bool = False, holds_work: bool = False
) -> InboxItem:
    return InboxItem(
        **rows.common(row),
        kind=kind,
        record_kind=row.kind,
        title=one_line(row.headline()[:1000], 200),
        task=task,
        waiting=int(holds_up),
        holds_work=holds_work,
        informational=kind in _INFORMATIONAL,
    )


def _raised(item: InboxItem, by: str, at: datetime) -> InboxItem:
    return replace(item, author=by, created_at=at)


def _matches(item: InboxItem, wanted: TaskFilter) -> bool:
    text = fold(f"{item.id} {item.kind} {item.title} {item.author}") if wanted.words else ""
    return (
        all(fold(word) in text for word in wanted.words)
        and (not wanted.types or item.kind in wanted.types)
        and (not wanted.people or any(fold(name) in fold(item.author) for name in wanted.people))
    )

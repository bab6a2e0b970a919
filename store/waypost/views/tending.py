"""The list of what needs tending: each record once, under its most pressing finding."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from waypost.db import rows
from waypost.db.call import Call
from waypost.knowledge import findings
from waypost.knowledge.findings import Found
from waypost.records import Page
from waypost.results import InboxItem
from waypost.util.text import one_line
from waypost.work.filters import TaskFilter, containing, meeting, named_in


class Findings:
    """Findings as items that stand for their records. It is paged like a `Listing`."""

    def __init__(self, call: Call, found: Iterable[Found], wanted: TaskFilter) -> None:
        self._call = call
        self._found: dict[str, Found] = {}
        for one in found:
            if wanted.takes_type(one.type):
                self._found.setdefault(one.record, one)
        if self._found and any(one.words or one.people for one in (wanted, *wanted.without)):
            matching = _matching(call, wanted)
            self._found = {record: one for record, one in self._found.items() if record in matching}

    def count(self, most: int = 0) -> int:
        return len(self._found)

    def items(self, limit: int = 0, offset: int = 0) -> tuple[InboxItem, ...]:
        rows.require_range(limit, offset)
        shown = [*self._found.values()][offset : offset + limit if limit else None]
        return tuple(filter(None, map(self._item, shown)))

    def page(self, limit: int = 0, offset: int = 0) -> Page[InboxItem]:
        return Page(self.items(limit, offset), self.count())

    def position(self, record: str) -> int | None:
        return [*self._found].index(record) if record in self._found else None

    def _item(self, found: Found) -> InboxItem | None:
        if (row := findings.row_of(self._call, found.record)) is None:
            return None
        return InboxItem(
            **rows.common(row),
            kind=found.type,
            record_kind=row.kind,
            title=one_line(row.headline()[:1000], 200),
            task=getattr(row, "task", None),
            waiting=0,
            holds_work=False,
            informational=True,
            finding=findings.describe(self._call, row, found),
        )


def _matching(call: Call, wanted: TaskFilter) -> set[str]:
    def conditions(table: Any, one: TaskFilter) -> list[Any]:
        return containing(table.haystack, one.words) + named_in((table.author,), one.people)

    queries = (
        table.select(table.id).where(*meeting(wanted, partial(conditions, table)))
        for table in findings.TABLES
    )
    return {record for query in queries for record in call.store.scalars(query)}

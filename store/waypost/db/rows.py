"""Finding rows by id or by page, and the part of a record that every row gives."""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from functools import cached_property
from typing import Any, Generic, TypedDict, TypeVar

from peewee import SQL, ColumnBase, ModelSelect, Tuple, Value

from waypost.db.call import Call
from waypost.db.conditions import elements
from waypost.db.events import ID_PREFIX, is_record_id, to_json
from waypost.db.record_row import Column, RecordRow
from waypost.errors import BadInput, NotFound
from waypost.hints import Hint
from waypost.records import Page, Stored
from waypost.util.text import encodable, one_line
from waypost.util.times import to_datetime

Row = TypeVar("Row", bound=RecordRow)
Record = TypeVar("Record")
Public = TypeVar("Public", bound=Stored)

_SHORTEST_PREFIX = 4  # there are a million of these, so a slip hardly ever finds a record
_CANDIDATES = 10
# Where the ids of each kind of record can be looked up.
_ACTIVITY = Hint("see the ids", "activity")
_LISTINGS = {
    "task": Hint("see the ids", "list", all=True),
    "decision": Hint("see the ids", "decisions", all=True),
    "invariant": Hint("see the ids", "invariants", all=True),
    "document": Hint("see the ids", "doc list"),
    "question": Hint("see the ids", "inbox"),
    "proposal": Hint("see the ids", "inbox"),
}


class Common(TypedDict):
    """The fields that every record has."""

    id: str
    author: str
    author_kind: str
    created_at: datetime
    updated_at: datetime
    version: int


def common(row: RecordRow) -> Common:
    """The fields that every record has, from its row."""
    values = row.__data__
    return {
        "id": values["id"],
        "author": values["author"],
        "author_kind": values["author_kind"],
        "created_at": to_datetime(values["created_at"]),
        "updated_at": to_datetime(values["updated_at"]),
        "version": row.guard,
    }


def as_record(kind: type[Public], row: RecordRow, **given: Any) -> Public:
    """A record with the `given` fields, and the rest from the row's columns of the same names."""
    values = {**common(row), **given}
    for name in kind.field_names() - values.keys():
        value = getattr(row, name)
        values[name] = tuple(value) if isinstance(value, list) else value
    return kind(**values)


def spellings(given: str) -> tuple[str, str]:
    """The id as it was given and with its prefix."""
    given = encodable(given.strip())
    return given, ID_PREFIX + given


def find(call: Call, table: type[Row], given: str) -> Row | None:
    """The row with this whole id, with or without its prefix, or None."""
    return next((row for spelling in spellings(given) if (row := call.store.get(table, spelling))), None)


def require(call: Call, table: type[Row], given: str, listing: Hint | None = None) -> Row:
    """The row with this id or start of one, or NotFound with a hint at the operation that lists such ids."""
    row = find(call, table, given) or by_start(call, [table], given)
    if row is None:
        raise missing(table.kind, given, listing or _LISTINGS.get(table.kind, _ACTIVITY))
    return row


def by_start(call: Call, tables: Iterable[type[Row]], given: str) -> Row | None:
    """The one row whose id starts this way, or None. Several are an error that lists them.

    Only random ids are completed. A key or an imported id is not, since `bd-1` is no short form of `bd-12`.
    """
    start = ID_PREFIX + spellings(given)[0].removeprefix(ID_PREFIX)
    if len(start) < len(ID_PREFIX) + _SHORTEST_PREFIX:
        return None
    queries = (
        table.select().where(table.id > start, table.id < start + "~").order_by(table.id) for table in tables
    )
    found: list[Row] = [row for query in queries for row in call.store.rows(query) if is_record_id(row.id)]
    if len(found) > 1:
        named = (f"\n  {row.id}  {row.kind}  {one_line(row.headline(), 80)}" for row in found[:_CANDIDATES])
        raise BadInput(
            f"{len(found):,} ids start with {start}. Give more of the one you mean:{''.join(named)}"
        )
    return found[0] if found else None


def meant(call: Call, tables: Iterable[type[RecordRow]], given: str) -> tuple[str, ...]:
    """The ids that `given` may stand for, whole ones first, where the record need not be in the tables."""
    tables = list(tables)
    row = None if any(find(call, table, given) for table in tables) else by_start(call, tables, given)
    return (*spellings(given), row.id) if row else spellings(given)


def missing(kind: str, given: str, listing: Hint) -> NotFound:
    """The error for an id that nothing of this kind has."""
    is_short = given.startswith(ID_PREFIX) and len(given) < len(ID_PREFIX) + _SHORTEST_PREFIX
    more = f" The start of an id needs {_SHORTEST_PREFIX} characters after {ID_PREFIX!r}." * is_short
    return NotFound(f"No {kind} has the id {given[:60]!r}.{more}", listing)


def require_range(limit: int, offset: int = 0) -> None:
    """Refuse a limit or an offset that is negative or too large."""
    if not (0 <= limit < 2**31 and 0 <= offset < 2**31):
        raise BadInput("A limit is a count from 1 up, or 0 for everything.")


def left_out(**counts: int) -> dict[str, int]:
    """By list, how many items a limit left out. A list that is whole is not named."""
    return {name: count for name, count in counts.items() if count > 0}


def among(column: ColumnBase, values: Iterable[str | int] | Value) -> Any:
    """The condition that the column is one of the values, of which there may be any number."""
    listed = values if isinstance(values, Value) else Value(to_json(list(values)), converter=False)
    return column.in_(elements(listed))


class Listing(Generic[Row, Record]):
    """An ordered selection that can be counted, paged and searched for one row without reading it all."""

    # Not a dataclass, since making one would slow every command.
    def __init__(
        self,
        call: Call,
        query: "ModelSelect[Row]",
        order: Column,
        build: Callable[[Call, Sequence[Row]], Sequence[Record]],
        newest_first: bool = False,
        quick_count: Callable[[Call], int] | None = None,  # of this very query
    ) -> None:
        self.call, self.query, self.order, self.build = call, query, order, build
        self.newest_first, self.quick_count = newest_first, quick_count

    def where(self, *conditions: Any) -> "Listing[Row, Record]":
        """The listing, with these conditions added."""
        return self.narrowed(self.query.where(*conditions)) if conditions else self

    def narrowed(self, query: "ModelSelect[Row]") -> "Listing[Row, Record]":
        """The listing, over a narrower query."""
        if query is self.query:
            return self
        return Listing(self.call, query, self.order, self.build, self.newest_first)

    def count(self, most: int = 0) -> int:
        """How many rows it has in all, or counted no further than `most`."""
        if self.quick_count and not most:
            return self.quick_count(self.call)
        ids, parameters = self._ids
        ids += f" LIMIT {most:d}" if most else ""
        return int(self.call.store.sql(f"SELECT count(*) FROM ({ids})", *parameters).fetchone()[0])

    def items(self, limit: int = 0, offset: int = 0) -> tuple[Record, ...]:
        """The records of one page. A `limit` of 0 means all."""
        require_range(limit, offset)
        ids, parameters = self._ids
        # Skipping is done on the index alone; only the page's own rows are read.
        on_page = f"id IN ({ids} {self._order_by} LIMIT ? OFFSET ?) {self._order_by}"
        found = self.call.store.select(self.query.model, on_page, *parameters, limit or -1, offset)
        return tuple(self.build(self.call, found))

    def first_ids(self, most: int) -> list[str]:
        """The ids of its first rows."""
        ids, parameters = self._ids
        return [one for (one,) in self.call.store.sql(f"{ids} {self._order_by} LIMIT ?", *parameters, most)]

    @property
    def _order_by(self) -> str:
        direction = "DESC" if self.newest_first else ""
        return f"ORDER BY {self.order.name} {direction}, id {direction}"

    @cached_property
    def _ids(self) -> tuple[str, list[Any]]:
        """Built once, as building a statement takes longer than running it."""
        context = self.call.store.database.get_sql_context()
        statement, parameters = context.sql(self.query.select(SQL("id"))).query()
        return statement, parameters

    def page(self, limit: int = 0, offset: int = 0) -> Page[Record]:
        """One page, with the count of all."""
        items = self.items(limit, offset)
        is_whole = not offset and (not limit or len(items) < limit)
        return Page(items, len(items) if is_whole else self.count())

    def position(self, record: str) -> int | None:
        """How many rows come before this record, or None if it is not listed."""
        table = self.query.model
        row = self.call.store.first(self.query.select(self.order).where(table.id == record))
        if row is None:
            return None
        key, own = Tuple(self.order, table.id), Tuple(getattr(row, self.order.name), record)
        return self.call.store.count(self.query.where(key > own if self.newest_first else key < own))

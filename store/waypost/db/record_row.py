"""How a merged record becomes a row.

Models are never bound to a database: every query is handed its own, so threads and stores cannot mix.
"""

import json
from collections.abc import Callable, Mapping
from functools import cache, partial
from operator import itemgetter
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from peewee import BooleanField, Field, IntegerField, Model, TextField

from waypost.db.events import to_json
from waypost.db.merge import DELETED, Merged
from waypost.util.times import LAST_MOMENT

FOREVER = 2**62
_read_json = json.JSONDecoder().raw_decode  # twice as quick as `loads`, which looks for spaces first
Corpus = Literal["work", "knowledge"]  # the two parts of the full-text index
SearchEntry = tuple[str, str, str, str]  # a record's title, body, `when` line and paths


if TYPE_CHECKING:
    Column = Field[Any]
else:
    Column = Field  # generic in Peewee's stubs only


class JsonField(Column):
    """A column that holds any JSON value."""

    field_type = "TEXT"

    def db_value(self, value: Any) -> str:
        return to_json(value)

    def python_value(self, value: str | None) -> Any:
        return [] if value == "[]" else {} if value == "{}" else value and _read_json(value)[0]


class TextsField(JsonField):
    """A list of strings."""


def _twin(column: Column, _memo: object) -> Column:
    twin = object.__new__(type(column))
    vars(twin).update(vars(column))
    return twin


class Table(Model):
    """The base of every table."""

    class Meta:
        legacy_table_names = False

    @classmethod
    def validate_model(cls) -> None:
        # Peewee deep-copies each inherited column into each table. A shallow copy saves every command
        # 15 million instructions, of about 350 million (valgrind).
        for column in cls._meta.sorted_fields:
            vars(column)["__deepcopy__"] = partial(_twin, column)


class RecordRow(Table):
    """The base of the tables of records.

    A column takes the journal field of its name, or its default when that is absent or mistyped.
    """

    kind: ClassVar[str]
    # Where search finds it, and by which columns: the first is its title.
    corpus: ClassVar[Corpus | None] = None
    prose: ClassVar[tuple[str, ...]] = ("text",)
    # Whether it is ordered only among its task's, where the clock says which was written after which.
    is_threaded: ClassVar[bool] = False

    id = TextField(primary_key=True)
    author = TextField(default="")
    author_kind = TextField(default="")
    created_at = IntegerField(default=0)
    updated_at = IntegerField(default=0)
    born = IntegerField(default=0)  # in microseconds: the order of creation
    version = IntegerField(default=0)  # in microseconds: the order of the last change
    guard_offset = IntegerField(default=0)  # nearly always 0, which takes no room

    class Meta:
        @staticmethod
        def table_function(table: type[Model]) -> str:
            """A table that gives no `table_name` is named for its kind: `task` in `tasks`."""
            return f"{getattr(table, 'kind', 'record')}s"

    @classmethod
    def columns(cls, merged: Merged | None) -> dict[str, Any] | None:
        """The values of the record's row. None if it is deleted, or none of its events can be applied."""
        if merged is None or merged.values.get(DELETED) is True:
            return None
        first, last = merged.first, merged.last
        if first.is_redaction and all(event.is_redaction for event in merged.winners.values()):
            return None  # it waits for the record that it blanks
        row = cls._typed(cls._sources(merged))
        # An import states who made the record and when; otherwise its first event does.
        stated = row["created_at"]
        row["id"] = first.record
        row["author"] = row["author"] or first.actor
        row["author_kind"] = first.actor_kind
        row["created_at"] = stated or first.at
        row["updated_at"] = last.at
        if stated > 0:
            row["born"] = min(stated, LAST_MOMENT) * 1000
        else:
            row["born"] = first.clock if cls.is_threaded else first.moment
        row["version"] = version = last.moment
        row["guard_offset"] = merged.guard - version
        row.update(cls._derived(row, merged))
        return row

    @property
    def guard(self) -> int:
        """The version that callers see, and hand back with an edit."""
        return int(self.version + self.guard_offset)

    def headline(self) -> str:
        """The text that stands for the record in one line."""
        return _words(getattr(self, next(column for column in self.prose if column != "id")))

    @classmethod
    def is_findable(cls, row: Mapping[str, Any]) -> bool:
        """Whether search should find the row."""
        return True

    @classmethod
    def searchable(cls, row: Mapping[str, Any]) -> tuple[str, str]:
        """The title and the body that search looks in."""
        title, *body = [_words(row[column]) for column in cls.prose]
        return title, "\n".join(filter(None, body))

    @classmethod
    def search_entry(cls, row: Mapping[str, Any] | None) -> SearchEntry | None:
        """What the index should hold for the row, if anything."""
        if not (row and cls.is_findable(row)):
            return None
        title, body = cls.searchable({**row, "when": ""} if "when" in row else row)
        return title, body, _words(row.get("when")), _words(row.get("paths"))

    @classmethod
    def as_stored(cls, row: Mapping[str, Any]) -> list[Any]:
        """The row's values as SQLite holds them, in the order of its columns."""
        layout = _layout(cls)
        values = list(layout.in_order(row))
        for place in layout.json_places:
            value = values[place]
            values[place] = to_json(value) if value else "[]" if value == [] else "{}"
        return values

    @classmethod
    def _sources(cls, merged: Merged) -> Mapping[str, Any]:
        return merged.values

    @classmethod
    def _derived(cls, row: Mapping[str, Any], merged: Merged) -> dict[str, Any]:
        return {}

    @classmethod
    def _typed(cls, values: Mapping[str, Any]) -> dict[str, Any]:
        layout = _layout(cls)
        row, types = layout.defaults.copy(), layout.types
        for name, value in values.items():
            kind = type(value)
            if kind is not types.get(name) or (kind is int and abs(value) > FOREVER):
                continue
            if kind is not list or name not in layout.texts or all(type(item) is str for item in value):
                row[name] = value
        return row


class _Layout:
    """What each row of a table needs to know of its columns. Rows share the defaults, and never alter one."""

    def __init__(self, columns: list[Column]) -> None:
        self.defaults = {one.name: one.default() if callable(one.default) else one.default for one in columns}
        self.types = {one.name: _type_of(one) for one in columns}
        self.texts = {one.name for one in columns if isinstance(one, TextsField)}
        self.json_places = [place for place, one in enumerate(columns) if isinstance(one, JsonField)]
        self.in_order: Callable[[Mapping[str, Any]], tuple[Any, ...]] = itemgetter(*self.defaults)


@cache
def _layout(table: type[RecordRow]) -> _Layout:
    return _Layout(table._meta.sorted_fields)


def _type_of(column: Column) -> Any:
    for field, kind in ((TextField, str), (IntegerField, int), (BooleanField, bool)):
        if isinstance(column, field):
            return kind
    return column.default


def _words(value: object) -> str:
    if type(value) is str:
        return value
    return "" if not value else " · ".join(map(_words, value)) if isinstance(value, list) else str(value)

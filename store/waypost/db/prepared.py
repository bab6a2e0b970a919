"""Peewee queries that are turned into SQL once a process, for those that run on every call or in a loop.

Building a query takes Peewee far longer than SQLite needs to run it.
"""

from collections.abc import Callable, Sequence
from functools import cache, wraps
from typing import Any

from peewee import SQL, BaseQuery, SqliteDatabase, Value

import waypost.hints  # noqa: F401 (for its check that this is not a 0.1.0 process left running)
from waypost.db.events import to_json
from waypost.util.tuples import NamedTuple


class Statement(NamedTuple):
    """A prepared query with its values. `Store` runs it wherever it would run a query."""

    text: str
    parameters: Sequence[object]
    model: Any


class _Slot(NamedTuple):
    position: int


def prepared(build: Callable[..., BaseQuery]) -> Callable[..., Statement]:
    """Decorate a function that builds a query from its arguments.

    It runs once, with a placeholder for each argument, so it must not branch on one. An argument is a
    string, a number, None, or a list for `rows.among`.
    """

    @cache
    def compiled(arguments: int) -> Statement:
        query: Any = build(*(Value(_Slot(n), converter=False, unpack=False) for n in range(arguments)))
        if getattr(query, "_is_default", False):
            query = query.select(SQL("*"))
        text, parameters = SqliteDatabase(None).get_sql_context().sql(query).query()
        return Statement(text, parameters, getattr(query, "model", None))

    @wraps(build)
    def bind(*values: object) -> Statement:
        text, parameters, model = compiled(len(values))
        bound = [_stored(values[one.position]) if type(one) is _Slot else one for one in parameters]
        return Statement(text, bound, model)

    return bind


def _stored(value: object) -> object:
    return to_json(list(value)) if isinstance(value, list | tuple | set | frozenset) else value

"""Picking the events of plans out of a hub's journal. The server does the searching.

It searches the lines as text, so it may find too much. Merging the events then gives the truth.
"""

from collections.abc import Collection
from typing import Any

from peewee import SQL, fn

from waypost.db.hub.connection import Hub, key

_EPIC = r'"type":\s*"epic"'
_PARENT = r'"parent":\s*"([^"]*)"'
_STANDING = r'"(state|parent|deleted)":'


def epics(hub: Hub) -> set[str]:
    """The ids of the tasks that have ever been epics."""
    event = hub.tables.Event
    found = event.select(event.record).where(event.kind == "task", event.line.regexp(_EPIC))
    return set(found.distinct().scalars())


def below(hub: Hub, tasks: Collection[str]) -> set[str]:
    """The ids of the tasks that have ever been below these, at any depth."""
    event, found, level = hub.tables.Event, set[str](), set(tasks)
    parent = fn.array_to_string(fn.regexp_matches(event.line, _PARENT, "g"), "")
    edges = event.select(event.record, parent.alias("parent"))
    edges = edges.where(event.kind == "task", fn.strpos(event.line, '"parent":') > 0).alias("edges")
    while level:
        children = edges.select_from(edges.c.record).where(among(edges.c.parent, level))
        level = {child for (child,) in children.tuples().execute(hub.db)} - found
        found |= level
    return found


def task_lines(hub: Hub, tasks: Collection[str], *, only_standing: bool = False) -> list[str]:
    """The tasks' own events or, with `only_standing`, those that set a state or a parent or delete one."""
    event = hub.tables.Event
    wanted = event.line.regexp(_STANDING) if only_standing else event.line.is_null(False)
    return list(
        event.select(event.line).where(event.kind == "task", among(event.record, tasks), wanted).scalars()
    )


def history_lines(hub: Hub, tasks: Collection[str], kinds: Collection[str]) -> list[str | None]:
    """The events of the tasks' records of these kinds, with None for each that retention has dropped."""
    event = hub.tables.Event
    return list(event.select(event.line).where(history(hub, tasks, kinds)).scalars())


def history(hub: Hub, tasks: Collection[str], kinds: Collection[str]) -> Any:
    """The condition for every event of those records, since not each of a record's events names its task."""
    event, naming = hub.tables.Event, hub.tables.Event.alias()
    records = naming.select(naming.record).where(among(naming.task, tasks), among(naming.kind, kinds))
    return among(event.kind, kinds) & event.record.in_(records)


def among(column: Any, names: Collection[str]) -> Any:
    """One array, which Peewee builds much sooner than a long IN."""
    return column == fn.ANY(SQL("%s::text[]", [list(map(key, names))]))

"""Linking tasks, and seeing what waits on what."""

from typing import TYPE_CHECKING

from waypost import limits
from waypost.db import rows
from waypost.db.call import Call, reading, writing
from waypost.db.merge import DELETED
from waypost.db.tables import LinkRow, TaskRow
from waypost.errors import BadInput, NotFound, Refused
from waypost.hints import Hint
from waypost.records import LINK_TYPES, Link, Task
from waypost.work import cycles, lookup
from waypost.work.task_records import links_around

if TYPE_CHECKING:
    from waypost.results.graph import Graph


@writing
def add(call: Call, task_id: str, other_id: str, type: str = "blocks") -> Task:
    """Say that the task depends on, was discovered from, or is related to the other. Safe to repeat."""
    if type == "parent-child":  # Beads' name for it
        raise BadInput("A parent is not a link.", Hint("set one", "update", task_id, parent=other_id))
    limits.one_of(type, LINK_TYPES, "link type")
    source, target = lookup.require(call, task_id).id, lookup.require(call, other_id).id
    if source == target:
        raise Refused(f"That would make a loop: {source} would be linked to itself. Name another task.")
    is_mirrored = type == "related" and _between(call, target, source, type)
    if not is_mirrored and not _between(call, source, target, type):
        if type == "blocks":
            cycles.refuse_blocker(call, source, target)
        fields = {"source": source, "type": type, "target": target, DELETED: False}
        call.emit(LinkRow, LinkRow.identity(source, type, target), "link", fields, source)
    return lookup.task(call, source)


@writing
def remove(call: Call, task_id: str, other_id: str, type: str | None = None) -> Task:
    """Remove the link of that type, or every link, from the task to the other, which need not exist."""
    source = lookup.require(call, task_id).id
    limits.filled(type, "link type")
    others = rows.meant(call, [TaskRow], other_id)
    found = [link for target in others for link in _between(call, source, target, type)]
    if type in (None, "related"):
        found += [link for other in others for link in _between(call, other, source, "related")]
    if not found:
        raise NotFound(
            f"{source} has no such link to {other_id[:60]!r}.", Hint("see its links", "show", source)
        )
    for link in found:
        call.delete(LinkRow, link.id, "unlink", link.source)
    return lookup.task(call, source)


@reading
def of(call: Call, task_id: str) -> tuple[Link, ...]:
    """The task's parent, and its links in both directions."""
    return tuple(links_around(call, lookup.task(call, task_id)))


def graph(call: Call, task_id: str, limit: int = 0) -> "Graph":
    """All that the task waits on and all that waits on it, or the nearest `limit` links of each."""
    from waypost.views import dependencies  # `create` loads this module, and is on the hot path

    return dependencies.graph(call, task_id, limit)


def nearby(call: Call, task_id: str) -> "Graph":
    """The part of the graph that fits beside the task's other details."""
    from waypost.views import dependencies

    return dependencies.nearby(call, task_id)


def _between(call: Call, source: str, target: str, link_type: str | None) -> list[LinkRow]:
    found = call.store.rows(LinkRow.select().where(LinkRow.source == source, LinkRow.target == target))
    return [link for link in found if link_type in (None, link.type)]

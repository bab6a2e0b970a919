"""Reading the links around a task, and the tree of all that it waits on."""

from collections.abc import Iterator
from typing import Any

from waypost.db import task_queries
from waypost.db.call import Call, reading
from waypost.db.prepared import prepared
from waypost.db.tables import LinkRow, TaskRow
from waypost.records import Link, Relation, Task
from waypost.results import Branch
from waypost.work import lookup

# How each type reads from its source, and from its target.
_RELATIONS: dict[str, tuple[Relation, Relation]] = {
    "blocks": ("blocked-by", "blocks"),
    "discovered-from": ("discovered-from", "discovered"),
    "related": ("related", "related"),
}


def around(call: Call, task: Task) -> Iterator[Link]:
    """The task's parent and links in both directions. Children are a list of their own."""
    if task.parent:
        yield _link(call, "parent", task.parent)
    for side, query in enumerate((task_queries.links_from, task_queries.links_to)):
        for link_type, other_id, title, status in call.store.tuples(query(task.id)):
            relation = _RELATIONS.get(link_type, _RELATIONS["related"])[side]
            yield Link(relation=relation, id=other_id, title=title, status=status)


@reading
def tree(call: Call, task_id: str) -> tuple[Branch, ...]:
    """The task, then depth first all that it waits on: blockers and children."""
    branches = []
    seen: set[str] = set()
    pending: list[tuple[int, Relation, str]] = [(0, "parent", lookup.require(call, task_id).id)]
    while pending:
        depth, relation, task = pending.pop()
        branches.append(Branch(**vars(_link(call, relation, task)), depth=depth, repeated=task in seen))
        if task not in seen:
            seen.add(task)
            pending += [(depth + 1, "child", one) for one in call.store.scalars(_children(task))]
            pending += [(depth + 1, "blocked-by", one) for one in call.store.scalars(_blockers(task))]
    return tuple(branches)


def _link(call: Call, relation: Relation, task_id: str) -> Link:
    row = call.store.get(TaskRow, task_id)
    return Link(
        relation=relation, id=task_id, title=row.title if row else None, status=row.status if row else None
    )


@prepared
def _children(task: str) -> Any:
    return TaskRow.select(TaskRow.id).where(TaskRow.parent == task).order_by(TaskRow.born.desc())


@prepared
def _blockers(task: str) -> Any:
    blockers = LinkRow.select(LinkRow.target).where(LinkRow.source == task, LinkRow.type == "blocks")
    return blockers.order_by(LinkRow.born.desc())

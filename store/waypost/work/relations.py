"""Reading the links around a task, and the tree of all that it waits on."""

from collections.abc import Iterator

from waypost.db.call import Call, reading
from waypost.db.tables import TaskRow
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
    for side, (own, other) in enumerate((("source", "target"), ("target", "source"))):
        for link_type, other_id, title, status in call.store.sql(
            f"""SELECT links.type, {other}, title, status FROM links LEFT JOIN tasks ON tasks.id = {other}
            WHERE {own} = ? ORDER BY links.type, links.born""",
            task.id,
        ):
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
            below = call.store.sql(
                """SELECT 'blocked-by', target, born FROM links WHERE source = ?1 AND type = 'blocks'
                UNION ALL SELECT 'child', id, born FROM tasks WHERE parent = ?1 ORDER BY 1 DESC, 3 DESC""",
                task,
            )
            pending.extend((depth + 1, how, other) for how, other, _ in below)
    return tuple(branches)


def _link(call: Call, relation: Relation, task_id: str) -> Link:
    row = call.store.get(TaskRow, task_id)
    return Link(
        relation=relation, id=task_id, title=row.title if row else None, status=row.status if row else None
    )

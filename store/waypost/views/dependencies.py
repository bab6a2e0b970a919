"""A task's dependency graph: all that it waits on, and all that waits on it.

A parent waits on its children, and a child on its ancestors' blockers. So a walk goes down into children
where they are concerned, and up through a parent only where a dependency lies beyond it.
"""

from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

from waypost.db import rows
from waypost.db.call import Call, reading
from waypost.db.prepared import prepared
from waypost.db.tables import LinkRow, TaskRow
from waypost.records import Relation
from waypost.results import Branch
from waypost.results.graph import Graph
from waypost.work import lookup

_MOST_DIRECT = 100
_NEAR_LINES, _NEAR_DEPTH = 12, 4


class _Node(NamedTuple):
    task: str
    with_children: bool


_Edge = tuple[Relation, _Node]


@reading
def graph(call: Call, task_id: str, limit: int = 0) -> Graph:
    """Each tree holds the `limit` links that are nearest to the task. 0 means all."""
    rows.require_range(limit)
    task = lookup.require(call, task_id).id
    return Graph(
        waits_on=_Walk(call, "blocked-by", _blockers).tree(_Node(task, True), limit),
        holds_up=_Walk(call, "blocks", _blocked).tree(_Node(task, False), limit),
    )


@reading
def nearby(call: Call, task_id: str) -> Graph:
    """As much of the graph as fits beside a task's other details, which list its own children."""
    root = _Node(lookup.require(call, task_id).id, False)

    def tree(relation: Relation, linked: Callable[[str], Any]) -> tuple[Branch, ...]:
        direct = min(len(call.store.scalars(linked(root.task))), _MOST_DIRECT)
        return _Walk(call, relation, linked, is_brief=True).tree(root, direct + _NEAR_LINES)

    return Graph(waits_on=tree("blocked-by", _blockers), holds_up=tree("blocks", _blocked))


class _Walk:
    """Follows links in one direction. A brief walk stops at closed tasks, and a few levels out."""

    def __init__(
        self, call: Call, relation: Relation, linked: Callable[[str], Any], *, is_brief: bool = False
    ) -> None:
        self._store, self._relation, self._linked, self._is_brief = call.store, relation, linked, is_brief
        self._rows: dict[str, TaskRow | None] = {}
        self._leads_on: dict[str, bool] = {}

    def tree(self, root: _Node, limit: int) -> tuple[Branch, ...]:
        """Depth first, with its own stack, since chains can be longer than Python's."""
        edges, left_out = self._nearest(root, limit)
        branches = []
        unfolded: set[_Node] = set()
        pending: list[tuple[int, Relation, _Node]] = [(0, "parent", root)]
        while pending:
            depth, relation, node = pending.pop()
            row, repeated = self._row(node.task), node in unfolded
            branches.append(
                Branch(
                    relation=relation,
                    id=node.task,
                    title=row.title if row else None,
                    status=row.status if row else None,
                    depth=depth,
                    repeated=repeated,
                    left_out=0 if repeated else left_out[node],
                )
            )
            if not repeated:
                unfolded.add(node)
                pending += [(depth + 1, *edge) for edge in reversed(edges[node])]
        return tuple(branches)

    def _nearest(self, root: _Node, limit: int) -> tuple[dict[_Node, list[_Edge]], dict[_Node, int]]:
        """The edges to draw from each node, chosen breadth first, and how many more it has."""
        edges: dict[_Node, list[_Edge]] = {}
        left_out: dict[_Node, int] = {}
        queue, reached, taken = deque([(root, 0)]), {root}, 0
        while queue:
            node, depth = queue.popleft()
            row = self._row(node.task)
            is_over = self._is_brief and depth and row and row.status == "closed"
            found = [] if is_over else self._edges(node, reached)
            room = 0 if self._is_brief and depth >= _NEAR_DEPTH else limit - taken if limit else len(found)
            edges[node], left_out[node] = found[:room], len(found[room:])
            taken += len(edges[node])
            for _, other in edges[node]:
                if other not in reached:
                    reached.add(other)
                    queue.append((other, depth + 1))
        return edges, left_out

    def _edges(self, node: _Node, reached: set[_Node]) -> list[_Edge]:
        ids = self._store.scalars
        found: list[_Edge] = [(self._relation, _Node(one, True)) for one in ids(self._linked(node.task))]
        if node.with_children:
            found += [("child", _Node(one, True)) for one in ids(_children(node.task))]
        parent = self._parent(node.task)
        if parent and reached.isdisjoint((_Node(parent, True), _Node(parent, False))) and self._leads(parent):
            found.append(("parent", _Node(parent, False)))
        return found

    def _leads(self, task: str) -> bool:
        """Whether the task or an ancestor has a link in this direction."""
        climbed: set[str] = set()
        at: str | None = task
        while at and at not in climbed and at not in self._leads_on:
            if self._store.scalars(self._linked(at)):
                self._leads_on[at] = True
            else:
                climbed.add(at)
                at = self._parent(at)
        self._leads_on |= dict.fromkeys(climbed, self._leads_on.get(at or "", False))
        return self._leads_on[task]

    def _parent(self, task: str) -> str | None:
        return row.parent if (row := self._row(task)) else None

    def _row(self, task: str) -> TaskRow | None:
        if task not in self._rows:
            self._rows[task] = self._store.get(TaskRow, task)
        return self._rows[task]


@prepared
def _children(task: str) -> Any:
    return TaskRow.select(TaskRow.id).where(TaskRow.parent == task).order_by(TaskRow.born)


@prepared
def _blockers(task: str) -> Any:
    blockers = LinkRow.select(LinkRow.target).where(LinkRow.source == task, LinkRow.type == "blocks")
    return blockers.order_by(LinkRow.born)


@prepared
def _blocked(task: str) -> Any:
    blocked = LinkRow.select(LinkRow.source).where(LinkRow.target == task, LinkRow.type == "blocks")
    return blocked.order_by(LinkRow.born)

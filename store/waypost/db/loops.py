"""Sifting a whole graph of tasks for loops of waiting, in a few bytes for each task and link.

work/cycles.py says what a loop is. A task's start and finish are the nodes `2 * n` and `2 * n + 1` here.
"""

from array import array
from collections.abc import Iterable

from waypost.db.store import Store

Pairs = Iterable[tuple[int, int]]


def in_store(store: Store) -> list[str]:
    """The unfinished tasks that are in a loop, or between two."""
    unfinished = "one.status != 'closed' AND other.status != 'closed'"
    parents = f"""SELECT one.rowid, other.rowid FROM tasks AS one CROSS JOIN tasks AS other
        ON other.id = one.parent WHERE {unfinished}"""
    blockers = f"""SELECT one.rowid, other.rowid FROM tasks AS one CROSS JOIN links ON source = one.id
        CROSS JOIN tasks AS other ON other.id = target WHERE links.type = 'blocks' AND {unfinished}"""
    found = among(store.sql(parents), store.sql(blockers))
    return [task for (task,) in store.sql_among("SELECT id FROM tasks WHERE rowid IN ()", found)]


def among(parents: Pairs, blockers: Pairs) -> set[int]:
    """The same for numbered tasks, given each child with its parent, and each task with its blocker."""
    starts, ends = array("i"), array("i")
    for child, parent in parents:
        starts.extend((2 * child, 2 * parent + 1))
        ends.extend((2 * parent, 2 * child + 1))
    for task, blocker in blockers:
        starts.append(2 * task)
        ends.append(2 * blocker + 1)
    nodes = max(max(starts, default=0), max(ends, default=0)) // 2 * 2 + 2
    starts.extend(range(1, nodes, 2))
    ends.extend(range(0, nodes, 2))
    # Peeled from both ends, only the loops and the paths between them remain.
    starts, ends = _peeled(starts, ends, nodes)
    return {node // 2 for node in _peeled(ends, starts, nodes)[0]} if starts else set()


def _peeled(starts: "array[int]", ends: "array[int]", nodes: int) -> tuple["array[int]", "array[int]"]:
    """The edges that lead to a cycle."""
    leaving = array("i", [0]) * nodes
    # The edges that arrive at a node are a chain: its last, and for each edge the one before.
    last, before = array("i", [-1]) * nodes, array("i")
    for edge, (start, end) in enumerate(zip(starts, ends, strict=True)):
        leaving[start] += 1
        before.append(last[end])
        last[end] = edge
    dead_ends = array("i", (node for node in range(nodes) if not leaving[node]))
    while dead_ends:
        edge = last[dead_ends.pop()]
        while edge >= 0:
            start, edge = starts[edge], before[edge]
            leaving[start] -= 1
            if not leaving[start]:
                dead_ends.append(start)
    kept = [edge for edge, end in enumerate(ends) if leaving[end]]
    return array("i", (starts[edge] for edge in kept)), array("i", (ends[edge] for edge in kept))

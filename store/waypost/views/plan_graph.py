"""The order of a plan's steps, and its longest chain. Nothing here recurses, and loops are cut."""

from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

# So that a deep nest of blocked epics cannot square the number of edges.
_MOST_INHERITED = 50

Edges = Mapping[str, Sequence[str]]


class Graph(NamedTuple):
    """`after` has the steps in an order that they can be done in, each with the earlier ones it follows."""

    after: dict[str, tuple[str, ...]]
    depth: dict[str, int]
    looped: set[str]


def build(plan: str, children: Edges, blockers: Edges) -> Graph:
    """Order the steps: each follows its own and its ancestors' blockers, and a parent its children."""
    waits: dict[str, Sequence[str]] = {}
    depth = {}
    pending: list[tuple[str, int, Sequence[str]]] = [(one, 0, ()) for one in reversed(children.get(plan, ()))]
    while pending:
        step, level, inherited = pending.pop()
        depth[step] = level
        before, below = [*blockers.get(step, ()), *inherited], children.get(step, ())
        waits[step] = [*before, *below]
        pending += [(child, level + 1, before[:_MOST_INHERITED]) for child in reversed(below)]
    after, looped = _ordered(waits)
    return Graph(after, depth, looped)


def longest_chain(after: Edges, unfinished: Container[str], parents: Container[str]) -> list[str]:
    """The most unfinished steps that must be done one after another. A parent is no work of its own."""
    length: dict[str, int] = {}
    previous: dict[str, str | None] = {}
    for step, earlier in after.items():
        if step in unfinished:
            best = previous[step] = max(filter(length.get, earlier), key=length.__getitem__, default=None)
            length[step] = (length[best] if best else 0) + (step not in parents)
    chain = []
    last = max(length, key=length.__getitem__, default=None)
    while last:
        if last not in parents:
            chain.append(last)
        last = previous[last]
    return chain[::-1] if len(chain) > 1 else []


def _ordered(waits: Edges) -> tuple[dict[str, tuple[str, ...]], set[str]]:
    """Sort the steps topologically, in written order where it is free, and name those in a cycle."""
    after: dict[str, tuple[str, ...]] = {}
    looped: set[str] = set()
    begun: set[str] = set()
    for first in waits:
        if first in begun:
            continue
        begun.add(first)
        path = [(first, iter(waits[first]))]
        while path:
            step, rest = path[-1]
            for other in rest:
                if other not in begun:
                    begun.add(other)
                    path.append((other, iter(waits[other])))
                    break
                if other not in after:
                    looped |= {step, other}
            else:
                after[step] = tuple(other for other in dict.fromkeys(waits[step]) if other in after)
                path.pop()
    return after, looped

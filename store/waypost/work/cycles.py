"""Loops of waiting, which would freeze work: refusing to make one, and finding those that a merge made.

Each task has two moments. Its start waits on its blockers' finish and on its parent's start, since
holds are inherited. Its finish waits on its start and on its children's finish. A loop is a cycle there.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import Any, NamedTuple

from waypost.db.call import Call
from waypost.db.prepared import prepared
from waypost.db.tables import LinkRow, TaskRow
from waypost.errors import Refused

_SHOWN_EDGES = 12
_SUSPECTS = "loop_suspects"  # the local value that lists the tasks last seen in a loop


class Edge(NamedTuple):
    """`task` waits on, is the parent of, or is under `other`."""

    task: str
    how: str
    other: str


class _Moment(NamedTuple):
    task: str
    is_finish: bool


class _Step:
    """A moment that a search reached, how, and from where. `how` is empty within one task."""

    def __init__(self, moment: _Moment, how: str = "", previous: "_Step | None" = None) -> None:
        self.moment = moment
        self.how = how
        self.previous = previous
        self.depth: int = previous.depth + 1 if previous else 0


class _Loop(NamedTuple):
    """A loop, kept by its ends alone: a graph can hold as many loops as tasks, each nearly as long."""

    first: _Step
    last: _Step
    how: str  # the last waits on the first

    def rank(self) -> tuple[int, str, _Moment, _Moment]:
        return self.last.depth - self.first.depth, self.how, self.first.moment, self.last.moment

    def backwards(self) -> Iterator[_Step]:
        step: _Step | None = self.last
        while step and step is not self.first.previous:
            yield step
            step = step.previous

    def edges(self) -> list[Edge]:
        steps = [*self.backwards()][::-1]
        onward = [*steps[1:], _Step(self.first.moment, self.how)]
        pairs = zip(steps, onward, strict=True)
        return [Edge(one.moment.task, other.how, other.moment.task) for one, other in pairs if other.how]


def refuse_blocker(call: Call, task: str, blocker: str) -> None:
    """Raise if making the task wait on the blocker would close a loop."""
    _refuse_wait(call, _Moment(task, False), "waits on", _Moment(blocker, True))


def refuse_parent(call: Call, task: str, parent: str) -> None:
    """Raise if the parent closes a loop. Write it first: its two waits can close one only together."""
    _refuse_wait(call, _Moment(parent, True), "is the parent of", _Moment(task, True))
    _refuse_wait(call, _Moment(task, False), "is under", _Moment(parent, False))


def record_cycles(call: Call, tasks: Iterable[str]) -> None:
    """Remember the members of each loop that these lead into, so that the Inbox need not search the graph."""
    with call.store.reading():
        found = _members(call, tasks)
    if found:
        with call.store.writing(durable=False):
            still = _members(call, call.store.local_value(_SUSPECTS, []))
            call.store.set_local_value(_SUSPECTS, sorted({*still, *found}))
            call.store.mark_changed()


def open_cycles(call: Call) -> list[list[Edge]]:
    """The loops that are not yet cut. Of those that overlap, the shortest: cutting it mostly frees all."""
    shown: list[list[Edge]] = []
    covered: set[str] = set()
    for loop in sorted(_loops_from(call, call.store.local_value(_SUSPECTS, [])), key=_Loop.rank):
        steps = list(takewhile(lambda step: step.moment.task not in covered, loop.backwards()))
        # Even when it is not shown, so that no stretch of the graph is walked twice.
        covered.update(step.moment.task for step in steps)
        if steps and steps[-1] is loop.first:
            edges = loop.edges()
            least = edges.index(min(edges))  # so that a loop reads the same wherever it was entered
            shown.append(edges[least:] + edges[:least])
    return shown


def _refuse_wait(call: Call, waiter: _Moment, how: str, awaited: _Moment) -> None:
    if loop := _is_awaited(call, waiter) and _shortest_loop(call, waiter, how, awaited):
        steps = [f"{edge.how} {edge.other}" for edge in loop.edges()]
        if len(steps) > _SHOWN_EDGES:
            steps[_SHOWN_EDGES - 2 : -2] = [f"leads through {len(steps) - _SHOWN_EDGES:,} more to one"]
        path = f"{waiter.task} {', which '.join(steps)}"
        raise Refused(f"That would make a loop: {path}. Remove one of those links first.")


def _members(call: Call, tasks: Iterable[str]) -> set[str]:
    members: set[_Moment] = set()
    # Those that reach highest go first, so a loop that meets an earlier one has nothing more to add.
    for loop in sorted(_loops_from(call, tasks), key=lambda loop: loop.first.depth):
        members.update(takewhile(lambda one: one not in members, (step.moment for step in loop.backwards())))
    return {moment.task for moment in members}


def _shortest_loop(call: Call, waiter: _Moment, how: str, awaited: _Moment) -> _Loop | None:
    """The shortest loop through one wait, found breadth first."""
    first = _Step(waiter)
    if awaited == waiter:
        return _Loop(first, first, how)
    queue, reached = deque([_Step(awaited, how, first)]), {awaited}
    while queue:
        step = queue.popleft()
        for onward, following in _waits(call, step.moment):
            if following == waiter:
                return _Loop(first, step, onward)
            if following not in reached:
                reached.add(following)
                queue.append(_Step(following, onward, step))
    return None


def _loops_from(call: Call, tasks: Iterable[str]) -> Iterator[_Loop]:
    """The loops of unfinished tasks that these lead into, found depth first.

    It keeps its own stack, since chains can be longer than Python's.
    """

    def unfinished_waits(moment: _Moment) -> Iterator[tuple[str, _Moment]]:
        return iter(sorted(_waits(call, moment)) if call.store.exists(_unfinished(moment.task)) else ())

    done: set[_Moment] = set()
    for start in (_Moment(task, True) for task in sorted(tasks)):
        path = {start: _Step(start)}
        stack = [] if start in done else [(path[start], unfinished_waits(start))]
        while stack:
            step, rest = stack[-1]
            how, following = next(rest, ("", None))
            if following is None:
                done.add(step.moment)
                del path[step.moment]
                stack.pop()
            elif following in path:
                yield _Loop(path[following], step, how)
            elif following not in done:
                path[following] = _Step(following, how, step)
                stack.append((path[following], unfinished_waits(following)))


def _waits(call: Call, moment: _Moment) -> Iterator[tuple[str, _Moment]]:
    """What the moment waits on, each with the words for it."""
    ids, task = call.store.scalars, moment.task
    if moment.is_finish:
        yield "", _Moment(task, False)
        yield from (("is the parent of", _Moment(child, True)) for child in ids(_children(task)))
    else:
        yield from (("waits on", _Moment(blocker, True)) for blocker in ids(_blockers(task)))
        yield from (("is under", _Moment(parent, False)) for parent in ids(_parent(task)))


def _is_awaited(call: Call, moment: _Moment) -> bool:
    """Whether anything could wait on the moment. It spares the search for most new tasks."""
    exists, task = call.store.exists, moment.task
    return (
        exists(_parent(task)) or exists(_blocked(task)) or (not moment.is_finish and exists(_children(task)))
    )


@prepared
def _children(task: str) -> Any:
    return TaskRow.select(TaskRow.id).where(TaskRow.parent == task)


@prepared
def _parent(task: str) -> Any:
    return TaskRow.select(TaskRow.parent).where(TaskRow.id == task, TaskRow.parent.is_null(False))


@prepared
def _blockers(task: str) -> Any:
    return LinkRow.select(LinkRow.target).where(LinkRow.source == task, LinkRow.type == "blocks")


@prepared
def _blocked(task: str) -> Any:
    return LinkRow.select(LinkRow.source).where(LinkRow.target == task, LinkRow.type == "blocks")


@prepared
def _unfinished(task: str) -> Any:
    return TaskRow.select(TaskRow.id).where(TaskRow.id == task, TaskRow.status != "closed")

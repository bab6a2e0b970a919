"""Loops that would freeze work.

Each task has two moments. Its start waits on its blockers' finish and on its parent's start, since
holds are inherited. Its finish waits on its start and on its children's finish. A loop is a cycle there.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

from waypost.db.call import Call
from waypost.errors import Refused

_SHOWN_STEPS = 12


class Moment(NamedTuple):
    task: str
    is_finish: bool


def refuse_blocker(call: Call, task: str, blocker: str) -> None:
    _refuse_wait(call, Moment(task, False), "waits on", Moment(blocker, True))


def refuse_parent(call: Call, task: str, parent: str) -> None:
    """Call it with the new parent already written: its two waits can close a loop only together."""
    _refuse_wait(call, Moment(parent, True), "is the parent of", Moment(task, True))
    _refuse_wait(call, Moment(task, False), "is under", Moment(parent, False))


def waits(call: Call, moment: Moment) -> Iterator[tuple[str, Moment]]:
    """What the moment waits on, each with the words for it."""
    sql, task = call.store.sql, moment.task
    if moment.is_finish:
        yield "", Moment(task, False)
        for (child,) in sql("SELECT id FROM tasks WHERE parent = ?", task):
            yield "is the parent of", Moment(child, True)
        return
    for (blocker,) in sql("SELECT target FROM links WHERE source = ? AND type = 'blocks'", task):
        yield "waits on", Moment(blocker, True)
    for (parent,) in sql("SELECT parent FROM tasks WHERE id = ? AND parent IS NOT NULL", task):
        yield "is under", Moment(parent, False)


def _refuse_wait(call: Call, waiter: Moment, words: str, awaited: Moment) -> None:
    if not _is_awaited(call, waiter):
        return
    reached: dict[Moment, tuple[Moment, str]] = {awaited: (waiter, words)}
    queue = deque([awaited])
    while queue and waiter not in reached:
        moment = queue.popleft()
        for how, following in waits(call, moment):
            if following not in reached:
                reached[following] = (moment, how)
                queue.append(following)
    if waiter in reached:
        raise Refused(f"That would make a loop: {_path(reached, waiter)}. Remove one of those links first.")


def _is_awaited(call: Call, moment: Moment) -> bool:
    """Spares the walk for a task that nothing waits on, as with most new ones."""
    found = call.store.sql(
        """SELECT 1 FROM links WHERE target = ?1 AND type = 'blocks'
        UNION ALL SELECT 1 FROM tasks WHERE id = ?1 AND parent IS NOT NULL
        UNION ALL SELECT 1 FROM tasks WHERE parent = ?1 AND NOT ?2 LIMIT 1""",
        *moment,
    )
    return found.fetchone() is not None


def _path(reached: dict[Moment, tuple[Moment, str]], start: Moment) -> str:
    steps: list[str] = []
    moment = start
    while True:
        previous, how = reached[moment]
        if how:
            steps.append(f"{how} {moment.task}")
        if (moment := previous) == start:
            break
    steps.reverse()
    if len(steps) > _SHOWN_STEPS:
        steps[_SHOWN_STEPS - 2 : -2] = [f"leads through {len(steps) - _SHOWN_STEPS:,} more to one"]
    return f"{start.task} {', which '.join(steps)}"


_SUSPECTS = "loop_suspects"


class Edge(NamedTuple):
    """`task` waits on, is the parent of, or is under `other`."""

    task: str
    how: str
    other: str


class _Step:
    """A moment that the search reached, how, and from where."""

    def __init__(self, moment: Moment, how: str, depth: int, previous: "_Step | None") -> None:
        self.moment = moment
        self.how = how
        self.depth = depth
        self.previous = previous


class _Loop(NamedTuple):
    """Only its ends: a tangle can hold as many loops as tasks, each nearly as long."""

    first: _Step
    last: _Step
    how: str  # the last waits on the first

    def rank(self) -> tuple[int, str, Moment, Moment]:
        return self.last.depth - self.first.depth, self.how, self.first.moment, self.last.moment

    def backwards(self) -> Iterator[_Step]:
        step: _Step | None = self.last
        while step and step is not self.first.previous:
            yield step
            step = step.previous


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
    for loop in sorted(_loops(call, call.store.local_value(_SUSPECTS, [])), key=_Loop.rank):
        steps = list(takewhile(lambda step: step.moment.task not in covered, loop.backwards()))
        # Even when it is not shown, so that no stretch of a tangle is walked twice.
        covered.update(step.moment.task for step in steps)
        if steps and steps[-1] is loop.first:
            shown.append(_from_least(_edges(steps[::-1], loop.how)))
    return shown


def _members(call: Call, tasks: Iterable[str]) -> set[str]:
    members: set[Moment] = set()
    # Those that reach highest go first, so a loop that meets an earlier one has nothing more to add.
    for loop in sorted(_loops(call, tasks), key=lambda loop: loop.first.depth):
        members.update(takewhile(lambda one: one not in members, (step.moment for step in loop.backwards())))
    return {moment.task for moment in members}


def _loops(call: Call, tasks: Iterable[str]) -> Iterator[_Loop]:
    """Depth first, with its own stack: chains can be longer than Python's."""
    done: set[Moment] = set()
    for start in (Moment(task, True) for task in sorted(tasks)):
        path = {start: _Step(start, "", 0, None)}
        stack = [] if start in done else [(path[start], _unfinished_waits(call, start))]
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
                path[following] = _Step(following, how, step.depth + 1, step)
                stack.append((path[following], _unfinished_waits(call, following)))


def _edges(steps: list[_Step], closing: str) -> list[Edge]:
    onward = [*((step.how, step.moment) for step in steps[1:]), (closing, steps[0].moment)]
    pairs = zip(steps, onward, strict=True)
    return [Edge(step.moment.task, how, other.task) for step, (how, other) in pairs if how]


def _unfinished_waits(call: Call, moment: Moment) -> Iterator[tuple[str, Moment]]:
    is_open = call.store.sql(
        "SELECT 1 FROM tasks WHERE id = ? AND status != 'closed'", moment.task
    ).fetchone()
    return iter(sorted(waits(call, moment)) if is_open else ())


def _from_least(loop: list[Edge]) -> list[Edge]:
    """So that a loop reads the same wherever it was entered."""
    first = loop.index(min(loop))
    return loop[first:] + loop[:first]

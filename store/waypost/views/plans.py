"""Plans. A plan is an epic with everything below it, and has no table of its own."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from waypost.db import queries, rows
from waypost.db.call import Call
from waypost.db.prepared import prepared
from waypost.db.tables import LinkRow, TaskRow
from waypost.records import Task
from waypost.results.plans import Plan, Step, StepState
from waypost.views import plan_graph
from waypost.work import frontier, lookup

_CLOSED_FOR_CONTEXT = 3


def stretch(steps: Sequence[Step], limit: int) -> slice:
    """The steps to show: a long plan starts where its work has got to. A `limit` of 0 means all."""
    size = limit or len(steps)
    front = next((row for row, step in enumerate(steps) if step.state != "closed"), 0)
    start = max(min(front - min(_CLOSED_FOR_CONTEXT, size - 1), len(steps) - size), 0)
    return slice(start, start + size)


def records(call: Call, found: Sequence[TaskRow]) -> list[Plan]:
    """The tasks as plans, with their steps counted."""
    progress = queries.plan_progress(call.store, [row.id for row in found])
    return [
        as_plan(row, task, *progress.get(row.id, (0, 0)))
        for row, task in zip(found, lookup.tasks(call, found), strict=True)
    ]


def as_plan(row: TaskRow, task: Task, total: int, closed: int) -> Plan:
    """A task as a plan with these counts of steps."""
    return Plan(
        **vars(task),
        step_count=total,
        closed_count=closed,
        complete=0 < total == closed,
        workflow=row.workflow,
        variables=row.variables if isinstance(row.variables, dict) else {},
    )


def steps_of(call: Call, plan: str) -> tuple[tuple[Step, ...], set[str]]:
    """The steps, and the ids that can be claimed."""
    # Bare columns and not whole tasks, since a plan can have thousands of steps.
    found = queries.plan_steps(call.store, plan)
    children, inside, outside = defaultdict(list), defaultdict(list), defaultdict(list)
    for step, (parent, *_) in found.items():
        children[parent].append(step)
    for step, blocker, is_unfinished in call.store.tuples(_blockers(list(found))):
        if blocker in found:
            inside[step].append(blocker)
        elif is_unfinished:
            outside[step].append(blocker)
    graph = plan_graph.build(plan, children, inside)
    ready = ids_of(call, frontier.ready_rows(call).where(rows.among(TaskRow.id, found)))
    lapsed = ids_of(call, frontier.lapsed_rows(call))
    steps = []
    for step, after in graph.after.items():
        parent, title, type, status, holder, held_until = found[step]
        steps.append(
            Step(
                id=step,
                title=title,
                type=type,
                state=_state(status, held_until > call.now, step in ready, step in lapsed),
                holder=holder,
                parent=parent,
                depth=graph.depth[step],
                child_count=len(children.get(step, ())),
                after=after,
                outside=tuple(outside.get(step, ())) if status != "closed" else (),
                in_loop=step in graph.looped,
            )
        )
    return tuple(steps), ready


def ids_of(call: Call, query: Any) -> set[str]:
    """The ids of the tasks that a query selects."""
    return set(call.store.scalars(query.select(TaskRow.id)))


@prepared
def _blockers(steps: Any) -> Any:
    return (
        LinkRow.select(LinkRow.source, LinkRow.target, TaskRow.status != "closed")
        .join(TaskRow, on=TaskRow.id == LinkRow.target)
        .where(rows.among(LinkRow.source, steps), LinkRow.type == "blocks")
        .order_by(TaskRow.born, LinkRow.target)
    )


def _state(status: StepState, is_held: bool, is_ready: bool, has_lapsed: bool) -> StepState:
    if status in ("closed", "review", "blocked"):
        return status
    if is_held:
        return "deferred" if status == "deferred" else "waiting"
    if status == "in_progress":
        return "lapsed" if has_lapsed else status
    return "ready" if is_ready else "open"

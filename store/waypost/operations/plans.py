"""Making an epic and its steps from a plan file: all of it is checked, and then all of it is written."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from peewee import fn

from waypost import limits
from waypost.db import rows
from waypost.db.call import Call, reading
from waypost.db.events import element_changes
from waypost.db.merge import DELETED
from waypost.db.tables import LinkRow, TaskRow
from waypost.errors import BadInput
from waypost.operations import documents
from waypost.plans import required_reading
from waypost.plans.outline import BadPlan
from waypost.records import Page, Task
from waypost.results import NewPlan, NewTask, Plan, PlanDetail
from waypost.views import listing, plan_graph, plan_timeline, plans
from waypost.work import lookup
from waypost.work.filters import TaskFilter, narrow


def create(
    call: Call,
    text: str,
    *,
    source: str,
    variables: Mapping[str, str] = {},
    documents: Sequence[str] = (),
    dry_run: bool = False,
) -> NewPlan:
    """`source` names the text in errors. If it is a file's path, its stem also names the workflow."""
    from waypost.plans import checking
    from waypost.plans import reading as reader  # markdown-it is slow to import

    try:
        outline, values = reader.read(text, variables)
        if documents or any(part["documents"] for part in (outline.epic, *outline.steps)):
            call.checkout()  # git must not run under the write lock
        with call.store.reading() if dry_run else call.writing():
            plan = checking.checked(call, outline, values, source, documents)
            plan = plan if dry_run else _write(call, plan)
    except BadPlan as bad:
        raise bad.kind(f"{source}, line {bad.line}: {bad}") from None
    for warning in reader.worded(outline.warnings, source):
        call.warn(warning)
    return plan


def _write(call: Call, plan: NewPlan) -> NewPlan:
    run = {"workflow": plan.workflow, "variables": dict(plan.variables) or None}
    epic = _add(call, plan, run)
    # Each event is later than the last by the journal's clock, and that is the order of every list.
    ids = {step.number: _add(call, step, {"parent": epic}) for step in plan.steps}
    for blocker in plan.waits_on:
        _block(call, epic, blocker)
    for step in plan.steps:
        for blocker in (*(ids[number] for number in step.after), *step.waits_on):
            _block(call, ids[step.number], blocker)
    _link_documents(
        call, [(epic, plan.documents), *((ids[step.number], step.documents) for step in plan.steps)]
    )
    steps = tuple(replace(step, id=ids[step.number]) for step in plan.steps)
    return replace(plan, id=epic, steps=steps)


def _add(call: Call, task: NewTask, more: Mapping[str, Any]) -> str:
    fields = {name: getattr(task, name) for name in ("title", "description", "prompt", "type", "priority")}
    for name in ("labels", "acceptance", "paths"):
        fields |= element_changes(name, (), getattr(task, name))
    return call.add(TaskRow, "create", {**fields, **more})


def _block(call: Call, task: str, blocker: str) -> None:
    """Without a search for loops: the plan has none, and nothing outside it waits on it yet."""
    fields = {"source": task, "type": "blocks", "target": blocker, DELETED: False}
    call.emit(LinkRow, LinkRow.identity(task, "blocks", blocker), "link", fields, task)


def _link_documents(call: Call, wanted: Iterable[tuple[str, Sequence[str]]]) -> None:
    """Takes each task with its documents. A file gets one pointer, however many plans name it."""
    readers = defaultdict(list)
    for task, names in wanted:
        for name in names:
            readers[name].append(task)
    for name, tasks in readers.items():
        if row := required_reading._existing(call, name):
            documents.edit(call, row.id, add_tasks=tasks)
        else:
            documents.add(
                call,
                os.path.basename(name),
                file=os.path.join(required_reading._top(call), name),
                tasks=tasks,
            )


@reading
def show(call: Call, plan_id: str, *, with_timeline: bool = True) -> PlanDetail:
    """Any task with children can be read as a plan."""
    row = rows.require(call, TaskRow, plan_id, "plan list")
    steps, ready = plans.steps_of(call, row.id)
    if not steps and row.type != "epic":
        way = f"Its parent is: `waypost plan show {row.parent}`" if row.parent else "See `waypost plan list`"
        raise BadInput(f"{row.id} is not a plan: it is no epic and has no steps. {way}.")
    states = Counter(step.state for step in steps)
    chain = plan_graph.longest_chain(
        {step.id: step.after for step in steps},
        {step.id for step in steps if step.state != "closed"},
        {step.id for step in steps if step.child_count or step.type == "epic"},
    )
    timeline = plan_timeline.entries(call, [step.id for step in steps]) if with_timeline else ()
    return PlanDetail(
        record=plans.as_plan(row, lookup.tasks(call, [row])[0], len(steps), states["closed"]),
        steps=steps,
        ready_steps=tuple(step.id for step in steps if step.id in ready),
        critical_path=tuple(chain),
        states=dict(states),
        timeline=timeline,
        timeline_count=len(timeline),
    )


def shortened(detail: PlanDetail, limit: int) -> PlanDetail:
    """With at most `limit` steps, and as many of the timeline's latest entries. The counts stay whole."""
    rows.require_range(limit)
    return replace(
        detail, steps=detail.steps[plans.stretch(detail.steps, limit)], timeline=detail.timeline[-limit:]
    )


@reading
def listed(
    call: Call,
    *,
    words: Sequence[str] = (),
    workflow: str | None = None,
    closed: bool = False,
    limit: int = 0,
) -> Page[Plan]:
    """Unfinished plans, then with `closed` the rest. The runs of a `workflow` are all listed."""
    found: rows.Listing[TaskRow, Plan] = listing.named(call, "plans")
    if workflow is not None:
        found = found.where(fn.lower(TaskRow.workflow) == fn.lower(limits.text(workflow, "workflow")))
    elif not closed:
        found = found.where(TaskRow.place < TaskRow.FIRST_CLOSED_PLACE)
    return found.narrowed(narrow(call, found.query, TaskFilter(words=tuple(words)))).page(limit)


@reading
def holding(call: Call, task: str) -> str | None:
    """The nearest epic at or above the task."""
    found = (call.store.get(TaskRow, one) for one in (task, *lookup.ancestors(call, task)))
    return next((row.id for row in found if row and row.type == "epic"), None)


@reading
def matching(call: Call, steps: Sequence[str], filter: str) -> set[str]:
    among = TaskRow.select().where(rows.among(TaskRow.id, steps))
    return plans.ids_of(call, narrow(call, among, TaskFilter.parse(filter)))


@reading
def tasks_of(call: Call, steps: Sequence[str]) -> dict[str, Task]:
    """The whole task behind each of these steps."""
    found = call.store.rows(TaskRow.select().where(rows.among(TaskRow.id, steps)))
    return {task.id: task for task in lookup.tasks(call, found)}

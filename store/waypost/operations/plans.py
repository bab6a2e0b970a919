"""Making an epic and its steps from a plan file: all of it is checked, and then all of it is written."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from waypost.db.call import Call
from waypost.db.events import element_changes
from waypost.db.merge import DELETED
from waypost.db.tables import LinkRow, TaskRow
from waypost.operations import documents
from waypost.plans import required_reading
from waypost.plans.new_plan import NewPlan, NewTask
from waypost.plans.outline import BadPlan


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
    from waypost.plans import checking, reading  # markdown-it is slow to import

    try:
        outline, values = reading.read(text, variables)
        if documents or any(part["documents"] for part in (outline.epic, *outline.steps)):
            call.checkout()  # git must not run under the write lock
        with call.store.reading() if dry_run else call.writing():
            plan = checking.checked(call, outline, values, source, documents)
            plan = plan if dry_run else _write(call, plan)
    except BadPlan as bad:
        raise bad.kind(f"{source}, line {bad.line}: {bad}") from None
    for warning in reading.worded(outline.warnings, source):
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


def _link_documents(call: Call, reading: Iterable[tuple[str, Sequence[str]]]) -> None:
    """Takes each task with its documents. A file gets one pointer, however many plans name it."""
    readers = defaultdict(list)
    for task, names in reading:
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

"""Making a plan from a file, and reading plans. A plan is an epic with everything below it."""

import json
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from peewee import fn

from waypost import limits
from waypost.db import location, paths, queries, rows
from waypost.db.call import Call, reading
from waypost.db.events import element_changes
from waypost.db.merge import DELETED
from waypost.db.tables import LinkRow, TaskRow
from waypost.errors import BadInput
from waypost.hints import Hint, Message
from waypost.plans.outline import BadPlan, Said
from waypost.records import Page, Task
from waypost.results.plans import Followed, NewGroup, NewPlan, NewTask, Plan, PlanDetail
from waypost.util.text import encodable
from waypost.views import listing, plan_graph, plan_timeline, plans
from waypost.work import lookup, ownership
from waypost.work.filters import TaskFilter, explain_no_match, narrow

_MOST_WARNINGS = 8


def create(
    call: Call,
    text: str,
    *,
    source: str,
    variables: Mapping[str, str] = {},
    documents: Sequence[str] = (),
    dry_run: bool = False,
) -> NewPlan:
    """Make an epic and its steps from Markdown. All of it is checked before any is written.

    `source` names the text in errors. If it is a file's path, it also names a workflow or an untitled plan.
    """
    from waypost.plans import checking, reader  # slow to import, and only this needs them

    try:
        outline = reader.Outline(text, variables, _name(call, source))
        if documents or outline.names_documents():
            call.checkout()  # git must not run under the write lock
        with call.store.reading() if dry_run else call.writing():
            plan = checking.Checker(call, outline, source).plan(documents)
            plan = plan if dry_run else _write(call, plan)
    except BadPlan as bad:
        raise bad.kind(f"{source}, line {bad.line}: {bad.cause}", *bad.hints) from None
    _warn(call, outline.warnings, source)
    return plan


def _name(call: Call, source: str) -> str:
    """A title from the file's name, or from its folder's where every such file has the same name."""
    folder, name = os.path.split(os.path.abspath(os.path.join(call.cwd, source)))
    stem, extension = os.path.splitext(name)
    stem = os.path.basename(folder) if stem.lower() in ("tasks", "plan", "todo", "readme", "index") else stem
    title = encodable(stem).replace("-", " ").replace("_", " ").strip() if extension else ""
    return title[:1].upper() + title[1:]


def draft_file(call: Call) -> str:
    """Where a plan that the person is writing is kept until it is made. The file need not exist."""
    return os.path.join(call.store.folder, location.DRAFTS, "plan.md")


def _warn(call: Call, warnings: Sequence[Said], source: str) -> None:
    from waypost.plans.variables import as_written

    distinct = sorted(set(warnings))
    more = len(distinct) - _MOST_WARNINGS
    for line, text in distinct[:_MOST_WARNINGS] if more > 1 else distinct:
        said = text if isinstance(text, Message) else Message(text)
        call.warn(f"{source}, line {line}: {as_written(said.cause)}", *said.hints)
    if more > 1:
        call.warn(f"{source} has {more:,} more warnings.")


def _write(call: Call, plan: NewPlan) -> NewPlan:
    run = {"workflow": plan.workflow, "variables": dict(plan.variables) or None}
    epic = _add(call, plan, run)
    # Each event is later than the last by the journal's clock, and that is the order of every list.
    ids: dict[int, str] = {}
    groups: dict[int | None, str] = {None: epic}
    readers = [(epic, plan.documents)]
    for _, part in plan.in_order():
        more = {"parent": groups[part.group], "prompt": part.prompt, **element_changes("met", (), part.met)}
        task = _add(call, part, more)
        (groups if isinstance(part, NewGroup) else ids)[part.number] = task
        readers.append((task, part.documents))
        if part.finished:
            row = lookup.require(call, task)
            ownership.set_state(call, row, "close", "closed", since=call.now, reason="Ticked in the plan.")
    waits = [(epic, blocker) for blocker in plan.waits_on]
    for step in plan.steps:
        waits += [(ids[step.number], one) for one in (*(ids[other] for other in step.after), *step.waits_on)]
    for task, blocker in waits:  # with no search for loops: nothing outside the plan waits on it yet
        fields = {"source": task, "type": "blocks", "target": blocker, DELETED: False}
        call.emit(LinkRow, LinkRow.identity(task, "blocks", blocker), "link", fields, task)
    _link_documents(call, readers)
    steps = tuple(replace(step, id=ids[step.number]) for step in plan.steps)
    made = tuple(replace(group, id=groups[group.number]) for group in plan.groups)
    return replace(plan, id=epic, steps=steps, groups=made)


def _add(call: Call, task: NewTask, more: Mapping[str, Any]) -> str:
    fields = {name: getattr(task, name) for name in ("title", "description", "prompt", "type", "priority")}
    for name in ("labels", "acceptance", "paths"):
        fields |= element_changes(name, (), getattr(task, name))
    return call.add(TaskRow, "create", {**fields, **more})


def _link_documents(call: Call, wanted: Iterable[tuple[str, Sequence[str]]]) -> None:
    """Takes each task with its documents. A file gets one pointer, however many plans name it."""
    from waypost.operations import documents
    from waypost.plans import checking

    readers = defaultdict(list)
    for task, names in wanted:
        for name in names:
            readers[name].append(task)
    for name, tasks in readers.items():
        if row := checking.stored_document(call, name):
            documents.edit(call, row.id, add_tasks=tasks)
        else:
            file = os.path.join(paths.top(call), name)
            documents.add(call, os.path.basename(name), file=file, tasks=tasks)


@reading
def show(call: Call, plan_id: str, *, with_timeline: bool = True) -> PlanDetail:
    """A plan with its steps, critical path and timeline. Any task with children can be read as one."""
    row = rows.require(call, TaskRow, plan_id, Hint("see the ids", "plan list"))
    steps, ready = plans.steps_of(call, row.id)
    if not steps and row.type != "epic":
        way = (
            Hint("see its parent", "plan show", row.parent)
            if row.parent
            else Hint("list the plans", "plan list")
        )
        raise BadInput(f"{row.id} is not a plan: it is no epic and has no steps.", way)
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


@reading
def follow(call: Call, plan: str, before: Followed | None) -> Followed:
    """As `show`, for a screen that asks again and again. It returns `before` if nothing has changed."""
    stamps = queries.plan_stamps(call.store, plan, call.now, call.caller.name)
    if before is None or before.detail.record.id != plan:
        return Followed(detail=show(call, plan), stamps=stamps)
    if stamps == before.stamps:
        return before
    now, then = json.loads(stamps), json.loads(before.stamps)
    changed = {step for step, stamp in now.items() if step != plan and stamp != then.get(step)}
    detail = show(call, plan, with_timeline=False)
    timeline = plan_timeline.updated(call, before.detail.timeline, changed, then.keys() - now.keys())
    return Followed(detail=replace(detail, timeline=timeline, timeline_count=len(timeline)), stamps=stamps)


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
    page = found.narrowed(narrow(call, found.query, TaskFilter(words=tuple(words)))).page(limit)
    if not page.total:
        explain_no_match(call, words, "plain words.")
    return page


@reading
def holding(call: Call, task: str) -> str | None:
    """The nearest epic at or above the task."""
    found = (call.store.get(TaskRow, one) for one in (task, *lookup.ancestors(call, task)))
    return next((row.id for row in found if row and row.type == "epic"), None)


@reading
def matching(call: Call, steps: Sequence[str], filter: str) -> set[str]:
    """The ids of those steps that pass the filter."""
    among = TaskRow.select().where(rows.among(TaskRow.id, steps))
    return plans.ids_of(call, narrow(call, among, TaskFilter.parse(filter)))


@reading
def tasks_of(call: Call, steps: Sequence[str]) -> dict[str, Task]:
    """The whole task behind each of these steps."""
    found = call.store.rows(TaskRow.select().where(rows.among(TaskRow.id, steps)))
    return {task.id: task for task in lookup.tasks(call, found)}

"""Making and editing tasks."""

from collections.abc import Sequence
from typing import Any

from waypost import limits
from waypost.db.call import Call, require_version, writing
from waypost.db.events import element_changes
from waypost.db.paths import from_top
from waypost.db.tables import TaskRow
from waypost.errors import BadInput
from waypost.operations import links
from waypost.records import DEFAULT_PRIORITY, LINK_TYPES, TASK_TYPES, Task
from waypost.work import cycles, lookup


@writing
def create(
    call: Call,
    title: str,
    *,
    description: str = "",
    type: str = "task",
    priority: int = DEFAULT_PRIORITY,
    labels: Sequence[str] = (),
    parent: str | None = None,
    deps: Sequence[str] = (),
    acceptance: Sequence[str] = (),
    prompt: str = "",
    paths: Sequence[str] = (),
) -> Task:
    """Each of `deps` is `ID`, which the new task depends on, or `TYPE:ID`. `blocks:ID` blocks that task."""
    fields = _changes(
        call,
        TaskRow(type=None, priority=None),
        {"title": title, "description": description, "type": type, "priority": priority},
        {"parent": parent, "prompt": prompt, "labels": labels, "acceptance": acceptance, "paths": paths},
    )
    if "title" not in fields:
        raise BadInput("The title is empty. Give it some text.")
    task = call.add(TaskRow, "create", fields)
    for dependency in limits.few(deps, "dependency"):
        _depend(call, task, dependency)
    return lookup.task(call, task)


@writing
def update(
    call: Call,
    task_id: str,
    *,
    title: str | None = None,
    description: str | None = None,
    type: str | None = None,
    priority: int | None = None,
    labels: Sequence[str] | None = None,
    add_labels: Sequence[str] = (),
    remove_labels: Sequence[str] = (),
    parent: str | None = None,
    acceptance: Sequence[str] | None = None,
    prompt: str | None = None,
    paths: Sequence[str] | None = None,
    if_version: int | None = None,
) -> Task:
    """None leaves a field as it is; an empty parent detaches the task."""
    row = lookup.require(call, task_id)
    require_version(row, if_version)
    if add_labels or remove_labels:
        labels = [*(row.labels if labels is None else labels), *add_labels]
        labels = [label for label in labels if label not in remove_labels]
    fields = _changes(
        call,
        row,
        {"title": title, "description": description, "type": type, "priority": priority},
        {"parent": parent, "prompt": prompt, "labels": labels, "acceptance": acceptance, "paths": paths},
    )
    if fields:
        call.emit(TaskRow, row.id, "update", fields)
    if fields.get("parent"):
        cycles.refuse_parent(call, row.id, fields["parent"])
    return lookup.task(call, row.id)


def _changes(call: Call, row: TaskRow, *wanted: dict[str, Any]) -> dict[str, Any]:
    """The journal fields for what differs from the row. What is unchanged is not judged again."""
    fields: dict[str, Any] = {}
    for name, given in (item for group in wanted for item in group.items()):
        current = getattr(row, name)
        if given is None or (list(given) if isinstance(given, tuple) else given) == current:
            continue
        value = _checked(call, name, given, current)
        if isinstance(value, list):
            fields |= element_changes(name, current, value)
        elif value != current:
            fields[name] = value
    return fields


def _checked(call: Call, name: str, value: Any, current: Any) -> Any:
    match name:
        case "title":
            return limits.line(value, name)
        case "type":
            return limits.one_of(value, TASK_TYPES, "task type")
        case "priority":
            if type(value) is not int or not 0 <= value <= 4:
                raise BadInput(f"{value!r} is not a priority. Use 0 (most urgent) to 4.")
            return value
        case "parent":
            return lookup.require(call, value).id if value else None
        case "labels":
            return limits.lines(value, "label", limit=limits.NAME)
        case "acceptance":
            return limits.lines(value, "acceptance criterion", limit=limits.CRITERION)
        case "paths":
            return from_top(call, value, current)
    return limits.text(value, name)


def _depend(call: Call, task: str, dependency: str) -> None:
    link_type, colon, other = dependency.partition(":")
    if not colon:
        links.add(call, task, dependency)
    elif link_type == "blocks":  # as in Beads
        links.add(call, other, task)
    elif link_type in ("blocked-by", "depends-on"):
        links.add(call, task, other)
    else:
        links.add(call, task, other, limits.one_of(link_type, (*LINK_TYPES, "blocked-by"), "link type"))

"""Making and editing tasks."""

import re
from collections import Counter
from collections.abc import Callable, Container, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from waypost import limits
from waypost.db.call import Call, reading, require_version, writing, writing_with_checkout
from waypost.db.events import element_changes
from waypost.db.paths import from_top
from waypost.db.tables import TaskRow
from waypost.errors import BadInput, Refused
from waypost.hints import Hint
from waypost.operations import links
from waypost.records import DEFAULT_PRIORITY, LINK_TYPES, STATUSES, TASK_TYPES, Task
from waypost.util.text import one_line
from waypost.work import cycles, lookup, losses
from waypost.work.filters import status_named

if TYPE_CHECKING:
    from waypost.views.rework import Rework

_TARGETS = (*STATUSES, "unblocked")
_OF_ONE_TASK = {
    "title": "A title",
    "if_version": "A version",
    "check": "A criterion's number",
    "uncheck": "A criterion's number",
}
_LABELS_FROM = 2_000  # tasks


class Fields(TypedDict, total=False):
    """A task's own fields. None leaves one as it is, an empty value clears it, and a list replaces it."""

    description: str | None
    type: str | None
    priority: int | None
    parent: str | None
    prompt: str | None
    labels: Sequence[str] | None
    acceptance: Sequence[str] | None
    paths: Sequence[str] | None


class Edits(Fields, total=False):
    title: str | None
    add_labels: Sequence[str] | None
    remove_labels: Sequence[str] | None


def create(
    call: Call, title: str, *, deps: Sequence[str] = (), rework: str | None = None, **given: Unpack[Fields]
) -> Task:
    """Make a task. Each of `deps` is an `ID` that it waits on, or `TYPE:ID`; `blocks:ID` blocks ID.

    `rework` is an overruled decision. The task then describes it, and is linked to the work done under it.
    """
    if rework is not None:
        from waypost.views.rework import draft

        found = draft(call, rework)
        given["description"] = "\n\n".join(filter(None, (given.get("description"), found.description)))
        deps = (*limits.several(deps), *found.links)
    return _create(call, title, deps, given)


@writing
def create_reworks(call: Call, drafts: Sequence["Rework"]) -> tuple[Task, ...]:
    """Make these rework tasks, all or none."""
    return tuple(_create(call, one.title, one.links, {"description": one.description}) for one in drafts)


@writing
def _create(call: Call, title: str, deps: Sequence[str], given: Fields) -> Task:
    limits.filled(given.get("parent"), "parent")
    defaults = {"title": None, "description": None, "type": "task", "priority": DEFAULT_PRIORITY}
    wanted = defaults | {name: value for name, value in given.items() if value is not None} | {"title": title}
    fields = _changes(call, TaskRow(type=None, priority=None), wanted)
    if "title" not in fields:
        raise BadInput("The title is empty. Give it some text.")
    task = call.add(TaskRow, "create", fields)
    for dependency in limits.few(limits.several(deps), "dependency"):
        _depend(call, task, dependency)
    return lookup.task(call, task)


def update(
    call: Call,
    task_id: str,
    *,
    status: str | None = None,
    reason: str = "",
    until: str | None = None,
    add_deps: Sequence[str] = (),
    remove_deps: Sequence[str] = (),
    dep_type: str | None = None,
    check: Sequence[int] = (),
    uncheck: Sequence[int] = (),
    if_version: int | None = None,
    in_view: bool = False,
    **edits: Unpack[Edits],
) -> Task:
    """Change a task's fields, dependencies, ticks and status, all or none.

    The status comes last, so that criteria can be met and the task closed at once. It follows the rules
    of that status's own operation, and `unblocked` lifts a block or a deferral. It warns of whatever an
    edit drops, unless the old values were `in_view`, as in a form.
    """
    from waypost.operations import evidence, messages  # `create` is on the hot path, and needs none of these
    from waypost.operations.status import move, reminding

    status = status if status is None else status_named(status, _TARGETS)
    if reason and status is None:
        raise BadInput(
            "A reason goes with a change of status.", Hint("add a remark", "note", task_id, "TEXT")
        )
    limits.filled(until, "time to wait until")
    limits.filled(dep_type, "link type")
    if until and status != "deferred":
        raise BadInput("A time to wait until goes with the status deferred.")
    is_edited = if_version is not None or any(value is not None for value in edits.values())
    if not (is_edited or status or add_deps or remove_deps or check or uncheck):
        raise BadInput("Nothing to change. Give a status or a field.")
    late = messages.keeping_late_text(call, "update", reason=reason)
    with reminding(call, [task_id] * (status == "closed")), late, call.writing(with_checkout=bool(status)):
        row = lookup.require(call, task_id)
        require_version(row, if_version)
        for other in remove_deps:
            links.remove(call, row.id, other, dep_type)
        for other in add_deps:
            links.add(call, row.id, other, dep_type or "blocks")
        if not in_view:
            _refuse_numbers(row, limits.given(edits.get("acceptance") or ()))
        if fields := _changes(call, row, edits):
            call.emit(TaskRow, row.id, "update", fields)
            _warn_of_losses(call, row, limits.given(edits.get("remove_labels") or ()), in_view=in_view)
        if fields.get("parent"):
            cycles.refuse_parent(call, row.id, fields["parent"])
        for numbers, met in ((check, True), (uncheck, False)):
            if numbers:
                evidence.check(call, row.id, numbers, met=met)
        # A new blocker holds it only until that closes; a status would outlast it.
        if status and not (status == "blocked" and add_deps and not reason):
            move(call, row.id, status, reason=reason, until=until)
        return lookup.task(call, row.id)


def update_all(call: Call, task_ids: Sequence[str], /, **changes: Any) -> tuple[Task, ...]:
    """Make one `update` to each of several tasks, all or none."""
    from waypost.operations import messages
    from waypost.operations.status import reminding

    with call.store.reading():
        ids = [*dict.fromkeys(lookup.require(call, one).id for one in limits.several(task_ids))]
    if not ids:
        raise BadInput("Name at least one task to change.")
    if len(ids) == 1:
        return (update(call, ids[0], **changes),)
    for name, what in _OF_ONE_TASK.items():
        if changes.get(name) not in (None, (), []):
            raise BadInput(f"{what} belongs to one task, and {len(ids):,} were named. Name only one.")
    is_closing = changes.get("status") is not None and status_named(changes["status"], _TARGETS) == "closed"
    late = messages.keeping_late_text(call, "update", reason=changes.get("reason", ""))
    with reminding(call, ids * is_closing), late:
        changed = for_each(call, ids, _update_one_of_several, **changes)
    if is_claiming(changes.get("status")):
        call.warn("Several claims at once come without their briefings.", Hint("get yours", "prime"))
    return changed


def _update_one_of_several(call: Call, task_id: str, **changes: Any) -> Task:
    """Its warnings say which task they are about."""
    before = len(call.warnings)
    task = update(call, task_id, **changes)
    call.warnings[before:] = [
        one if task_id in one.cause else call.worded(f"{task_id}: {one.cause}", *one.hints)
        for one in call.warnings[before:]
    ]
    return task


@reading
def labels_in_use(call: Call) -> tuple[str, ...]:
    """The labels of the tasks that head the list of all, the commonest first."""
    leading = call.store.rows(TaskRow.select(TaskRow.labels).order_by(TaskRow.place).limit(_LABELS_FROM))
    return tuple(label for label, _ in Counter(one for row in leading for one in row.labels).most_common())


def is_claiming(status: str | None) -> bool:
    """Whether an update to this status claims the task, so that its answer is a briefing."""
    return status is not None and status_named(status, _TARGETS) == "in_progress"


@writing_with_checkout
def for_each(
    call: Call, task_ids: Sequence[str], operation: Callable[..., Task], /, **arguments: object
) -> tuple[Task, ...]:
    """Do one operation to several tasks, all or none, so that one undo takes it back."""
    done = []
    for task in task_ids:
        try:
            done.append(operation(call, task, **arguments))
        except Refused as error:
            title = one_line(lookup.require(call, task).title, 60)
            error.cause = f"Nothing was changed. {title}: {error.cause}"
            raise
    return tuple(done)


def claim_all(call: Call, task_ids: Sequence[str], *, take: Container[str] = ()) -> tuple[Task, ...]:
    """Claim several tasks, all or none. Only those in `take` are taken from whoever has them."""
    from waypost.operations.claims import claim

    return for_each(call, task_ids, lambda call, task: claim(call, task, take=task in take))


def _refuse_numbers(row: TaskRow, criteria: Sequence[str]) -> None:
    """Criteria that are only the numbers of the present ones were meant to be ticked."""
    numbers = re.findall(r"[^\s,#]+", " ".join(criteria))
    places = {str(place) for place in range(1, len(row.acceptance) + 1)} - set(row.acceptance)
    if numbers and places.issuperset(numbers):
        raise BadInput(
            f"That would replace all the criteria of {row.id} with a number, so nothing was changed.",
            Hint("tick a criterion", "check", row.id, int(numbers[0])),
        )


def _warn_of_losses(call: Call, old: TaskRow, removed_labels: Sequence[str], *, in_view: bool) -> None:
    new = lookup.require(call, old.id)
    # A form shows the criteria, but not their ticks.
    criteria = [one for one in old.acceptance if one in old.met or not in_view]
    losses.of_list(call, "acceptance criteria", criteria, new.acceptance, old.met)
    if not in_view:
        losses.of_list(call, "labels", old.labels, (*new.labels, *removed_labels))
        losses.of_list(call, "paths", old.paths, new.paths)
        losses.of_text(call, "description", old.description, new.description)
        losses.of_text(call, "prompt", old.prompt, new.prompt)


def _changes(call: Call, row: TaskRow, edits: Mapping[str, Any]) -> dict[str, Any]:
    """The journal fields for what differs from the row. What is unchanged is not judged again."""
    fields: dict[str, Any] = {}
    wanted = dict(edits)
    added, removed = (
        limits.filled(wanted.pop(name, None), "label") for name in ("add_labels", "remove_labels")
    )
    if added or removed:
        labels = row.labels if wanted.get("labels") is None else limits.given(wanted["labels"])
        wanted["labels"] = [label for label in (*labels, *added) if label not in removed]
    for name, given in wanted.items():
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

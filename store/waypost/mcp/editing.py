"""Tools that make and edit tasks."""

from typing import Annotated, Any, Literal

from pydantic import Field

from waypost.errors import BadInput
from waypost.mcp.door import Door
from waypost.mcp.tool import Number, Numbers, Paths, Texts, about, writes
from waypost.mcp.working import claimed
from waypost.operations import knowledge, tasks, verdicts
from waypost.operations.briefing import Briefed
from waypost.records import LINK_TYPES, TASK_TYPES
from waypost.render import replies, supervising
from waypost.render.layout import lines
from waypost.render.tasks import criteria as checklist

Type = Annotated[str | None, about(", ".join(TASK_TYPES))]
Priority = Annotated[Number | None, about("0 (most urgent) to 4")]
_STATUSES: list[Any] = ["open", "in_progress", "blocked", "unblocked", "deferred", "closed"]
# Listed for the model, and read by the store, which takes other spellings too.
Status = Annotated[str | None, Field(json_schema_extra={"enum": _STATUSES})]
Acceptance = Annotated[Texts | None, about("What must hold when it is done")]
Prompt = Annotated[str | None, about("For whoever claims it")]


@writes
def create(
    door: Door,
    title: str,
    description: str | None = None,
    type: Type = None,
    priority: Priority = None,
    labels: Texts | None = None,
    parent: str | None = None,
    deps: Annotated[Texts, about("ID (waits on it), related:ID or blocks:ID (ID waits on this)")] = (),
    discovered_from: str | None = None,
    acceptance: Acceptance = None,
    prompt: Prompt = None,
    paths: Paths = None,
    rework: str | None = None,
) -> str:
    """Make a task. For work found on the way, give discovered_from."""
    if discovered_from is not None:
        deps = (*deps, f"discovered-from:{discovered_from}")
    task = door.run(
        tasks.create,
        title,
        description=description,
        type=type,
        priority=priority,
        labels=labels,
        parent=parent,
        deps=deps,
        acceptance=acceptance,
        prompt=prompt,
        paths=paths,
        rework=rework,
    )
    return replies.changed("Created", task, door.now)


@writes
def update(
    door: Door,
    id: str,
    status: Status = None,
    verdict: Literal["approve", "reject", "confirm"] | None = None,
    reason: Annotated[str, about("For the status or verdict")] = "",
    to: Annotated[str | None, about("With reject: the next agent")] = None,
    duplicate_of: Annotated[str | None, about("With reject: merge it into this record")] = None,
    until: Annotated[str | None, about("With deferred: +2h, tomorrow or a date")] = None,
    check: Annotated[Numbers, about("Criteria that are met, numbered from 1")] = (),
    uncheck: Numbers = (),
    add_deps: Annotated[Texts, about("Ids of tasks it depends on")] = (),
    remove_deps: Texts = (),
    dep_type: Annotated[str | None, about(f"{', '.join(LINK_TYPES)}. Default: blocks")] = None,
    title: str | None = None,
    description: str | None = None,
    type: str | None = None,
    priority: Number | None = None,
    labels: Texts | None = None,
    add_labels: Texts | None = None,
    remove_labels: Texts | None = None,
    parent: str | None = None,
    acceptance: Texts | None = None,
    prompt: str | None = None,
    paths: Texts | None = None,
    when: Annotated[str | None, about("Of a decision or memory, as in decide")] = None,
) -> str | Briefed:
    """Edit tasks (id: A,B), all or none. Fields are as in create; lists replace, and an empty value clears.
    Status open releases a claim or reopens; blocked and unblocked keep the claim; deferred ends it.
    A verdict approves or sends back another's submitted work. Reject also withdraws your own question,
    memo or decision. Confirm says that a stale record still holds."""
    edits = _given(title=title, description=description, type=type, priority=priority, parent=parent)
    edits |= _given(labels=labels, add_labels=add_labels, remove_labels=remove_labels)
    edits |= _given(acceptance=acceptance, prompt=prompt, paths=paths)
    if to is not None and verdict != "reject":
        raise BadInput('to goes with verdict="reject". To pass on your own claim, use handoff.')
    if duplicate_of is not None and verdict != "reject":
        raise BadInput('duplicate_of goes with verdict="reject".')
    is_editing = edits or status or until or add_deps or remove_deps or dep_type or check or uncheck
    if when is not None:
        if is_editing or verdict or reason:
            raise BadInput("when is for a decision or a memory, and takes only id. Make other changes apart.")
        return replies.recorded("Updated", door.run(knowledge.set_when, id, when))
    if verdict:
        if is_editing:
            raise BadInput("A verdict takes only id, reason and to. Make other changes in another call.")
        if verdict == "confirm":
            if reason:
                raise BadInput("A confirmation keeps no reason. Leave it out.")
            return replies.recorded("Confirmed", *door.run(knowledge.confirm, [id]))
        if verdict == "approve":
            return supervising.verdict(door.run(verdicts.approve, id, reason=reason), door.now, door.wording)
        given = door.run(verdicts.reject, id, reason=reason, to=to, duplicate_of=duplicate_of)
        return supervising.verdict(given, door.now)
    changed = door.run(
        tasks.update_all,
        [one.strip() for one in id.split(",")],
        status=status,
        reason=reason,
        until=until,
        add_deps=add_deps,
        remove_deps=remove_deps,
        dep_type=dep_type,
        check=check,
        uncheck=uncheck,
        **edits,
    )
    if len(changed) > 1:
        return replies.each_changed("Updated", changed, door.now)
    (task,) = changed
    if tasks.is_claiming(status):
        return claimed(door, task)
    return lines(replies.changed("Updated", task, door.now), *(checklist(task) if check or uncheck else ()))


def _given(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


TOOLS = (create, update)

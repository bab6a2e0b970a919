"""The forms that make, edit and annotate a task."""

from functools import partial
from typing import Any

from waypost import results
from waypost.operations import handoffs, messages, status, tasks
from waypost.records import DEFAULT_PRIORITY, TASK_TYPES, Task
from waypost.session import Session
from waypost.views import detail
from waypost.work import agents
from waypost_tui.desk import Desk
from waypost_tui.dialogs.questions import (
    Answers,
    Field,
    Form,
    Outcome,
    commas,
    lines,
    named,
    outcome,
    paths_field,
)

_PRIORITIES = ("0 urgent", "1 high", "2 normal", "3 low", "4 someday")
_PATHS_HINT = "What it will change"
DEFER_FIELDS = (
    Field("until", "Until", hint="+2h, tomorrow, 2027-03-01; empty until unblocked"),
    Field("reason", "Reason", hint="Optional"),
)
_READERS: dict[str, Any] = {
    "priority": lambda text: int(text[0]),
    "labels": commas,
    "acceptance": lines,
    "parent": str.strip,
    "paths": lines,
}


async def new(desk: Desk, _: object) -> None:
    await _create(desk, None)


async def new_child(desk: Desk, parent: Task) -> None:
    await _create(desk, parent)


async def edit(desk: Desk, task: Task) -> None:
    fields = (
        *_fields(task),
        Field("parent", "Part of", task.parent or "", hint="The id of its parent task"),
        paths_field(task.paths, _PATHS_HINT),
        Field("prompt", "Prompt", task.prompt, "text", "For the agent that claims it"),
    )

    def save(version: int | None, session: Session, answers: Answers) -> Outcome:
        # Only what the person changed is sent, so the rest keeps whatever others wrote meanwhile.
        changed = {field.name: answers[field.name] for field in fields if answers[field.name] != field.value}
        if not changed:
            return Outcome("Nothing changed.")
        reply = session.ask(tasks.update, task.id, if_version=version, **_arguments(changed))
        return outcome(f"Saved {named(reply.value.title)}.", reply)

    await desk.ask(
        Form(f"Edit {task.id}", fields, partial(save, task.version), overwrite=partial(save, None))
    )


async def hand_off(desk: Desk, task: Task) -> None:
    def save(session: Session, answers: Answers) -> Outcome:
        reply = session.ask(handoffs.hand_off, task.id, **{**answers, "to": answers["to"].strip()})
        return outcome(f"Handed {named(task.title)} to {reply.value.to or 'whoever claims it'}.", reply)

    if desk.declines_closed(task):
        return
    known = await desk.link.read(lambda session: session.run(agents.known))
    found = await desk.link.read(lambda session: session.run(detail.show, task.id, "task"))
    point = found.checkpoint if isinstance(found, results.TaskDetail) else None
    names = [agent.name for agent in known if not (task.claim and task.claim.holder == agent.name)]
    fields = (
        Field("to", "To", hint="Anyone; ↓ picks an agent" if names else "Anyone, or a name", options=names),
        Field("done", "Done", point.done if point else "", "text", "What is finished", needed=True),
        Field("next", "Next", point.next if point else "", "text", "The first thing to do", needed=True),
        Field("tried", "Tried", kind="text", hint="Optional: what did not work"),
        Field("unsure", "Unsure", kind="text", hint="Optional: what needs checking"),
    )
    await desk.ask(Form("Hand off", fields, save, task.title))


async def note(desk: Desk, task: Task) -> None:
    def save(session: Session, answers: Answers) -> Outcome:
        return outcome(f"Noted on {named(task.title)}.", session.ask(messages.note, task.id, answers["text"]))

    await desk.ask(Form("Note", [Field("text", "Note", kind="text", hint="Markdown")], save, task.title))


async def prioritise(desk: Desk, task: Task) -> None:
    def save(session: Session, answers: Answers) -> Outcome:
        reply = session.ask(tasks.update, task.id, **_arguments(answers))
        return outcome(f"{named(task.title)} is now P{reply.value.priority}.", reply)

    await desk.ask(Form("Priority", [priority_field(task.priority)], save, task.title))


async def defer(desk: Desk, task: Task) -> None:
    def save(session: Session, answers: Answers) -> Outcome:
        reply = session.ask(status.defer, task.id, until=answers["until"].strip(), reason=answers["reason"])
        return outcome(f"Deferred {named(task.title)}.", reply)

    if not desk.declines_closed(task):
        await desk.ask(Form("Defer", DEFER_FIELDS, save, task.title))


async def _create(desk: Desk, parent: Task | None) -> None:
    def save(session: Session, answers: Answers) -> Outcome:
        reply = session.ask(tasks.create, parent=parent.id if parent else None, **_arguments(answers))
        return outcome(f"Created {reply.value.id}.", reply, select=reply.value.id)

    title, subject = ("New subtask", parent.title) if parent else ("New task", "")
    await desk.ask(Form(title, (*_fields(None), paths_field((), _PATHS_HINT)), save, subject))


def _fields(task: Task | None) -> tuple[Field, ...]:
    criteria = "\n".join(criterion.text for criterion in task.acceptance) if task else ""
    return (
        Field("title", "Title", task.title if task else ""),
        Field("description", "Details", task.description if task else "", "text", "Markdown"),
        Field("type", "Type", task.type if task else TASK_TYPES[0], "choice", options=TASK_TYPES),
        priority_field(task.priority if task else DEFAULT_PRIORITY),
        Field("labels", "Labels", ", ".join(task.labels) if task else "", hint="Separated by commas"),
        Field("acceptance", "Done when", criteria, "text", "One criterion a line"),
    )


def priority_field(current: int) -> Field:
    return Field("priority", "Priority", _PRIORITIES[current], "choice", options=_PRIORITIES)


def _arguments(answers: Answers) -> dict[str, Any]:
    return {name: _READERS.get(name, str)(text) for name, text in answers.items()}

"""Makes and edits tasks, and moves them between states."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from waypost import results
from waypost.operations import claims, handoffs, links, messages, queries, status, supervision, tasks
from waypost.records import DEFAULT_PRIORITY, TASK_TYPES, Task
from waypost.render.tasks import other_machine
from waypost.session import Session
from waypost.util.text import one_line
from waypost_tui.actions.asking import ask, ask_first
from waypost_tui.actions.relations import link_fields
from waypost_tui.context import AppContext
from waypost_tui.forms import (
    Answers,
    Field,
    Form,
    Outcome,
    commas,
    lines,
    named,
    outcome,
    paths_field,
    titles_in_refusals,
)


async def claim(ctx: AppContext, task: Task) -> None:
    # Held work cannot be taken, so the store's refusal comes without a question first.
    owner = None if task.held else other_owner(ctx, task)

    def write(session: Session) -> Outcome:
        reply = session.ask(claims.claim, task.id, take=owner is not None)
        return outcome(f"Claimed {named(task.title)}.", reply)

    if owner:
        consequence = f"{owner} has it, and will no longer be able to close it or hand it off."
        await ask_first(ctx, "Take over", task.title, consequence, "take it", write)
    else:
        if ctx.live.hub:  # it may take a few seconds, in which the other keys work
            ctx.say("Asking the hub…")
        await ctx.do(write)


async def claim_offline(ctx: AppContext, task: Task) -> None:
    await ctx.write(f"Claimed {named(task.title)}.", claims.claim, task.id, offline=True)


async def release(ctx: AppContext, task: Task) -> None:
    def write(session: Session) -> Outcome:
        return outcome(f"Released {named(task.title)}.", session.ask(claims.release, task.id))

    if owner := other_owner(ctx, task):
        consequence = f"{owner} has it. Once it is released, anyone can claim it."
        await ask_first(ctx, "Release", task.title, consequence, "release it", write)
    else:
        await ctx.do(write)


def can_unblock(task: Task) -> bool:
    return task.status in ("blocked", "deferred") or (task.held and bool(task.blocked_by))


async def block_or_unblock(ctx: AppContext, task: Task) -> None:
    if can_unblock(task):
        await ctx.write(f"Unblocked {named(task.title)}.", status.unblock, task.id)
    else:
        await block(ctx, task)


async def block(ctx: AppContext, task: Task) -> None:
    from waypost_tui.dialogs.picker import BlockDialog

    def save(session: Session, cause: str | Task) -> Outcome:
        if isinstance(cause, Task):
            with titles_in_refusals(session):
                reply = session.ask(status.block, task.id, on=cause.id)
            return outcome(f"{named(task.title)} now waits on {named(cause.title)}.", reply)
        return outcome(f"Blocked {named(task.title)}.", session.ask(status.block, task.id, reason=cause))

    if not ctx.declines_closed(task):
        await ctx.app.push_screen(BlockDialog(task, ctx.store, save), ctx.report)


async def close_or_reopen(ctx: AppContext, task: Task) -> None:
    def close(session: Session, reason: str, force: bool) -> Outcome:
        reply = session.ask(status.close, [task.id], reason=reason, force=force)
        freed = ", ".join(named(other.title) for other in reply.value.unblocked)
        return outcome(f"Closed {named(task.title)}." + (f" That frees {freed}." if freed else ""), reply)

    if task.status == "closed":
        await ctx.write(f"Reopened {named(task.title)}.", status.reopen, task.id)
    else:
        await ask_to_close(ctx, [task], "Close", task.title, close)


async def ask_to_close(
    ctx: AppContext,
    chosen: Sequence[Task],
    title: str,
    subject: str,
    close: Callable[[Session, str, bool], Outcome],
) -> None:
    """Show any unmet criteria and ask for a reason, then call `close` with it and whether to force."""
    from waypost_tui.dialogs.prompts import Confirm

    unmet = [
        f"○ {one_line(task.title, 24)}: {criterion.text}" if len(chosen) > 1 else f"○ {criterion.text}"
        for task in chosen
        for criterion in task.acceptance
        if not criterion.met
    ]

    def save(session: Session, answers: Answers) -> Outcome:
        return close(session, answers["reason"], bool(unmet))

    async def ask_why(agreed: bool | None) -> None:
        if agreed:
            await ask(ctx, Form(title, [Field("reason", "Reason", hint="Optional")], save, subject))

    if unmet:
        said = f"These criteria are not met. To tick them, cancel and press {ctx.own('C')}."
        await ctx.app.push_screen(Confirm(title, subject, said, "close anyway", unmet), ask_why)
    else:
        await ask_why(True)


async def check(ctx: AppContext, task: Task) -> None:
    from waypost_tui.dialogs.checklist import open_checklist

    await open_checklist(ctx, task, ctx.live.catch_up)


def other_owner(ctx: AppContext, task: Task) -> str | None:
    owner = task.claim.holder if task.claim and task.claim.state != "lapsed" else task.reserved_for
    if owner == ctx.me and task.claim and ctx.live.hub and (machine := other_machine(task.claim)):
        return f"{owner} on {machine}"
    return None if owner == ctx.me else owner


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
    "deps": lines,
    "until": lambda text: text.strip() or None,
    "to": lambda text: text.strip() or None,
    "paths": lines,
}


async def new(ctx: AppContext, _: object) -> None:
    await create(ctx, None)


async def edit(ctx: AppContext, task: Task) -> None:
    parent, blockers = link_fields(ctx, [task.id], await ctx.store.run(links.of, task.id))
    fields = (
        *_fields(task),
        parent,
        blockers,
        paths_field(task.paths, _PATHS_HINT),
        Field("prompt", "Prompt", task.prompt, "text", "For the agent that claims it"),
    )

    def save(version: int | None, session: Session, answers: Answers) -> Outcome:
        # Only what the person changed is sent, so the rest keeps whatever others wrote meanwhile.
        changed = {field.name: answers[field.name] for field in fields if answers[field.name] != field.value}
        edits, old = arguments(changed), lines(blockers.value)
        if set(new := edits.pop("deps", old)) != set(old):
            edits["add_deps"] = [one for one in new if one not in old]
            edits |= {"remove_deps": [one for one in old if one not in new], "dep_type": "blocks"}
        if not edits:
            return Outcome("Nothing changed.")
        with titles_in_refusals(session):
            reply = session.ask(tasks.update, task.id, if_version=version, in_view=True, **edits)
        return outcome(f"Saved {named(reply.value.title)}.", reply)

    await ask(
        ctx, Form(f"Edit {task.id}", fields, partial(save, task.version), overwrite=partial(save, None))
    )


async def hand_off(ctx: AppContext, task: Task) -> None:
    def save(session: Session, answers: Answers) -> Outcome:
        reply = session.ask(handoffs.hand_off, task.id, **arguments(answers))
        return outcome(f"Handed {named(task.title)} to {reply.value.to or 'whoever claims it'}.", reply)

    if ctx.declines_closed(task):
        return
    known = await ctx.store.run(supervision.everyone)
    found = await ctx.store.run(queries.show, task.id, "task", limit=1, fresh=False)
    point = (
        found.checkpoint if isinstance(found, results.TaskDetail) and not found.checkpoint_outlived else None
    )
    names = [*dict.fromkeys(one.name for one in known if not (task.claim and task.claim.holder == one.name))]
    fields = (
        Field("to", "To", hint="Anyone; ↓ picks an agent" if names else "Anyone, or a name", options=names),
        Field("done", "Done", point.done if point else "", "text", "What is finished", needed=True),
        Field("next", "Next", point.next if point else "", "text", "The first thing to do", needed=True),
        Field("tried", "Tried", kind="text", hint="Optional: what did not work"),
        Field("unsure", "Unsure", kind="text", hint="Optional: what needs checking"),
    )
    await ask(ctx, Form("Hand off", fields, save, task.title))


async def note(ctx: AppContext, task: Task) -> None:
    def save(session: Session, answers: Answers) -> Outcome:
        return outcome(f"Noted on {named(task.title)}.", session.ask(messages.note, task.id, answers["text"]))

    await ask(ctx, Form("Note", [Field("text", "Note", kind="text", hint="Markdown")], save, task.title))


async def prioritise(ctx: AppContext, task: Task) -> None:
    def save(session: Session, answers: Answers) -> Outcome:
        reply = session.ask(tasks.update, task.id, **arguments(answers))
        return outcome(f"{named(task.title)} is now P{reply.value.priority}.", reply)

    await ask(ctx, Form("Priority", [priority_field(task.priority)], save, task.title))


async def defer(ctx: AppContext, task: Task) -> None:
    def save(session: Session, answers: Answers) -> Outcome:
        reply = session.ask(status.defer, task.id, **arguments(answers))
        return outcome(f"Deferred {named(task.title)}.", reply)

    if not ctx.declines_closed(task):
        await ask(ctx, Form("Defer", DEFER_FIELDS, save, task.title))


async def create(ctx: AppContext, parent: Task | None) -> None:
    """Ask for a new task, which is a subtask if there is a `parent`."""

    def save(session: Session, answers: Answers) -> Outcome:
        given = arguments(answers)
        given["parent"] = parent.id if parent else given["parent"] or None
        with titles_in_refusals(session):
            reply = session.ask(tasks.create, **given)
        return outcome(f"Created {reply.value.id}.", reply, select=reply.value.id)

    title, subject = ("New child task", parent.title) if parent else ("New task", "")
    part_of, blockers = link_fields(ctx, (), ())
    fields = (*_fields(None), paths_field((), _PATHS_HINT), *(() if parent else (part_of,)), blockers)
    await ask(ctx, Form(title, fields, save, subject))


def _fields(task: Task | None) -> tuple[Field, ...]:
    criteria = "\n".join(criterion.text for criterion in task.acceptance) if task else ""
    return (
        Field("title", "Title", task.title if task else ""),
        Field("description", "Details", task.description if task else "", "text", "Markdown"),
        Field("type", "Type", task.type if task else TASK_TYPES[0], "choice", options=TASK_TYPES),
        priority_field(task.priority if task else DEFAULT_PRIORITY),
        Field("labels", "Labels", ", ".join(task.labels) if task else "", hint="Separated by commas"),
        Field("acceptance", "Acceptance", criteria, "text", "One criterion a line"),
    )


def priority_field(current: int) -> Field:
    return Field("priority", "Priority", _PRIORITIES[current], "choice", options=_PRIORITIES)


def arguments(answers: Answers) -> dict[str, Any]:
    return {name: _READERS.get(name, str)(text) for name, text in answers.items()}

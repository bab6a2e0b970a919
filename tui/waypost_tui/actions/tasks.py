"""Moving a task between its states."""

from collections.abc import Awaitable, Callable, Sequence

from waypost.corrections import write_back
from waypost.operations import claims, status
from waypost.records import Task
from waypost.session import Session
from waypost.util.text import one_line
from waypost_tui.desk import Desk
from waypost_tui.dialogs.questions import Answers, Field, Form, Outcome, named, outcome


async def claim(desk: Desk, task: Task) -> None:
    # Held work cannot be taken, so the store's refusal comes without a question first.
    owner = None if task.held else other_owner(desk, task)

    def write(session: Session) -> Outcome:
        reply = session.ask(claims.claim, task.id, take=owner is not None)
        return outcome(f"Claimed {named(task.title)}.", reply)

    if owner:
        consequence = f"{owner} has it, and will no longer be able to close it or hand it off."
        await desk.confirm("Take over", task.title, consequence, "take it", write)
    else:
        await desk.do(write)


async def release(desk: Desk, task: Task) -> None:
    def write(session: Session) -> Outcome:
        return outcome(f"Released {named(task.title)}.", session.ask(claims.release, task.id))

    if owner := other_owner(desk, task):
        consequence = f"{owner} has it. Once it is released, anyone can claim it."
        await desk.confirm("Release", task.title, consequence, "release it", write)
    else:
        await desk.do(write)


def can_unblock(task: Task) -> bool:
    return task.status in ("blocked", "deferred") or (task.held and bool(task.blocked_by))


async def block_or_unblock(desk: Desk, task: Task) -> None:
    await (unblock if can_unblock(task) else block)(desk, task)


async def block(desk: Desk, task: Task) -> None:
    from waypost_tui.dialogs.block import BlockDialog

    def save(session: Session, cause: str | Task) -> Outcome:
        if isinstance(cause, Task):
            reply = session.ask(status.block, task.id, on=cause.id)
            return outcome(f"{named(task.title)} now waits on {named(cause.title)}.", reply)
        return outcome(f"Blocked {named(task.title)}.", session.ask(status.block, task.id, reason=cause))

    if not desk.declines_closed(task):
        await desk.app.push_screen(BlockDialog(task, desk.link, save), desk.report)


async def unblock(desk: Desk, task: Task) -> None:
    def write(session: Session) -> Outcome:
        return outcome(f"Unblocked {named(task.title)}.", session.ask(status.unblock, task.id))

    await desk.do(write)


async def close_or_reopen(desk: Desk, task: Task) -> None:
    def reopen(session: Session) -> Outcome:
        return outcome(f"Reopened {named(task.title)}.", session.ask(status.reopen, task.id))

    def close(session: Session, reason: str, force: bool) -> Outcome:
        reply = session.ask(write_back.close, [task.id], reason=reason, force=force)
        freed = ", ".join(named(other.title) for other in reply.value.unblocked)
        return outcome(f"Closed {named(task.title)}." + (f" That frees {freed}." if freed else ""), reply)

    if task.status == "closed":
        await desk.do(reopen)
    else:
        await ask_to_close(desk, [task], "Close", task.title, close)


async def ask_to_close(
    desk: Desk,
    chosen: Sequence[Task],
    title: str,
    subject: str,
    close: Callable[[Session, str, bool], Outcome],
) -> None:
    """`close` takes the reason and whether to force, which it may only once the person has seen why."""
    from waypost_tui.dialogs.confirm import Confirm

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
            await desk.ask(Form(title, [Field("reason", "Reason", hint="Optional")], save, subject))

    if unmet:
        said = f"These criteria are not met. To tick them, cancel and press {desk.own('C')}."
        await desk.app.push_screen(Confirm(title, subject, said, "close anyway", unmet), ask_why)
    else:
        await ask_why(True)


async def check(desk: Desk, task: Task, then: Callable[[], Awaitable[None]] | None = None) -> None:
    from waypost_tui.dialogs.checklist import Checklist

    async def done(_: None) -> None:
        await (then or desk.live.catch_up)()

    if task.acceptance:
        await desk.app.push_screen(Checklist(desk, task), done)
    else:
        desk.say("This task has no criteria. Editing it adds some, under “Done when”.", "warning")


def other_owner(desk: Desk, task: Task) -> str | None:
    owner = task.claim.holder if task.claim and task.claim.state != "lapsed" else task.reserved_for
    return None if owner == desk.me else owner

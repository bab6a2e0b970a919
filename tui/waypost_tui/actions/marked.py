"""Acting on every marked task: all or none in one call, so that one undo takes it back."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple

from waypost.errors import Refused, WaypostError
from waypost.operations import claims, status, tasks
from waypost.records import Task
from waypost.session import Call, Session
from waypost.util.text import counted, one_line
from waypost.work import lookup
from waypost_tui.actions.asking import ask, ask_first
from waypost_tui.actions.tasks import DEFER_FIELDS, ask_to_close, can_unblock, other_owner, priority_field
from waypost_tui.context import AppContext
from waypost_tui.forms import Answers, Field, Form, Outcome, named, outcome

Step = Callable[[Call, str], object]


class Marked:
    def __init__(self, ctx: AppContext, chosen: Sequence[Task], unmark: Callable[[], None]) -> None:
        self.ctx, self.tasks, self._unmark = ctx, chosen, unmark
        self._loop = asyncio.get_running_loop()
        self.count = counted(len(chosen), "task")
        self.titles = ", ".join(named(task.title) for task in chosen[:10])

    def write(self, session: Session, done: str, step: Step) -> Outcome:
        def each(call: Call) -> None:
            with call.writing(with_checkout=True):
                for task in self.tasks:
                    try:
                        step(call, task.id)
                    except Refused as error:
                        raise Refused(f"Nothing was changed. {named(task.title)}: {error.message}") from None

        return self.write_all(session, done, each)

    def write_all(self, session: Session, done: str, change: Callable[[Call], object]) -> Outcome:
        reply = session.ask(change)
        self._loop.call_soon_threadsafe(self._unmark)
        return outcome(f"{done} {self.count}.", reply)

    async def do(self, done: str, step: Step) -> None:
        await self.ctx.do(lambda session: self.write(session, done, step))

    async def confirm(self, verb: str, consequence: str, done: str, step: Step) -> None:
        title = f"{verb} {self.count}"
        await ask_first(
            self.ctx,
            title,
            self.titles,
            consequence,
            verb.lower(),
            lambda session: self.write(session, done, step),
        )

    async def ask(
        self, verb: str, fields: Sequence[Field], done: str, step: Callable[[Call, str, Answers], object]
    ) -> None:
        def save(session: Session, answers: Answers) -> Outcome:
            return self.write(session, done, lambda call, task: step(call, task, answers))

        await ask(self.ctx, Form(f"{verb} {self.count}", fields, save, self.titles))

    def owners(self) -> dict[str, str]:
        """The tasks that someone else has, with who."""
        return {task.id: owner for task in self.tasks if (owner := other_owner(self.ctx, task))}


async def _claim(marked: Marked) -> None:
    owners = marked.owners()

    def step(call: Call, task: str) -> None:
        claims.claim(call, task, take=task in owners)

    if owners:
        await marked.confirm("Claim", f"This takes work from {_names(owners)}.", "Claimed", step)
    else:
        await marked.do("Claimed", step)


async def _release(marked: Marked) -> None:
    if owners := marked.owners():
        await marked.confirm("Release", f"This takes work from {_names(owners)}.", "Released", claims.release)
    else:
        await marked.do("Released", claims.release)


async def _block(marked: Marked) -> None:
    if all(map(can_unblock, marked.tasks)):
        await marked.do("Unblocked", status.unblock)
        return
    await marked.ask(
        "Block",
        [Field("reason", "Reason", needed=True)],
        "Blocked",
        lambda call, task, answers: status.block(call, task, reason=answers["reason"]),
    )


async def _close(marked: Marked) -> None:
    if all(task.status == "closed" for task in marked.tasks):
        await marked.do("Reopened", status.reopen)
        return

    def close(session: Session, reason: str, force: bool) -> Outcome:
        ids = [task.id for task in marked.tasks]
        try:
            return marked.write_all(
                session, "Closed", lambda call: status.close(call, ids, reason=reason, force=force)
            )
        except Refused as error:
            raise Refused(f"Nothing was changed. {error.message}") from None

    await ask_to_close(marked.ctx, marked.tasks, f"Close {marked.count}", marked.titles, close)


async def _prioritise(marked: Marked) -> None:
    await marked.ask(
        "Prioritise",
        [priority_field(marked.tasks[0].priority)],
        "Set the priority of",
        lambda call, task, answers: tasks.update(call, task, priority=int(answers["priority"][0])),
    )


async def _defer(marked: Marked) -> None:
    def step(call: Call, task: str, answers: Answers) -> None:
        status.defer(call, task, until=answers["until"].strip(), reason=answers["reason"])

    await marked.ask("Defer", DEFER_FIELDS, "Deferred", step)


def _names(owners: dict[str, str]) -> str:
    return one_line(", ".join(dict.fromkeys(owners.values())), 200)


class MarkedAction(NamedTuple):
    label: str
    handler: Callable[[Marked], Awaitable[None]]


# By the id of the action whose key they share.
ACTIONS = {
    "record.end": MarkedAction("close", _close),
    "task.priority": MarkedAction("priority", _prioritise),
    "task.claim": MarkedAction("claim", _claim),
    "task.release": MarkedAction("release", _release),
    "task.block": MarkedAction("block", _block),
    "task.defer": MarkedAction("defer", _defer),
}


async def perform(ctx: AppContext, action_id: str, ids: Sequence[str], unmark: Callable[[], None]) -> None:
    try:
        chosen = await ctx.store.read(lambda session: [session.run(lookup.task, task) for task in ids])
    except WaypostError as error:
        ctx.say(error.message, "error")
        return
    await ACTIONS[action_id].handler(Marked(ctx, chosen, unmark))

"""Acts on all the marked records in one operation, so that one undo takes it back."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple

from waypost.errors import Refused
from waypost.operations import claims, queries, rulings, status, tasks
from waypost.operations.rulings import Ruling, Subject
from waypost.records import Task
from waypost.results import Concern
from waypost.session import Session
from waypost.util.text import counted, one_line
from waypost_tui.actions import agents, relations
from waypost_tui.actions.asking import ask, ask_first
from waypost_tui.actions.tasks import (
    DEFER_FIELDS,
    arguments,
    ask_to_close,
    can_unblock,
    other_owner,
    priority_field,
)
from waypost_tui.actions.verdicts import with_concerns
from waypost_tui.context import AppContext, Change
from waypost_tui.forms import Answers, Field, Form, Outcome, named, outcome


class Marked:
    """The marked tasks, with the ways to write to them all."""

    def __init__(self, ctx: AppContext, chosen: Sequence[Task], unmark: Callable[[], None]) -> None:
        self.ctx, self.tasks, self.unmark = ctx, chosen, unmark
        self._loop = asyncio.get_running_loop()
        self.count = counted(len(chosen), "task")
        self.titles = ", ".join(named(task.title) for task in chosen[:10])

    def write(
        self, done: str, operation: Callable[..., object], /, *args: object, **options: object
    ) -> Change:
        """Return a change that runs an operation for several tasks on these, and then unmarks them."""

        def change(session: Session) -> Outcome:
            reply = session.ask(operation, [task.id for task in self.tasks], *args, **options)
            self._loop.call_soon_threadsafe(self.unmark)
            return outcome(f"{done} {self.count}.", reply)

        return change

    async def start(self) -> None:
        await agents.start(self.ctx, self.tasks, self.unmark)

    async def take_over(self, verb: str, change: Change) -> None:
        """Make the change, asking first if it takes work from someone else."""
        if owners := self.owners():
            names = one_line(", ".join(dict.fromkeys(owners.values())), 200)
            title, consequence = f"{verb} {self.count}", f"This takes work from {names}."
            await ask_first(self.ctx, title, self.titles, consequence, verb.lower(), change)
        else:
            await self.ctx.do(change)

    async def ask(
        self, verb: str, fields: Sequence[Field], done: str, operation: Callable[..., Task]
    ) -> None:
        """Show a form whose answers are the operation's arguments for each task."""

        def save(session: Session, answers: Answers) -> Outcome:
            return self.write(done, tasks.for_each, operation, **arguments(answers))(session)

        await ask(self.ctx, Form(f"{verb} {self.count}", fields, save, self.titles))

    def owners(self) -> dict[str, str]:
        """Map each marked task that someone else holds to its holder."""
        return {task.id: owner for task in self.tasks if (owner := other_owner(self.ctx, task))}


async def _claim(marked: Marked) -> None:
    await marked.take_over("Claim", marked.write("Claimed", tasks.claim_all, take=marked.owners()))


async def _release(marked: Marked) -> None:
    await marked.take_over("Release", marked.write("Released", tasks.for_each, claims.release))


async def _block(marked: Marked) -> None:
    if all(map(can_unblock, marked.tasks)):
        await marked.ctx.do(marked.write("Unblocked", tasks.for_each, status.unblock))
    else:
        await marked.ask("Block", [Field("reason", "Reason", needed=True)], "Blocked", status.block)


async def _close(marked: Marked) -> None:
    def close(session: Session, reason: str, force: bool) -> Outcome:
        try:
            return marked.write("Closed", status.close, reason=reason, force=force)(session)
        except Refused as error:
            error.cause = f"Nothing was changed. {error.cause}"
            raise

    if all(task.status == "closed" for task in marked.tasks):
        await marked.ctx.do(marked.write("Reopened", tasks.for_each, status.reopen))
    else:
        await ask_to_close(marked.ctx, marked.tasks, f"Close {marked.count}", marked.titles, close)


async def _prioritise(marked: Marked) -> None:
    await marked.ask(
        "Prioritise", [priority_field(marked.tasks[0].priority)], "Set the priority of", tasks.update
    )


async def _defer(marked: Marked) -> None:
    await marked.ask("Defer", DEFER_FIELDS, "Deferred", status.defer)


async def _label(marked: Marked) -> None:
    await relations.label(marked.ctx, *marked.tasks, then=marked.unmark)


async def _relate(marked: Marked) -> None:
    await relations.relate(marked.ctx, *marked.tasks, then=marked.unmark)


async def _depend(marked: Marked) -> None:
    await relations.depend(marked.ctx, *marked.tasks, then=marked.unmark)


class MarkedAction(NamedTuple):
    label: str  # in the footer; empty for an action with no key
    handler: Callable[[Marked], Awaitable[None]]


# By the id of the action whose key they share.
ACTIONS = {
    "record.end": MarkedAction("close", _close),
    "task.priority": MarkedAction("priority", _prioritise),
    "task.label": MarkedAction("labels", _label),
    "task.relate": MarkedAction("parent", _relate),
    "task.depend": MarkedAction("", _depend),
    "task.claim": MarkedAction("claim", _claim),
    "agent.window": MarkedAction("start", Marked.start),
    "task.release": MarkedAction("release", _release),
    "task.block": MarkedAction("block", _block),
    "task.defer": MarkedAction("defer", _defer),
}


async def perform(ctx: AppContext, action_id: str, ids: Sequence[str], unmark: Callable[[], None]) -> None:
    with ctx.reporting_errors():
        chosen = await ctx.store.read(lambda session: [session.run(queries.task, task) for task in ids])
        await ACTIONS[action_id].handler(Marked(ctx, chosen, unmark))


class MarkedRuling(NamedTuple):
    ruling: Ruling
    done: str


# These act on marked records of any kind, by the id of the action whose key they share.
RULINGS = {
    "record.approve": MarkedRuling("approve", "Approved"),
    "record.end": MarkedRuling("withdraw", "Withdrew"),
    "inbox.clear": MarkedRuling("clear", "Cleared"),
    "record.confirm": MarkedRuling("confirm", "Confirmed"),
}


def ruling_labels(subjects: Sequence[Subject]) -> dict[str, str]:
    """The footer's words for each key that would change some of these, by its action's id."""
    counts = {id: sum(one.ruling in subject.rulings for subject in subjects) for id, one in RULINGS.items()}
    return {
        id: f"{RULINGS[id].ruling} {count}" + f"/{len(subjects)}" * (count < len(subjects))
        for id, count in counts.items()
        if count
    }


async def rule(
    ctx: AppContext, action_id: str, subjects: Sequence[Subject], unmark: Callable[[], None]
) -> None:
    """Give a ruling to those of the marked records that can take it, and say which are skipped."""
    ruling, done = RULINGS[action_id]
    chosen = [one for one in subjects if ruling in one.rulings]
    others = [one for one in subjects if ruling not in one.rulings]
    if not chosen:
        ctx.say(f"Nothing that is marked is there to {ruling}. {ctx.own('escape')} unmarks.", "warning")
        return
    loop, count = asyncio.get_running_loop(), counted(len(chosen), "record")
    will_skip = f"This skips {_some(others)}." if others else ""
    work = [one for one in chosen if one.kind == "task"]
    known: list[Concern] = []

    def change(session: Session, answers: Answers | None = None) -> Outcome:
        reason = answers["reason"] if answers else ""
        reply = session.ask(rulings.rule, ruling, chosen, reason=reason, known=known)
        loop.call_soon_threadsafe(unmark)
        said = f"{done} {count}." + f" Skipped {_some(others)}." * bool(others)
        return outcome(said, reply) if reply.value else Outcome(said)

    async def approve(concerns: Sequence[Concern]) -> None:
        known.extend(concerns)
        if len(chosen) == 1 and not concerns:
            await ctx.do(change)
            return
        doubted = {one.task for one in concerns}
        closes = f"{will_skip} Approving closes {counted(len(work), 'submitted task')}"
        closes += f", {len(doubted)} with something open:" if doubted else ":"
        lines = [
            line
            for one in sorted(work, key=lambda one: one.id not in doubted)
            for line in (f"◇ {one.title}", *(f"! {its.text}" for its in concerns if its.task == one.id))
        ]
        await ask_first(ctx, f"Approve {count}", _some(chosen), closes, "approve", change, lines)

    if ruling == "withdraw":
        reason = Field("reason", "Reason", hint="Optional; whoever it concerns is told")
        await ask(ctx, Form(f"Withdraw {count}", [reason], change, _some(chosen), context=will_skip))
    elif ruling == "approve" and work:
        await with_concerns(ctx, [one.id for one in work], approve)
    else:
        await ctx.do(change)


def _some(subjects: Sequence[Subject], most: int = 3) -> str:
    more = f" and {len(subjects) - most:,} more" * (len(subjects) > most)
    return ", ".join(named(one.title) for one in subjects[:most]) + more

"""Starts agents on tasks, and goes to or looks at an agent's tmux pane."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from waypost.errors import Refused, WaypostError
from waypost.operations import supervision
from waypost.records import Stored, Task
from waypost.util.text import counted
from waypost_tui.context import AppContext, Then
from waypost_tui.forms import Outcome, named

if TYPE_CHECKING:
    from waypost.results.starts import Start


def label(record: Stored) -> str | None:
    if not (isinstance(record, Task) and os.environ.get("TMUX")):
        return None
    return "start" if record.ready else "window" if record.claim or record.reserved_for else None


async def address_of(ctx: AppContext, record: Stored) -> str | None:
    """The agent that a record is about: a task's holder, or whoever wrote anything else."""
    if isinstance(record, Task):
        name = record.claim.holder if record.claim else record.reserved_for or record.handed_off_by
    else:
        name = record.author if record.author_kind == "agent" else None
    return name and await ctx.store.run(supervision.address_of, name, record.id)


async def agent_of(ctx: AppContext, record: Stored) -> str:
    name = await address_of(ctx, record)
    if not name or name == ctx.me:
        raise Refused("No agent is on this, so there is no window.")
    return name


async def go_or_start(ctx: AppContext, record: Stored) -> None:
    from waypost.operations import windows

    if isinstance(record, Task) and not (record.claim or record.reserved_for or record.status == "review"):
        await start(ctx, [record])
        return
    agent = await agent_of(ctx, record)
    try:
        await ctx.store.read_slowly(lambda session: session.run(windows.go_to, agent))
    except WaypostError:
        if not (isinstance(record, Task) and record.ready):
            raise
        await start(ctx, [record])  # its claim has lapsed, and its agent has gone


async def peek(ctx: AppContext, record: Stored) -> None:
    from waypost.operations import windows
    from waypost_tui.dialogs.agents import LastLines

    agent = await agent_of(ctx, record)

    async def read() -> list[str]:
        return await ctx.store.read_slowly(lambda session: session.run(windows.last_lines, agent))

    async def closed(go: bool | None) -> None:
        if go:
            with ctx.reporting_errors():
                await ctx.store.read_slowly(lambda session: session.run(windows.go_to, agent))

    await ctx.app.push_screen(LastLines(agent, await read(), read), closed)


async def start(ctx: AppContext, tasks: Sequence[Task], then: Then = None) -> None:
    """Ask for the host, beside any warnings, and start an agent on each task."""
    from waypost.operations import starting
    from waypost_tui.dialogs.agents import ChooseHost

    ids = [task.id for task in tasks]
    outlook = await ctx.store.read_slowly(lambda session: session.run(starting.outlook, ids))

    def chosen(host: str | None) -> None:
        if host:
            if then:
                then()
            ctx.say(f"Starting {host} on {counted(len(ids), 'task')}…")
            ctx.app.run_worker(_start_each(ctx, ids, host, outlook.warnings), group="start")

    titles = ", ".join(named(task.title) for task in tasks)
    heading = "Start an agent" if len(ids) == 1 else f"Start {len(ids)} agents"
    await ctx.app.push_screen(ChooseHost(heading, titles, outlook.warnings, outlook.hosts), chosen)


async def _start_each(ctx: AppContext, ids: Sequence[str], host: str, known: Sequence[str]) -> None:
    """One after another, and no further than the first failure, which the rest would share."""
    from waypost.operations import starting
    from waypost.render.starts import by_hand
    from waypost_tui.dialogs.agents import ByHand

    done: list[Start] = []
    warnings: list[str] = []
    failure = ""
    for id in ids:
        try:
            # Quitting waits for this thread, so a start is never left half made.
            reply = await ctx.store.to_the_end(
                lambda session, id=id: session.ask(starting.start, id, host=host)  # type: ignore[misc]
            )
        except WaypostError as error:
            untried = len(ids) - len(done) - 1
            failure = error.message + f" {counted(untried, 'more task')} went untried." * bool(untried)
            break
        done.append(reply.value)
        warnings += [one for one in reply.warnings if one not in known and not one.startswith(tuple(ids))]
    said = " ".join((*map(_sentence, done), failure, *dict.fromkeys(warnings))).strip()
    await ctx.report(Outcome(said, warns=bool(failure or warnings)))
    if commands := [by_hand(one) for one in done if one.state == "prepared"]:
        await ctx.app.push_screen(ByHand(commands))


def _sentence(start: "Start") -> str:
    if start.state == "claimed":
        return f"{start.agent} has claimed {start.task}."
    waits = ", whose window may be asking you something" * (start.state == "opened")
    return f"{start.task} is reserved for {start.agent}{waits}."

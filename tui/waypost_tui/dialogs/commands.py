"""Offers the person's own commands, and runs one on what is selected."""

import os
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from waypost.errors import Refused
from waypost.operations import workplaces
from waypost.util.text import fold, one_line
from waypost_tui import own_commands, terminal
from waypost_tui.context import AppContext
from waypost_tui.dialogs.picker import Choice, Picker
from waypost_tui.live.threads import detached
from waypost_tui.own_commands import Command


class Selection(NamedTuple):
    """What a command is run on. `values` are those that the task's workplace does not give."""

    task: str | None
    values: Mapping[str, str]


async def run_or_offer(
    ctx: AppContext, index: int | None, selection: Selection, then: Callable[[], Awaitable[None]]
) -> None:
    """Run the command at this place in the list, or with no place, ask which."""
    place = await ctx.store.read_slowly(lambda session: session.run(workplaces.of, selection.task))
    values = {**selection.values, "worktree": place.worktree or "", "branch": place.branch or ""}

    async def run(command: Command) -> None:
        with ctx.reporting_errors():
            needs_worktree = any("{worktree}" in word for word in command.run)
            if place.machine and (needs_worktree or command.name in own_commands.SHIPPED_NAMES):
                raise Refused(f"The work is on {place.machine}, so its worktree cannot be opened here.")
            if not place.worktree and place.branch and command.name in own_commands.SHIPPED_NAMES:
                raise Refused("The work's worktree is not here, so there is nowhere to open that.")
            if command.background:
                words = own_commands.arguments(command, values)
                ctx.say(f"Running {command.name}…")
                ctx.app.run_worker(_in_background(ctx, command.name, words, place.folder), group="command")
                return
            show = partial(terminal.run_program, _words(command, values), place.folder, wait=command.wait)
            try:
                terminal.in_terminal(ctx.app, show)
            except terminal.ProgramEnded:
                if command.run:  # a shell ends with the status of whatever was typed last
                    raise
            await then()

    async def find(text: str) -> list[Choice[Command]]:
        return [
            Choice(one, one.description, " ".join(map(ctx.key_shown, one.keys)) or one.name)
            for one in ctx.commands
            if fold(text) in fold(f"{one.name} {one.description}")
        ]

    async def chosen(choice: Choice[Command] | None) -> None:
        if choice:
            await run(choice.value)

    if index is None:
        away = f" · the work is on {one_line(place.machine, 24)}" if place.machine else ""
        await ctx.app.push_screen(Picker(f"Run in {os.path.basename(place.folder)}{away}", find), chosen)
    else:
        await run(ctx.commands[index])


def _words(command: Command, values: Mapping[str, str]) -> Sequence[str]:
    if command.run:
        return own_commands.arguments(command, values)
    if command.name == "shell":
        return [os.environ.get("SHELL") or "sh"]
    return terminal.editor_command(values.get("file") or ".", int(values.get("line") or 0))


async def _in_background(ctx: AppContext, name: str, words: Sequence[str], folder: str) -> None:
    with ctx.reporting_errors():
        said = await detached(partial(terminal.run_unseen, words, folder))
        ctx.say(f"{name}: {one_line(said, 400)}" if said else f"{name} has finished.")

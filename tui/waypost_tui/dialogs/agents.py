"""Asks which host to start, and shows an agent's last lines or the commands that start agents by hand."""

from collections.abc import Awaitable, Callable, Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from waypost.errors import WaypostError
from waypost.util.text import one_line, printable
from waypost_tui.dialogs.dialog import Dialog, Problem, key_line
from waypost_tui.terminal import copy_locally

_REREAD_SECONDS = 1


class ChooseHost(Dialog[str | None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(str(index + 1), f"pick({index})", "Pick", priority=True) for index in range(3)),
        Binding("escape", "cancel", "Cancel", id="start.cancel", priority=True),
    ]

    def __init__(self, heading: str, subject: str, warnings: Sequence[str], hosts: Sequence[str]) -> None:
        super().__init__()
        self._heading, self._subject, self._warnings, self._hosts = heading, subject, warnings, hosts

    def compose(self) -> ComposeResult:
        with self.frame(self._heading):
            yield Static(one_line(self._subject, 140), markup=False, classes="subject")
            with VerticalScroll(classes="fields"):
                yield Static("Each agent gets a worktree, a branch and a window of its own.")
                for warning in self._warnings:
                    yield Static(Content.assemble(("! ", "b $warning"), one_line(warning, 400)))
            yield key_line(*((str(at), host) for at, host in enumerate(self._hosts, 1)), ("esc", "cancel"))

    def action_pick(self, index: int) -> None:
        if index < len(self._hosts):
            self.finish(self._hosts[index])


class ByHand(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "copy", "Copy the commands", id="by-hand.copy"),
        Binding("escape", "cancel", "Close", id="by-hand.close"),
    ]

    def __init__(self, commands: Sequence[str]) -> None:
        super().__init__()
        self._commands = printable("\n\n".join(commands))

    def compose(self) -> ComposeResult:
        with self.frame("Start by hand"):
            yield Static("This is not tmux, so run each in a terminal of its own.", classes="subject")
            with VerticalScroll(classes="fields"):
                yield Static(self._commands, markup=False)
            yield key_line(("y", "copy"), ("esc", "close"))

    def action_copy(self) -> None:
        self.app.copy_to_clipboard(self._commands)
        copy_locally(self._commands)
        self.finish(None)


class LastLines(Dialog[bool | None]):
    """Follows the end of an agent's pane. Returns True if the person wants to go there."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("w", "go", "Go to the pane", id="last-lines.go"),
        Binding("escape,q,W", "cancel", "Close", id="last-lines.close"),
    ]

    def __init__(self, agent: str, lines: Sequence[str], read: Callable[[], Awaitable[list[str]]]) -> None:
        super().__init__()
        self._agent, self._read = agent, read
        self._text, self._problem = Static(printable("\n".join(lines)), markup=False), Problem()

    def compose(self) -> ComposeResult:
        with self.frame(f"{self._agent}'s window"):
            yield VerticalScroll(self._text)
            yield self._problem
            yield key_line(("w", "go there"), ("↑↓", "scroll"), ("esc", "close"))

    def on_mount(self) -> None:
        self.query_one(VerticalScroll).anchor()
        self._timer = self.set_interval(_REREAD_SECONDS, self._read_again)

    async def _read_again(self) -> None:
        try:
            self._text.update(printable("\n".join(await self._read())))
        except WaypostError as error:
            self._timer.stop()
            self._problem.say(error.message)

    def action_go(self) -> None:
        self.finish(True)

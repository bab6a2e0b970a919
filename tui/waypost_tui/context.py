"""The app context gives panes and actions the store, the palette, the keys' names and toasts."""

import re
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime
from functools import partial
from typing import Any, ParamSpec

from textual.app import App
from textual.binding import Binding
from textual.message import Message
from textual.notifications import SeverityLevel

from waypost.errors import SecretFound, WaypostError
from waypost.operations import supervision
from waypost.records import Stored, Task
from waypost.session import Operation, Session
from waypost.util.text import counted, one_line
from waypost_tui.drawing.palette import Palette
from waypost_tui.drawing.spans import Spans
from waypost_tui.forms import Outcome, named, outcome
from waypost_tui.keys import Keymap
from waypost_tui.live.refresh import Live, LiveScreen
from waypost_tui.live.threads import StoreThreads
from waypost_tui.terminal import hold_keys_for
from waypost_tui.wording import as_key

Arguments = ParamSpec("Arguments")
Change = Callable[[Session], Outcome]
# Called once a write has succeeded, before it is reported.
Then = Callable[[], None] | None

_LETTERS_A_SECOND = 20
_KEY_IN_TIP = re.compile(r"\{(\w+)\}")


class Created(Message):
    """Sent to the screen when the person has made a record that the cursor should go to."""

    def __init__(self, record_id: str, ctx: "AppContext") -> None:
        super().__init__()
        self.ctx = ctx
        self.record_id = record_id


class Overruled(Message):
    """Sent to the app when the person has overruled decisions that work was done under."""

    def __init__(self, decisions: tuple[str, ...], ctx: "AppContext") -> None:
        super().__init__()
        self.ctx = ctx
        self.decisions = decisions


class AppContext:
    """There is one for each open project. `peers` are all of them, this one included."""

    def __init__(
        self,
        app: App[int],
        store: StoreThreads,
        peers: Sequence["AppContext"],
        notice: str | None,
        keymap: Keymap,
        open_page: Callable[[Stored], Awaitable[None]],
    ) -> None:
        session = store.session
        self.peers = peers
        self._keymap = keymap
        self.commands = keymap.commands
        self.open_page = open_page
        self.app = app
        self.notice = notice
        self.project = session.project
        self.me = session.caller.name
        session.wording = partial(as_key, self.own)
        self.store = store
        self.live = Live(app, self.store)
        self.palette = Palette(app.get_css_variables(), app.console)
        # The question that the person's last write answered.
        self.just_answered: str | None = None

    def now(self) -> datetime:
        return self.store.session.now()

    def keys_for(self, binding: Binding) -> list[str]:
        """Return the binding's keys, as the person remapped them."""
        return self._keymap.by_id.get(binding.id or "", binding.key).split(",")

    def key_shown(self, key: str) -> str:
        return key if "+" in key or key in ("enter", "") else self.app.get_key_display(Binding(key, ""))

    def own(self, default: str) -> str:
        """Name the key that does the job of `default`, after any remapping."""
        return self.key_shown(self._keymap.by_default.get(default, default))

    def tip(self, words: str) -> Spans:
        """Style a tip, naming the real key for each default in braces. Never pass it stored text."""
        parts = enumerate(_KEY_IN_TIP.split(words))
        return tuple((self.own(part), "heading") if place % 2 else (part, "muted") for place, part in parts)

    def say(self, message: str, severity: SeverityLevel = "information", *, named: bool = True) -> None:
        """Show a toast. Among the rows of several projects, it is `named` after this one."""
        screens = [one for one in self.app.screen_stack if isinstance(one, LiveScreen)]
        if named and screens and screens[-1].SHOWS_ALL:
            message = f"{self.project}: {message}"
        # One toast at a time: a stack of them would cover the rows being worked on.
        self.app.clear_notifications()
        seconds = max(3 if severity == "information" else 8, len(message) / _LETTERS_A_SECOND)
        self.app.notify(one_line(message, 600), severity=severity, timeout=seconds, markup=False)

    @contextmanager
    def reporting_errors(self) -> Iterator[None]:
        """Leave the block at an error from the store, and show it in a toast."""
        try:
            yield
        except WaypostError as error:
            self.say(error.message, "error")

    async def do(self, change: Change, then: Then = None) -> None:
        """Write at once, and report the result or the refusal."""
        await hold_keys_for(self.app, self._write(change, then))

    async def write(
        self,
        done: str,
        operation: Operation[Arguments, Any],
        /,
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> None:
        """Run one operation at once, and report `done` or the refusal."""
        await self.do(lambda session: outcome(done, session.ask(operation, *args, **kwargs)))

    async def undo(self) -> None:
        """Take back the person's last action, and say what that was."""
        from waypost.operations import undo as undoing

        def write(session: Session) -> Outcome:
            first, *rest = session.run(undoing.undo).undone
            more = f", and {counted(len(rest), 'more change')}" if rest else ""
            summary = first.summary
            if first.kind in ("task", "decision", "invariant", "document"):  # rows show titles, not ids
                for hit in session.run(supervision.named, [first.record]):
                    if hit.title[:20] not in summary:
                        summary = summary.replace(hit.id, named(hit.title))
            return Outcome(f"Undone: {summary}{more}.", select=first.record)

        await self.do(write)

    def declines_closed(self, task: Task) -> bool:
        """Warn and return True if the task is closed, which spares a form that would be refused."""
        if task.status == "closed":
            self.say(f"That task is closed. {self.own('x')} reopens it.", "warning")
        return task.status == "closed"

    async def report(self, outcome: Outcome | None, then: Then = None) -> None:
        if outcome is None:
            return
        if then:
            then()
        if outcome.undoable or outcome.select:
            for peer in self.peers:
                peer.just_answered = None
            self.just_answered = outcome.answered
        self.say(
            outcome.message + f" {self.own('u')} undoes it." * outcome.undoable,
            "warning" if outcome.warns else "information",
        )
        await self.live.catch_up()
        if outcome.select:
            self.app.screen.post_message(Created(outcome.select, self))
        if outcome.overruled:
            self.app.post_message(Overruled(outcome.overruled, self))

    async def _write(self, change: Change, then: Then) -> None:
        try:
            await self.report(await self.store.write(change), then)
        except SecretFound as error:  # only a dialog has the key to save it anyway
            self.say(error.cause, "error")
        except WaypostError as error:
            self.say(error.message, "error")


_ACTED_IN: ContextVar[AppContext | None] = ContextVar("acted_in", default=None)


@contextmanager
def acting_in(ctx: AppContext | None) -> Iterator[None]:
    """Hold the screen of all projects to one of them, for this task and for the dialogs that it opens."""
    token = _ACTED_IN.set(ctx)
    try:
        yield
    finally:
        _ACTED_IN.reset(token)


def project_acted_in() -> AppContext | None:
    return _ACTED_IN.get()

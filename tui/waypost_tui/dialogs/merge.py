"""Shows what a merge will do, runs it off the UI thread, and offers to remove the work's worktree."""

import codecs
import shlex
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import ClassVar, Literal

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.widgets import Static

from waypost.errors import WaypostError
from waypost.operations import merges
from waypost.records import Task
from waypost.render import merges as words
from waypost.results.merges import Cleanup, Merge
from waypost.session import Session
from waypost.util.text import one_line, plain_output, printable
from waypost_tui.context import AppContext
from waypost_tui.dialogs.dialog import Dialog, key_hints
from waypost_tui.dialogs.form import ChoiceInput, LineInput
from waypost_tui.forms import Field
from waypost_tui.terminal import in_terminal, typed_into

_KEPT_LETTERS = 20_000
_REDRAW_SECONDS = 0.1


class MergeDialog(Dialog[bool]):
    """Returns whether the work is in the target. A refusal leaves it open, to be tried again."""

    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "go", "Merge", id="merge.go", priority=True),
        Binding("tab,shift+tab", "app.focus_next", "Next field", id="merge.next", priority=True),
        Binding("y", "remove", "Remove the worktree", id="merge.remove"),
        Binding("escape", "leave", "Cancel; stop the check", id="merge.cancel", priority=True),
    ]

    def __init__(self, ctx: AppContext, task: Task, plan: Merge) -> None:
        super().__init__()
        self._ctx, self._title, self._merge = ctx, task.title, plan
        self._stage: Literal["asking", "merging", "removing", "done"] = "asking"
        self._method = ChoiceInput(Field("method", "", plan.method, "choice", options=("merge", "squash")))
        self._check = LineInput(Field("check", "", hint="Optional: a command to run on the result first"))
        self._fields = Vertical(classes="fields")
        self._log, self._said = Static(markup=False), Static(markup=False)
        self._scroll = VerticalScroll(self._log, classes="output", can_focus=False)
        self._outcome = VerticalScroll(self._said, classes="outcome")
        self._keys = Static(classes="keys")
        self._stop = threading.Event()
        self._output = self._drawn = ""

    def compose(self) -> ComposeResult:
        with self.frame("Merge"):
            yield Static(one_line(self._title, 140), markup=False, classes="subject")
            with self._fields:
                yield Static(words.planned(self._merge), markup=False, classes="plan")
                for label, field in (("As", self._method), ("Check", self._check)):
                    yield Horizontal(Static(label, classes="label"), field, classes="field")
            yield self._scroll
            yield self._outcome
            yield self._keys

    def on_mount(self) -> None:
        self.set_interval(_REDRAW_SECONDS, self._draw_output)
        if self._merge.state == "planned":
            self._ask()
        else:
            self._conclude(())

    def on_unmount(self) -> None:
        self._stop.set()

    async def action_go(self) -> None:
        await typed_into(self._method, self._check)  # or a check typed in one burst would be skipped
        if self._stage == "done":
            self.finish(True)
        elif self._stage == "asking":
            try:
                check = shlex.split(self._check.answer)
            except ValueError as error:
                self._ask(f"The check cannot be read: {str(error).lower()}.")
                return
            self._stage, self._output, self._fields.disabled = "merging", "", True
            self._stop.clear()
            self._say("Merging…", ("esc", "stop"))
            self.run_worker(self._run(self._method.answer == "squash", check), group="live")

    def action_remove(self) -> None:
        if self._stage == "done" and self._offer:
            self._stage = "removing"
            self._say("Removing…")
            self.run_worker(self._remove(self._offer), group="live")

    def action_leave(self) -> None:
        if self._stage == "merging":
            self._stop.set()
            self._say("Stopping…")
        elif self._stage != "removing":
            self.finish(self._stage == "done")

    @property
    def _offer(self) -> Cleanup | None:
        left = self._merge.cleanup
        return left if left and not (left.kept_because or left.removed) else None

    async def _run(self, squash: bool, check: list[str]) -> None:
        decoder, app = codecs.getincrementaldecoder("utf-8")("replace"), self.app

        def show(output: bytes) -> None:
            self._output = (self._output + decoder.decode(output))[-_KEPT_LETTERS:]

        def lend_terminal(sign: Callable[[], str]) -> str:
            done: Future[str] = Future()

            def attempt() -> None:
                try:
                    done.set_result(sign())
                except WaypostError as error:  # the terminal must come back first
                    done.set_exception(error)

            app.call_from_thread(in_terminal, app, attempt)
            return done.result()

        def merge(session: Session) -> tuple[Merge, tuple[str, ...]]:
            plan, watcher = self._merge, merges.Watcher(show, self._stop, lend_terminal)
            done, warnings = session.ask(
                merges.merge, plan.task, into=plan.into, squash=squash, check=check, watcher=watcher
            )
            return done, tuple(warnings)

        try:
            self._merge, warnings = await self._ctx.store.detached(merge)
        except WaypostError as error:
            self._ask(error.message)
        else:
            await self._ctx.live.catch_up()  # first, since closing the dialog would cut it short
            self._conclude(warnings)

    async def _remove(self, offer: Cleanup) -> None:
        task, into = self._merge.task, self._merge.into
        try:
            left, warnings = await self._ctx.store.detached(
                lambda session: session.ask(merges.remove_worktree, task, into=into, shown=offer)
            )
        except WaypostError as error:
            self._conclude((error.message,))
        else:
            self._merge = self._merge.leaving(left)
            self._conclude(tuple(warnings))

    def _ask(self, problem: str = "") -> None:
        self._stage, self._fields.disabled = "asking", False
        self.set_focus(self._check if self._check.answer else self._method)
        self._say(problem, ("enter", "merge"), ("tab", "next field"), ("esc", "cancel"), is_bad=True)

    def _conclude(self, warnings: tuple[str, ...]) -> None:
        self._stage, self._fields.display, done = "done", False, self._merge
        self._output = ""  # it is kept with the check, and the offer needs the room
        self.call_after_refresh(self._outcome.focus)
        said = [words.merged(done), *warnings]
        if done.check:
            said.insert(0, f"The check passed: {one_line(done.check.command, 200)}")
        if self._offer:
            self._say("\n".join((*said, "", words.offer(self._offer))), ("y", "remove"), ("esc", "keep it"))
        else:
            self._say(
                "\n".join((*said, *([words.left(done.cleanup)] if done.cleanup else ()))), ("esc", "close")
            )

    def _say(self, text: str, *keys: tuple[str, str], is_bad: bool = False) -> None:
        self._draw_output()
        self._said.update(printable(text))
        self._outcome.set_class(is_bad, "refused")
        self._outcome.display = bool(text)
        self._keys.update(key_hints(*keys))

    def _draw_output(self) -> None:
        output = self._output
        self._scroll.display = bool(output)
        if output != self._drawn:
            self._drawn = output
            self._log.update(printable(plain_output(output)).rstrip())
            self._scroll.scroll_end(animate=False)

"""Shows a recorded check's command, runs it again on a yes, and shows its output as it comes."""

import codecs
import threading
from collections import deque
from collections.abc import Awaitable, Callable, Iterator, Sequence
from typing import ClassVar

from rich.cells import chop_cells
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.geometry import Size
from textual.strip import Strip
from textual.widgets import Static

from waypost.errors import WaypostError
from waypost.operations import evidence, rerunning, running
from waypost.records import Verification
from waypost.results import Rerun
from waypost.util.text import one_line, plain_output, printable
from waypost_tui.context import AppContext
from waypost_tui.dialogs.dialog import Dialog, key_hints
from waypost_tui.dialogs.picker import Choice, Picker
from waypost_tui.drawing.spans import BLANK, Paragraph
from waypost_tui.panes.text_pane import TextPane
from waypost_tui.terminal import hold_keys_for

_KEPT_LINES, _LONGEST_LINE = 5000, 1000
_REDRAW_SECONDS = 0.1


class OutputPane(TextPane):
    """Its paragraphs, then the last lines of a command's output. It follows the end until scrolled away."""

    def __init__(self, ctx: AppContext) -> None:
        super().__init__(ctx, "", id="output")
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._lock = threading.Lock()
        self._ended: deque[str] = deque(maxlen=_KEPT_LINES)
        self._open, self._is_changed = "", False
        self._rows: list[str] = []

    def feed(self, chunk: bytes) -> None:
        """Take output, on the command's thread."""
        *ended, rest = (self._open + self._decoder.decode(chunk)).split("\n")
        lines = [_shown(line) for line in ended[-_KEPT_LINES:]]
        with self._lock:
            self._ended.extend(lines)
            self._open, self._is_changed = rest[-_LONGEST_LINE:], True

    def catch_up(self) -> None:
        if self._is_changed:
            is_following = self.is_at_end
            self.lay_out()
            if is_following:
                self.scroll_to(y=self.max_scroll_y, animate=False, immediate=True, force=True)

    @property
    def allow_vertical_scroll(self) -> bool:
        return True  # Textual drops a key that comes between the output and its scrollbar

    @property
    def is_at_end(self) -> bool:
        return self.scroll_y >= self.max_scroll_y

    def lay_out(self) -> None:
        with self._lock:
            lines, self._is_changed = [*self._ended, *[_shown(self._open)] * bool(self._open)], False
        width = max(self.size.width - 2, 2)
        self._rows = [row for line in lines for row in _rows(line, width)]
        super().lay_out()
        self.virtual_size = Size(0, self.line_count())

    def line_count(self) -> int:
        return super().line_count() + len(self._rows)

    def line_at(self, index: int) -> Strip:
        if 0 <= (row := index - super().line_count()) < len(self._rows):
            return self.ctx.palette.line(((self._rows[row], "plain"),))
        return super().line_at(index)


def _shown(line: str) -> str:
    text = printable(plain_output(line)).expandtabs()
    return text[:_LONGEST_LINE] + "…" * (len(text) > _LONGEST_LINE)


def _rows(line: str, width: int) -> Sequence[str]:
    if line.isascii():
        return [line[start : start + width] for start in range(0, len(line) or 1, width)]
    return chop_cells(line, width)


class RerunDialog(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "run", "Run the check", id="rerun.yes", priority=True),
        Binding("escape,ctrl+c", "stop", "Stop the check, or close", id="rerun.stop", priority=True),
        Binding("n,enter,q", "close", "Close, unless it is running", id="rerun.close", priority=True),
    ]

    def __init__(self, ctx: AppContext, plan: Rerun) -> None:
        super().__init__()
        self._ctx, self._plan = ctx, plan
        self._output = OutputPane(ctx)
        self._state, self._keys = Static(classes="state"), Static(classes="keys")
        self._stopping = threading.Event()
        self._can_run, self._is_under_way = not plan.obstacle, False

    def compose(self) -> ComposeResult:
        with self.frame("Run a check again"):
            yield from (self._output, self._state, self._keys)

    def on_mount(self) -> None:
        self._output.write(_described(self._plan))
        self.set_focus(self._output)
        if self._plan.obstacle:
            self._say(self._plan.obstacle, "$error", ("esc", "close"))
        else:
            self._say("Run exactly this, under your account?", "b", ("y", "run"), ("esc", "cancel"))

    def on_unmount(self) -> None:
        self._stopping.set()

    def action_run(self) -> None:
        if not self._can_run:
            return
        if not (self._output.size.height and self._output.is_at_end):
            hints = ("↓", "scroll"), ("y", "run"), ("esc", "cancel")
            self._say("Read to the end of the command first.", "$warning", *hints)
            return
        self._can_run, self._is_under_way = False, True
        self.add_class("started")
        self._say("Running…", "b", ("↑↓", "scroll"), ("esc", "stop"))
        self.run_worker(self._run(), group="live")

    def action_stop(self) -> None:
        if self._is_under_way:
            self._stopping.set()
            self._say("Stopping…", "$warning", ("↑↓", "scroll"))
        self.action_close()

    def action_close(self) -> None:
        if not self._is_under_way:
            self.finish(None)

    async def _run(self) -> None:
        redraw = self.set_interval(_REDRAW_SECONDS, self._output.catch_up)
        try:
            words, style = _ending(
                await self._ctx.store.detached(
                    lambda session: session.run(
                        rerunning.rerun, self._plan, self._output.feed, self._stopping
                    )
                )
            )
        except WaypostError as error:
            words, style = error.cause, "$error"
        redraw.stop()
        self._output.catch_up()
        self._is_under_way = False
        self._say(words, style, ("↑↓", "scroll"), ("esc", "close"))

    def _say(self, words: str, style: str, *hints: tuple[str, str]) -> None:
        self._state.update(Content.assemble((one_line(words, 300), style)))
        self._keys.update(key_hints(*hints))


def _described(plan: Rerun) -> Iterator[Paragraph]:
    yield from (Paragraph(((one, "warning"),), (("! ", "warning"),)) for one in plan.cautions)
    if plan.cautions:
        yield BLANK
    if plan.folder:
        yield Paragraph(((printable(plan.folder).replace("\n", " "), "plain"),), (("Folder   ", "muted"),))
    command = running.spelled(plan.words) if plan.words else printable(plan.check.command)
    for place, line in enumerate(command.split("\n")):
        yield Paragraph(((line, "strong"),), (("         " if place else "Command  ", "muted"),))
    yield BLANK


def _ending(run: Verification | None) -> tuple[str, str]:
    if run is None:
        return "Stopped. Nothing was recorded.", "$warning"
    mark, style = ("✓", "$success") if run.freshness == "current" else ("!", "$warning")
    if not run.passed:
        mark, style = "✗", "$error"
    return (
        f"{mark} {run.summary.capitalize()}. It took {(run.duration_ms or 0) / 1000:.1f} s and is recorded.",
        style,
    )


async def open_rerun(ctx: AppContext, task: str, then: Callable[[], Awaitable[None]]) -> None:
    """Offer to run one of the task's checks again, and call `then` when the person has finished."""

    async def show(run: Verification) -> None:
        with ctx.reporting_errors():
            plan = await ctx.store.detached(lambda session: session.run(rerunning.plan, run.id))
            await ctx.app.push_screen(RerunDialog(ctx, plan), lambda _: then())

    async def chosen(choice: Choice[Verification] | None) -> None:
        if choice:
            await hold_keys_for(ctx.app, show(choice.value))

    async def offer() -> None:
        with ctx.reporting_errors():
            runs = await ctx.store.detached(lambda session: session.run(evidence.latest_checks, task))
            choices = [
                _choice(run) for run in sorted(runs, key=lambda run: (run.passed, run.freshness == "current"))
            ]

            async def find(text: str) -> list[Choice[Verification]]:
                return [one for one in choices if text.lower() in one.label.lower()]

            if len(runs) > 1:
                await ctx.app.push_screen(Picker("Run which check again?", find), chosen)
            elif runs:
                await show(runs[0])
            else:
                ctx.say("No check was recorded on this work, so there is none to run again.", "warning")

    await hold_keys_for(ctx.app, offer())


def _choice(run: Verification) -> Choice[Verification]:
    where = f" in {one_line(run.folder, 20)}" if run.folder else ""
    return Choice(run, one_line(run.command, 44) + where, run.summary)

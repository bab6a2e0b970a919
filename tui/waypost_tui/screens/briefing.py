"""The Briefing screen shows exactly what an agent would be told if it started now."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content
from textual.worker import WorkType

from waypost import results
from waypost.errors import NotFound, WaypostError
from waypost.operations import briefing, lists, queries
from waypost.records import Stored, Task
from waypost.session import Session
from waypost.util.text import one_line
from waypost_tui import keys
from waypost_tui.actions.records import copy_text
from waypost_tui.context import AppContext
from waypost_tui.dialogs.picker import Choice, Picker
from waypost_tui.drawing import briefing as drawing
from waypost_tui.drawing.details import section
from waypost_tui.drawing.spans import Paragraph
from waypost_tui.keys import bind
from waypost_tui.panes.text_pane import TextPane
from waypost_tui.screens.base import KeySections, OverviewScreen

AGENT = bind("briefing.agent", "at", "pick_agent", "agent", "Choose the agent")
TASK = bind("briefing.task", "slash", "pick_task", "find a task", "Choose the task")
NEXT = bind("briefing.next", "right_square_bracket", "turn(1)", "next agent", "Next agent")
PREVIOUS = bind("briefing.previous", "left_square_bracket", "turn(-1)", "previous agent", "Previous agent")
COPY = bind("briefing.copy", "Y", "copy", "copy", "Copy the briefing")
KEYS = (AGENT, TASK, NEXT, PREVIOUS, COPY)
_HINTED = (NEXT, AGENT, TASK, COPY, keys.SEARCH, keys.QUIT, keys.BACK, keys.HELP)

# A preview may run git, so a busy store does not get a new one for every write.
REST = timedelta(seconds=2)
_NEW_AGENT = "A new agent"
_MOST_TASKS = 50


class BriefingScreen(OverviewScreen):
    AUTO_FOCUS = "#briefing"
    BINDINGS: ClassVar[list[BindingType]] = [*KEYS]
    KEY_SECTIONS: ClassVar[KeySections] = {"Briefing": (*KEYS, keys.BACK)}

    def __init__(self, ctx: AppContext) -> None:
        super().__init__(ctx, "Briefing")
        self.briefing: results.Briefing | None = None
        self._agent: str | None = None
        self._about: Task | None = None
        self._arrived_on: str | None = None
        self._stale = True
        self._reading = False
        self._read_at: datetime | None = None
        self._measure = TextPane(ctx, "", id="measure")
        self._measure.can_focus = False
        self._measure.border_title = "Budget"
        self._text = TextPane(ctx, "Loading…", id="briefing")

    def compose(self) -> ComposeResult:
        yield from (self.header, self.footer, self._measure, self._text)

    def on_mount(self) -> None:
        hints = [self.hint(binding) for binding in _HINTED]
        self.footer.show(hints)

    def on_resize(self, event: events.Resize) -> None:
        self.fit(event.size.width)
        self._show_measure()

    def arrive(self, subject: Stored | None) -> None:
        # Coming back from the same task, the person finds the screen as they left it.
        if isinstance(subject, Task) and subject.id != self._arrived_on:
            self._arrived_on = subject.id
            self._aim(None, subject)
        self._read_at = None

    async def reload(self) -> None:
        self._stale = True
        self.tick()

    def tick(self) -> None:
        rested = not self._reading and abs(self.ctx.now() - (self._read_at or self.ctx.now())) >= REST
        if self._stale and (self._read_at is None or rested):
            self._stale, self._reading, self._read_at = False, True, self.ctx.now()
            preview: WorkType[None] = self._preview
            self.run_worker(preview, group="preview", exclusive=True)

    def on_click(self, event: events.Click) -> None:
        inside = event.get_content_offset(self._measure) if event.widget is self._measure else None
        if inside is None or self.briefing is None or self.has_class("narrow"):
            return
        # The agents are the pane's last lines, one each.
        names = self._names()
        place = round(self._measure.scroll_y) + inside.y - self._measure.line_count() + len(names)
        if 0 <= place < len(names):
            self._choose(names[place], None)

    def action_turn(self, step: int) -> None:
        names = self._names()
        place = names.index(self._agent) if self._agent in names else 0
        self._choose(names[(place + step) % len(names)], None)

    async def action_pick_agent(self) -> None:
        async def find(text: str) -> list[Choice[str | None]]:
            return [choice for choice in self._agents() if text.casefold() in choice.label.casefold()]

        def chosen(choice: Choice[str | None] | None) -> None:
            if choice:
                self._choose(choice.value, None)

        await self.app.push_screen(Picker("Brief which agent?", find), chosen)

    async def action_pick_task(self) -> None:
        async def find(text: str) -> list[Choice[Task | None]]:
            found = await self.ctx.store.read(lambda session: _matching(session, text))
            none: list[Choice[Task | None]] = [] if text else [Choice(None, "None: the agent's own work")]
            return [*none, *(Choice[Task | None](task, task.title, task.id) for task in found)]

        def chosen(choice: Choice[Task | None] | None) -> None:
            if choice:
                self._choose(self._agent, choice.value)

        await self.app.push_screen(Picker("Brief on which task?", find), chosen)

    async def action_copy(self) -> None:
        if self.briefing:
            await copy_text(self.ctx, self.briefing.text, "Copied the briefing.")
        else:
            self.ctx.say("There is no briefing to copy yet.", "warning")

    def _choose(self, agent: str | None, task: Task | None) -> None:
        self._aim(agent, task)
        self.tick()

    def _aim(self, agent: str | None, task: Task | None) -> None:
        self._agent, self._about, self.briefing = agent, task, None
        self._stale, self._read_at = True, None

    async def _preview(self) -> None:
        agent, task, is_new = self._agent, self._about, self.briefing is None
        try:
            self.briefing = await self.ctx.store.read_slowly(
                lambda session: session.run(briefing.preview, agent=agent, task=task.id if task else None)
            )
            self._text.write(drawing.wording(self.briefing))
        except WaypostError as error:
            self.briefing = None
            self._text.write([Paragraph(((one_line(error.message), "error"),))])
        self._reading = False
        if is_new:
            self._text.action_edge(False)
        about = f" · on {one_line(task.title, 80)}" if task else ""
        self._text.border_title = Content(one_line(agent or _NEW_AGENT, 40) + about)
        self._text.border_subtitle = drawing.legend(self.briefing)
        self._show_measure()

    def _show_measure(self) -> None:
        if self.briefing is None:
            self._measure.write(())
        elif self.has_class("narrow"):
            self._measure.write(drawing.measure_briefly(self.briefing))
        else:
            self._measure.write((*drawing.measure(self.briefing), *section("Agents", self._roll())))

    def _roll(self) -> Iterator[Paragraph]:
        for name, label, aside in self._agents():
            shown = one_line(label, 20).ljust(21)
            if name == self._agent:
                yield Paragraph(((shown, "strong"), (aside, "muted")), (("▸ ", "accent"),))
            else:
                yield Paragraph(((shown, "plain"), (aside, "muted")), (("  ", "plain"),))

    def _names(self) -> list[str | None]:
        return [choice.value for choice in self._agents()]

    def _agents(self) -> list[Choice[str | None]]:
        """List the agents by name, so that the order holds still. Those that have gone come last."""
        here = (agent for agent in self.ctx.live.agents if agent.machine is None)
        known = sorted(here, key=lambda agent: (agent.state == "lapsed", agent.name))
        return [
            Choice(None, _NEW_AGENT),
            *(Choice[str | None](one.name, one.name, one.state) for one in known),
        ]


def _matching(session: Session, text: str) -> Sequence[Task]:
    if found := session.run(lists.first, "all", text, _MOST_TASKS):
        return found
    try:
        return [session.run(queries.task, text)] if text else []
    except NotFound:
        return []

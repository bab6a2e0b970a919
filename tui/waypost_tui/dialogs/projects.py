"""Lists the known projects with what waits in each, to go to one or to forget it."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content

from waypost.errors import WaypostError
from waypost.operations.lists import Count
from waypost.util.text import counted, fold, one_line
from waypost_tui.context import AppContext
from waypost_tui.dialogs.dialog import key_line
from waypost_tui.dialogs.picker import Finder, Found
from waypost_tui.forms import Field
from waypost_tui.live.refresh import LiveScreen
from waypost_tui.projects import Project, Projects

_NAME_WIDTH = 24
_REDRAW_SECONDS = 0.25
# One project, or all of them.
Place = Project | Projects


class ProjectPicker(Finder[Place, Place]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "step(1)", "Next", id="projects.next", priority=True),
        Binding("up", "step(-1)", "Previous", id="projects.previous", priority=True),
        Binding("enter", "choose", "Go there", id="projects.choose", priority=True),
        Binding("ctrl+x", "forget", "Forget the project", id="projects.forget", priority=True),
        Binding("escape", "cancel", "Cancel", id="projects.cancel", priority=True),
    ]

    def __init__(self, projects: Projects, here: AppContext | None) -> None:
        super().__init__(Field("find", "Find", hint="Type to narrow the list"))
        self._projects, self._here = projects, here
        self._drawn: object = None

    @property
    def _is_over_a_project(self) -> bool:
        return any(isinstance(screen, LiveScreen) for screen in self.app.screen_stack)

    def compose(self) -> ComposeResult:
        with self.frame("Projects"):
            yield self.words
            yield self.options
            yield self.problem
            yield key_line(("↑↓", "move"), ("enter", "go there"), ("ctrl+x", "forget"), ("esc", "cancel"))

    def on_show(self) -> None:
        self.set_interval(_REDRAW_SECONDS, self._redraw)

    async def find(self, text: str) -> Found[Place]:
        offers = self._drawn = self._offers(text)
        return Found(
            offers, "" if offers else "No match. A project is listed once you have opened this app in it."
        )

    async def take(self, value: Place) -> None:
        if not isinstance(value, Project):
            if value.contexts:
                self.finish(value)
            else:
                self.remark("No project is open.")
        elif value.problem or not value.ctx:
            self.remark(f"{value.known.checkout}: {value.problem or 'It is still being opened.'}")
        else:
            self.finish(value)

    async def action_forget(self) -> None:
        await self._catch_up_with_typing()
        if not isinstance(project := self._highlighted, Project):
            self.remark("Move to the project that you want to forget.")
        elif project.ctx and project.ctx is self._here:
            self.remark("You are in this project. Go to another one first.")
        elif self._projects.contexts == [project.ctx] and self._is_over_a_project:
            self.remark("This is the only project that is open.")
        else:
            try:
                self._projects.forget(project)
                self._redraw()
                self.remark(f"Forgot {project.name}. Its store is untouched.")
            except WaypostError as error:
                self.remark(error.message)

    @property
    def _highlighted(self) -> Place | None:
        return self._values[self.options.highlighted or 0] if self._values else None

    def _redraw(self) -> None:
        offers, chosen = self._offers(self._listed_for or ""), self._highlighted
        if offers != self._drawn:
            self._drawn, self._values = offers, [value for value, _ in offers]
            self.options.set_options(line for _, line in offers)
            if offers:
                self.options.highlighted = self._values.index(chosen) if chosen in self._values else 0

    def _offers(self, text: str) -> list[tuple[Place, Content]]:
        working = [ctx for ctx in self._projects.contexts if not ctx.live.problem]
        lines: list[tuple[Place, str, Content]] = [(self._projects, "All projects", _what_waits(working))]
        for one in self._projects.listed:
            if one.problem:
                state = Content.styled(f"! {one_line(one.problem, 44)}", "$error")
            else:
                state = _what_waits([one.ctx]) if one.ctx else Content.styled("opening…", "dim")
            lines.append((one, one.name, state))
        return [
            (
                place,
                Content.assemble(
                    self._mark(place), one_line(name, _NAME_WIDTH).ljust(_NAME_WIDTH + 2), state
                ),
            )
            for place, name, state in lines
            if fold(text) in fold(name)
        ]

    def _mark(self, place: Place) -> str:
        return "• " if isinstance(place, Project) and place.ctx and place.ctx is self._here else "  "


def _what_waits(contexts: list[AppContext]) -> Content:
    holding = sum(len(ctx.live.alerts.waiting.holding) for ctx in contexts)
    total = Count.of_all([ctx.live.alerts.waiting.total for ctx in contexts])
    agents = sum(ctx.live.agents_at_work for ctx in contexts)
    parts = (
        (holding, f"{holding:,} {'holds' if holding == 1 else 'hold'} work", "$warning"),
        (total.number, f"{total} in the Inbox", ""),
        (True, counted(agents, "agent"), "dim"),
    )
    return Content(" · ").join(Content.styled(words, style) for count, words, style in parts if count)

"""The Activity screen shows what everyone has done, as it happens, beside the agents."""

from collections.abc import Sequence
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType

from waypost import results
from waypost.operations import supervision
from waypost.records import Stored
from waypost_tui import keys
from waypost_tui.context import AppContext
from waypost_tui.drawing import activity as drawing
from waypost_tui.keys import bind
from waypost_tui.panes.journal import Journal
from waypost_tui.panes.text_pane import TextPane
from waypost_tui.screens.base import KeySections, OverviewScreen
from waypost_tui.screens.filtering import FilterScreen

OPEN = bind("activity.open", "enter", "open", "open", "Go to the record")
FILTER = bind(
    "activity.filter", "slash", "filter", "filter", "Filter: words, by: kind: task: parent:; -term excludes"
)
NEXT = bind(
    "activity.next", "right_square_bracket", "turn(1)", "next agent", "Show only the next agent's changes"
)
PREVIOUS = bind(
    "activity.previous",
    "left_square_bracket",
    "turn(-1)",
    "previous",
    "Show only the previous agent's changes",
)
AGENTS = bind("activity.agents", "tab,shift+tab", "swap", "agents", "Go to the list of agents, and back")
KEYS = (OPEN, FILTER, NEXT, PREVIOUS, AGENTS)

_MOST_AGENTS = 50
# These are read where they belong, in their task.
_PARTS_OF_A_TASK = ("note", "checkpoint", "link")


class ActivityScreen(OverviewScreen, FilterScreen):
    AUTO_FOCUS = "Journal"
    BINDINGS: ClassVar[list[BindingType]] = [keys.KEEP_FILTER, *KEYS]
    KEY_SECTIONS: ClassVar[KeySections] = {"Activity": (*KEYS, keys.BACK)}
    DEFAULT_CSS = """
    ActivityScreen { layout: horizontal; }
    ActivityScreen.narrow { layout: vertical; }
    ActivityScreen #roster { width: 48; }
    ActivityScreen.narrow #roster { width: 1fr; max-height: 8; }
    ActivityScreen.narrow #roster:focus { max-height: 100%; }
    """

    def __init__(self, ctx: AppContext) -> None:
        super().__init__(ctx, "Activity")
        self.journal = Journal(ctx)
        self._roster = TextPane(ctx, "No agent has been here yet. waypost setup connects one.", id="roster")
        self._members: Sequence[results.Member] = ()

    def compose(self) -> ComposeResult:
        yield from (self.header, self.footer, self.journal, self._roster)

    def on_mount(self) -> None:
        shown = (OPEN, FILTER, NEXT, AGENTS, keys.SEARCH, keys.QUIT, keys.BACK, keys.HELP)
        self.footer.show([self.hint(binding) for binding in shown])

    def on_resize(self, event: events.Resize) -> None:
        self.fit(event.size.width)
        self.tick()

    @property
    def filtered(self) -> Journal:
        return self.journal

    def leave_filter(self) -> None:
        self.set_focus(self.journal)
        self._close_filter()

    def arrive(self, subject: Stored | None) -> None:
        self.journal.begin_visit()

    def way_to_a_record(self) -> str:
        if self.journal.selected:
            return f"{self.hint(OPEN).shown} opens this line's."
        return super().way_to_a_record()

    async def reload(self) -> None:
        await self.journal.reload()
        await self.reload_trails()

    async def reload_trails(self) -> None:
        with self.ctx.live.reading():
            page = await self.ctx.store.run(supervision.roster, _MOST_AGENTS)
            # By name, so that the order holds still while they work.
            self._members = sorted(page.items, key=lambda member: (member.state == "lapsed", member.name))
            self._roster.border_title = f"Agents {page.total:,}"
            self._roster.border_subtitle = "waypost agents lists all" if page.total > _MOST_AGENTS else ""
            self.tick()

    def tick(self) -> None:
        self.journal.tick()
        briefly = self.has_class("narrow") and self.focused is not self._roster
        lines = tuple(drawing.roster(self._members, self.ctx.now(), briefly=briefly))
        self._roster.write(lines or self._roster.placeholder)

    async def action_open(self) -> None:
        if entry := self.journal.selected:
            in_task = entry.task if entry.kind in _PARTS_OF_A_TASK else None
            await (self.go_to(in_task, "task") if in_task else self.go_to(entry.record, entry.kind))

    async def action_turn(self, step: int) -> None:
        filters = ["", *(f"by:{member.name}" for member in self._members)]
        place = filters.index(self.journal.filter) if self.journal.filter in filters else 0
        await self.journal.narrow(filters[(place + step) % len(filters)])

    def action_swap(self) -> None:
        self.set_focus(self._roster if self.journal.has_focus else self.journal)

    async def action_back(self) -> None:
        if self._filter_bar or self.journal.filter:
            self.leave_filter()
            await self.journal.narrow("")
        else:
            await super().action_back()

    def on_descendant_focus(self) -> None:
        self.tick()
        if self._filter_bar and self._filter_bar.is_mounted and self.focused is not self._filter_bar:
            self._close_filter()

"""Shows the plans, one plan's summary, and its steps or its timeline."""

from collections.abc import Callable
from typing import Any

from textual.strip import Strip
from textual.widget import Widget

from waypost.operations.lists import Count
from waypost.records import Stored
from waypost.render.plan_lanes import NODE, Line
from waypost.results.plans import Plan, TimelineEntry
from waypost.session import Session
from waypost_tui.context import AppContext
from waypost_tui.drawing import plans as drawing
from waypost_tui.drawing.palette import fitted
from waypost_tui.drawing.spans import Row, Spans
from waypost_tui.live.plan_sources import (
    TIMELINE,
    Item,
    LoadedPlan,
    PlanRows,
    PlanWindow,
    read_window,
    step_of,
)
from waypost_tui.live.sources import Window, top_for
from waypost_tui.panes.board_pane import BoardPane

# A lane is two cells wide, so the graph takes at most a quarter of the pane.
_CELLS_A_LANE = 8
_LEAST_LANES = 3
_CLOSED_FOR_CONTEXT = 3


class PlansPane(BoardPane):
    @property
    def selected(self) -> Stored | None:
        """The epic itself, which is what keys and the detail know."""
        plan = super().selected
        return plan.epic if isinstance(plan, Plan) else None

    def _draw(self, record: Stored, index: int) -> Row:
        assert isinstance(record, Plan)
        return drawing.plan_row(record, self.ctx.now())


class Summary(Widget):
    ALLOW_SELECT = False

    def __init__(self, ctx: AppContext) -> None:
        super().__init__(id="plan-summary")
        self.ctx = ctx
        self.styles.height = 0
        self.lines: list[Spans] = []

    def show(self, run: LoadedPlan | None) -> None:
        self.lines = drawing.summary(run.detail, run.steps) if run else []
        self.styles.height = len(self.lines)
        self.refresh()

    def render_line(self, y: int) -> Strip:
        spans = self.lines[y] if y < len(self.lines) else ()
        line = self.ctx.palette.line(fitted((("  ", "plain"), *spans), self.size.width - 1))
        return line.adjust_cell_length(self.size.width).apply_style(self.rich_style)


class StepsPane(BoardPane):
    """Lists a plan's steps or its timeline. Keys act on the step that a row stands for."""

    _run: LoadedPlan | None = None

    @property
    def lists_tasks(self) -> bool:
        return True

    async def take(self, run: LoadedPlan | None) -> None:
        """Keep the place within a plan. Another plan opens where its work has got to."""
        before, self._run = self._run, run
        if run and before and before.detail.record.id == run.detail.record.id:
            follows = (
                self.listing is TIMELINE and not self.has_class("current") and self.cursor >= self.total - 1
            )
            await self.reload()
            if follows:
                await self.action_edge(True)
            return
        async with self._turn:
            self.marked.clear()
            self.filter, self._departed = "", None
            items = run.items(self.listing.name) if run else ()
            if self.listing is TIMELINE:
                self.cursor = len(items)
            else:
                states = (getattr(item, "state", None) for item in items)
                self.cursor = next((row for row, state in enumerate(states) if state != "closed"), 0)
            is_far = self.cursor >= self._height
            await self._fetch(self.cursor - min(_CLOSED_FOR_CONTEXT, self._height - 1) if is_far else 0, None)
        await self._count_other_tabs()

    async def on_resize(self) -> None:
        # Textual calls the list's own handler as well.
        if (plan_rows := self._plan_rows) and plan_rows.lines and plan_rows.made_from[-1] != self._lanes:
            await self.reload()

    @property
    def _plan_rows(self) -> PlanRows | None:
        return self.window.plan_rows if isinstance(self.window, PlanWindow) else None

    @property
    def _lanes(self) -> int:
        return max((self.size.width or self.app.size.width) // _CELLS_A_LANE, _LEAST_LANES)

    def _fetcher(self) -> Callable[..., Window]:
        run, old, lanes = self._run, self._plan_rows, self._lanes
        was_on: Item | None = old.items[self.cursor] if old and self.cursor < len(old.items) else None

        def fetch(
            session: Session, *, name: str, filter: str, follow: str | None, reveal: bool, **place: Any
        ) -> Window:
            if run is None:
                return Window((), 0, 0, 0, 0, None)
            source = (run, name, filter, lanes)
            plan_rows = old if old and old.made_from == source else PlanRows(session, *source)
            key = was_on.id if was_on and step_of(was_on) == follow else follow
            if key and (found := plan_rows.rows.get(key)) is not None:
                top = top_for(found, place["top"], place["height"], place["cursor"], reveal=reveal)
                place |= {"top": top, "cursor": found}
            return read_window(session, plan_rows, **place)

        return fetch

    def _draw(self, record: Stored, index: int) -> Row:
        plan_rows = self._plan_rows
        assert plan_rows
        run, item = plan_rows.run, plan_rows.items[index]
        if isinstance(item, TimelineEntry):
            now = self.ctx.now()
            return drawing.entry_row(item, run.steps[item.step].title, run.span(now), now, self.size.width)
        line = plan_rows.lines[index] if plan_rows.lines else Line(NODE, ())
        undrawn = [run.detail.steps[row].title for row in line.undrawn]
        return drawing.step_row(item, line.cells, undrawn, item.id in run.critical)

    async def _count_other_tabs(self) -> None:
        self._counts = {
            tab.name: Count(len(self._run.items(tab.name)) if self._run else 0) for tab in self.tabs
        }
        self.label_border()

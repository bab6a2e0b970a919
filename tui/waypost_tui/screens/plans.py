"""The Plans screen shows how far each plan has got, its graph, and its timeline."""

import asyncio
from functools import partial
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical

from waypost.errors import BadInput, NotFound
from waypost.operations import plans
from waypost.records import Stored, Task
from waypost.session import Session
from waypost_tui import keys
from waypost_tui.actions import catalogue
from waypost_tui.context import AppContext
from waypost_tui.live import plan_sources
from waypost_tui.live.plan_sources import LoadedPlan
from waypost_tui.panes.bars import KeyHint
from waypost_tui.panes.plans import PlansPane, StepsPane, Summary
from waypost_tui.panes.record_list import RecordList
from waypost_tui.screens.base import KeySections
from waypost_tui.screens.pane_screen import PaneScreen

_KEY = 6
_NEXT = keys.bind(
    "plans.next-pane", str(_KEY), "turn_pane(1)", "next pane", "Next pane: plans, steps, timeline"
)
_NEW = keys.bind("record.new", "n", "new", "new", "New plan in $EDITOR; among its steps, a new step")
_TAB = keys.bind(
    "board.next-tab", "right_square_bracket", "turn_tab(1)", "tab", "Next tab: Steps, Ready, Critical"
)
_BORDER = 2
_BARS = 2
_TALL = 32


class PlansScreen(PaneScreen):
    BINDINGS: ClassVar[list[BindingType]] = [_NEXT]
    KEY_SECTIONS: ClassVar[KeySections] = {
        "Plans": (_NEW, keys.OPEN, _NEXT, _TAB, *(one for one in keys.PANES if one is not keys.NEXT_TAB))
    }

    def __init__(self, ctx: AppContext) -> None:
        self.plans = PlansPane(ctx, _KEY, (plan_sources.PLANS,), id="plans")
        self.steps = StepsPane(
            ctx, None, (plan_sources.STEPS, plan_sources.READY, plan_sources.CRITICAL), id="steps"
        )
        self.timeline = StepsPane(ctx, None, (plan_sources.TIMELINE,), id="timeline")
        super().__init__(ctx, "Plans", (self.plans, self.steps, self.timeline))
        self.summary = Summary(ctx)
        self._run: LoadedPlan | None = None
        self._loading = asyncio.Lock()
        self._came_from: str | None = None
        self._sought: str | None = None

    def compose(self) -> ComposeResult:
        yield self.header
        yield self.footer
        # The timeline's lines are long, so it runs under the detail too.
        lists = Vertical(self.plans, self.summary, self.steps, id="panes")
        yield Vertical(Horizontal(lists, self.detail), self.timeline)

    def arrive(self, subject: Stored | None) -> None:
        # Coming again from the same task, the person wants the screen as they left it.
        if isinstance(subject, Task) and subject.id != self._came_from:
            self._came_from = self._sought = subject.id

    async def reload(self) -> None:
        sought, self._sought = self._sought, None
        await self.plans.reload()
        is_in_plan = sought is not None and await self._select_plan_of(sought)
        await self._load(again=True)
        if sought and is_in_plan:
            self.enter(self.steps if await self.steps.select(sought) else self.plans)
        await self._show_detail()
        self._show_hints()

    @on(RecordList.Changed)
    def follow_plan(self) -> None:
        if self._wanted_plan != self._shown_plan and not self._loading.locked():
            self.run_worker(self._load(), group="plan")

    async def action_open(self) -> None:
        if self.pane is self.plans and self.plans.selected:
            await self._load()
            self.enter(self.steps)
        else:
            await super().action_open()

    async def action_turn_pane(self, step: int) -> None:
        # So that a key typed ahead cannot land on a step of the plan that the cursor has left.
        await self._load()
        await super().action_turn_pane(step)

    async def action_turn_tab(self, step: int) -> None:
        await self._load()
        self.enter(self.steps)
        await self.steps.turn_tab(step)

    async def action_back(self) -> None:
        is_busy = self._reading or self._filter_bar or self.pane.filter or self.pane.marked
        if self.pane is self.plans or is_busy:
            await super().action_back()
        else:
            self.enter(self.plans)

    async def action_new(self) -> None:
        plan = None if self.pane is self.plans else self.plans.aimed_at
        await catalogue.ACTIONS["task.child" if plan else "plan.new"].perform(self.ctx, plan)

    def hint(self, binding: Binding, label: str | None = None) -> KeyHint:
        if binding is catalogue.NEW:
            label = "new step" if self.plans.selected and self.pane is not self.plans else "new plan"
        elif binding is keys.OPEN and self.pane is self.plans:
            label = "steps"
        return super().hint(binding, label)

    @property
    def _wanted_plan(self) -> str | None:
        return plan.id if (plan := self.plans.selected) else None

    @property
    def _shown_plan(self) -> str | None:
        return self._run.detail.record.id if self._run else None

    async def _select_plan_of(self, task: str) -> bool:
        plan = None
        with self.ctx.live.reading():
            plan = await self.ctx.store.run(plans.holding, task)
        return plan is not None and await self.plans.select(plan)

    async def _load(self, *, again: bool = False) -> None:
        async with self._loading:
            with self.ctx.live.reading():
                # The cursor may move on while a plan is read.
                while again or self._wanted_plan != self._shown_plan:
                    wanted, again = self._wanted_plan, False
                    # Off the quick reader, so that rows keep coming while a large plan is read.
                    self._run = await self.ctx.store.read_slowly(partial(_read, wanted, self._run))
                    self.summary.show(self._run)
                    self._share_height()
                    await self.steps.take(self._run)
                    await self.timeline.take(self._run)
                    if self._shown_plan != wanted:
                        return

    def _share_height(self) -> None:
        """Give the steps whatever height the lists above and below them can spare."""
        height = self.app.size.height
        rows = height - _BARS - len(self.summary.lines) - _BORDER * len(self.panes)
        resting = rows // 5 if height >= _TALL else 1
        listed = min(self.plans.most_rows, rows // 3 if self.pane is self.plans else resting)
        run = rows * 2 // 3 if self.pane is self.timeline else resting
        if self._run and height >= _TALL:
            # What the timeline takes is lost to the detail too.
            spare = min(rows - listed - max(len(self._run.steps), resting), rows // 3)
            run = max(run, min(spare, len(self._run.detail.timeline)))
        listed, run = max(listed, 1), max(run, 1)
        self.plans.styles.height = listed + _BORDER
        self.timeline.styles.height = run + _BORDER


def _read(plan: str | None, before: LoadedPlan | None, session: Session) -> LoadedPlan | None:
    if plan is None:
        return None
    try:
        found = session.run(plans.follow, plan, before.followed if before else None)
    except (NotFound, BadInput):
        return None  # it has just gone, and the list is about to say so
    return before if before and before.followed is found else LoadedPlan(found)

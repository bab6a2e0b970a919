"""Turns one plan into the lists that its panes show, and reads a window of such a list."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from waypost.operations import plans
from waypost.render.plan_lanes import Line
from waypost.render.plans import lanes as draw_lanes
from waypost.results.plans import Followed, Step, TimelineEntry
from waypost.session import Session
from waypost_tui.live.sources import Listing, Window

PLANS = Listing(
    "plans",
    "Plans",
    "plan.new",
    "No plans yet. {n} writes one in your editor; waypost plan create reads a file.",
)
# Within a plan, a list's name only tells it from its neighbours.
STEPS = Listing("all", "Steps", "task.child", "No steps. With a plan selected, {n} adds one.")
READY = Listing("ready", "Ready", "task.child", "No step can be claimed now.")
CRITICAL = Listing("unfinished", "Critical", "task.child", "No unfinished step follows another.")
TIMELINE = Listing(
    "claims", "Timeline", "task.child", "Nothing yet. Claims, handoffs and failures show here."
)

Item = Step | TimelineEntry


class LoadedPlan:
    """A plan as it was last read."""

    def __init__(self, followed: Followed) -> None:
        self.followed = followed
        self.detail = detail = followed.detail
        self.steps = {step.id: step for step in detail.steps}
        self.critical = frozenset(detail.critical_path)

    def items(self, name: str) -> Sequence[Item]:
        if name == TIMELINE.name:
            return self.detail.timeline
        if name == STEPS.name:
            return self.detail.steps
        ids = self.detail.ready_steps if name == READY.name else self.detail.critical_path
        return [self.steps[step] for step in ids]

    def span(self, now: datetime) -> tuple[datetime, datetime]:
        return self.detail.timeline[0].at, self._ended_at or now

    @cached_property
    def _ended_at(self) -> datetime | None:
        entries = self.detail.timeline
        if any(entry.kind == "held" and not entry.until for entry in entries):
            return None
        return max(entry.until or entry.at for entry in entries)


class PlanRows:
    """The rows of one list. Only the whole list of steps has a graph."""

    def __init__(self, session: Session, run: LoadedPlan, name: str, filter: str, lanes: int) -> None:
        self.made_from = (run, name, filter, lanes)
        self.run = run
        self.items = run.items(name)
        self.lines: Sequence[Line] = ()
        if filter:
            wanted = session.run(plans.matching, list(run.steps), filter)
            self.items = [item for item in self.items if step_of(item) in wanted]
        elif name == STEPS.name:
            self.lines = draw_lanes(run.detail.steps, lanes)
        # An entry is found by its own id, and a step's last entry by the step's.
        self.rows = {key: row for row, item in enumerate(self.items) for key in (item.id, step_of(item))}


@dataclass(frozen=True)
class PlanWindow(Window):
    plan_rows: PlanRows


def step_of(item: Item) -> str:
    return item.step if isinstance(item, TimelineEntry) else item.id


def read_window(
    session: Session, plan_rows: PlanRows, top: int, height: int, margin: int, cursor: int
) -> Window:
    """Read whole tasks for the rows near the screen. One that has just gone is None."""
    total = len(plan_rows.items)
    top, cursor = max(min(top, total - height), 0), max(min(cursor, total - 1), 0)
    offset = max(top - margin, 0)
    near = [step_of(item) for item in plan_rows.items[offset : top + height + margin]]
    selected = [step_of(item) for item in plan_rows.items[cursor : cursor + 1]]
    tasks = session.run(plans.tasks_of, near + selected)
    records = tuple(map(tasks.get, near))
    return PlanWindow(
        records, offset, total, cursor, top, tasks.get(selected[0]) if total else None, plan_rows
    )

"""The marks and phrases for plans that the command line and the workstation share."""

from collections.abc import Sequence
from datetime import datetime

from waypost.render import plan_lanes
from waypost.render.layout import joined
from waypost.render.spans import STATES, Role, state_word, tone
from waypost.results import Plan, PlanDetail, Step, TimelineEntry, TimelineKind
from waypost.util.text import counted, one_line

ENTRY_MARKS: dict[TimelineKind, str] = {
    "held": "●",
    "handoff": "↪",
    "sent_back": "↩",
    "failed": "✗",
    "closed": "✓",
    "reopened": "↺",
}
CRITICAL = "*"
COMPLETE = "all steps closed"

_DEEPEST_INDENT = 4


def lanes(steps: Sequence[Step], most_lanes: int) -> tuple[plan_lanes.Line, ...]:
    rows = {step.id: row for row, step in enumerate(steps)}
    return plan_lanes.draw(tuple(tuple(rows[one] for one in step.after) for step in steps), most_lanes)


def indent(step: Step) -> str:
    return "  " * min(step.depth, _DEEPEST_INDENT)


def tally(detail: PlanDetail) -> list[tuple[str, str]]:
    """How many steps are in each state short of closed."""
    order = [*STATES]
    counts = sorted(
        (one for one in detail.states.items() if one[0] != "closed"), key=lambda one: order.index(one[0])
    )
    return [(state, f"{count:,} {state_word(state)}") for state, count in counts if count]


def progress(plan: Plan) -> str:
    if plan.complete:
        return COMPLETE if plan.step_count == 1 else f"all {plan.step_count:,} steps closed"
    if not plan.step_count:
        return "no steps"
    return f"{plan.closed_count:,} of {counted(plan.step_count, 'step')} closed"


def filled(plan: Plan, width: int) -> int:
    """How many cells of a progress bar to fill: none before the first step closes, all after the last."""
    if not plan.closed_count or plan.complete:
        return width * plan.complete
    return min(max(width * plan.closed_count // plan.step_count, 1), width - 1)


def run(plan: Plan) -> str:
    """The workflow and variables that a plan was made from."""
    values = (one_line(f"{name}={value}", 60) for name, value in plan.variables.items())
    return joined(one_line(plan.workflow or "", 60), *values, by=" ")


def some(names: Sequence[str], most: int = 2) -> str:
    more = f" +{len(names) - most:,}" if len(names) > most else ""
    return one_line(", ".join(names[:most])) + more


def happened(entry: TimelineEntry, now: datetime) -> str:
    """What a timeline entry says after the actor's name."""
    if entry.kind == "held":
        length = duration(entry.at, entry.until or now)
        return f"{length}, {entry.text}" if entry.until else f"{length} so far"
    if entry.kind == "closed" and entry.text == "approved":
        return entry.text
    if entry.kind == "handoff":
        return f"handed off{' ' if entry.text.startswith('to ') else ', '}{entry.text}"
    return joined(entry.kind.replace("_", " "), entry.text, by=": ")


def entry_tone(entry: TimelineEntry) -> Role:
    if entry.kind != "held":
        return tone(entry.kind)
    return tone("lapsed") if entry.text == "lapsed" else "muted" if entry.until else tone("in_progress")


def duration(start: datetime, end: datetime) -> str:
    minutes, seconds = divmod(max(int((end - start).total_seconds()), 0), 60)
    hours, minutes = divmod(minutes, 60)
    days, hours = divmod(hours, 24)
    if days:
        return f"{days}d {hours}h"
    return f"{hours}h {minutes:02}m" if hours else f"{minutes}m" if minutes else f"{seconds}s"

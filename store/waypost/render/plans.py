"""Plans as text, and the marks and phrases for them that the workstation shares."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime

from waypost.db.rows import require_range
from waypost.hints import Hint, Wording, as_command
from waypost.records import Page
from waypost.render import plan_lanes, tasks
from waypost.render.layout import advice, joined, lines, row, section
from waypost.render.layout import listed as paged
from waypost.render.paint import accent, bad, faint, good, painted, strong, warning
from waypost.render.plan_lanes import NODE
from waypost.render.spans import STATES, Role, state_word, tone, toned
from waypost.results.plans import Plan, PlanDetail, Step, TimelineEntry, TimelineKind
from waypost.util.text import counted, one_line
from waypost.util.times import local
from waypost.views.plans import stretch

_LANES = 8
_NAMED = 10


def listed(page: Page[Plan], now: datetime, marks: Mapping[str, str], wording: Wording = as_command) -> str:
    hints = Hint("make one", "plan create", "FILE"), Hint("see closed ones too", "plan list", all=True)
    return paged(page, lambda plan: line(plan, now, marks.get(plan.id)), advice(wording, "No plans.", *hints))


def line(plan: Plan, now: datetime, mark: str | None = None) -> str:
    state = joined(progress(plan), tasks.state_text(plan, now), by=", ")
    if plan.complete and plan.status == "closed":
        state = f"closed, {counted(plan.step_count, 'step')}"
    state, made_from = joined(mark, state, by=", "), run(plan)
    return row(
        accent(plan.id),
        one_line(plan.title),
        joined(made_from and faint(f"({made_from})"), f"[{state}]", by="  "),
    )


def shown(detail: PlanDetail, now: datetime, limit: int = 50, wording: Wording = as_command) -> str:
    """At most `limit` steps and as many entries of the timeline; 0 means all."""
    require_range(limit)
    plan, path = detail.record, detail.critical_path
    return lines(
        line(plan, now),
        joined(*(f"{_mark(state)} {count}" for state, count in tally(detail))),
        plan.complete
        and plan.status != "closed"
        and good(advice(wording, "", Hint("finish the plan", "close", plan.id))),
        not detail.steps and advice(wording, "", Hint("add a step", "create", "TITLE", parent=plan.id)),
        detail.ready_steps and f"{strong('Can run now:')} {_ids(detail.ready_steps, ', ')}",
        path and f"{strong(f'Critical path ({CRITICAL}), {len(path):,} steps:')} {_ids(path, ' → ')}",
        section("Steps", _graph(detail, limit)),
        section("Timeline", _timeline(detail, now, limit)),
    )


def _ids(ids: Sequence[str], between: str) -> str:
    rest = f" and {len(ids) - _NAMED:,} more" if len(ids) > _NAMED else ""
    return between.join(accent(one_line(one)) for one in ids[:_NAMED]) + rest


def _mark(state: str) -> str:
    return painted(STATES[state])


def _graph(detail: PlanDetail, limit: int) -> Iterator[str]:
    steps, critical = detail.steps, set(detail.critical_path)
    span = stretch(steps, limit)
    visible = list(zip(steps, lanes(steps, _LANES), strict=True))[span]
    id_width = max((len(step.id) for step, _ in visible), default=0)
    for step, drawn in visible:
        before, _, after = drawn.cells.partition(NODE)
        graph = faint(before) + _mark(step.state) + faint(after)
        star = warning(CRITICAL) if step.id in critical else " "
        title = indent(step) + one_line(step.title, 120)
        state = _step_state(step, [steps[row].id for row in drawn.undrawn])
        yield joined(
            f"{graph} {star}{accent(one_line(step.id).ljust(id_width))}",
            faint(title) if step.state == "closed" else title,
            state and f"[{state}]",
            by="  ",
        )
    if len(visible) < len(steps):
        yield faint(f"Showing {span.start + 1:,} to {span.stop:,} of {len(steps):,}; a limit of 0 shows all.")


def _step_state(step: Step, undrawn: Sequence[str]) -> str:
    return joined(
        step.state not in ("closed", "open", "waiting") and painted(toned(step.state)),
        step.holder and one_line(step.holder),
        step.child_count and f"parent of {step.child_count:,}",
        undrawn and f"after {some(undrawn)}",
        step.outside and f"waits on {some(step.outside)} outside the plan",
        step.in_loop and bad("in a loop"),
        by=", ",
    )


def _timeline(detail: PlanDetail, now: datetime, limit: int) -> Iterator[str]:
    entries = detail.timeline[-limit:]
    if earlier := len(detail.timeline) - len(entries):
        yield faint(f"{counted(earlier, 'earlier entry', 'earlier entries')}; a limit of 0 shows all.")
    for entry in entries:
        what = joined("claimed it for" * (entry.kind == "held"), happened(entry, now), by=" ")
        said = joined(one_line(entry.actor), one_line(what, 120), by=" ")
        role = entry_tone(entry)
        said = said if role == "muted" else painted((said, role))
        yield f"{faint(local(entry.at))}  {accent(one_line(entry.step))}  {said}"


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

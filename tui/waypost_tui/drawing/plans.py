"""Rows for plans, their steps and their timelines, and a plan's summary."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from waypost.render import plans
from waypost.render.plan_lanes import NODE
from waypost.render.spans import STATES, state_word, tone
from waypost.results.plans import Plan, PlanDetail, Step, TimelineEntry
from waypost.util.text import one_line
from waypost.util.times import age
from waypost_tui.drawing.palette import fitted
from waypost_tui.drawing.spans import Role, Row, Span, Spans

_LONGEST = 400
_NAMED = 12
# A timeline's bar grows only into the width that its words leave.
_WORDS, _LEAST_CELLS, _MOST_CELLS = 60, 6, 24
_QUIET: Role = "muted"
_STAR: Span = (plans.CRITICAL, "warning")
_SPACE: Span = (" ", "plain")


def plan_row(plan: Plan, now: datetime) -> Row:
    is_closed = plan.status == "closed"
    count = f" {plan.closed_count:,}/{plan.step_count:,}".rjust(7)
    title: Spans = ((_short(plan.title), "muted" if is_closed else "plain"),)
    run: Spans = ((f"  {said}", "muted"),) if (said := plans.run(plan)) else ()
    word, role = "", _QUIET
    if is_closed:
        word = "closed"
    elif plan.complete:
        word, role = plans.COMPLETE, "success"
    elif plan.held:
        word, role = "blocked", tone("blocked")
    lead: Spans = (*_bar(plan, 8), (f"{count}  ", "muted"))
    return Row(lead, title + run, (), (f"{word} {age(plan.created_at, now):>4}", role))


def summary(detail: PlanDetail, steps: Mapping[str, Step]) -> list[Spans]:
    """At most three lines, each to be cut to the pane."""
    plan, path = detail.record, detail.critical_path
    counts = (
        span
        for state, said in plans.tally(detail)
        for span in (_SPACE, _SPACE, STATES[state], (f" {said}", "plain"))
    )
    progress: Spans = ((plans.progress(plan), "success" if plan.complete else "strong"), *counts)
    if not detail.steps:
        return [progress]
    if plan.complete:
        hint = "" if plan.status == "closed" else "  Close the plan too, if its goal is met."
        return [(*progress, (hint, "muted"))]
    ready = detail.ready_steps
    nothing: Spans = (("nothing; the plan itself is blocked" if plan.held else "nothing", "muted"),)
    no_chain: Spans = (("none: no unfinished step follows another", "muted"),)
    return [
        progress,
        (("Can run now    ", "muted"), *(_titles(ready, steps, " · ") if ready else nothing)),
        (("Critical path", "muted"), _STAR, _SPACE, *(_titles(path, steps, " → ") if path else no_chain)),
    ]


def step_row(step: Step, cells: str, undrawn: Sequence[str], is_critical: bool) -> Row:
    """`undrawn` are the titles of steps that it follows by a line with no lane."""
    before, _, after = cells.partition(NODE)
    role: Role = "muted" if step.state == "closed" else "strong" if step.child_count else "plain"
    return Row(
        ((before, "muted"), STATES[step.state], (after, "muted"), _STAR if is_critical else _SPACE),
        ((plans.indent(step) + _short(step.title), role),),
        ((f"parent of {step.child_count:,}", "muted"),) if step.child_count else (),
        _step_state(step, undrawn),
    )


def entry_row(
    entry: TimelineEntry, title: str, span: tuple[datetime, datetime], now: datetime, width: int
) -> Row:
    """A bar on the run's own time scale, then who, on which step, and what."""
    role = plans.entry_tone(entry)
    cells = min(max((width - _WORDS) // 4, _LEAST_CELLS), _MOST_CELLS)
    first = _cell(entry.at, span, cells)
    mark = plans.ENTRY_MARKS[entry.kind]
    if entry.kind == "held":
        mark = "━" * (_cell(entry.until or now, span, cells) - first + 1)
    lead: Spans = (
        (f"{age(entry.at, now):>4} ", "muted"),
        ("·" * first, "muted"),
        (mark, "plain" if entry.kind == "held" and role == "muted" else role),
        ("·" * (cells - first - len(mark)) + " ", "muted"),
        *fitted(((_short(title), "plain"),), width // 4),
        (
            f"  {one_line(entry.actor.rstrip('/').rpartition('/')[2], 12):12} " if entry.actor else "  ",
            "plain",
        ),
    )
    return Row(lead, ((one_line(plans.happened(entry, now)), role),))


def _step_state(step: Step, undrawn: Sequence[str]) -> Span | None:
    role = tone(step.state)
    if step.in_loop:
        return "in a loop", "muted" if step.state == "closed" else "error"
    if step.holder and step.state in ("in_progress", "lapsed"):
        return one_line(step.holder, 16) + " lapsed" * (step.state == "lapsed"), role
    if step.outside:
        return f"waits outside on {one_line(plans.some(step.outside, 1), 24)}", "warning"
    if step.state not in ("closed", "waiting", "open"):
        return state_word(step.state), role
    return (f"after {plans.some([one_line(one, 18) for one in undrawn], 1)}", "muted") if undrawn else None


def _cell(moment: datetime, span: tuple[datetime, datetime], cells: int) -> int:
    start, end = span
    return min(max(int((moment - start) / (end - start) * cells), 0), cells - 1) if end > start else 0


def _titles(ids: Sequence[str], steps: Mapping[str, Step], between: str) -> Spans:
    named = between.join(one_line(steps[one].title[:_LONGEST], 32) for one in ids[:_NAMED])
    return (f"{len(ids):,}", "strong"), ("  " + named + f"{between}…" * (len(ids) > _NAMED), "plain")


def _bar(plan: Plan, width: int) -> Spans:
    done = plans.filled(plan, width)
    return ("━" * done, "muted" if plan.status == "closed" else "success"), ("─" * (width - done), "muted")


def _short(title: str) -> str:
    return one_line(title[:_LONGEST])

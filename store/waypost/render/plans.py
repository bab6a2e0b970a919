"""Plans as text."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime

from waypost.db.rows import require_range
from waypost.records import Page
from waypost.render import plan_words as words
from waypost.render import tasks
from waypost.render.layout import joined, lines, section
from waypost.render.layout import listed as paged
from waypost.render.paint import accent, bad, faint, good, strong, warning
from waypost.render.plan_lanes import NODE
from waypost.results import Plan, PlanDetail, Step, StepState
from waypost.util.text import counted, one_line
from waypost.util.times import local
from waypost.views.plans import stretch

_LANES = 8
_NAMED = 10
_PAINT: dict[StepState, Callable[[str], str]] = {
    "in_progress": good,
    "ready": accent,
    "review": warning,
    "lapsed": bad,
    "blocked": bad,
}


def listed(page: Page[Plan], now: datetime, marks: Mapping[str, str]) -> str:
    empty = "No plans. `waypost plan create FILE` makes one, and `waypost plan list --all` adds closed ones."
    return paged(page, lambda plan: line(plan, now, marks.get(plan.id)), empty)


def line(plan: Plan, now: datetime, mark: str | None = None) -> str:
    state = joined(words.progress(plan), tasks.standing(plan, now), by=", ")
    if plan.complete and plan.status == "closed":
        state = f"closed, {counted(plan.step_count, 'step')}"
    state, run = joined(mark, state, by=", "), words.run(plan)
    return joined(accent(plan.id), one_line(plan.title), run and faint(f"({run})"), f"[{state}]", by="  ")


def shown(detail: PlanDetail, now: datetime, limit: int = 50) -> str:
    """At most `limit` steps and as many entries of the timeline; 0 means all."""
    require_range(limit)
    plan, path = detail.record, detail.critical_path
    return lines(
        line(plan, now),
        joined(*(f"{_mark(state)} {count}" for state, count in words.tally(detail))),
        plan.complete and plan.status != "closed" and good(f"`waypost close {plan.id}` finishes the plan."),
        not detail.steps and f"`waypost create TITLE --parent {plan.id}` adds a step.",
        detail.ready_steps and f"{strong('Can run now:')} {_ids(detail.ready_steps, ', ')}",
        path and f"{strong(f'Critical path ({words.CRITICAL}), {len(path):,} steps:')} {_ids(path, ' → ')}",
        section("Steps", _graph(detail, limit)),
        section("Timeline", _timeline(detail, now, limit)),
    )


def _ids(ids: Sequence[str], between: str) -> str:
    rest = f" and {len(ids) - _NAMED:,} more" if len(ids) > _NAMED else ""
    return between.join(accent(one_line(one)) for one in ids[:_NAMED]) + rest


def _mark(state: StepState) -> str:
    return _PAINT.get(state, faint)(words.MARKS[state])


def _graph(detail: PlanDetail, limit: int) -> Iterator[str]:
    steps, critical = detail.steps, set(detail.critical_path)
    span = stretch(steps, limit)
    visible = list(zip(steps, words.lanes(steps, _LANES), strict=True))[span]
    id_width = max((len(step.id) for step, _ in visible), default=0)
    for step, drawn in visible:
        before, _, after = drawn.cells.partition(NODE)
        graph = faint(before) + _mark(step.state) + faint(after)
        star = warning(words.CRITICAL) if step.id in critical else " "
        title = words.indent(step) + one_line(step.title, 120)
        state = _standing(step, [steps[row].id for row in drawn.undrawn])
        yield joined(
            f"{graph} {star}{accent(one_line(step.id).ljust(id_width))}",
            faint(title) if step.state == "closed" else title,
            state and f"[{state}]",
            by="  ",
        )
    if len(visible) < len(steps):
        yield faint(f"Showing {span.start + 1:,} to {span.stop:,} of {len(steps):,}; a limit of 0 shows all.")


def _standing(step: Step, undrawn: Sequence[str]) -> str:
    return joined(
        step.state not in ("closed", "open", "waiting") and words.state_word(step.state),
        step.holder and one_line(step.holder),
        step.child_count and f"parent of {step.child_count:,}",
        undrawn and f"after {words.some(undrawn)}",
        step.outside and f"waits on {words.some(step.outside)} outside the plan",
        step.in_loop and bad("in a loop"),
        by=", ",
    )


def _timeline(detail: PlanDetail, now: datetime, limit: int) -> Iterator[str]:
    entries = detail.timeline[-limit:]
    if earlier := len(detail.timeline) - len(entries):
        yield faint(f"{counted(earlier, 'earlier entry', 'earlier entries')}; a limit of 0 shows all.")
    for entry in entries:
        what = joined("held" * (entry.kind == "held"), words.happened(entry, now), by=" ")
        said = joined(one_line(entry.actor), one_line(what, 120), by=" ")
        is_setback = entry.kind in ("failed", "sent_back")
        yield f"{faint(local(entry.at))}  {accent(one_line(entry.step))}  {bad(said) if is_setback else said}"

"""Plans as text."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime

from waypost.db.rows import require_range
from waypost.hints import Hint, Wording, as_command
from waypost.records import Page
from waypost.render import plan_words as words
from waypost.render import tasks
from waypost.render.layout import advice, joined, lines, section
from waypost.render.layout import listed as paged
from waypost.render.paint import accent, bad, faint, good, painted, strong, warning
from waypost.render.plan_lanes import NODE
from waypost.render.spans import STATES, toned
from waypost.results import Plan, PlanDetail, Step
from waypost.util.text import counted, one_line
from waypost.util.times import local
from waypost.views.plans import stretch

_LANES = 8
_NAMED = 10


def listed(page: Page[Plan], now: datetime, marks: Mapping[str, str], wording: Wording = as_command) -> str:
    hints = Hint("make one", "plan create", "FILE"), Hint("see closed ones too", "plan list", all=True)
    return paged(page, lambda plan: line(plan, now, marks.get(plan.id)), advice(wording, "No plans.", *hints))


def line(plan: Plan, now: datetime, mark: str | None = None) -> str:
    state = joined(words.progress(plan), tasks.state_text(plan, now), by=", ")
    if plan.complete and plan.status == "closed":
        state = f"closed, {counted(plan.step_count, 'step')}"
    state, run = joined(mark, state, by=", "), words.run(plan)
    return joined(accent(plan.id), one_line(plan.title), run and faint(f"({run})"), f"[{state}]", by="  ")


def shown(detail: PlanDetail, now: datetime, limit: int = 50, wording: Wording = as_command) -> str:
    """At most `limit` steps and as many entries of the timeline; 0 means all."""
    require_range(limit)
    plan, path = detail.record, detail.critical_path
    return lines(
        line(plan, now),
        joined(*(f"{_mark(state)} {count}" for state, count in words.tally(detail))),
        plan.complete
        and plan.status != "closed"
        and good(advice(wording, "", Hint("finish the plan", "close", plan.id))),
        not detail.steps and advice(wording, "", Hint("add a step", "create", "TITLE", parent=plan.id)),
        detail.ready_steps and f"{strong('Can run now:')} {_ids(detail.ready_steps, ', ')}",
        path and f"{strong(f'Critical path ({words.CRITICAL}), {len(path):,} steps:')} {_ids(path, ' → ')}",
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
    visible = list(zip(steps, words.lanes(steps, _LANES), strict=True))[span]
    id_width = max((len(step.id) for step, _ in visible), default=0)
    for step, drawn in visible:
        before, _, after = drawn.cells.partition(NODE)
        graph = faint(before) + _mark(step.state) + faint(after)
        star = warning(words.CRITICAL) if step.id in critical else " "
        title = words.indent(step) + one_line(step.title, 120)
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
        what = joined("claimed it for" * (entry.kind == "held"), words.happened(entry, now), by=" ")
        said = joined(one_line(entry.actor), one_line(what, 120), by=" ")
        role = words.entry_tone(entry)
        said = said if role == "muted" else painted((said, role))
        yield f"{faint(local(entry.at))}  {accent(one_line(entry.step))}  {said}"

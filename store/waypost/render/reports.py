"""What a sync, a plan file, `doctor` or `setup` did or found, as text."""

from textwrap import indent

from waypost.hints import Hint, Wording, as_command
from waypost.render.layout import advice, field, joined, lines
from waypost.render.paint import accent, bad, faint, good, strong, warning
from waypost.results.plans import NewPart, NewPlan, NewStep, NewTask
from waypost.results.sync import Destination, Synced
from waypost.util.text import counted, one_line

_PLURALS = {"memory": "memories"}


def consent(place: Destination) -> str:
    return (
        f"This pushes all of this project's memory to the branch {place.branch} at {place.remote} "
        f"({place.address}). Whoever can read that repository can read it."
    )


def synced(done: Synced, wording: Wording = as_command) -> str:
    events = counted(done.sent, "event")
    if done.remote is None:
        sent = done.sent and f"Committed {events} to the branch {done.branch}. There is no remote to push to."
    else:
        sent = done.sent and f"Sent {events} to {done.remote}."
    return lines(
        done.hub and f"This store and the hub at {done.hub} have the same events.",
        lines(received(done), sent)
        or (not done.hub and f"Nothing new {f'at {done.remote}' if done.remote else 'to commit'}."),
        done.unsent and f"{counted(done.unsent, 'event')} not sent yet.",
        done.conflicts
        and advice(
            wording,
            f"{counted(done.conflicts, 'conflict')} to settle in the Inbox.",
            Hint("list them", "conflicts"),
        ),
    )


def received(done: Synced) -> str:
    if not done.received:
        return ""
    machines = one_line(", ".join(done.machines), 80)
    kinds = sorted(done.records.items(), key=lambda item: -item[1])
    records = (counted(count, one_line(kind, 30), _PLURALS.get(kind)) for kind, count in kinds[:12])
    source = machines and f" from {machines}"
    return f"Received {counted(done.received, 'event')}{source}: {joined(*records, by=', ')}."


def created(plan: NewPlan, wording: Wording = as_command) -> str:
    """A dry run shows every field, so that it can be checked against the file; a real one, a line a step."""
    size = counted(len(plan.steps), "step")
    size += f" in {counted(len(plan.groups), 'group')}" if plan.groups else ""
    size += f", {done} finished" if (done := sum(step.finished for step in plan.steps)) else ""
    run = joined(plan.workflow, *(f"{name}={value}" for name, value in plan.variables.items()))
    if plan.id is None:
        return lines(
            f"Would create {strong(plan.title)} · {size} · P{plan.priority}",
            field("Run of", run),
            _fields(plan),
            *(
                indent(f"\n{lines(_step(one, plan), _fields(one))}", "  " * depth)
                for depth, one in plan.in_order()
            ),
            faint("\nNothing was written, because this was a dry run."),
        )
    return lines(
        f"Created plan {accent(plan.id)} {strong(plan.title)} · {size}",
        field("Run of", run),
        field("Waits on", ", ".join(plan.waits_on)),
        field("Read", ", ".join(plan.documents)),
        field("Kept in its description", ", ".join(plan.sections)),
        *("  " * depth + _step(one, plan) for depth, one in plan.in_order()),
        faint(advice(wording, "", Hint("follow it", "plan show", plan.id), Hint("take it back", "undo"))),
    )


def _step(part: NewPart, plan: NewPlan) -> str:
    after = joined(*part.after, *part.waits_on, by=", ") if isinstance(part, NewStep) else None
    return joined(
        joined("Group" if after is None else f"{part.number}.", accent(part.id or ""), part.title, by=" "),
        part.type != "task" and part.type,
        part.priority != plan.priority and f"P{part.priority}",
        good("finished")
        if part.finished
        else after is not None and faint(f"after {after}" if after else "no wait"),
    )


def _fields(task: NewTask) -> str:
    met = task.met if isinstance(task, NewPart) else ()
    text = lines(
        field("Description", task.description),
        field("Prompt", task.prompt),
        field("Acceptance", "".join(f"\n[{'x' if one in met else ' '}] {one}" for one in task.acceptance)),
        field("Paths", ", ".join(task.paths)),
        field("Labels", ", ".join(task.labels)),
        field("Read", ", ".join(task.documents)),
        isinstance(task, NewPlan) and field("Waits on", ", ".join(task.waits_on)),
    )
    return "\n".join(line.rstrip() for line in text.split("\n"))


_STATES = {"ok": good("ok    "), "todo": warning("to do "), "broken": bad("broken")}


def finding(state: str, message: str) -> str:
    return f"{_STATES[state]}  {message}"

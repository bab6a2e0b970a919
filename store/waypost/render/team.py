"""A team's hub as text: joining it, its state, its runs and its retention."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import TypeVar

from waypost.hints import Hint, as_command
from waypost.records import Checkpoint, Page, Verification
from waypost.render import plans, tasks
from waypost.render.layout import advice, field, indented, joined, line_text, lines, listed, row, section
from waypost.render.paint import accent, bad, faint, good, warning
from waypost.results.team import Grant, Joined, Left, Retention, Run, RunDetail, TeamStatus
from waypost.util.text import counted, one_line
from waypost.util.times import local

Entry = TypeVar("Entry", Checkpoint, Verification)

_HANDOFFS = {"handoff": "handed off", "submission": "submitted", "rejection": "sent back"}


def arrival(done: Joined) -> str:
    grant = Hint("let another role in", "team grant", "ROLE", "writer")
    join = Hint("join from another clone", "team join", "URL", project=done.project)
    return lines(
        f"{'Made' if done.created else 'Joined'} the project {done.project} at {done.url}",
        f"Sent {counted(done.sent, 'event')} and received {done.received:,}.",
        done.created and advice(as_command, "", grant, join),
    )


def departure(done: Left) -> str:
    return lines(
        f"Left the project {done.project} at {done.url}",
        "This store keeps all that it has, and so does the hub.",
        done.unsent and warning(f"The hub lacks {counted(done.unsent, 'event')}. Joining again sends them."),
    )


def status(state: TeamStatus) -> str:
    if not state.joined:
        ways = Hint("start one", "team create", "URL"), Hint("join one", "team join", "URL")
        return advice(as_command, "This store is in no team.", *ways)
    return lines(
        f"{accent(state.project or '')} at {state.url}",
        field("Hub", good("connected") if state.connected else bad("not connected")),
        field("Problem", state.problem),
        field("Unsent", counted(state.unsent, "event") if state.unsent else "nothing"),
        *(field("Skipped", line) for line in state.skipped),
        field("Role", state.role and f"{one_line(state.role)} ({state.access})"),
        field("Retention", state.role and _period(state.retention_days)),
    )


def grant(given: Grant) -> str:
    role = one_line(given.role)
    if given.access == "none":
        return f"{role} has no access to {given.project}."
    return f"{role} is now {'an' if given.access == 'admin' else 'a'} {given.access} of {given.project}."


def runs(page: Page[Run]) -> str:
    return listed(page, _run_line, "No plans on the hub.")


def _run_line(run: Run) -> str:
    steps = f"{run.closed_count:,} of {counted(run.step_count, 'step')} closed"
    state = joined(run.status == "closed" and "closed", steps, by=", ")
    made_from = run.workflow and faint(f"({one_line(run.workflow, 60)})")
    return row(
        run.project,
        accent(one_line(run.id)),
        one_line(run.title),
        joined(made_from, f"[{state}]", faint(local(run.updated_at)), by="  "),
    )


def run(detail: RunDetail, now: datetime, limit: int) -> str:
    """At most `limit` entries of each list; 0 means all."""
    return lines(
        faint(f"Project {detail.project}"),
        plans.shown(detail.record, now, limit, lambda _: None),  # there may be no clone to act in
        section("Agents", [", ".join(map(one_line, detail.agents))]),
        section("Handoffs", _latest(detail.handoffs, now, limit)),
        section("Verifications", _latest(detail.verifications, now, limit)),
        detail.dropped
        and faint(f"\nRetention has dropped {counted(detail.dropped, 'event')} of its history."),
    )


def _latest(entries: Sequence[Entry], now: datetime, limit: int) -> Iterator[str]:
    shown = entries[-limit:]
    if earlier := len(entries) - len(shown):
        yield faint(f"{earlier:,} earlier; a limit of 0 shows all.")
    for entry in shown:
        head = f"{faint(local(entry.created_at))}  {accent(one_line(entry.task or ''))}  "
        if isinstance(entry, Verification):
            yield head + tasks.verification(entry, now)
        else:
            yield f"{head}{one_line(entry.author)} {_HANDOFFS.get(entry.type, 'wrote')}"
            yield from (indented(line_text(line)) for line in tasks.checkpoint_lines(entry, with_git=False))


def retention(state: Retention, *, was_applied: bool) -> str:
    if state.days is None:
        verb = "would be" if state.dry_run and was_applied else "is"
        cause = f"Retention {verb} off in {state.project}: the hub keeps everything."
        return advice(
            as_command, cause, Hint("see what 90 days would drop", "team retention", 90, dry_run=True)
        )
    history = (
        f"{counted(state.notes, 'note')}, {counted(state.checkpoints, 'checkpoint')} and "
        f"{counted(state.verifications, 'verification')} of {counted(state.tasks, 'finished task')}"
    )
    if state.dry_run:
        return f"With {_period(state.days)}, the hub would drop {history}. Nothing was changed."
    return lines(
        f"The hub keeps the history of finished work in {state.project} for {_period(state.days)}.",
        was_applied and f"It dropped {history}. Every store keeps what it has.",
    )


def _period(days: int | None) -> str:
    return "off" if days is None else counted(days, "day")

"""What is done on a hub with no need of a store: reading runs, granting access, and retention."""

import os
import time
from contextlib import ExitStack
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from waypost import limits
from waypost.callers.identity import HOST_VARIABLES
from waypost.db import location, membership, rows
from waypost.db.call import Call, Caller
from waypost.db.events import ID_PREFIX
from waypost.db.hub import values
from waypost.db.tables import CheckpointRow, VerificationRow
from waypost.errors import BadInput, NotFound, Refused
from waypost.hints import Hint
from waypost.operations import plans, team
from waypost.records import Page
from waypost.results.team import Grant, Retention, Run, RunDetail
from waypost.work import task_records

if TYPE_CHECKING:
    from waypost.db.hub.connection import Hub
    from waypost.team.replication import Progress

NO_ACCESS = "none"
ACCESS = (*values.ACCESS, NO_ACCESS)

_MOST_DAYS = 36_500


class Address(NamedTuple):
    """A hub, and a project on it if one is known."""

    url: str
    project: str | None


def address(cwd: str, url: str | None, project: str | None) -> Address:
    """The hub that is named, or else the store's, or else the environment's."""
    if url:
        return Address(team.given_url(url), project)
    if member := membership.read(team.folder_of(cwd)):
        return Address(team.given_url(member.url), project or member.project)
    if ambient := os.environ.get(location.TEAM_URL):
        return Address(ambient, project or os.environ.get(location.TEAM_PROJECT) or None)
    raise BadInput("No store here is in a team.", Hint("name the hub", url="URL"))


def require_person(name: str | None) -> None:
    """Access and retention are the team's choice, and an agent runs under its person's role."""
    if name or any(os.environ.get(variable) for variable in (*HOST_VARIABLES, "WAYPOST_AGENT")):
        raise Refused("Only a person changes a team's access or retention. Ask yours to do it in a terminal.")


def grant(where: Address, role: str, access: str) -> Grant:
    """Give an existing role one of `ACCESS`, in place of what it had."""
    role = limits.line(role, "role", limit=limits.NAME)
    with _connect(*where) as hub:
        hub.grant(role, None if access == NO_ACCESS else access)
        return Grant(project=hub.project, role=role, access=access)


def runs(url: str, project: str | None, limit: int = 0) -> Page[Run]:
    """The plans of one project, or of all that the role may read, the newest first."""
    from waypost.team import runs as reader

    rows.require_range(limit)
    with ExitStack() as stack:
        hubs = [stack.enter_context(_connect(url, name)) for name in _projects(url, project)]
        found = [(hub, row) for hub in hubs for row in reader.epics(hub)]
        shown = sorted(found, key=lambda one: one[1]["born"], reverse=True)[: limit or None]
        counted = {
            (hub, run.id): run
            for hub in hubs
            for run in reader.with_progress(hub, [row for home, row in shown if home is hub])
        }
    return Page(tuple(counted[hub, row["id"]] for hub, row in shown), len(found))


def run(url: str, project: str | None, plan: str) -> RunDetail:
    """One plan with its steps, agents, handoffs and verifications."""
    from waypost.team import runs as reader

    plan = limits.line(plan, "id")
    with ExitStack() as stack:
        hubs = [stack.enter_context(_connect(url, name)) for name in _projects(url, project)]
        found = [(hub, one) for hub in hubs for one in reader.tasks(hub, [plan, ID_PREFIX + plan])]
        if not found:
            raise NotFound(f"No project that you may read has a plan {plan}.", Hint("list them", "team runs"))
        if len(names := sorted({hub.project for hub, _ in found})) > 1:
            raise BadInput(f"{plan} is in {' and '.join(names)}.", Hint("pick one", project="NAME"))
        hub, plan = found[0]
        store, dropped = stack.enter_context(reader.excerpt(hub, plan))
        return _detail(Call(store, Caller(hub.role), store.folder, time.time), plan, hub.project, dropped)


def _detail(call: Call, plan: str, project: str, dropped: int) -> RunDetail:
    try:
        shown = plans.show(call, plan)
    except BadInput as error:  # its hints are for a clone
        raise BadInput(error.cause, Hint("list the plans", "team runs")) from None
    steps = [plan, *(step.id for step in shown.steps)]
    points = CheckpointRow.select().where(
        rows.among(CheckpointRow.task, steps), CheckpointRow.type != "checkpoint"
    )
    checks = VerificationRow.select().where(rows.among(VerificationRow.task, steps))
    return RunDetail(
        record=shown,
        project=project,
        agents=tuple(dict.fromkeys(entry.actor for entry in shown.timeline if entry.kind == "held")),
        handoffs=tuple(
            map(task_records.checkpoint_record, call.store.rows(points.order_by(CheckpointRow.born)))
        ),
        verifications=tuple(
            map(task_records.verification_record, call.store.rows(checks.order_by(VerificationRow.born)))
        ),
        dropped=dropped,
    )


def shortened(detail: RunDetail, limit: int) -> RunDetail:
    """With at most `limit` entries of each list."""
    return replace(
        detail,
        record=plans.shortened(detail.record, limit),
        handoffs=detail.handoffs[-limit:],
        verifications=detail.verifications[-limit:],
    )


def retention(where: Address, *, dry_run: bool = False, progress: "Progress | None" = None) -> Retention:
    """The project's period and, with `dry_run`, what is now past it."""
    from waypost.db.hub import retention as stored

    with _connect(*where) as hub:
        days = stored.period(hub)
        return (
            _applied(hub, days, dry_run, progress) if dry_run else Retention(project=hub.project, days=days)
        )


def retain(
    where: Address, days: int | None, *, dry_run: bool = False, progress: "Progress | None" = None
) -> Retention:
    """Set the period, or with None turn retention off, and drop what is past it."""
    from waypost.db.hub import retention as stored

    if days is not None and not 1 <= days <= _MOST_DAYS:
        raise BadInput(f"The period is from 1 to {_MOST_DAYS:,} days, or off.")
    with _connect(*where) as hub:
        if not dry_run:
            stored.set_period(hub, days)
        return _applied(hub, days, dry_run, progress)


def _applied(hub: "Hub", days: int | None, dry_run: bool, progress: "Progress | None") -> Retention:
    from waypost.team.retention import apply

    counts = apply(hub, days, dry_run=dry_run, progress=progress) if days else {}
    by_name = {f"{kind}s": count for kind, count in counts.items()}
    return Retention(project=hub.project, days=days, dry_run=dry_run, **by_name)


def _projects(url: str, project: str | None) -> list[str | None]:
    """With none to read, connecting says why."""
    from waypost.db.hub import connection

    return [project] if project else [*connection.projects(url)] or [None]


def _connect(url: str, project: str | None) -> "Hub":
    from waypost.db.hub import connection
    from waypost.team.runs import PATIENCE_SECONDS

    hub = connection.connect(url, project)
    hub.db.patience = PATIENCE_SECONDS
    return hub

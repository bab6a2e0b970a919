"""The hub's period of retention, and dropping lines that are past it.

A dropped event keeps its row, with no line. Its id then stops a replica from sending it again.
"""

from collections import Counter
from collections.abc import Collection
from datetime import timedelta
from typing import Any

from peewee import fn

from waypost.db.hub import runs
from waypost.db.hub.connection import Hub

KINDS = ("note", "checkpoint", "verification")


def period(hub: Hub) -> int | None:
    """In days, or None when retention is off."""
    project = hub.tables.Project
    days: int | None = project.select(project.retention_days).scalar()
    return days


def set_period(hub: Hub, days: int | None) -> None:
    """Only an admin may."""
    hub.tables.Project.update(retention_days=days).execute()


def quiet_tasks(hub: Hub, days: int) -> list[str]:
    """The tasks that still have history, and of which the hub has received nothing for this long."""
    event = hub.tables.Event
    has_history = fn.bool_or(runs.among(event.kind, KINDS) & _droppable(event))
    found = event.select(event.task).where(event.task.is_null(False)).group_by(event.task)
    return list(found.having(has_history, fn.max(event.received) < _cutoff(days)).scalars())


def drop(hub: Hub, tasks: Collection[str], days: int, *, dry_run: bool) -> Counter[str]:
    """Drop the history of the tasks that are still quiet. Counts the records by kind, and the tasks."""
    event, later = hub.tables.Event, hub.tables.Event.alias()
    # A task may have been reopened since it was chosen.
    stirred = later.select(later.task).where(runs.among(later.task, tasks), later.received >= _cutoff(days))
    is_quiet = event.task.is_null() | event.task.not_in(stirred)
    going = runs.history(hub, tasks, KINDS) & _droppable(event) & is_quiet
    columns = event.kind, event.record, event.task
    query = event.select(*columns) if dry_run else event.update(line=None).returning(*columns)
    rows = list(query.where(going).tuples().execute())
    counts = Counter(kind for kind, _ in {(kind, record) for kind, record, _ in rows})
    return counts + Counter(task=len({task for *_, task in rows if task}))


def _droppable(event: Any) -> Any:
    # A redaction stays, for the replica that has the text and has not yet heard.
    return event.line.is_null(False) & ~event.is_redaction


def _cutoff(days: int) -> Any:
    return fn.now() - timedelta(days=days)

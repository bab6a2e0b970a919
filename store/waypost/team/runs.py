"""Reading plans from a hub with no replica of it. Only their own events are downloaded."""

import tempfile
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

from waypost.db import journal, schema
from waypost.db.events import Event
from waypost.db.hub import runs as queries
from waypost.db.hub.connection import Hub
from waypost.db.merge import merge
from waypost.db.store import Store
from waypost.db.tables import LinkRow, TaskRow
from waypost.errors import BadInput
from waypost.exchange import envelope
from waypost.results.team import Run
from waypost.util.times import to_datetime

Row = dict[str, Any]

PATIENCE_SECONDS = 120.0  # a search of a large journal is silent for a while
# What a step's state and its part in the run are read from.
_KINDS = ("link", "question", "checkpoint", "verification")


def tasks(hub: Hub, ids: Collection[str], *, only_standing: bool = False) -> dict[str, Row]:
    """The tasks' rows, as a replica would have them. With `only_standing`, just the state and the parent."""
    events = defaultdict(list)
    for event in map(Event.decode, _sound(queries.task_lines(hub, ids, only_standing=only_standing))):
        events[event.record].append(event)
    return {task: row for task, own in events.items() if (row := TaskRow.columns(merge(own)))}


def epics(hub: Hub) -> list[Row]:
    """The row of every plan."""
    return [row for row in tasks(hub, queries.epics(hub)).values() if row["type"] == "epic"]


def with_progress(hub: Hub, plans: Collection[Row]) -> Iterator[Run]:
    """The plans with their steps counted."""
    children = defaultdict(list)
    for step in tasks(hub, queries.below(hub, [plan["id"] for plan in plans]), only_standing=True).values():
        children[step["parent"]].append(step)
    for plan in plans:
        steps, pending = dict[str, Row](), [plan["id"]]
        while pending:
            new = {one["id"]: one for one in children[pending.pop()] if one["id"] not in steps}
            steps |= new
            pending += new
        steps.pop(plan["id"], None)  # a merge can make a loop of parents
        yield Run(
            project=hub.project,
            **{name: plan[name] for name in ("id", "title", "status", "workflow")},
            step_count=len(steps),
            closed_count=sum(step["status"] == "closed" for step in steps.values()),
            created_at=to_datetime(plan["created_at"]),
            updated_at=to_datetime(max(one["updated_at"] for one in (plan, *steps.values()))),
        )


@contextmanager
def excerpt(hub: Hub, plan: str) -> Iterator[tuple[Store, int]]:
    """A scratch store with one plan and what it waits on, and how many of its events were dropped."""
    known = {plan} | queries.below(hub, [plan])
    history = queries.history_lines(hub, known, _KINDS)
    with tempfile.TemporaryDirectory(prefix="waypost-run-") as folder:
        schema.create(folder)
        with closing(schema.open_store(folder)) as store:
            journal.receive(store, _sound([*queries.task_lines(hub, known), *history]))
            named = TaskRow.select(TaskRow.parent) | LinkRow.select(LinkRow.target)
            while outside := set(filter(None, store.scalars(named))) - known:
                known |= outside
                journal.receive(store, _sound(queries.task_lines(hub, outside)))
            yield store, history.count(None)


def _sound(lines: Iterable[str | None]) -> Iterator[str]:
    """Those that a replica would take."""
    for line in filter(None, lines):
        with suppress(BadInput):
            envelope.check(line)
            yield line

"""What happened in a period, and the counts of a project."""

from collections.abc import Mapping
from datetime import datetime

from waypost.records import Decision, Page
from waypost.results.inbox import InboxItem
from waypost.util.frozen import Frozen
from waypost.util.intervals import Unit


class Finished(Frozen):
    """A task that was closed. `by` did the work, and is None where an import does not say who."""

    id: str
    title: str
    by: str | None
    closed_at: datetime
    reason: str | None
    plan: str | None  # the nearest epic above it


class AgentShare(Frozen):
    """What one agent or person did in the period. `claims` counts the tasks that they hold now."""

    name: str
    finished: int
    opened: int
    decided: int
    claims: int


class PlanShare(Frozen):
    """The steps of a plan that were finished and opened in the period, and how far it has got in all."""

    id: str
    title: str
    finished: int
    opened: int
    step_count: int
    closed_count: int


class Interval(Frozen):
    """One column of the chart. It starts on a local hour, day, Monday, month or year."""

    start: datetime
    opened: int
    closed: int


class Digest(Frozen):
    """`needs_you`, `stuck` and `unmerged` are as they stand now. The rest is of the period."""

    since: datetime
    until: datetime
    needs_you: Page[InboxItem]
    stuck: Page[InboxItem]
    unmerged: Page[InboxItem]
    finished: Page[Finished]
    decided: Page[Decision]
    by_agent: Page[AgentShare]
    by_plan: Page[PlanShare]
    opened: int
    chart_unit: Unit
    chart: tuple[Interval, ...]


class Stats(Frozen):
    """`by_status` adds up to `total`. `ready` and `blocked` are the lengths of the lists of those names."""

    total: int
    by_status: Mapping[str, int]
    ready: int
    blocked: int
    inbox: int
    decisions: int
    invariants: int
    memories: int
    documents: int

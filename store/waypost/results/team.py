"""What the operations on a team's hub return."""

from datetime import datetime

from waypost.records import Checkpoint, Verification
from waypost.results.plans import PlanDetail
from waypost.util.frozen import Frozen


class Joined(Frozen):
    """The `url` has no password. `created` is false when the project was there already."""

    url: str
    project: str
    created: bool
    sent: int
    received: int


class Left(Frozen):
    """The `unsent` events are still in this store."""

    url: str
    project: str
    unsent: int


class TeamStatus(Frozen):
    """How this store stands to its hub. `access` is admin, writer or reader, and unknown without the hub."""

    joined: bool
    url: str | None = None
    project: str | None = None
    connected: bool = False
    problem: str | None = None
    unsent: int = 0
    skipped: tuple[str, ...] = ()  # a line for each of the latest malformed events on the hub
    role: str | None = None
    access: str | None = None
    retention_days: int | None = None


class Grant(Frozen):
    """What a PostgreSQL role may do in a project."""

    project: str
    role: str
    access: str


class Run(Frozen):
    """A plan on the hub, with its progress."""

    project: str
    id: str
    title: str
    status: str
    workflow: str | None
    step_count: int
    closed_count: int
    created_at: datetime
    updated_at: datetime


class RunDetail(Frozen):
    """`dropped` counts the events of its history that retention has taken."""

    record: PlanDetail
    project: str
    agents: tuple[str, ...]
    handoffs: tuple[Checkpoint, ...]
    verifications: tuple[Verification, ...]
    dropped: int


class Retention(Frozen):
    """`days` is None when it is off. The counts are what was dropped, or in a dry run would be."""

    project: str
    days: int | None
    dry_run: bool = False
    tasks: int = 0
    notes: int = 0
    checkpoints: int = 0
    verifications: int = 0

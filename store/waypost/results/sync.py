"""Where a sync goes, what it did, and what is still unsent."""

from datetime import datetime

from waypost.util.frozen import Frozen


class Destination(Frozen):
    """With `is_new`, this store has never pushed to that address, and a person should be asked first."""

    remote: str | None
    address: str | None
    branch: str
    is_new: bool


class Synced(Frozen):
    """Counts are of events, except `records`: by kind, the records that received events changed."""

    remote: str | None
    branch: str
    received: int
    sent: int
    unsent: int
    records: dict[str, int]
    machines: tuple[str, ...]
    conflicts: int
    damaged: tuple[str, ...]
    hub: str | None = None  # the team's hub, if it and this store now have the same events


class SyncStatus(Frozen):
    """Before the first sync, `synced_at` is None. `remote` is None when the last one was only local."""

    remote: str | None
    synced_at: datetime | None
    unsent: int


class HubState(Frozen):
    """How a store stands with its team's hub. With no connection and no `problem`, it is still connecting."""

    machine: str
    connected: bool
    problem: str | None
    unsent: int

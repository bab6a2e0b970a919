"""Joining with no command, as a container does that has only WAYPOST_TEAM_URL."""

import fcntl
import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from typing import TYPE_CHECKING

from waypost.db import journal, location, membership, schema
from waypost.db.events import random_id
from waypost.db.membership import Membership
from waypost.db.store import Store
from waypost.errors import BadInput, WaypostError

if TYPE_CHECKING:
    from waypost.db.hub.connection import Hub

_UNDER_WAY = "team-joining"
_REPORT_SECONDS = 5.0


def from_environment(
    folder: str, environ: Mapping[str, str], report: Callable[[str], object] | None = None
) -> bool:
    """Make the store and fill it from the hub. Of many callers at once one does it, and the others wait.

    False for a store with events of its own. The variable may have been meant for another project, and what
    is sent cannot be taken back.
    """
    store = Store(folder)
    with store.explaining_failures(), closing(store), _alone(folder):
        if membership.read(folder):
            return True
        marker = os.path.join(folder, _UNDER_WAY)
        if not (store.is_gone() or os.path.exists(marker)):
            with store.reading():
                if journal.last_seq(store):
                    return False
        try:
            with _connected(folder, environ) as hub:
                schema.create(folder)
                open(marker, "w").close()
                _fill(folder, hub, report)
        except WaypostError as error:
            raise type(error)(f"Cannot join the team that {location.TEAM_URL} names. {error.cause}") from None
        # Last, so that no command answers from half of the journal.
        membership.write(folder, Membership(hub.url, hub.project, random_id()))
        os.remove(marker)
    return True


@contextmanager
def _alone(folder: str) -> Iterator[None]:
    """It locks the folder above, since a failure must leave no store behind."""
    os.makedirs(parent := os.path.dirname(folder), exist_ok=True)
    descriptor = os.open(parent, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def _connected(folder: str, environ: Mapping[str, str]) -> "Hub":
    """The project that is named, or the only one, or the one with the name of the checkout."""
    from waypost.db.hub import connection

    url, project = environ[location.TEAM_URL], environ.get(location.TEAM_PROJECT) or None
    if not project and (names := connection.projects(url))[1:]:
        project = location.project_name(folder)
        if project not in names:
            raise BadInput(f"Set {location.TEAM_PROJECT} to one of its projects: {', '.join(names)}.")
    return connection.connect(url, project)


def _fill(folder: str, hub: "Hub", report: Callable[[str], object] | None) -> None:
    from waypost.team import replication

    last = time.monotonic()

    def progress(stage: str, done: int, total: int) -> None:
        nonlocal last
        if report and time.monotonic() - last >= _REPORT_SECONDS:
            last = time.monotonic()
            with suppress(OSError):
                report(f"Joining {hub.project}: {stage.lower()} {done:,} of {total:,} events")

    with closing(schema.open_store(folder)) as store:
        replication.exchange(store, hub, progress)

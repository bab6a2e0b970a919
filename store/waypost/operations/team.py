"""A store's place in a team: joining, leaving, and how its link stands.

The driver is slow to load and may not be installed, so only the functions that connect import it.
"""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from waypost import limits
from waypost.db import location, membership, skew
from waypost.db.call import Call
from waypost.db.events import random_id
from waypost.db.hub import address
from waypost.db.hub.values import READER
from waypost.db.membership import Membership
from waypost.errors import BadInput, Refused, WaypostError
from waypost.hints import Hint
from waypost.results.team import Joined, Left, TeamStatus
from waypost.team import ledger, link
from waypost.util.text import counted

if TYPE_CHECKING:
    from waypost.db.hub.connection import Hub

WAIT_SECONDS = 6.0  # longer than a try at connecting takes, so that the answer names the cause

_LEAVE = Hint("leave that team first", "team leave")


class Reached(NamedTuple):
    """An open project on a hub, and whether it was made just now."""

    hub: "Hub"
    created: bool


def given_url(url: str) -> str:
    """A URL that a caller typed, as it is connected to. One with a password of its own is refused."""
    bare, secrets = address.split(url)
    if secrets and url != os.environ.get(location.TEAM_URL):
        raise BadInput(
            "That URL has a password, which Waypost never stores. Put it in ~/.pgpass (mode 600) or "
            f"PGPASSWORD, and give the URL as {bare}"
        )
    with suppress(BadInput):
        if address.without_password(ambient := os.environ.get(location.TEAM_URL, "")) == bare:
            return ambient
    return bare


def folder_of(cwd: str) -> str:
    """Where the store of `cwd` is, or would be."""
    return location.find(cwd, os.environ.get("WAYPOST_DIR"))[0]


@contextmanager
def reached(cwd: str, url: str, project: str | None, *, create: bool = False) -> Iterator[Reached]:
    """Open the project for `join`, and with `create` make it first. There need be no store yet."""
    limits.filled(url, "URL")
    limits.filled(project, "project")
    url, folder = given_url(url), folder_of(cwd)
    from waypost.db.hub import connection

    member = membership.read(folder)
    if member and member.url == address.without_password(url) and project in (None, member.project):
        found = Reached(connection.connect(url, member.project), False)
    elif not create:
        found = Reached(connection.connect(url, project), False)
    elif member:
        raise _in_another(member)
    else:
        found = _made(url, project or _default_name(folder))
    with found.hub:
        yield found


def _made(url: str, project: str) -> Reached:
    from waypost.db.hub import connection

    if project not in connection.projects(url):
        return Reached(connection.create(url, project), True)
    hub = connection.connect(url, project)
    if not hub.fetch(None, 0).total:  # as a try that was cut short leaves it
        return Reached(hub, False)
    hub.close()
    raise Refused(
        f"The hub already has a project {project}.",
        Hint("share its memory", "team join", hub.url, project=project),
        Hint("make another", project="NAME"),
    )


def _default_name(folder: str) -> str:
    return re.sub(r"[^A-Za-z0-9_.-]+", "-", location.project_name(folder)).strip(".-")[:50] or "project"


def join(call: Call, found: Reached, progress: Callable[[str, int, int], None] | None = None) -> Joined:
    """Make the store a member, take all that it lacks and send all that the hub lacks. A repeat resumes."""
    from waypost.db.hub.errors import HubUnreachable
    from waypost.operations import waking
    from waypost.team import replication

    hub, folder = found.hub, call.store.folder
    member = membership.read(folder)
    if member and (member.url, member.project) != (hub.url, hub.project) and not _has_moved_to(call, hub):
        raise _in_another(member)
    with call.store.explaining_failures():
        membership.write(folder, Membership(hub.url, hub.project, member.store if member else random_id()))
    try:
        transfer = replication.exchange(call.store, hub, progress)
    except HubUnreachable as error:
        raise HubUnreachable(f"{error.cause} What has moved is kept: repeat this to resume.") from None
    waking.wake_due(call)
    link.ensure_relay(folder, is_urgent=True)
    for line in ledger.skipped(call.store):
        call.warn(line)
    if hub.access == READER:
        unsent = ledger.unsent(call.store)
        stays = f", and {counted(unsent, 'event')} of this store's stay here" if unsent else ""
        call.warn(
            f"The role {hub.role} may only read{stays}. To write or claim, ask an admin for writer access."
        )
    return Joined(
        url=hub.url,
        project=hub.project,
        created=found.created,
        sent=transfer.sent,
        received=transfer.received,
    )


def _has_moved_to(call: Call, hub: "Hub") -> bool:
    """Whether it is the journal that this store has been reading, at a new address or under another role."""
    from waypost.db.hub.errors import HubRewound

    with suppress(HubRewound):
        if cursor := ledger.cursor(call.store):
            hub.check(cursor)
            return True
    return False


def _in_another(member: Membership) -> Refused:
    return Refused(f"This store is in the project {member.project} at {member.url}.", _LEAVE)


def leave(call: Call) -> Left:
    """Send what is unsent if the hub answers, then stop sharing. Nothing is deleted, here or there."""
    folder = call.store.folder
    if not (member := membership.read(folder)):
        raise Refused("This store is in no team, so there is nothing to leave.")
    unsent = ledger.unsent(call.store) and link.flush(folder, WAIT_SECONDS)
    with call.store.explaining_failures():
        membership.remove(folder)
    call.store.announce()
    if os.environ.get(location.TEAM_URL):
        call.warn(f"{location.TEAM_URL} is set, so a new or empty store will still join. Unset it.")
    return Left(url=member.url, project=member.project, unsent=unsent)


def status(call: Call) -> TeamStatus:
    """Bring the store level with its hub if that answers, and say how they stand."""
    state = status_of(call.store.folder)
    for wrong in skew.lately(call.store, call.time()):
        call.warn(wrong.sentence())
    return state


def status_of(folder: str) -> TeamStatus:
    """The same with no session. It asks the relay, which may reach a hub that a sandboxed caller cannot."""
    if not (member := membership.read(folder)):
        return TeamStatus(joined=False)
    failure = None
    try:
        link.ask(folder, {"kind": link.FLUSH}, WAIT_SECONDS)
    except WaypostError as error:
        failure = error.message
    said = link.status(folder)
    state = TeamStatus(
        joined=True,
        url=member.url,
        project=member.project,
        connected=said.connected,
        problem=said.problem or (None if said.connected else failure),
        unsent=said.unsent,
        skipped=tuple(said.skipped),
    )
    with suppress(WaypostError):
        if state.connected:
            from waypost.db.hub import connection, retention

            with connection.connect(given_url(member.url), member.project) as hub:
                return replace(state, role=hub.role, access=hub.access, retention_days=retention.period(hub))
    return state

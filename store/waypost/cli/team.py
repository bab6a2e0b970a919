"""Commands on a team's hub."""

import os
from datetime import UTC, datetime

from waypost.cli import options
from waypost.cli.command import Family, argument, command, option
from waypost.cli.door import Door
from waypost.cli.progress import shown_progress
from waypost.errors import BadInput
from waypost.operations import hub, team
from waypost.render import team as rendered
from waypost.session import Session

_project = option("--project", metavar="NAME", help="Which of the hub's projects.")
_url = option("--url", metavar="URL", help="The hub. Default: this store's, or else WAYPOST_TEAM_URL.")


@command("waypost team create postgresql://lead@db.example.com/waypost")
@argument("url")
@option("--project", metavar="NAME", help="Its name on the hub. Default: the repository's.")
def create(door: Door, url: str, project: str | None) -> None:
    """Make this project on a PostgreSQL database, and send it this store. Repeat it to resume."""
    _enter(door, url, project, create=True)


@command("waypost team join postgresql://builder@db.example.com/waypost --project shop")
@argument("url")
@_project
def join(door: Door, url: str, project: str | None) -> None:
    """Fill this clone from the hub, and send what the hub lacks. Repeat it to resume."""
    _enter(door, url, project, create=False)


def _enter(door: Door, url: str, project: str | None, *, create: bool) -> None:
    with team.reached(os.getcwd(), url, project, create=create) as found:
        # Only now, so that a mistake leaves no store behind. The URL that was typed beats the variable's.
        door.session = Session.create(name=door.name, environ={**os.environ, "WAYPOST_TEAM_URL": ""})
        with shown_progress() as show:
            done = door.run(team.join, found, show)
    door.say(done, rendered.arrival(done))


@command("waypost team status")
def status(door: Door) -> None:
    """Show this store's hub, whether it answers, and what is unsent."""
    state = door.run(team.status)
    door.say(state, rendered.status(state))


@command("waypost team leave")
def leave(door: Door) -> None:
    """Send what is unsent, then stop sharing. The store and the hub keep what they have."""
    done = door.run(team.leave)
    door.say(done, rendered.departure(done))


@command("waypost team grant builder writer", "waypost team grant builder none")
@argument("role")
@argument("access", choices=hub.ACCESS, metavar="ACCESS")
@_url
@_project
def grant(door: Door, role: str, access: str, url: str | None, project: str | None) -> None:
    """Make a PostgreSQL role an admin, a writer or a reader of the project, or with `none` shut it out."""
    hub.require_person(door.name)
    given = hub.grant(hub.address(os.getcwd(), url, project), role, access)
    door.say(given, rendered.grant(given))


@command("waypost team runs", "waypost team runs wp-7k2m9qd4xe --url postgresql://db.example.com/waypost")
@argument("run_id", metavar="[ID]", required=False)
@_url
@option("--project", metavar="NAME", help="Only this project. Default: all that you may read.")
@options.limit
def runs(door: Door, run_id: str | None, url: str | None, project: str | None, limit: int) -> None:
    """List the plans of every project on the hub, or show how one ran. It needs no clone."""
    url = hub.address(os.getcwd(), url, None).url
    if run_id is None:
        page = hub.runs(url, project, limit)
        door.say(page, lambda: rendered.runs(page))
        return
    detail = hub.run(url, project, run_id)
    door.say(hub.shortened(detail, limit), lambda: rendered.run(detail, datetime.now(UTC), limit))


@command("waypost team retention 90 --dry-run", "waypost team retention 90", "waypost team retention off")
@argument("period", metavar="[DAYS|off]", required=False)
@option("--dry-run", is_flag=True, help="Count what would be dropped, and change nothing.")
@_url
@_project
def retention(door: Door, period: str | None, dry_run: bool, url: str | None, project: str | None) -> None:
    """Show or set how long the hub keeps the notes, checkpoints and checks of finished work.

    Setting it drops what is past the period, on the hub only.
    """
    days = None if period in (None, "off") else _days(period or "")
    if period is not None and not dry_run:
        hub.require_person(door.name)
    address = hub.address(os.getcwd(), url, project)
    with shown_progress() as show:
        if period is None:
            state = hub.retention(address, dry_run=dry_run, progress=show)
        else:
            state = hub.retain(address, days, dry_run=dry_run, progress=show)
    door.say(state, rendered.retention(state, was_applied=period is not None))


def _days(period: str) -> int:
    digits = period.removesuffix("d")
    if not (digits.isascii() and digits.isdigit() and len(digits) < 10):
        raise BadInput(f"{period[:60]!r} is not a period. Give a number of days, or off.")
    return int(digits)


team_ = Family(
    "team",
    "Share this project live between machines, through PostgreSQL.",
    *(create, join, status, leave, grant, runs, retention),
)

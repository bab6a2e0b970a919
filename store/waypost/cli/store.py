"""Commands that make, configure and look after the store. Restore and doctor work when it will not open."""

import os

from waypost.cli.command import Family, argument, command, option
from waypost.cli.door import Door, write
from waypost.cli.progress import logged_progress
from waypost.errors import BadInput, Refused, WaypostError
from waypost.operations import backups, pruning, settings
from waypost.operations.doctor import Check, examine, surroundings, team_link
from waypost.operations.doctor import fix as repair
from waypost.render import reports
from waypost.render.data import to_json
from waypost.render.layout import lines
from waypost.render.paint import faint
from waypost.session import Session
from waypost.util.text import counted

_FIRST_TASK = "`waypost create TITLE`"
_AFTER_CLONING = "`waypost ready`"
_NOTHING_FOUND = "To connect an agent host later, run `waypost setup HOST`."
_MOST_LISTED = 10


@command("waypost init")
def init(door: Door) -> None:
    """Start using Waypost in this project.

    It makes the store, and fills it from the sync branch if there is one. Safe to repeat.
    The first time, it lists the agent hosts and the imports that it finds. If you typed it yourself,
    a key accepts each one. In a script it asks nothing.
    """
    from waypost.cli import first_run
    from waypost.operations import sync
    from waypost.operations.first_run import offers as find_offers

    created = Session.make_store()
    folder = str(door.session.folder)
    with logged_progress() as show:
        found = door.run(sync.pick_up, lambda count: show("Received", count, 0))
    offers = door.run(find_offers) if created else ()
    asks = bool(offers) and first_run.has_person(door)
    closing = (
        created and f"Next: {_AFTER_CLONING if found else _FIRST_TASK}, or `waypost` for the workstation."
    )
    text = lines(
        f"Made the store in {folder}." if created else f"The store is already in {folder}.",
        found and reports.received(found),
        offers and first_run.introduction(offers, numbered=asks),
        created and not (offers or found) and _NOTHING_FOUND,
        not asks and closing,
    )
    listed = [{"title": one.title, "command": first_run.command_for(one)} for one in offers]
    received = found.received if found else 0
    door.say({"path": folder, "created": created, "received": received, "offers": listed}, text)
    if asks:
        first_run.ask(door, offers)
        write(f"\n{closing}")


@command("waypost config get lease_minutes")
@argument("key")
def get(door: Door, key: str) -> None:
    """Print one setting."""
    value = door.run(settings.get, key)
    door.say({"key": key, "value": value}, value if isinstance(value, str) else to_json(value), bare=True)


@command("waypost config set lease_minutes 45")
@argument("key")
@argument("value")
def set_(door: Door, key: str, value: str) -> None:
    """Change one setting, on this machine only."""
    checked = door.run(settings.change, key, value)
    door.say({"key": key, "value": checked}, f"{key} = {to_json(checked)}")


@command("waypost config list")
def list_(door: Door) -> None:
    """List the settings and what they mean."""
    items = [
        {"key": key, "value": value, "meaning": settings.SETTINGS[key].meaning}
        for key, value in door.run(settings.everything).items()
    ]
    text = "\n".join(
        f"{one['key']} = {to_json(one['value'])}  {faint('# ' + one['meaning'])}" for one in items
    )
    door.say({"items": items, "total": len(items)}, text)


config = Family("config", "Read and change settings.", list_, get, set_)


@command("waypost backup", "waypost backup ~/shop-memory.db", "waypost backup --prune")
@argument("path", required=False)
@option(
    "--prune",
    is_flag=True,
    help=f"Instead, remove automatic backups over {pruning.KEEP_DAYS} days old. Yours are never removed.",
)
def backup(door: Door, path: str | None, prune: bool) -> None:
    """Copy the store to PATH or its backups folder, while agents keep working."""
    if prune:
        if path is not None:
            raise BadInput("--prune takes no PATH: it looks only in the store's backups folder.")
        gone = pruning.prune(backups.store_folder(os.getcwd()))
        text = lines(*(f"Removed {_row(one)}" for one in gone))
        door.say(
            {"items": gone, "total": len(gone)},
            text or f"No automatic backup is over {pruning.KEEP_DAYS} days old.",
        )
        return
    made = door.run(backups.back_up, path)
    door.say(made, f"Backed up to {made.path}")


@command("waypost restore", "waypost restore ~/shop-memory.db")
@argument("path", required=False)
def restore(door: Door, path: str | None) -> None:
    """Put a backup in the store's place. Without PATH, list the backups.

    What it replaces is backed up first. Agents and the workstation can stay open.
    """
    folder = backups.store_folder(os.getcwd(), must_exist=path is None)
    if path is None:
        found = backups.listed(folder)
        door.say({"items": found, "total": len(found)}, _listing(found))
        return
    done = backups.restore(folder, path)
    kept = "The damaged file is kept as" if done.was_damaged else "What it replaced is in"
    text = lines(
        f"Restored {counted(done.events, 'event')} from {done.path}",
        done.previous and f"{kept} {done.previous}",
        done.team
        and f"The hub brings back whatever {done.team} has had since. A restore undoes nothing there.",
        "If you sync, the next `waypost sync` brings back whatever was synced after this backup.",
    )
    door.say(done, text)


@command("waypost doctor", "waypost doctor --fix")
@option("--fix", is_flag=True, help="First rebuild the tables and the search index from the journal.")
def doctor(door: Door, fix: bool) -> int:
    """Check the store and the hosts' set-up. Exits 3 if something is broken."""
    folder = backups.store_folder(os.getcwd())
    with logged_progress() as show:
        repairs = [repair(folder, lambda count: show("Rebuilt", count, 0))] if fix else []
    checks = [*repairs, *examine(folder), *_merges(door), *surroundings(folder, os.getcwd())]
    checks += [*team_link(folder), *_hosts()]
    works = all(one.state != "broken" for one in checks)
    door.say(
        {"path": folder, "ok": works, "findings": checks},
        lines(*(reports.finding(one.state, one.message) for one in checks)),
    )
    return 0 if works else Refused.exit_code


def _listing(found: list[backups.Backup]) -> str:
    if not found:
        return (
            "There are no backups here. Give the PATH of one kept elsewhere. To start again from the sync "
            "branch, move the store's folder away and run `waypost init`."
        )
    return lines(
        *map(_row, found[:_MOST_LISTED]),
        len(found) > _MOST_LISTED and f"{len(found) - _MOST_LISTED} older: --json lists all.",
        "Put one back with `waypost restore NAME`.",
    )


def _row(one: backups.Backup) -> str:
    return f"{os.path.basename(one.path)}  {one.made_at.astimezone():%F %R}  {one.bytes // 1000:,} kB"


def _merges(door: Door) -> list[Check]:
    from waypost.operations import merges

    try:
        said = door.run(merges.recover) if merges.is_unfinished(os.getcwd()) else None
    except WaypostError as error:
        return [Check(subject="merge", state="broken", message=error.message)]
    return [Check(subject="merge", state="ok", message=said)] if said else []


def _hosts() -> list[Check]:
    from waypost.hosts.setup.check import installed_findings

    try:
        found = installed_findings(os.getcwd())
    except WaypostError as error:
        return [Check(subject="hosts", state="todo", message=f"Hosts were not checked. {error.message}")]
    checks = []
    for host in dict.fromkeys(one.host for one in found):
        checks += [
            Check(subject=host, state=one.state, message=f"{host}: {one.message}")
            for one in found
            if one.host == host and one.state != "ok"
        ] or [Check(subject=host, state="ok", message=f"{host}: set up and working.")]
    return checks

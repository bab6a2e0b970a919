"""Commands that look after the store. Two of them must work when it will not open."""

import os

import click

from waypost.cli.command import command
from waypost.cli.door import Door
from waypost.cli.progress import logged_progress
from waypost.errors import NoStore, Refused, WaypostError
from waypost.render import findings
from waypost.render.layout import lines
from waypost.upkeep import backups, locating, repair
from waypost.upkeep.doctor import Check, examine
from waypost.util.text import counted

_MOST_LISTED = 10


@command("waypost backup", "waypost backup ~/shop-memory.db")
@click.argument("path", required=False)
def backup(door: Door, path: str | None) -> None:
    """Copy the store to PATH or its backups folder, while agents keep working."""
    made = door.run(backups.back_up, path)
    door.say(made, f"Backed up to {made.path}")


@command("waypost restore", "waypost restore ~/shop-memory.db")
@click.argument("path", required=False)
def restore(door: Door, path: str | None) -> None:
    """Put a backup in the store's place. Without PATH, list the backups.

    What it replaces is backed up first. Agents and the workstation can stay open.
    """
    folder = locating.store_folder(os.getcwd(), must_exist=path is None)
    if path is None:
        found = backups.listed(folder)
        door.say({"items": found, "total": len(found)}, _listing(found))
        return
    done = backups.restore(folder, path)
    kept = "The damaged file is kept as" if done.was_damaged else "What it replaced is in"
    text = lines(
        f"Restored {counted(done.events, 'event')} from {done.path}",
        done.previous and f"{kept} {done.previous}",
        "If you sync, the next `waypost sync` brings back whatever was synced after this backup.",
    )
    door.say(done, text)


@command("waypost doctor", "waypost doctor --fix")
@click.option("--fix", is_flag=True, help="First rebuild the tables and the search index from the journal.")
def doctor(door: Door, fix: bool) -> int:
    """Check the store and the hosts' set-up. Exits 3 if something is broken."""
    folder = locating.store_folder(os.getcwd())
    repairs = [_repair(folder)] if fix else []
    checks = [*repairs, *examine(folder), *_hosts()]
    works = all(one.state != "broken" for one in checks)
    door.say(
        {"path": folder, "ok": works, "findings": checks},
        lines(*(findings.line(one.state, one.message) for one in checks)),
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


def _repair(folder: str) -> Check:
    try:
        with logged_progress() as show:
            aside = repair.fix(folder, lambda count: show("Rebuilt", count, 0))
    except NoStore:
        return Check(subject="fix", state="broken", message="There is no journal to rebuild from.")
    except WaypostError as error:
        return Check(subject="fix", state="broken", message=error.message)
    kept = f" The damaged file is kept as {aside}" if aside else ""
    return Check(subject="fix", state="ok", message=f"Rebuilt from the journal.{kept}")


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

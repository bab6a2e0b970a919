"""`python -m tests.promises.release FOLDER` keeps what this release promises, in `releases/VERSION`.

That is a store, its sync branch, a dump of its team's hub, the hosts' settings and the contract.
Run it once for each release. What it has written is never changed.
The work is done in the new FOLDER, whose path ends up in the store: choose one like /example.
"""

import getpass
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import chdir, closing
from pathlib import Path

import click

from tests.promises import contract, host_settings, tour
from tests.support import git, isolate, repository, waypost
from waypost import __version__
from waypost.db import journal
from waypost.db.tables import RECORD_TABLES
from waypost.render.data import to_json
from waypost.session import Session, reading
from waypost.system import postgres
from waypost.views import detail

RELEASES = Path(__file__).with_name("releases")
_MACHINE = "laptop"
# Lines of a dump that only psql, or only a server as new as the one dumped, would take.
_OF_ONE_SERVER = re.compile(r"^(\\(un)?restrict|SET transaction_timeout|-- Dumped) .*\n", re.MULTILINE)
_PASSING = (
    *("summary", "why_not_ready"),  # wording, which may improve
    *("unheard_by", "stale", "stale_commits", "last_seen", "expires_at", "ready", "reserved_for"),
    *("freshness", "commits_since"),  # of a check, which depend on the repository
    "doing",  # what the hooks see, which stays on their machine
)


@reading
def shown(call):
    """Each record as `show --json` gives it; or its history, where `show` has no page for it."""
    records = {}
    for kind, table in RECORD_TABLES.items():
        for row in call.store.rows(table.select().order_by(table.id)):
            if kind == "link" or (kind == "memory" and row.withdrawn):
                found = {"events": sorted(event.id for event in journal.events_of(call.store, kind, row.id))}
            else:
                found = json.loads(to_json(detail.show(call, row.id, kind)))
            records[f"{kind} {row.id}"] = _lasting(found)
    return records


def _lasting(value):
    """Without wording, which may improve, and without what depends on the clock or the machine."""
    if isinstance(value, list):
        return [_lasting(item) for item in value]
    if not isinstance(value, dict):
        return value
    passing = (*_PASSING, "state") if "holder" in value else _PASSING  # a claim's state is its lease's
    return {key: _lasting(item) for key, item in value.items() if key not in passing}


def leaves(value, path=""):
    """Each value with its path, so that a failed comparison names the one that differs."""
    if value and isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, f"{path}/{key}")
    else:
        yield path, value


def keep(folder, scratch):
    """Write the release's files into the new `folder`."""
    private = _names_of_this_machine()
    isolate(scratch)
    os.environ["WAYPOST_MACHINE"] = _MACHINE
    repo = repository(scratch / "shop")
    tour.take(repo)
    folder.mkdir()
    (folder / "hub.sql").write_text(_hub(repo))
    assert waypost("sync", cwd=repo).returncode == 0
    git(scratch, "clone", "--branch", "waypost", "remote.git", "branch")
    shutil.copytree(scratch / "branch", folder / "branch", ignore=shutil.ignore_patterns(".git"))
    with Session.open(repo) as session:
        records = session.run(shown)
        lines = (f"{json.dumps(name)}: {json.dumps(record)}" for name, record in records.items())
        (folder / "records.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
        with closing(sqlite3.connect(session.folder / "waypost.db")) as database:
            database.execute("VACUUM INTO ?", [str(folder / "waypost.db")])
    with closing(sqlite3.connect(folder / "waypost.db")) as database:
        database.execute("PRAGMA journal_mode = WAL")
    with chdir(project := repository(scratch / "project")):
        put_store(folder, project)
        settings = host_settings.capture(project, tour.Tour())
    (folder / "hosts.json").write_text(json.dumps(settings, indent=1) + "\n")
    _refuse_any_of(private, folder)
    shutil.copy(contract.FILE, folder)


def put_store(release, repo):
    """Make the release's store the repository's."""
    (repo / ".git/waypost").mkdir()
    shutil.copy(release / "waypost.db", repo / ".git/waypost")


def _hub(repo):
    """Share the store with a team, work there, and leave. Returns the hub as plain SQL."""
    run = tour.Tour()
    with postgres.throwaway() as server, chdir(repo):
        run(f"team create {server.url()}")
        task = run.id("create 'Share the work'")
        run(f"claim {task} --as amber")
        run(f"handoff {task} --done Half --next Rest --as amber")
        run(f"claim {task} --as birch")
        assert run("team status")["unsent"] == 0
        command = [server.programs / "pg_dump", "--no-owner", "--inserts", server.url()]
        dump = subprocess.check_output(command, text=True)
        run("team leave")
    return _OF_ONE_SERVER.sub("", dump)


def _names_of_this_machine():
    names = {os.uname().nodename.partition(".")[0], getpass.getuser()} - {_MACHINE, "dev"}
    folders = {
        Path.home(),
        Path(sys.prefix),
        Path(sys.base_prefix),
        RELEASES.parents[2],
        tempfile.gettempdir(),
    }
    return names | set(map(str, folders))


def _refuse_any_of(names, folder):
    pattern = re.compile(rf"(?<![\w-])({'|'.join(map(re.escape, names))})(?![\w-])")
    for path in filter(Path.is_file, sorted(folder.rglob("*"))):
        if path.suffix == ".db":
            with closing(sqlite3.connect(path)) as database:
                text = "\n".join(database.iterdump())
        else:
            text = path.read_text()
        if found := pattern.search(text):
            near = text[max(found.start() - 60, 0) : found.end() + 60]
            raise click.ClickException(f"{path.name} names {found[0]}, which is of this machine: {near!r}")


@click.command()
@click.argument("folder", type=click.Path(path_type=Path, resolve_path=True))
def main(folder):
    if "dev" in __version__ or (RELEASES / __version__).exists():
        raise click.ClickException(f"{__version__} is no new release. Set the version first.")
    folder.mkdir()
    try:
        keep(folder / "kept", folder)
        shutil.copytree(folder / "kept", RELEASES / __version__)
    finally:
        shutil.rmtree(folder)


if __name__ == "__main__":
    main()

"""`python -m tests.promises.release FOLDER` keeps a store and a sync branch as this version writes them.

Run it once for each version that changes a format. What it has written is never changed.
The work is done in the new FOLDER, whose path ends up in the store: choose one like /example.
"""

import json
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import click

from tests.promises import tour
from tests.support import git, isolate, repository, waypost
from waypost import __version__
from waypost.db import journal
from waypost.db.tables import RECORD_TABLES
from waypost.render.data import to_json
from waypost.session import Session, reading
from waypost.views import detail

RELEASES = Path(__file__).with_name("releases")
_PASSING = (
    *("summary", "why_not_ready"),  # wording, which may improve
    *("unheard_by", "stale", "stale_commits", "last_seen", "expires_at", "ready", "reserved_for"),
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


def keep(folder, scratch):
    isolate(scratch)
    os.environ["WAYPOST_MACHINE"] = "laptop"
    repo = repository(scratch / "shop")
    tour.take(repo)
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


@click.command()
@click.argument("folder", type=click.Path(path_type=Path, resolve_path=True))
def main(folder):
    if (RELEASES / __version__).exists():
        raise click.ClickException(f"{__version__} is kept already. Raise the version first.")
    folder.mkdir()
    try:
        keep(RELEASES / __version__, folder)
    finally:
        shutil.rmtree(folder)


if __name__ == "__main__":
    main()

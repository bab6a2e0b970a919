"""Old automatic backups can be pruned, and the person's own never are."""

import json
import subprocess

from tests.support import WAYPOST
from waypost.db import schema

OLD = ("schema-1-00aa.db", "before-restore-00aa.db", "damaged-00aa.db.bad", "damaged-00aa.db.bad-wal")


def run(*words, code=0):
    done = subprocess.run([WAYPOST, *words], capture_output=True, text=True, check=False)
    assert done.returncode == code, done.stderr
    return done.stdout


def test_only_old_automatic_backups_are_pruned(person):
    folder = person.folder / "backups"
    folder.mkdir(exist_ok=True)
    old, recent = {f"20200101T000000Z-{name}" for name in OLD}, schema.backup_name("before-restore")
    own = {"20200101T000000Z-manual-00aa.db", "before-restore.db", "20200101T000000Z-schema-1-00aa.db.mine"}
    for name in (*old, *own, recent):
        with (folder / name).open("wb") as file:
            file.truncate(30_000_000)
    assert "backup --prune" in run("doctor")
    run("backup", "--prune", "mine.db", code=2)
    said = run("backup", "--prune")
    assert all(name in said for name in old)
    assert {one.name for one in folder.iterdir()} == {*own, recent}
    assert "--prune" not in run("doctor")
    assert json.loads(run("backup", "--prune", "--json"))["total"] == 0

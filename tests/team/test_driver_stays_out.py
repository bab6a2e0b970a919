"""Peewee loads psycopg whenever it is installed. No everyday process may pay for that."""

import json
import subprocess
import sys

import pytest

from tests.benchmarks.commands import IMPORT_PEEWEE
from tests.support import waypost


def python(script, *arguments):
    done = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("command", ["ready", "hook start --host claude", "mcp"])
def test_no_door_loads_the_driver(person, repo, command):
    given = json.dumps({"session_id": "s", "cwd": str(repo)}) if "hook" in command else ""
    done = waypost(*command.split(), env={"PYTHONPROFILEIMPORTTIME": "1"}, input=given)
    assert done.returncode == 0
    assert " peewee\n" in done.stderr
    assert "psycopg.errors" not in done.stderr


def test_the_benchmarks_baseline_does_not_load_it():
    python(f"{IMPORT_PEEWEE}; assert peewee.psycopg is None")


def test_a_program_gets_it_only_when_it_uses_postgresql_itself(person, hub_url):
    script = """if True:
        import sys, waypost
        for name in waypost.__all__:
            getattr(waypost, name)
        with waypost.Agent("amber") as amber:
            amber.create("A task")
        assert "psycopg" not in sys.modules

        import peewee
        from playhouse.pool import PooledPostgresqlDatabase
        from playhouse.postgres_ext import BinaryJSONField
        db = PooledPostgresqlDatabase(sys.argv[1])
        class Row(db.Model):
            data, more, blob = peewee.JSONField(), BinaryJSONField(dumps=str), peewee.BlobField()
        Row.create_table()
        with db.atomic():
            Row.create(data={"a": 1}, more=[2], blob=b"x")
        assert list(Row.select(Row.data, Row.more).tuples()) == [({"a": 1}, [2])]
        assert db.is_connection_usable()
        try:
            Row.create(id=1, data={}, more=[], blob=b"")
        except peewee.IntegrityError:
            db.close()
        assert db.is_closed()
    """
    python(script, hub_url)

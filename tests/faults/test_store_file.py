"""A database that is damaged, newer than this Waypost, deleted or restored."""

import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.faults.doors import Mcp, cli, hook, refusal, titles
from tests.support import waypost_json
from tests.terminal import Terminal
from waypost.operations import tasks


@pytest.fixture
def backup(person, task, tmp_path):
    person.close()
    return waypost_json("backup", tmp_path / "kept.db")["path"]


def truncate(path):
    os.truncate(path, path.stat().st_size // 2)


def scribble(path):
    data = path.read_bytes()
    path.write_bytes(data[:4096] + b"\xa5" * (len(data) - 4096))


def upgrade(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version = 99")


@pytest.mark.parametrize(
    ("spoil", "advice"),
    [(truncate, "`waypost doctor`"), (scribble, "`waypost doctor`"), (upgrade, "Upgrade Waypost")],
)
def test_a_store_that_cannot_be_read_is_named_and_left_as_it_is(person, backup, spoil, advice):
    database = person.folder / "waypost.db"
    spoil(database)
    before = database.read_bytes()
    assert advice in refusal("create", "Lost")
    assert advice in hook("start").stdout
    assert advice in hook("tool").stderr
    with Terminal() as app:
        app.sees(advice)
        assert app.wait() == 1
    assert database.read_bytes() == before
    if spoil is not upgrade:
        assert "`waypost restore`" in cli("doctor").stdout
        assert cli("restore", backup).returncode == 0
        assert titles() == ["Ship"]


def test_the_open_app_and_server_follow_a_restore_a_deletion_damage_and_an_upgrade(person, backup):
    database = person.folder / "waypost.db"
    with Terminal() as app, Mcp() as mcp:

        def both_say(advice):
            assert advice in mcp("create", title="Lost", fails=True)
            app.sees(advice)

        def restore_and_write(title):
            assert cli("restore", backup).returncode == 0
            app.forget()
            mcp("create", title=title)
            app.sees(title)
            app.sees("Ready 2")

        app.sees("Ship")
        mcp("create", title="Undone")
        mcp("create", title="Undone too")
        app.sees("Ready 3")
        restore_and_write("After a restore")

        shutil.rmtree(person.folder)
        both_say("`waypost ")
        app.sees("`waypost restore")
        assert not person.folder.exists()
        assert cli("restore", backup).returncode == 0
        mcp("create", title="After a deletion")
        app.sees("After a deletion")

        with closing(sqlite3.connect(database)) as connection:
            connection.execute("DROP TABLE tasks")
        both_say("`waypost doctor`")
        assert cli("doctor", "--fix").returncode == 0
        person.run(tasks.create, "After a repair")
        app.sees("After a repair")
        assert titles() == ["After a deletion", "After a repair", "Ship"]

        upgrade(database)
        both_say("Upgrade Waypost")
        app.type("q")
        assert app.wait() == 0

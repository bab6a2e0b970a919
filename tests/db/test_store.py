"""Versions, migrations, the write lock and failures of the disk."""

import os
import shutil
import sqlite3
import threading
from contextlib import closing

import pytest

from tests.db.clones import foreign_line
from tests.promises.release import RELEASES
from tests.support import git
from waypost.db import journal, schema
from waypost.db.lock import WriteLock
from waypost.errors import StoreBusy, StoreError
from waypost.operations import claims, tasks
from waypost.session import Session
from waypost.views import listing
from waypost.work import lookup

STEPS = tuple(schema.MIGRATIONS)


def query(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


def add_column(store):
    store.sql("ALTER TABLE agents ADD COLUMN mood TEXT")


@pytest.fixture
def database(person):
    person.run(tasks.create, "Login")
    person.close()
    return person.folder / "waypost.db"


def test_a_newer_schema_is_refused_untouched(database):
    query(database, "PRAGMA user_version = 99")
    before = database.read_bytes()
    for attempt in (Session.open, Session.create):
        with pytest.raises(StoreError, match=r"newer Waypost.*Upgrade"):
            attempt(name="amber")
    assert database.read_bytes() == before


def test_a_session_that_was_open_during_an_upgrade_stops(person, database):
    person.run(listing.count, "all")
    query(database, "PRAGMA user_version = 99")
    with pytest.raises(StoreError, match="newer Waypost"):
        person.run(tasks.create, "In the old shape")
    assert query(database, "SELECT count(*) FROM events") == [(1,)]


def test_a_migration_backs_up_first_and_keeps_events_and_leases(agent, database, monkeypatch):
    amber = agent("amber")
    task = amber.run(claims.claim_next).id
    events = query(database, "SELECT * FROM events")
    monkeypatch.setattr(schema, "MIGRATIONS", [*STEPS, add_column])
    for _ in range(2):
        with Session.open() as upgraded:
            assert upgraded.run(lookup.task, task).claim.state == "working"
    (backup,) = (database.parent / "backups").glob("*.db")
    assert [query(path, "PRAGMA user_version") for path in (backup, database)] == [
        [(len(STEPS) + 1,)],
        [(len(STEPS) + 2,)],
    ]
    assert query(backup, "SELECT * FROM events") == query(database, "SELECT * FROM events") == events


def test_an_upgrade_applies_the_events_that_were_kept_unread(person, database, monkeypatch):
    line = foreign_line("task", "wp-later", {"title": "From format 2"}, v=2)
    person.run(lambda call: journal.receive(call.store, [line]))
    assert person.run(listing.count, "ready") == 1
    monkeypatch.setattr(schema, "MIGRATIONS", [*STEPS, add_column])
    monkeypatch.setattr("waypost.db.merge.FORMAT", 2)
    with Session.open() as upgraded:
        assert upgraded.run(lookup.task, "wp-later").ready


def test_a_failed_migration_changes_nothing(database, monkeypatch):
    monkeypatch.setattr(schema, "MIGRATIONS", [*STEPS, add_column, add_column])
    with pytest.raises(StoreError, match="duplicate column"):
        Session.open()
    monkeypatch.setattr(schema, "MIGRATIONS", [*STEPS, add_column])
    with Session.open() as upgraded:
        assert upgraded.run(listing.count, "ready") == 1


@pytest.mark.parametrize("content", [b"", b"not SQLite " * 500], ids=["empty", "garbage"])
def test_a_damaged_store_is_reported_and_never_replaced(database, content):
    database.write_bytes(content)
    with pytest.raises(StoreError, match=r"damaged.*waypost doctor"):
        Session.create()
    assert database.read_bytes() == content


def test_a_full_disk_is_named_and_nothing_is_half_written(person):
    person.run(lambda call: call.store.sql("PRAGMA max_page_count = 1").fetchone())
    with pytest.raises(StoreError, match="is full; nothing was written"):
        person.run(tasks.create, "Big", description="x" * 100_000)
    assert person.run(listing.count, "all") == 0
    assert person.run(tasks.create, "Small").ready


def test_a_stuck_writer_is_named_and_stops_no_reader(person, agent, monkeypatch):
    monkeypatch.setattr("waypost.db.store.PATIENCE_SECONDS", 0.05)
    monkeypatch.setattr("waypost.db.leases.RENEWAL_PATIENCE_SECONDS", 0.05)
    amber = agent("amber")
    with WriteLock(str(person.folder), 1):
        with pytest.raises(StoreBusy, match=f"Process {os.getpid()} "):
            amber.run(tasks.create, "Too soon")
        assert amber.run(listing.count, "all") == 0
    # The waiters that gave up must not keep the lock once they get it.
    assert person.run(tasks.create, "In time").ready


def test_only_a_commit_wakes_watchers(person, agent):
    person.changed_file.unlink()
    version = person.data_version()
    person.run(listing.page, "ready")
    assert not person.changed_file.exists()
    agent("amber").run(tasks.create, "Login")
    assert person.changed_file.exists()
    assert person.data_version() != version


def test_threads_writing_two_stores_never_mix_them(person, tmp_path):
    git(tmp_path, "init", "other")
    other = Session.create(tmp_path / "other")

    def write(session):
        with session:
            for _ in range(10):
                session.run(tasks.create, session.project)

    threads = [threading.Thread(target=write, args=[session]) for session in (person, other) * 2]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    with other:
        for session in (person, other):
            assert [task.title for task in session.run(listing.page, "all").items] == [session.project] * 20


def test_the_first_schema_migrates_to_the_tables_of_a_new_store(database):
    def layout():
        columns = "SELECT t.name, c.name, c.type FROM sqlite_master t, pragma_table_info(t.name) c"
        return {*query(database, columns), *query(database, "SELECT type, name FROM sqlite_master")}

    new = layout()
    shutil.copy(RELEASES / "0.1.0/waypost.db", database)
    query(database, "ALTER TABLE agents DROP COLUMN hooked")
    Session.open().close()
    assert layout() == new

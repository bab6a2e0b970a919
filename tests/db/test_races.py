"""Ten real processes at one store."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from waypost.operations import claims, tasks
from waypost.session import Session
from waypost.views import detail, history, listing

TEN = [f"agent-{number}" for number in range(10)]
ten_names_and_one = pytest.mark.parametrize("names", [TEN, ["amber"] * 10], ids=["ten names", "one name"])


def race(job, names):
    command = [sys.executable, Path(__file__).with_name("racer.py"), job, *names]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
    return sorted(json.loads(done.stdout))


@ten_names_and_one
def test_one_ready_task_has_one_winner(person, names):
    task = person.run(tasks.create, "Login").id
    assert race("claim", names) == ["not_found"] * 9 + [task]
    assert [change.action for change in person.run(history.history, task).items] == ["claim", "create"]


@ten_names_and_one
def test_ten_ready_tasks_go_to_one_process_each(person, names):
    ready = [person.run(tasks.create, name).id for name in TEN]
    assert race("claim", names) == sorted(ready)


def test_a_lapsed_claim_has_one_taker(person, agent, clock):
    clock.advance(hours=-1)
    task = person.run(tasks.create, "Login").id
    agent("amber").run(claims.claim, task)
    assert race("claim", TEN) == ["not_found"] * 9 + [task]


def test_a_missing_store_is_made_once(repo):
    assert race("create", TEN) == [False] * 9 + [True]
    with Session.open() as session:
        assert session.run(listing.count, "ready") == 10


def test_an_old_store_is_migrated_once(person):
    assert race("migrate", TEN) == TEN
    assert len(list((person.folder / "backups").glob("*.db"))) == 1


def test_every_note_and_label_on_one_task_is_kept(person):
    task = person.run(tasks.create, "Login").id
    assert race("note", TEN) == TEN
    shown = person.run(detail.show, task)
    assert sorted(note.author for note in shown.notes) == sorted(shown.record.labels) == TEN


def test_each_host_session_gets_one_name_of_its_own(person):
    names = race("introduce", TEN[:5] * 2)
    assert [names.count(name) for name in set(names)] == [2] * 5


def test_a_writer_that_is_killed_leaves_no_lock_and_no_half_write(person):
    assert race("die", ["amber", "birch"]) == []
    person.run(tasks.create, "Login")
    assert [task.title for task in person.run(listing.page, "all").items] == ["Login"]

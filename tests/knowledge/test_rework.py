"""Overruling a decision lists the work that was done under it."""

import shlex

import pytest

from tests.support import commit, waypost, waypost_json
from waypost.errors import Refused
from waypost.operations import (
    briefing,
    claims,
    hooks,
    knowledge,
    queries,
    status,
    supervision,
    tasks,
    verdicts,
)


@pytest.fixture
def done(person, agent, clock):
    def work(title, by="amber", during=lambda worker: None, **fields):
        task, worker = person.run(tasks.create, title, **fields).id, agent(by)
        worker.run(claims.claim, task)
        during(worker)
        worker.run(status.close, [task])
        clock.advance(seconds=5)
        return task

    return work


def test_each_task_that_it_bore_on_is_listed_with_why(person, done, clock):
    done("Before", paths=["auth/old.py"])
    home = done("Home")
    old = person.run(knowledge.decide, "Use JWT", why="Stateless", task=home, paths=["auth/"])
    done("Told", "birch", lambda worker: worker.heard(worker.run(briefing.prime).receipt), description="JWT")
    done("Linked", deps=[f"related:{home}"])
    done("Named", paths=["auth/*.py"])
    done("Edited", during=lambda worker: worker.run(hooks.record, [{"kind": "edit", "path": "auth/a.py"}]))
    done("Unrelated", paths=["docs/"])
    person.run(tasks.create, "Not begun", paths=["auth/"])
    reply = person.ask(knowledge.decide, "Use cookies", why="Revocable", supersedes=old.id)
    assert "on 5 tasks" in reply.warnings[-1]
    clock.advance(seconds=5)
    done("After", paths=["auth/"])
    assert [(one.title, one.why) for one in person.run(supervision.rework, old.id).work] == [
        ("Home", "it was decided on this task"),
        ("Edited", "it changed auth/a.py"),
        ("Named", "it names auth/*.py"),
        ("Linked", "it is linked to the decision's task"),
        ("Told", "birch was told the decision"),
    ]
    assert person.run(queries.page, "all").total == 9


def test_a_commit_counts_and_the_hint_makes_the_task(repo):
    waypost_json("init")
    old = waypost_json("decide", "Use JWT", "--why", "Stateless", "--path", "auth/")["id"]
    task = waypost_json("create", "Log in")["id"]
    waypost_json("claim", task)
    commit(repo, {"README": "x", "auth/login.py": ""})
    waypost_json("close", task)
    done = waypost("reject", old, "--reason", "Cannot revoke")
    said = done.stdout + done.stderr
    assert f"{task} Log in (closed): it changed auth/login.py" in said
    made = waypost_json(*shlex.split(said.split("`")[1])[1:])
    assert all(words in made["description"] for words in ("Use JWT", "Cannot revoke", task))
    assert made["id"] in waypost("show", task).stdout


def test_a_proposal_warns_only_once_it_is_approved(person, agent, done):
    old = person.run(knowledge.decide, "Use JWT", why="Stateless", task=done("Home"))
    proposed = agent("birch").ask(knowledge.decide, "Use cookies", why="Revocable", supersedes=old.id)
    assert not proposed.warnings
    with pytest.raises(Refused, match="still stands"):
        person.run(tasks.create, "Rework", rework=old.id)
    assert "Home (closed)" in person.ask(verdicts.approve, proposed.value.id).warnings[-1]


def test_nothing_is_said_with_no_work_nor_of_an_agents_own(person, agent):
    idle = person.run(knowledge.decide, "Use JWT", why="Stateless", task=person.run(tasks.create, "Idle").id)
    assert not person.ask(verdicts.reject, idle.id).warnings
    amber = agent("amber")
    amber.run(claims.claim, person.run(tasks.create, "Cache").id)
    own = amber.run(knowledge.decide, "Redis", why="Fast")
    assert not amber.ask(knowledge.decide, "Files", why="Simple", supersedes=own.id).warnings

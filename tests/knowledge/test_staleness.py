import subprocess

import pytest

from tests.support import commit, git, worktree
from waypost.operations import claims, documents, handoffs, knowledge, status, tasks
from waypost.session import Session
from waypost.views import listing
from waypost.views.review import stale

AUTH = ["auth/**"]


def flags(session):
    return {one.kind: [c.subject for c in one.record.stale_commits] for one in session.run(stale).items}


def remember(session):
    return session.run(knowledge.remember, "Roles are cached", key="roles", paths=AUTH)


def test_commits_flag_every_kind_until_it_is_confirmed_or_edited(person, repo):
    decision = person.run(knowledge.decide, "Use roles", why="Simple", paths=AUTH)
    rule = person.run(knowledge.add_invariant, "Deny by default", paths=AUTH)
    spec = person.run(documents.add, "Spec", text="One", paths=AUTH)
    remember(person)
    commit(repo, {"cart.py": "1"}, "Elsewhere")
    assert flags(person) == {}
    commit(repo, {"auth/a.py": "1"}, "First")
    commit(repo, {"auth/a.py": "2"}, "Second")
    kinds = ("decision", "invariant", "memory", "document")
    assert flags(person) == {kind: ["Second", "First"] for kind in kinds}

    person.run(knowledge.confirm, [rule.id])
    person.run(documents.edit, spec.id, text="Two")
    person.run(knowledge.remember, "Roles are read each time", key="roles")
    person.run(knowledge.decide, "Use policies", why="Finer", supersedes=decision.id)
    assert flags(person) == {}
    commit(repo, {"auth/a.py": "3"}, "Third")
    assert flags(person) == {kind: ["Third"] for kind in kinds}


def test_confirm_tells_a_memory_from_a_task_of_the_same_name(person, repo):
    task = person.run(tasks.create, "Task").id
    person.run(knowledge.remember, "A fact", key=task, paths=AUTH)
    commit(repo, {"auth/a.py": "1"})
    person.run(knowledge.confirm, [task], kind="memory")
    assert flags(person) == {}


def test_a_flag_belongs_to_the_checkout_that_has_the_commit(person, agent, repo):
    remember(person)
    there = worktree(repo, "policies")
    commit(there, {"auth/a.py": "1"}, "On a branch")
    assert (flags(agent("amber", there)), flags(person)) == ({"memory": ["On a branch"]}, {})


@pytest.mark.parametrize("finish", ["close", "submit"])
def test_finishing_names_the_records_that_the_work_touched(person, agent, repo, finish):
    remember(person)
    person.run(knowledge.remember, "Carts expire", key="carts", paths=["cart.py"])
    amber, task = agent("amber"), person.run(tasks.create, "Task").id
    amber.run(claims.claim, task)
    commit(repo, {"auth/a.py": "1"})
    if finish == "close":
        (reminder,) = amber.ask(status.close, [task]).warnings
    else:
        (reminder,) = amber.ask(handoffs.submit, task, done="Done").warnings
    assert reminder.cause.splitlines()[1:] == ["  memory roles: Roles are cached"]


def test_a_rebased_away_commit_flags_only_later_work(person, repo, clock, monkeypatch):
    old = commit(repo, {"auth/a.py": "1"}, "Before")
    clock.advance(minutes=1)
    remember(person)
    git(repo, "commit", "--amend", "-m", "Before, reworded")
    git(repo, "reflog", "expire", "--expire=now", "--all")
    git(repo, "prune")
    with pytest.raises(subprocess.CalledProcessError):
        git(repo, "cat-file", "-e", old)
    assert flags(person) == {}
    monkeypatch.setenv("GIT_AUTHOR_DATE", f"{int(clock()) + 60} +0000")
    commit(repo, {"auth/a.py": "2"}, "After")
    assert flags(person) == {"memory": ["After"]}


def test_a_shallow_clone_does_not_blame_its_first_commit(person, repo, clock, monkeypatch):
    commit(repo, {"auth/a.py": "1"})
    remember(person)
    monkeypatch.setenv("GIT_AUTHOR_DATE", f"{int(clock()) + 60} +0000")
    commit(repo, {"cart.py": "1"})
    clone = repo.parent / "shallow"
    git(repo, "clone", "--depth=1", repo.as_uri(), clone)
    with Session.open(clone, None, clock, {"WAYPOST_DIR": str(person.folder)}) as there:
        assert flags(there) == {}
        commit(clone, {"auth/a.py": "2"}, "After")
        assert flags(there) == {"memory": ["After"]}


def test_outside_a_repository_nothing_is_stale(home):
    with Session.create(home) as session:
        remember(session)
        session.run(knowledge.confirm, ["roles"])
        task = session.run(tasks.create, "Task", paths=["auth/a.py"]).id
        assert flags(session) == {}
        assert "memory roles" in session.ask(status.close, [task]).warnings[0]


def test_without_the_git_program_nothing_is_stale(person, repo, home, monkeypatch):
    remember(person)
    commit(repo, {"auth/a.py": "1"})
    with monkeypatch.context() as without:
        without.setenv("PATH", str(home))
        assert flags(person) == {}
    assert flags(person) == {"memory": ["Change"]}


def test_git_is_asked_once_for_a_commit_and_never_by_a_list(person, repo, home, monkeypatch):
    remember(person)
    commit(repo, {"auth/a.py": "1"})
    trace = home / "trace"
    trace.touch()
    monkeypatch.setenv("GIT_TRACE", str(trace))
    for name in ("ready", "knowledge", "decisions", "documents", "inbox"):
        person.run(listing.page, name)
    assert trace.read_text() == ""
    assert flags(person) == flags(person) == {"memory": ["Change"]}
    assert trace.read_text().count("git log") == 1
    assert person.run(listing.page, "memories").items[0].stale

"""A task that changes hands keeps the way to what was left in the old worktree."""

import pytest

from tests.support import commit, git, waypost, waypost_json, worktree
from waypost.operations import claims, handoffs, reviews, tasks
from waypost.views.changes import changes
from waypost.views.takeover import earlier_work


@pytest.fixture
def old(repo):
    return worktree(repo, "passkeys")


@pytest.fixture
def new(repo):
    return worktree(repo, "second")


@pytest.fixture
def amber(agent, old):
    return agent("amber", old)


@pytest.fixture
def birch(agent, new):
    return agent("birch", new)


@pytest.fixture
def task(person, amber, old, new):
    task = amber.run(claims.claim, person.run(tasks.create, "Passkey login").id).id
    commit(old, {"login.py": "passkey\n"}, "Add passkeys")
    commit(old, {"store.py": "keys\n"}, "Store keys")
    (old / "draft.py").write_text("draft\n")
    return task


def left(session, task):
    return [
        (one.holder, one.branch, [made.subject for made in one.commits], [*one.uncommitted])
        for one in session.run(earlier_work, task)
    ]


EVERYTHING = [("amber", "passkeys", ["Store keys", "Add passkeys"], ["draft.py"])]


@pytest.mark.parametrize("way", ["take", "lapse", "handoff", "reassign", "release"])
def test_every_way_of_changing_hands_keeps_the_old_work(way, person, amber, birch, task, old, clock):
    assert left(person, task) == []
    if way == "lapse":
        clock.time += 86_400
    elif way == "handoff":
        amber.run(handoffs.hand_off, task, done="Half", next="Rest")
    elif way == "reassign":
        person.run(reviews.reassign, task, to="birch")
        assert person.run(changes, task).uncommitted == ("draft.py",)
    elif way == "release":
        person.run(claims.release, task)
        assert left(person, task) == EVERYTHING
    birch.run(claims.claim, task, take=way == "take")
    assert left(birch, task) == left(person, task) == EVERYTHING
    assert person.run(changes, task).uncommitted == ()
    birch.run(handoffs.submit, task, done="All")
    assert left(person, task) == EVERYTHING
    assert git(old, "status", "--porcelain") == "?? draft.py"


@pytest.mark.parametrize("way", [("merge",), ("merge", "--squash"), ("cherry-pick", "passkeys~")])
def test_what_the_present_work_has_drops_out(way, person, birch, task, old, new):
    birch.run(claims.claim, task, take=True)
    commit(new, {"other.py": "mine\n"})
    git(new, *way, "passkeys")
    git(new, "commit", "--allow-empty", "-m", "Carry on")
    assert left(person, task) == [("amber", "passkeys", [], ["draft.py"])]
    (old / "draft.py").unlink()
    assert left(person, task) == []


def test_what_is_merged_or_gone_says_so(person, birch, task, old, repo):
    def remarks():
        return " ".join(person.run(earlier_work, task)[0].remarks)

    birch.run(claims.claim, task, take=True)
    git(repo, "merge", "passkeys")
    assert "main checkout already has" in remarks()
    git(repo, "reset", "--hard", "HEAD~2")
    git(repo, "worktree", "remove", "--force", old)
    git(repo, "branch", "-D", "passkeys")
    assert left(person, task) == [("amber", "passkeys", ["Store keys", "Add passkeys"], [])]
    assert "worktree is gone" in remarks()
    git(repo, "reflog", "expire", "--expire=now", "--all")
    git(repo, "gc", "--prune=now")
    assert "no longer in this repository" in remarks()


def test_the_old_worktrees_next_task_is_not_passed_off_as_this_one(person, amber, birch, task, old):
    birch.run(claims.claim, task, take=True)
    amber.run(claims.claim, person.run(tasks.create, "Other").id)
    commit(old, {"other.py": "other\n"}, "Other work")
    assert left(person, task) == [("amber", "passkeys", ["Store keys", "Add passkeys"], [])]


def test_a_branch_made_after_the_claim_is_found(person, birch, task, old):
    git(old, "switch", "-c", "later")
    commit(old, {}, "Add the draft")
    birch.run(claims.claim, task, take=True)
    assert left(person, task) == [("amber", "later", ["Add the draft", "Store keys", "Add passkeys"], [])]


def test_taking_over_in_the_same_worktree_leaves_nothing_behind(person, agent, task, old):
    agent("cedar", old).run(claims.claim, task, take=True)
    assert left(person, task) == []


def test_review_shows_it(birch, task, old):
    birch.run(claims.claim, task, take=True)
    text = waypost("review", task).stdout
    assert all(map(text.count, ("Earlier work", "amber", str(old), "Add passkeys", "draft.py"))), text
    assert waypost_json("review", task)["changes"]["earlier"][0]["uncommitted"] == ["draft.py"]

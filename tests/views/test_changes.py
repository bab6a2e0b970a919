"""The commits and diff of a review, read from another worktree, whatever has become of the branch."""

import pytest

from tests.support import commit, git, worktree
from waypost.operations import claims, handoffs, reviews, tasks
from waypost.session import Session
from waypost.views.changes import changes, diff


@pytest.fixture
def tree(repo):
    return worktree(repo, "passkeys")


@pytest.fixture
def amber(agent, tree):
    return agent("amber", tree)


@pytest.fixture
def task(person, amber, tree):
    task = amber.run(claims.claim, person.run(tasks.create, "Passkey login").id).id
    commit(tree, {"login.py": "passkey\n"}, "Add passkeys")
    return task


def paths(session, task):
    return [file.path for file in session.run(changes, task).files]


def test_uncommitted_work_shows_until_its_worktree_and_branch_are_gone(person, amber, task, tree, repo):
    (tree / "new.py").write_text("draft\n")
    amber.run(handoffs.submit, task, done="All")
    found = person.run(changes, task)
    assert ([one.subject for one in found.commits], found.uncommitted) == (["Add passkeys"], ("new.py",))
    assert "+draft" in person.run(diff, task).text
    git(repo, "worktree", "remove", "--force", tree)
    git(repo, "branch", "-D", "passkeys")
    left = person.run(diff, task)
    assert ("+passkey" in left.text, "+draft" in left.text) == (True, False)
    assert all(map(" ".join(left.remarks).count, ("not here any more", "no branch passkeys")))
    git(repo, "gc", "--prune=now")
    assert "not in this repository" in person.run(diff, task).remarks[-1]


def test_a_rebase_does_not_pass_off_the_trunks_commits_as_the_work(person, amber, task, tree, repo):
    commit(repo, {"other.py": "theirs\n"})
    git(tree, "rebase", "main")
    amber.run(handoffs.submit, task, done="All")
    assert paths(person, task) == ["login.py"]


def test_a_branch_that_moved_on_shows_what_was_submitted(person, amber, task, tree):
    amber.run(handoffs.submit, task, done="All")
    commit(tree, {"later.py": "more\n"})
    assert paths(person, task) == ["login.py"]
    assert "moved on" in person.run(diff, task).remarks[0]


def test_a_second_round_still_shows_the_first(person, amber, task, tree):
    git(tree, "switch", "-c", "renamed")
    amber.run(handoffs.submit, task, done="All")
    person.run(reviews.send_back, task, reason="No test")
    commit(tree, {"test.py": "check\n"})
    amber.run(handoffs.submit, task, done="With a test")
    assert paths(person, task) == ["login.py", "test.py"]


def test_a_huge_diff_is_cut_and_says_how_to_get_the_rest(person, task, tree):
    commit(tree, {"data.txt": "a long line of data\n" * 100_000})
    found = person.run(diff, task)
    assert 500_000 < len(found.text) <= 1_000_000
    assert "For the rest: git" in found.remarks[0]


def test_without_git_there_is_no_diff(tmp_path):
    with Session.create(tmp_path) as session:
        task = session.run(claims.claim, session.run(tasks.create, "Work").id).id
        session.run(handoffs.submit, task, done="All")
        assert "not a git checkout" in session.run(diff, task).remarks[0]


def test_a_renamed_file_counts_once_as_it_does_in_the_diff(person, amber, repo, tree):
    commit(tree, {"old.py": "one\ntwo\nthree\nfour\n"})
    task = amber.run(claims.claim, person.run(tasks.create, "Rename it").id).id
    git(tree, "mv", "old.py", "new.py")
    commit(tree, {"new.py": "one\ntwo\nthree\nfour\nfive\n", "1\t2\tz": "odd\n"})
    found = [(one.path, one.renamed_from, one.added, one.removed) for one in person.run(changes, task).files]
    assert found == [("1\t2\tz", None, 1, 0), ("new.py", "old.py", 1, 0)]

"""Fetching the commits of work that another clone did."""

import pytest

from tests.support import commit, git, waypost
from waypost.errors import NotFound, Refused, SyncFailed
from waypost.operations import claims, fetching, handoffs, supervision, tasks


@pytest.fixture
def there(repo, tmp_path):
    """Another clone of the repository's remote, on the branch `vat`."""
    git(tmp_path, "clone", "--bare", repo, "origin.git")
    git(repo, "remote", "add", "-t", "main", "origin", tmp_path / "origin.git")
    git(tmp_path, "clone", "origin.git", "there")
    git(tmp_path / "there", "checkout", "-b", "vat")
    return tmp_path / "there"


@pytest.fixture
def submit(person, agent, there, monkeypatch):
    def submit():
        task = person.run(tasks.create, "Add VAT").id
        monkeypatch.setenv("WAYPOST_DIR", str(person.folder))
        amber = agent("amber", there)
        amber.run(claims.claim, task)
        commit(there, {"vat.py": "RATE = 20\n"})
        amber.run(handoffs.submit, task, done="Added it")
        return task

    return submit


def test_commits_are_fetched_only_when_asked_for_and_once_they_are_pushed(person, submit, there, repo):
    task = submit()
    with pytest.raises(NotFound, match=r"never pushed to origin\. Ask amber to push vat"):
        person.run(fetching.fetch, task)
    git(there, "push", "origin", "vat")
    before = person.run(supervision.changes, task)
    assert not before.files
    assert f"waypost review {task} --fetch" in " ".join(before.remarks)

    done = waypost("review", task, "--fetch", "--diff")

    assert (done.stderr, "+RATE = 20" in done.stdout) == ("Fetched its commits from origin.\n", True)
    assert git(repo, "branch", "--format=%(refname:short)") == "main"
    assert person.run(fetching.fetch, task) == "Its commits are here already."


def test_commits_pushed_under_another_name_are_found(person, submit, there):
    task = submit()
    git(there, "push", "origin", "vat:main")
    assert person.run(fetching.fetch, task) == "Fetched its commits from origin."


@pytest.mark.parametrize("branch", ["--upload-pack=touch${IFS}ran", "+main", "ext"])
def test_a_stored_branch_is_never_given_to_git(person, submit, there, tmp_path, monkeypatch, branch):
    git(there, "update-ref", f"refs/heads/{branch}", "HEAD")
    git(there, "symbolic-ref", "HEAD", f"refs/heads/{branch}")
    task = submit()
    monkeypatch.setenv("GIT_TRACE", str(tmp_path / "trace"))
    with pytest.raises(NotFound, match="never pushed"):
        person.run(fetching.fetch, task)
    lines = (tmp_path / "trace").read_text().splitlines()
    asked = [line.split(" -- ")[1] for line in lines if "git fetch " in line or "git ls-remote " in line]
    assert asked == ["origin", "origin"]


def test_a_remote_out_of_reach_is_not_taken_for_work_that_was_never_pushed(person, agent, submit, repo):
    task = submit()
    with pytest.raises(Refused, match="Only a person"):
        agent("birch").run(fetching.fetch, task)
    git(repo, "remote", "set-url", "origin", repo / "gone")
    with pytest.raises(SyncFailed, match="Could not fetch from origin"):
        person.run(fetching.fetch, task)
    git(repo, "remote", "remove", "origin")
    with pytest.raises(NotFound, match="no remote"):
        person.run(fetching.fetch, task)

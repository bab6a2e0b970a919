"""Checkpoints, handoffs and what they learn from real worktrees."""

import pytest

from tests.support import commit, git, worktree
from waypost.errors import NotFound
from waypost.operations import claims, handoffs, status
from waypost.views import detail


@pytest.fixture
def linked(repo):
    return worktree(repo, "passkey")


@pytest.fixture
def amber(agent, linked, task):
    """At work on the task, in a worktree of its own."""
    session = agent("amber", linked)
    session.run(claims.claim, task)
    return session


@pytest.mark.parametrize("by", ["amber", "person"])
def test_a_handoff_records_the_holders_checkout(request, person, amber, linked, task, by):
    head = commit(linked, {"login.py": "1", "old.py": "2"})
    (linked / "login.py").write_text("changed")
    (linked / "café notes.md").write_text("new")
    git(linked, "mv", "old.py", "new.py")
    handoff = request.getfixturevalue(by).run(handoffs.hand_off, task, done="Route", next="Tests")
    assert (handoff.worktree, handoff.branch, handoff.commit) == (str(linked), "passkey", head)
    assert sorted(handoff.dirty_files) == ["café notes.md", "login.py", "new.py", "old.py"]
    shown = person.run(detail.show, task)
    assert (shown.checkpoint, shown.record.ready, shown.record.handed_off_by) == (handoff, True, "amber")


def test_a_call_from_a_git_hook_still_reads_the_holders_checkout(person, amber, repo, task, monkeypatch):
    commit(repo, {"main.py": "1"})
    monkeypatch.setenv("GIT_DIR", str(repo / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(repo / ".git" / "index"))
    handoff = person.run(handoffs.hand_off, task, done="Route", next="Tests")
    assert (handoff.branch, handoff.dirty_files) == ("passkey", ())


def test_a_removed_worktree_leaves_only_its_branch(person, amber, repo, linked, task):
    git(repo, "worktree", "remove", linked)
    handoff = person.run(handoffs.hand_off, task, done="Route", next="Tests")
    assert (handoff.worktree, handoff.branch, handoff.commit) == (None, "passkey", None)


def test_a_detached_head_has_a_commit_and_no_branch(amber, linked, task):
    git(linked, "switch", "--detach")
    saved = amber.run(handoffs.checkpoint, task, next="Tests")
    assert (saved.branch, saved.commit) == (None, git(linked, "rev-parse", "HEAD"))


def test_a_checkpoint_replaces_the_last_but_what_was_tried_stays_until_the_close(amber, birch, task):
    amber.run(handoffs.hand_off, task, done="Route", next="Tests", tried="Polling: too slow")
    birch.run(claims.claim, task)
    for step in ("Unit tests", "Docs"):
        birch.run(handoffs.checkpoint, task, next=step)
    shown = birch.run(detail.show, task)
    assert (shown.checkpoint.next, [a.tried for a in shown.attempts]) == ("Docs", ["Polling: too slow"])
    birch.run(status.close, [task])
    assert birch.run(detail.show, task).attempts == ()


def test_next_passes_over_lapsed_work_left_uncommitted_elsewhere(amber, birch, linked, task, clock):
    (linked / "login.py").write_text("half")
    clock.advance(minutes=31)
    with pytest.raises(NotFound, match=f"{task} has lapsed with uncommitted work in"):
        birch.run(claims.claim_next)
    commit(linked, {})
    assert birch.run(claims.claim_next).id == task


def test_next_resumes_uncommitted_work_in_the_same_worktree(amber, agent, linked, task, clock):
    (linked / "login.py").write_text("half")
    clock.advance(minutes=31)
    assert agent("birch", linked).run(claims.claim_next).id == task


def test_closed_is_not_merged(amber, birch, repo, linked, task, new):
    first, second = new(deps=[task]), new(deps=[task])
    head = commit(linked, {"login.py": "1"})
    amber.run(status.close, [task])
    (warning,) = birch.ask(claims.claim, first).warnings
    assert f"{task} was finished on branch passkey in {head[:8]}" in warning
    git(repo, "merge", "--no-ff", "-m", "Merge", "passkey")
    assert birch.ask(claims.claim, second).warnings == ()

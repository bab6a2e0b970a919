"""A pass counts only for the code that it ran on."""

import os
import pty
import subprocess
import threading

import pytest

from tests.support import WAYPOST, commit, git
from waypost.db.call import Call
from waypost.errors import Outdated, Refused
from waypost.operations import claims, evidence, handoffs, queries, rerunning, running, tasks, verdicts
from waypost.system import git as asking
from waypost.work import lookup


class Work:
    """A task that amber has claimed in a worktree of its own."""

    def __init__(self, repo, person, agent, clock):
        self.person, self.clock, self.tree = person, clock, repo.parent / "amber"
        commit(repo, {"a.py": "0", "gone.py": "0", "web/b.js": "0"})
        git(repo, "worktree", "add", "-b", "amber", str(self.tree))
        self.id = person.run(tasks.create, "Work").id
        self.amber = agent("amber", self.tree)
        self.amber.run(claims.claim, self.id)

    def verify(self, *words, by=None):
        self.clock.advance(seconds=1)
        return (by or self.amber).run(running.verify, self.id, words or ["true"], lambda _: None)

    def submit(self):
        self.amber.run(handoffs.submit, self.id, done="Done")

    def summaries(self):
        return [run.summary for run in self.person.run(queries.show, self.id).checks]

    def rerun(self, plan, stop=None, show=lambda _: None):
        self.clock.advance(seconds=1)
        return self.person.run(rerunning.rerun, plan, show, stop or threading.Event())


@pytest.fixture
def work(repo, person, agent, clock):
    return Work(repo, person, agent, clock)


def said(*words, cwd=None):
    return subprocess.run([WAYPOST, *words], capture_output=True, text=True, check=True, cwd=cwd).stdout


def test_a_pass_is_outdated_by_later_commits_wherever_it_shows(work):
    run = work.verify()
    assert (run.freshness, work.summaries()) == ("current", ["passed"])
    assert "Passed: true" in said("show", work.id)
    commit(work.tree, {"a.py": "1"})
    commit(work.tree, {"a.py": "2"})
    texts = [said("--as", "amber", "prime", cwd=work.tree), said("show", work.id), said("show", run.id)]
    work.submit()
    commit(work.tree, {"a.py": "3"})  # not under review
    for text in (*texts, said("review", work.id)):
        assert "Outdated: passed 2 commits ago · true" in text
        assert "Passed" not in text
    (check,) = work.person.run(evidence.latest_checks, work.id)
    assert (check.passed, check.freshness, check.commits_since) == (True, "outdated", 2)


@pytest.mark.parametrize("is_unchanged", [True, False])
def test_a_dirty_pass_is_current_once_just_that_is_committed(work, is_unchanged):
    (work.tree / "a.py").write_text("1")
    (work.tree / "gone.py").unlink()
    (work.tree / "new").mkdir()
    (work.tree / "new/é x.py").write_text("1")
    os.utime(work.tree / "web/b.js", (1, 1))
    work.verify()
    assert work.summaries() == ["passed with uncommitted changes"]
    commit(work.tree, {} if is_unchanged else {"a.py": "2"})
    outdated = "outdated: passed 1 commit ago, with uncommitted changes"
    assert work.summaries() == ["passed" if is_unchanged else outdated]


def test_a_dirty_pass_is_not_current_when_its_changes_were_dropped(work):
    (work.tree / "a.py").write_text("1")
    work.verify()
    git(work.tree, "checkout", "a.py")
    git(work.tree, "commit", "--allow-empty", "-m", "Nothing")
    assert work.summaries()[0].startswith("outdated")


def test_an_amend_keeps_a_pass_and_a_rebase_onto_other_code_does_not(work, repo):
    commit(work.tree, {"a.py": "1"})
    work.verify()
    git(work.tree, "commit", "--amend", "-m", "Better words")
    assert work.summaries() == ["passed"]
    git(work.tree, "rebase", commit(repo, {"other.py": "1"}))
    assert work.summaries() == ["outdated: passed on a commit that the work does not have"]


def test_a_run_in_another_checkout_does_not_speak_for_the_work(work):
    commit(work.tree, {"a.py": "1"})
    assert work.verify(by=work.person).summary == "outdated: passed 1 commit ago"


def test_what_cannot_be_known_says_so(work, monkeypatch):
    work.amber.run(evidence.report, work.id, "pytest", exit_code=0)
    assert work.summaries() == ["passed, but cannot be confirmed: it was only reported"]
    work.clock.advance(seconds=1)
    work.amber.run(
        lambda call: evidence.save(call, work.id, "pytest", "", {"exit_code": 0, "commit": "ab" * 20})
    )
    assert work.summaries() == ["passed, but cannot be confirmed: the commits to compare are not here"]
    monkeypatch.setenv("PATH", "")
    assert work.summaries() == ["passed, but cannot be confirmed: git failed"]


def test_a_run_at_the_works_own_commit_is_judged_without_git(work, monkeypatch):
    work.verify()
    monkeypatch.setattr(asking, "_run", lambda *_: pytest.fail("git ran"))
    assert work.person.run(evidence.latest_checks, work.id)[0].freshness == "current"


def test_each_commands_latest_run_counts(work):
    for words in (["test", "-e", "c.py"], ["false"], ["true"]):
        work.verify(*words)
    commit(work.tree, {"c.py": "1"})
    work.verify("test", "-e", "c.py")
    work.submit()
    concerns = ["Failed (exit 1) 1 commit ago · false", "Outdated: passed 1 commit ago · true"]
    assert [one.text for one in work.person.run(verdicts.concerns, [work.id])] == concerns
    other = work.person.run(tasks.create, "Other").id
    work.amber.run(claims.claim, other)
    work.amber.run(handoffs.submit, other, done="Done")
    assert work.person.ask(verdicts.approve_all, [work.id, other]).warnings == (
        *(f"{work.id}: {one}." for one in concerns),
        f"{other}: No check was recorded.",
        "The approval went ahead despite this. To take it back: `waypost undo`.",
    )


def test_a_terminal_is_asked_before_approval_and_a_script_is_warned(work):
    def approve(typed, *flags):
        ours, theirs = pty.openpty()
        os.write(ours, typed)
        subprocess.run(
            [WAYPOST, "approve", work.id, *flags], stdin=theirs, stdout=theirs, stderr=theirs, timeout=60
        )
        text = os.read(ours, 9999).decode()
        os.close(ours), os.close(theirs)
        return text, work.person.run(lookup.task, work.id).status

    work.person.run(tasks.update, work.id, acceptance=["Fast"])
    work.submit()
    text, status = approve(b"\n")
    assert status == "review" and "No check was recorded" in text and "Criterion 1 is unmet: Fast" in text
    text, status = approve(b"y\n")
    assert (status, text.count("Fast"), text.count("No check")) == ("closed", 1, 1)
    assert "undo" not in text
    said("undo")
    text, status = approve(b"", "--yes")
    assert status == "closed" and "anyway" not in text
    said("undo")
    text = said("approve", work.id)
    assert "No check was recorded" in text and "unmet criteria: 1. Fast" in text


def test_a_rerun_is_in_the_same_folder_of_the_works_worktree(work, agent):
    run = work.verify("A=x y", "sh", "-c", "echo $A; pwd", by=agent("amber", work.tree / "web"))
    commit(work.tree, {"a.py": "1"})
    work.submit()
    plan = work.person.run(rerunning.plan, run.id)
    assert (plan.folder, plan.cautions, plan.obstacle) == (str(work.tree / "web"), (), "")
    assert work.rerun(plan).output == f"x y\n{work.tree / 'web'}"
    assert work.summaries() == ["passed"]
    with pytest.raises(Refused, match="Only a person"):
        work.amber.run(rerunning.rerun, plan, print, threading.Event())


def test_a_moved_or_missing_worktree_is_said_before_anything_runs(work, repo):
    run = work.verify()
    work.submit()
    plan = work.person.run(rerunning.plan, run.id)
    commit(work.tree, {"a.py": "1"})
    with pytest.raises(Outdated):
        work.rerun(plan)
    assert "not at the work's commit" in work.person.run(rerunning.plan, run.id).cautions[0]
    git(repo, "worktree", "remove", str(work.tree))
    with pytest.raises(Refused, match="not here any more"):
        work.rerun(plan)


def test_a_command_from_elsewhere_says_so_and_gets_no_shell(work, monkeypatch):
    def plan(command):
        with monkeypatch.context() as patch:
            patch.setattr(Call, "machine", "laptop")
            run = work.amber.run(evidence.report, work.id, command, exit_code=0)
        return work.person.run(rerunning.plan, run.id)

    plain = plan('pytest -k "a or (b)"')
    assert (plain.words, plain.obstacle) == (("pytest", "-k", "a or (b)"), "")
    assert "another machine, laptop" in plain.cautions[0] and "only reported" in plain.cautions[1]
    for command in ("make a && make b", "pytest > out", 'echo "$HOME"', "pytest tests/*.py"):
        assert "needs a shell" in plan(command).obstacle
    assert "quotes" in plan("echo 'a").obstacle
    assert "masked" in plan("login ghp_" + "aB3" * 12).obstacle


def test_a_stopped_rerun_ends_and_is_not_recorded(work):
    run = work.verify("sh", "-c", "test ! -e c.py || { echo started; sleep 600; }")
    commit(work.tree, {"c.py": "1"})
    stop = threading.Event()
    assert work.rerun(work.person.run(rerunning.plan, run.id), stop, lambda _: stop.set()) is None
    assert work.summaries() == ["outdated: passed 1 commit ago"]


@pytest.mark.parametrize(
    ("later", "words"),
    [([], "passed, at an unknown commit"), (["a.py"], "outdated: passed before later edits")],
)
def test_a_pass_that_a_hook_saw_is_never_a_plain_one(work, later, words):
    seen = {"test_command": "pytest", "test_exit_code": 0, "test_at": 1, "edited_after_test": later}

    def hand_off(call):
        with call.writing():
            handoffs.save(call, "handoff", lookup.require(call, work.id), {"next": "Go on", **seen})

    work.amber.run(hand_off)
    assert f"`pytest` {words}" in said("show", work.id)

"""Git that refuses, is missing or is damaged; bare repositories; and odd names."""

import json
import os
import shutil
import time

import pytest

from tests import support
from tests.promises import tour
from tests.support import commit, repository, waypost, worktree
from waypost.db import location
from waypost.errors import NothingReady
from waypost.hosts.setup import layout
from waypost.operations import claims, doctor, evidence, handoffs, status
from waypost.session import Session
from waypost.system import git, gitdir
from waypost.views import changes

ODD = os.fsdecode(b"-caf\xe9 [id]\nb ")


def refuse(repo, monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    return "safe.directory"


def uninstall(repo, monkeypatch):
    monkeypatch.setenv("PATH", str(repo / "nowhere"))
    return "Install git"


def damage(repo, monkeypatch):
    for folder in (repo / ".git/objects").glob("??"):
        shutil.rmtree(folder)
    return "git fsck"


@pytest.fixture(params=[refuse, uninstall, damage])
def break_git(request, repo, monkeypatch):
    """Calling it breaks git, and gives words of the fix."""
    return lambda: request.param(repo, monkeypatch)


def test_a_dirty_tree_is_never_recorded_as_clean(repo, person, agent, break_git):
    run, amber = tour.Tour(), agent("amber")
    task = run.id("create Login --path src")
    rule = run.id("invariant add Cents --path src")
    support.git(repo, "pack-refs", "--all")
    amber.run(claims.claim, task)
    (repo / "new.py").write_text("x")
    fix = break_git()

    verified = amber.ask(evidence.report, task, "pytest", exit_code=0)
    assert (verified.value.dirty, verified.value.dirty_unknown) == (True, True)
    assert verified.value.commit
    assert fix in verified.warnings[0]
    submitted = amber.ask(handoffs.submit, task, done="All")
    assert (submitted.value.dirty_files, submitted.value.dirty_unknown) == ((), True)
    assert fix in submitted.warnings[0]
    assert rule in submitted.warnings[-1]
    for read in (changes.changes, changes.diff):
        assert fix in person.run(read, task).remarks[0]
    assert "unknown, since git failed" in waypost("review", task).stdout
    (found,) = doctor.surroundings(str(person.folder), str(repo))
    assert found.state == "broken"
    assert fix in found.message


def test_lapsed_work_that_git_cannot_see_is_passed_over(repo, clock, agent, break_git):
    task = tour.Tour().id("create Login")
    agent("amber", worktree(repo, "login")).run(claims.claim, task)
    clock.advance(days=1)
    fix = break_git()
    with pytest.raises(NothingReady, match=f"is unknown.*{fix}"):
        agent("birch").run(claims.claim_next)


def test_a_blocker_is_not_called_merged_or_unmerged_without_git(repo, person, agent, monkeypatch):
    run = tour.Tour()
    first = run.id("create First")
    second = run.id(f"create Second --deps {first}")
    person.run(status.close, [first])
    commit(repo, {"a": "1"})
    refuse(repo, monkeypatch)
    assert "has that is unknown" in agent("amber").ask(claims.claim, second).warnings[0]


def test_a_documents_revisions_are_not_called_none(repo, person, monkeypatch):
    commit(repo, {"spec.md": "One"})
    document = tour.Tour().id("doc add Spec --points-to spec.md")
    refuse(repo, monkeypatch)
    assert "safe.directory" in waypost("doc", "diff", document).stderr
    assert "One" in waypost("doc", "show", document).stdout


def test_a_no_is_an_answer_and_a_deadline_ends_the_wait(repo, tmp_path, monkeypatch):
    assert git.ask(str(repo), "config", "no.such") is None
    assert git.read(str(repo), 5, "log") == ("commit", True)
    (tmp_path / "git").write_text("#!/bin/sh\nexec sleep 60\n")
    (tmp_path / "git").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    with pytest.raises(git.GitTimedOut):
        git.ask(str(repo), "status", deadline=time.monotonic() + 0.05)


@pytest.mark.parametrize(
    ("name", "earlier"),
    [("shop.git", ()), ("shop/.bare", (".waypost",)), ("shop.git", (".waypost", "waypost"))],
)
def test_one_store_serves_a_bare_repository_and_its_worktrees(tmp_path, monkeypatch, name, earlier):
    bare, tree = tmp_path / name, tmp_path / "tree"
    support.git(tmp_path, "clone", "--bare", repository(tmp_path / "origin"), bare)
    support.git(bare, "worktree", "add", "-b", "work", tree)
    places = [bare, bare / "refs", tree]
    if name == "shop/.bare":
        (bare.parent / ".git").write_text("gitdir: ./.bare\n")
        places.append(bare.parent)
        assert git.dirty_files(str(bare.parent)) == []
    run, made = tour.Tour(), set()
    for folder in earlier:
        with monkeypatch.context() as patch:
            patch.setenv("WAYPOST_DIR", str(tmp_path / folder))
            run("init")
            made.add(run.id("create Earlier"))
        (tmp_path / folder).rename(bare / folder)
    for place in places:
        monkeypatch.chdir(place)
        folder = run("init")["path"]
        made.add(run.id("create Later"))
    for place in places:
        monkeypatch.chdir(place)
        assert {task["id"] for task in run("list")["items"]} == made
    assert (location.project_name(folder), location.second_store(folder)) == ("shop", None)


def test_every_command_works_in_an_odd_folder(tmp_path, home):
    (tmp_path / ODD).mkdir()
    repo = repository(tmp_path / ODD / ODD)
    support.git(repo, "branch", "-m", os.fsdecode(b"caf\xe9"))
    assert tour.take(repo)
    (odd := repo / os.fsdecode(b"caf\xe9.py")).touch()
    found = support.waypost_json("remember", "Odd", "--path", repo / "src", "--path", odd, cwd=repo)
    assert sorted(found["paths"]) == ["caf?.py", "src"]
    assert waypost("setup", "codex", cwd=repo).returncode == 0
    assert not (home / ".codex/config.toml").exists()  # the path would make it invalid


@pytest.mark.parametrize("head", [("-b", os.fsdecode(b"caf\xe9")), ("--detach",)])
def test_work_with_odd_names_is_seen_from_another_worktree(repo, person, agent, head):
    tree = repo.parent / ODD
    support.git(repo, "worktree", "add", "-q", *head, tree)
    task, amber = tour.Tour().id("create Login"), agent("amber", tree)
    amber.run(claims.claim, task)
    for number, name in enumerate([ODD, "-", "--stat"]):
        (tree / name).write_text(f"line {number}\n")
    shown = person.run(changes.diff, task)
    assert (shown.text.count("\n+line"), shown.remarks) == (3, ())
    left = person.run(handoffs.hand_off, task, done="Some", next="More")
    assert (gitdir.on_disk(left.worktree), len(left.dirty_files)) == (str(tree), 3)
    start = json.dumps({"session_id": "s", "cwd": str(tree), "hook_event_name": "SessionStart"})
    assert "Waypost briefing" in waypost("hook", "start", "--host", "claude", cwd=tree, input=start).stdout


def test_a_handoff_on_a_detached_head_names_the_commit(repo, person):
    task = tour.Tour().id("create Login")
    support.git(repo, "checkout", "--detach")
    assert f"{task} at " in waypost("handoff", task, "--done", "Some", "--next", "More").stdout


def test_setup_finds_the_place_that_the_variable_names(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("WAYPOST_DIR", str(tmp_path / "kept"))
    assert layout.find_project(str(repo)) == (repo, tmp_path / "kept", False)
    assert Session.make_store()
    assert layout.find_project(str(repo)) == (repo, tmp_path / "kept", True)

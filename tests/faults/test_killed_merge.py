"""A merge that is killed at each of its git steps leaves the repository as it was or fully merged."""

import fcntl
import itertools
import os
import shutil
import subprocess

import pytest

from tests.support import WAYPOST, commit, git, waypost
from tests.work.approved import approved, hook, leftovers, picture
from waypost.operations import merges

# Stands in for git. It counts the steps, and kills the merge just before or just after the chosen one.
# Until an attempt is saved nothing is written, so those steps count only with EVERY_KILL set.
_GIT = """#!/bin/sh
die() {{ kill -s KILL -- -$(cat {notes}/leader) 0; exit 1; }}
[ -n "$EVERY_KILL" ] || [ -e {notes}/shop/.git/waypost-merge.json ] || exec {git} "$@"
read count < {notes}/count; echo $((count + 2)) > {notes}/count
[ $count = $KILL_AT ] && die
{git} "$@"; status=$?
[ $((count + 1)) = $KILL_AT ] && die
exit $status
"""
_BIG = "new\n" * 3000


@pytest.fixture
def work(repo, person, agent, tmp_path, monkeypatch):
    (tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "scratch"))
    commit(repo, {"a.txt": "a\n", "mine.txt": "mine\n", "old/x.txt": "x\n", "z.txt": "z\n"})
    files = {"a.txt": "A\n", "big.txt": _BIG, "old/x.txt": None, "z.txt": "Z\n"}
    done = approved(repo, person, agent, "login", files)
    (repo / "mine.txt").write_text("staged\n")
    git(repo, "add", "mine.txt")
    (repo / "mine.txt").write_text("unstaged\n")
    return done


def merge_until_killed(repo, task, *more, **env):
    """In a process group of its own. Returns once nothing of it runs."""
    start = f'echo $$ > {repo.parent}/leader; exec "$@"'
    command = ["sh", "-c", start, "sh", WAYPOST, "merge", task, *more]
    done = subprocess.run(
        command, env=os.environ | env, start_new_session=True, capture_output=True, check=False
    )
    if (turn := repo / ".git/waypost-merge.turn").exists():
        with turn.open() as file:
            fcntl.flock(file, fcntl.LOCK_EX)
    return done


def assert_merged(repo):
    assert git(repo, "rev-list", "--merges", "--count", "main") == "1"
    assert git(repo, "status", "--short") == "MM mine.txt"
    assert (git(repo, "show", ":mine.txt"), (repo / "mine.txt").read_text()) == ("staged", "unstaged\n")
    assert (leftovers(repo), (repo / "old").exists()) == ([], False)


def test_a_kill_at_each_git_step(repo, person, work, tmp_path, monkeypatch):
    """Both the command and the process that moves the branch are killed."""
    for name in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):  # so that each round makes the same commit
        monkeypatch.setenv(name, git(repo, "log", "-1", "--format=%cI"))
    (tmp_path / "git").write_text(_GIT.format(notes=tmp_path, git=shutil.which("git")))
    (tmp_path / "git").chmod(0o755)
    hook(repo, "commit-msg", "true")
    before, old, outcomes = picture(repo), git(repo, "rev-parse", "main"), set()
    stride = 1 if os.environ.get("EVERY_KILL") else 2  # just after one step is just before the next, nearly
    for step in itertools.count(stride - 1, stride):
        (tmp_path / "count").write_text("0\n")
        path = f"{tmp_path}:{os.environ['PATH']}"
        done = merge_until_killed(repo, work.task, "--", "true", PATH=path, KILL_AT=str(step))
        if done.returncode == 0:
            break
        assert done.returncode == -9, done.stderr
        said = person.run(merges.recover) or ""
        assert not [*(tmp_path / "scratch").iterdir()]
        if git(repo, "rev-parse", "main") != old:
            assert_merged(repo)
            assert "merged nothing" not in said
            assert person.run(merges.plan, work.task).commit == git(repo, "rev-parse", "main")
            git(repo, "read-tree", "-m", "-u", "main", old)
            git(repo, "update-ref", "refs/heads/main", old)
        else:
            assert "fully merged" not in said
        assert picture(repo) == before, step
        outcomes.add(said.partition("interrupted. ")[2][:17])
    assert outcomes - {""} == {"It merged nothing", "It is now fully m"}
    assert_merged(repo)


@pytest.mark.parametrize("phase", ["prepared", "committed"])
def test_killing_the_command_does_not_stop_a_branch_that_is_moving(repo, work, phase):
    hook(repo, "reference-transaction", f"[ $1 != {phase} ] || kill -s KILL -- -$(cat {repo.parent}/leader)")
    assert merge_until_killed(repo, work.task).returncode == -9
    assert (git(repo, "status", "--short"), leftovers(repo)) == ("MM mine.txt", ["waypost-merge.json"])
    assert "It is now fully merged into main" in waypost("doctor").stdout
    assert_merged(repo)
    assert waypost("history", work.task).stdout.count("merged it into main") == 1


def test_git_killed_with_the_branch_locked(repo, work):
    before = picture(repo)
    hook(repo, "reference-transaction", f"kill -s KILL -- -$(cat {repo.parent}/leader) 0")
    merge_until_killed(repo, work.task)
    assert {"main.lock", "HEAD.lock", "index.lock"} <= {*leftovers(repo)}
    assert "It merged nothing, and main is as it was" in waypost("doctor").stdout
    assert picture(repo) == before


@pytest.mark.parametrize("victims", ["everything", "the mover"])
def test_git_killed_while_it_writes_the_files(repo, work, victims):
    leader = f"-$(cat {repo.parent}/leader)" if victims == "everything" else ""
    once = f"if mkdir {repo.parent}/once; then kill -s KILL -- {leader} 0; fi; cat"
    git(repo, "config", "filter.fatal.smudge", once)
    (repo / ".git/info/attributes").write_text("z.txt filter=fatal\n")
    done = merge_until_killed(repo, work.task)
    if victims == "everything":
        assert ((repo / "a.txt").read_text(), (repo / "z.txt").exists()) == ("A\n", False)
        (repo / "big.txt").write_text(_BIG[:4096])  # as a write that was cut short
        assert "It is now fully merged" in waypost("merge", work.task).stdout
    else:
        assert done.stdout.startswith(b"Merged")
    assert_merged(repo)


def test_an_edit_made_after_the_kill_is_kept(repo, work):
    hook(
        repo,
        "reference-transaction",
        f"[ $1 != committed ] || kill -s KILL -- -$(cat {repo.parent}/leader) 0",
    )
    merge_until_killed(repo, work.task)
    (repo / "a.txt").write_text("mine\n")
    assert "left as they are: a.txt" in waypost("doctor").stdout
    assert git(repo, "diff", "--name-only").split() == ["a.txt", "mine.txt"]
    assert ((repo / "a.txt").read_text(), leftovers(repo)) == ("mine\n", [])


def test_a_lock_that_is_not_ours_is_left(repo, work):
    (repo / ".git/index.lock").touch()
    before = picture(repo)
    assert "Nothing was merged. Another git command holds" in waypost("merge", work.task).stderr
    assert picture(repo) == before

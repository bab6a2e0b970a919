"""Git commands that are started before their answers are needed."""

import os

import pytest

from waypost.system import children, git


@pytest.fixture
def started(monkeypatch):
    pids, spawn = [], os.posix_spawnp
    monkeypatch.setattr(children.os, "posix_spawnp", lambda *a, **k: pids.append(spawn(*a, **k)) or pids[-1])
    return pids


def test_only_the_first_call_takes_the_answer(repo, started):
    (repo / "one").touch()
    with git.ahead(str(repo), git.STATUS):
        assert (git.dirty_files(str(repo)), len(started)) == (["one"], 1)
        (repo / "two").touch()
        assert git.dirty_files(str(repo)) == ["one", "two"]


def test_a_command_that_nobody_asks_about_is_ended(repo, started):
    with git.ahead(str(repo), ("cat-file", "--batch")):  # it waits for its input
        pass
    with pytest.raises(ChildProcessError):
        os.waitpid(started[0], os.WNOHANG)


def test_a_failure_waits_for_the_call(repo, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with git.ahead(str(repo), git.STATUS), pytest.raises(git.GitFailed, match="Install git"):
        git.dirty_files(str(repo))

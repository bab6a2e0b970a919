"""Whatever is slow, broken or locked, the start hook briefs before its host gives up."""

import fcntl
import json
import os
import shutil
import sqlite3
import subprocess
from contextlib import closing, contextmanager

import pytest

from tests.support import WAYPOST, commit
from waypost.db import location
from waypost.operations import knowledge

HOSTS_TIMEOUT = 10


@pytest.fixture(autouse=True)
def rule(person, repo, task):
    person.run(knowledge.add_invariant, "Deny by default", paths=["auth"])
    commit(repo, {"auth/a.py": "1"})


def start():
    command = [WAYPOST, "hook", "start", "--host", "claude"]
    done = subprocess.run(
        command, input=b'{"session_id": "s1"}', capture_output=True, timeout=HOSTS_TIMEOUT, check=True
    )
    text = json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]
    assert "Deny by default" in text
    return text


def execute(person, statement):
    with closing(sqlite3.connect(person.folder / location.DATABASE)) as database:
        database.execute(statement)


@contextmanager
def locked(person):
    with open(person.folder / location.LOCK) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def test_git_hangs(home, monkeypatch):
    (home / "git").write_text(f"#!/bin/sh\nexec {shutil.which('sleep')} 30\n")
    (home / "git").chmod(0o755)
    with monkeypatch.context() as hanging:
        hanging.setenv("PATH", f"{home}:{os.environ['PATH']}")
        text = start()
    assert "Git took too long" in text
    assert "Ship" in text
    assert "[may be stale]" in start()


def test_the_write_lock_is_held(person):
    with locked(person):
        text = start()
    assert "skipped: news" in text
    assert "write lock" in text
    assert "Ship" in text


def test_another_process_is_migrating(person):
    execute(person, "PRAGMA user_version = 1")
    with locked(person):
        text = start()
    assert "being upgraded" in text
    assert "Ship" in text


@pytest.mark.parametrize(
    ("table", "said"),
    [
        ("stale", "Stale flags are"),
        ("decisions", "decisions and memories, "),
        ("agents", "skipped: your work, ready tasks"),
    ],
)
def test_a_table_is_lost(person, table, said):
    execute(person, f"DROP TABLE {table}")
    text = start()
    assert said in text
    assert "is damaged" in text

"""An SQLite that is too old is named at the start, before anything is read or made."""

import subprocess

import pytest

from tests.support import WAYPOST
from waypost.db import location
from waypost.errors import StoreError
from waypost.session import Session


@pytest.mark.parametrize(
    ("command", "code"), [("init", 1), ("list", 1), ("doctor", 1), ("hook start", 0), ("hook tool", 0)]
)
def test_commands_and_hooks(person, repo, home, monkeypatch, command, code):
    (home / "sitecustomize.py").write_text("import _sqlite3; _sqlite3.sqlite_version = '3.31.1'")
    monkeypatch.setenv("PYTHONPATH", str(home))
    done = subprocess.run([WAYPOST, *command.split()], input="{}", capture_output=True, text=True)
    assert done.returncode == code and "needs SQLite 3.32" in done.stdout + done.stderr


def test_the_session_that_every_other_door_opens(repo, monkeypatch):
    monkeypatch.setattr(location, "sqlite_version", "3.31.1")
    for start in Session.create, Session.open:
        with pytest.raises(StoreError, match=r"needs SQLite 3\.32"):
            start(repo)
    assert not (repo / ".git/waypost").exists()
    monkeypatch.setattr(location, "sqlite_version", "3.32.0")
    Session.create(repo).close()

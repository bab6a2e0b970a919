"""Every test gets a scratch HOME, no agent host's variables, and a clock that it moves by hand."""

import os
import time

import pytest

from tests.support import GIT_CONFIG, Clock, repository
from waypost.callers.identity import HOST_VARIABLES
from waypost.session import Session

_FOREIGN_PREFIXES = ("WAYPOST_", "CLAUDE", "CODEX_", "GEMINI_", "CURSOR_", "GIT_", "XDG_")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    (home / ".gitconfig").write_text(GIT_CONFIG)
    inherited = [name for name in os.environ if name.startswith(_FOREIGN_PREFIXES)]
    for name in (*inherited, *HOST_VARIABLES, "NO_COLOR", "FORCE_COLOR", "VISUAL", "EDITOR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)  # or each process compiles Waypost anew
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("TZ", "UTC")
    monkeypatch.chdir(home)
    time.tzset()
    return home


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def repo(tmp_path, monkeypatch):
    """A git repository with one commit, as the current directory. It has no store yet."""
    repo = repository(tmp_path.resolve() / "shop")
    monkeypatch.chdir(repo)
    return repo


@pytest.fixture
def person(repo, clock):
    """The session of the person, dev, at a new store in `repo`."""
    with Session.create(repo, clock=clock) as session:
        yield session


@pytest.fixture
def agent(repo, clock, person):
    """`agent("amber")` opens that agent's session at the same store, in `repo` or another `cwd`."""
    sessions = []

    def open_session(name, cwd=repo):
        sessions.append(Session.open(cwd, name, clock))
        return sessions[-1]

    yield open_session
    for session in sessions:
        session.close()

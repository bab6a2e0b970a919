"""Every test gets a scratch HOME, no agent host's variables, and a clock that it moves by hand."""

import gc
import os
import shutil
import signal
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path

import pytest

from tests.support import GIT_CONFIG, Clock, repository
from tests.tmux import StandIns, server
from waypost.callers.identity import HOST_VARIABLES
from waypost.db import location, membership
from waypost.db.hub.errors import HubUnreachable
from waypost.session import Session

_FOREIGN_PREFIXES = ("WAYPOST_", "CLAUDE", "CODEX_", "GEMINI_", "CURSOR_", "GIT_", "XDG_")
# Git's upkeep is one more process after each commit, fetch and push.
_NO_UPKEEP = "[maintenance]\nauto = false\n[receive]\nautoGc = false\n"
_MEMORY, _DISK = "/dev/shm", "/var/tmp"
_ROOM_NEEDED = 4 << 30  # a whole run leaves more than a gigabyte


def pytest_configure(config):
    """Keep scratch files in memory, where a flush costs nothing, unless TMPDIR says where they go."""
    if "TMPDIR" in os.environ or not os.access(_MEMORY, os.W_OK):
        return
    runs_programs = not os.statvfs(_MEMORY).f_flag & os.ST_NOEXEC  # tests write git hooks
    if runs_programs and shutil.disk_usage(_MEMORY).free > _ROOM_NEEDED:
        os.environ["TMPDIR"] = tempfile.tempdir = scratch = tempfile.mkdtemp(dir=_MEMORY)
        config.add_cleanup(lambda: shutil.rmtree(scratch, ignore_errors=True))


def pytest_sessionstart():
    """A shell's background job ignores Ctrl+C, and so would every process that a test interrupts."""
    if (
        signal.getsignal(signal.SIGINT) is signal.SIG_IGN
        and threading.current_thread() is threading.main_thread()
    ):
        signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_xdist_auto_num_workers():
    """One more than there are cores, since a fifth of the suite's time goes on waiting."""
    return (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()) + 1


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if os.environ.get("REQUIRE_TEAM_TESTS") and (reason := _why_team_test_skipped(report)):
        report.outcome, report.longrepr = "failed", f"The team store's tests must run here. {reason}"
    return report


def pytest_terminal_summary(terminalreporter):
    reasons = Counter(filter(None, map(_why_team_test_skipped, terminalreporter.stats.get("skipped", []))))
    for reason, count in reasons.items():
        terminalreporter.write_line(f"Skipped {count} of the team store's tests. {reason}", yellow=True)


def _why_team_test_skipped(report):
    if not report.skipped or hasattr(report, "wasxfail"):
        return None
    reason = report.longrepr[2].removeprefix("Skipped: ")
    return reason if report.nodeid.startswith("tests/team/") or "PostgreSQL" in reason else None


def pytest_collection_finish():
    """Spare the garbage collector from walking every module again and again."""
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    return _move_in(tmp_path_factory.mktemp("home"), monkeypatch)


def _move_in(home, monkeypatch):
    (home / ".gitconfig").write_text(GIT_CONFIG + _NO_UPKEEP)
    inherited = [name for name in os.environ if name.startswith(_FOREIGN_PREFIXES)]
    for name in (
        *inherited,
        *HOST_VARIABLES,
        "NO_COLOR",
        "FORCE_COLOR",
        "VISUAL",
        "EDITOR",
        "TMUX",
        "TMUX_PANE",
    ):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)  # or each process compiles Waypost anew
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("TZ", "UTC")
    monkeypatch.chdir(home)
    time.tzset()
    return home


@pytest.fixture
def disk_path():
    """A scratch folder on a real disk, for tests of what a disk does. `tmp_path` may be in memory."""
    with tempfile.TemporaryDirectory(dir=_DISK if os.access(_DISK, os.W_OK) else None) as folder:
        yield Path(folder)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture(scope="session")
def templates(tmp_path_factory):
    """A new repository and a new store, since a copy of each is much quicker than making one."""
    folder = tmp_path_factory.mktemp("templates")
    with pytest.MonkeyPatch.context() as monkeypatch:
        _move_in(folder, monkeypatch)
        repo = repository(folder / "repo")
        for sample in repo.glob(".git/hooks/*.sample"):
            sample.unlink()
        Session.make_store(repo, {"WAYPOST_DIR": str(folder / "store")})
    return folder


@pytest.fixture
def repo(templates, tmp_path, monkeypatch):
    """A git repository with one commit, as the current directory. It has no store yet."""
    repo = shutil.copytree(templates / "repo", tmp_path.resolve() / "shop")
    monkeypatch.chdir(repo)
    return repo


@pytest.fixture
def person(templates, repo, clock):
    """The session of the person, dev, at a new store in `repo`."""
    folder = location.find(str(repo), os.environ.get("WAYPOST_DIR"))[0]
    if not os.path.exists(folder):
        shutil.copytree(templates / "store", folder)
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


@pytest.fixture
def installed_hosts(tmp_path, monkeypatch):
    """A PATH with git and none of the machine's agent hosts. `installed_hosts("claude")` adds one."""
    folder = tmp_path / "programs"
    folder.mkdir()
    (folder / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(folder))

    def install(*names):
        for name in names:
            (folder / name).touch(0o755)

    return install


@pytest.fixture
def stand_ins(tmp_path, monkeypatch):
    monkeypatch.setattr("waypost.operations.starting.WATCHED_SECONDS", 60)  # the machine may be busy
    return StandIns(tmp_path / "bin", monkeypatch)


@pytest.fixture
def tmux(monkeypatch):
    """A tmux server of the test's own, which the test then runs under."""
    with server() as tmux:
        monkeypatch.setenv("TMUX", f"{tmux.socket},1,0")
        yield tmux


@pytest.fixture
def no_hub(person, monkeypatch):
    """The store has joined a team whose hub is out of reach. No relay starts."""

    def ask(*_):
        raise HubUnreachable("The hub is out of reach.")

    monkeypatch.setattr("waypost.team.starting._start", lambda *_: False)
    monkeypatch.setattr("waypost.team.link.ask", ask)
    membership.write(str(person.folder), membership.Membership("postgresql://hub.invalid/db", "shop", "here"))

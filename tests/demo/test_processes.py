"""The demo as real processes, in a real pseudo-terminal."""

import os
import select
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pytest

from tests.support import WAYPOST, git
from waypost.errors import WaypostError
from waypost.session import Session
from waypost.system import postgres
from waypost.work import lookup
from waypost_tui import demo
from waypost_tui.demo import steps
from waypost_tui.demo.project import Project

HURRIED_CREW = """
from waypost_tui.demo import opening, processes
with processes.running(pace=0.01) as team:
    opening.build(team.project)
    team.start()
    input("started")
"""


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def processes_in(folder):
    listed = subprocess.run(["ps", "-A", "-ww", "-o", "args="], capture_output=True, text=True, check=True)
    return [line for line in listed.stdout.splitlines() if str(folder) in line]


class Terminal:
    def __init__(self, temp, program, **variables):
        self.drawn = b""
        self.fd, theirs = os.openpty()
        self.process = subprocess.Popen(
            [sys.executable, "-c", program] if program else [WAYPOST, "demo"],
            env=os.environ | {"TMPDIR": str(temp), "TERM": "xterm-256color"} | variables,
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
            start_new_session=True,
        )
        os.close(theirs)

    def shows(self, text):
        with suppress(OSError):
            while select.select([self.fd], [], [], 0)[0] and (more := os.read(self.fd, 1 << 16)):
                self.drawn += more
        return text in self.drawn

    def runs_until(self, condition):
        """Fails at once, with what the process said, if it ends first."""
        until(lambda: condition() or self.has_ended())
        assert condition(), self.drawn[-3000:].decode(errors="replace")

    def has_ended(self):
        self.shows(b"")  # a process cannot end while its output waits to be read
        return self.process.poll() is not None


@pytest.fixture
def temp(tmp_path_factory):
    return tmp_path_factory.mktemp("temp").resolve()


@pytest.fixture
def start(temp):
    terminals = []

    def start(program=None, **variables):
        terminals.append(Terminal(temp, program, **variables))
        return terminals[-1]

    yield start
    for terminal in terminals:
        terminal.process.kill()
        os.close(terminal.fd)
        terminal.process.wait()


def test_agents_work_as_processes_and_go_with_a_killed_parent(start, temp):
    terminal = start(HURRIED_CREW)
    terminal.runs_until(lambda: terminal.shows(b"started"))
    project = Project(*temp.iterdir())
    with Session.open(project.repo) as person:
        # Its holder crashes, and at this pace is back long before the lease ends.
        terminal.runs_until(
            lambda: person.run(lookup.task, steps.id_of(project, "reserve")).status == "closed"
        )
    assert project.log.read_text() == ""
    assert len(processes_in(temp)) > 1

    terminal.process.kill()
    until(lambda: not processes_in(temp))
    assert os.listdir(temp) == []


def test_it_ignores_the_persons_settings_and_quits_cleanly(start, temp, home, repo):
    hook = home / "hooks/pre-commit"
    hook.parent.mkdir()
    hook.write_text("#!/bin/sh\nexit 1\n")
    hook.chmod(0o755)
    git(home, "config", "--global", "core.hooksPath", str(hook.parent))
    git(home, "config", "--global", "commit.gpgSign", "true")

    terminal = start(WAYPOST_DIR=str(home / "store"), GIT_DIR=str(repo / ".git"), CLAUDECODE="1")
    terminal.runs_until(lambda: terminal.shows(b"simulated") and terminal.shows(b"claude-amber"))
    os.write(terminal.fd, b"q")
    until(terminal.has_ended)

    assert terminal.process.returncode == 0
    assert (processes_in(temp), os.listdir(temp)) == ([], [])
    assert not (home / "store").exists()
    assert git(repo, "rev-list", "--count", "--all") == "1"


def test_a_signal_restores_the_terminal_and_leaves_nothing(start, temp):
    terminal = start()
    terminal.runs_until(lambda: terminal.shows(b"simulated"))
    terminal.process.terminate()
    until(terminal.has_ended)
    assert terminal.process.returncode == 128 + signal.SIGTERM
    assert terminal.shows(b"\x1b[?1049l")  # back from the alternate screen
    assert (processes_in(temp), os.listdir(temp)) == ([], [])


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGHUP])
def test_a_signal_while_the_project_is_built_leaves_nothing(start, temp, ending):
    terminal = start()
    terminal.runs_until(lambda: list(temp.glob("*/shop")))
    terminal.process.send_signal(ending)
    until(terminal.has_ended)
    assert terminal.process.returncode == 128 + ending
    assert not terminal.shows(b"Traceback")
    assert (processes_in(temp), os.listdir(temp)) == ([], [])


def test_without_a_server_or_the_driver_the_teams_demo_says_how_to_get_both(monkeypatch):
    monkeypatch.setattr(postgres, "_PLACES", ())
    monkeypatch.setattr(postgres.shutil, "which", lambda name: name if name == "git" else None)
    monkeypatch.setattr(demo, "find_spec", lambda name: None)
    with pytest.raises(WaypostError, match=r"install postgresql.*waypost\[team\]"):
        demo.run(with_team=True)


def test_without_git_it_says_so(monkeypatch, temp):
    monkeypatch.setenv("PATH", str(temp))
    with pytest.raises(WaypostError, match="Install git"):
        demo.run()

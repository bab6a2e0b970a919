"""What runs for long ends when its terminal or its parent has gone, though nobody passes on a signal."""

import os
import shlex
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import pytest

from tests.support import WAYPOST, git, waypost_json
from tests.terminal import Terminal

# Like make, it keeps the hang-up to itself and goes on waiting.
PARENT = """
import signal, subprocess, sys
signal.signal(signal.SIGHUP, lambda *_: None)
child = subprocess.Popen(sys.argv[1:])
print(f"child {child.pid}.", flush=True)
child.wait()
"""
LOSSES = pytest.mark.parametrize(
    "lose", [Terminal.hang_up, lambda t: t.process.kill()], ids=["tty", "parent"]
)


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


@contextmanager
def started(*arguments, through=()):
    with Terminal(*arguments, program=(sys.executable, "-c", PARENT, *through, WAYPOST)) as terminal:
        try:
            terminal.sees(".")
            yield terminal, int(terminal.text.split("child ")[1].partition(".")[0])
        finally:
            with suppress(ProcessLookupError):
                os.killpg(terminal.process.pid, 9)


@pytest.fixture
def temp(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(temp := tmp_path_factory.mktemp("temp")))
    return temp


class Sleeper:
    """A script that waits on a child of its own."""

    def __init__(self, folder, first=""):
        self.path, self._noted = folder / "sleeper", folder / "pid"
        self.path.write_text(
            f"#!/bin/sh\n{first}\nsleep 100 &\necho $! > {shlex.quote(str(self._noted))}\nwait\n"
        )
        self.path.chmod(0o755)

    def child(self, terminal):
        def has_started():
            while terminal.read(0):
                pass
            return self._noted.exists() and self._noted.read_text()

        until(has_started)
        return int(self._noted.read_text())


def test_the_welcome_screen_ends(repo):
    with started() as (terminal, app):
        terminal.sees("store")
        terminal.hang_up()
        until(lambda: not is_running(app))


@LOSSES
def test_the_app_ends_with_a_dialog_and_a_stubborn_editor(task, home, temp, monkeypatch, lose):
    editor = Sleeper(home, "trap '' HUP")
    monkeypatch.setenv("EDITOR", str(editor.path))
    with started() as (terminal, app):
        terminal.sees("Ship")
        terminal.type("n")
        terminal.sees("Markdown")
        terminal.type("\t\x0f")
        child = editor.child(terminal)
        lose(terminal)
        until(lambda: not is_running(app) and not is_running(child))
    assert os.listdir(temp) == []


def test_the_demo_ends_and_leaves_nothing(temp):
    with started("demo") as (terminal, demo):
        terminal.sees("simulated")
        terminal.hang_up()
        until(lambda: not is_running(demo))
    assert os.listdir(temp) == []
    assert str(temp) not in subprocess.check_output(["ps", "-A", "-ww", "-o", "args="], text=True)


@LOSSES
def test_a_watch_ends(task, lose):
    with started("export", "--watch") as (terminal, watch):
        terminal.sees("Watching")
        lose(terminal)
        until(lambda: not is_running(watch))


def test_a_watch_under_nohup_goes_on(task, repo):
    with started("export", "--watch", through=["nohup"]) as (terminal, watch):
        until(lambda: (repo / "nohup.out").exists() and "Watching" in (repo / "nohup.out").read_text())
        terminal.hang_up()
        terminal.process.kill()
        time.sleep(1)  # two of its checks
        waypost_json("create", "Afterwards")
        until(lambda: "Afterwards" in (repo / "waypost.jsonl").read_text())
        assert is_running(watch)


@LOSSES
def test_verify_ends_all_of_its_command_and_records_that(task, person, home, lose):
    command = Sleeper(home)
    with started("verify", task, "--", command.path) as (terminal, verify):
        child = command.child(terminal)
        lose(terminal)
        until(lambda: not is_running(verify) and not is_running(child))
    assert person._store.sql("SELECT exit_code FROM verifications").fetchall() == [(129,)]


def test_the_server_ends_with_its_host_though_its_input_stays_open(task):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", PARENT, WAYPOST, "mcp"], **pipes) as host:
        server = int(host.stdout.readline().split()[1].rstrip("."))
        print('{"jsonrpc": "2.0", "id": 1, "method": "ping"}', file=host.stdin, flush=True)
        assert host.stdout.readline()
        host.kill()
        until(lambda: not is_running(server))


def test_a_killed_sync_takes_its_git_along(task, repo, home):
    transport = Sleeper(home)
    git(home, "init", "--bare", "remote.git")
    git(repo, "remote", "add", "origin", str(home / "remote.git"))
    git(repo, "config", "remote.origin.uploadpack", str(transport.path))
    with started("sync", "--no-push", through=["sh", "-c", 'exec "$@" < /dev/null', "-"]) as (terminal, sync):
        child = transport.child(terminal)
        os.kill(sync, 9)
        until(lambda: not is_running(child))

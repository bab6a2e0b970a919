"""A process that is stopped in the middle of a write."""

import itertools
import os
import signal
import subprocess
import sys

import pytest

from tests.faults.doors import cli, hook, titles
from tests.terminal import Terminal
from waypost.db import lock
from waypost.errors import StoreBusy
from waypost.operations import tasks
from waypost.session import Session

_HOLDER = """
import os, signal
from waypost.session import Session
from waypost.operations import tasks

def stop_midway(call):
    with call.writing():
        tasks.create(call, "Midway")
        os.kill(os.getpid(), signal.SIGSTOP)

Session.open().run(stop_midway)
"""


@pytest.fixture
def holder(task):
    with subprocess.Popen([sys.executable, "-c", _HOLDER]) as process:
        assert os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1])
        yield process
        process.kill()


def test_it_is_named_reads_go_on_and_resuming_it_loses_nothing(holder):
    advice = f"kill -CONT {holder.pid}"
    with Terminal() as app:
        with Session.open(patience=0.05) as hurried, pytest.raises(StoreBusy, match=advice):
            hurried.run(tasks.create, "Refused")
        assert advice in hook("start").stderr
        assert "Midway" not in (ready := cli("ready").stdout) and "Ship" in ready
        app.sees("Ship")
        app.type("c?")  # the claim waits for the lock, and the help opens meanwhile
        app.sees("Keys")
        holder.send_signal(signal.SIGCONT)
        assert holder.wait() == 0
        app.type("\x03")
        assert app.wait() == 0
    assert titles() == ["Midway", "Ship"]


def test_killing_it_frees_the_lock_and_leaves_none_of_its_write(holder):
    holder.kill()
    assert cli("create", "Next").returncode == 0
    assert titles() == ["Next", "Ship"]


def test_a_queue_that_moves_is_waited_for_longer_and_no_holder_is_blamed(tmp_path, monkeypatch):
    holders = map(str, itertools.count())
    monkeypatch.setattr(lock, "_holder", lambda descriptor: next(holders))
    with (
        lock.WriteLock(str(tmp_path), 1),
        pytest.raises(StoreBusy, match=r"Other writers kept the store busy for 0\.04 s"),
        lock.WriteLock(str(tmp_path), 0.01),
    ):
        pass
    assert next(holders) == "5"

"""Ctrl-C, signals, closed pipes, and a terminal that shrinks or goes."""

import os
import signal
import subprocess
import sys

import pytest

from tests.exchange.exports import export, issue
from tests.faults.doors import Mcp, hook, titles
from tests.support import WAYPOST, waypost, waypost_json
from tests.terminal import Terminal
from waypost.operations import tasks


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc to see that it waits")
def test_ctrl_c_while_waiting_for_the_lock_writes_nothing(person, task):
    with person._store.lock(), Terminal("create", "Interrupted") as shell:
        while len(os.listdir(f"/proc/{shell.process.pid}/task")) < 2:  # a second thread queues for it
            assert shell.process.poll() is None
            shell.read(0.01)
        shell.type("\x03")
        assert shell.wait() == 130
    assert titles() == ["Ship"]


def test_ctrl_c_in_an_import_leaves_whole_records_and_a_repeat_finishes(person):
    text = f"Far{' ' * 99_000}apart"  # so that a few issues take several transactions
    path = export(*(issue(f"bd-{number}", description=text) for number in range(400)))

    def written():
        return person._store.sql("SELECT count(*) FROM tasks").fetchone()[0]

    with Terminal("import", path) as shell:
        while not written():
            assert shell.process.poll() is None
            shell.read(0.002)
        with person._store.lock():
            before = written()
            shell.type("\x03")
            assert shell.wait() == 130
        assert "Run the same command again" in shell.text
    assert 0 < before == written() < 400
    assert waypost_json("import", path)["tasks"]["new"] == 400 - before
    assert waypost("doctor").returncode == 0


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_ends_the_app_and_gives_the_terminal_back(task, sent):
    with Terminal() as app:
        app.sees("Ship")
        app.process.send_signal(sent)
        assert app.wait() == 128 + sent


def test_the_app_ends_when_its_window_closes(task):
    with Terminal() as app:
        app.sees("Ship")
        app.hang_up()
        assert app.process.wait(30) in (128 + signal.SIGHUP, 1)  # whichever it notices first


def test_the_app_outlives_a_terminal_of_no_size_and_ctrl_c_ends_it(person, task):
    with Terminal(size=(0, 0)) as app:
        app.sees("Ship")
        for size in ((1, 1), (0, 0), (200, 1), (1, 50), (3, 3)):
            app.forget()
            app.resize(*size)
            person.run(tasks.create, f"At {size}")
            while app.read(0.15):
                pass
        app.resize(120, 40)
        app.sees("At (3, 3)")
        app.type("\x03")
        assert app.wait() == 0


def test_news_that_a_hook_could_not_deliver_is_told_again(task):
    name = hook("start").stdout.split("You are ")[1].split(".")[0]
    assert waypost("tell", name, "Mind the gap").returncode == 0
    reader, writer = os.pipe()
    os.close(reader)
    assert hook("tool", stdout=writer).stderr == ""
    os.close(writer)
    assert "Mind the gap" in hook("tool").stdout


def test_the_server_ends_quietly_when_its_host_goes_and_the_write_stands(task):
    with Mcp() as mcp:
        mcp("create", title="Kept")
        mcp.process.stdout.close()
        mcp.send("tools/call", name="ready", arguments={})
        mcp.process.stdin.close()
        assert mcp.process.stderr.read() == ""
    assert titles() == ["Kept", "Ship"]


def test_a_command_with_no_output_at_all_still_writes(task):
    done = subprocess.run(["sh", "-c", '"$0" create Kept >&-', WAYPOST], capture_output=True, text=True)
    assert done.stderr == ""
    assert titles() == ["Kept", "Ship"]

"""A process that is left running through an upgrade says what to do."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import waypost
from tests.faults.doors import Mcp, titles
from tests.promises import first_release
from tests.support import waypost as command
from tests.terminal import Terminal
from waypost.system import installation

PACKAGE = Path(waypost.__file__).parent
_OLD_PROGRAM = """
import sys, waypost
agent = waypost.Agent("amber", create=True)
agent.create("Ship")
print("ready", flush=True)
for line in sys.stdin:
    try:
        print(eval(line), flush=True)
    except waypost.StoreError as error:
        print(error, flush=True)
"""


@pytest.fixture
def reinstall(tmp_path, monkeypatch):
    """Processes run an installation of their own. Calling this replaces a file of it, as pip does."""
    (package := tmp_path / "site/waypost").mkdir(parents=True)
    for entry in PACKAGE.iterdir():
        (package / entry.name).symlink_to(entry)
    monkeypatch.setenv("PYTHONPATH", str(package.parent))

    def replace():
        (package / "__init__.py").unlink()
        shutil.copy(PACKAGE / "__init__.py", package)

    return replace


def test_the_app_and_the_server_ask_to_be_restarted(person, reinstall):
    with Terminal() as app, Mcp() as mcp:
        mcp("create", title="Ship")
        app.sees("Ship")
        reinstall()
        assert "restart this session" in mcp("create", title="Lost", fails=True)
        app.sees("Waypost was upgraded")
        app.forget()
        app.type("8")  # a screen whose module is not loaded yet
        assert app.wait() == 1
        assert "Start it again" in app.text
    assert titles() == ["Ship"]


def test_a_python_program_is_told_to_restart(person, monkeypatch):
    with waypost.Agent("amber") as agent:
        monkeypatch.setattr(installation, "_AT_START", (0, 0))
        for call in (lambda: agent.create("Lost"), agent.team_status, lambda: waypost.Agent("birch")):
            with pytest.raises(waypost.StoreError, match="Restart the program"):
                call()


def test_the_first_release_is_stopped_with_a_message(repo):
    installed = repo.with_name("release")
    environ = os.environ | first_release.unpack(installed)
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", _OLD_PROGRAM], env=environ, text=True, **pipes) as old:

        def answer(line):
            print(line, file=old.stdin, flush=True)
            return old.stdout.readline()

        assert old.stdout.readline() == "ready\n"
        shutil.rmtree(installed / "store/waypost")
        (installed / "store/waypost").symlink_to(PACKAGE)
        assert "Restart it" in answer(r"agent.create_plan('# Plan\n## Step 1: Begin\n')")
        assert "Restart any workstation" in command("list").stderr
        assert "newer Waypost" in answer("agent.create('Lost')")
    assert titles() == ["Ship"]

"""`make check-installs`: Waypost as a user installs it, used outside the checkout.

It needs a package index, so `make test` leaves it out. The git URL installs the last commit.
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote

import pytest

from tests.faults import doors
from tests.promises.tour import BEADS_ISSUE
from tests.support import git, repository
from tests.team.fleet import end_relay
from tests.tmux import server, until
from waypost.system import postgres

CHECKOUT = Path(__file__).parents[2]
PYTHONS = os.environ.get("PYTHONS", sys.executable).split()
_OWN_ENVIRON = dict(os.environ)  # pip's settings and cache are under the real HOME


def tool(*command):
    done = subprocess.run(command, env=_OWN_ENVIRON, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def pip(python, *arguments):
    return tool(sys.executable, "-m", "pip", "--python", python, "--disable-pip-version-check", *arguments)


@pytest.mark.parametrize("python", PYTHONS)
def test_each_way_of_installing_works(python, tmp_path, monkeypatch):
    """One environment serves all four, since the libraries take longest to install."""
    tool(python, "-m", "venv", "--without-pip", tmp_path / "venv")
    programs = tmp_path / "venv/bin"
    installed = programs / "python"
    monkeypatch.setenv("PATH", f"{programs}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.setattr(doors, "WAYPOST", str(programs / "waypost"))
    pip(installed, "wheel", "--no-deps", "--wheel-dir", tmp_path, CHECKOUT)
    (wheel,) = tmp_path.glob("*.whl")
    sources = {
        "wheel": wheel.as_uri(),
        "git": f"git+file://localhost{quote(str(CHECKOUT))}@{git(CHECKOUT, 'rev-parse', 'HEAD')}",
    }
    for extra in ("", "[team]"):
        for name, source in sources.items():
            pip(installed, "uninstall", "--yes", "waypost", "psycopg", "psycopg-binary")
            pip(installed, "install", "--no-compile", f"waypost{extra} @ {source}")
            assert shutil.which("waypost") == str(programs / "waypost")
            monkeypatch.chdir(repo := repository(tmp_path / f"{name}{'-team' * bool(extra)}"))
            _has_every_file(next(tmp_path.glob("venv/lib/*/site-packages")))
            _serves_an_agent()
            if extra:
                _joins_a_team(repo)
            else:
                assert "[team]" in doors.refusal("team", "create", "postgresql://127.0.0.1/hub")
            _opens("waypost", "Ship it")
            if (name == "wheel") != bool(extra):  # it is slow, so once from each source
                _opens("waypost demo", "simulated")


def run(line, cwd=None):
    done = doors.cli("--json", *shlex.split(line), cwd=cwd)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)


def _has_every_file(site):
    tracked = git(CHECKOUT, "ls-files", "store", "tui").splitlines()
    assert {".tcss", ".sql", ".typed"} <= {Path(name).suffix for name in tracked}
    assert [name for name in tracked if not (site / name.partition("/")[2]).exists()] == []


def _serves_an_agent():
    run("init")
    task = run("create 'Ship it'")["id"]
    run(f"claim {task} --as amber")
    assert "Ship it" in doors.cli("prime", "--as", "amber").stdout
    assert "Waypost briefing" in doors.hook("start").stdout
    with doors.Mcp() as mcp:
        assert "Ship it" in mcp("show", id=task)
    Path("issues.jsonl").write_text(json.dumps(BEADS_ISSUE) + "\n")
    run("import issues.jsonl")
    assert run("show bd-1")["title"] == BEADS_ISSUE["title"]
    Path("plan.md").write_text("---\ntitle: Move\n---\n## Step 1: Pack\n## Step 2: Drive\n")
    assert len(run("plan create plan.md")["steps"]) == 2
    run("setup codex")
    assert run("doctor")["ok"]
    assert subprocess.check_output(["python", "-c", "import waypost; print(waypost.Agent('amber').prime())"])


def _joins_a_team(repo):
    other = repository(repo.with_name(f"{repo.name}-other"))
    with postgres.throwaway() as hub:
        try:
            run(f"team create {hub.url()}")
            run(f"team join {hub.url()}", other)
            assert run("claim bd-1 --as birch", other)
            until(lambda: run("show bd-1")["claim"])
        finally:
            for one in (repo, other):
                end_relay(str(one / ".git/waypost"))


def _opens(command, text):
    with server() as tmux:
        tmux("new-window", "-n", "app", "-c", os.getcwd(), f"{command}; echo exit code $?; sleep 600")

        def screen():
            return tmux("capture-pane", "-p", "-t", "app")

        until(lambda: text in screen() or "exit code" in screen())
        assert "exit code" not in screen(), screen()
        tmux("send-keys", "-t", "app", "C-c")
        until(lambda: "exit code" in screen())
        assert "exit code 0" in screen(), screen()

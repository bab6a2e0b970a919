"""`init` finds hosts and imports. It asks only a person who typed it, and does only what they accept."""

import json
import os
import shlex
import sys
from contextlib import suppress

import pytest

from tests.support import WAYPOST, commit
from tests.terminal import Terminal
from waypost.errors import NoStore
from waypost.hosts.setup import install
from waypost.operations import first_run, tasks
from waypost.session import Session
from waypost.views import listing
from waypost_tui.launch import root

BEADS = json.dumps(
    {
        "id": "bd-1",
        "title": "Fix login",
        "status": "open",
        "priority": 2,
        "created_at": "2025-01-02T03:04:05Z",
    }
)
SOURCES = {
    ".beads/issues.jsonl": BEADS,
    "backlog/tasks/task-1 - Login.md": "---\nid: task-1\ntitle: Login\nstatus: To Do\n---\n",
    ".taskmaster/tasks/tasks.json": '{"tasks": [{"id": 1, "title": "A", "status": "done", "subtasks": []}]}',
    "docs/adr/0001-sqlite.md": "# 1. Use SQLite\n## Status\nAccepted\n## Decision\nIt needs no server.\n",
    ".cursorrules": "Use a real database.\n",
    "AGENTS.md": "# Notes\n- Run make db first\n",
}

pytestmark = pytest.mark.usefixtures("installed_hosts")


def found(session):
    return [one.argument for one in session.run(first_run.offers)]


def has_tasks(repo):
    with suppress(NoStore), Session.open(repo) as session:
        return bool(session.run(listing.count, "all"))


def test_every_command_that_it_lists_works_from_a_subfolder(repo, installed_hosts, capsys, monkeypatch):
    commit(repo, SOURCES)
    (repo / "CLAUDE.md").symlink_to("AGENTS.md")
    installed_hosts("gemini")
    monkeypatch.chdir(repo / "docs")
    assert root.run(["init", "--json"]) == 0
    commands = [one["command"] for one in json.loads(capsys.readouterr().out)["offers"]]
    assert [one.removeprefix("waypost ") for one in commands] == [
        "setup gemini",
        "import ../.beads/issues.jsonl",
        "import ../backlog",
        "import ../.taskmaster/tasks/tasks.json",
        "import adr",
        "import ../.cursorrules",
        "import ../AGENTS.md",
    ]
    assert not has_tasks(repo) and not (repo / ".gemini").exists()
    assert [root.run(shlex.split(one)[1:]) for one in commands] == [0] * len(commands)


def test_what_is_connected_empty_or_only_alike_is_not_offered(repo, person, installed_hosts):
    installed_hosts("claude", "codex", "cursor-agent")
    assert found(person) == ["claude", "codex", "cursor"]
    for host in ("claude", "cursor"):
        install.install(str(repo), host)
    commit(repo, {".beads/issues.jsonl": "", "backlog/ideas.md": "# Ideas\n", "tasks/tasks.json": "{}"})
    (repo / "docs/adr").mkdir(parents=True)
    os.mkfifo(repo / "AGENTS.md")
    assert found(person) == ["codex"]


def test_decision_records_are_found_near_the_top_only(repo, person):
    record = SOURCES["docs/adr/0001-sqlite.md"]
    places = ("decisions", "docs/ADR", "docs/project/adrs", "docs/a/b/adr", "vendor/adr")
    commit(repo, {f"{place}/0001-sqlite.md": record for place in places} | {"doc/decision/rules.py": "pass"})
    assert found(person) == [*places[:3]]


def test_a_store_with_records_is_offered_no_import(repo, person):
    commit(repo, {"AGENTS.md": SOURCES["AGENTS.md"], ".gemini/settings.json": "{}"})
    assert found(person) == ["gemini", "AGENTS.md"]
    person.run(tasks.create, "From another clone")
    assert found(person) == ["gemini"]


def test_a_beads_database_is_pointed_out(repo, person):
    (repo / ".beads/embeddeddolt").mkdir(parents=True)
    offers, (warning,) = person.ask(first_run.offers)
    assert offers == () and "bd export" in warning


@pytest.fixture
def two_offers(repo, installed_hosts):
    commit(repo, {".beads/issues.jsonl": BEADS})
    installed_hosts("claude")


def test_a_key_accepts_one_offer_and_enter_leaves_the_rest(repo, two_offers):
    with Terminal("init") as terminal:
        terminal.sees("Press a number")
        terminal.type("72")
        terminal.sees("You can also: 1 Connect Claude Code waypost setup claude Press a number")
        terminal.type("\r")
        assert terminal.wait() == 0
    assert has_tasks(repo) and not (repo / ".claude").exists()


def test_a_script_on_a_terminal_is_not_asked(repo, two_offers):
    with Terminal("-c", '"$0" init; echo went on', WAYPOST, program=("/bin/sh",)) as terminal:
        assert terminal.wait() == 0
    assert "waypost setup claude" in terminal.text and "Press" not in terminal.text


def test_lines_that_were_pasted_after_it_answer_nothing(repo, two_offers):
    with Terminal("-c", 'read line; exec "$0" init', WAYPOST, program=("/bin/bash",)) as terminal:
        terminal.type("waypost init\r1\r")
        assert terminal.wait() == 0
    assert "Press" not in terminal.text and not (repo / ".claude").exists()


def test_it_goes_on_when_nobody_answers(repo, two_offers):
    impatient = (
        "from waypost.cli import first_run; from waypost_tui.launch import root;"
        "first_run.PATIENCE_SECONDS = 0; raise SystemExit(root.run(['init']))"
    )
    with Terminal("-c", impatient, program=(sys.executable,)) as terminal:
        assert terminal.wait() == 0
    assert "Press a number" in terminal.text and not has_tasks(repo)

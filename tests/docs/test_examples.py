"""The shell and Python examples of each page run, in order, in a project that has what they refer to."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.docs.reference import PAGES, ROOT
from tests.support import WAYPOST, commit, waypost_json

# These open the screen, run until stopped, or are another program's.
NOT_RUN = re.compile(r"(waypost( demo)? *(#|$)|waypost .*--watch|make |bd |gh |uv |pipx |\.venv/)")
BEADS = {
    "id": "bd-1",
    "title": "Fix login",
    "status": "open",
    "priority": 2,
    "created_at": "2025-01-02T03:04:05Z",
}
FILES = {
    "beads.jsonl": json.dumps(BEADS),
    ".beads/issues.jsonl": json.dumps(BEADS),
    "backlog/tasks/task-1 - Login.md": "---\nid: task-1\ntitle: Login\nstatus: To Do\n---\n",
    ".taskmaster/tasks/tasks.json": '{"tasks": [{"id": 1, "title": "A", "status": "done", "subtasks": []}]}',
    "issues.json": '[{"number": 1, "title": "Fix login", "state": "OPEN"}]',
    "CLAUDE.md": "# Notes\n- Run make db first\n",
    ".claude/rules/tests.md": "---\npaths: tests/**\n---\nUse a real database.\n",
    "draft.md": "# Tokens\n",
    "docs/policies.md": "# Policies\n",
    "docs/adr/0001-sqlite.md": "# 1. Use SQLite\n## Status\nAccepted\n## Decision\nIt needs no server.\n",
    "tests/auth/test_auth.py": "def test_auth():\n    assert True\n",
    "Makefile": "lint test:\n\t@true\n",
}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL)


def made(*arguments):
    return waypost_json(*arguments)["id"]


def placeholders(line):
    """What the words in capitals stand for on this line."""
    if line.startswith("waypost doc ") and " ID" in line:
        document = made("doc", "add", "Contract", "One")
        for revision in (1, 2):
            made("doc", "edit", document, f"After {revision}")
        return {"ID": document}
    if " ID" in line and "--as amber" in line:
        return {"ID": waypost_json("heartbeat", "--as", "amber")["items"][0]["id"]}
    if " KEY" in line:
        return {"KEY": made("remember", "A fact")}
    if re.search(r" (ID|PLAN)\b", line):
        return dict.fromkeys(("ID", "PLAN"), made("create", "Policies", "-t", "epic"))
    return {}


def commands(page):
    if page.name in ("team.md", "walkthrough.md"):
        return []  # tests/team runs the first, which needs a server, and the second has a test of its own
    return [line for block in blocks(page, "sh") for line in block.splitlines() if not NOT_RUN.match(line)]


@pytest.mark.parametrize("page", [*filter(commands, PAGES)], ids=lambda page: page.name)
def test_shell_examples(page, repo, person, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(WAYPOST).parent}{os.pathsep}{os.environ['PATH']}")
    commit(repo, FILES)
    for line in commands(page):
        for name, value in placeholders(line).items():
            line = re.sub(rf"\b{name}\b", value, line)
        done = subprocess.run(["bash", "-c", line], input="", capture_output=True, text=True)
        assert done.returncode == 0, f"{line}\n{done.stdout}{done.stderr}"


def test_the_python_example(repo):
    (example,) = blocks(ROOT / "docs/python.md", "python")
    subprocess.run([sys.executable, "-c", example], check=True)
    assert waypost_json("decisions")["total"] == 2

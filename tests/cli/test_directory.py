"""`-C DIR` runs any command as if it had been started there."""

import json
import os
import subprocess

import pytest

from tests.support import WAYPOST, every_command, repository, waypost, worktree
from waypost.operations import queries, supervision, tasks
from waypost.session import Session
from waypost_tui.launch import root


@pytest.fixture
def outside(person, repo, monkeypatch):
    """The current folder is the one above the project."""
    person.run(tasks.create, "Add VAT")
    monkeypatch.chdir(repo.parent)
    monkeypatch.setenv("PWD", str(repo.parent))
    (repo / "docs").mkdir()
    return repo.parent


def test_every_command_takes_it():
    assert all(any("-C" in one.opts for one in command.params) for _, command in every_command())


@pytest.mark.parametrize(
    "line",
    ["-C shop ready", "ready -C shop", "-Cshop ready", "-C shop ready -C docs", "-C shop/docs -C .. ready"],
)
def test_it_goes_before_or_after_the_name_and_each_counts_from_the_last(outside, line, capsys):
    assert root.run(line.split()) == 0
    assert "Add VAT" in capsys.readouterr().out


def test_relative_paths_count_from_there_wherever_it_stands(outside, repo, person):
    (repo / "docs" / "spec.md").write_text("# Rates\n")
    assert root.run(["doc", "-C", "shop", "add", "Rates", "--file", "spec.md", "-C", "docs"]) == 0
    assert [one.title for one in person.run(queries.page, "documents").items] == ["Rates"]


@pytest.mark.parametrize("folder", ["gone", "shop/.git/HEAD"])
def test_a_folder_that_is_not_there_is_refused(outside, folder, capsys):
    assert root.run(["-C", folder, "init", "--json"]) == 2
    assert f"Cannot change to '{folder}'" in json.loads(capsys.readouterr().out)["error"]["message"]
    assert os.listdir(outside) == ["shop"]


def test_a_hook_serves_that_project_whatever_folder_the_host_names(outside):
    Session.make_store(other := repository(outside / "other"))
    given = json.dumps({"session_id": "s1", "cwd": str(other)})
    assert "Add VAT" in waypost("-C", "shop", "hook", "start", "--host", "claude", input=given).stdout


def test_a_hook_keeps_the_worktree_that_the_host_names(outside, repo, person):
    given = json.dumps({"session_id": "s1", "cwd": str(tree := worktree(repo, "vat"))})
    waypost("hook", "start", "--host", "claude", "-C", "shop", input=given)
    assert [one.worktree for one in person.run(supervision.agents)] == [str(tree)]


def test_a_hook_never_blocks_its_host_over_a_missing_folder(outside):
    done = waypost("-C", "gone", "hook", "stop", input="{}")
    assert (done.returncode, done.stdout) == (0, "") and "Cannot change to 'gone'" in done.stderr


def test_the_mcp_server_serves_that_project(outside):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "ready", "arguments": {}}},
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([WAYPOST, "mcp", "-C", "shop"], **pipes) as server:
        for message in messages:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            reply = server.stdout.readline() if "id" in message else ""
    assert "Add VAT" in reply

"""Uses that are easy to stumble into: other folders, other zones, and a store's own export."""

import os
from pathlib import Path

import pytest

from tests.exchange.exports import export, issue
from tests.exchange.markdown_files import save


@pytest.mark.parametrize("command", [("create", "T"), ("remember", "M"), ("decide", "D", "--why", "W")])
def test_paths_given_from_a_subfolder_are_stored_from_the_top(cli, monkeypatch, command):
    file = save("src/auth/a.py", "")
    monkeypatch.chdir(file.parent.parent)
    stored = {
        str(file): "src/auth/a.py",
        "auth/*.py": "src/auth/*.py",
        "./new.py": "src/new.py",
        "../README.md": "README.md",
        "src/**": "src/**",
        "*.sql": "*.sql",
        "/docs": "/docs",
    }
    assert cli.json(*command, *(f"--path={one}" for one in stored))["paths"] == list(stored.values())


def test_an_edit_from_a_subfolder_leaves_the_paths_that_a_record_has(cli, monkeypatch):
    old = cli.json("decide", "Old", "--why", "W", "--path", ".")["id"]
    monkeypatch.chdir(save("src/a.py", "").parent)
    assert cli.json("decide", "New", "--why", "W", "--supersedes", old)["paths"] == ["."]


def test_a_time_can_name_its_zone(cli):
    task = cli.new("Later")
    until = cli.json("defer", task, "--until", "2099-01-05 10:00 Asia/Tokyo")["deferred_until"]
    assert until == "2099-01-05T01:00:00.000Z"
    assert cli("defer", task, "--until", "2099-01-05 10:00 Asia/Nowhere").code == 2


def test_a_stores_own_beads_export_changes_nothing_in_it(cli):
    task = cli.new("Login")
    cli.new("Logout", "--deps", task)
    cli.text("claim", task, "--as", "amber")
    cli.text("note", task, "Half done", "--as", "amber")
    cli.text("remember", "Money is in cents")
    before = cli.json("activity")["total"]
    cli.json("export", "--format", "beads", "-o", "own.jsonl")
    os.utime("own.jsonl")
    cli.text("import", "own.jsonl")
    assert cli.json("show", task)["claim"]["state"] == "working"
    assert cli.json("activity")["total"] == before


def test_an_import_from_stdin_says_what_to_do(cli):
    ran = cli("import", "-")
    assert ran.code == 2 and "Save it to a file" in ran.err


def test_the_hints_of_madrs_template_are_no_part_of_a_record(cli):
    head = "# Use React\n\n* Status: proposed <!-- optional -->\n\n"
    save("adr/0001-react.md", head + "## Decision Outcome <!-- required -->\n\nHiring.\n")
    cli.text("import", Path("adr"))
    listed = cli.text("decisions", "--all")
    assert "Why: Hiring." in listed and "<!--" not in listed


def test_lists_mark_what_was_imported_as_a_template(cli):
    wisp = issue("bd-wisp", status="blocked", issue_type="epic", is_template=True)
    cli.text("import", export(wisp, issue("bd-real", status="blocked", issue_type="epic")))
    for command in (["list"], ["blocked"], ["plan", "list"]):
        marked = [line.split()[0] for line in cli.text(*command).splitlines() if "[template, " in line]
        assert marked == ["bd-wisp"]
        assert cli.json(*command)["total"] == 2

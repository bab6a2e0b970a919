"""What holds for every command: errors, exit codes, help, input and output."""

import json
import os
import pty
import re
import shlex
import subprocess

import click
import pytest

from tests.support import WAYPOST, every_command, waypost
from waypost.cli import index
from waypost.views.history import changed_since

HOSTILE = "list [b + [/dim] \x1b[31m\x1b]0;x\x07 \x9b \u202e 🙂 " + "w" * 300


def test_every_command_takes_json_and_shows_an_example_that_parses(cli):
    commands = list(every_command())
    assert len(commands) > 30
    for path, found in commands:
        help = cli.text(*path, "--help")
        assert "--json" in help
        assert found.examples
        for example in found.examples:
            assert example in help
            words = shlex.split(example)
            assert tuple(words[1 : len(path) + 1]) == path
            found.make_parser(click.Context(found)).parse_args(words[len(path) + 1 :])


@pytest.mark.parametrize(
    ("line", "code", "says"),
    [
        ("show wp-nope", 4, "No record has the id"),
        ("close null", 4, "No task has the id"),
        ("close ''", 4, "No task has the id"),
        ("close wp-7k2", 4, "needs 4 characters"),
        ("close {task} wp-nope", 4, "No task has the id"),
        ("claim --next -l none", 4, "Nothing is ready"),
        ("create ''", 2, "title is empty"),
        ("create", 2, "one title"),
        ("create Two words", 2, "extra argument"),
        ("create x -p 7", 2, "not a priority"),
        ("create x -t story", 2, "not a task type"),
        ("create x --deps wp-nope", 4, "No task has the id"),
        ("create x --file missing.md", 2, "Cannot read missing.md"),
        ("create x --titel y", 2, "--title"),
        ("create " + "x" * 501, 2, "limit is 500"),
        ("redy", 2, "Did you mean ready"),
        ("comments add {task} x", 2, "waypost note ID TEXT"),
        ("list --status done", 2, "not a status"),
        ("list --limit -1", 2, "A limit is"),
        ("update {task}", 2, "Nothing to change"),
        ("defer {task} --until someday", 2, "not a time"),
        ("note {task}", 2, "note is missing"),
        ("checkpoint {task}", 2, "--next"),
        ("handoff {task} --done - --next -", 2, "only one text"),
        ("claim", 2, "waypost claim --next"),
        ("dep add {task} {waiting}", 3, "loop"),
        ("claim {waiting}", 3, "waits on"),
        ("reopen {task}", 3, "not closed"),
        ("ready --as ''", 2, "--as is empty"),
        ("", 2, "needs a terminal"),
        ("demo", 2, "needs a terminal"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(cli, person, line, code, says):
    task = cli.new("Task")
    arguments = shlex.split(line.format(task=task, waiting=cli.new("Waiting", "--deps", task)))
    before = person.run(changed_since, None)
    ran = cli(*arguments)
    assert (ran.code, ran.out, ran.err.count("\n")) == (code, "", 1)
    assert says in ran.err
    ran = cli(*arguments, "--json")
    assert (ran.code, ran.err) == (code, "")
    assert says in json.loads(ran.out)["error"]["message"]
    assert person.run(changed_since, None) == before


def test_without_a_store_the_error_names_init(repo):
    done = waypost("ready")
    assert (done.returncode, done.stdout) == (1, "")
    assert "waypost init" in done.stderr
    assert [json.loads(waypost("init", "--json").stdout)["created"] for _ in range(2)] == [True, False]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_long_text_comes_from_a_file_or_stdin_however_it_was_saved(cli, tmp_path, encoding):
    saved = "Café\r\n\r\nplan\r\n".encode(encoding)
    (tmp_path / "body.md").write_bytes(saved)
    task = cli.json("create", "Task", "--file", tmp_path / "body.md")
    assert task["description"] == cli.json("note", task["id"], "-", stdin=saved)["text"] == "Café\n\nplan"


@pytest.mark.parametrize("text", ["- first item", "--force is needed"])
def test_text_may_start_with_a_dash(cli, text):
    task = cli.json("create", text, "-d", text)
    assert task["title"] == task["description"] == cli.json("note", task["id"], text)["text"] == text


def test_stored_text_cannot_act_on_the_terminal(cli):
    task = cli.new(HOSTILE, "-d", HOSTILE, "-l", HOSTILE[:60], "--acceptance", HOSTILE)
    printed = [
        cli.text("claim", task, "--as", HOSTILE[:60]),
        cli.text("handoff", task, "--done", HOSTILE, "--next", HOSTILE, "--to", HOSTILE[:60]),
        cli.text("block", task, "--reason", HOSTILE),
        cli.text("show", cli.json("decide", HOSTILE, "--why", HOSTILE, "--task", task)["id"]),
        cli.text("remember", HOSTILE, "--key", HOSTILE[:60]),
        *(cli.text(name) for name in ("list", "blocked", "decisions", "memories")),
        *(cli.text(name, task, *flag) for name in ("show", "history") for flag in ((), ("--json",))),
        cli("show", HOSTILE).err,
    ]
    for text in printed:
        assert "[/dim]" in text
        assert not set(text) & set("\x1b\x07\x9b\u202e")
    assert cli.json("show", task)["description"] == HOSTILE


@pytest.mark.parametrize(("env", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_a_terminal_gets_colour_unless_told_not_to(cli, env, coloured):
    cli.new("Task")
    ours, theirs = pty.openpty()
    subprocess.run([WAYPOST, "ready"], stdout=theirs, env={**os.environ, "TERM": "xterm", **env}, check=True)
    assert (b"\x1b[" in os.read(ours, 4096)) == coloured
    os.close(ours)
    os.close(theirs)


def test_a_closed_pipe_is_quiet_and_the_write_stands(cli):
    read_end, write_end = os.pipe()
    os.close(read_end)
    done = subprocess.run([WAYPOST, "create", "Kept"], stdout=write_end, stderr=subprocess.PIPE, check=False)
    os.close(write_end)
    assert (done.returncode, done.stderr) == (141, b"")
    assert "Kept" in cli.text("list")


def test_the_help_leads_with_a_dozen_commands_and_names_every_other(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    help = cli.text("--help")
    first_screen = "\n".join(help.splitlines()[:23])
    assert re.findall(r"^  ([a-z]+)  +[A-Z].*\.$", first_screen, re.MULTILINE) == index.EVERYDAY.split()
    assert {path[0] for path, _ in every_command()} <= set(re.findall(r"[a-z]+", help))
    assert len(help.splitlines()) < 24 and max(map(len, help.splitlines())) <= 80

"""Left-out ids, starts of ids, guessed verbs and lined-up columns."""

import pytest

import waypost
from waypost.db import call, events
from waypost.render import columns, guesses, paint
from waypost.render.layout import lines, row

ENDING = [("close",), ("submit", "--done", "All"), ("handoff", "--done", "Half", "--next", "Rest")]
NEEDING_A_TASK = [("note", "Seen"), ("verify", "--", "true"), ("verify", "true"), *ENDING]


def claimed(cli, title, name="amber"):
    task = cli.new(title)
    cli.text("claim", task, "--as", name)
    return task


def new_with_id(cli, monkeypatch, record):
    with monkeypatch.context() as patch:
        patch.setattr(call, "new_record_id", lambda: record)
        return cli.new(f"Task {record}")


@pytest.mark.parametrize(
    "typed", [*NEEDING_A_TASK, ("checkpoint", "--done", "Half"), ("decide", "Tabs", "--reason", "Habit")]
)
def test_the_only_claim_is_taken_and_named(cli, typed):
    claimed(cli, "Another's", "birch")
    task = claimed(cli, "Login")
    assert task in cli.text("--as", "amber", *typed)


@pytest.mark.parametrize("typed", NEEDING_A_TASK)
def test_no_claim_or_several_is_refused(cli, typed):
    held = claimed(cli, "Login"), claimed(cli, "Logout")
    for caller in ((), ("--as", "birch")):
        assert "You hold no claim" in cli(*caller, *typed).err
    ran = cli("--as", "amber", *typed)
    assert ran.code == 2
    assert all(task in ran.err for task in held)


@pytest.mark.parametrize("typed", NEEDING_A_TASK)
def test_an_empty_id_is_not_the_claim(cli, typed):
    claimed(cli, "Login")
    assert cli("--as", "amber", typed[0], "", *typed[1:]).code == 4


def test_an_id_alone_is_no_note(cli):
    task = claimed(cli, "Login")
    for word in (task, task[3:8], "bd-12"):
        assert "The note is missing" in cli("--as", "amber", "note", word).err
    assert cli.json("--as", "amber", "note", "-", stdin=b"Piped")["text"] == "Piped"


def test_done_alone_keeps_the_next_step(cli):
    task = claimed(cli, "Login")
    cli.text("--as", "amber", "checkpoint", "--next", "Test it")
    point = cli.json("--as", "amber", "checkpoint", "--done", "Routes")
    assert (point["task"], point["next"]) == (task, "Test it")
    assert cli("--as", "amber", "checkpoint").code == 2
    claimed(cli, "Logout")
    assert cli.json("--as", "amber", "checkpoint", "--next", "Choose")["task"] is None


def test_a_superseding_decision_keeps_its_task(cli):
    old = cli.json("--as", "amber", "decide", "Tabs", "--why", "Habit")["id"]
    claimed(cli, "Login")
    assert cli.json("--as", "amber", "decide", "Spaces", "--why", "Ruff", "--supersedes", old)["task"] is None


def test_variables_before_a_verified_command(cli):
    claimed(cli, "Login")
    run = cli("--json", "--as", "amber", "verify", "--", "WORD=a b", "printenv", "WORD")
    assert (run.code, run.err) == (0, "a b\n")
    assert "WORD='a b' printenv WORD" in run.out


def test_mine_whoami_and_discovered_from(cli):
    claimed(cli, "Another's", "birch")
    task = claimed(cli, "Login")
    assert cli.ids("--as", "amber", "list", "--mine") == [task]
    assert cli.text("--as", "amber", "whoami").startswith(f"amber (agent)\n{task}")
    assert f"Discovered from: {task}" in cli.text("show", cli.new("Bug", "--discovered-from", task))


def test_python_defaults_too(cli):
    task = claimed(cli, "Login")
    with waypost.Agent("amber") as agent:
        assert agent.note("Seen").task == agent.report("make", exit_code=0).task == agent.close().id == task


def test_the_start_of_an_id(cli, monkeypatch):
    first, second, _, short = (
        new_with_id(cli, monkeypatch, one)
        for one in ("wp-7k2m9qd4xe", "wp-7k2mzzzzzz", "bd-12345", "wp-7k2mz")
    )
    assert events.is_record_id(first)
    assert cli.json("show", "7k2m9")["id"] == cli.json("note", "wp-7k2m9", "Seen")["task"] == first
    assert cli.json("history", "7k2m9")["total"] == 2
    assert cli.json("show", "wp-7k2mz")["id"] == short
    assert all(one in cli("close", "wp-7k2m").err for one in (first, second))
    assert "needs 4 characters" in cli("show", "wp-7k").err
    assert cli("show", "bd-1234").code == 4


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("get", "show"),
        ("start wp-7k2m", "claim"),
        ("finish", "close"),
        ("save", "checkpoint"),
        ("resume", "prime"),
    ],
)
def test_a_guessed_verb_is_answered_by_meaning(cli, typed, meant):
    assert f"`waypost {meant}" in cli(*typed.split()).err


def test_spelling_suggests_nothing_destructive():
    assert guesses.alike("forgot", ["forget"]) == guesses.alike("--form", ["--force"]) == []
    assert guesses.alike("cliam", ["claim"]) == ["claim"]
    assert guesses.argument("reason", ["choice", "why"]) == "why"


def test_columns_line_up_only_when_asked():
    text = lines(row(paint.accent("a"), "日本語", "x"), "  under", row("bbb", "e\u0301", "y"))
    assert paint.finish(text) == "a  日本語  x\n  under\nbbb  e\u0301  y"
    assert paint.finish(columns.aligned(text, 80)) == "a    日本語  x\n  under\nbbb  e\u0301       y"
    assert paint.finish(columns.aligned(text, 10)).endswith("bbb  e\u0301  y")


def test_a_reason_in_place_of_the_id_is_pointed_to_its_flag(cli):
    claimed(cli, "Login")
    assert "`waypost close --reason TEXT`" in cli("close", "Fixed the bug", "--as", "amber").err

"""Starting agents, reaching their panes, and the person's own commands."""

import json
import re
import sys
from pathlib import Path

import pytest

from tests.docs.reference import ROOT
from tests.support import commit, worktree
from tests.tmux import AWKWARD, until
from tests.tui.driver import running
from waypost.errors import BadInput
from waypost.hosts.setup import install
from waypost.operations import claims, handoffs, messages, queries
from waypost_tui import keymap
from waypost_tui.keys import Keymap

pytestmark = pytest.mark.anyio


@pytest.fixture
def commands(home):
    (home / ".config/waypost").mkdir(parents=True)
    return home / ".config/waypost/commands.toml"


@pytest.fixture
def noting(stand_ins, tmp_path):
    """The program `note` is on the PATH. This gives the folder and the arguments of its last run."""
    file = tmp_path / "noted"
    script = f"import json, os, sys\njson.dump([os.getcwd(), *sys.argv[1:]], open({str(file)!r}, 'w'))\n"
    stand_ins.write("note", f"#!{sys.executable} -S\n{script}")
    return lambda: json.loads(file.read_text()) if file.exists() and file.read_text() else None


async def test_marked_tasks_are_started_and_their_panes_reached(person, agent, repo, add, tmux, stand_ins):
    install.install(str(repo), "codex")
    ids = add("Pay", paths=["src/**"]), add(AWKWARD, paths=["src/pay.py"])
    async with running(person, (80, 24)) as ui:
        await ui.press(" ", " ", "w")
        await ui.sees("overlapping")
        await ui.press("1")
        first, second = (person.run(queries.task, id).claim.holder for id in ids)
        assert tmux.windows() == ["first", first, second]
        assert "$(touch ran)" in stand_ins.seen(2)["arguments"][-1]
        agent(second).run(messages.ask, "Which currency?")
        await ui.press("5")
        await ui.sees("Which currency?")
        await ui.press("W")
        await ui.sees("Thinking [b]hard[/b]")
        await ui.press("w")
        assert tmux.front() == second
        await ui.press("2")
        holder = ui.selected.claim.holder
        tmux("select-window", "-t", "first")
        await ui.press("w")
        assert tmux.front() == holder


async def test_outside_tmux_the_command_is_shown(person, repo, add, stand_ins):
    add("Pay")
    async with running(person) as ui:
        await ui.press("w")
        await ui.sees("installed and set up")
        install.install(str(repo), "claude")
        await ui.press("w", "1")
        await ui.sees("Start by hand")
        assert "&& claude" in " ".join(ui.text.replace("│", " ").split())


async def test_values_stay_text(person, agent, repo, add, commands, noting, tmp_path, tmux):
    task = add(AWKWARD)
    side = worktree(repo, "$(touch${IFS}ran)")
    agent("amber", side).run(claims.claim, task)
    title = person.run(queries.task, task).title
    commands.write_text("""
        safe.key = "f5"
        safe.run = ["note", "--as={title}", "{worktree}", "{branch}", "--", "{title}", "{{id}}"]
        bare = {key = "f6", run = ["note", "{title}"]}
        file = {key = "é", run = ["note", "{file}"]}
        far.key = "f7"
        far.run = ["sh", "-c", 'tmux new-window -d note "$1" .', "sh", "x={title}."]
        far.background = true
    """)
    async with running(person) as ui:
        await ui.press("2", "f6")
        await ui.sees("The title begins with -")
        await ui.press("/", "é")
        assert "needs a file" not in ui.text
        await ui.press("escape", "é")
        await ui.sees("file needs a file")
        assert noting() is None
        await ui.press("f5")
        assert noting() == [str(side), f"--as={title}", str(side), "$(touch${IFS}ran)", "--", title, "{id}"]
        await ui.press("f7")
        until(lambda: (noting() or [])[1:] == [f"x={title}.", "."])
    assert not [*tmp_path.rglob("ran"), *Path.home().rglob("ran")]


async def test_commands_in_the_review_the_menu_help_and_palette(
    person, agent, repo, add, commands, noting, monkeypatch
):
    task, side = add("Pay"), worktree(repo, "side")
    amber = agent("amber", side)
    amber.run(claims.claim, task)
    commit(side, {"-rf $(x).py": "one\n"})
    amber.run(handoffs.submit, task, done="Paid")
    commands.write_text(
        '[mine]\nkey = "f5"\ndescription = "Note it"\nrun = ["note", "{id}", "{file}:{line}"]'
    )
    monkeypatch.setenv("SHELL", "note")
    monkeypatch.setenv("EDITOR", "note")
    async with running(person, (120, 80)) as ui:
        await ui.press("5", "?")
        assert "f5  Note it" in ui.text
        await ui.press("escape", "ctrl+p")
        await ui.type("a shell in the")
        await ui.sees("Open a shell in the worktree")
        await ui.press("enter")
        await ui.until(noting)
        assert noting() == [str(side)]
        await ui.press("d")
        await ui.sees("one")
        await ui.press("f5")
        assert noting() == [str(side), task, f"{side}/-rf $(x).py:1"]
        await ui.press("exclamation_mark", "down", "down", "enter")
        assert noting() == [str(side), f"{side}/-rf $(x).py"]


@pytest.mark.parametrize(
    ("entry", "complaint"),
    [
        ('run = "make test"', "Write run like"),
        ("run = []", "needs a program"),
        ('key = "f5"', "needs a program"),
        ('run = ["a"]\nkye = "f5"', "kye is not a field"),
        ('run = ["a"]\nkey = "j"', "j is the key of move.down"),
        ('run = ["a"]\nkey = "F"', "F is the key of diff.tree"),
        ('run = ["a"]\nkey = "banana"', "is not a key"),
        ('run = ["a", "{brunch}"]', "is not a value"),
        ('run = ["{file}"]', "cannot name the program"),
        ('run = ["a", "-{title}"]', "part of an option"),
        ('run = ["vim", "+{title}"]', "part of an option"),
        ('run = ["sh", "-c", "echo {title}"]', "part of a script"),
        ('run = ["env", "/bin/bash", "-eo", "pipefail", "-c", "{title}"]', "part of a script"),
        ("run = [", "Write each line like"),
    ],
)
def test_a_bad_command_is_named(commands, entry, complaint):
    commands.write_text(f"[mine]\n{entry}\n")
    with pytest.raises(BadInput, match=complaint):
        keymap.load_commands(Keymap())
    own, problem = keymap.load_all()
    assert own == Keymap() and problem.endswith(str(commands))


def test_the_manuals_commands_load(commands):
    commands.write_text(
        re.search(r"```toml\n(\[test.*?)```", (ROOT / "docs/running-agents.md").read_text(), re.S)[1]
    )
    assert [one.name for one in keymap.load_commands(Keymap())] == [
        "test",
        "lazygit",
        "zellij",
        "shell",
        "editor",
    ]


def test_a_repository_cannot_supply_commands(repo, monkeypatch):
    commit(repo, {f"{folder}/waypost/commands.toml": 'a.run = ["a"]' for folder in (".", ".config")})
    for folder in ("", ".", ".config"):
        monkeypatch.setenv("XDG_CONFIG_HOME", folder)
        assert keymap.load_all() == (Keymap(), "")


async def test_a_key_that_was_free_stays_the_persons(person, add, commands):
    task = add("Pay")
    commands.with_name("keys.toml").write_text('task.claim = "w"')
    async with running(person) as ui:
        await ui.press("w", "?", "escape")
        assert person.run(queries.task, task).claim

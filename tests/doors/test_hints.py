"""No message names something that its door lacks."""

import ast
import re
from pathlib import Path

import click
import pytest

import waypost
from tests.support import every_command
from waypost.api import _as_method
from waypost.hints import Hint, Message, as_command
from waypost.mcp.server import TOOLS
from waypost.mcp.wording import as_tool

SOURCE = Path(waypost.__file__).parent
# These speak only at a terminal, or define how one is spoken to.
TERMINAL_ONLY = ("cli", "hosts", "hints.py")
OFFERED = {tool.name: tool for tool in TOOLS}


def nodes(*, but=()):
    for path in sorted(SOURCE.rglob("*.py")):
        if path.relative_to(SOURCE).parts[0] not in but:
            tree = ast.parse(path.read_text())
            docstrings = {id(node.value) for node in ast.walk(tree) if isinstance(node, ast.Expr)}
            yield from ((path.name, node) for node in ast.walk(tree) if id(node) not in docstrings)


def written_hints():
    """Each hint in the source whose operation is spelled out, with a stand-in for what is computed."""

    def value(node):
        return node.value if isinstance(node, ast.Constant) else "X"

    for _, node in nodes():
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "Hint":
            hint = Hint(
                *map(value, node.args), **{one.arg: value(one.value) for one in node.keywords if one.arg}
            )
            if hint.operation != "X":
                yield hint


def test_every_hint_is_a_real_command_with_real_flags():
    flags = {
        " ".join(path): {flag for one in command.params if isinstance(one, click.Option) for flag in one.opts}
        for path, command in every_command()
    }
    flags[""] = set().union(*flags.values())
    hints = list(written_hints())
    assert len(hints) > 60
    for hint in hints:
        assert set(re.findall(r"--[a-z-]+", as_command(hint))) <= flags[hint.operation], hint


def test_nothing_below_the_doors_spells_a_command_or_a_flag():
    spelled = [
        (name, node.value)
        for name, node in nodes(but=TERMINAL_ONLY)
        if isinstance(node, ast.Constant)
        and isinstance(node.value, str)
        and re.search(r"`waypost |\bwaypost [a-z]+ [A-Z-]|\b(add|with|use|out) --[a-z]", node.value, re.I)
        and re.search(r"`waypost |\bwaypost [a-z]| --[a-z]", node.value)
    ]
    # This one is stored by an import, whose event ids derive from their text, so it cannot change.
    assert spelled == [("three_file.py", "Not stated. Read the imported logs: waypost doc list")]


@pytest.mark.parametrize(
    ("hint", "command", "tool", "method"),
    [
        (
            Hint("", "reopen", "wp-1"),
            "`waypost reopen wp-1`",
            'update(id="wp-1", status="open")',
            "reopen('wp-1')",
        ),
        (Hint("", force=True), "add --force", "add force=true", "pass force=True"),
        (Hint("", "approve", "wp-1"), "`waypost approve wp-1`", 'update(id="wp-1", verdict="approve")', None),
        (Hint("", "conflicts"), "`waypost conflicts`", None, None),
        (Hint("", "doctor"), "`waypost doctor`", *["run `waypost doctor` in a terminal"] * 2),
        (Hint("", "recall", "a $(b)"), "`waypost recall 'a $(b)'`", 'show(id="a $(b)")', "recall('a $(b)')"),
    ],
)
def test_each_door_has_its_own_words(hint, command, tool, method):
    assert (as_command(hint), as_tool(OFFERED, OFFERED["close"], hint), _as_method(hint)) == (
        command,
        tool,
        method,
    )


def test_a_hint_that_a_door_cannot_follow_is_left_out():
    reading = {name: tool for name, tool in OFFERED.items() if not tool.writes}
    hints = (
        Hint("open it again", "reopen", "wp-1"),
        Hint("see it", "show", "wp-1"),
        Hint("insist", force=True),
    )
    said = Message("It is closed.", hints, lambda hint: as_tool(reading, reading["show"], hint))
    assert said == 'It is closed. To see it: show(id="wp-1").'

"""A line that is read without Click means what it would mean to Click."""

import random
import shlex
from contextlib import suppress

import pytest

from tests.support import every_command
from waypost.cli import plain
from waypost.cli.command import COMMON, Command
from waypost.cli.door import Door
from waypost.system import directory
from waypost_tui.launch import root

VALUES = ["x", "a b", "0", "1", "12", "٣", "-1", "-", "", " ", "- item", "--force it", "a=b", "--json", "--"]
ODD = ["-h", "--help", "--nope", "-n5", "-n=5", "--json=1", "--"]
LINES_A_COMMAND = 30


@pytest.fixture
def same_both_ways(monkeypatch):
    """Raises `NotPlain` for a line that only Click reads. No command runs."""
    heard = []

    def run(command, door, given):
        values = {one.name: given[one.name] for one in command.parameters if one.expose_value}
        heard.append((command, repr(values), door.json, door.name, door.allow_secret, door.after_dashes))
        return 0

    monkeypatch.setattr(Command, "run", run)
    monkeypatch.setattr(directory, "change_to", heard.append)
    with_click = root.with_click()

    def check(words):
        heard.clear()
        plain.parse(words, root.find, root.workstation)(Door())
        without = heard.copy()
        heard.clear()
        assert with_click.run(Door(), words) == 0, words
        assert heard == without, words

    return check


def test_every_example_is_read_without_click_unless_it_passes_a_command_on(same_both_ways):
    examples = [shlex.split(one)[1:] for _, found in every_command() for one in found.examples]
    for words in [*examples, [], ["--as", "a", "ls"], ["dep", "--json", "rm", "a", "b"]]:
        if not {"--", ">"} & {*words}:
            same_both_ways(words)


def test_any_line_that_is_read_without_click_gives_the_same_arguments(same_both_ways):
    chance, read = random.Random(1), 0

    def given(one):
        value = chance.choice([*one.choices, *VALUES[:5] * 4, *VALUES])
        flag = chance.choice("/".join(one.flags).split("/"))
        if one.is_flag or not flag:
            return [flag or value]
        return [f"{flag}={value}"] if chance.random() < 0.2 else [flag, value]

    for path, found in every_command():
        own = found.declared.parameters
        for _ in range(LINES_A_COMMAND):
            chosen = [one for one in own if chance.random() < (0.9 if one.required else 0.3)]
            chosen += chance.sample([*own, *own], chance.randint(0, 1) * bool(own))
            parts = [*map(given, chosen), chance.sample(ODD, chance.random() < 0.1)]
            chance.shuffle(parts)
            parts = [*([word] for word in path), *parts]
            for one in chance.sample(COMMON[:4], chance.randint(0, 2)):
                parts.insert(chance.randint(0, len(parts)), given(one))
            with suppress(plain.NotPlain):
                same_both_ways([word for part in parts for word in part])
                read += 1
    assert read > 1000

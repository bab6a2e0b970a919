"""However a file is damaged, an import gives a result or a clear error."""

import json
import random

import pytest

from tests.exchange.exports import edge, issue, memory
from tests.exchange.markdown_files import MADR, MEMORY, nygard, save
from waypost.errors import BadInput
from waypost.operations.imports import import_path

_ISSUE = issue("bd-1", labels=["a"], dependencies=[edge("bd-2")], comments=[{"text": "Hi"}], more={"a": 1})
_SAMPLES = {
    "issues.jsonl": f"{json.dumps(_ISSUE)}\n{json.dumps(memory('key', 'Text'))}\n",
    "0001-madr.md": MADR,
    "0002-nygard.md": nygard("2. New", "Accepted\n\nSupersedes [1. Old](0001-madr.md)"),
    "CLAUDE.md": MEMORY,
}
_SPLINTERS = (
    *("\0", "\ud800", "\\ud800", "\\u0000", "\ufeff", "\x1b[2J", "\r", "\u2028", "\x85", "²", "٣", "1e999"),
    *("\n", "\n\n", "\n# ", "\n- ", "\n---\n", "\n```\n", "<!--", "-->", "|", "**", '"', ":", "null", "\t"),
)
_LONG = 30_000
_EXTREMES = (
    *(unit * _LONG for unit in ("[", " ", "9", "*", "> ", "- ", "`", "<!--", "supersedes 1, ")),
    "[" * 5000 + "]" * 5000,
    '{"a":' * 5000 + "1" + "}" * 5000,
)


def survives(session, name, text, day):
    try:
        session.run(import_path, save(name, text, day))
    except BadInput as error:
        assert name in error.message and len(error.message) < 900  # with the list of formats
        return False
    return True


@pytest.mark.parametrize("name", _SAMPLES)
def test_damage_gives_a_result_or_an_error_that_names_the_file(person, repo, name):
    chance = random.Random(name)
    outcomes = set()
    for day, splinter in enumerate((*_SPLINTERS, *_SPLINTERS, *_EXTREMES)):
        text = _SAMPLES[name]
        place = chance.randrange(len(text))
        text = text[:place] + splinter + text[place + chance.choice((0, 0, 1, 9)) :]
        outcomes.add(survives(person, name, text, day))
    assert outcomes == {True, False}


@pytest.mark.parametrize("depth", [90, 100_000])
def test_nesting_in_a_field_that_is_only_carried_along(person, depth):
    line = json.dumps(issue("bd-1", more="HERE")).replace('"HERE"', "[" * depth + "]" * depth)
    assert survives(person, "issues.jsonl", line, 1) == (depth == 90)

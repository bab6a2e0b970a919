"""Turning a memory into an invariant."""

import pytest

from tests.support import waypost, waypost_json
from waypost.errors import NotFound
from waypost.knowledge import invariants, memories
from waypost.operations import knowledge
from waypost.operations.undo import undo


def test_a_memory_becomes_an_invariant_in_one_undoable_step(person):
    person.run(knowledge.remember, "Money is integer cents", key="money", paths=["billing/**"])
    rule = person.run(knowledge.promote, "money")
    assert (rule.text, rule.paths, rule.reviewed) == ("Money is integer cents", ("billing/**",), True)
    with pytest.raises(NotFound):
        person.run(memories.recall, "money")

    person.run(undo)
    assert person.run(memories.recall, "money").paths == ("billing/**",)
    assert person.run(invariants.invariant, rule.id).status == "retired"


def test_an_agent_cannot_drop_a_persons_memory_by_promoting_it(person, agent):
    person.run(knowledge.remember, "Money is integer cents", key="money")
    assert not agent("amber").run(knowledge.promote, "money").reviewed
    assert person.run(memories.recall, "money").text == "Money is integer cents"


def test_the_command_takes_a_key_or_a_text(person):
    person.run(knowledge.remember, "Money is integer cents", key="money")
    both = waypost("invariant", "add", "Other", "--from", "money")
    assert both.returncode == 2 and "not both" in both.stderr
    assert waypost_json("invariant", "add", "--from", "money")["text"] == "Money is integer cents"

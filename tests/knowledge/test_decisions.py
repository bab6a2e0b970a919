import pytest

from waypost.errors import Refused
from waypost.operations import knowledge, messages, verdicts


@pytest.mark.parametrize(("given", "kept"), [(None, ("auth/**",)), ([], ()), (["a.py"], ("a.py",))])
def test_a_successor_keeps_replaces_or_clears_the_paths(person, given, kept):
    old = person.run(knowledge.decide, "Use roles", why="Simple", paths=["auth/**"])
    new = person.run(knowledge.decide, "Policies", why="Finer", supersedes=old.id, paths=given)
    assert new.paths == kept


def test_an_answer_becomes_one_decision(person, agent):
    asked = agent("amber").run(messages.ask, "Which?", options=["Roles", "Policies"])
    person.run(messages.answer, asked.id, "2")
    made = person.run(verdicts.decide_by_answer, asked.id)
    with pytest.raises(Refused, match=made.id):
        person.run(verdicts.decide_by_answer, asked.id)
    person.run(verdicts.reject, made.id, reason="A slip")
    assert person.run(verdicts.decide_by_answer, asked.id).id != made.id

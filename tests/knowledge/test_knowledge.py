"""Decisions, invariants and memories."""

import pytest

from waypost.errors import NotFound, Outdated, Refused
from waypost.knowledge import memories
from waypost.operations import knowledge, tasks
from waypost.records import Alternative
from waypost.views import listing


def test_a_decision_keeps_what_it_rejected_and_is_unreviewed_from_an_agent(agent):
    rejected = ["std::map: too slow: we measured", "https://example.com/lib"]
    made = agent("amber").run(knowledge.decide, "A vector", why="Few items", rejected=rejected)
    assert made.rejected == (
        Alternative(option="std::map", why="too slow: we measured"),
        Alternative(option="https://example.com/lib", why=""),
    )
    assert (made.author, made.reviewed) == ("amber", False)


def test_a_decision_is_superseded_once(person):
    task = person.run(tasks.create, "Login").id
    old = person.run(knowledge.decide, "Cookies", why="Simple", task=task, paths=["auth/*"])
    new = person.run(knowledge.decide, "Tokens", why="Mobile", supersedes=old.id)
    assert (new.task, new.paths, new.reviewed) == (task, ("auth/*",), True)
    with pytest.raises(Outdated, match=new.id):
        person.run(knowledge.decide, "Passkeys", why="Safer", supersedes=old.id)
    assert person.run(listing.page, "decisions").items == (new,)
    assert [d.status for d in person.run(listing.page, "all decisions").items] == ["standing", "superseded"]


def test_an_invariant_stands_once_and_is_retired_not_deleted(person):
    rule = person.run(knowledge.add_invariant, "Money is in cents")
    assert person.run(knowledge.add_invariant, "Money is in cents") == rule
    person.run(knowledge.edit_invariant, rule.id, "Money is in integer cents", if_version=rule.version)
    with pytest.raises(Outdated):
        person.run(knowledge.edit_invariant, rule.id, "My draft", if_version=rule.version)
    person.run(knowledge.retire_invariant, rule.id)
    with pytest.raises(Refused, match="retired"):
        person.run(knowledge.edit_invariant, rule.id, "Again")
    assert person.run(listing.count, "invariants") == 0
    assert [i.text for i in person.run(listing.page, "all invariants").items] == ["Money is in integer cents"]


def test_a_memory_is_edited_in_place_and_keeps_its_versions(person, agent):
    first = agent("birch").run(knowledge.remember, "Port 5432", key="db")
    agent("amber").run(knowledge.remember, "Port 5433", key="db")
    with pytest.raises(Outdated):
        person.run(knowledge.remember, "My draft", key="db", if_version=first.version)
    memory = person.run(memories.recall, "db")
    assert (memory.text, memory.author, memory.updated_by) == ("Port 5433", "birch", "amber")
    assert [(v.text, v.author) for v in person.run(memories.earlier_versions, "db")] == [
        ("Port 5432", "birch")
    ]


def test_a_key_is_found_as_it_was_typed_until_it_is_forgotten(person):
    person.run(knowledge.remember, "Port 5432", key=" test  db", paths=["db/*"])
    assert person.run(knowledge.forget, " test  db").text == "Port 5432"
    with pytest.raises(NotFound):
        person.run(memories.recall, "test db")
    assert person.run(knowledge.remember, "Anew", key="test db").paths == ()


@pytest.mark.parametrize(
    ("one", "other", "part"),
    [
        ("测试需要数据库", "部署之前先备份", "数据"),
        ("Οι δοκιμές θέλουν βάση", "Πρώτα αντίγραφο", "ΔΟΚΙΜΕΣ"),
        ("用 pytest 测试", "别用 pytest 部署", "测试"),
        ("🔥", "🎉", "🔥"),
        ("a b c d e f g h first", "a b c d e f g h second", "first"),
    ],
)
def test_memories_without_keys_never_overwrite_each_other(person, one, other, part):
    for text in (one, other, one, other):
        person.run(knowledge.remember, text)
    assert [memory.text for memory in person.run(listing.page, "memories").items] == [other, one]
    assert [memory.text for memory in person.run(listing.page, "memories", part).items] == [one]

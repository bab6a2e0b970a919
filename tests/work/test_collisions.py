import pytest

from waypost.operations import claims, tasks


@pytest.fixture
def held(person, agent):
    task = person.run(tasks.create, "Held", paths=["auth/**"]).id
    agent("amber").run(claims.claim, task)
    return task


@pytest.mark.parametrize(("priority", "chosen"), [(2, "Apart"), (3, "Overlapping")])
def test_next_avoids_an_overlap_but_keeps_to_priority(person, agent, held, priority, chosen):
    person.run(tasks.create, "Overlapping", paths=["auth/roles.py"])
    person.run(tasks.create, "Apart", paths=["cart/**"], priority=priority)
    assert agent("birch").run(claims.claim_next).title == chosen


@pytest.mark.parametrize(
    ("name", "minutes", "warns"), [("birch", 0, True), ("birch", 31, False), ("amber", 0, False)]
)
def test_a_claim_warns_of_anothers_live_claim(person, agent, clock, held, name, minutes, warns):
    task = person.run(tasks.create, "Overlapping", paths=["auth/roles.py"]).id
    clock.advance(minutes=minutes)
    warnings = agent(name).ask(claims.claim, task).warnings
    assert any(held in warning and "amber" in warning for warning in warnings) == warns

"""Marking knowledge and Inbox rows, and the offer of a rework task, by real keys."""

import pytest

from tests.tui.driver import running
from waypost.operations import claims, handoffs, knowledge, messages, queries, verdicts

pytestmark = pytest.mark.anyio


def listed(person, name):
    return person.run(queries.page, name).items


async def test_a_mixed_marking_says_what_it_skips_and_is_one_undo(person, agent):
    person.run(knowledge.decide, "Mine", why="So")
    for choice in ("Redis", "Cookies"):
        agent("amber").run(knowledge.decide, choice, why="So", paths=["src/"])
    async with running(person, size=(80, 24)) as ui:
        await ui.press("3", "space", "space", "space")
        await ui.sees("a approve 2/3")
        await ui.sees("x withdraw 3")
        await ui.press("a")
        await ui.sees("Skipped “Mine”")
        assert all(one.reviewed for one in listed(person, "decisions"))
        await ui.press("u")
        assert sum(one.reviewed for one in listed(person, "decisions")) == 1
        await ui.press("g", "space", "space", "space", "v")
        await ui.sees("Confirmed 2 records")


async def test_marks_outlast_a_refresh_but_not_their_record(person, agent):
    amber = agent("amber")
    person.run(knowledge.add_invariant, "Cents only")
    for key in ("one", "two"):
        amber.run(knowledge.remember, f"Fact {key}", key=key)
    async with running(person) as ui:
        await ui.press("4", "space", "space", "space")
        amber.run(knowledge.forget, "one")
        amber.run(knowledge.remember, "Unmarked", key="three")
        await ui.sees("Unmarked")
        await ui.sees("x withdraw 2")
        await ui.press("x", "enter")
        await ui.sees("Withdrew 2 records")
    assert [one.id for one in listed(person, "knowledge")] == ["three"]


async def test_submitted_work_is_named_first_and_one_refusal_changes_nothing(person, agent, add):
    amber, work = agent("amber"), [add("Log in"), add("Log out")]
    for task in work:
        amber.run(claims.claim, task)
        amber.run(handoffs.submit, task, done="Done")
    amber.run(messages.ask, "Which port?")
    amber.run(knowledge.decide, "Redis", why="Fast")
    async with running(person, size=(80, 24)) as ui:
        await ui.press("5", *["space"] * 4)
        await ui.sees("clear 1/4")
        await ui.press("a")
        for words in ("closes 2 submitted", "◇ Log in", "◇ Log out", "skips “Which port?”"):
            await ui.sees(words)
        person.run(verdicts.reject, work[1], reason="No")
        await ui.press("y")
        await ui.sees("Nothing was changed")
        assert person.run(queries.task, work[0]).status == "review"
        await ui.press("a", "y")
        await ui.sees("Approved 2 records")
    assert [one.kind for one in listed(person, "inbox")] == ["question"]


@pytest.mark.parametrize("overruling", [("x", "enter"), ("e", "s", "enter"), ("space", "x", "enter")])
async def test_one_key_makes_the_rework_task(person, agent, add, overruling):
    task = add("Log in")
    agent("amber").run(claims.claim, task)
    person.run(knowledge.decide, "Use JWT", why="Stateless", task=task)
    async with running(person, size=(80, 24)) as ui:
        await ui.press("3", *overruling)
        await ui.sees("Log in (in progress): it was decided on this task")
        assert not listed(person, "ready")
        await ui.press("y")
        await ui.sees("Created “Rework")
    (made,) = listed(person, "ready")
    assert "Use JWT" in made.description and task in made.description

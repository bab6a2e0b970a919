"""The keys that change decisions, invariants and memories, checked against the store."""

import pytest

from tests.tui.driver import running
from waypost.knowledge import invariants, memories
from waypost.operations import knowledge
from waypost.views import listing

pytestmark = pytest.mark.anyio


async def test_new_decisions_alone_and_on_a_task(person, add):
    task = add("Ship")
    async with running(person) as ui:
        for keys, choice in ((["D"], "Monday"), (["3", "n"], "SQLite")):
            await ui.press(*keys)
            await ui.type(choice)
            await ui.press("enter")
            ui.send(*"Simple", "tab", *"Other: slow", "ctrl+s")
            await ui.sees(f"Decided “{choice}”")
    made = {decision.choice: decision for decision in person.run(listing.page, "decisions").items}
    assert (made["Monday"].task, made["SQLite"].task, made["SQLite"].why) == (task, None, "Simple")
    assert [(one.option, one.why) for one in made["SQLite"].rejected] == [("Other", "slow")]


async def test_editing_a_decision_supersedes_it(person, agent):
    old = agent("amber").run(knowledge.decide, "Use JWT", why="Stateless", rejected=["Cookies: CSRF"])
    async with running(person) as ui:
        await ui.press("3", "e", "enter")
        assert person.run(listing.count, "all decisions") == 1
        await ui.press("e", "s", "enter")
        await ui.sees("Supersedes")
    (new,) = person.run(listing.page, "decisions").items
    assert (new.choice, new.why, new.rejected, new.supersedes) == ("Use JWTs", old.why, old.rejected, old.id)


async def test_a_decision_superseded_meanwhile_is_not_forked(person, agent):
    amber = agent("amber")
    old = amber.run(knowledge.decide, "Use JWT", why="Stateless")
    async with running(person) as ui:
        await ui.press("3", "e", "s")
        theirs = amber.run(knowledge.decide, "Use cookies", why="Simple", supersedes=old.id)
        await ui.press("enter")
        await ui.sees("Someone changed this")
        await ui.press("enter")
    (new,) = person.run(listing.page, "decisions").items
    assert (new.choice, new.supersedes) == ("Use JWTs", theirs.id)


async def test_a_memory_is_added_edited_in_place_and_forgotten(person):
    async with running(person) as ui:
        await ui.press("4", "n")
        ui.send(*"Port 80", "tab", *"port", "enter")
        await ui.sees("Remembered as port")
        await ui.until(lambda: ui.selected)
        await ui.press("e", "1", "ctrl+s")
        assert person.run(memories.recall, "port").text == "Port 801"
        await ui.sees("Earlier")
        await ui.press("x")
    assert person.run(listing.count, "memories") == 0


async def test_an_invariant_is_added_on_top_edited_and_retired(person):
    person.run(knowledge.remember, "A memory")
    async with running(person) as ui:
        await ui.press("i")
        await ui.type("Use cent")
        await ui.press("enter")
        await ui.until(lambda: ui.selected)
        rule = ui.selected.id
        assert ui.board.pane.cursor == 0
        await ui.press("e", "s", "ctrl+s", "x")
    retired = person.run(invariants.invariant, rule)
    assert (retired.text, retired.status) == ("Use cents", "retired")


async def test_a_memory_keyed_by_a_task_id_shows_as_the_memory(person, add):
    person.run(knowledge.remember, "About that task", key=add("Ship"))
    async with running(person) as ui:
        await ui.press("4")
        assert ui.board.detail.record.text == "About that task"


async def test_editing_only_when_supersedes_nothing(person, agent):
    old = agent("amber").run(knowledge.decide, "Use JWT", why="Stateless")
    async with running(person) as ui:
        await ui.press("3", "e", "tab", "tab", "tab", "tab")
        await ui.type("logging out")
        await ui.press("enter")
        await ui.sees("Saved when to show")
    (same,) = person.run(listing.page, "all decisions").items
    assert (same.id, same.when, same.reviewed) == (old.id, "logging out", False)

"""How the Board's panes share the screen."""

from itertools import product

import pytest

from tests.tui.driver import running
from waypost.operations import claims, knowledge
from waypost_tui.screens.heights import FOLDED, shared_heights

pytestmark = pytest.mark.anyio


def test_the_panes_fill_the_column_and_the_focused_one_is_open():
    for height, focused, *rows in product((14, 22, 46), range(4), *[(0, 2, 500)] * 4):
        heights = shared_heights(height, rows, (0, 10, 0, 0), focused)
        assert sum(heights) == height
        assert heights[focused] > 2
        assert all(one == FOLDED or one > 2 for one in heights)


async def test_ten_claims_show_at_80_by_24_and_a_folded_pane_opens(person, agent, add):
    for number in range(10):
        add(f"Waiting {number}")
        agent(f"agent-{number}").run(claims.claim, add(f"Held {number}"))
    person.run(knowledge.decide, "Stay on Postgres", why="It works.")
    async with running(person, (80, 24)) as ui:
        assert [number for number in range(10) if f"Held {number}" not in ui.text] == []
        assert "Waiting 4" in ui.text
        assert "── 3 Decisions 1 · Tend 0 ─" in ui.text
        await ui.press("3")
        await ui.sees("Stay on Postgres")
        await ui.click("Memories 0")
        await ui.sees("No memories yet")


async def test_an_unfocused_pane_at_its_top_shows_what_arrives(person, add, clock):
    for number in range(30):
        add(f"Task {number}")
    person.run(knowledge.decide, "The oldest choice", why="It works.")
    async with running(person, (80, 24)) as ui:
        for number in range(12):
            clock.advance(seconds=1)
            person.run(knowledge.decide, f"Choice {number}", why="It works.")
        await ui.sees("Choice 11")
        await ui.press("3")
        assert ui.selected.choice in ui.text
        assert "Choice 11" in ui.text

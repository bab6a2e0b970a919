"""Stuck and free agents in the workstation, and what a row keeps beside a long title."""

import pytest

from tests.tui.driver import running
from tests.tui.test_projects import twin  # noqa: F401
from tests.views.test_trails import ran
from waypost.operations import claims, hooks, knowledge, messages, permission_prompts, supervision, tasks
from waypost_tui.live import refresh

pytestmark = pytest.mark.anyio
LONG = "and then a great many more words " * 4


def row_with(ui, words):
    return next(line for line in ui.text.split("\n") if words in line)


async def test_the_rows_and_the_inbox_follow_the_trail_alone_and_ring_once(person, agent, add, monkeypatch):
    monkeypatch.setattr(refresh, "TICK_SECONDS", 0.02)
    amber, birch, rung = agent("amber"), agent("birch"), []
    amber.run(claims.claim, add("Add VAT"))
    birch.run(claims.claim, add("Round totals"))
    agent("coral").run(hooks.wait)
    async with running(person, (80, 24)) as ui:
        monkeypatch.setattr(ui.app, "bell", lambda: rung.append(True))
        await ui.sees("1 free: coral")
        for one in (amber, birch):
            one.run(hooks.record, [{"kind": "edit", "path": "src/price.py"}])
        await ui.until(lambda: "edited price.py  overlap" in row_with(ui, "Round totals"))
        failure = ran("pytest -q", "1 failed", 1)
        for _ in range(5):
            amber.run(hooks.record, [failure | {}])
        await ui.sees("Inbox (1)")
        told = ("▲ amber", "pytest -q", "failed 5x")
        await ui.until(lambda: all(words in row_with(ui, "Add VAT") for words in told))
        await ui.press("5")
        amber.run(hooks.record, [failure | {}])
        await ui.sees("pytest -q 6x · Add VAT")
        amber.run(hooks.record, [ran("pytest -q")])
        await ui.sees("Nothing needs you")
        assert rung == [True]


async def test_an_agent_with_no_claim_is_shown_at_its_prompt_and_can_be_told(person, agent, clock):
    amber = agent("amber")
    amber.run(hooks.record, [{"kind": "request", "text": "make [b]deploy"}])
    amber.run(permission_prompts.show, "s1", "")
    clock.advance(seconds=5)
    async with running(person) as ui:
        await ui.press("5")
        await ui.sees("amber asks permission for “make [b]deploy”")
        await ui.press("#")
        await ui.sees("Rows show ids.")
        assert row_with(ui, "│ " + " " * 14 + "prompt").partition("││")[0].count("amber") == 1
        for key in ("a", "r", "d", "x", "Y", "o", "enter", "escape"):
            await ui.press(key)
        await ui.press("5", "t")
        await ui.sees("It arrives as news")
        assert "amber" in row_with(ui, " To ")


@pytest.mark.parametrize("has_claim", [True, False])
async def test_a_cleared_agent_stays_out_of_the_inbox_until_its_next_trouble(
    person, agent, add, clock, has_claim
):
    amber = agent("amber")
    if has_claim:
        amber.run(claims.claim, add("Add VAT"))
    amber.run(permission_prompts.show, "s1", "")
    clock.advance(seconds=5)
    async with running(person, (80, 24)) as ui:
        await ui.press("5")
        await ui.sees("w window  t tell  - clear")
        assert ("d diff" in ui.text) == has_claim
        await ui.press("minus")
        await ui.sees("Nothing needs you")
        await ui.sees("until it is stuck anew")
    assert person.run(supervision.stuck_agents) == ()
    amber.run(permission_prompts.show, "s1", "")
    clock.advance(seconds=5)
    assert [one.agent for one in person.run(supervision.stuck_agents)] == ["amber"]


async def test_a_prompt_in_another_project_is_counted_once_it_has_waited(
    person,
    twin,  # noqa: F811
    agent,
    clock,
    monkeypatch,
):
    monkeypatch.setattr(refresh, "TICK_SECONDS", 0.02)
    agent("amber", twin("blog").cwd).run(permission_prompts.show, "s1", "")
    async with running(person, (80, 24)) as ui:
        await ui.until(lambda: any(one.live.alerts.waiting.has_prompts for one in ui.app.projects.contexts))
        assert "P (+1)" not in ui.text
        clock.advance(seconds=4)
        await ui.sees("P (+1)")


async def test_a_long_title_gives_way_to_who_and_state(person, agent, add):
    amber = agent("amber")
    amber.run(claims.claim, first := add(f"Claimed {LONG}"))
    amber.run(hooks.record, [ran("make docs")])
    amber.run(messages.ask, f"Asked {LONG}?", task=first, hold=True)
    person.run(tasks.create, f"Waiting {LONG}", type="bug", labels=["cart"], deps=[first])
    amber.run(knowledge.decide, f"Decided {LONG}", why="Because")
    amber.run(knowledge.remember, f"Remembered {LONG}", key="fact")
    async with running(person, (80, 30)) as ui:
        await ui.press("right_square_bracket")
        await ui.sees("Waiting and")
        waiting = row_with(ui, "Waiting and")
        assert "…  waits on 1" in waiting and "cart" not in waiting
        assert "…  ran make docs  asked" in row_with(ui, "amber         Claimed")
        assert "…  amber" in row_with(ui, "Decided") and "…  amber" in row_with(ui, "Remembered")
        await ui.press("5")
        await ui.sees("Asked and")
        assert "…  amber  blocks 2" in row_with(ui, "Asked and")


async def test_clearing_marked_stuck_agents_offers_no_undo(person, agent, add):
    amber = agent("amber")
    amber.run(claims.claim, add("Add VAT"))
    for _ in range(5):
        amber.run(hooks.record, [ran("pytest -q", "1 failed", 1)])
    async with running(person) as ui:
        await ui.press("5", "space", "minus")
        await ui.sees("Cleared 1 record")
        assert "undo" not in next(iter(ui.app._notifications)).message

"""The mouse on every screen, and a terminal with no colour."""

import re

import pytest

from tests.tui import shop
from tests.tui.driver import running
from waypost.operations import claims, documents, messages
from waypost_tui.demo import NOTICE
from waypost_tui.keys import BOARD_TAB, TABS

pytestmark = pytest.mark.anyio


async def test_a_click_on_a_tab_leads_from_each_screen_to_the_next(person):
    async with running(person, size=(80, 24)) as ui:
        for tab in (*TABS, BOARD_TAB):
            await ui.click(f"{tab.key} {tab.title}")
            await ui.until(lambda tab=tab: ui.app.screen.tab_title == tab.title)
            await ui.settle()


async def test_a_click_selects_and_the_wheel_scrolls_on_every_screen(person, agent, add):
    plan = add("Move house", type="epic")
    steps = [add(f"Box {number:02}", parent=plan) for number in range(30)]
    amber = agent("amber")
    amber.run(claims.claim, steps[-1])
    papers = [amber.run(documents.add, f"Paper {number:02}", text="Words").id for number in range(30)]
    async with running(person, size=(80, 24)) as ui:
        for key, row, record in (("", "Box 02", steps[2]), ("6", "○ Box 04", steps[4])):
            await ui.press(*key)
            await ui.click(row)
            assert ui.app.screen.subject.id == record
            await ui.wheel(row)
            await ui.loses(row)
        for key in "57":
            await ui.press(key)
            row = re.findall(r"Paper \d\d", ui.text)[2]
            await ui.click(row)
            assert ui.app.screen.subject.id == papers[int(row[-2:])]
            await ui.wheel(row)
            await ui.loses(row)
        await ui.press("8")
        await ui.click("Paper 27")
        assert ui.app.screen.journal.selected.record == papers[27]
        await ui.wheel("Paper 27")
        await ui.loses("Paper 27")
        await ui.press("9")
        await ui.wheel("# Waypost briefing")
        await ui.loses("# Waypost briefing")
        await ui.click("? help")
        await ui.click("esc close")
        await ui.loses("esc close")


async def test_a_click_on_an_agent_shows_its_briefing(person, agent, add):
    agent("amber").run(claims.claim, add("Ship"))
    async with running(person) as ui:
        await ui.press("9")
        await ui.click("amber                working")
        await ui.sees("You are amber")


async def test_a_click_on_an_option_answers_the_question(person, agent):
    agent("amber").run(messages.ask, "Which size?", options=["A4", "Letter"])
    async with running(person) as ui:
        await ui.press("5", "a")
        await ui.click("2  Letter")
        await ui.sees("Told amber “Letter”")


async def test_a_wide_review_has_the_diff_beside_it_and_a_click_moves_between_them(repo):
    with shop.build(repo, needy=True) as session:
        async with running(session, size=(160, 40)) as ui:
            await ui.press("5", "enter")
            await ui.click("raise Replayed")
            assert "2 files +8 -2" in ui.text and "d summary" in ui.text
            await ui.press("d")
            assert "Acceptance" in ui.text and "raise Replayed" in ui.text and "d diff" in ui.text


async def test_a_long_notice_leaves_the_tabs_their_names(person):
    async with running(person, size=(80, 24), notice=NOTICE) as ui:
        assert "9 Briefing" in ui.text and "simulated" in ui.text


async def test_without_colour_the_cursor_and_the_focus_still_show(person, add, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    add("First"), add("Second")
    async with running(person, size=(80, 24)) as ui:
        assert "First" in _reversed(ui)
        await ui.press("j")
        assert "Second" in _reversed(ui) and "First" not in _reversed(ui)
        tasks, claims = ui.board.query("RecordList")[:2]
        assert tasks.styles.border_top[0] != claims.styles.border_top[0]


def _reversed(ui):
    return "".join(part.text for strip in ui.strips for part in strip if part.style and part.style.reverse)

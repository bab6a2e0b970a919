"""Getting about: panes, tabs, filter, help, palette, mouse, themes and small terminals."""

import re
from pathlib import Path

import pytest

from tests.tui.driver import running
from waypost import settings
from waypost.session import Session
from waypost.views import activity, browsing, listing
from waypost.work import lookup
from waypost_tui import keys
from waypost_tui.actions.catalogue import ACTIONS, NEW

pytestmark = pytest.mark.anyio

EVERY_BINDING = (
    *(action.binding for action in ACTIONS.values() if action.key),
    *(NEW, keys.OPEN, *keys.BOARD, *keys.SCREENS, *keys.PANES, *keys.MOVING, *keys.EVERYWHERE),
)


async def test_moving_through_a_long_list_fetches_only_what_is_near(person, add):
    ids = [add(f"Task {number}") for number in range(150)]
    async with running(person) as ui:
        pane = ui.board.pane
        page = pane.size.height
        steps = {"j": 1, "down": 2, "k": 1, "up": 0, "pagedown": page, "ctrl+d": 2 * page, "pageup": page}
        for key, index in (steps | {"ctrl+u": 0, "G": 149, "g": 0, "end": 149, "home": 0}).items():
            await ui.press(key)
            assert ui.selected.id == ui.board.detail.record.id == ids[index], key
            assert f"P2 Task {index} " in ui.text
            assert len(pane.window.records) < 75


async def test_panes_and_tabs(person):
    async with running(person) as ui:
        await ui.sees("No tasks yet. n makes one")
        tour = (
            "2 claims,3 decisions,4 knowledge,tab ready,shift+tab knowledge,1 ready,1 blocked,] all,[ blocked"
        )
        for key, name in map(str.split, tour.split(",")):
            await ui.press(key)
            assert ui.app.focused.listing.name == name, key


async def test_on_a_narrow_terminal_enter_opens_the_detail(person, add):
    add("Ship", description="\n".join(f"Line {number}" for number in range(60)))
    async with running(person, (80, 24)) as ui:
        assert "Line 0" not in ui.text
        await ui.press("enter")
        await ui.sees("Line 0")
        await ui.press("G")
        await ui.sees("Line 59")
        await ui.press("escape")
        await ui.sees("Claims")
        await ui.pilot.resize_terminal(120, 30)
        await ui.press("K", "K", "J")
        assert ui.board.detail.scroll_y == ui.board.detail.max_scroll_y - 3
        await ui.pilot.resize_terminal(30, 10)
        await ui.sees("Waypost needs")


async def test_the_filter_narrows_as_it_is_typed(person, add):
    add("Cart total")
    wanted = add("Quick search", labels=["auth"])
    async with running(person) as ui:
        await ui.press("/")
        await ui.type("quick label:auth")
        await ui.sees("1 match")
        await ui.press("enter")
        assert ui.selected.id == wanted
        await ui.press("/", "!")
        await ui.sees("No match")
        await ui.press("escape")
        await ui.sees("Cart total")


async def test_help_lists_every_key_and_q_quits(person):
    async with running(person, (120, 80)) as ui:
        await ui.press("?")
        top = ui.text
        await ui.type("j" * 30)
        assert [binding.tooltip for binding in EVERY_BINDING if binding.tooltip not in top + ui.text] == []
        await ui.press("q")
        assert not ui.in_dialog
        ui.send("q")
        await ui.until(lambda: ui.app.return_code == 0)


def test_no_key_has_two_meanings_and_the_manual_has_them_all():
    bound = [key for binding in EVERY_BINDING for key in binding.key.split(",")]
    assert len(bound) == len(set(bound))
    manual = Path(__file__).parents[2].joinpath("docs/keys.md").read_text()
    assert {key for key in bound if len(key) == 1} <= set(re.findall("`(.)`", manual))


async def test_the_palette_runs_an_action_on_the_selection(person, add):
    task = add("Ship")
    async with running(person) as ui:
        await ui.press("ctrl+p")
        ui.send(*"take over")
        await ui.loses("Add a note")
        await ui.sees("Claim, or take over  (c)")
        ui.send("enter")
        await ui.until(lambda: person.run(lookup.task, task).claim)


async def test_closing_the_palette_twice_in_a_burst_leaves_the_board(person):
    async with running(person) as ui:
        await ui.press("ctrl+p")
        await ui.sees("Add a note")
        ui.send("escape", "escape", "enter")
        await ui.settle()
        assert not ui.in_dialog


async def test_the_mouse_selects_rows_and_tabs_and_presses_hints(person, add):
    add("First")
    second = add("Second")
    async with running(person) as ui:
        await ui.pilot.click("#tasks", offset=(8, 2))
        await ui.settle()
        await ui.pilot.click("Footer", offset=(3, 0))
        await ui.until(lambda: person.run(lookup.task, second).claim)
        await ui.pilot.click("#tasks", offset=(17, 0))
        await ui.sees("Nothing is blocked")


async def test_the_theme_is_remembered(person):
    async with running(person) as ui:
        await ui.press("T")
        await ui.until(lambda: person.run(settings.get, "theme"))
    async with running(person) as ui:
        assert not ui.app.current_theme.dark


async def test_with_no_store_it_offers_to_make_one(repo, installed_hosts):
    async with running(None) as ui:
        await ui.sees("no Waypost store in shop")
        await ui.press("enter")
        await ui.sees("No tasks yet")
        await ui.press("n", "A", "enter")
    with Session.open(repo) as session:
        assert session.run(listing.count, "ready") == 1


async def test_the_last_row_of_a_list_that_was_counted_only_so_far_can_be_reached(person, add, monkeypatch):
    monkeypatch.setattr(browsing, "_COUNTED_TASKS", 40)
    monkeypatch.setattr(browsing, "COUNTED_MATCHES", 40)
    monkeypatch.setattr(activity, "_SHORT", 5)
    made = [add(f"Task {number}") for number in range(50)]
    async with running(person, size=(80, 24)) as ui:
        await ui.sees("Ready 40+ · Blocked 0 · All 40+")
        await ui.press("end")
        await ui.sees("50 of 50")
        assert ui.selected.id == made[-1]
        await ui.press("8", "/", *"task", "enter")
        await ui.sees("40+ matches")
        await ui.press("end")
        await ui.sees("50 matches")
        assert ui.app.screen.journal.selected.record == made[0]

"""Sorting, grouping, views, zoom and ids, by their keys."""

import pytest

from tests.tui.driver import running
from waypost.operations import lists, tasks

pytestmark = pytest.mark.anyio


async def choose(ui, words):
    await ui.press("O")
    await ui.type([*words, "enter"])


async def test_a_grouped_list_pages_past_its_headings_and_keeps_its_selection(person, add):
    for number in range(100):
        add(f"Task {99 - number:02}", labels=[["api"], ["ui"], []][number % 3])
    async with running(person, (80, 24)) as ui:
        await choose(ui, "title")
        assert ui.selected.title == "Task 00"
        await choose(ui, "group label")
        await ui.sees("label groups, by title · 1 of 100")
        assert ui.text.split("\n")[2].split()[1:3] == ["api", "34"]
        await ui.type("j" * 34)
        assert (ui.selected.title, ui.selected.labels) == ("Task 02", ("ui",))
        await ui.press("k")
        assert ui.selected.title == "Task 99"

        def line():
            return next(y for y, text in enumerate(ui.text.split("\n")) if "Task 99" in text)

        before = line()
        add("In a new group above", labels=["aaa"])
        await ui.sees("35 of 101")
        assert (ui.selected.title, line()) == ("Task 99", before)
        person.run(tasks.update, ui.selected.id, labels=[])
        await ui.sees("101 of 101")
        assert ui.selected.title == "Task 99"
        await ui.press("g")
        await ui.sees("│ aaa")
        assert ui.selected.title == "In a new group above"


async def test_a_view_and_ids_outlast_a_restart(person, add):
    add("Crash", type="bug")
    add("Apples")
    zebra = add("Zebras")
    async with running(person, (80, 24)) as ui:
        await ui.type([*"/-type:bug -x#OZ"])
        assert ui.app.focused.value == "-type:bug -x#OZ"
        await ui.press("enter")
        await choose(ui, "reverse")
        await choose(ui, "save")
        await ui.type([*"No [b]ugs", "enter"])
        await ui.sees("Saved the view")
        await ui.press("#")
    async with running(person, (80, 24)) as ui:
        assert f"{zebra} P2 Zebras" in ui.text
        await ui.press("4", "ctrl+p")
        await ui.type("view no")
        await ui.sees("View: No [b]ugs")
        await ui.press("enter")
        await ui.loses("Crash")
        assert ui.selected.id == zebra
        await choose(ui, "delete")
        await ui.press("enter")
        await ui.sees("Deleted the view")
        assert person.run(lists.views) == ()


async def test_zoom_shows_one_pane_until_escape(person, add):
    add("Ship", description="The whole story")
    async with running(person) as ui:
        await ui.press("Z")
        assert [words for words in ("Ship", "Claims", "whole story") if words in ui.text] == ["Ship"]
        await ui.press("enter")
        await ui.sees("The whole story")
        await ui.press("escape", "2")
        assert (ui.app.focused.id, ui.app.focused.outer_size) == ("claims", (120, 34))
        await ui.press("escape")
        await ui.sees("Ready 1")

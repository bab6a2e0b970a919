"""Others write while the person looks and types."""

import asyncio
import shutil
import sys

import pytest

from tests.tui.driver import running
from waypost.errors import StoreError
from waypost.operations import claims, status, tasks
from waypost.work import lookup
from waypost_tui.live import refresh
from waypost_tui.panes import record_list

pytestmark = pytest.mark.anyio

INSERT_URGENT_TASKS = """
from waypost.session import Session
from waypost.operations import tasks
with Session.open(name="amber") as session:
    for number in range(5):
        session.run(tasks.create, f"Urgent request {number}", priority=0)
"""


@pytest.fixture
def quick_ticks(monkeypatch):
    monkeypatch.setattr(refresh, "TICK_SECONDS", 0.02)


@pytest.fixture
def slow_reactions(monkeypatch):
    monkeypatch.setattr(record_list, "REACTION_SECONDS", 60)


def line_of(ui, words):
    return next(number for number, line in enumerate(ui.text.split("\n")) if words in line)


async def test_selection_scroll_and_typing_survive_another_process_inserting_above(person, add, monkeypatch):
    monkeypatch.setattr(refresh, "TICK_SECONDS", 600)  # only the file watch can bring the news
    ids = [add(f"Request {number}") for number in range(60)]
    async with running(person) as ui:
        await ui.press("/", "r", "e", "enter", "G", "k", "k", "/")
        line = line_of(ui, "P2 Request 57")
        writer = await asyncio.create_subprocess_exec(sys.executable, "-c", INSERT_URGENT_TASKS)
        assert await writer.wait() == 0
        await ui.sees("Ready 65")
        assert (ui.selected.id, line_of(ui, "P2 Request 57")) == (ids[57], line)
        await ui.press("q")
        await ui.sees("/req · 65 matches")
        assert (ui.selected.id, line_of(ui, "P2 Request 57")) == (ids[57], line)


async def test_a_list_wheeled_away_from_its_cursor_stays_there(person, agent, add):
    ids = [add(f"Task {number}") for number in range(120)]
    async with running(person) as ui:
        ui.board.pane.scroll_to(y=80, animate=False)
        await ui.sees("Task 85")
        line = line_of(ui, "Task 85")
        agent("amber").run(tasks.create, "Urgent", priority=0)
        await ui.sees("Ready 121")
        assert (ui.selected.id, line_of(ui, "Task 85")) == (ids[0], line)


async def test_a_new_row_is_marked_briefly_and_a_draft_stays(person, agent, add, clock, quick_ticks):
    task = add("Ship")
    async with running(person) as ui:
        await ui.press("m")
        await ui.type("half a thought")
        agent("amber").run(tasks.create, "Urgent", priority=0)
        await ui.sees("▎P0 Urgent")
        clock.advance(seconds=4)
        await ui.loses("▎P0 Urgent")
        assert "half a thought" in ui.text
        assert ui.selected.id == task


async def test_a_row_that_moves_as_c_is_pressed_is_still_the_one_claimed(person, agent, add):
    task = add("Mine")
    async with running(person) as ui:
        agent("amber").run(tasks.create, "Pushed in", priority=0)
        await ui.press("c")
    assert [held.id for held in person.run(lookup.held_by, "dev")] == [task]


async def test_a_row_that_leaves_as_c_is_pressed_passes_the_key_to_no_other(
    person, agent, add, slow_reactions
):
    task, _ = add("Wanted"), add("Innocent")
    async with running(person) as ui:
        agent("amber").run(claims.claim, task)
        await ui.sees("Ready 1")
        await ui.press("c")
        await ui.sees("is claimed by amber")
    assert person.run(lookup.held_by, "dev") == ()


async def test_the_task_being_read_stays_when_it_leaves_its_list(person, agent, add):
    task, _ = add("Reading"), add("Other")
    async with running(person) as ui:
        await ui.press("enter")
        agent("amber").run(status.close, [task], reason="Done by amber")
        await ui.sees("Outcome   Done by amber")
        await ui.press("x")
    assert person.run(lookup.task, task).status == "open"


async def test_ages_tick_and_a_lease_lapses_with_no_write(person, agent, add, clock, quick_ticks):
    agent("amber").run(claims.claim, add("Ship"))
    async with running(person) as ui:
        await ui.press("2")
        clock.advance(seconds=2)
        await ui.sees("seen 2s ago · 29m left")
        clock.advance(minutes=42)
        await ui.sees("lapsed 12m")
        await ui.sees("Ready 1")


async def test_a_write_to_a_store_that_has_gone_is_reported_and_the_draft_kept(person, add):
    add("Ship")
    async with running(person) as ui:
        await ui.press("m")
        await ui.type("precious")
        shutil.rmtree(person.folder)
        await ui.press("ctrl+s")
        await ui.sees("The store in")
        assert "precious" in ui.text


async def test_the_board_shows_behind_a_dialog_that_is_about_to_be_repainted(person, add):
    add("Ship")
    async with running(person) as ui:
        await ui.press("m")
        for _ in range(3):
            ui.app.screen.refresh()
            assert "P2 Ship" in ui.text


async def test_a_refresh_that_is_cut_short_is_made_again(person, add, monkeypatch):
    async with running(person) as ui:
        live, board = ui.app.ctx.live, ui.board
        reload = board.reload

        async def cut_short():
            monkeypatch.setattr(board, "reload", reload)
            raise asyncio.CancelledError

        monkeypatch.setattr(board, "reload", cut_short)
        await asyncio.to_thread(ui.app.projects._watcher.stop)  # so that no watcher asks for it
        add("Paint the shed")
        with pytest.raises(asyncio.CancelledError):
            await live.catch_up()
        await ui.sees("Paint the shed")


async def test_each_new_problem_is_told_once_even_over_one_that_stands(person):
    async with running(person) as ui:
        for cause in ("It is gone.", "It is gone.", "It is damaged.", "It is gone."):
            with ui.app.ctx.live.reading():
                raise StoreError(cause)
        await ui.until(lambda: len(ui.app._notifications) >= 2)
        assert [one.message for one in ui.app._notifications] == ["It is gone.", "It is damaged."]

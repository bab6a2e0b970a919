"""Search, following ids, marking and the Activity screen, by real keys."""

import pytest

from tests.support import commit, waypost, worktree
from tests.tui import shop
from tests.tui.driver import Driver, running
from waypost.operations import claims, knowledge, messages, status, undo
from waypost.views import activity
from waypost.work import lookup
from waypost_tui.app import Workstation

HOSTILE = "[/dim] [b \x1b[31m red"


@pytest.mark.anyio
async def test_search_reaches_a_closed_task_where_keys_act_and_a_note(person, add):
    task = add(f"Café menu {HOSTILE}")
    person.run(messages.note, task, f"zebra {HOSTILE}")
    person.run(status.close, [task])
    add("Other")
    async with running(person, (80, 24)) as ui:
        await ui.type('scafe "')
        await ui.sees("1 match")
        assert "[/dim] [b" in ui.text and "\x1b" not in ui.text
        await ui.press("enter", "x")
        assert person.run(lookup.task, task).status == "open"
        await ui.clear_toasts()
        ui.send(*"szebra", "enter")
        await ui.sees(f"back to {task}")
        assert "zebra [/dim]" in ui.text
        await ui.press("1")
        assert ui.app.screen is ui.board


@pytest.mark.anyio
async def test_ids_are_followed_by_key_and_click_and_back(person, add):
    far = add("Far away", priority=4)
    near = add("Nearby", priority=3, description=f"漢字 see {far}.")
    first = add("First", priority=0, description=f"A well-known case of {near}")
    async with running(person) as ui:
        assert ui.board.detail.links == (near,)
        await ui.press("f", "enter")
        await ui.sees("back to Board")
        y, line = next((y, line) for y, line in enumerate(ui.text.split("\n")) if far in line)
        await ui.pilot.click(offset=(line.index(far) + 2, y))
        await ui.sees("Far away")
        await ui.press("backspace")
        assert ui.app.screen.subject.id == near
        await ui.press("backspace")
        assert not ui.in_dialog and ui.selected.id == first


@pytest.mark.anyio
async def test_marked_tasks_change_together_and_one_undo_takes_it_back(person, add):
    ids = [add(f"Job {letter} {HOSTILE}") for letter in "abc"]

    def states():
        return [person.run(lookup.task, task).status for task in ids]

    async with running(person, (80, 24)) as ui:
        for keys, state in ((["x", "enter"], "closed"), (["z", "enter"], "deferred")):
            ui.send("g", " ", " ")
            await ui.sees("2 marked")
            await ui.press(*keys)
            await ui.loses("2 marked")
            assert states() == [state, state, "open"]
            person.run(undo.undo)
            assert states() == ["open"] * 3
            await ui.sees("Ready 3")


@pytest.mark.anyio
async def test_one_refusal_changes_no_marked_task_and_keeps_the_marks(person, add):
    free, held = add("Free job"), add("Held job")
    async with running(person) as ui:
        await ui.press("/")
        await ui.sees("label:auth type:bug")
        await ui.type("job s")
        assert ui.board.pane.filter == "job s"
        await ui.press("escape", "g", " ", " ")
        person.run(status.block, held, reason="later")
        await ui.press("c")
        await ui.sees("Nothing was changed")
        assert person.run(lookup.task, free).claim is None
        person.run(status.unblock, held)
        await ui.press("c")
        assert [person.run(lookup.task, task).assignee for task in (free, held)] == ["dev", "dev"]


@pytest.mark.anyio
async def test_activity_opens_where_it_was_left_and_follows_another_process(person, agent, add):
    old = add("Old job")
    person.run(activity.mark_looked, 1)
    for number in range(70):
        add(f"Job {number}.")
    amber = agent("claude-amber")
    amber.run(claims.claim, old)
    amber.run(knowledge.decide, f"Use tabs {HOSTILE}", why="Habit")
    async with running(person, (80, 24)) as ui:
        await ui.press("8")
        await ui.sees("72 since you last looked")
        journal = ui.app.screen.journal
        assert journal.selected.task_title == "Job 0."
        assert len(journal.window.entries) < 50
        assert "no hook has fired" in ui.text and "↳ Old job" in ui.text
        assert waypost("create", "From outside").returncode == 0
        await ui.sees("73 since you last looked")
        assert journal.selected.task_title == "Job 0."
        await ui.press("g")
        await ui.sees("created From outside")
        assert person.run(activity.last_looked) == 74
        await ui.press("]")
        await ui.sees("2 matches")
        await ui.press("escape")
        ui.send(*"/kind:dec", "enter")
        await ui.sees("1 match")
        await ui.press("enter")
        await ui.sees("Habit")
        await ui.press("8")
        assert ui.app.screen.journal is journal


@pytest.mark.anyio
async def test_marked_tasks_are_prioritised_released_and_blocked(person, agent, add):
    ids = [add("One"), add("Two")]
    for task in ids:
        agent("claude-amber").run(claims.claim, task)

    def each(field):
        return [getattr(person.run(lookup.task, task), field) for task in ids]

    async with running(person, (80, 24)) as ui:
        await ui.press("2", " ", " ", "p", "left", "enter")
        assert each("priority") == [1, 1]
        await ui.press("g", " ", " ", "r")
        await ui.sees("takes work from claude-amber")
        await ui.press("y")
        assert each("claim") == [None, None]
        await ui.press("1", "g", " ", " ", "b", "w", "enter")
        assert each("status") == ["blocked", "blocked"]


@pytest.mark.anyio
async def test_the_mouse_scrolls_the_journal_and_opens_a_search_hit(person, add):
    for number in range(80):
        add(f"Job {number}.")
    async with running(person, (80, 24)) as ui:
        await ui.press("8")
        journal = ui.app.screen.journal
        journal.scroll_to(y=60, animate=False)
        await ui.sees("Job 10.")
        assert journal.selected.task_title == "Job 19."
        await ui.type("sjob 42")
        await ui.sees("1 match")
        await ui.pilot.click("OptionList", offset=(12, 0))
        await ui.sees("back to Activity")
        assert ui.app.screen.subject.title == "Job 42."


@pytest.mark.parametrize("size", [(80, 24), (160, 48)], ids=["80x24", "160x48"])
@pytest.mark.parametrize("view", ["activity", "search", "page"])
def test_view(view, size, repo, snap_compare):
    keys = {"activity": "8", "search": "spass", "page": [*"scookie", "enter"]}[view]

    async def press(pilot):
        ui = Driver(pilot.app, pilot)
        await ui.settle()
        await ui.type(keys)

    with shop.build(repo) as session:
        assert snap_compare(Workstation(session), terminal_size=size, run_before=press)


@pytest.mark.anyio
async def test_claiming_marked_tasks_warns_of_an_unmerged_blocker(person, agent, add, repo):
    storage = add("Storage")
    ids = [add(title, deps=[storage]) for title in ("Login", "Logout")]
    commit(tree := worktree(repo, "storage"), {"a": "b"})
    agent("birch", tree).run(status.close, [storage])
    async with running(person, (200, 36)) as ui:
        await ui.press(" ", " ", "c")
        await ui.sees("Claimed 2 tasks")
        (toast,) = ui.app._notifications
        assert f"{storage} was finished on branch storage" in toast.message
        assert all(person.run(lookup.task, task).claim for task in ids)


@pytest.mark.anyio
@pytest.mark.parametrize("screen", ["1", "8"])
async def test_the_filter_bar_is_the_same_on_the_board_and_in_activity(person, add, screen):
    for title in ("Job a", "Job b", "Other"):
        add(title)
    async with running(person) as ui:
        await ui.press("8", screen, "/")
        assert ui.app.focused.styles.background.hex.lower() == ui.app.current_theme.panel
        await ui.type("job")
        await ui.press("down", "enter")
        listed = ui.app.screen.filtered
        assert (listed.filter, listed.cursor, ui.app.focused) == ("job", 1, listed)
        await ui.press("escape")
        assert listed.filter == ""


@pytest.mark.anyio
async def test_a_filter_that_cannot_work_says_why_and_a_half_typed_one_does_not(person, add):
    add("Rotate tokens")
    person.run(knowledge.decide, "Keep the name", why="Apps pin it")
    async with running(person, (80, 24)) as ui:
        await ui.type("/type:")
        await ui.sees("1 match")
        await ui.type("{x}")
        await ui.sees("'{x}' is not a task type")
        await ui.press("escape")
        await ui.type("stokens label:")
        await ui.sees("1 match")

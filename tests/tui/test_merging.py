"""Merging approved work by its key."""

import pytest

from tests.support import commit, git
from tests.tui.driver import running
from tests.work.approved import approved, picture

pytestmark = pytest.mark.anyio


@pytest.fixture
def work(repo, person, agent, clock):
    done = approved(repo, person, agent, "login", {"a.txt": "[b]A\n", ".gitignore": "*.log\n"})
    (done.tree / "run.log").touch()
    clock.advance(days=1)
    return done


async def test_from_the_inbox_a_check_fails_then_passes_and_the_worktree_goes(repo, person, work):
    before = picture(repo)
    async with running(person, (80, 24)) as ui:
        await ui.press("5")
        await ui.sees("M merge")
        await ui.press("M")
        await ui.sees(f"login at {work.commit[:8]} goes into main.")
        ui.send("s", "tab", *"cat a.txt nope", "enter")
        await ui.sees("Nothing was merged. The check failed")
        await ui.sees("[b]A")
        assert picture(repo) == before
        await ui.press(*["backspace"] * 5, "enter")
        await ui.sees("y remove")
        await ui.sees("run.log?")
        assert work.tree.exists()
        assert git(repo, "log", "-1", "--format=%s") == f"Do login ({work.task})"
        await ui.press("y")
        await ui.sees("Removed the worktree")
        await ui.press("escape")
        await ui.sees("Nothing needs you")
    assert not work.tree.exists()


async def test_from_the_review_a_check_shows_live_and_can_be_stopped(repo, person, work):
    before = picture(repo)
    async with running(person, (80, 24)) as ui:
        await ui.press("5")
        await ui.sees("Do login")
        await ui.press("enter", "M")
        await ui.sees("goes into main")
        await ui.press("tab")
        await ui.type("sh -c 'cat a.txt; sleep 60'")
        await ui.press("enter")
        await ui.sees("[b]A")
        await ui.press("escape")
        await ui.sees("Nothing was merged. It was stopped.")
        assert picture(repo) == before
        await ui.press("ctrl+u", "enter")
        await ui.sees("y remove")
        await ui.press("enter")
        await ui.sees("Nothing needs you")
    assert (work.tree.exists(), (repo / "a.txt").exists()) == (True, True)


async def test_on_the_board_a_conflict_is_refused(repo, person, work):
    commit(repo, {"a.txt": "other\n"})
    async with running(person) as ui:
        await ui.press("]", "]")
        await ui.sees("Do login")
        await ui.press("M")
        await ui.sees("conflicts with main in a.txt")
        assert not ui.in_dialog

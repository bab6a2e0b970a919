"""A new store's project offers its hosts and imports in the workstation."""

import pytest

from tests.cli.test_first_run import SOURCES
from tests.support import commit
from tests.tui.driver import running
from waypost.session import Session
from waypost.views import listing

pytestmark = pytest.mark.anyio


async def test_each_offer_waits_for_its_key_and_binding_decisions_for_a_second(repo, installed_hosts):
    commit(repo, SOURCES | {".taskmaster/tasks/tasks.json": SOURCES[".taskmaster/tasks/tasks.json"][:-2]})
    installed_hosts("claude", "gemini")
    async with running(None, size=(80, 24)) as ui:
        await ui.press("enter")
        await ui.sees("8  Import notes for agents")
        await ui.press("9", "1")
        await ui.sees("✓  Connect Claude Code")
        await ui.press("3")
        await ui.sees("Imported 1 task.")
        await ui.press("5")
        await ui.sees("tasks.json, line 1")
        await ui.press("6")
        await ui.sees("told to follow 1 decision")
        with Session.open(repo) as session:
            assert session.run(listing.count, "decisions") == 0
        await ui.press("6")
        await ui.sees("Imported 1 decision.")
        await ui.press("enter")
        await ui.sees("Fix login")
    with Session.open(repo) as session:
        assert [session.run(listing.count, one) for one in ("all", "decisions", "memories")] == [1, 1, 0]
    assert (repo / ".claude/settings.json").exists() and not (repo / ".gemini").exists()


async def test_no_key_is_offered_once_every_offer_is_taken(repo, installed_hosts):
    installed_hosts("claude")
    async with running(None, size=(80, 24)) as ui:
        await ui.press("enter")
        await ui.sees("1 do it now")
        await ui.press("1")
        await ui.sees("✓  Connect Claude Code")
        assert "do it now" not in ui.text and "go on to the Board" in ui.text

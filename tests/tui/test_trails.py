"""The trail in the workstation."""

import asyncio

import pytest

from tests.tui.driver import running
from tests.views.test_trails import ran
from waypost.operations import claims, hooks, trails
from waypost_tui.live import refresh
from waypost_tui.live.watcher import Watcher

pytestmark = pytest.mark.anyio


async def test_the_trail_is_live_with_no_full_refresh_is_not_copied_and_can_be_cleared(
    person, agent, add, monkeypatch
):
    monkeypatch.setattr(refresh, "TICK_SECONDS", 0.02)
    monkeypatch.setattr(Watcher, "_run", lambda _: None)  # as in the moments before it has started
    amber, birch = agent("amber"), agent("birch")
    amber.run(claims.claim, add("Add VAT"))
    birch.run(hooks.record, [ran("make docs")])
    async with running(person) as ui:
        await ui.press("2")
        await ui.settle()
        with monkeypatch.context() as patch:
            patch.setattr(refresh.Live, "_is_behind", lambda _: asyncio.sleep(0, False))
            amber.run(hooks.record, [ran("pytest -q", "[red]1 failed[/]", 1)])
            await ui.sees("▏ [red]1 failed[/]")
        await ui.press("Y")
        await ui.sees("Copied all")
        assert "Add VAT" in ui.app.clipboard and "pytest" not in ui.app.clipboard
        await ui.press("ctrl+p")
        await ui.type("Clear the trail")
        await ui.sees("what the hooks saw")
        await ui.press("enter")
        await ui.sees("On Add VAT")
        await ui.press("enter")
        await ui.sees("Clear 1 trail")
        await ui.press("y")
        await ui.loses("pytest -q")
        assert [one.agent for one in person.run(trails.kept).items] == ["birch"]

"""Going between screens, and the Briefing."""

import threading

import pytest

from tests.tui.driver import running
from waypost.briefing import prime
from waypost.operations import briefing, claims, documents, handoffs, knowledge, settings
from waypost.work import lookup
from waypost_tui.screens.briefing import REST

pytestmark = pytest.mark.anyio


async def test_the_briefing_is_the_preview_for_the_chosen_task_or_agent(person, agent, add):
    first, second, held = add("Ship"), add("Polish [b]\x1b"), add("Passkeys")
    amber = agent("claude-amber")
    amber.run(claims.claim, held)
    amber.run(handoffs.checkpoint, held, done="Routes", next="Verify **the** chain")

    async def shows(**wanted):
        expected = person.run(prime.preview, **wanted)
        await ui.press("Y")
        assert ui.app.clipboard == expected.text
        assert f"{expected.bytes:,} of {expected.budget:,} bytes" in ui.text
        assert [line for line in expected.text.split("\n") if line[:60] not in ui.text] == []

    async with running(person, (200, 60)) as ui:
        await ui.press("9")
        await shows(task=first)
        await ui.press("@")
        await ui.type(["a", "m", "enter"])
        await shows(agent="claude-amber")
        assert "Verify **the** chain" in ui.text
        await ui.press("/")
        await ui.type([*"polish", "enter"])
        await shows(agent="claude-amber", task=second)
        await ui.press("]")
        await shows()


async def test_each_screen_keeps_its_place_and_the_tabs_fit(person, agent, add):
    add("First")
    second = add("Second")
    agent("claude-amber").run(knowledge.remember, "Tests need the fixtures")
    async with running(person, (80, 24)) as ui:
        top = ui.text.split("\n")[0]
        assert "Board  5 Inbox  6 Plans  7 Docs  8 Activity  9 Briefing" in top
        assert top.endswith("1 agent ")
        assert not ui.app.is_screen_installed("Briefing")
        await ui.press("j")
        await ui.pilot.click(ui.board.header, offset=(top.index("Briefing"), 0))
        await ui.sees("A new agent · on Second")
        await ui.type(["]", "1"])
        assert (ui.selected.id, ui.board.pane.listing.name) == (second, "ready")
        await ui.press("9")
        await ui.sees("You are claude-amber")
        await ui.press("4")
        assert ui.app.focused.id == "memories"
        await ui.type(["9", "escape"])
        assert ui.app.screen is ui.board


async def test_previews_are_few_off_the_ui_thread_and_only_while_visible(person, add, clock, monkeypatch):
    threads, preview = [], prime.preview

    def watched(call, **wanted):
        threads.append(threading.current_thread())
        return preview(call, **wanted)

    monkeypatch.setattr(briefing, "preview", watched)
    person.run(settings.change, "briefing_bytes", "2000")
    async with running(person, (80, 24)) as ui:
        live = ui.app.ctx.live
        await ui.press("9")
        await ui.sees("Nothing was left out")
        for number in range(20):
            person.run(knowledge.remember, f"Fact {number}. " + "Long. " * 40)
        await live.catch_up()
        await ui.settle()
        assert (len(threads), ui.board.panes[3].total) == (1, 0)

        clock.advance(seconds=REST.total_seconds())
        await live.tick()
        await ui.sees(f"Left out  Memories {person.run(preview).sections['memories'].left_out}")

        await ui.press("escape")
        clock.advance(minutes=1)
        await live.tick()
        await ui.settle()
        assert (len(threads), ui.board.panes[3].total) == (2, 20)
    assert threading.main_thread() not in threads


async def test_keys_on_screens_without_a_selection_work_or_say_why_not(person, add):
    task = add("Ship")
    async with running(person, (80, 24)) as ui:
        await ui.press("c", "8", "x")
        await ui.sees("anything else” needs a record.")
        await ui.press("u")
        assert person.run(lookup.task, task).status == "open"
        await ui.type([*"/cut-"])
        assert ui.app.focused.value == "cut-"
        await ui.press("escape", "9", "e")
        await ui.sees("needs a record. s finds one.")
        await ui.press("t")
        await ui.type([*"Pause", "enter"])
        await ui.sees("Told all")


async def test_the_full_screen_dialogs_have_help(person, add):
    add("Ship")
    person.run(documents.add, "Roles", text="First")
    async with running(person, (80, 24)) as ui:
        await ui.press("d", "?")
        await ui.sees("Previous file")
        await ui.press("escape", "escape", "7", "d", "?")
        await ui.sees("Compare with an older revision")

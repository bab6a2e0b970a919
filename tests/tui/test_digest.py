"""The digest on `H` and after time away, with real keys."""

import pytest
from textual.events import Key

from tests.tui.driver import running
from waypost.operations import digest, status
from waypost_tui.app import Workstation

pytestmark = pytest.mark.anyio


@pytest.fixture
def night(person, agent, add, clock):
    """The person left, and amber finished the first of three tasks."""
    made = [add(title) for title in ("Take [b]cards[/b]", "Send receipts", "Refund")]
    clock.advance(minutes=1)
    person.run(digest.mark_present)
    clock.advance(hours=9)
    agent("amber").run(status.close, made[:1])
    return made


async def test_it_opens_once_after_time_away_and_its_ids_can_be_followed(person, clock, night):
    async with running(person, size=(80, 24)) as ui:
        await ui.sees("(9h ago)")
        assert "Take [b]cards[/b]  (amber" in ui.text
        clock.advance(seconds=2)
        await ui.click(night[0])
        assert ui.app.screen.subject.id == night[0]
        await ui.press("escape", "escape")
        assert not ui.in_dialog
        await ui.press("H")
        await ui.sees("(9h ago)")
        await ui.press("]")
        await ui.sees("3 opened")
        await ui.press("H")
        assert not ui.in_dialog
    assert person.run(digest.away_since) is None


async def test_ones_own_work_is_no_news(person, add, clock):
    person.run(digest.mark_present)
    clock.advance(hours=9)
    person.run(status.close, [add(f"Mine {number}") for number in range(11)])
    async with running(person, size=(80, 40)) as ui:
        assert not ui.in_dialog
        await ui.press("H")
        await ui.sees("And 1 more. enter shows more.")
        await ui.press("enter")
        await ui.loses("And 1 more")


async def test_a_key_that_crosses_with_it_goes_to_the_board(person, night):
    async with running(person) as ui:
        await ui.sees("What happened")
        await ui.press("j")
        assert not ui.in_dialog
        assert ui.selected.id == night[2]
        await ui.sees("While you were away: 1 finished")


async def test_it_stays_shut_when_keys_were_typed_ahead(person, night, monkeypatch):
    mount = Workstation.on_mount
    monkeypatch.setattr(Workstation, "on_mount", lambda app: (app.post_message(Key("5", "5")), mount(app)))
    async with running(person) as ui:
        await ui.sees("While you were away")
        assert ui.app.screen.tab_title == "Inbox"
        assert "What happened" not in ui.text

"""Each key that changes a task, checked against the store."""

import pytest

from tests.tui.driver import running
from waypost.operations import claims, handoffs, status, tasks
from waypost.views import detail, listing
from waypost.work import lookup

pytestmark = pytest.mark.anyio


async def test_claim_then_release(person, add):
    add("Later", priority=3)
    task = add("First", priority=0)
    async with running(person) as ui:
        await ui.press("c")
        assert person.run(lookup.task, task).claim.holder == "dev"
        await ui.sees("Claimed “First”")
        await ui.press("2", "r")
        assert person.run(lookup.task, task).ready


async def test_an_agents_live_claim_is_taken_or_released_only_after_a_yes(person, agent, add):
    first, second = add("First"), add("Second")
    for task in (first, second):
        agent("amber").run(claims.claim, task)
    async with running(person) as ui:
        await ui.press("2")
        chosen = ui.selected.id
        await ui.press("r", "enter", "c", "escape")
        assert person.run(lookup.task, chosen).claim.holder == "amber"
        await ui.press("c", "y")
        assert person.run(lookup.task, chosen).claim.holder == "dev"
        await ui.press("g" if ui.board.pane.cursor else "G", "r", "y")
        assert person.run(lookup.held_by, "amber") == ()


async def test_a_refusal_says_why(person, add):
    task = add("Stuck")
    person.run(status.block, task, reason="no keys")
    async with running(person) as ui:
        await ui.press("c")
        await ui.sees("Select a task first")
        await ui.press("]", "c")
        await ui.sees("cannot be claimed")
    assert person.run(lookup.task, task).claim is None


async def test_block_with_a_reason_then_unblock(person, add):
    task = add("Ship")
    async with running(person) as ui:
        await ui.press("b", "enter")
        await ui.sees("Say what blocks it")
        await ui.type("no keys")
        await ui.press("enter")
        assert person.run(lookup.task, task).reason == "no keys"
        await ui.press("]", "b")
        assert person.run(lookup.task, task).ready


async def test_block_on_picked_tasks_then_unblock(person, add):
    task, schema, review = add("Ship"), add("Schema"), add("Review")
    async with running(person) as ui:
        await ui.press("b")
        await ui.type("rev")
        await ui.press("down", "enter", "]", "B", "down", "enter")
        assert set(person.run(lookup.task, task).blocked_by) == {review, schema}
        await ui.press("b")
        assert person.run(lookup.task, task).ready


async def test_hand_off_starts_from_the_checkpoint_and_offers_the_other_agents(person, agent, add):
    task, amber = add("Login"), agent("amber")
    agent("birch").run(claims.heartbeat)
    amber.run(claims.claim, task)
    amber.run(handoffs.checkpoint, task, next="Verify")
    async with running(person) as ui:
        await ui.press("2", "h", "down", "enter")
        await ui.type("Routes")
        await ui.press("ctrl+s")
    found = person.run(detail.show, task)
    assert (found.checkpoint.done, found.checkpoint.next, found.checkpoint.to) == (
        "Routes",
        "Verify",
        "birch",
    )
    assert (found.record.claim, found.record.reserved_for) == (None, "birch")


async def test_close_names_what_it_frees_and_reopen_undoes_it(person, add):
    task = add("Schema")
    add("Ship", deps=[task])
    async with running(person) as ui:
        await ui.press("x")
        await ui.type("merged")
        await ui.press("enter")
        closed = person.run(lookup.task, task)
        assert (closed.status, closed.reason) == ("closed", "merged")
        await ui.sees("That frees “Ship”")
        await ui.press("[", "G", "h")
        await ui.sees("That task is closed")
        await ui.press("x")
        assert person.run(lookup.task, task).status == "open"


async def test_note_priority_and_defer(person, add):
    task = add("Ship")
    async with running(person) as ui:
        await ui.press("m")
        await ui.type("quite so")
        await ui.press("ctrl+s", "p", "0", "enter", "z")
        await ui.type("+2h")
        await ui.press("enter")
    found = person.run(detail.show, task)
    assert [note.text for note in found.notes] == ["quite so"]
    assert (found.record.priority, found.record.status) == (0, "deferred")
    assert (found.record.deferred_until - person.now()).total_seconds() == 7200


async def test_new_task_and_subtask(person, add):
    add("Older", priority=0)
    async with running(person) as ui:
        await ui.press("n", "enter")
        await ui.sees("The title is empty")
        ui.send(*"Ship", "tab", *"Soon", "tab", "b", "tab", "1", "tab", *"a, b", "tab", *"Works", "ctrl+s")
        await ui.until(lambda: ui.selected.title == "Ship")
        made = person.run(lookup.task, ui.selected.id)
        assert (made.description, made.type, made.priority, made.labels) == ("Soon", "bug", 1, ("a", "b"))
        assert [criterion.text for criterion in made.acceptance] == ["Works"]
        await ui.press("N")
        await ui.type("Part")
        await ui.press("enter")
    assert person.run(listing.page, "all", "Part").items[0].parent == made.id


async def test_a_form_saved_after_an_agent_changed_the_task_overwrites_nothing(person, agent, add):
    task = add("Ship")
    async with running(person) as ui:
        await ui.press("e")
        await ui.type(" it")
        agent("amber").run(tasks.update, task, title="Theirs", description="Their words")
        await ui.press("enter")
        await ui.sees("Someone changed this")
        assert "Ship it" in ui.text
        assert person.run(lookup.task, task).title == "Theirs"
        await ui.press("enter")
    saved = person.run(lookup.task, task)
    assert (saved.title, saved.description) == ("Ship it", "Their words")


async def test_a_draft_takes_two_escapes_to_discard(person, add):
    task = add("Ship")
    async with running(person) as ui:
        await ui.press("m", "x", "escape")
        assert ui.in_dialog
        await ui.press("escape")
        assert not ui.in_dialog
    assert person.run(detail.show, task).notes == ()


async def test_long_text_goes_to_the_editor_and_a_failed_editor_changes_nothing(person, add, monkeypatch):
    task = add("Ship", description="Mine")
    async with running(person) as ui:
        monkeypatch.setenv("EDITOR", """sh -c 'echo lost > "$0"; exit 1'""")
        await ui.press("e", "ctrl+o")
        await ui.sees("status 1")
        monkeypatch.setenv("VISUAL", """sh -c 'echo more >> "$0"'""")
        await ui.press("ctrl+o", "ctrl+s")
    assert person.run(lookup.task, task).description == "Mine\nmore"


async def test_copying(person, add):
    task = add("Ship", description="All of it")
    async with running(person) as ui:
        await ui.press("y")
        assert ui.app.clipboard == task
        await ui.press("Y")
        assert ui.app.clipboard.startswith(f"{task}\nShip\n")
        assert "All of it" in ui.app.clipboard


async def test_keys_typed_ahead_act_in_order(person, add):
    ids = [add(f"Task {number}") for number in range(4)]
    async with running(person) as ui:
        ui.send("j", "c", "j", "m", *"quick", "ctrl+s")
        await ui.until(lambda: person.run(detail.show, ids[3]).notes)
    assert [task.id for task in person.run(lookup.held_by, "dev")] == [ids[1]]
    assert person.run(detail.show, ids[3]).notes[0].text == "quick"


async def test_a_filter_and_a_form_typed_ahead_end_where_enter_was_pressed(person, add):
    add("Other")
    task = add("Fix a/b")
    async with running(person) as ui:
        ui.send("/", *"a/b", "enter", "p", "1", "enter", "c")
        await ui.until(lambda: person.run(lookup.task, task).claim)
    assert person.run(lookup.task, task).priority == 1


async def test_a_blocker_chosen_in_one_burst_of_keys_is_the_one_that_was_typed(person, add):
    blocked, _, wanted = add("Ship"), add("Polish"), add("Review the schema")
    async with running(person) as ui:
        await ui.press("b")
        await ui.type([*"schema", "down", "enter"])
        await ui.sees("now waits on “Review the schema”")
    assert list(person.run(lookup.task, blocked).blocked_by) == [wanted]


async def test_with_the_hub_out_of_reach_the_palette_claims_offline(person, no_hub):
    task = person.run(tasks.create, "Round totals").id
    async with running(person) as ui:
        await ui.until(lambda: ui.selected)
        await ui.press("c")
        await ui.sees("offline”")
        await ui.press("ctrl+p")
        await ui.type("Claim offline")
        await ui.sees("without the team's hub")
        await ui.press("enter")
        await ui.until(lambda: person.run(lookup.task, task).claim)

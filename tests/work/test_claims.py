"""Leases, lapse and takeover."""

import pytest

from waypost.db.local import LeaseRow
from waypost.errors import NotFound, Refused
from waypost.operations import claims, handoffs, settings, status, tasks
from waypost.views import detail, listing
from waypost.work import lookup

LATE_CALLS = {
    "close": lambda run, task: run(status.close, [task], reason="My findings"),
    "close by update": lambda run, task: run(tasks.update, task, status="closed", reason="My findings"),
    "defer": lambda run, task: run(status.defer, task, reason="My findings"),
    "defer by update": lambda run, task: run(tasks.update, task, status="deferred", reason="My findings"),
    "checkpoint": lambda run, task: run(handoffs.checkpoint, task, next="My findings"),
    "handoff": lambda run, task: run(handoffs.hand_off, task, done="Half", next="Rest", tried="My findings"),
}


def test_ordinary_calls_keep_a_claim_for_an_hour(amber, birch, task, clock):
    amber.run(claims.claim, task)
    for _ in range(3):
        clock.advance(minutes=29)
        with pytest.raises(Refused, match="claimed by amber, last seen 29m ago"):
            birch.run(claims.claim, task)
        amber.run(listing.page, "ready")


@pytest.mark.parametrize("minutes", [30, 5])
def test_a_claim_lapses_with_its_lease_and_the_next_call_revives_it(person, amber, task, clock, minutes):
    if minutes != 30:
        person.run(settings.change, "lease_minutes", minutes)
    amber.run(claims.claim, task)
    clock.advance(minutes=minutes, seconds=-1)
    assert not person.run(lookup.task, task).ready
    clock.advance(seconds=2)
    (offered,) = person.run(listing.page, "ready").items
    assert offered.claim.state == "lapsed"
    assert amber.run(lookup.task, task).claim.state == "working"


def test_a_persons_claim_never_lapses(person, amber, task, clock):
    person.run(claims.claim, task)
    clock.advance(days=400)
    with pytest.raises(NotFound):
        amber.run(claims.claim_next)
    assert amber.run(claims.claim, task, take=True).claim.holder == "amber"


@pytest.mark.parametrize("late_call", LATE_CALLS)
def test_a_late_holder_is_refused_and_its_text_becomes_a_note(amber, birch, task, clock, late_call):
    amber.run(claims.claim, task)
    clock.advance(minutes=31)
    birch.run(claims.claim_next)
    with pytest.raises(Refused, match=r"birch holds it now.*kept there as a note"):
        LATE_CALLS[late_call](amber.run, task)
    shown = birch.run(detail.show, task)
    assert (shown.record.status, shown.record.assignee, shown.checkpoint) == ("in_progress", "birch", None)
    assert [(note.author, "My findings" in note.text) for note in shown.notes] == [("amber", True)]


@pytest.mark.parametrize("meanwhile", ["released", "closed", "blocked by the old holder"])
def test_late_text_is_kept_however_the_claim_ended(person, amber, birch, task, meanwhile):
    amber.run(claims.claim, task)
    if meanwhile == "released":
        person.run(claims.release, task)
    elif meanwhile == "closed":
        person.run(status.close, [task], reason="Not needed")
    else:
        birch.run(claims.claim, task, take=True)
        amber.run(status.block, task, reason="No key")
    before = person.run(lookup.task, task)
    with pytest.raises(Refused, match="kept there as a note"):
        amber.run(status.close, [task], reason="My findings")
    shown = person.run(detail.show, task)
    assert (shown.record, len(shown.notes)) == (before, 1)


@pytest.mark.parametrize("call", LATE_CALLS)
def test_an_agent_cannot_act_on_anothers_claim(amber, birch, task, call):
    before = amber.run(claims.claim, task)
    with pytest.raises(Refused, match="claimed by amber"):
        LATE_CALLS[call](birch.run, task)
    assert amber.run(lookup.task, task) == before


@pytest.mark.parametrize("take", [False, True])
def test_claiming_a_closed_task_leaves_its_reason(person, amber, task, take):
    (closed,) = person.run(status.close, [task], reason="Shipped").closed
    with pytest.raises(Refused, match="is closed"):
        amber.run(claims.claim, task, take=take)
    assert person.run(lookup.task, task) == closed


def test_blocking_keeps_the_claim(person, amber, task):
    claim = amber.run(claims.claim, task).claim
    assert person.run(status.block, task, reason="Wait for legal").claim == claim
    resumed = person.run(status.unblock, task)
    assert (resumed.status, resumed.claim) == ("in_progress", claim)


def test_a_reservation_lasts_one_lease_and_through_a_block(person, amber, birch, task, clock):
    person.run(handoffs.hand_off, task, done="Half", next="Rest", to="birch")
    person.run(status.block, task, reason="No key")
    person.run(status.unblock, task)
    with pytest.raises(Refused, match="reserved for birch"):
        amber.run(claims.claim, task)
    assert birch.run(lookup.task, task).ready
    clock.advance(minutes=31)
    assert amber.run(claims.claim_next).id == task


CLAIM_ENDINGS = {
    "release": lambda holder, person, task: holder.run(claims.release, task),
    "close": lambda holder, person, task: holder.run(status.close, [task]),
    "handoff": lambda holder, person, task: holder.run(handoffs.hand_off, task, done="Half", next="Rest"),
    "taken by a person": lambda holder, person, task: person.run(claims.claim, task, take=True),
}


@pytest.mark.parametrize("ending", CLAIM_ENDINGS)
def test_a_lease_goes_with_its_claim(person, amber, new, ending):
    """Every `ready` reads all leases, so those of ended claims must not pile up."""

    def leased(call):
        return set(call.store.scalars(LeaseRow.select(LeaseRow.task)))

    ended, blocked = (amber.run(claims.claim, new()).id for _ in range(2))
    assert person.run(leased) == {ended, blocked}
    amber.run(status.block, blocked, reason="Keys")
    CLAIM_ENDINGS[ending](amber, person, ended)
    assert person.run(leased) == {blocked}

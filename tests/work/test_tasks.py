"""Holds, loops, edits and bad input."""

import time

import pytest

from waypost import limits
from waypost.db import journal
from waypost.errors import BadInput, NotFound, Outdated, Refused
from waypost.operations import claims, handoffs, links, messages, status, tasks
from waypost.views import detail, history, listing
from waypost.work import frontier, lookup


def ids(session, name):
    return [task.id for task in session.run(listing.page, name).items]


def written(session):
    return session.run(lambda call: journal.last_seq(call.store))


@pytest.mark.parametrize("hold", ["is blocked: No key", "is deferred", "waits on"])
def test_a_held_grandparent_holds_every_descendant(person, new, hold):
    top, blocker = new(), new(type="epic")
    leaf = new(parent=new(parent=top))
    if hold == "is deferred":
        person.run(status.defer, top)
    else:
        person.run(status.block, top, **({"on": blocker} if hold == "waits on" else {"reason": "No key"}))
    new(parent=leaf)
    assert ids(person, "ready") == []
    assert person.run(frontier.why_not_ready, leaf)[0].startswith(f"is under {top}, which {hold}")
    person.run(status.unblock, top)
    assert len(ids(person, "ready")) == 1


def test_a_loop_is_refused_with_its_path(person, new):
    parent = new()
    child, outsider = new(parent=parent), new()
    person.run(links.add, parent, outsider)
    before = written(person)
    with pytest.raises(Refused, match=f"{parent} waits on {child}, which is under {parent}"):
        person.run(links.add, parent, child)
    with pytest.raises(Refused, match=f"{outsider} is under {parent}, which waits on {outsider}"):
        person.run(tasks.update, outsider, parent=parent, title="Moved")
    with pytest.raises(Refused, match="loop"):
        new(parent=parent, deps=[parent])
    assert written(person) == before


def test_epics_are_found_but_never_offered(person, new):
    empty, full = new(type="epic"), new(type="epic")
    child = new(parent=full)
    assert (ids(person, "ready"), ids(person, "unfinished")) == ([child], [empty, full, child])


@pytest.mark.parametrize("until", ["+1h", "2027-01-15 02:00", "2:00", "2027-01-15T09:00Z"])
def test_a_deferral_ends_at_the_same_moment_in_every_zone(person, task, clock, monkeypatch, until):
    def move_to(zone):
        monkeypatch.setenv("TZ", zone)
        time.tzset()

    clock.time = 1_800_000_000  # 01:00 in Denver
    move_to("MST7")
    person.run(status.defer, task, until=until)
    move_to("JST-9")
    clock.advance(minutes=59)
    assert person.run(frontier.why_not_ready, task) == ("is deferred until 2027-01-15 18:00",)
    clock.advance(minutes=1)
    assert ids(person, "ready") == [task]


def test_close_is_all_or_nothing_and_names_what_it_freed(person, new, task):
    waiting = new(deps=[task])
    with pytest.raises(NotFound):
        person.run(status.close, [task, "wp-missing"])
    assert [freed.id for freed in person.run(status.close, [task]).unblocked] == [waiting]


def test_an_edit_of_an_outdated_version_overwrites_nothing(person, amber, task):
    version = person.run(lookup.task, task).version
    theirs = amber.run(tasks.update, task, description="Found the cause")
    with pytest.raises(Outdated):
        person.run(tasks.update, task, description="My draft", if_version=version)
    assert (
        person.run(tasks.update, task, title="Mine", if_version=theirs.version).description
        == theirs.description
    )


def test_only_an_id_or_enough_of_its_start_is_found(person, task):
    calls = [
        *(lookup.task, detail.show, history.history, claims.claim, claims.release, status.defer),
        *(status.unblock, status.reopen, links.graph),
        lambda call, given: status.close(call, [given]),
        lambda call, given: status.block(call, task, on=given),
        lambda call, given: messages.note(call, given, "Text"),
        lambda call, given: tasks.update(call, given, title="Text"),
        lambda call, given: tasks.create(call, "Text", deps=[given]),
        lambda call, given: handoffs.checkpoint(call, given, next="Text"),
    ]
    for given in ("null", "", task[:6], task[-5:], "wp-%", "\udcff"):
        for call in calls:
            with pytest.raises(NotFound):
                person.run(call, given)
    assert written(person) == 1
    assert person.run(lookup.task, task.removeprefix("wp-")).id == task
    assert person.run(lookup.task, task[:7]).id == task


def test_bad_fields_are_refused_and_nothing_is_written(person, task):
    for fields in (
        *({"title": title} for title in ("", " \n\t", "x" * (limits.LINE + 1), "caf\udce9")),
        *({"priority": priority} for priority in (-1, 5, "1")),
        {"type": "saga"},
        {"description": "x" * (limits.TEXT + 1)},
        {"labels": [" "]},
        {"labels": [str(number) for number in range(limits.ITEMS + 1)]},
    ):
        with pytest.raises(BadInput):
            person.run(tasks.create, **{"title": "Fine"} | fields)
        with pytest.raises(BadInput):
            person.run(tasks.update, task, **fields)
    for until in ("soon", "-1h", "2020-01-01", "25:00", "0001-01-01"):
        with pytest.raises(BadInput):
            person.run(status.defer, task, until=until)
    assert written(person) == 1


def test_a_reason_with_no_status_is_refused_and_not_dropped(person):
    task = person.run(tasks.create, "One").id
    with pytest.raises(BadInput, match="waypost note"):
        person.run(tasks.update, task, priority=0, reason="A customer waits")

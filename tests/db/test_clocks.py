"""A wrong clock harms no other record and no other clone, also where 0.1.0 had let it."""

from contextlib import ExitStack

import pytest

from tests.db.clones import clone, exchange, foreign_line
from tests.support import Clock
from waypost.db import queries, skew
from waypost.db.call import Call, Caller
from waypost.db.events import imported
from waypost.db.tables import TaskRow
from waypost.errors import Outdated
from waypost.exchange import ingest
from waypost.operations import doctor, handoffs, knowledge, tasks, team
from waypost.views import listing, news

START = 1_700_000_000
DAY = 86_400
YEARS = 730 * DAY
POISON = (START + YEARS) * 10**6


@pytest.fixture
def join():
    with ExitStack() as stack:
        yield lambda ahead=0: stack.enter_context(clone(Clock(START + ahead)))


def poisoned(kind, record, fields, *, second, count, **envelope):
    """A line that 0.1.0 wrote at the right time, once its clock had become a counter."""
    return foreign_line(kind, record, fields, clock=POISON + count, at=(START + second) * 1000, **envelope)


def row(copy, task):
    return copy.store.get(TaskRow, task)


def titles(copy):
    return [task.title for task in copy.run(listing.page, "all").items]


def newest_step(copy, task):
    return copy.store.first(queries.newest_checkpoint(task)).next


@pytest.mark.parametrize("is_same_task", [False, True])
def test_the_later_edit_and_checkpoint_win_and_not_the_busier_clone(join, is_same_task):
    busy, quiet, fast = join(), join(), join(YEARS)
    task, other = (busy.run(tasks.create, title).id for title in "AB")
    exchange(busy, fast)
    fast.run(tasks.update, task if is_same_task else other, title="Fast")
    exchange(busy, fast)
    busy.run(tasks.update, task, title="After the fast one")
    exchange(busy, quiet)
    assert row(quiet, task).title == "After the fast one"
    busy.clock.advance(seconds=1)
    quiet.clock.advance(seconds=2)
    for n in range(5):
        busy.run(tasks.update, task, title=f"Earlier {n}")
        busy.run(handoffs.checkpoint, task, next="Earlier")
        busy.run(tasks.create, "Made earlier")
    quiet.run(tasks.update, task, title="Later")
    quiet.run(handoffs.checkpoint, task, next="Later")
    quiet.run(tasks.create, "Made later")
    exchange(busy, quiet)
    assert (row(busy, task).title, newest_step(busy, task), titles(busy)[-1]) == (
        "Later",
        "Later",
        "Made later",
    )


@pytest.mark.parametrize("ahead", [YEARS, -YEARS, 90, -90])
def test_what_is_written_after_seeing_another_follows_it(join, ahead):
    right, wrong = join(), join(ahead)
    task = right.run(tasks.create, "A").id
    for n, copy in enumerate([right, wrong, right, wrong, wrong, right]):
        copy.run(tasks.update, task, title=f"Turn {n}")
        copy.run(handoffs.checkpoint, task, next=f"Turn {n}")
        copy.run(handoffs.checkpoint, next=f"Turn {n}")
        exchange(right, wrong)
        own = right.store.first(queries.newest_own_checkpoint("dev")).next
        assert {row(right, task).title, newest_step(right, task), own} == {f"Turn {n}"}
    assert not right.conflicts()


def test_a_corrected_clock_is_not_followed(join):
    mended, other = join(YEARS), join(5)
    mended.run(knowledge.remember, "Old", key="first")
    mended.clock.advance(seconds=-YEARS)
    mended.run(knowledge.remember, "New", key="first")
    mended.run(tasks.create, "First")
    other.run(tasks.create, "Second")
    other.run(knowledge.remember, "Newer", key="second")
    exchange(mended, other)
    assert titles(other) == ["First", "Second"]
    assert [memory.text for memory in other.run(listing.page, "memories").items] == ["Newer", "New"]


def test_a_store_that_was_poisoned_goes_by_its_authors_times(join):
    copy = join(3 * DAY)
    with copy.store.writing():
        copy.store.set_local_value("clock", POISON + 900)
    copy.receive(
        poisoned("task", "a", {"title": "First"}, second=1, count=500),
        poisoned("task", "z", {"title": "Second"}, second=2, count=7),
        poisoned("task", "y", {"title": "Third"}, second=2, count=8),
        poisoned("memo", "old", {"text": "Three days old"}, second=0, count=1),
        poisoned("memo", "new", {"text": "Today"}, second=3 * DAY - 9, count=2),
        foreign_line("memo", "fast", {"text": "From the fast clock"}, clock=POISON),
    )
    copy.run(tasks.create, "Fourth")
    assert titles(copy) == ["First", "Second", "Third", "Fourth"]
    assert [memo.text for memo in copy.peek("amber", news.recent_conversation)] == ["Today"]


@pytest.mark.parametrize("change", [{"title": "Later"}, {"description": "Later"}])
def test_a_later_edit_with_a_lower_clock_outdates_a_version(join, change):
    copy = join(9)
    copy.receive(poisoned("task", "a", {"title": "Earlier"}, second=1, count=500))
    version = copy.run(listing.page, "all").items[0].version
    copy.receive(poisoned("task", "a", change, second=2, count=7))
    with pytest.raises(Outdated):
        copy.run(tasks.update, "a", title="Mine", if_version=version)
    copy.run(tasks.update, "a", title="Mine", if_version=copy.run(listing.page, "all").items[0].version)


def from_file(second, title):
    at = (START + second) * 1000
    return imported("task", "a", {"title": title}, at=at, actor="a", source="s", task="a").encode()


def test_an_import_counts_from_its_time_against_a_poisoned_edit(join):
    copy = join()
    copy.receive(from_file(1, "Old file"), poisoned("task", "a", {"title": "Edit"}, second=2, count=1))
    assert row(copy, "a").title == "Edit"
    copy.receive(from_file(3, "New file"))
    assert row(copy, "a").title == "New file"


def test_an_old_file_does_not_beat_the_edit_of_a_slow_clock(join):
    copy = join(-YEARS)
    copy.receive(from_file(5, "File"))
    copy.run(tasks.update, "a", title="Edit")
    copy.receive(from_file(1, "File"))
    assert (row(copy, "a").title, copy.conflicts()) == ("Edit", set())


def warnings_of(copy, *lines):
    call = Call(copy.store, Caller("dev"), copy.store.folder, copy.clock)
    ingest.take(call, lines)
    return call.warnings


def dated(second, **envelope):
    return foreign_line("task", "a", {"title": "T"}, clock=(START + second) * 10**6, **envelope)


def test_an_arrival_names_a_fast_machine_once_a_day(join):
    copy = join()
    assert not warnings_of(copy, dated(200), dated(-YEARS), from_file(YEARS, "File"))
    (said,) = warnings_of(copy, dated(YEARS), dated(YEARS))
    assert "far dated changes 2 years ahead" in said
    assert not warnings_of(copy, dated(YEARS))
    copy.clock.advance(seconds=DAY)
    assert warnings_of(copy, dated(YEARS))


def test_an_arrival_names_a_slow_machine_but_not_one_that_followed_a_fast_one(join):
    copy = join()
    warnings_of(copy, dated(0, id="sound", origin="near"), dated(YEARS, id="fast", origin="quick"))
    assert not warnings_of(copy, dated(YEARS + 1, at=START * 1000, replaces={"title": ["fast"]}))
    (said,) = warnings_of(copy, dated(1, at=(START - 3 * DAY) * 1000, replaces={"title": ["sound"]}))
    assert "far dated changes 3 days behind what it had seen from near" in said


def test_doctor_names_the_machine_until_it_is_mended_or_a_week_has_passed(join):
    copy = join()

    def named(day):
        return [wrong.machine for wrong in skew.standing(copy.store, "here", (START + day * DAY) * 1000)]

    copy.receive(dated(50 * YEARS), dated(YEARS, origin="mended"), dated(1, origin="mended"))
    copy.receive(dated(2, origin="here"))
    assert (named(6), named(8)) == (["far"], [])
    copy.receive(dated(50 * YEARS))
    (check,) = (check for check in doctor.examine(copy.store.folder) if check.state != "ok")
    assert (check.subject, check.state) == ("clocks", "todo") and "far dated" in check.message


def test_team_status_repeats_for_a_day_the_warning_that_only_the_relay_heard(join):
    copy = join()

    def said():
        call = Call(copy.store, Caller("dev"), copy.store.folder, copy.clock)
        team.status(call)
        return call.warnings

    heard = warnings_of(copy, dated(YEARS))
    assert heard and said() == heard
    copy.clock.advance(seconds=DAY)
    assert not said()

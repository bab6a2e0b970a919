"""Long lists and journals as a screen reads them. The limits are lowered, so that a few rows are long."""

import pytest

from waypost.db import shortlists
from waypost.operations import claims, knowledge, lists, messages, status, tasks
from waypost.operations.lists import Count
from waypost.views import activity, browsing, listing
from waypost.views.activity import ActivityFilter

TITLES = (
    "Fix the cookie banner",
    "Migration of the keyboard",
    "決済画面の修正",
    "Café parseHeader",
    "Old cookie",
)


@pytest.fixture
def made(person, agent, clock, monkeypatch):
    """Tasks to find, with ordinary ones ahead of them in the lists and in Activity."""
    for name, value in {
        "SHORT": 5,
        "TRIED": 4,
        "ENOUGH": 3,
        "COUNTED_MATCHES": 10,
        "_COUNTED_TASKS": 20,
    }.items():
        monkeypatch.setattr(browsing, name, value)
    monkeypatch.setattr(activity, "_SHORT", 5)

    def create(title, **fields):
        clock.advance(seconds=1)
        return person.run(tasks.create, title, **fields).id

    ids = [create(title, priority=3, description="Of biscuits") for title in TITLES]
    person.run(tasks.update, ids[1], labels=["backend/auth"])
    agent("claude-amber").run(claims.claim, ids[0])
    agent("codex-birch").run(messages.note, ids[0], "The refund test is flaky")
    person.run(status.close, [ids[4]])
    for number in range(6):
        person.run(knowledge.remember, f"Fact {number} " + "on refunds" * (not number), key=f"fact-{number}")
    for number in range(30):
        create(f"Chore {number}", priority=1)
    return ids


def typed(ids):
    half_typed = [word[:end] for word in ("migration", "keyboard") for end in range(3, len(word) + 1)]
    others = [
        "COOKIE",
        "cookie banner",
        "cookie -old",
        "-chore",
        "chore",
        "nothing",
        "画面",
        "cafe",
        "header",
    ]
    return [
        *half_typed,
        *others,
        ids[2],
        ids[2][:8],
        ids[2][3:9],
        "auth",
        "amber",
        "amber cookie",
        "biscuits",
    ]


def test_a_long_list_finds_by_its_index_what_reading_every_row_finds(person, made):
    with person.snapshot() as reader:
        for name in ("all", "ready", "knowledge"):
            for text in (*typed(made), "label:backend/auth", "refund", "fact-0"):
                rows, every = reader.run(lists.browse, name, text), reader.run(listing.page, name, text).items
                assert rows.items(100) == every, (name, text)
                assert [rows.position(one.id) for one in every] == [*range(len(every))]
        assert [task.id for task in reader.run(lists.first, "all", "cookie", 5)] == [made[0], made[4]]
        # The middle of a word is in no index, which shows that one was used.
        assert reader.run(lists.count, "all", "igration") == Count(0)
        assert reader.run(listing.count, "all", "igration") == 1


def test_a_long_journal_does_too(person, made):
    with person.snapshot() as reader:
        for text in (
            *typed(made),
            "flaky",
            "cookie flaky",
            "birch refund",
            "closed",
            "by:birch",
            "claimed cookie",
        ):
            found = reader.run(activity.browse, wanted := ActivityFilter.parse(text))
            every = reader.run(activity.page, wanted).items
            assert found.items(100) == every, text
            assert [found.newer(one.seq) for one in every] == [*range(len(every))]
        assert reader.run(activity.browse, ActivityFilter.parse("flaky")).count() == Count(1)
        assert reader.run(activity.browse, ActivityFilter.parse("laky")).count() == Count(0)


def test_a_word_too_common_for_a_shortlist_is_found_by_reading_on(person, made, monkeypatch):
    monkeypatch.setattr(shortlists, "_MOST_RECORDS", 1)
    monkeypatch.setattr(shortlists, "_MOST_ENTRIES", 1)
    assert person.run(lists.count, "all", "cookie") == Count(2)
    assert person.run(activity.browse, ActivityFilter.parse("cookie")).count() == Count(5)


def test_a_count_stops_at_a_round_number_past_the_row_asked_for(person, made):
    every, chores = (person.run(lists.browse, "all", text) for text in ("", "chore"))
    assert [str(every.count(row)) for row in (0, 19, 20)] == ["20+", "20+", "35"]
    assert [str(chores.count(row)) for row in (0, 10, 29)] == ["10+", "20+", "30"]


def test_the_index_of_actors_is_not_chosen_for_one_records_events(person):
    query = "EXPLAIN QUERY PLAN SELECT line FROM events WHERE record = ? AND actor = ?"
    (plan,) = person.run(lambda call: call.store.sql(query, "wp-1", "amber").fetchall())
    assert "(record=?" in plan[-1]


def test_a_term_that_a_list_ignores_hides_nothing_when_the_list_is_long(person, made):
    whole = person.run(listing.page, "knowledge", "refunds label:auth").items
    assert whole and person.run(lists.first, "knowledge", "refunds label:auth", 10) == whole

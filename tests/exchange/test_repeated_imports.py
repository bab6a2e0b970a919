"""Importing again, in any order, and over work done here."""

from dataclasses import replace
from itertools import permutations

import pytest

from tests.exchange.exports import bring, day, edge, ids, issue, journal, memory, remarks, shown
from waypost.db import journal as journal_module
from waypost.errors import NotFound
from waypost.knowledge import memories
from waypost.operations import claims, knowledge, links, messages, status, tasks
from waypost.session import Session

PROJECT = (
    issue("bd-1", labels=["web"], comments=[{"id": 1, "author": "dev", "text": "Hi", "created_at": day(1)}]),
    issue("bd-2", dependencies=[edge("bd-1")]),
    issue("bd-3", status="in_progress", dependencies=[edge("bd-2", "parent-child")]),
    memory("race", "Test with -race"),
)
TOMBSTONE = {"id": "bd-1", "status": "tombstone", "deleted_at": day(5), "deleted_by": "dev"}


@pytest.fixture
def clone(tmp_path_factory):
    return lambda: Session.create(tmp_path_factory.mktemp("clone"))


def test_importing_twice_or_in_two_clones_gives_the_same_events(person, clone):
    bring(person, *PROJECT)
    once = journal(person)
    again = bring(person, *PROJECT)
    assert journal(person) == once
    tallies = (again.tasks, again.links, again.notes, again.memories)
    assert [(tally.total, tally.unchanged) for tally in tallies] == [(3, 3), (2, 2), (1, 1), (1, 1)]
    with clone() as other:
        bring(other, *reversed(PROJECT))
        assert journal(other) == once


def test_a_dry_run_writes_nothing_and_foretells_the_summary(person):
    bring(person, issue("bd-1"), issue("bd-9"))
    before = journal(person)
    newer = (issue("bd-1", title="New", updated=2), issue("bd-9"), *PROJECT[1:])
    foretold = bring(person, *newer, dry_run=True)
    assert journal(person) == before
    assert (foretold.tasks.new, foretold.tasks.updated, foretold.tasks.unchanged) == (2, 1, 1)
    assert bring(person, *newer) == replace(foretold, dry_run=False)


def test_an_old_file_leaves_newer_work_alone(person):
    bring(person, *PROJECT)
    person.run(links.remove, "bd-2", "bd-1")
    person.run(status.close, ["bd-1"])
    person.run(knowledge.forget, "race")
    bring(person, *PROJECT, issue("bd-4", updated=9))
    assert shown(person, "bd-1").record.status == "closed"
    assert shown(person, "bd-1").links == ()
    assert ids(person, "memories") == []


def test_a_later_edit_in_beads_changes_only_the_field_it_touched(person, clock):
    bring(person, issue("bd-1", status="in_progress", labels=["web"]))
    person.run(claims.release, "bd-1")
    person.run(tasks.update, "bd-1", priority=4, labels=[])
    later = {"updated_at": "2999-01-01T00:00:00Z", "title": "Renamed", "labels": ["api", "web"]}
    bring(person, issue("bd-1", status="in_progress", **later))
    task = shown(person, "bd-1").record
    assert (task.title, task.priority, task.status, task.labels) == ("Renamed", 4, "open", ("api",))


def test_the_newest_version_wins_in_any_order_with_what_it_dropped(repo, clone):
    versions = (
        issue("bd-1", labels=["a", "b"], description="Old", dependencies=[edge("p", "parent-child")]),
        issue("bd-1", updated=2, labels=["c"], acceptance_criteria="Draft", ephemeral=True),
        issue("bd-1", updated=3, labels=["a"], acceptance_criteria="Final"),
    )
    for order in permutations(versions):
        with clone() as session:
            for version in order:
                bring(session, version)
            task = shown(session, "bd-1").record
            assert (task.labels, task.description, task.parent, task.ready) == (("a",), "", None, True)
            assert [criterion.text for criterion in task.acceptance] == ["Final"]
            settled = journal(session)
            assert remarks(bring(session, *order))["repeated_id"] == ["bd-1"]
            assert journal(session) == settled


def test_a_memory_follows_the_newer_file(person):
    old, new = (issue("bd-1"), memory("k", "Old")), (issue("bd-1", updated=2), memory("k", "New"))
    assert [bring(person, *file).memories.updated for file in (old, new, old)] == [0, 1, 0]
    assert person.run(memories.recall, "k").text == "New"


def test_a_comment_that_was_renumbered_is_not_doubled(person):
    for comment_id, at in ((4, "2020-01-02T01:00:00.25-08:00"), ("a-uuid", day(2))):
        bring(person, issue("bd-1", comments=[{"id": comment_id, "text": "Hi", "created_at": at}]))
    assert len(shown(person, "bd-1").notes) == 1


def test_absence_deletes_nothing(person):
    bring(person, *PROJECT)
    bring(person, issue("bd-2", updated=2))
    assert ids(person) == ["bd-1", "bd-2", "bd-3"]
    assert shown(person, "bd-2").record.blocked_by == ("bd-1",)


def test_a_tombstone_stays_dead_when_an_older_file_follows(person):
    assert remarks(bring(person, TOMBSTONE)) == {"deleted": ["bd-1"]}
    assert bring(person, issue("bd-1")).tasks.total == 0
    with pytest.raises(NotFound):
        shown(person, "bd-1")


def test_a_tombstone_removes_a_task_until_beads_makes_it_again(person):
    bring(person, issue("bd-1"))
    assert remarks(bring(person, TOMBSTONE)) == {"removed": ["bd-1"]}
    assert ids(person) == []
    bring(person, issue("bd-1", updated=6))
    assert ids(person) == ["bd-1"]


def test_a_tombstone_spares_a_task_that_was_worked_on_since(person):
    bring(person, issue("bd-1"))
    person.run(messages.note, "bd-1", "Still needed")
    assert remarks(bring(person, TOMBSTONE)) == {"deletion_ignored": ["bd-1"]}
    assert ids(person) == ["bd-1"]


def test_an_interrupted_import_is_finished_by_repeating_it(person, monkeypatch):
    def interrupt(stage, done, total):
        if stage == "Writing":
            raise KeyboardInterrupt

    # So that a small file takes several transactions.
    monkeypatch.setattr(journal_module, "_STEP", 10)
    many = [issue(f"bd-{number}") for number in range(120)]
    with pytest.raises(KeyboardInterrupt):
        bring(person, *many, progress=interrupt)
    written = len(ids(person))
    assert 0 < written < 120

    reports = []
    assert bring(person, *many, progress=lambda *report: reports.append(report)).tasks.new == 120 - written
    assert len(ids(person)) == 120
    assert reports[0] == ("Reading", 0, 120)
    assert reports[-1] == ("Writing", 120 - written, 120 - written)

"""Taking an import back, running it again, and what clones make of both."""

import io
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from tests.exchange.exports import bring, edge, export, ids, issue, journal, memory, shown
from waypost.cli.progress import logged_progress
from waypost.db import audit
from waypost.db.events import MARK, Event
from waypost.db.merge import merge
from waypost.errors import NotFound, Refused
from waypost.exchange import ingest
from waypost.operations import claims, messages, tasks
from waypost.operations.imports import import_path, undo_import
from waypost.operations.undo import undo
from waypost.session import Session
from waypost.views import digest, listing
from waypost_tui.launch import root

TRACKER = (
    issue("bd-epic", issue_type="epic"),
    issue("bd-first"),
    issue("bd-next", parent="bd-epic", dependencies=[edge("bd-first")], comments=[{"text": "Mind the tare"}]),
    issue("bd-idle", comments=[{"text": "Some day"}]),
    memory("units", "Weights are in grams"),
)
EVERY = ["bd-epic", "bd-first", "bd-idle", "bd-next"]


@pytest.fixture
def clone(tmp_path, clock):
    (tmp_path / "clone").mkdir()
    with Session.create(tmp_path / "clone", clock=clock) as session:
        yield session


def sync(*sessions):
    for one, other in (sessions, sessions[::-1], sessions):
        other.run(ingest.take, journal(one))


def decisions(*days):
    Path("adr").mkdir()
    for number, day in enumerate(days, 1):
        text = f"# Choice {number}\n\nDate: {day}\n\n## Status\n\nAccepted\n\n## Decision\n\nDo it.\n"
        Path(f"adr/{number:04}-choice.md").write_text(text)
    return "adr"


def without_marks(session, record):
    """The record's values to a version that knows no marks."""
    events = (event for event in map(Event.decode, journal(session)) if event.record == record)
    merged = merge(e._replace(fields={k: v for k, v in e.fields.items() if k != MARK}) for e in events)
    assert not merged.conflicts()
    return merged.values


def test_an_import_is_undone_and_run_again_any_number_of_times(person):
    mine = person.run(tasks.create, "Mine").id
    for _ in range(3):
        assert bring(person, *TRACKER).tasks.new == 4
        assert ids(person, "memories") == ["units"]
        assert not without_marks(person, "bd-next").get("deleted")
        assert bring(person, *TRACKER).tasks.unchanged == 4
        assert "4 tasks" in person.run(undo).undone[0].summary
        assert (ids(person), ids(person, "memories")) == ([mine], [])
        assert without_marks(person, "bd-next")["deleted"] is True
    assert not audit.drift(person._store).rows
    person.run(undo)
    assert ids(person) == []


def test_what_was_worked_on_stays_with_what_it_needs(person, agent):
    bring(person, *TRACKER)
    agent("amber").run(messages.note, "bd-next", "Begun")
    assert "bd-next" in person.run(undo).undone[0].summary
    assert ids(person) == ["bd-epic", "bd-first", "bd-next"]
    assert len(shown(person, "bd-next").notes) == 2
    assert ids(person, "ready") == ["bd-first"]


def test_a_path_names_the_import_whatever_was_done_since(person):
    bring(person, *TRACKER)
    child = person.run(tasks.create, "Mine", parent="bd-idle").id
    person.run(import_path, export(issue("bd-other"), name="other.jsonl"))
    person.run(undo_import, "issues.jsonl", dry_run=True)
    assert len(ids(person)) == 6
    person.run(undo_import, "issues.jsonl")
    assert ids(person) == ["bd-idle", "bd-other", child]
    with pytest.raises(NotFound):
        person.run(undo_import, "issues.jsonl")


def test_what_an_earlier_import_brought_goes_back_to_what_it_was(person):
    first = [issue("bd-1", labels=["old"]), issue("bd-2")]
    bring(person, *first)
    bring(person, issue("bd-1", updated=3, title="Wrong"), issue("bd-2", updated=3, status="tombstone"))
    person.run(undo)
    assert bring(person, *first).tasks.unchanged == 2
    assert shown(person, "bd-1").record.labels == ("old",)
    assert without_marks(person, "bd-1")["title"] == "Title of bd-1"
    bring(person, issue("bd-1", updated=2, title="Right"))  # older than the one that was undone
    assert shown(person, "bd-1").record.title == without_marks(person, "bd-1")["title"] == "Right"
    assert ids(person, "inbox") == []


def test_clones_agree_on_an_undo_and_on_its_repeat(person, clone):
    bring(person, *TRACKER)
    sync(person, clone)
    person.run(undo)
    sync(person, clone)
    assert ids(person) == ids(clone) == []
    bring(clone, *TRACKER)
    sync(person, clone)
    assert ids(person) == ids(clone) == EVERY


@pytest.mark.parametrize("undoer_hears_first", [True, False])
def test_work_that_the_undo_had_not_heard_of_brings_its_task_back(person, clone, undoer_hears_first):
    bring(person, *TRACKER)
    sync(person, clone)
    clone.run(claims.claim, "bd-idle")
    clone.run(messages.note, "bd-next", "Begun")
    person.run(undo)
    sync(*((clone, person) if undoer_hears_first else (person, clone)))
    assert ids(person) == ids(clone) == EVERY
    assert ids(person, "memories") == ids(clone, "memories") == []
    assert shown(person, "bd-idle").record.title == "Title of bd-idle"
    assert journal(person) == journal(clone)


def test_an_undo_that_arrives_in_parts_leaves_work_all_that_it_needs(person, clone):
    bring(person, *TRACKER)
    sync(person, clone)
    clone.run(messages.note, "bd-next", "Begun")
    person.run(undo)
    for line in sorted(journal(person), key=lambda line: Event.decode(line).record != "bd-next"):
        clone.run(ingest.take, [line])
    sync(clone, person)
    assert ids(person) == ids(clone) == ["bd-epic", "bd-first", "bd-next"]
    assert (ids(person, "ready"), len(shown(person, "bd-next").notes)) == (["bd-first"], 2)


def test_waypost_s_own_export_is_not_undone(person, clone):
    clone.run(tasks.create, "Theirs")
    person.run(import_path, export(*journal(clone)))
    with pytest.raises(Refused, match="merges as a sync does"):
        person.run(undo)


def test_binding_decisions_wait_for_consent_and_old_ones_skip_the_inbox(person, clock):
    today = datetime.fromtimestamp(clock(), UTC).date()
    folder = decisions("2019-03-04", *[today - timedelta(days=1)] * 7)
    asked = []
    with pytest.raises(Refused):
        person.run(import_path, folder, consent=asked.append)
    assert (len(asked[0].binding), journal(person)) == (8, [])
    for _ in range(2):
        person.run(import_path, folder, consent=lambda _: True)
        assert (len(ids(person, "decisions")), len(ids(person, "inbox"))) == (8, 5)
        assert person.run(import_path, folder, consent=asked.append).decisions.unchanged == 8
        person.run(undo)
        assert ids(person, "all decisions") == ids(person, "inbox") == []


@pytest.mark.parametrize(("flags", "answer", "count"), [([], "n", 0), ([], "y", 1), (["--yes"], "", 1)])
def test_a_terminal_is_asked_before_agents_are_bound(person, monkeypatch, capsys, flags, answer, count):
    monkeypatch.setattr(sys, "stdin", io.StringIO(f"{answer}\n"))
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        monkeypatch.setattr(stream, "isatty", lambda: True, raising=False)
    monkeypatch.setattr("waypost.cli.exchange.shown_progress", logged_progress)
    assert (root.run(["import", decisions("2019-03-04"), *flags]) == 0) == bool(count)
    assert ("Would bind agents: 1" in capsys.readouterr().err) == (not flags)
    assert len(ids(person, "decisions")) == count


def test_ephemeral_issues_are_in_no_count_and_no_plan(person):
    wisps = [
        issue(
            f"bd-{status}", status=status, parent="bd-epic", ephemeral=True, closed_at="2020-01-02T00:00:00Z"
        )
        for status in ("open", "blocked", "in_progress", "closed")
    ]
    plans = [issue("bd-epic", issue_type="epic"), issue("bd-patrol", issue_type="epic", wisp=True)]
    bring(person, *plans, issue("bd-step", parent="bd-epic"), *wisps)
    totals = {
        name: person.run(listing.page, name).total for name in ("all", "unfinished", "blocked", "claims")
    }
    assert totals == {"all": 2, "unfinished": 2, "blocked": 0, "claims": 0}
    assert [(plan.id, plan.step_count) for plan in person.run(listing.page, "plans").items] == [
        ("bd-epic", 1)
    ]
    period = person.run(digest.digest, 1_500_000_000_000, 0)
    assert (person.run(digest.stats).total, period.opened, period.finished.total) == (2, 2, 0)
    assert shown(person, "bd-open").record.title == "Title of bd-open"

from contextlib import closing
from itertools import permutations

import pytest

from tests.upkeep.harm import ask, files_holding
from waypost.db import journal, redaction
from waypost.db.events import imported
from waypost.db.store import Store
from waypost.errors import Outdated
from waypost.exchange import ingest
from waypost.operations import documents, queries, redacting, tasks
from waypost.session import Session

WORD = "zanzibar"


@pytest.mark.parametrize(
    "command",
    [
        ("create", WORD, "--description", f"{WORD} " * 2000, "--label", WORD, "--acceptance", WORD),
        ("decide", WORD, "--why", WORD, "--rejected", f"{WORD}: {WORD}"),
        ("invariant", "add", WORD),
        ("remember", WORD, "--key", "door"),
        ("ask", WORD, "--as", "amber"),
        ("tell", "all", WORD),
    ],
    ids=lambda command: command[0],
)
def test_no_byte_of_the_text_is_left(cli, person, command):
    made = cli.json(*command)
    assert files_holding(person, WORD)
    cli.text("redact", made.get("id") or made["key"])
    assert files_holding(person, WORD) == []
    assert cli.json("doctor")["ok"]


def test_a_corrected_record_keeps_its_current_text(cli, person):
    task = cli.new(WORD, "--label", "billing")
    cli.text("update", task, "--title", "Round invoices")
    cli.text("redact", task, "--keep-current")
    assert files_holding(person, WORD) == []
    assert cli.ids("search", "invoices") == cli.ids("list", "--label", "billing") == [task]


def test_it_wins_in_any_arrival_order(cli, person, tmp_path):
    task = cli.new(WORD)
    cli.text("close", task, "--reason", WORD)
    earlier = [line for (line,) in ask(person, "SELECT line FROM events")]
    cli.text("redact", task)
    blanked = [line for (line,) in ask(person, "SELECT line FROM events")]
    for number, order in enumerate(permutations([*earlier, blanked[-1]])):
        with Session.create(environ={"WAYPOST_DIR": str(tmp_path / str(number))}) as other:
            for line in (*order, *earlier):
                other.run(ingest.take, [line])
            assert {line for (line,) in ask(other, "SELECT line FROM events")} == set(blanked)
            assert files_holding(other, WORD) == []


def test_it_reaches_other_clones_and_names_what_it_cannot_clean(team):
    ann, bob = team.join("ann"), team.join("bob")
    task = ann.create(WORD)
    ann.sync()
    bob.sync()
    bob.run(tasks.update, task, priority=0)
    assert "git history" in " ".join(ann.run(redacting.redact, task).not_cleaned)
    for member in (ann, bob, ann):
        member.sync()
    assert files_holding(ann.session, WORD) == files_holding(bob.session, WORD) == []
    assert ann.state() == bob.state()


def test_a_purge_that_a_reader_held_up_is_finished_by_doctor(cli, person, monkeypatch):
    monkeypatch.setattr(redaction, "_READER_PATIENCE_MS", 1)
    task = cli.new(WORD)
    with closing(Store(str(person.folder))) as reader, reader.reading():
        journal.last_seq(reader)
        assert "write-ahead log" in cli.text("redact", task)
    assert "Redacted text may" in cli("doctor").out
    cli.text("doctor", "--fix")
    assert files_holding(person, WORD) == []


def test_keeping_the_current_text_keeps_the_numbers_of_the_criteria(person):
    criteria = ["One", "Two", "Three"]
    task = person.run(tasks.create, "Round invoices", acceptance=criteria[:2]).id
    person.run(tasks.update, task, acceptance=criteria)
    person.run(redacting.redact, task, keep_current=True)
    assert [one.text for one in person.run(queries.task, task).acceptance] == criteria


def test_it_names_a_sync_branch_that_was_renamed(cli, person):
    cli.text("config", "set", "sync_branch", "memory")
    task = cli.new(WORD)
    cli.text("sync")
    assert "The git history of memory," in cli.text("redact", task)


def test_it_says_when_an_earlier_decision_stands_again(cli, person):
    old = cli.json("decide", "Use cookies", "--why", "Simple")["id"]
    new = cli.json("decide", WORD, "--why", "So", "--supersedes", old)["id"]
    assert person.ask(redacting.redact, new).warnings == (f"{old} stands again: Use cookies",)


def test_an_agent_cannot_redact_away_what_the_person_laid_down(cli, person):
    rule = cli.json("invariant", "add", "Money is in cents")["id"]
    refused = cli("redact", rule, "--as", "amber")
    assert refused.code == 3 and "Only a person" in refused.err
    assert cli.ids("invariants") == [rule]
    cli.text("redact", cli.json("invariant", "add", WORD, "--as", "amber")["id"], "--as", "amber")
    assert files_holding(person, WORD) == []


def test_drafts_go_too_whatever_the_id_of_their_document(person):
    versions = [
        imported("document", "notes/a.md", {"text": text}, at=at, actor="ann", source="x", task=None).encode()
        for at, text in enumerate(("One", "Two"), 1)
    ]
    person.run(ingest.take, versions)
    with pytest.raises(Outdated):
        person.run(documents.edit, "notes/a.md", text=WORD, revision=1)
    person.run(redacting.redact, "notes/a.md")
    assert list((person.folder / "drafts").iterdir()) == []

from pathlib import Path

import pytest

from tests.support import waypost_json
from tests.upkeep.harm import RUIN, ask, files_holding
from waypost.db import schema
from waypost.operations import backups, knowledge, tasks


def test_a_restore_can_itself_be_undone(cli, person):
    first = cli.new("First")
    saved = Path(cli.json("backup")["path"])
    second = cli.new("Second")
    assert [one["path"] for one in cli.json("restore")["items"]] == [str(saved)]
    done = cli.json("restore", saved.name)
    assert cli.ids("ready") == [first]
    assert ask(person, "PRAGMA journal_mode") == [("wal",)]
    cli.text("restore", done["previous"])
    assert cli.ids("ready") == [first, second]


@pytest.mark.parametrize("ruin", RUIN)
def test_a_ruined_store_is_replaced_under_an_open_session(cli, person, ruin):
    first = cli.new("First")
    saved = cli.json("backup")["path"]
    RUIN[ruin](person)
    done = waypost_json("restore", saved)
    assert done["was_damaged"] == (ruin != "missing")
    assert ruin == "missing" or Path(done["previous"]).exists()
    later = person.run(tasks.create, "Later").id
    assert cli.ids("ready") == [first, later]
    assert cli.json("doctor")["ok"]


@pytest.mark.parametrize("content", [b"", b'{"id": 1}\n' * 100])
def test_what_is_no_backup_changes_nothing(cli, repo, content):
    task = cli.new("First")
    (repo / "wrong.db").write_bytes(content)
    assert "no Waypost backup" in cli("restore", "wrong.db").err
    assert "already exists" in cli("backup", "wrong.db").err
    assert cli("restore", "absent.db").code == 4
    assert cli.ids("ready") == [task]
    assert (repo / "wrong.db").read_bytes() == content


def test_an_older_backup_is_migrated_and_left_as_it_was(cli, person, monkeypatch):
    task = cli.new("First")
    saved = Path(cli.json("backup")["path"])
    before = saved.read_bytes()
    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, lambda store: None])
    cli.text("restore", saved)
    assert ask(person, "PRAGMA user_version") == [(schema.current_version(),)]
    assert cli.ids("ready") == [task]
    assert saved.read_bytes() == before


def test_news_is_neither_repeated_nor_lost(person, agent):
    amber = agent("amber")
    amber.run(tasks.create, "Arrive")
    person.run(knowledge.add_invariant, "Old rule")
    saved = person.run(backups.back_up).path
    amber.heard(amber.news().receipt)
    for number in range(3):
        person.run(knowledge.add_invariant, f"Undone rule {number}")
    under_way = amber.news().receipt
    backups.restore(str(person.folder), saved)
    assert amber.news().items == ()
    person.run(knowledge.add_invariant, "New rule")
    amber.heard(under_way)
    assert ["New rule" in one.text for one in amber.news().items] == [True]


def test_a_restore_does_not_revive_redacted_text(cli, person):
    task = cli.new("The door code is zanzibar")
    saved = cli.json("backup")["path"]
    cli.text("redact", task)
    cli.text("restore", saved)
    assert files_holding(person, "zanzibar") == [f"./backups/{Path(saved).name}"]


def test_sync_sends_and_receives_everything_afterwards(team):
    ann, bob = team.join("ann"), team.join("bob")
    ann.create("Before")
    ann.sync()
    saved = ann.run(backups.back_up).path
    ann.create("Synced later")
    bob.create("From bob")
    bob.sync()
    ann.sync()
    ann.create("Never synced")
    backups.restore(str(ann.session.folder), saved)
    ann.create("After")
    assert ann.sync().sent == 1
    bob.sync()
    assert ann.titles() == ["After", "Before", "From bob", "Synced later"]
    assert ann.state() == bob.state()


@pytest.mark.parametrize("ruin", [None, *RUIN])
def test_a_redaction_of_a_record_newer_than_the_backup_outlasts_a_restore_and_an_import(
    cli, person, tmp_path, ruin
):
    saved, exported = cli.json("backup")["path"], str(tmp_path / "all.jsonl")
    task = cli.new("The door code is zanzibar")
    cli.text("export", "-o", exported)
    cli.text("redact", task)
    if ruin:
        RUIN[ruin](person)
    cli.text("restore", saved)
    assert cli.ids("list") == []
    cli.text("import", exported)
    assert cli.ids("list") == [task] and "zanzibar" not in cli.text("export", "-o", "-")

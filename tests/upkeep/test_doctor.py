import json

import pytest

from tests.upkeep.harm import RUIN, scribble_on, tamper
from waypost.operations import doctor, tasks


def broken(cli, *options):
    ran = cli("--json", "doctor", *options)
    found = [one for one in json.loads(ran.out)["findings"] if one["state"] == "broken"]
    assert ran.code == (3 if found else 0)
    return {one["subject"]: one["message"] for one in found}


@pytest.mark.parametrize(
    ("statement", "subject"),
    [
        ("UPDATE tasks SET title = 'Other'", "tables"),
        ("DELETE FROM tasks", "tables"),
        ("UPDATE tasks SET offered = 0", "tables"),
        ("INSERT INTO conflicts (kind, record, field) VALUES ('task', 'ghost', 'title')", "tables"),
        ("DROP TABLE tasks", "tables"),
        ("DROP TABLE search_work", "tables"),
        ("INSERT INTO search_work (search_work) VALUES ('delete-all')", "search"),
        ("DELETE FROM search_entries", "search"),
        ("UPDATE search_entries SET checksum = 1, indexed_checksum = 1", "search"),
        ("DELETE FROM search_work_data WHERE id > 10", "search"),
        ("INSERT INTO search_work (title) VALUES ('invoices')", "search"),
    ],
)
def test_a_fault_is_found_and_fixed(cli, person, statement, subject):
    task = cli.new("Round invoices")
    tamper(person, statement)
    assert "doctor --fix" in broken(cli)[subject]
    assert broken(cli, "--fix") == {}
    assert cli.ids("ready") == cli.ids("search", "invoices") == [task]


def test_a_damaged_file_whose_journal_reads_is_saved(cli, person):
    task = cli.new("Round invoices")
    scribble_on(person, "tasks")
    assert "damaged" in broken(cli)["file"]
    assert "waypost doctor" in cli("backup").err
    assert "kept as" in cli.text("doctor", "--fix")
    later = person.run(tasks.create, "From a session that stayed open").id
    assert cli.ids("ready") == [task, later]


@pytest.mark.parametrize("ruin", RUIN)
def test_a_store_beyond_repair_points_to_restore(cli, person, ruin):
    cli.new("Round invoices")
    RUIN[ruin](person)
    person.close()
    assert "waypost restore" in broken(cli)["file"]
    assert broken(cli, "--fix").keys() == {"fix", "file"}


def test_an_unreadable_event_is_named(cli, person):
    cli.new("Round invoices")
    tamper(person, "UPDATE events SET line = '{'")
    assert "Cannot read 1 event" in broken(cli, "--fix")["journal"]


def test_it_needs_no_write_lock(person):
    def examine(call):
        with call.writing():
            return doctor.examine(call.store.folder)

    assert {one.state for one in person.run(examine)} == {"ok"}


def test_a_fix_lets_writers_in_and_can_be_cut_short(cli, person):
    cli.new("Round invoices")
    tamper(person, "DELETE FROM tasks")

    def interrupt(_):
        person.run(tasks.create, "Meanwhile")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        doctor.fix(str(person.folder), interrupt)
    assert broken(cli, "--fix") == {}
    assert len(cli.ids("ready")) == 2


def test_a_broken_host_is_reported(cli, repo):
    cli.text("setup", "claude")
    (repo / ".mcp.json").write_text("{")
    assert ".mcp.json" in cli("doctor").out
    assert "claude" in broken(cli)

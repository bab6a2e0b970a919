"""Exchanging journals with a real hub, in this process."""

import json

import pytest

from tests.db.clones import foreign_line
from tests.exchange.exports import export, issue
from tests.team.conftest import execute
from tests.team.fleet import PROJECT, fleet
from waypost.db import journal
from waypost.db.hub import connection, schema
from waypost.operations import backups, imports, messages, redacting, tasks, undo
from waypost.team import ledger, replication

SCHEMA = f'"{schema.name_of(PROJECT)}"'


@pytest.fixture
def team(tmp_path, hub_url):
    with fleet(tmp_path, hub_url, relays=False) as made:
        yield made


def titles(machine):
    return {title for (title,) in machine.store.sql("SELECT title FROM tasks")}


def fill(machine, count):
    lines = (foreign_line("task", f"{machine.name}-{n}", {"title": f"Task {n}"}) for n in range(count))
    journal.receive(machine.store, lines)


def rewind(url, to):
    execute(url, f"DELETE FROM {SCHEMA}.events WHERE seq > {to}; UPDATE {SCHEMA}.project SET last_seq = {to}")


def at_hub(url):
    return "".join(line or "" for (line,) in execute(url, f"SELECT line FROM {SCHEMA}.events"))


def test_an_undone_import_goes_from_every_store_but_for_what_one_has_worked_on(team, tmp_path):
    one, two = team.add("one"), team.add("two")
    path = export(issue("bd-1"), issue("bd-2"), name=tmp_path / "issues.jsonl")
    one.run(imports.import_path, path)
    one.exchange(), two.exchange()
    two.run(messages.note, "bd-2", "Begun")
    one.run(undo.undo)
    for machine in (one, two, two, one):
        machine.exchange()
    assert titles(one) == titles(two) == {"Title of bd-2"}
    one.run(imports.import_path, path)
    one.exchange(), two.exchange()
    assert titles(two) == {"Title of bd-1", "Title of bd-2"}


def test_events_travel_once_each_way(team):
    one, two = team.add("one"), team.add("two")
    one.run(tasks.create, "From one")
    two.run(tasks.create, "From two")
    assert one.status().unsent == 1
    assert [machine.exchange() for machine in (one, two, one, two)] == [(1, 0), (1, 1), (0, 1), (0, 0)]
    assert titles(one) == titles(two) == {"From one", "From two"}
    assert one.status().unsent == two.status().unsent == 0


@pytest.mark.parametrize("stage", ["Sent", "Received"])
def test_a_long_transfer_reports_progress_and_resumes(team, monkeypatch, stage):
    monkeypatch.setattr(replication, "BATCH", 10)
    monkeypatch.setattr(replication, "_BATCHES_ALONE", 1)
    one, two = team.add("one"), team.add("two")
    fill(one, 35)
    if stage == "Received":
        one.exchange()
    heard = []

    def stop_part_way(*progress):
        heard.append(progress)
        if len(heard) == 2:
            raise KeyboardInterrupt

    stopped = one if stage == "Sent" else two
    with pytest.raises(KeyboardInterrupt):
        stopped.exchange(stop_part_way)
    assert heard == [(stage, 10, 35), (stage, 20, 35)]
    assert sum(stopped.exchange()) == 15
    team.agree()


def test_a_restored_hub_is_made_whole_even_after_it_has_reused_its_numbers(team):
    one, two, late = team.add("one"), team.add("two"), team.add("late")
    fill(one, 3)
    one.exchange(), two.exchange()
    rewind(team.url, 1)
    fill(late, 5)
    late.exchange()
    assert two.exchange() == (2, 5)
    team.agree()
    assert len(late.lines()) == 8


def test_what_was_sent_just_before_the_hub_lost_it_is_sent_again(team):
    one = team.add("one")
    one.run(tasks.create, "Sent and lost")
    with connection.connect(team.url) as hub:
        transfer = replication.Transfer(one.store, hub)
        while not transfer.sent:
            transfer.step()
        rewind(team.url, 0)
        while transfer.step():
            pass
    assert "Sent and lost" in at_hub(team.url)


def test_a_restored_store_gets_its_own_events_back_and_sends_new_ones(team):
    one, two = team.add("one"), team.add("two")
    one.run(tasks.create, "Before")
    one.exchange()
    backup = one.run(backups.back_up)
    one.run(tasks.create, "After")
    one.exchange()
    backups.restore(one.folder, backup.path)
    one.run(tasks.create, "In its place")
    team.agree()
    assert titles(one) == titles(two) == {"Before", "After", "In its place"}


def test_redacted_text_does_not_go_back_up_to_a_restored_hub(team):
    one, unaware = team.add("one"), team.add("unaware")
    task = one.run(tasks.create, "Call the plumber", description="zebra crossing on mars").id
    team.agree()
    one.run(redacting.redact, task)
    one.exchange()
    rewind(team.url, 0)
    for machine in (one, unaware):
        machine.exchange()
        assert "zebra" not in at_hub(team.url)
    assert "zebra" not in str(unaware.lines())


def test_a_malformed_event_is_named_once_and_its_neighbours_arrive(team):
    one = team.add("one")
    spread = json.dumps(json.loads(foreign_line("task", "c", {"title": "Spread"})), indent=1)
    bad = [foreign_line("task", "b", {"title": "Bad"}, clock=1, at="noon"), "not JSON \x1b[2J"]
    with connection.connect(team.url) as hub:
        hub.send([foreign_line("task", "a", {"title": "Sound"}), *bad, spread])
    assert [one.exchange(), one.exchange()] == [(0, 2), (0, 0)]
    assert titles(one) == {"Sound", "Spread"}
    assert "\n" not in "".join(one.lines().values())
    first, second = one.status().skipped
    assert "was skipped" in first and "at: " in first and "upgrade" in first
    assert second.isprintable()


def test_sending_does_the_same_work_however_long_the_journal_is(team):
    def steps(machine):
        machine.exchange()
        for n in range(10):
            machine.run(tasks.create, f"New {n}")
        counted = []
        machine.store.database.connection().set_progress_handler(lambda: counted.append(1), 1)
        assert machine.exchange() == (10, 0)
        assert not ledger.gaps(machine.store)
        return len(counted)

    small, large = team.add("small"), team.add("large")
    fill(small, 10)
    few = steps(small)
    fill(large, 600)
    assert steps(large) <= few * 1.05

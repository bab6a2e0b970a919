"""The hub's journal: order, cursors, wake-ups, restores and redaction."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.team.conftest import execute, line
from waypost.db import prose
from waypost.db.hub import connection
from waypost.db.hub.connection import START, Asked, Held, HubRewound, connect, create, projects
from waypost.db.hub.values import EVENTS, position
from waypost.errors import BadInput, NotFound, Refused
from waypost.operations import redacting, tasks

ODD = "nul \0, \\u0000, %s, 'quote', \\, \u2028, \x7f, 🙂"


def test_lines_come_back_as_sent_once_and_in_order(hub):
    lines = [line("a", title=ODD), line("b\0" + "é" * 1990, record=ODD), "not an event", line("c")]
    hub.send([*lines[:2], lines[0]])
    end = hub.send(lines)
    first = hub.fetch(START, 3)
    assert (first.lines, first.is_all, first.total) == (lines[:3], False, 4)
    assert hub.fetch(first.cursor) == (lines[3:], end, True, 4)
    assert hub.fetch(end) == ([], end, True, 4)


def test_a_fetch_is_bounded_in_bytes_but_always_moves_on(hub, monkeypatch):
    monkeypatch.setattr(connection, "_MOST_BYTES", 10)
    hub.send([line("a"), line("b")])
    first = hub.fetch(START)
    assert (first.lines, first.is_all) == ([line("a")], False)


def test_a_reader_misses_nothing_among_racing_writers(hub):
    def write(name):
        with connect(hub.url) as own:
            for number in range(25):
                own.send([line(f"{name}{number}"), line(f"shared{number}")])

    seen, cursor = [], START
    with ThreadPoolExecutor(4) as pool:
        writers = [pool.submit(write, name) for name in "abcd"]
        while True:
            was_over = all(writer.done() for writer in writers)
            lines, cursor, *_ = hub.fetch(cursor)
            seen += lines
            if was_over:
                break
            hub.wait(0.02)
    assert len(seen) == len(set(seen)) == position(cursor) == 125


def test_new_events_wake_a_listener_even_during_its_own_request(hub):
    with connect(hub.url) as other:
        assert other.wait(0) == set()
        hub.send([line("a")])
        assert other.wait(30) == {EVENTS}
        other.send([line("b")])
        other.fetch(START)
        assert other.wait(30) == {EVENTS}
        other.send([line("a")])
        assert other.wait(0) == set()


def test_projects_are_apart_and_one_must_be_named(hub):
    with create(hub.url, "Web-2.0") as web:
        web.send([line("a")])
    assert projects(hub.url) == ["Web-2.0", "shop"]
    assert hub.fetch(START).lines == []
    with pytest.raises(BadInput, match=r"several projects: Web-2\.0, shop"):
        connect(hub.url)
    with pytest.raises(NotFound, match="no project shed"):
        connect(hub.url, "shed")
    with pytest.raises(Refused, match="already has"):
        create(hub.url, "shop")
    with pytest.raises(BadInput, match="letters"):
        create(hub.url, 'a"b')


def test_a_restored_hub_is_noticed_even_with_the_same_event_at_the_same_number(hub, server):
    def run(program, *arguments, **options):
        command = [server.programs / program, "-d", hub.url, *arguments]
        return subprocess.run(command, check=True, capture_output=True, **options).stdout

    early = hub.send([line("a")])
    dump = run("pg_dump", "-Fc")
    late = hub.send([line("b"), line("c")])
    fence = hub.claim("one", late, [Asked("t", "k1", "amber", "m")]).fences["t"]
    run("pg_restore", "--clean", input=dump)

    with pytest.raises(HubRewound):
        hub.fetch(late)
    assert position(hub.send([line("x"), line("c")])) == position(late)
    with pytest.raises(HubRewound):
        hub.claim("two", late, [Asked("t", "k2", "birch", "m")])
    assert hub.fetch(early).lines == [line("x"), line("c")]

    held = Held("t", "k1", "amber", "m", "one", fence, None)
    hub.reinstate([held])
    assert hub.presence().claims == [held]
    assert hub.claim("two", early, [Asked("t", "k2", "birch", "m", "k1", True)]).fences["t"] > fence
    hub.reinstate([held])
    assert hub.presence().claims[0].token == "k2"


def test_a_dropped_event_is_passed_over_and_not_taken_again(hub):
    hub.send([line("a"), line("b")])
    hub.tables.Event.update(line=None).where(hub.tables.Event.id == "b").execute()
    end = hub.send([line("b")])
    assert hub.fetch(START) == ([line("a")], end, True, 2)


def test_no_request_reads_the_whole_journal(hub):
    def rows_read():
        counts = "seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables WHERE relname = 'events'"
        return hub.db.execute_sql(f"SELECT {counts}").fetchone()[0]

    for number in range(8):  # the server settles on its plans while the journal is small
        hub.fetch(hub.send([line(f"early{number}")]))
    execute(hub.url, "ANALYZE waypost_shop.events")
    cursor = hub.send(line(str(number), record=str(number)) for number in range(3000))
    with hub.db.atomic():  # the counts are exact only within one
        before = rows_read()
        *keys, text = connection._row(line("r", record="7", redacted=True))
        sending = "SELECT waypost_shop.send(1, %s, %s, %s, %s, %s, %s, '|')"
        hub.db.execute_sql(sending, [*([key] for key in keys), text])
        hub.db.execute_sql("SELECT waypost_shop.after(1, %s, 1000, 9999)", [cursor])
        assert 0 < rows_read() - before < 30


def test_a_real_redaction_leaves_the_hub_and_the_store_alike(hub, person):
    def journal():
        return [
            text
            for (text,) in person.run(
                lambda call: list(call.store.sql("SELECT line FROM events ORDER BY seq"))
            )
        ]

    task = person.run(tasks.create, "Rotate hunter2", description="It is hunter2", acceptance=["No hunter2"])
    person.run(tasks.create, "Another task")
    before = journal()
    hub.send(before)
    person.run(redacting.redact, task.id)
    hub.send(journal())
    hub.send(before)
    assert hub.fetch(START).lines == journal()
    assert "hunter2" in "".join(before)
    assert "hunter2" not in "".join(journal())


@pytest.mark.parametrize("is_late", [False, True])
def test_the_hub_blanks_by_the_stores_rule_in_either_order(hub, is_late):
    values = [ODD, "", 1, 1e-7, True, None, [], [0, ODD], {}, {"reason": ODD, "holder": "a", ODD: [1]}]
    values.append({"state": {"state": {"state": {"state": {"state": {"status": "deep"}}}}}})
    names = ["title", "state", "labels/1", "state/1", ODD, "parent", "to/1", *prose.KEPT_WHOLE]
    events = {f"e{number}": dict.fromkeys(names, value) for number, value in enumerate(values)}
    lines = [line(name, **fields, unnamed=ODD) for name, fields in events.items()]
    redaction = line("r", redacted=True, blanks=dict.fromkeys(events, names))
    for batch in ([redaction], lines) if is_late else (lines, [redaction]):
        hub.send(batch)
    assert set(hub.fetch(START).lines) - {redaction} == {
        line(name, **{key: prose.blanked(key, value) for key, value in fields.items()}, unnamed=ODD)
        for name, fields in events.items()
    }


def test_a_redaction_reaches_only_its_own_record_and_a_malformed_one_nothing(hub):
    lines = [line("a", title="Kept"), line("b", record="other", title="Kept")]
    hub.send(lines)
    hub.send(
        [
            line("r1", redacted=True, blanks={"b": ["title"], "a": "title"}),
            line("r2", redacted="true", blanks={"a": ["title"]}),
            line("r3", redacted=True, clock="soon"),
        ]
    )
    assert hub.fetch(START).lines[:2] == lines


def test_a_redaction_from_the_first_release_blanks_what_came_before_it(hub):
    hub.send([line("a", title="Old"), line("b", clock=9, title="New"), line("r", clock=5, redacted=True)])
    assert [json.loads(text)["fields"].get("title") for text in hub.fetch(START).lines[:2]] == [
        "[redacted]",
        "New",
    ]

"""The digest and the counts, with a clock that is set."""

import json
import time
from datetime import UTC, datetime

import pytest
from markdown_it import MarkdownIt

import waypost
from waypost.operations import (
    claims,
    digest,
    handoffs,
    imports,
    knowledge,
    messages,
    reviews,
    status,
    tasks,
    undo,
)
from waypost.render import digest as render


@pytest.fixture
def add(person):
    return lambda title, **fields: person.run(tasks.create, title, **fields).id


@pytest.fixture
def zone(monkeypatch):
    def move(name):
        monkeypatch.setenv("TZ", name)
        time.tzset()

    yield move
    monkeypatch.undo()
    time.tzset()


def ids(page):
    return [one.id for one in page.items]


def finishers(session, since="24h"):
    return {one.id: one.by for one in session.run(digest.digest, since).finished.items}


def test_a_night_of_work(person, agent, add, clock):
    plan = add("Checkout", type="epic")
    old, paid, dropped, asked = (add(title, parent=plan) for title in ("Old", "Pay", "Dropped", "Asked"))
    person.run(status.close, [old])
    person.run(knowledge.decide, "Use Postgres", why="We run it")
    clock.advance(days=2)
    agent("birch").run(claims.claim, dropped)
    clock.advance(hours=8)
    amber = agent("amber")
    amber.run(claims.claim, paid)
    amber.run(handoffs.submit, paid, done="Works")
    person.run(reviews.approve, paid)
    amber.run(tasks.create, "A detail", parent=asked)
    question = amber.run(messages.ask, "Which bank?", task=asked)
    decision = amber.run(knowledge.decide, "Round down", why="Kind")

    found = person.run(digest.digest)
    assert (ids(found.needs_you), ids(found.stuck)) == ([question.id], [dropped])
    assert [(one.id, one.by, one.plan) for one in found.finished.items] == [(paid, "amber", plan)]
    assert ids(found.decided) == [decision.id]
    assert [tuple(vars(one).values()) for one in found.by_agent.items] == [
        ("amber", 1, 1, 1, 0),
        ("birch", 0, 0, 0, 1),
    ]
    assert [tuple(vars(one).values()) for one in found.by_plan.items] == [(plan, "Checkout", 1, 1, 5, 2)]
    assert [(one.opened, one.closed) for one in found.chart] == [(0, 0)] * 24 + [(1, 1)]
    assert person.run(digest.digest, "3d").opened == 6


def test_what_is_undone_or_reopened_does_not_count(person, agent, add, clock):
    task = add("Pay")
    add("A slip")
    person.run(undo.undo)
    person.run(knowledge.decide, "A slip", why="None")
    person.run(undo.undo)
    agent("amber").run(status.close, [task])
    person.run(status.reopen, task)
    found = person.run(digest.digest)
    assert (found.opened, found.finished.total, found.decided.total) == (1, 0, 0)
    person.run(undo.undo)
    assert finishers(person) == {task: "amber"}
    clock.advance(days=2)
    person.run(status.reopen, task)
    person.run(undo.undo)
    assert finishers(person) == {}
    person.run(status.reopen, task)
    agent("birch").run(status.close, [task])
    assert finishers(person, "7d") == {task: "birch"}


def test_imported_work_counts_when_it_was_done(person, clock, tmp_path):
    clock.time = datetime(2026, 3, 10, 12, tzinfo=UTC).timestamp()
    long_ago = {
        "created_at": "2025-01-01T00:00:00Z",
        "updated_at": "2026-03-10T09:00:00Z",
        "status": "closed",
    }
    issues = [
        {"id": "bd-1", "closed_at": "2025-02-01T00:00:00Z"},
        {"id": "bd-2", "closed_at": "2026-03-09T23:00:00-08:00", "assignee": "amber"},
        {"id": "bd-3", "closed_at": "2026-03-10T08:00:00Z"},
        {"id": "bd-4", "status": "open"},
    ]
    file = tmp_path / "issues.jsonl"
    file.write_text("".join(json.dumps(long_ago | {"title": "Old"} | one) + "\n" for one in issues))
    person.run(imports.import_path, file)
    assert finishers(person, "6h") == {"bd-2": "amber", "bd-3": None}
    assert person.run(digest.digest, "6h").opened == 0


def test_the_chart_follows_the_local_calendar(person, add, clock, zone):
    zone("America/New_York")
    for day, hour in ((8, 4), (8, 5), (9, 3), (9, 4)):  # 8 March has 23 hours, from 05:00 UTC
        clock.time = datetime(2026, 3, day, hour, 30, tzinfo=UTC).timestamp()
        add("Work")
    days = person.run(digest.digest, "2026-03-06").chart
    assert [(one.start.astimezone().day, one.opened) for one in days] == [(6, 0), (7, 1), (8, 2), (9, 1)]
    zone("Asia/Kolkata")
    assert {one.start.minute for one in person.run(digest.digest).chart} == {30}


@pytest.mark.parametrize("since", ["0s", "48h", "49h", "45d", "46d", "330d", "1400d", "1401d", "999999w"])
def test_the_chart_fits_and_holds_everything(person, add, since):
    person.run(status.close, [add("Work")])
    found = person.run(digest.digest, since)
    assert sum(one.opened for one in found.chart) == sum(one.closed for one in found.chart) == 1
    assert max(map(len, render.markdown(found).split("```")[1].splitlines())) <= 76


def test_lists_are_cut_and_say_how_to_get_the_rest(cli):
    cli.text("close", *(cli.new(f"Task {number}") for number in range(12)))
    assert "And 2 more. To see them all: add --limit 0." in cli.text("digest")
    assert cli.text("digest", "--limit", "0").count("Task ") == 12
    finished = cli.json("digest", "-n", "3")["finished"]
    assert (len(finished["items"]), finished["total"]) == (3, 12)


def test_stored_text_stays_text(cli):
    title = "<b>x</b> [a](b) ![c](d) `e` **f** \x1b[31m | &amp; ```"
    plan = cli.new(title, "-t", "epic")
    cli.text("close", cli.new(title, "--parent", plan), "--reason", "one\n# two\n- three", "--as", "_amber_")
    cli.text("decide", title, "--why", "So")
    cli.text("ask", title, "--as", "_amber_")
    assert "\x1b" not in cli.text("digest")
    blocks = MarkdownIt().parse(cli("digest", "--markdown").out)
    pieces = [piece for block in blocks for piece in block.children or ()]
    assert {piece.type for piece in pieces} == {"text"}
    assert sum(title.replace("\x1b", "␛") in piece.content for piece in pieces) == 4
    assert sum(block.type == "heading_open" for block in blocks) == 6


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("--since soon", "is not a time"),
        ("--since tomorrow", "still to come"),
        ("-n -1", "A limit is"),
        ("--markdown --json", "Give one"),
    ],
)
def test_bad_input(cli, arguments, said):
    ran = cli("digest", *arguments.split())
    assert ran.code and said in ran.out + ran.err


def test_stats_agree_with_the_lists(cli, person, add, clock):
    first, second, due, done = map(add, "ABCD")
    person.run(status.block, second, on=first)
    person.run(status.defer, due, until="+1h")
    person.run(status.close, [done])
    assert cli.json("stats")["by_status"]["deferred"] == 1
    counts = dict(line.strip().rsplit(None, 1) for line in cli.text("stats").splitlines())
    assert (counts["blocked"], counts["set to blocked"]) == (str(cli.json("blocked")["total"]), "0")
    with waypost.Agent("amber") as amber:
        assert amber.stats().blocked == cli.json("blocked")["total"]
        assert ids(amber.digest("1h").finished) == [done]
    clock.advance(hours=2)
    found = person.run(digest.stats)
    assert (found.total, found.ready, found.blocked) == (4, 2, 1)
    assert {name: count for name, count in found.by_status.items() if count} == {"open": 3, "closed": 1}

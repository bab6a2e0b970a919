"""Seeded nonsense for each of our own parsers."""

import io
import json
import sys
from contextlib import suppress
from random import Random

import pytest

from tests.limits.odd_events import journal_of, odd_event, odd_value, receive_odd_events
from tests.tui import shop, shop_documents
from tests.tui.driver import running
from waypost.db.events import Event
from waypost.errors import BadInput
from waypost.exchange import envelope
from waypost.exchange.sync import segments
from waypost.hosts import hook
from waypost.hosts.hook_input import HOSTS, STAGES
from waypost.operations import tasks
from waypost.util.times import LAST_MOMENT, local, parse_when, to_datetime
from waypost.views import activity, listing, search

ROUNDS = 1  # raise it for a long campaign
TIMES = (
    *("+", "-", ":", ".", ",", "T", "Z", "W", "UTC", "w", "d", "h", "ago", "today", " ", "\0", "\udc80", "٣"),
    *("0", "1", "9", "00", "12", "24", "59", "999999", "0001", "1969", "2027", "9999", "-01-01", "-12-31"),
    *("²", "+23:59", "-23:59", "23:59"),
)
WORDS = (
    *("label:", "type:", "status:", "by:", "kind:", "task:", "p1", "P9", "AND", "OR", "NOT", "NEAR(", "wp-"),
    *")*^:\"'%_\\-{}  \0\udc80\u0301ßİ🎉\n",
    *("cookie", "検索"),
)
HOOK_KEYS = (
    *("hook_event_name", "session_id", "conversation_id", "agent_id"),
    *("source", "reason", "cwd", "workspace_roots"),
)


def jumble(random, pieces):
    return "".join(random.choices(pieces, k=random.randrange(7)))


def strict_json(text):
    return json.loads(text, parse_constant=pytest.fail)


def test_a_time_is_refused_or_can_be_shown():
    random, read = Random(1), 0
    for _ in range(20_000 * ROUNDS):
        try:
            moment = parse_when(jumble(random, TIMES), 1_800_000_000_000, past=random.random() < 0.5)
        except BadInput:
            continue
        assert 0 <= moment <= LAST_MOMENT
        read += bool(local(to_datetime(moment)))
    assert read > 100


def test_any_text_is_a_filter_and_a_search(person):
    person.run(tasks.create, "Fix the cookie", labels=["auth"])
    random, found = Random(2), set()
    for _ in range(150 * ROUNDS):
        text = jumble(random, WORDS)
        with suppress(BadInput):  # a search names a filter that cannot work
            found.add(person.run(search.search, text).total)
        found.add(person.run(activity.page, activity.ActivityFilter.parse(text)).total)
        for name in ("ready", "all", "knowledge", "inbox", "documents", "plans"):
            found.add(person.run(listing.page, name, text).total)
    assert found == {0, 1}


def test_a_hook_answers_in_json_or_not_at_all(person, monkeypatch, capfd):
    random, answers = Random(3), []
    for _ in range(100 * ROUNDS):
        said = {
            key: odd_value(random, ["s-1", "PreCompact", "\udc80"]) for key in random.sample(HOOK_KEYS, 4)
        }
        data = json.dumps(said).encode(random.choice(("utf-8", "utf-8", "utf-8-sig", "utf-16")))
        monkeypatch.setattr(
            sys, "stdin", io.TextIOWrapper(io.BytesIO(data[: random.choice((None, None, 30))]))
        )
        assert hook.run([random.choice(list(STAGES)), "--host", random.choice(HOSTS)]) == 0
        out, err = capfd.readouterr()
        assert not err or "the limit is" in err, said
        answers += [json.loads(out)] if out else []
    assert answers


def test_a_damaged_segment_yields_only_lines_that_can_be_stored_and_exported(person):
    person.run(tasks.create, "One", labels=["auth"])
    random, journal, faults = Random(4), person.run(journal_of), set()
    for _ in range(1_500 * ROUNDS):
        content = bytearray(json.dumps(odd_event(random, journal)).encode())
        at = random.randrange(len(content))
        damage = (b"", b"\r", b"\n", b"\0", b"\xff", b"\\ud800", b"[" * 300, b"9" * 5000, b"e999", b'"')
        content[at : at + random.randrange(2)] = random.choice(damage)
        sound, fault = segments.read(segments.name_of(content), bytes(content))
        faults.add(fault is None)
        for event_id, line in sound.items():
            assert "\r" not in line
            assert envelope.check(line) == strict_json(Event.decode(line).encode())["id"] == event_id
    assert faults == {True, False}


@pytest.mark.anyio
async def test_any_value_in_any_field_leaves_everything_readable(cli, repo):
    with shop.build(repo, needy=True) as session:
        shop_documents.fill(session, repo)
        events = session.run(receive_odd_events, Random(5), 150)
        lists = "ready blocked activity decisions invariants memories stale inbox agents conflicts prime"
        commands = [[name] for name in lists.split()] + [["list", "--all"], ["plan", "list"], ["doc", "list"]]
        for command in [*commands, ["prime", "--as", "claude-amber"]]:
            assert cli.text(*command)
            assert strict_json(cli.text("--json", *command))
        for record in sorted({event.record for event in events})[::3]:
            assert cli("show", "--", record).code in (0, 4)
            assert strict_json(cli("--json", "history", "--", record).out)
        async with running(session) as ui:
            await ui.press(*"23456789")
            assert ui.app.return_code is None

import json

import pytest

from tests.support import waypost
from waypost.briefing.prime import prime
from waypost.db import location, schema
from waypost.operations import claims, handoffs, knowledge, messages, status, tasks
from waypost.views.detail import show


def hear(session):
    delivery = session.news()
    session.heard(delivery.receipt)
    return "\n".join(item.text for item in delivery.items)


@pytest.fixture
def amber(agent):
    session = agent("amber")
    session.run(claims.heartbeat)
    return session


@pytest.fixture
def task(person, amber):
    return amber.run(claims.claim, person.run(tasks.create, "Passkey login").id).id


def test_news_repeats_until_it_is_acknowledged_and_comes_in_order(person, amber):
    person.run(knowledge.add_invariant, "Never log a token")
    person.run(knowledge.decide, "Keep the cookie", why="Apps pin it", rejected=["Rename: logs all out"])
    assert amber.news() == amber.news()
    first, second = hear(amber).splitlines()
    assert "Never log a token" in first
    assert all(part in second for part in ("Keep the cookie", "Apps pin it", "Rename: logs all out"))
    assert hear(amber) == ""


def test_nobody_hears_of_their_own_writes_or_of_what_came_before_them(person, amber, agent, task):
    amber.run(knowledge.decide, "Keep the cookie", why="Apps pin it")
    amber.run(status.block, task, reason="Keys")
    late = agent("birch")
    late.run(claims.heartbeat)
    assert (hear(amber), hear(late), hear(person)) == ("", "", "")


def test_a_retired_invariant_is_named_by_its_text(person, amber):
    rule = person.run(knowledge.add_invariant, "Never log a token").id
    hear(amber)
    person.run(knowledge.retire_invariant, rule)
    assert "retired the invariant" in (text := hear(amber))
    assert "Never log a token" in text


def test_a_persons_correction_of_a_memory_is_news(person, amber):
    amber.run(knowledge.remember, "Port 80", key="port")
    person.run(knowledge.remember, "Port 9010", key="port")
    assert "Port 9010" in hear(amber)


def test_the_holder_is_told_to_stop_and_to_go_on_even_through_an_ancestor(person, amber, task):
    epic = person.run(tasks.create, "Sign-in", type="epic").id
    person.run(tasks.update, task, parent=epic)
    hear(amber)
    person.run(status.block, epic, reason="Legal review")
    assert f"Stop work on {task}: it is under {epic}, which is blocked: Legal review" in hear(amber)
    person.run(status.unblock, epic)
    assert "Carry on" in hear(amber)


def test_a_takeover_a_note_and_a_handoff_reach_whom_they_concern(person, amber, agent, task):
    person.run(messages.note, task, "Mind Safari")
    assert "Mind Safari" in hear(amber)
    birch = agent("birch")
    birch.run(claims.claim, task, take=True)
    assert "birch does. Stop work on it" in hear(amber)
    birch.run(handoffs.hand_off, task, done="Routes", next="Verify", to="cedar")
    cedar = agent("cedar")
    cedar.run(claims.heartbeat)
    assert f"waypost claim {task}" in hear(cedar)
    assert hear(amber) == ""


def test_a_flood_is_counted_and_does_not_drown_what_is_addressed(person, amber, task):
    def flood(call):
        with call.writing():
            messages.note(call, task, "Mind Safari")
            for number in range(300):
                knowledge.decide(call, f"Choice {number}", why="Because")

    person.run(flood)
    text = hear(amber)
    assert ("Mind Safari" in text, "297 other changes" in text, len(text) < 1000) == (True, True, True)
    assert hear(amber) == ""


def test_long_news_is_spread_over_replies_and_none_is_lost(person, amber, task):
    for number in range(12):
        person.run(messages.note, task, f"<{number}> " + "word " * 220)
    replies = [hear(amber) for _ in range(4)]
    assert max(len(reply.encode()) for reply in replies) < 7000
    assert [sum(f"<{number}>" in reply for reply in replies) for number in range(12)] == [1] * 12


def test_the_person_sees_who_has_not_heard(person, amber, agent, clock):
    agent("birch").run(claims.heartbeat)
    rule = person.run(knowledge.add_invariant, "Never log a token").id
    assert person.run(show, rule).unheard_by == ("amber", "birch")
    hear(amber)
    cedar = agent("cedar")
    cedar.heard(cedar.run(prime).receipt)
    assert person.run(show, rule).unheard_by == ("birch",)
    person.run(knowledge.edit_invariant, rule, "Never log a secret")
    assert person.run(show, rule).unheard_by == ("amber", "birch", "cedar")


def test_news_rides_on_a_command_and_keeps_out_of_captured_output(person, amber):
    person.run(knowledge.add_invariant, "Never log a token")
    assert "Never log" in json.loads(waypost("ready", "--json", "--as", "amber").stdout)["news"][0]["text"]
    person.run(knowledge.add_invariant, "Money is in cents")
    done = waypost("create", "Task", "--silent", "--as", "amber")
    assert len(done.stdout.split()) == 1
    assert ("Money is in cents" in done.stderr, "Never log" in done.stderr) == (True, False)


def test_the_hooks_short_cut_knows_the_current_schema():
    assert schema.current_version() == location.SCHEMA_VERSION

"""What a team's machines know of one another's agents, and what they keep to themselves."""

import time
from pathlib import Path

import pytest

from tests.support import commit, git
from tests.team.conftest import execute
from tests.team.fleet import PROJECT, fleet
from tests.views.test_trails import ran
from waypost.db.hub import connection
from waypost.db.hub.values import Agent
from waypost.errors import BadInput, Refused
from waypost.operations import (
    claims,
    handoffs,
    hooks,
    knowledge,
    messages,
    permission_prompts,
    queries,
    supervision,
    tasks,
    trails,
    windows,
)
from waypost.operations.briefing import prime
from waypost.session import Session
from waypost.team import arbitration, presence


@pytest.fixture
def team(tmp_path, hub_url):
    with fleet(tmp_path, hub_url, relays=False) as team:
        team.add("laptop"), team.add("box")
        yield team


def settle(team):
    """Do the relays' work."""
    team.agree()
    for machine in team.machines * 2:
        with machine.here(), connection.connect(machine.url, PROJECT) as hub:
            arbitration.beat(machine.store, hub)


def begin(machine, name, title):
    task = machine.run(tasks.create, title).id
    machine.run(claims.claim, task, offline=True, by=name)  # there is no relay to ask
    return task


def hears(machine, name):
    with machine.here(), Session.open(machine.home, name) as session:
        news = session.news()
        session.heard(news.receipt)
        return " ".join(one.text for one in news.items)


def test_every_agent_is_listed_with_its_machine_its_state_and_its_own_claims(team):
    laptop, box = team.machines
    begin(laptop, "amber", "Here")
    begin(box, "amber", "There")
    waiting, stuck = begin(box, "birch", "Waits"), begin(box, "coral", "Fails")
    box.run(hooks.wait, by="birch")
    box.run(hooks.record, [ran("pytest", "1 failed", 1) for _ in range(5)], by="coral")
    box.run(hooks.wait, by="dune")
    settle(team)

    listed = laptop.command("agents").stdout
    members = {one.address: one for one in laptop.run(supervision.roster).items}

    for line in ("amber  working", "amber@box  working", "birch@box  waiting", "coral@box  stuck"):
        assert line in listed
    assert "This is laptop" in listed
    assert [task.title for task in members["amber"].claims] == ["Here"]
    assert [task.title for task in members["amber@box"].claims] == ["There"]
    assert laptop.run(supervision.free_agents) == ("dune@box",)
    assert laptop.run(queries.task, waiting).claim.state == "waiting"
    assert "coral@box failed a command 5 times" in laptop.command("show", stuck).stdout
    assert laptop.run(queries.count, "inbox") == 0
    with laptop.here(), Session.open(laptop.home, clock=lambda: time.time() + 3600) as later:
        gone = next(one for one in later.run(supervision.roster).items if one.name == "coral")
        assert (gone.state, gone.doing) == ("lapsed", None)


def test_a_beat_with_nothing_new_does_not_wake_the_screen(team):
    laptop, box = team.machines
    begin(box, "amber", "There")
    settle(team)
    changed = Path(laptop.folder, "changed")
    before = changed.stat().st_mtime_ns
    with laptop.here(), connection.connect(laptop.url, PROJECT) as hub:
        reported = hub.presence().agents
        presence.mirror(laptop.store, reported)
    assert (len(reported), changed.stat().st_mtime_ns) == (1, before)


def test_a_memo_and_an_answer_reach_only_the_agent_that_is_meant(team):
    laptop, box = team.machines
    begin(laptop, "amber", "Here")
    there = begin(box, "amber", "There")
    question = box.run(messages.ask, "Which rate?", by="amber").id
    box.run(hooks.wait, by="birch")
    settle(team)
    with pytest.raises(BadInput, match="Name one: amber@box, amber@laptop"):
        laptop.run(messages.tell, "amber", "Stop")
    assert laptop.run(supervision.address_of, "amber", question) == "amber@box"
    assert laptop.run(supervision.address_of, "amber", there) == "amber@box"

    for to, text in (("amber@box", "Far"), ("amber@laptop", "Near"), ("birch", "Only")):
        assert laptop.ask(messages.tell, to, text).warnings == ()
    laptop.run(messages.tell, "amber", "Namesake", by="amber")
    laptop.run(messages.answer, question, "Twenty")
    settle(team)

    near, far = hears(laptop, "amber"), hears(box, "amber")
    assert [word for word in ("Far", "Near", "Namesake", "Twenty") if word in near] == ["Near"]
    assert [word for word in ("Far", "Near", "Namesake", "Twenty") if word in far] == [
        "Far",
        "Namesake",
        "Twenty",
    ]
    assert "Only" in hears(box, "birch")
    briefing = box.run(prime, by="amber").briefing.text
    assert ("Far" in briefing, "Near" in briefing) == (True, False)


def test_who_has_heard_a_decision_crosses_machines(team):
    laptop, box = team.machines
    for name in ("amber", "birch"):
        box.run(hooks.wait, by=name)
    settle(team)
    decision = laptop.run(knowledge.decide, "Round down", why="Tax law", by="amber").id

    def unheard():
        return laptop.run(queries.show, decision).unheard_by

    assert unheard() == ("amber@box", "birch@box")  # it has not even been sent
    settle(team)
    assert unheard() == ("amber@box", "birch@box")
    assert "Round down" in hears(box, "amber")
    settle(team)
    assert unheard() == ("birch@box",)
    assert box.run(queries.show, decision).unheard_by == ("birch",)


def test_what_needs_the_agents_own_machine_says_which_that_is(team):
    laptop, box = team.machines
    begin(box, "amber", "There")
    settle(team)
    for operation in (windows.go_to, windows.last_lines, trails.kept):
        for name in ("amber", "amber@box"):
            with pytest.raises(Refused, match="amber runs on box"):
                laptop.run(operation, name)


def test_nothing_of_a_trail_reaches_the_hub(team, hub_url):
    box = team.machines[1]
    git(box.home, "init")
    commit(box.home, {".gitignore": ".waypost\n"})
    seen = [
        {"kind": "edit", "path": "src/captured_path.py"},
        {"kind": "message", "text": "captured message"},
        {"kind": "prompt", "text": "captured prompt"},
        {"kind": "request", "text": "captured request"},
        {"kind": "todos", "items": [("captured todo", "pending")]},
        *(ran("pytest captured_command", "captured output", 1) | {"is_test": True} for _ in range(5)),
    ]
    on_the_hub = ""
    with box.here(WAYPOST_DIR=box.folder):
        for finish, words in ((handoffs.submit, {}), (handoffs.hand_off, {"next": "More"})):
            task = begin(box, "amber", "Add VAT")
            box.run(hooks.record, [dict(one) for one in seen], by="amber")
            box.run(hooks.record, [{"kind": "request", "text": "captured request"}], by="birch")
            box.run(permission_prompts.show, "s1", "/captured/transcript", by="birch")
            assert "captured_command" in box.command("agents").stdout
            settle(team)
            on_the_hub += everything(hub_url)
            box.run(finish, task, done="Added", by="amber", **words)
    settle(team)
    on_the_hub += everything(hub_url)
    assert all(word in on_the_hub for word in ("failing", "submission", "Added"))
    assert "captured" not in on_the_hub


def everything(url):
    tables = "SELECT schemaname, tablename FROM pg_tables WHERE schemaname !~ '^(pg_|information)'"
    return repr([execute(url, f'SELECT * FROM "{schema}"."{name}"') for schema, name in execute(url, tables)])


@pytest.mark.parametrize("details", [None, [], {"state": [], "seen": "x", "heard": 3, "since": 10**30}])
def test_a_report_that_makes_no_sense_is_an_agent_at_work(team, details):
    laptop = team.machines[0]
    presence.mirror(laptop.store, [Agent("amber", 60_000, details, "other", "box")])
    assert [(one.address, one.state) for one in laptop.run(supervision.roster).items] == [
        ("amber@box", "working")
    ]


def test_an_agent_in_another_clone_on_this_machine_is_listed_with_its_claim(team):
    laptop, second = team.machines
    second.name = laptop.name
    begin(second, "amber", "There")
    settle(team)
    (amber,) = laptop.run(supervision.roster).items
    assert [task.title for task in amber.claims] == ["There"]

"""What two clones end up with after working apart."""

import json

import pytest

from tests.db.clones import clone, exchange, foreign_line
from tests.support import Clock
from waypost.db.events import imported
from waypost.errors import NotFound
from waypost.knowledge import memories
from waypost.operations import claims, knowledge, links, status, tasks
from waypost.views import history, listing
from waypost.work import frontier, lookup

START = 1_800_000_000


@pytest.fixture
def early():
    with clone(Clock(START)) as copy:
        yield copy


@pytest.fixture
def late():
    """A clone whose clock is a minute ahead, so that its concurrent changes are the later ones."""
    with clone(Clock(START + 60)) as copy:
        yield copy


@pytest.fixture
def task(early, late):
    made = early.run(tasks.create, "Login", labels=["auth", "web"]).id
    exchange(early, late)
    return made


def from_file(record, seconds, kind="task", **fields):
    at = (START + seconds) * 1000
    return imported(kind, record, fields, at=at, actor="dev", source="beads", task=None).encode()


def test_the_envelope_is_as_documented(early, task):
    early.run(tasks.update, task, title="Sign in", status="blocked", reason="No key")
    early.run(tasks.update, task, title="Log in")
    created, renamed, blocked, again = map(json.loads, early.lines())
    assert again == {
        "v": 1, "id": again["id"], "batch": again["batch"], "clock": START * 10**6 + 3, "at": START * 1000,
        "origin": created["origin"], "actor": "dev", "actor_kind": "person", "kind": "task", "record": task,
        "action": "update", "task": task, "fields": {"title": "Log in"},
        "replaces": {"title": [renamed["id"]]}, "carries": {},
    }  # fmt: skip
    assert blocked["fields"] == {"state": {"status": "blocked", "reason": "No key"}}
    assert renamed["batch"] == blocked["batch"] != again["batch"]
    assert created["fields"]["labels/f8deb059e4d31c01"] == [0, "auth"]


def test_reads_and_renewals_journal_nothing(early, task):
    before = early.lines()
    early.session("amber").run(claims.heartbeat)
    early.session("amber").run(listing.page, "ready")
    assert early.lines() == before


def test_different_fields_both_survive(early, late, task):
    early.run(tasks.update, task, title="Sign in")
    late.run(tasks.update, task, priority=0)
    exchange(early, late)
    merged = early.run(lookup.task, task)
    assert (merged.title, merged.priority, early.conflicts()) == ("Sign in", 0, set())


def test_the_later_clock_wins_a_conflict_until_an_edit_settles_it(early, late, task):
    late.run(tasks.update, task, title="Later")
    early.run(tasks.update, task, title="Earlier")
    exchange(early, late)
    assert early.run(lookup.task, task).title == "Later"
    assert early.conflicts() == {(task, "title")}
    assert "changed title to Earlier" in [change.summary for change in late.run(history.history, task).items]
    early.run(tasks.update, task, title="Settled")  # by the slower wall clock
    exchange(early, late)
    assert (late.run(lookup.task, task).title, late.conflicts()) == ("Settled", set())


def test_agreeing_changes_are_no_conflict(early, late, task):
    for copy, reason in ((early, "Done"), (late, "Shipped")):
        copy.run(tasks.update, task, title="Same", status="closed", reason=reason)
    exchange(early, late)
    assert early.conflicts() == set()


@pytest.mark.parametrize("closes_first", [True, False])
def test_a_close_beats_a_concurrent_claim(early, late, task, closes_first):
    closer, claimer = (early, late) if closes_first else (late, early)
    closer.run(status.close, [task], reason="Done")
    claimer.session("amber").run(claims.claim, task)
    exchange(early, late)
    merged = claimer.run(lookup.task, task)
    assert (merged.status, merged.reason, merged.claim) == ("closed", "Done", None)
    claimer.run(status.reopen, task)
    claimer.run(claims.claim, task)
    exchange(early, late)
    assert (closer.run(lookup.task, task).status, closer.conflicts()) == ("in_progress", set())


def test_state_merges_as_one_value_and_a_lease_stays_at_home(early, late, task):
    early.run(status.defer, task, until="+2d", reason="Next sprint")
    late.session("amber").run(claims.claim, task)
    exchange(early, late)
    early.clock.advance(days=1)
    merged = early.run(lookup.task, task)
    assert (merged.status, merged.reason, merged.deferred_until) == ("in_progress", None, None)
    assert (merged.claim.state, late.run(lookup.task, task).claim.state) == ("held", "working")


def test_lists_merge_by_element(early, late, task):
    early.run(tasks.update, task, add_labels=["bug"], remove_labels=["web"], paths=["a.py"])
    late.run(tasks.update, task, add_labels=["ui"], paths=["b.py"])
    exchange(early, late)
    merged = early.run(lookup.task, task)
    assert (merged.labels, merged.paths) == (("auth", "bug", "ui"), ("a.py", "b.py"))
    assert early.conflicts() == set()


def test_tasks_and_links_added_offline_survive_once(early, late, task):
    shared = early.run(tasks.create, "Shared").id
    exchange(early, late)
    own = [copy.run(tasks.create, "Own", deps=[f"blocks:{task}"]).id for copy in (early, late)]
    for copy in (early, late):
        copy.run(links.add, task, shared)
    exchange(early, late)
    assert early.receive(*late.lines()) == 0
    assert sorted(early.run(lookup.task, task).blocked_by) == sorted([shared, *own])


@pytest.mark.parametrize("first", ["link", "parent"])
@pytest.mark.parametrize("second", ["link", "parent"])
def test_a_loop_made_by_a_merge_stops_its_members_until_it_is_cut(early, late, task, first, second):
    other = early.run(tasks.create, "Other").id
    exchange(early, late)
    for copy, how, one, two in ((early, first, task, other), (late, second, other, task)):
        copy.run(links.add, one, two) if how == "link" else copy.run(tasks.update, one, parent=two)
    exchange(early, late)
    assert early.run(listing.count, "ready") == 0
    assert all(early.run(frontier.why_not_ready, member) for member in (task, other))
    early.run(links.remove, task, other) if first == "link" else early.run(tasks.update, task, parent="")
    assert early.run(listing.count, "ready") == 1


def test_two_successors_of_one_decision_both_stand_flagged(early, late):
    old = early.run(knowledge.decide, "Cookies", why="Simple").id
    exchange(early, late)
    early.run(knowledge.decide, "Tokens", why="Mobile", supersedes=old)
    late.run(knowledge.decide, "Passkeys", why="Safer", supersedes=old)
    exchange(early, late)
    standing = early.run(listing.page, "decisions").items
    assert [(d.choice, d.forked) for d in standing] == [("Passkeys", True), ("Tokens", True)]


def test_colliding_memory_keys_keep_both_texts(early, late):
    key = early.run(knowledge.remember, "Use C").key
    assert late.run(knowledge.remember, "Use C++").key == key
    exchange(early, late)
    memory = early.run(memories.recall, key)
    assert (memory.text, memory.rival_texts) == ("Use C++", ("Use C",))
    assert early.run(knowledge.remember, "Use C++", key=key).rival_texts == ()


def test_what_a_later_version_wrote_is_kept_as_it_came(early, late, task):
    soon = (START + 5) * 10**6
    lines = [
        foreign_line("hologram", "wp-new", {"shape": [1, 2]}, task=task),
        foreign_line("task", task, {"priority": 0, "mood": "bright"}, clock=soon, signature="xyz"),
        foreign_line("task", task, {"title": "From format 2"}, clock=soon, v=2),
    ]
    early.receive(*lines)
    exchange(early, late)
    assert late.lines()[-3:] == lines
    merged = late.run(lookup.task, task)
    assert (merged.title, merged.priority) == ("Login", 0)
    assert late.run(history.history, task).total == 4


def test_a_later_format_does_not_disturb_a_memorys_versions(early):
    early.run(knowledge.remember, "One", key="key")
    early.receive(foreign_line("memory", "key", {"text": "Two"}, clock=(START + 5) * 10**6, v=2))
    assert early.run(memories.earlier_versions, "key") == ()


def test_an_unknown_status_is_not_offered_and_an_unknown_blocker_holds_nothing(early, task):
    early.receive(
        foreign_line("task", "wp-odd", {"title": "Odd", "state": {"status": "simmering"}}),
        foreign_line("link", f"{task} blocks gone", {"source": task, "type": "blocks", "target": "gone"}),
    )
    assert [ready.id for ready in early.run(listing.page, "ready").items] == [task]


@pytest.mark.parametrize("seconds", [-100, 100], ids=["the same file", "a later file that says the same"])
def test_importing_again_undoes_no_local_work(early, seconds):
    def export(when):
        return (
            from_file("bd-1", when, title="One", state={"status": "open"}),
            from_file("bd-2", when, title="Two"),
            from_file("bd-2 blocks bd-1", when, "link", source="bd-2", type="blocks", target="bd-1"),
            from_file("tip", when, "memory", text="Tip", withdrawn=False),
        )

    early.receive(*export(-100))
    early.run(status.close, ["bd-1"])
    early.run(knowledge.forget, "tip")
    early.run(links.remove, "bd-2", "bd-1")
    early.receive(*export(seconds))
    assert early.run(lookup.task, "bd-1").status == "closed"
    assert len(early.run(links.graph, "bd-2").waits_on) == 1
    with pytest.raises(NotFound):
        early.run(memories.recall, "tip")


def test_editing_an_import_dated_in_the_future_leaves_the_clock_alone(early, task):
    early.receive(from_file("bd-1", 10**8, title="From a wrong clock"))
    assert early.run(tasks.update, "bd-1", title="Edited").title == "Edited"
    early.run(tasks.update, task, title="Local")
    early.receive(from_file(task, 60, title="Newer at the source"))
    assert early.run(lookup.task, task).title == "Newer at the source"

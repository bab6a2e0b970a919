"""An action and its undoing leave what callers see as it was."""

import random
from dataclasses import asdict

import pytest

from tests.db.clones import clone, exchange
from tests.support import Clock
from waypost.errors import NotFound, Refused
from waypost.operations import (
    claims,
    conflicts,
    documents,
    evidence,
    handoffs,
    knowledge,
    links,
    messages,
    status,
    tasks,
    verdicts,
)
from waypost.operations.undo import undo
from waypost.views import detail, history, listing

STAMPS = ("version", "updated_at", "history", "unheard_by")


def first(run, name, kind=None):
    found = run(listing.page, name).items
    return next((item.id for item in found if kind is None or item.kind == kind), "none")


ACTIONS = {
    "create": lambda run, a, b: run(tasks.create, "Part", parent=a, labels=["x"]),
    "edit": lambda run, a, b: run(tasks.update, a, title=f"After {b}", labels=[b, "y"], priority=0),
    "move": lambda run, a, b: run(tasks.update, a, parent=b),
    "link": lambda run, a, b: run(links.add, a, b),
    "unlink": lambda run, a, b: run(links.remove, a, b),
    "claim": lambda run, a, b: run(claims.claim, a, take=True),
    "release": lambda run, a, b: run(claims.release, a),
    "checkpoint": lambda run, a, b: run(handoffs.checkpoint, a, next="On"),
    "hand off": lambda run, a, b: run(handoffs.hand_off, a, done="Half", next="Rest", tried="Polling"),
    "block": lambda run, a, b: run(status.block, a, reason="No key"),
    "unblock": lambda run, a, b: run(status.unblock, a),
    "defer": lambda run, a, b: run(status.defer, a, until="+2h"),
    "close": lambda run, a, b: run(status.close, [a]),
    "reopen": lambda run, a, b: run(status.reopen, a),
    "note": lambda run, a, b: run(messages.note, a, "Seen"),
    "ask": lambda run, a, b: run(messages.ask, "Which?", task=a, hold=True),
    "answer": lambda run, a, b: run(messages.answer, first(run, "inbox", "question"), "That"),
    "drop question": lambda run, a, b: run(verdicts.reject, first(run, "inbox", "question"), reason="Moot"),
    "tell": lambda run, a, b: run(messages.tell, "person", "Hello"),
    "submit": lambda run, a, b: run(handoffs.submit, a, done="All"),
    "approve": lambda run, a, b: run(verdicts.approve, a),
    "send back": lambda run, a, b: run(verdicts.reject, a, reason="No test"),
    "reassign": lambda run, a, b: run(verdicts.reject, a, to="birch"),
    "decide": lambda run, a, b: run(knowledge.decide, "Use it", why="Fast", task=a),
    "supersede": lambda run, a, b: run(knowledge.decide, b, why="So", supersedes=first(run, "decisions")),
    "withdraw": lambda run, a, b: run(verdicts.reject, first(run, "decisions"), reason="Wrong"),
    "endorse": lambda run, a, b: run(verdicts.approve, first(run, "inbox", "decision")),
    "invariant": lambda run, a, b: run(knowledge.add_invariant, f"Keep {a}", paths=["src/*"]),
    "reword": lambda run, a, b: run(knowledge.edit_invariant, first(run, "invariants"), f"Keep {b} too"),
    "retire": lambda run, a, b: run(knowledge.retire_invariant, first(run, "invariants")),
    "remember": lambda run, a, b: run(knowledge.remember, f"See {a}", key="key", paths=[b]),
    "forget": lambda run, a, b: run(knowledge.forget, "key"),
    "apply": lambda run, a, b: run(verdicts.approve, first(run, "inbox", "proposal")),
    "turn down": lambda run, a, b: run(verdicts.reject, first(run, "inbox", "proposal"), reason="No"),
    "clear": lambda run, a, b: run(verdicts.clear),
}


def unstamped(value):
    if isinstance(value, dict):
        return {key: unstamped(part) for key, part in value.items() if key not in STAMPS}
    return [unstamped(part) for part in value] if isinstance(value, list | tuple) else value


def seen(copy, task):
    names = ("all", "inbox", "decisions", "invariants", "memories")
    lists = [asdict(item) for name in names for item in copy.run(listing.page, name).items]
    shown = asdict(copy.run(detail.show, task))
    shown["decisions"] = [one for one in shown["decisions"] if one["status"] != "withdrawn"]
    return unstamped([*lists, shown])


def test_undo_restores_what_callers_see_after_every_kind_of_action():
    chance, untried = random.Random(4), set(ACTIONS)
    with clone(Clock(1_800_000_000)) as copy:
        ids = [copy.run(tasks.create, f"Task {n}").id for n in range(3)]
        views = {}
        for step in range(2000):
            name = chance.choice(sorted(untried if step % 2 and untried else ACTIONS))
            run, (a, b) = copy.session(chance.choice(("dev", "amber"))).run, chance.sample(ids, 2)
            lines = len(copy.lines())
            before = views[lines, a] = views.get((lines, a)) or seen(copy, a)
            try:
                ACTIONS[name](run, a, b)
            except (Refused, NotFound):
                continue
            if len(copy.lines()) > lines:
                run(undo)
                assert seen(copy, a) == before, name
                untried.discard(name)
                if name != "create":  # children would leave nothing to claim
                    ACTIONS[name](run, a, b)
            if not untried:
                break
        assert not untried
        assert copy.tables() == copy.rebuilt()


def test_repeated_undo_walks_back_to_the_start(person):
    task = person.run(tasks.create, "One").id
    for title in ("Two", "Three"):
        person.run(tasks.update, task, title=title)
    for title in ("Two", "One"):
        person.run(undo)
        assert person.run(detail.show, task).record.title == title
    person.run(undo)
    assert person.run(listing.count, "all") == 0
    with pytest.raises(NotFound, match="nothing"):
        person.run(undo)


def test_only_a_later_change_to_the_same_field_stops_an_undo(person, agent):
    amber, task = agent("amber"), person.run(tasks.create, "One").id
    person.run(tasks.update, task, title="Two")
    amber.run(tasks.update, task, priority=0)
    amber.run(tasks.update, task, title="Three")
    with pytest.raises(Refused, match="Since then amber changed title"):
        person.run(undo)
    amber.run(undo)
    person.run(undo)
    after = person.run(detail.show, task).record
    assert (after.title, after.priority) == ("One", 0)


def test_a_task_that_was_built_on_stays(person, agent):
    agent("amber").run(messages.note, person.run(tasks.create, "One").id, "Found the cause")
    with pytest.raises(Refused, match="Found the cause"):
        person.run(undo)


def test_undo_cannot_make_a_loop(person, agent):
    one, two = (person.run(tasks.create, title).id for title in ("One", "Two"))
    person.run(links.add, one, two)
    person.run(links.remove, one, two)
    agent("amber").run(links.add, two, one)
    with pytest.raises(Refused):
        person.run(undo)
    assert [task.id for task in person.run(listing.page, "ready").items] == [one]


def test_an_agent_cannot_undo_what_the_person_has_since_approved(person, agent):
    amber = agent("amber")
    person.run(verdicts.approve, amber.run(knowledge.add_invariant, "Never log a token").id)
    with pytest.raises(Refused, match="dev approved"):
        amber.run(undo)


@pytest.mark.parametrize("edited", [["Two", "Three"], ["Three", "One", "Two"], ["One", "2", "Three"]])
def test_undo_puts_a_list_back_in_its_order(person, edited):
    criteria = ["One", "Two", "Three"]
    task = person.run(tasks.create, "Sum", acceptance=criteria[:2]).id
    person.run(tasks.update, task, acceptance=criteria)
    person.run(tasks.update, task, acceptance=edited)
    for expected in (criteria, criteria[:2]):
        person.run(undo)
        assert [one.text for one in person.run(detail.show, task).record.acceptance] == expected


def test_an_agent_cannot_take_back_a_failed_run(person, agent):
    amber, task = agent("amber"), person.run(tasks.create, "One").id
    failed = amber.run(evidence.report, task, "pytest", exit_code=1)
    with pytest.raises(Refused, match="run stays"):
        amber.run(undo)
    with pytest.raises(Refused, match="run stays"):
        amber.run(verdicts.reject, failed.id)
    assert person.run(detail.show, task).verifications == (failed,)


def told(session):
    delivery = session.news()
    session.heard(delivery.receipt)
    return [item.text for item in delivery.items]


def test_undo_gives_a_document_back_to_its_author(person, agent):
    added = agent("amber").run(documents.add, "Spec", text="Old")
    person.run(documents.edit, added.id, text="New")
    person.run(undo)
    after = person.run(documents.document, added.id)
    assert (after.updated_by, after.reviewed) == ("amber", False)
    assert [one.author for one in person.run(documents.revisions, added.id)] == ["amber", "dev", "amber"]


def test_only_those_who_heard_a_change_are_told_the_text_that_is_back(person, agent):
    amber, birch = agent("amber"), agent("birch")
    birch.run(claims.heartbeat)
    amber.run(knowledge.remember, "Port 80", key="port")
    person.run(knowledge.remember, "Port 81", key="port")
    assert told(amber) == ["dev rewrote the memory port: Port 81"]
    person.run(undo)
    assert told(amber) == ["dev undid a change to the memory port, which reads as it did before: Port 80"]
    assert told(birch) == ["dev made a change to the memory port and undid it. Nothing is different."]
    assert told(amber) == told(birch) == []


def test_history_says_which_way_an_undone_link_ran(person):
    one, two = (person.run(tasks.create, title).id for title in ("One", "Two"))
    person.run(links.add, one, two)
    person.run(links.remove, one, two)
    for verb in ("put back", "took back"):
        person.run(undo)
        assert person.run(history.history, one).items[0].summary == f"{verb} the link ({one} waits on {two})"


@pytest.mark.parametrize("writer", ["amber", "dev"])
def test_a_chosen_side_keeps_its_author_and_standing(writer):
    clock = Clock(1_800_000_000)
    with clone(clock) as here, clone(clock) as there:
        for copy, name in sorted(((here, "amber"), (there, "dev")), key=lambda one: one[1] != writer):
            clock.advance(seconds=1)
            copy.session(name).run(knowledge.remember, f"By {name}", key="port")
        exchange(here, there)
        (found,) = here.run(conflicts.conflicts).items
        here.run(conflicts.resolve, found.id, [side.author for side in found.sides].index(writer) + 1)
        kept = here.run(knowledge.recall, "port")
        assert (kept.text, kept.updated_by, kept.reviewed) == (f"By {writer}", writer, writer == "dev")

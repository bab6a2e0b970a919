"""The tables depend on the set of events, and on nothing else."""

import itertools
from contextlib import suppress
from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from tests.db.clones import clone, exchange, foreign_line, seeded
from tests.db.commands import COMMANDS
from tests.support import Clock
from waypost.db import membership
from waypost.db.events import Event, element_changes, imported
from waypost.db.membership import Membership
from waypost.db.merge import merge
from waypost.db.tables import RECORD_TABLES, STATE_KEYS, TaskRow
from waypost.errors import NotFound, Refused
from waypost.exchange import ingest
from waypost.operations import backups, claims, knowledge, links, redacting, tasks
from waypost.views import detail, listing

SKEWS = [2, 600, -600, 730 * 86400, -730 * 86400]
small = st.integers(0, 3)
steps = st.tuples(
    st.sampled_from(
        [*COMMANDS, "move", "link", "ask", "submit", "import", "send", "redact", "redact", "jump"]
    ),
    st.booleans(),
    small,
    small,
)


def work_apart(here, there, script):
    ids = [here.run(tasks.create, f"Task {n}").id for n in range(4)]
    here.run(knowledge.decide, "A", why="B")
    there.receive(*here.lines())
    for command, is_here, first, second in script:
        copy, other = (here, there) if is_here else (there, here)
        copy.clock.advance(seconds=second - 1)  # wall clocks differ, and can step back
        if command == "send":
            other.receive(*copy.lines())
        elif command == "jump":
            copy.clock.advance(seconds=SKEWS[first + 1])
        elif command == "redact":
            with suppress(NotFound):
                copy.run(redacting.redact, "key" if first == 3 else ids[first], keep_current=second == 0)
        elif command == "import":
            fields = {"title": f"Imported {second}", "parent": ids[second], "deleted": second == 3}
            at = int(copy.clock() * 1000)
            copy.receive(
                imported("task", ids[first], fields, at=at, actor="a", source="s", task=None).encode()
            )
        else:
            with suppress(Refused, NotFound):
                COMMANDS[command](
                    copy.session("amber" if is_here else "dev").run, ids[first], ids[second], second
                )


def read_everything(copy):
    for name in ("all", "all decisions", "all invariants", "memories"):
        for record in copy.run(listing.page, name).items:
            shown = copy.run(detail.show, record.id)
            if name == "all":
                assert record.ready != bool(shown.why_not_ready)
                assert copy.run(links.graph, record.id).waits_on[0].id == record.id


@seeded(16)
@given(st.lists(steps, min_size=25, max_size=40), st.randoms(use_true_random=True), st.sampled_from(SKEWS))
def test_shuffled_repeated_and_partial_delivery_equal_a_rebuild(script, random, skew):
    clock = Clock(1_800_000_000)
    with clone(clock) as here, clone(Clock(1_800_000_000 + skew)) as there, clone(clock) as third:
        work_apart(here, there, script)
        exchange(here, there)
        lines = here.lines() + random.choices(here.lines(), k=10)
        random.shuffle(lines)
        cut = random.randrange(len(lines))
        with third.store.writing():
            for line in lines[:cut]:
                third.receive(line)
        assert third.tables() == third.rebuilt()
        read_everything(third)
        third.receive(*lines[cut:])
        assert sorted(third.lines()) == sorted(here.lines())
        assert third.tables() == here.tables() == here.rebuilt()


@seeded(15)
@given(
    st.lists(st.tuples(st.booleans(), st.booleans(), st.sampled_from([0, *SKEWS])), min_size=9, max_size=14)
)
def test_whatever_the_clocks_do_an_edit_beats_what_it_saw_and_a_sound_clone_keeps_time(script):
    start = 1_800_000_000
    with clone(Clock(start)) as sound, clone(Clock(start)) as wrong:
        task = sound.run(tasks.create, "Shared").id
        for n, (is_sound, pulls, skew) in enumerate(script):
            sound.clock.advance(seconds=1)
            wrong.clock.time = sound.clock.time + skew
            if pulls or not n:
                exchange(sound, wrong)
            copy = sound if is_sound else wrong
            assert copy.run(tasks.update, task, title=f"Edit {n}").title == f"Edit {n}"
            assert not copy.conflicts()
            assert abs(sound.run(tasks.create, "Unrelated").version - sound.clock.time * 10**6) < 10
        exchange(sound, wrong)
        assert sound.tables() == sound.rebuilt()


def pull(copy, other):
    copy.run(ingest.take, other.lines())


@seeded(20)
@given(
    st.lists(st.tuples(st.sampled_from(["fix", "fix", "pull", "restore"]), st.booleans()), max_size=6),
    st.lists(st.tuples(st.sampled_from(["fix", "pull", "restore"]), st.booleans()), max_size=6),
    st.sampled_from([-730, 0, 730]),
)
def test_a_secret_stays_out_and_other_text_stays_in_through_edits_restores_and_skew(before, after, days):
    with clone(Clock(1_800_000_000)) as here, clone(Clock(1_800_000_000 + days * 86400)) as there:
        saved = {copy: copy.run(backups.back_up).path for copy in (here, there)}
        task = here.run(tasks.create, "Deploy", description="pw is hunter2").id
        here.run(knowledge.remember, "The door code is hunter2", key="key")
        pull(there, here)
        branch = here.lines()

        def play(script):
            for command, is_here in script:
                copy = here if is_here else there
                if command == "restore":
                    backups.restore(copy.store.folder, saved[copy])
                if command == "fix":
                    text = copy.run(detail.show, task).record.description
                    copy.run(tasks.update, task, description=f"{text}, fixed")
                else:
                    copy.run(ingest.take, branch)
                    branch.extend(copy.lines())

        play(before)
        for record in (task, "key"):
            here.run(redacting.redact, record)
        there.run(knowledge.remember, "Invoices round upwards", key="key")
        branch.extend(there.lines())
        play(after)
        play([("pull", is_here) for is_here in (True, False, True, False)])
        assert here.tables() == there.tables() == there.rebuilt()
        assert "hunter2" not in "".join(here.lines() + there.lines())
        assert here.run(knowledge.recall, "key").text == "Invoices round upwards"


scalars = st.sampled_from(
    [None, True, 0, -1, 2**62, 2**70, 1.5, "", "a", "b", "closed", "blocks", "deferred"]
)
values = scalars | st.lists(scalars, max_size=2) | st.dictionaries(st.sampled_from(STATE_KEYS), scalars)
columns = sorted({column for table in RECORD_TABLES.values() for column in table._meta.fields})
fields = st.dictionaries(st.sampled_from([*columns, "labels/1", *["state"] * 9]), values, min_size=4)
kinds = st.sampled_from([*RECORD_TABLES, "task", "task", "task"])


@seeded(16)
@given(st.lists(st.tuples(kinds, st.sampled_from("ab"), fields), min_size=8, max_size=12))
def test_fields_of_any_shape_apply_and_read_without_failing(events):
    with clone(Clock(1_800_000_000)) as copy:
        with copy.store.writing():
            for kind, record, said in events:
                copy.receive(foreign_line(kind, record, said))
        assert copy.tables() == copy.rebuilt()
        read_everything(copy)


@seeded(100)
@given(st.lists(st.lists(st.sampled_from("abcde"), unique=True), min_size=1, max_size=6))
def test_a_list_reads_back_in_the_order_last_given(versions):
    events, current = [], []
    for clock, wanted in enumerate(versions):
        changes = element_changes("labels", current, wanted)
        events.append(Event.decode(foreign_line("task", "a", changes, clock=clock)))
        current = merge(events).values.get("labels", [])
        assert current == wanted


fenced_steps = st.tuples(
    st.sampled_from(
        ["claim", "claim", "offline", "close", "reopen", "block", "hand off", "undo", "send", "jump"]
    ),
    st.booleans(),
    small,
)


@seeded(14)
@given(st.lists(fenced_steps, min_size=12, max_size=24), st.randoms(use_true_random=False))
def test_the_latest_grant_wins_in_any_order_whatever_the_clocks(script, random):
    fences = itertools.count(1)

    def always_grant(folder, request, seconds):
        return {"fences": {one["task"]: next(fences) for one in request.get("asked", ())}, "holders": {}}

    start = 1_800_000_000
    with (
        clone(Clock(start)) as here,
        clone(Clock(start)) as there,
        clone(Clock(start)) as third,
        patch("waypost.team.link.ask", always_grant),
        patch("waypost.team.starting.ensure_relay"),
    ):
        task = here.session("amber").run(tasks.create, "Shared").id
        exchange(here, there)
        for copy, name in ((here, "here"), (there, "there")):
            membership.write(copy.store.folder, Membership("postgresql://hub.invalid/db", "p", name))
        for command, is_here, n in script:
            copy, other = (here, there) if is_here else (there, here)
            copy.clock.advance(seconds=SKEWS[n + 1] if command == "jump" else 1)
            with suppress(Refused, NotFound):
                if command == "send":
                    other.receive(*copy.lines())
                elif command == "offline":
                    copy.run(claims.claim, task, take=True, offline=True)
                elif command != "jump":
                    COMMANDS[command](copy.run, task, task, n)
        exchange(here, there)
        for line in random.sample(here.lines(), len(here.lines())):
            third.receive(line)
        assert third.tables() == here.tables() == here.rebuilt()
        written = [Event.decode(line).fields.get("state", {}).get("fence", 0) for line in here.lines()]
        assert third.store.get(TaskRow, task).fence == max(written)


def test_a_fence_that_is_no_number_counts_as_none():
    states = [{"status": "closed", "fence": fence} for fence in ("9", True, -1, 2**70, [9], None)]
    events = [Event.decode(foreign_line("task", "t", {"state": state}, clock=9000)) for state in states]
    granted = Event.decode(foreign_line("task", "t", {"state": {"status": "in_progress", "fence": 1}}))
    assert merge([*events, granted]).winners["state"] == granted

"""A record's age does not make its next write dearer, and a saved fold equals a merge of the whole."""

from contextlib import suppress

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from tests.benchmarks.aging import WRITES, prepare
from tests.db.clones import clone, exchange, seeded
from tests.db.commands import COMMANDS
from tests.support import Clock
from waypost.db import folds
from waypost.db.events import Event
from waypost.errors import NotFound, Refused
from waypost.operations import tasks

START = 1_800_000_000
AGE = 150  # a cost that grows with history has more than doubled by then


def work_of(copy, monkeypatch, write):
    """The events decoded, and the steps of SQLite, for one write."""
    decoded, steps, decode = [], [], Event.decode
    connection = copy.store.database.connection()
    with monkeypatch.context() as patch:
        patch.setattr(Event, "decode", lambda line: decoded.append(1) or decode(line))
        connection.set_progress_handler(lambda: steps.append(1), 1)
        write()
        connection.set_progress_handler(None, 1)
    return len(decoded), len(steps)


@pytest.mark.parametrize("name", WRITES)
def test_a_late_write_does_no_more_work_than_the_tenth(name, monkeypatch):
    with clone(Clock(START)) as copy:
        write = prepare(name, copy.session("amber").run)
        costs = []
        for n in range(AGE):
            if 9 <= n < 12 or n >= AGE - 3:
                costs.append(work_of(copy, monkeypatch, lambda n=n: write(n)))
            else:
                write(n)
        # The least of three, since the search index merges its segments now and then.
        (early_events, early_steps), (late_events, late_steps) = min(costs[:3]), min(costs[3:])
        assert late_events <= early_events
        assert late_steps <= 1.15 * early_steps
        assert copy.tables() == copy.rebuilt()


def test_a_record_with_a_short_history_has_no_fold():
    with clone(Clock(START)) as copy:
        task = copy.run(tasks.create, "Short").id
        for n in range(folds.FEWEST_EVENTS - 2):
            copy.run(tasks.update, task, title=f"Title {n}")
        assert not copy.tables()["folds"]
        copy.run(tasks.update, task, title="Long")
        assert len(copy.tables()["folds"]) == 1


names = [
    "label",
    "label",
    "edit",
    "claim",
    "submit",
    "send back",
    "close",
    "reopen",
    "remember",
    "undo",
    "send",
]


@seeded(12)
@given(
    st.lists(st.tuples(st.sampled_from(names), st.booleans(), st.integers(0, 3)), min_size=40, max_size=50)
)
# A label is removed, and then the clone whose clock is behind writes another field.
@example([*(("label", True, n) for n in (0, 1, 2, 3, 0, 1, 2)), ("send", True, 0), ("edit", False, 0)])
def test_each_write_on_a_fold_equals_a_rebuild(script):
    with clone(Clock(START)) as here, clone(Clock(START - 10**7)) as there:
        task = here.run(tasks.create, "Hot").id
        for n in range(folds.FEWEST_EVENTS):
            here.run(tasks.update, task, title=f"Warm {n}")
        exchange(here, there)
        for command, is_here, n in script:
            copy = here if is_here else there
            copy.clock.advance(seconds=n)
            if command == "send":
                exchange(here, there)
                continue
            with suppress(Refused, NotFound):
                COMMANDS[command](copy.session("amber" if n % 2 else "dev").run, task, task, n)
            assert copy.tables() == copy.rebuilt()

"""Separate copies of a store, which exchange journal lines by hand."""

import json
import tempfile
from contextlib import closing, contextmanager

from hypothesis import HealthCheck, settings

from waypost.db import journal, schema
from waypost.db.all_tables import DERIVED_TABLES
from waypost.db.call import Call, Caller
from waypost.db.events import AGENT, Event, random_id
from waypost.session import Session


def seeded(examples):
    return settings(
        max_examples=examples,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


def caller(name):
    return Caller(name) if name == "dev" else Caller(name, AGENT)


class Clone:
    def __init__(self, folder, clock):
        schema.create(folder)
        self.store = schema.open_store(folder)
        self.clock = clock

    def session(self, name="dev"):
        return Session(self.store, caller(name), self.store.folder, self.clock)

    def run(self, operation, *args, **kwargs):
        return self.session().run(operation, *args, **kwargs)

    def peek(self, name, operation, *args):
        """What that caller would see, without renewing its lease."""
        return operation(Call(self.store, caller(name), self.store.folder, self.clock), *args)

    def lines(self):
        return [line for (line,) in self.store.sql("SELECT line FROM events ORDER BY seq")]

    def receive(self, *lines):
        return journal.receive(self.store, lines)

    def tables(self):
        found = {}
        for table in DERIVED_TABLES:
            name = table._meta.table_name
            columns = "kind, record, field" if name == "conflicts" else "*"
            found[name] = set(self.store.sql(f"SELECT {columns} FROM {name}"))
        return found

    def rebuilt(self):
        """The tables as they come out of the journal alone."""
        with self.store.writing():
            for table in DERIVED_TABLES:
                self.store.sql(f"DELETE FROM {table._meta.table_name}")
            journal.rebuild(self.store)
        return self.tables()

    def conflicts(self):
        return {(record, field) for _, record, field in self.tables()["conflicts"]}


@contextmanager
def clone(clock):
    with tempfile.TemporaryDirectory() as folder, closing((copy := Clone(folder, clock)).store):
        yield copy


def exchange(one, other):
    one.receive(*other.lines())
    other.receive(*one.lines())
    assert one.tables() == other.tables()


def foreign_line(kind, record, fields, *, clock=1, **envelope):
    """A journal line as another machine, or a later version, might write it."""
    at = max(clock // 1000, 1)
    event = Event(
        clock, random_id(), "b", at, "far", "codex-fern", AGENT, kind, record, "set", None, fields, {}
    )
    return json.dumps(event._asdict() | envelope)

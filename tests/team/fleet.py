"""Several stores that have joined one hub, each on a machine of its own."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from unittest import mock

from waypost.db import membership, schema
from waypost.db.events import random_id
from waypost.db.hub import connection
from waypost.db.membership import Membership
from waypost.session import Session
from waypost.team import link, replication, starting

PROJECT = "shop"
WAYPOST = str(Path(sys.executable).with_name("waypost"))


def until(condition, seconds=60):
    """Wait for the condition, and return what it gave."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return found


class Machine:
    def __init__(self, home, url):
        self.home, self.name, self.url = home, home.name, url
        self.folder = str(home / ".waypost")
        schema.create(self.folder)
        membership.write(self.folder, Membership(url, PROJECT, random_id()))
        self.store = schema.open_store(self.folder)

    def here(self, **variables):
        """While it lasts, this process is on that machine, and so is a relay that it starts."""
        return mock.patch.dict(os.environ, WAYPOST_MACHINE=self.name, **variables)

    def ask(self, operation, *args, by=None, **kwargs):
        """Call an operation as the person, or `by` an agent."""
        with self.here(), Session.open(self.home, by) as session:
            return session.ask(operation, *args, **kwargs)

    def run(self, operation, *args, **kwargs):
        return self.ask(operation, *args, **kwargs).value

    def command(self, *arguments, **variables):
        with self.here(**variables):
            return subprocess.run([WAYPOST, *arguments], cwd=self.home, capture_output=True, text=True)

    def exchange(self, progress=None):
        """Do the relay's work in this process."""
        with self.here(), connection.connect(self.url, PROJECT) as hub:
            return replication.exchange(self.store, hub, progress)

    def lines(self):
        return dict(self.store.sql("SELECT id, line FROM events"))

    def status(self):
        return link.status(self.folder)

    def flush(self):
        with self.here():
            return link.flush(self.folder, 60)

    def kill_relay(self):
        os.kill(until(lambda: self.status().pid), signal.SIGKILL)
        until(lambda: not starting.is_running(self.folder))


class Fleet:
    def __init__(self, folder, url, has_relays):
        self._folder, self.url, self._has_relays = folder, url, has_relays
        self.machines = []

    def add(self, name, url=None):
        self.machines.append(Machine(self._folder / name, url or self.url))
        return self.machines[-1]

    def agree(self):
        """Wait until every journal is the same."""
        for machine in self.machines * 2:
            machine.flush() if self._has_relays else machine.exchange()
        first, *others = (machine.lines() for machine in self.machines)
        assert all(other == first for other in others)


def end_relay(folder):
    """Leave the team, and wait until the relay has seen that."""
    with suppress(OSError):
        membership.remove(folder)
    until(lambda: not (starting.is_starting(folder) or starting.is_running(folder)))


@contextmanager
def fleet(folder, url, *, relays):
    """Makes the project. Without `relays` none is ever started, and `agree` or `exchange` does their work."""
    connection.create(url, PROJECT).close()
    made = Fleet(folder, url, relays)
    try:
        with mock.patch.object(starting, "_start", starting._start if relays else lambda *_: False):
            yield made
    finally:
        for machine in made.machines:
            machine.store.close()
            end_relay(machine.folder)

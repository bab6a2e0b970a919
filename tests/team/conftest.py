"""A real PostgreSQL server for each test process, and a fresh database for each test."""

import itertools
import os

import pytest

from waypost.db.events import Event
from waypost.errors import WaypostError
from waypost.system import postgres

_numbers = itertools.count(1)


@pytest.fixture(autouse=True)
def no_libpq_settings(home, monkeypatch):
    for name in [name for name in os.environ if name.startswith("PG")]:
        monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def server():
    """A test that stops it must start it again."""
    try:
        postgres.programs()
    except WaypostError as error:
        pytest.skip(error.cause)
    with postgres.throwaway() as server:
        execute(server.url(), f"CREATE ROLE {postgres.TRUSTED}")
        yield server


@pytest.fixture
def hub_url(server):
    """An empty database, as the superuser, who needs no password."""
    name = f"test_{next(_numbers)}"
    execute(server.url(), f"CREATE DATABASE {name}")
    yield server.url(name)
    execute(server.url(), f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")


@pytest.fixture
def hub(hub_url):
    """The admin's connection to a new project, shop."""
    from waypost.db.hub.connection import create

    with create(hub_url, "shop") as hub:
        yield hub


@pytest.fixture
def role(server, hub_url):
    """`role("lead")` makes a role with no rights, and returns its name and its URL, which has no password."""

    def make(name, password=None):
        name = f"{name}_{next(_numbers)}"
        login = f"PASSWORD '{password}'" if password else f"IN ROLE {postgres.TRUSTED}"
        execute(server.url(), f"CREATE ROLE {name} LOGIN {login}")
        return name, hub_url.replace(server.user, name)

    return make


def execute(url, sql, *values):
    """Run SQL as psql would, and return its rows."""
    import psycopg

    with psycopg.connect(url, autocommit=True) as connection:
        answer = connection.execute(sql, values or None)
        return answer.fetchall() if answer.description else []


def line(event, record="wp-1", clock=1, blanks=None, **fields):
    """The line of an event with that id and those fields."""
    return Event(
        clock, event, "b", 1, "o", "amber", "agent", "task", record, "edit", record, fields, {}, blanks=blanks
    ).encode()


@pytest.fixture
def no_relays_left(tmp_path):
    """Ends the relays of the repositories in `tmp_path`."""
    from tests.team.fleet import end_relay

    yield
    for folder in tmp_path.glob("*/.git/waypost"):
        end_relay(str(folder))

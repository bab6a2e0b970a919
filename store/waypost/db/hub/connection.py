"""One project on the hub: its journal, its claims and who is working."""

import hashlib
import json
import select
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from typing import Any, Self

from peewee import fn

from waypost.db.events import REDACTED, random_id
from waypost.db.hub import driver, schema, tables
from waypost.db.hub.errors import HubError, HubRewound, HubUnreachable, NotAllowed
from waypost.db.hub.values import (
    ACCESS,
    ADMIN,
    READER,
    START,
    WRITER,
    Agent,
    Asked,
    Cursor,
    Fetched,
    Held,
    Presence,
    Replica,
    Ruling,
    position,
)
from waypost.errors import BadInput, NotFound
from waypost.hints import Hint

__all__ = [
    "START",
    "Agent",
    "Asked",
    "Cursor",
    "Fetched",
    "Held",
    "Hub",
    "HubError",
    "HubRewound",
    "HubUnreachable",
    "NotAllowed",
    "Presence",
    "Ruling",
    "connect",
    "create",
    "projects",
]

_MOST_EVENTS = 1000
_MOST_BYTES = 8_000_000  # one fetch ends with the line that passes this
_LONGEST_KEY = 200


class Hub:
    """A connection to one project. Each method is one round trip. After `HubUnreachable`, connect again."""

    def __init__(self, db: driver.Database, project: str, access: str) -> None:
        self.db = db
        self.url = db.url  # without the password
        self.project = project
        self.access = access  # as it was on connecting; the server checks each request
        self.role: str = db.link.info.user
        self._schema = schema.name_of(project)
        self.tables = tables.bound(db, self._schema)
        self._is_listening = False
        self._heard: set[str] = set()
        db.link.add_notify_handler(lambda notice: self._heard.add(notice.payload))
        self._needs(ADMIN)
        if self.tables.Project.select(self.tables.Project.version).scalar() > schema.VERSION:
            raise HubError(driver.NEWER)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.db.close()

    def send(self, lines: Iterable[str]) -> Cursor:
        """Store those of the lines that the hub has never had, all or none.

        Returns the end of the journal. For as long as `check` passes that cursor, the hub has these events.
        """
        rows: dict[str, tuple[Any, ...]] = {}
        for row in map(_row, lines):
            rows.setdefault(row[0], row)
        *columns, texts = ([row[place] for row in rows.values()] for place in range(6))
        # Not an array, since psycopg is slow to escape quotes in one, and lines are full of them.
        separator = f"<{random_id()}>"
        return str(self._run(WRITER, ("send", *columns, separator.join(texts), separator))[0][0][0])

    def fetch(self, cursor: Cursor | None, most: int = _MOST_EVENTS) -> Fetched:
        """The lines after the cursor, less those that retention has dropped."""
        return _fetched(cursor, self._run(READER, _after(cursor, most))[0])

    def check(self, cursor: Cursor | None) -> None:
        """Raise `HubRewound` unless the hub still has all that it had when it gave out the cursor."""
        self.fetch(cursor, 0)

    def claim(
        self,
        store: str,
        cursor: Cursor | None,
        asked: Sequence[Asked],
        ended: Iterable[str] = (),
        *,
        any_one: bool = False,
    ) -> Ruling:
        """Grant all of the claims or none, after dropping those whose tokens have `ended`.

        With `any_one`, grant only the first that is free. Asking again with the same token gives the same
        fence. Send the events that end a claim before calling it ended, so that the next holder gets them.
        """
        wanted = json.dumps([one._asdict() for one in asked])
        ruled, rows = self._run(
            WRITER,
            ("claim", cursor or START, store, wanted, list(ended), any_one),
            _after(cursor, _MOST_EVENTS),
        )
        fences, holders = ruled[0][0]
        return Ruling(fences, list(map(Held._make, holders)), _fetched(cursor, rows))

    def reinstate(self, held: Iterable[Held]) -> None:
        """Put back claims that a restored hub has forgotten. A claim with a higher fence stays."""
        self._run(WRITER, ("reinstate", json.dumps([one._asdict() for one in held])))

    def beat(
        self,
        store: str,
        machine: str,
        claims: Mapping[str, int | None],
        ended: Iterable[str] = (),
        agents: Iterable[Agent] = (),
    ) -> Presence:
        """Renew the store's claims by token, drop ended ones of any store, and replace the store's agents.

        A reader only looks.
        """
        if self.access == READER:
            return self.presence()
        named = {agent.name: agent for agent in agents}
        stays = [agent.ms_left for agent in named.values()]
        details = [json.dumps(agent.details, sort_keys=True) for agent in named.values()]
        leases = list(claims), list(claims.values())
        report = ("beat", store, machine, *leases, list(ended), list(named), stays, details)
        return _presence(self._run(WRITER, report, ("presence",))[1])

    def presence(self) -> Presence:
        """Every claim that has not ended and every agent, lapsed ones too."""
        return _presence(self._run(READER, ("presence",))[0])

    def replicas(self) -> list[Replica]:
        """The stores that have reported in the last thirty days, the latest first."""
        table = self.tables.Replica
        silent = fn.date_part("epoch", fn.clock_timestamp() - table.seen).coerce(False)
        rows = table.select(table.store, table.machine, table.role, silent).order_by(table.seen.desc())
        return [Replica(store, machine, role, int(ago * 1000)) for store, machine, role, ago in rows.tuples()]

    def grant(self, role: str, access: str | None) -> None:
        """Make an existing role an admin, a writer or a reader. None takes its access away."""
        if access is not None and access not in ACCESS:
            raise BadInput(f"Access is one of {', '.join(ACCESS)}.")
        self._run(ADMIN, ("set_access", role, access))

    def members(self) -> dict[str, str]:
        """Each role's access."""
        return schema.members(self.db, self.project)

    def listen(self) -> None:
        """Ask for wake-ups from now on. They can be lost, so poll as well."""
        if not self._is_listening:
            self.db.execute_sql(f'LISTEN "{self._schema}"')
            self._is_listening = True

    def fileno(self) -> int:
        """Readable when there may be a wake-up. Call `wait(0)` before sleeping on it, and after."""
        self.listen()
        with self.db.explaining():
            return int(self.db.link.fileno())

    def wait(self, seconds: float) -> set[str]:
        """The topics of wake-ups since the last call, `EVENTS` or `PRESENCE`. Waits if there were none."""
        deadline = time.monotonic() + seconds
        poller = select.poll()
        poller.register(self.fileno(), select.POLLIN)
        link = self.db.link.pgconn
        with self.db.explaining():
            while True:
                link.consume_input()
                while notice := link.notifies():
                    self._heard.add(notice.extra.decode(errors="replace"))
                if self._heard or not poller.poll(max(0, deadline - time.monotonic()) * 1000):
                    break
        heard, self._heard = self._heard, set()
        return heard

    def _needs(self, access: str) -> None:
        doing = {READER: "read", WRITER: "write to", ADMIN: "administer"}[access]
        self.db.refusal = _lacking(self.role, doing, self.project, access)

    def _run(self, access: str, *calls: tuple[Any, ...]) -> list[list[Any]]:
        """The rows of each of the schema's functions, from one message.

        Each commits before the next starts, so no lock is held while a long answer travels.
        """
        sql = "".join(
            f'BEGIN ISOLATION LEVEL READ COMMITTED; SELECT * FROM "{self._schema}".{name}'
            f"({schema.VERSION}{', %s' * len(arguments)}); COMMIT;"
            for name, *arguments in calls
        )
        self._needs(access)
        try:
            answer = self.db.execute_sql(sql, [argument for call in calls for argument in call[1:]])
        except BaseException:
            with suppress(HubError):
                self.db.rollback()
            raise
        finally:
            self._needs(ADMIN)
        return [result.fetchall() for result in answer.results() if result.description]


def connect(url: str, project: str | None = None, patience: float = driver.PATIENCE_SECONDS) -> Hub:
    """Open the project, or the only one that the role may read. `patience` is how long silence may last."""
    with ExitStack() as failing:
        db = failing.enter_context(closing(driver.Database(url, patience)))
        hub = _open(db, project)
        failing.pop_all()
    return hub


def create(url: str, project: str) -> Hub:
    """Make the project, with this role as its admin."""
    with ExitStack() as failing:
        db = failing.enter_context(closing(driver.Database(url)))
        db.refusal = (
            f"The role may not make a project in {db.url}. Ask the database's owner to GRANT CREATE on it."
        )
        schema.create(db, project)
        hub = _open(db, project)
        failing.pop_all()
    return hub


def projects(url: str) -> list[str]:
    """The projects that the role may read."""
    with closing(driver.Database(url)) as db:
        return [name for name, access in schema.projects(db).items() if access]


def _open(db: driver.Database, project: str | None) -> Hub:
    found = schema.projects(db)
    if project is None:
        names = [name for name, access in found.items() if access] or list(found)
        if not names:
            raise NotFound(f"The hub at {db.url} has no project. Create one there first.")
        if names[1:]:
            raise BadInput(
                f"The hub has several projects: {', '.join(names)}.", Hint("pick one", project="NAME")
            )
        project = names[0]
    schema.name_of(project)
    if project not in found:
        others = f" It has {', '.join(found)}." if found else ""
        raise NotFound(f"The hub at {db.url} has no project {project}.{others} Check the name.")
    if not (access := found[project]):
        raise NotAllowed(_lacking(db.link.info.user, "read", project, READER))
    return Hub(db, project, access)


def _lacking(role: str, doing: str, project: str, access: str) -> str:
    return f"The role {role} may not {doing} the project {project}. Ask an admin of it for {access} access."


def _after(cursor: Cursor | None, most: int) -> tuple[Any, ...]:
    return "after", cursor or START, most, _MOST_BYTES


def _fetched(cursor: Cursor | None, rows: list[Any]) -> Fetched:
    total, last, _ = rows[-1]
    reached = last or cursor or START
    lines = [line for _, _, line in rows if line is not None]
    return Fetched(lines, reached, position(reached) >= total, total)


def _presence(rows: list[Any]) -> Presence:
    claims, agents = rows[0][0]
    return Presence(list(map(Held._make, claims)), list(map(Agent._make, agents)))


def _row(line: str) -> tuple[Any, ...]:
    """The line with the columns that it is found by. Judging whether it is an event is up to replicas."""
    try:
        event = json.loads(line)
        keys = [key(event[name]) for name in ("id", "kind", "record")]
        return *keys, event["task"] and key(event["task"]), event["fields"].get(REDACTED) is True, line
    except (ValueError, LookupError, TypeError, AttributeError):
        return key(line), None, None, None, False, line


def key(name: str) -> str:
    """An id as the hub's columns hold it: itself, or a digest if PostgreSQL could not store or index it."""
    if len(name) <= _LONGEST_KEY and name.isprintable():
        return name
    return hashlib.sha256(name.encode(errors="surrogatepass")).hexdigest()

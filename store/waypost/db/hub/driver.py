"""A Peewee database on psycopg, whose waits are bounded and whose failures are one line with the fix."""

import os
import re
import time
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from typing import Any

import peewee

from waypost.db.hub import address
from waypost.db.hub.errors import HubError, HubRewound, HubUnreachable, NotAllowed
from waypost.errors import BadInput, NotFound, Refused, WaypostError
from waypost.util.text import one_line

try:
    import psycopg
    from psycopg.conninfo import conninfo_to_dict
except ImportError:
    raise HubError(
        "A team store needs the extra waypost[team]. To add it, run pip install '.[team]' in Waypost's "
        "source folder, or the same with pipx or uv tool."
    ) from None

OLDEST_SERVER = 14
CONNECT_SECONDS = 3
PATIENCE_SECONDS = 10.0
NEWER = "The project on the hub was made by a newer Waypost, and was left as it is. Upgrade Waypost."
# Lost connections, deadlocks, a lack of resources, locks, and a server that is stopping or starting.
_PASSING = ("08", "40", "53", "55P03", "57", "25P03", "25006")
_OURS: dict[str, tuple[type[WaypostError], str]] = {
    "WP001": (HubError, NEWER),
    "WP002": (HubRewound, "The hub has lost events that it once had, as after a restore from a backup."),
    "WP003": (NotFound, "The server has no such role. Make it first, with CREATE ROLE name LOGIN."),
    "WP004": (Refused, "That role owns the project, so it stays an admin."),
    "3F000": (HubError, "The project is no longer on the hub. Restore it there, or leave the team."),
}
# libpq gives a failure to connect no code, only words.
_REFUSALS: tuple[tuple[str, type[WaypostError], str], ...] = (
    (
        "password authentication failed|no password supplied",
        HubError,
        "The hub at {url} needs the role's right password. Put it in ~/.pgpass (mode 600) or PGPASSWORD.",
    ),
    (
        "resolve host|translate host name",
        HubUnreachable,
        "The host of {url} is unknown. Check its spelling, and your network.",
    ),
    (
        'database ".*" does not exist',
        HubError,
        "The server has no database for {url}. Check its name, or make it with createdb.",
    ),
    (
        "permission denied for database",
        NotAllowed,
        "The role may not connect to {url}. Ask the database's owner to GRANT CONNECT.",
    ),
    (
        "pg_hba.conf|role .* does not exist|not permitted to log in|authentication failed",
        HubError,
        "The hub at {url} turned the role away ({detail}). Ask the server's admin to let it in.",
    ),
    (
        "certificate|does not support SSL",
        HubError,
        "No secure connection to {url} could be made ({detail}). Check sslmode and sslrootcert.",
    ),
    (
        "service file|definition of service|invalid .*value|invalid port|bad value",
        BadInput,
        "The settings for {url} are wrong ({detail}). Correct the URL, the service file or the PG variables.",
    ),
)


class Connection(psycopg.Connection[Any]):
    """Gives up on a server that has gone silent. TCP would wait for many minutes, or for ever."""

    patience = PATIENCE_SECONDS

    def wait(self, gen: Any, *args: Any, **options: Any) -> Any:
        return super().wait(self._bounded(gen), *args, **options)

    def _bounded(self, steps: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
        heard = time.monotonic()
        try:
            wanted = next(steps)
            while True:
                if ready := (yield wanted):
                    heard = time.monotonic()
                elif time.monotonic() - heard > self.patience:
                    self.close()
                    raise psycopg.OperationalError(f"no answer in {self.patience:g} s")
                wanted = steps.send(ready)
        except StopIteration as done:
            return done.value


class Database(peewee.PostgresqlDatabase):
    """One connection, for one thread at a time. Once it is lost, make another."""

    def __init__(self, url: str, patience: float = PATIENCE_SECONDS) -> None:
        self.url, self._secrets = address.split(url)
        self.patience = patience
        self.refusal = "The role lacks the right to do that on the hub. Ask an admin of the project for it."
        super().__init__(self.url, thread_safe=False, autoconnect=False)
        with self.explaining():
            self.link = self._open()
        self.connect()
        if (version := self.link.info.server_version // 10_000) < OLDEST_SERVER:
            self.close()
            raise HubError(f"The hub runs PostgreSQL {version}. Upgrade it to {OLDEST_SERVER} or later.")

    def _open(self) -> Connection:
        try:
            given = conninfo_to_dict(self.url)
        except psycopg.Error:
            raise BadInput(address.MALFORMED) from None
        options: dict[str, Any] = {"fallback_application_name": "waypost", "client_encoding": "UTF8"}
        if "connect_timeout" not in given and "PGCONNECT_TIMEOUT" not in os.environ:
            options["connect_timeout"] = CONNECT_SECONDS
        options |= self._secrets
        # Binding on our side makes each request one message, which also suits a pooler.
        return Connection.connect(
            self.url,
            autocommit=True,
            prepare_threshold=None,
            cursor_factory=psycopg.ClientCursor,
            **options,
        )

    def _connect(self) -> Connection:
        return self.link

    def _set_server_version(self, conn: Connection) -> None:
        self.server_version = conn.info.server_version

    def execute_sql(self, sql: str, params: Any = None) -> Any:
        self.link.patience = self.patience
        with self.explaining():
            return self.link.execute(sql, params or None)

    def begin(self, isolation_level: object = None) -> None:
        self.execute_sql("BEGIN")

    def commit(self) -> None:
        self.execute_sql("COMMIT")

    def rollback(self) -> None:
        if not self.link.closed:
            self.execute_sql("ROLLBACK")

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """Turn the driver's errors into ours. Theirs are not chained, since they hold the password."""
        try:
            yield
        except psycopg.Error as error:
            raise self._explained(error) from None

    def _explained(self, error: psycopg.Error) -> WaypostError:
        code, text = error.sqlstate or "", error.diag.message_primary or str(error)
        if code in _OURS:
            return _OURS[code][0](_OURS[code][1])
        if code == "42501":
            return NotAllowed(self.refusal)
        detail = re.split(r"failed: |FATAL: ", text.partition("\n")[0])[-1].strip(" .")
        for secret in filter(None, (*self._secrets.values(), os.environ.get("PGPASSWORD"))):
            detail = detail.replace(secret, "***")
        detail = one_line(detail, 160)
        for pattern, kind, message in () if code else _REFUSALS:
            if re.search(pattern, text):
                return kind(message.format(url=self.url, detail=detail))
        if code.startswith(_PASSING) or (not code and isinstance(error, psycopg.OperationalError)):
            return HubUnreachable(
                f"The hub at {self.url} is out of reach ({detail}). Check the server and your network."
            )
        return HubError(f"The hub at {self.url} failed ({detail}). See the server's log.")

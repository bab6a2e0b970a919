"""One caller at one store. Every door and the workstation go through this."""

import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from copy import copy
from datetime import datetime
from typing import TYPE_CHECKING, Generic, Self

from waypost.callers import host_sessions, identity
from waypost.callers.identity import HOST_VARIABLES, Arrival
from waypost.db import location, posts, schema, trail, unheard
from waypost.db.call import Arguments, Call, Caller, HubNeeded, Operation, Result, reading
from waypost.db.events import AGENT
from waypost.db.store import Store
from waypost.errors import NoStore, NotFound, Refused, StoreError, WaypostError
from waypost.hints import Hint, Message, Wording, as_command
from waypost.results import Delivery, Receipt
from waypost.util.times import to_datetime
from waypost.util.tuples import NamedTuple
from waypost.work import agents

if TYPE_CHECKING:
    from pathlib import Path

__all__ = [
    "HOST_VARIABLES",
    "Arguments",
    "Arrival",
    "BaseDoor",
    "Call",
    "Caller",
    "Operation",
    "Receipt",
    "Reply",
    "Result",
    "Session",
    "reading",
]

Clock = Callable[[], float]


class Reply(NamedTuple, Generic[Result]):
    value: Result
    warnings: tuple[Message, ...]


class Session:
    def __init__(self, store: Store, caller: Caller, cwd: str, clock: Clock = time.time) -> None:
        self._store = store
        self._clock = clock
        self._allows_secrets = False
        self._renews_lease = True
        self.caller = caller
        self.cwd = cwd
        self.wording: Wording = as_command  # how this door says what to do next

    @classmethod
    def open(
        cls,
        cwd: str | os.PathLike[str] | None = None,
        name: str | None = None,
        clock: Clock = time.time,
        environ: Mapping[str, str] = os.environ,
        *,
        arrival: Arrival | None = None,
        patience: float | None = None,
        report: Callable[[str], object] | None = None,
    ) -> Self:
        """Open the store that serves `cwd`. A `name` makes the caller that agent.

        `patience` is how many seconds a write waits for the lock. `report` hears of a migration, and
        of a long first join.
        """
        directory = _directory(cwd)
        folder, exists = location.find(directory, environ.get("WAYPOST_DIR"))
        if environ.get(location.TEAM_URL) and not location.is_joined(folder):
            from waypost.team import joining

            exists = joining.from_environment(folder, environ, report) or exists
        if not exists:
            raise NoStore(f"There is no Waypost store for {directory}.", Hint("make one", "init"))
        store = schema.open_store(folder, report)
        store.patience = patience or store.patience
        trail.expire(folder, int(clock() * 1000))
        if other := location.second_store(folder):
            from waypost.db import second_store

            with suppress(StoreError):  # `doctor` names it, and the next caller tries again
                second_store.absorb(store, other)
        return cls(store, identity.resolve(store, name, environ, directory, arrival), directory, clock)

    @classmethod
    def open_as_it_is(cls, cwd: str, name: str | None, arrival: Arrival) -> Self:
        """Open the store only to read it: nothing is migrated or renewed, and nobody is given a name."""
        store = Store(location.find(cwd, os.environ.get("WAYPOST_DIR"))[0])
        with store.reading():
            schema.check_version(store)
        name, key = name or os.environ.get("WAYPOST_AGENT"), arrival.subagent or arrival.session_id
        with suppress(StoreError):
            name = (
                host_sessions.known(store, key) if key and (arrival.subagent or not name) else name
            ) or None
        session = cls(store, Caller(name or "agent", AGENT, arrival.host, anonymous=not name), cwd)
        session._renews_lease = False
        return session

    @classmethod
    def open_as_person(cls, environ: Mapping[str, str] = os.environ) -> Self:
        """Open the store as the person, even in an agent's shell. An export does.

        One that is left watching there would otherwise keep the agent's lease alive and use up its news.
        """
        hidden = (*identity.HOST_VARIABLES, "WAYPOST_AGENT")
        return cls.open(environ={name: value for name, value in environ.items() if name not in hidden})

    def for_caller(self, name: str | None, arrival: Arrival, environ: Mapping[str, str] = os.environ) -> Self:
        """Another caller at the same open store, for a server that answers several."""
        caller = identity.resolve(self._store, name, environ, self.cwd, arrival)
        other = copy(self)
        other.caller = caller
        return other

    @classmethod
    def create(
        cls,
        cwd: str | os.PathLike[str] | None = None,
        name: str | None = None,
        clock: Clock = time.time,
        environ: Mapping[str, str] = os.environ,
    ) -> Self:
        """Open the store, making it first if there is none."""
        cls.make_store(cwd, environ)
        return cls.open(cwd, name, clock, environ)

    @staticmethod
    def make_store(
        cwd: str | os.PathLike[str] | None = None, environ: Mapping[str, str] = os.environ
    ) -> bool:
        """False when it was already there."""
        return schema.create(location.find(_directory(cwd), environ.get("WAYPOST_DIR"))[0])

    def ask(
        self, operation: Operation[Arguments, Result], /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Reply[Result]:
        """Make one call, and return its result with what else the caller should know."""
        call = self._call()
        self._keep_relay()
        try:
            if self.caller.is_agent and self._renews_lease:
                agents.renew(call)
            try:
                value = operation(call, *args, **kwargs)
            except (HubNeeded, Refused, NotFound) as stop:
                if not (call.may_retry(stop) and call.grants):
                    raise
                from waypost.team import claiming

                value = claiming.see_through(
                    call, call.grants, stop, lambda: operation(call, *args, **kwargs)
                )
            if call.awaits_hub or call.is_claiming:
                _mind_the_team(call)
            return Reply(value, tuple(dict.fromkeys(call.warnings)))
        except WaypostError as error:
            error.wording = self.wording
            raise

    def run(
        self, operation: Operation[Arguments, Result], /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        """Make one call, for its result alone."""
        return self.ask(operation, *args, **kwargs).value

    def news(self) -> Delivery:
        """What the calling agent has not heard. Give its receipt to `heard` once it is out."""
        with self._store.reading():
            if not (self.caller.is_agent and unheard.has_news(self._store.sql, self.caller.name)):
                return Delivery()
            if unheard.has_stand_in(self._store.sql, self.caller.name):
                return Delivery()
        from waypost.views import news

        return news.pending(self._call())

    def heard(self, receipt: Receipt) -> None:
        call = self._call()
        if call.caller.is_agent:
            posts.acknowledge(call.store, call.caller.name, receipt)

    def _keep_relay(self) -> None:
        if location.lacks_relay(self._store.folder):
            from waypost.team import starting

            starting.ensure_relay(self._store.folder)

    def _call(self) -> Call:
        call = Call(self._store, self.caller, self.cwd, self._clock)
        call.allows_secrets, call.wording = self._allows_secrets, self.wording
        return call

    def allowing_secrets(self) -> Self:
        """The same session, for a caller who insists on text that looks like a credential."""
        insisting = copy(self)
        insisting._allows_secrets = True
        return insisting

    def without_renewing(self) -> Self:
        """The same session, for calls that are no sign of the agent at work."""
        passive = copy(self)
        passive._renews_lease = False
        return passive

    @contextmanager
    def snapshot(self) -> Iterator[Self]:
        """Give a session whose reads all see the store at one moment. It must not write."""
        with self._store.reading():
            yield self.without_renewing()

    def now(self) -> datetime:
        return to_datetime(int(self._clock() * 1000))

    @property
    def folder(self) -> "Path":
        from pathlib import Path  # slow to import, and no everyday command needs it

        return Path(self._store.folder)

    @property
    def project(self) -> str:
        return location.project_name(self._store.folder)

    @property
    def changed_file(self) -> "Path":
        """Rewritten after every commit. Watch this, not the database."""
        return self.folder / location.CHANGED

    def data_version(self) -> int:
        """Differs after any other connection's commit. Compare only values read on one thread."""
        self._keep_relay()  # whoever watches the store wants the team's changes too
        return self._store.data_version()

    def close(self) -> None:
        """Close this thread's connection. The next call opens another."""
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class BaseDoor:
    """What the command line and the MCP server share: calls whose warnings and news ride on one answer."""

    session: Session

    def __init__(self) -> None:
        self._warnings: list[str] = []

    @property
    def now(self) -> datetime:
        return self.session.now()

    def run(
        self, operation: Operation[Arguments, Result], /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        reply = self.session.ask(operation, *args, **kwargs)
        self._warnings += reply.warnings
        return reply.value

    @property
    def is_warned(self) -> bool:
        return bool(self._warnings)

    def _news(self) -> Delivery:
        with suppress(StoreError):  # the call is done and must say so; the news keeps
            return self.session.news()
        return Delivery()


def _mind_the_team(call: Call) -> None:
    """Wait for the hub if the operation asks for that, and warn of work that the team will not see."""
    if call.awaits_hub and location.is_joined(call.store.folder):
        from waypost.team import link

        link.wait_briefly(call)
    elif os.environ.get(location.TEAM_URL) and not location.is_joined(call.store.folder):
        call.warn(
            f"This stays here: {location.TEAM_URL} is set, but a store with records of its own "
            "does not join unasked.",
            Hint("merge it into the team's", "team join", "URL"),
        )


def _directory(cwd: str | os.PathLike[str] | None) -> str:
    try:
        return os.path.abspath(cwd or os.getcwd())
    except FileNotFoundError:
        raise StoreError("The current directory no longer exists. Change to the project's folder.") from None

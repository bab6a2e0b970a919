"""The relay: the one process of a store that talks to its hub.

It makes one short call to the hub at a time, so claims and leases never wait for a whole transfer.
It keeps nothing that the store and the hub do not, so it may be killed at any point.
"""

import os
import random
import re
import select
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from waypost.db import location, membership
from waypost.db.hub import address, connection
from waypost.db.hub.connection import Hub
from waypost.db.hub.errors import HubError, HubRewound, HubUnreachable, NotAllowed
from waypost.db.hub.values import EVENTS, PRESENCE
from waypost.db.membership import Membership
from waypost.db.store import Store
from waypost.errors import WaypostError
from waypost.system import installation
from waypost.team import arbitration, ledger, link, retention, starting
from waypost.team.replication import BATCH, Transfer
from waypost.team.station import Station
from waypost.util.text import one_line

# All in seconds.
IDLE = 600.0
_IDLE_WITH_UNSENT = 12  # times as long
_POLL = 2.0  # behind the wake-ups, which can be lost
_POLL_WITHOUT_BELL = 0.05
_BEAT = 3.0
_SOONEST_BEAT = 0.25
_RETENTION = 24 * 3600.0
_FIRST_RETRY, _SLOWEST_RETRY, _RETRY_REFUSED = 0.1, 8.0, 30.0


class Relay:
    """`received` is called after events have arrived. While `is_needed`, it does not leave for idleness."""

    def __init__(
        self, store: Store, joined: Membership, received: Callable[[], object], is_needed: Callable[[], bool]
    ) -> None:
        self._store = store
        self._joined = joined
        self._received = received
        self._is_needed = is_needed
        self._station = Station(store.folder)
        self._hub: Hub | None = None
        self._transfer: Transfer | None = None
        self._failure: WaypostError | None = None  # why there is no connection
        self._refusal: WaypostError | None = None  # why the hub takes no writes
        self._is_outdated = False
        self._since = _now()
        self._moved = 0
        self._version = 0  # of the database, as of the last look
        self._flushes: set[str] = set()  # requests that are answered once nothing is left to move
        self._pause = _FIRST_RETRY
        self._used_at = time.monotonic()
        self._retry_at = self._poll_at = self._beat_at = self._beaten_at = self._retention_at = 0.0

    def take_office(self) -> bool:
        """Become the store's relay. One that is there gives way only if it is in trouble and we connect."""
        if self._station.take():
            return True
        if not self._station.is_challenged():
            return False
        try:
            self._connect()
        except WaypostError:
            return False
        self._station.take_over()
        return True

    def run(self) -> None:
        """Serve until there is a reason to leave."""
        try:
            self._report()
            while self._stays():
                try:
                    is_busy = self._work()
                except HubRewound:
                    is_busy = True
                    if self._transfer:
                        self._transfer.rewind()
                except Exception as error:  # whatever it was, a new connection is the cure or does no harm
                    is_busy = False
                    self._fail(error)
                self._report()
                self._sleep(is_busy)
        finally:
            self._disconnect()
            self._station.leave()
        if installation.is_replaced():
            starting.ensure_relay(self._store.folder)

    def _stays(self) -> bool:
        store = self._store
        if not self._station.is_ours() or store.is_gone() or installation.is_replaced():
            return False
        if membership.read(store.folder) != self._joined:
            return False
        if (idle := time.monotonic() - self._used_at) < IDLE or self._moved:
            return True
        with suppress(WaypostError):
            if self._is_needed():
                self._used_at = time.monotonic()
                return True
            return idle < IDLE * _IDLE_WITH_UNSENT and not self._refusal and bool(ledger.gaps(store))
        return False

    def _work(self) -> bool:
        """Do the most urgent thing. False if there was nothing to do."""
        requests, now = self._station.requests(), time.monotonic()
        if not (self._hub and self._transfer):
            if not requests and now < self._retry_at:
                return False
            self._connect()
            return True
        hub, transfer = self._hub, self._transfer
        self._notice(hub, transfer, now)
        flushes = {path for path, request in requests.items() if request.get("kind") == link.FLUSH}
        if flushes - self._flushes:
            transfer.is_behind = transfer.may_send = True
        self._flushes = flushes
        claims = [path for path in requests if path not in flushes]
        if now >= self._beaten_at + 2 * _BEAT:
            self._beat(hub)
        elif claims and transfer.is_settled:
            self._answer(hub, claims[0], requests[claims[0]])
            if claims[1:]:  # so that a crowd of claims keeps nothing else waiting
                self._step(transfer)
        elif not self._step(transfer):
            self._rest()
            if claims:
                return True
            if now < self._beat_at:
                return False
            self._beat(hub)
        return True

    def _notice(self, hub: Hub, transfer: Transfer, now: float) -> None:
        """Turn wake-ups and the time into things to do."""
        topics = hub.wait(0)
        if EVENTS in topics or now >= self._poll_at:
            transfer.is_behind, self._poll_at = True, now + _POLL
        version, self._version = self._version, self._store.data_version()
        if version != self._version:
            self._used_at = now
        if PRESENCE in topics or version != self._version:
            self._beat_soon()
        if self._refusal and now >= self._retry_at:
            transfer.may_send = True

    def _step(self, transfer: Transfer) -> bool:
        sent, received = transfer.sent, transfer.received
        try:
            is_busy = transfer.step()
        except NotAllowed as refusal:
            if transfer.is_behind and not transfer.may_send:
                raise  # it may not even read
            transfer.may_send, transfer.is_behind = False, True
            self._refusal = NotAllowed(f"{refusal.cause} What is written here stays here until then.")
            self._retry_at = time.monotonic() + _RETRY_REFUSED
            return True
        self._moved += transfer.sent - sent + transfer.received - received
        if transfer.sent > sent and self._refusal:
            self._disconnect()  # a connection keeps the access that it began with
            self._retry_at = 0
        if transfer.received > received:
            self._beat_soon()
            self._received()
        return is_busy

    def _rest(self) -> None:
        """Both journals are the same, as far as the role may make them."""
        if self._pause:
            starting.forget_tries(self._store.folder)
        self._moved, self._pause = 0, 0
        if self._refusal and not ledger.gaps(self._store):
            self._refusal = None
        self._report()
        for path in self._flushes:
            self._station.reply(path, link.failure(self._refusal) if self._refusal else {"answer": None})
        self._flushes = set()

    def _answer(self, hub: Hub, path: str, request: dict[str, Any]) -> None:
        before = ledger.cursor(self._store)
        try:
            reply = {"answer": arbitration.answer(self._store, hub, request)}
        except (HubRewound, HubUnreachable):
            raise  # the request stays, for the next connection
        except Exception as error:
            reply = link.failure(_explained(error))
        self._station.reply(path, reply)
        if ledger.cursor(self._store) != before:
            self._received()

    def _beat(self, hub: Hub) -> None:
        self._beaten_at = time.monotonic()
        self._beat_at = self._beaten_at + _BEAT
        try:
            arbitration.beat(self._store, hub)
            if self._beaten_at >= self._retention_at:
                self._retention_at = self._beaten_at + _RETENTION
                retention.keep_up(hub, _url(self._joined))
        except NotAllowed:
            self._disconnect()  # its access has changed
            self._retry_at = time.monotonic() + _POLL

    def _beat_soon(self) -> None:
        self._beat_at = min(self._beat_at, self._beaten_at + _SOONEST_BEAT)

    def _connect(self) -> None:
        self._hub = connection.connect(_url(self._joined), self._joined.project)
        self._hub.listen()
        self._transfer = Transfer(self._store, self._hub)
        self._failure = self._refusal = None
        self._since, self._beaten_at = _now(), -_BEAT * 2

    def _disconnect(self) -> None:
        if self._hub:
            with suppress(Exception):
                self._hub.close()
        self._hub = self._transfer = None
        self._moved, self._flushes = 0, set()

    def _fail(self, error: Exception) -> None:
        """Drop the connection, and try again after a pause that grows."""
        was_well = not self._pause
        self._disconnect()
        self._pause = min(max(self._pause * 2, _FIRST_RETRY), _SLOWEST_RETRY)
        if was_well:  # a connection that was cut says nothing of the next one
            self._retry_at = 0
            return
        if not self._failure:
            self._since = _now()
        self._failure = _explained(error)
        is_refused = isinstance(error, HubError | NotAllowed) and not isinstance(error, HubUnreachable)
        pause = _RETRY_REFUSED if is_refused else self._pause
        self._retry_at = time.monotonic() + pause * random.uniform(0.5, 1)  # a fleet does not return at once
        self._report()
        with suppress(OSError):
            for path in self._station.requests():
                self._station.reply(path, link.failure(self._failure) | {"is_cut_off": True})

    def _report(self) -> None:
        trouble = None
        if self._is_outdated or isinstance(self._failure, HubUnreachable):
            trouble = starting.circumstances()
        elif self._failure:
            trouble = ""  # another password may do better, and nothing tells it from ours
        problem = self._failure or self._refusal
        self._station.say(
            trouble,
            connected=self._hub is not None,
            problem=problem and problem.cause,
            since=self._since,
            moved=self._moved if self._moved >= BATCH else 0,
        )

    def _sleep(self, is_busy: bool) -> None:
        """Until the bell, the hub or the clock has something for us. A mere sign of use is not that."""
        bell, hub = self._station.bell, self._hub
        due = min(self._poll_at, self._beat_at) if hub else self._retry_at
        due = (
            0 if is_busy else min(due, time.monotonic() + (_POLL if bell is not None else _POLL_WITHOUT_BELL))
        )
        sources = select.poll()
        if bell is not None:
            sources.register(bell, select.POLLIN)
        if hub:
            with suppress(WaypostError):  # the next call finds out
                sources.register(hub.fileno(), select.POLLIN)
        self._station.show_life()
        while ready := sources.poll(max(0, due - time.monotonic()) * 1000):
            words = self._station.rung()
            if versions := words - {b"", link.ASKING.strip()}:
                self._used_at = time.monotonic()
                if not self._is_outdated and any(
                    _is_newer(word.decode(errors="replace")) for word in versions
                ):
                    self._is_outdated = True
                    return
            if words != versions or any(source != bell for source, _ in ready) or time.monotonic() >= due:
                return


def _url(joined: Membership) -> str:
    """The variable may hold the same URL with its password."""
    with suppress(WaypostError):
        if address.without_password(given := os.environ.get(location.TEAM_URL, "")) == joined.url:
            return given
    return joined.url


def _explained(error: Exception) -> WaypostError:
    if isinstance(error, WaypostError):
        return error
    return WaypostError(
        f"The relay failed ({one_line(repr(error), 160)}). It keeps trying; please report this."
    )


def _now() -> int:
    return int(time.time() * 1000)


def _is_newer(version: str) -> bool:
    def rank(text: str) -> tuple[list[int], bool]:
        return [int(part) for part in re.findall(r"\d+", text)[:3]], not re.search("[a-z]", text)

    return rank(version) > rank(sys.modules["waypost"].__version__)

"""The doors' side of the relay. They meet only in the store's folder, which a sandbox can write to.

A request is a file, and so is its answer. A named pipe wakes the relay, which also polls.
"""

import fcntl
import json
import os
import time
from collections.abc import Callable
from contextlib import closing, suppress
from typing import Any

from waypost import errors
from waypost.db import location
from waypost.db.call import Call
from waypost.db.events import random_id
from waypost.db.hub import errors as hub_errors
from waypost.db.hub.errors import HubUnreachable
from waypost.db.store import Store
from waypost.errors import StoreError, WaypostError
from waypost.hints import Hint
from waypost.team import starting
from waypost.team.starting import ensure_relay as ensure_relay
from waypost.util.text import counted

STATUS = "relay/status.json"
ASKED, ANSWERED = ".asked", ".answered"
ASKING = b"?\n"  # what the bell is rung with
FLUSH = "flush"  # the `kind` of request that the relay answers itself. All others go to arbitration.

Progress = Callable[[int], None]

_FIRST_LOOK_SECONDS, _SLOWEST_LOOK_SECONDS = 0.0005, 0.01
_CHECK_SECONDS = 0.1
_MOST_STARTS = 3
_BRIEF_SECONDS = 3.0
_ERRORS = vars(errors) | vars(hub_errors)


class Status:
    """How a store stands with its hub, as its relay last said."""

    def __init__(self, said: dict[str, Any], is_running: bool, unsent: int, skipped: list[str]) -> None:
        self.is_running = is_running
        self.connected: bool = is_running and bool(said.get("connected"))
        # One line with the cause and the fix. A connected relay has one when the hub refuses its writes.
        self.problem: str | None = said.get("problem")
        self.unsent = unsent
        self.since: int | None = said.get("since")  # in UTC milliseconds, when it connected or lost the hub
        self.skipped = skipped  # a line for each of the latest malformed events
        self.moved: int = said.get("moved", 0) if is_running else 0  # events so far in a transfer under way
        self.pid: int | None = said.get("pid") if is_running else None


def status(folder: str) -> Status:
    """It starts no relay, and waits for nothing."""
    from waypost.team import ledger

    with closing(Store(folder)) as store:
        return Status(_said(folder), starting.is_running(folder), ledger.unsent(store), ledger.skipped(store))


def flush(folder: str, seconds: float, progress: Progress | None = None) -> int:
    """Wait until the hub has all that this store has, and the reverse. Returns how many events are unsent."""
    try:
        ask(folder, {"kind": FLUSH}, seconds, progress)
    except WaypostError:
        return status(folder).unsent
    return 0


def wait_briefly(call: Call) -> None:
    """Give the hub a moment to take what the call wrote, and warn if it has not."""
    try:
        ask(call.store.folder, {"kind": FLUSH}, _BRIEF_SECONDS)
    except WaypostError as error:
        with suppress(StoreError):  # the call is done, and must say so
            if unsent := status(call.store.folder).unsent:
                call.warn(
                    f"This is saved here, but the hub lacks {counted(unsent, 'event')}. {error.cause}",
                    Hint("send them before this machine goes away", "sync"),
                )


def ask(folder: str, request: dict[str, Any], seconds: float, progress: Progress | None = None) -> Any:
    """The relay's answer to a request, both as JSON holds them. It raises what the relay met.

    `HubUnreachable` means that no answer came, so the hub may or may not have acted. With `progress`, which
    hears the count of events moved, the time runs only while a transfer stands still.
    """
    deadline = time.monotonic() + seconds
    reply = _reply(folder, request, seconds, progress)
    # That relay may lack the network or the password, and one that we start may have them.
    if reply.get("is_cut_off") and ensure_relay(folder, is_urgent=True):
        while starting.is_starting(folder) and time.monotonic() < deadline:
            time.sleep(_SLOWEST_LOOK_SECONDS)
        if not os.access(f"{folder}/{location.RELAY_TROUBLE}", os.F_OK):
            reply = _reply(folder, request, max(deadline - time.monotonic(), seconds / 2), progress)
    if "error" in reply:
        raise _raised(*reply["error"])
    return reply["answer"]


def _reply(folder: str, request: dict[str, Any], seconds: float, progress: Progress | None) -> Any:
    path = f"{folder}/{location.RELAY}/{time.time_ns()}-{random_id(8)}"
    try:
        with suppress(FileExistsError):
            os.mkdir(os.path.dirname(path))
        with open(path, "w") as file:
            fcntl.flock(file, fcntl.LOCK_EX)  # the relay drops a request whose asker has died
            file.write(json.dumps(request))
            file.flush()
            os.replace(path, path + ASKED)
            return _wait(folder, path, seconds, progress)
    except OSError as error:
        raise HubUnreachable(f"The relay cannot be reached through {folder}: {error.strerror}.") from None
    finally:
        for ending in (ASKED, ANSWERED):
            with suppress(OSError):
                os.remove(path + ending)


def put(path: str, value: object) -> None:
    """Write a JSON file, which a reader sees whole or not at all."""
    with open(draft := f"{path}.{os.getpid()}", "w") as file:
        file.write(json.dumps(value))
    os.replace(draft, path)


def failure(error: WaypostError) -> dict[str, Any]:
    """The reply that makes `ask` raise this error."""
    family = next(one.__name__ for one in type(error).__mro__ if one.__name__ in _ERRORS)
    return {"error": [family, error.cause, [[*vars(hint).values()] for hint in error.hints]]}


def _raised(family: str, cause: str, hints: list[Any]) -> WaypostError:
    made: type[WaypostError] = _ERRORS.get(family, WaypostError)
    return made(
        cause, *(Hint(purpose, command, *given, **options) for purpose, command, given, options in hints)
    )


def _wait(folder: str, path: str, seconds: float, progress: Progress | None) -> Any:
    began = check_at = time.monotonic()
    deadline, starts, moved = began + seconds, 0, 0
    while not os.access(path + ANSWERED, os.F_OK):
        now = time.monotonic()
        if now >= check_at:
            check_at = now + _CHECK_SECONDS
            if not (
                location.ring_relay(folder, ASKING)
                or starting.is_running(folder)
                or starting.is_starting(folder)
            ):
                if (starts := starts + 1) > _MOST_STARTS:
                    raise HubUnreachable(_said(folder).get("problem") or "The store's relay did not start.")
                ensure_relay(folder, is_urgent=True)
            if progress and (count := _said(folder).get("moved", 0)) not in (0, moved):
                progress(moved := count)
                deadline = now + seconds
        if now >= deadline:
            starting.suspect(folder)
            said = _said(folder)
            late = "This store is still catching up with the hub." if said.get("moved") else None
            raise HubUnreachable(said.get("problem") or late or f"The hub did not answer in {seconds:.0f} s.")
        time.sleep(min(max((now - began) / 20, _FIRST_LOOK_SECONDS), _SLOWEST_LOOK_SECONDS))
    with open(path + ANSWERED, "rb") as file:
        return json.load(file)


def _said(folder: str) -> dict[str, Any]:
    with suppress(OSError, ValueError), open(f"{folder}/{STATUS}", "rb") as file:
        if isinstance(said := json.load(file), dict):
            return said
    return {}

"""The relay's side of the store's folder: its lock, its bell, the doors' requests and its status."""

import fcntl
import json
import os
import time
from contextlib import suppress
from typing import Any

from waypost.db import location
from waypost.team import link, starting

_HANDOVER_SECONDS = 2
_LITTER_SECONDS = 3600


class Station:
    """The place of the store's one relay. Whoever has locked the file now at the lock's path holds it."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._lock: int | None = None
        self.bell: int | None = None  # None where the file system has no named pipes
        self._said: dict[str, Any] = {}
        self._trouble: str | None = None

    def take(self) -> bool:
        """False if another relay holds it."""
        lock = os.open(self._path(starting.LOCK), os.O_RDWR | os.O_CREAT, 0o666)
        for _ in range(5):  # a door that looks whether it is held holds it for an instant
            with suppress(BlockingIOError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                self._move_in(lock)
                return True
            time.sleep(0.01)
        os.close(lock)
        return False

    def take_over(self) -> None:
        """Replace the lock. Its holder sees that and leaves, or will once it is no longer stuck."""
        path = self._path(starting.LOCK)
        lock = os.open(f"{path}.new", os.O_RDWR | os.O_CREAT, 0o666)
        fcntl.flock(lock, fcntl.LOCK_EX)
        with open(path, "ab") as old:
            os.replace(f"{path}.new", path)
            location.ring_relay(self._folder)
            deadline = time.monotonic() + _HANDOVER_SECONDS
            while time.monotonic() < deadline:
                with suppress(BlockingIOError):
                    fcntl.flock(old, fcntl.LOCK_SH | fcntl.LOCK_NB)
                    break
                time.sleep(0.005)
        self._move_in(lock)

    def _move_in(self, lock: int) -> None:
        self._lock = lock
        self.show_life()
        self._remove(link.STATUS, location.RELAY_TROUBLE, location.RELAY_BELL)
        with suppress(OSError):
            os.mkfifo(self._path(location.RELAY_BELL))
            # As a writer too, or each ringer's leaving would wake us for good.
            self.bell = os.open(self._path(location.RELAY_BELL), os.O_RDWR | os.O_NONBLOCK)
        self._sweep()

    def is_ours(self) -> bool:
        """False once another relay has taken over, or the folder has gone."""
        try:
            return self._lock is not None and os.path.samestat(
                os.fstat(self._lock), os.stat(self._path(starting.LOCK))
            )
        except OSError:
            return False

    def is_challenged(self) -> bool:
        """Whether the relay that holds the place is in trouble, and so should give way."""
        return os.path.exists(self._path(location.RELAY_TROUBLE))

    def show_life(self) -> None:
        if self._lock is not None:
            with suppress(OSError):
                os.utime(self._lock, (time.time(),) * 2)
        if self._trouble is None:  # a door may have taken us for stuck
            self._remove(location.RELAY_TROUBLE)

    def leave(self) -> None:
        if self.is_ours():
            self._remove(location.RELAY_BELL, location.RELAY_TROUBLE)
        for descriptor in (self.bell, self._lock):
            if descriptor is not None:
                os.close(descriptor)
        self.bell = self._lock = None

    def rung(self) -> set[bytes]:
        """The words that the bell was rung with. A commit rings it with an empty one."""
        if self.bell is not None:
            with suppress(BlockingIOError):
                return set(os.read(self.bell, 1 << 16).splitlines())
        return set()

    def requests(self) -> dict[str, dict[str, Any]]:
        """By path, oldest first, those whose askers still wait."""
        found = {}
        for name in sorted(os.listdir(self._path(location.RELAY))):
            if name.endswith(link.ASKED):
                path = self._path(f"{location.RELAY}/{name}")
                with suppress(OSError, ValueError), open(path, "rb") as file:
                    if starting.is_held(path):
                        found[path] = json.load(file)
                    else:
                        os.remove(path)
        return found

    def reply(self, path: str, reply: dict[str, Any]) -> None:
        if os.path.exists(path):
            link.put(path.removesuffix(link.ASKED) + link.ANSWERED, reply)
            with suppress(FileNotFoundError):
                os.remove(path)

    def say(self, trouble: str | None, **status: Any) -> None:
        """Publish the status. `trouble` invites other relays, except from the circumstances that it names."""
        if (status, trouble) == (self._said, self._trouble) or not self.is_ours():
            return
        with suppress(OSError):  # as on a full disk; it is tried again
            if trouble is None:
                self._remove(location.RELAY_TROUBLE)
            else:
                with open(self._path(location.RELAY_TROUBLE), "w") as file:
                    file.write(trouble)
            link.put(self._path(link.STATUS), status | {"pid": os.getpid()})
            self._said, self._trouble = status, trouble
            location.announce(self._folder)

    def _sweep(self) -> None:
        """Remove what killed doors and earlier starts have left."""
        for entry in os.scandir(self._path(location.RELAY)):
            with suppress(OSError):
                is_old = "-" in entry.name and time.time() - entry.stat().st_mtime > _LITTER_SECONDS
                if is_old and not starting.is_held(entry.path):  # the clock may have jumped
                    os.remove(entry.path)

    def _remove(self, *names: str) -> None:
        for name in names:
            with suppress(OSError):
                os.remove(self._path(name))

    def _path(self, name: str) -> str:
        return os.path.join(self._folder, name)

"""A named pipe on which one process sleeps for each agent host, until another process rings it.

The sleeper uses no CPU, and whoever rings learns at once whether anyone is there.
"""

import os
import select
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress

FOLDER = "idle"
_RING, _LEAVE = b"r", b"l"
_CHECK_SECONDS = 5.0  # where the system cannot tell us that a process has ended


def ring(folder: str, host: int) -> bool:
    """Wake the process that sleeps for this host. False if there is none."""
    return _send(_path(folder, host), _RING)


@contextmanager
def installed(folder: str, host: int) -> Iterator[int]:
    """The host's bell, to be given to `sleep`. The process that had it before leaves."""
    path = _path(folder, host)
    with _taking_turns(folder):
        _send(path, _LEAVE)
        for name in os.listdir(os.path.dirname(path)):
            other = os.path.join(os.path.dirname(path), name)
            if other == path or not _send(other, b""):  # its sleeper was killed
                os.remove(other)
        os.mkfifo(path, 0o600)
        bell = os.open(path, os.O_RDWR)  # as a writer too, or each ringer's leaving would end the sleep
    try:
        yield bell
    finally:
        with suppress(OSError), _taking_turns(folder):
            if os.path.samestat(os.stat(path), os.fstat(bell)):
                os.remove(path)
        os.close(bell)


def sleep(bell: int, host: int) -> bool:
    """True once the bell rings. False once the host has ended, or another process has taken the bell."""
    try:
        ending, patience = [os.pidfd_open(host)], None
    except (AttributeError, OSError):
        ending, patience = [], _CHECK_SECONDS
    while _is_running(host):
        if ready := select.select([bell, *ending], [], [], patience)[0]:
            return ready == [bell] and _RING in os.read(bell, 64)
    return False


@contextmanager
def _taking_turns(folder: str) -> Iterator[None]:
    import fcntl

    os.makedirs(os.path.join(folder, FOLDER), exist_ok=True)
    descriptor = os.open(os.path.join(folder, FOLDER), os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def _send(path: str, word: bytes) -> bool:
    try:
        descriptor = os.open(path, os.O_WRONLY | os.O_NONBLOCK | os.O_NOFOLLOW)  # it fails with no reader
    except OSError:
        return False
    try:
        return stat.S_ISFIFO(os.fstat(descriptor).st_mode) and os.write(descriptor, word) == len(word)
    except OSError:
        return False
    finally:
        os.close(descriptor)


def _is_running(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except OSError:
        return False
    return True


def _path(folder: str, host: int) -> str:
    return os.path.join(folder, FOLDER, str(host))

"""Starting a store's relay. The tool hook imports this while the hub is down, so it stays light.

One relay starts at a time, and each start that does not reach the hub makes the next one wait longer.
A relay in trouble is challenged by a caller in other circumstances, whose relay takes over if it connects.
"""

import fcntl
import os
import sys
import time

from waypost.db import location

LOCK = "relay/lock"  # the relay holds it for as long as it lives
STARTING = "relay/starting"  # and this from its spawning until it has the other, or gives up
STARTING_DESCRIPTOR = 3
STUCK_SECONDS = 30  # the relay touches its lock far more often
_TRIED = "relay/tried-"

_ENTRY = "waypost.operations.relaying"
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 1, 300
_ALIKE_PAUSE_SECONDS = 120
_SANDBOX = "CODEX_SANDBOX_NETWORK_DISABLED"
# Where a password or a certificate may come from. Only whether they are set is recorded.
_SECRETS = ("PGPASSWORD", location.TEAM_URL)
_SETTINGS = (
    *("HOME", "PGPASSFILE", "PGSERVICE", "PGSERVICEFILE", "PGUSER", "PGHOST", "PGPORT", "PGSSLMODE"),
    *("PGSSLCERT", "PGSSLKEY", "PGSSLROOTCERT", _SANDBOX),
)


def ensure_relay(folder: str, *, is_urgent: bool = False) -> bool:
    """Start a relay if the store needs one, without waiting for it. True if one is now starting.

    A caller that `is_urgent` will wait for the hub, and so does not sit out the pause after failed starts.
    """
    if not location.lacks_relay(folder):
        return False
    try:
        own = circumstances()
        tries = f"{folder}/{_TRIED}{own}"
        if _trouble(folder) == own and location.ring_relay(folder):
            # Ours should fare no better, but not every sandbox shows itself.
            is_due = min(_age(tries), _age(f"{folder}/{location.RELAY_TROUBLE}")) >= _ALIKE_PAUSE_SECONDS
        else:
            is_due = is_urgent or _is_due(tries)
        return is_due and _start(folder, own)
    except OSError:
        return False  # local work never needs it


def circumstances() -> str:
    """A name for what decides whether a relay that this process starts can reach the hub."""
    try:
        # Codex gives each command an empty network of its own, and they are all alike.
        network = "" if _SANDBOX in os.environ else os.readlink("/proc/self/ns/net")
    except OSError:
        network = ""
    facts = (
        *(network, sys.executable, os.getuid()),
        *(name in os.environ for name in _SECRETS),
        *map(os.environ.get, _SETTINGS),
    )
    return f"{int.from_bytes(ascii(facts).encode()) % (2**48 - 59):012x}"


def is_starting(folder: str) -> bool:
    """Whether a relay has been spawned and has neither taken over nor given up."""
    return is_held(f"{folder}/{STARTING}")


def is_running(folder: str) -> bool:
    """Whether a relay holds the store's lock."""
    return location.ring_relay(folder) or is_held(f"{folder}/{LOCK}")


def suspect(folder: str) -> None:
    """Have the relay challenged if it has stopped showing signs of life."""
    try:
        if is_running(folder) and _age(f"{folder}/{LOCK}") > STUCK_SECONDS:
            with open(f"{folder}/{location.RELAY_TROUBLE}", "wb"):
                pass
            ensure_relay(folder, is_urgent=True)
    except OSError:
        return


def forget_tries(folder: str) -> None:
    """Let the next start come at once, since this one went well."""
    try:  # noqa: SIM105 (contextlib is one more import)
        os.remove(f"{folder}/{_TRIED}{circumstances()}")
    except OSError:
        pass


def is_held(path: str) -> bool:
    """Whether some process has the file locked."""
    try:
        with open(path, "rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def _trouble(folder: str) -> str | None:
    """The circumstances in which the hub is out of reach. Empty when it turned the relay away."""
    try:
        with open(f"{folder}/{location.RELAY_TROUBLE}", "rb") as file:
            return file.read().decode(errors="replace")
    except FileNotFoundError:
        return None


def _age(path: str) -> float:
    try:
        return abs(time.time() - os.stat(path).st_mtime)
    except FileNotFoundError:
        return float("inf")


def _is_due(tries: str) -> bool:
    """The file has a byte for each start, and the time of the last."""
    try:
        found = os.stat(tries)
    except FileNotFoundError:
        return True
    pause = min(_FIRST_PAUSE_SECONDS << min(found.st_size, 16), _LONGEST_PAUSE_SECONDS)
    return abs(time.time() - found.st_mtime) >= pause


def _start(folder: str, own: str) -> bool:
    try:  # noqa: SIM105
        os.mkdir(f"{folder}/{location.RELAY}")
    except FileExistsError:
        pass
    with open(f"{folder}/{STARTING}", "ab") as turn:
        try:
            fcntl.flock(turn, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        with open(f"{folder}/{_TRIED}{own}", "ab") as tries:
            tries.write(b".")
        # A copy, since a descriptor that is duplicated onto itself would still close on exec.
        lent = fcntl.fcntl(turn, fcntl.F_DUPFD_CLOEXEC, STARTING_DESCRIPTOR + 1)
        try:
            # The shell ends at once, so the relay is no child of ours and leaves us no zombie.
            shell = os.posix_spawn(
                "/bin/sh",
                ["sh", "-c", '"$@" &', "sh", sys.executable, "-P", "-m", _ENTRY, folder],
                os.environ,
                file_actions=[
                    (os.POSIX_SPAWN_DUP2, lent, STARTING_DESCRIPTOR),
                    *((os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_RDWR, 0) for stream in range(3)),
                ],
                setsid=True,
                setsigmask=(),
            )
        finally:
            os.close(lent)
    try:  # noqa: SIM105
        os.waitpid(shell, 0)
    except ChildProcessError:  # whoever started Waypost ignores SIGCHLD
        pass
    return True

"""This machine's name, and the processes above this one, which tie a host's hooks to its shells."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from waypost import limits
from waypost.util.text import encodable
from waypost.util.tuples import NamedTuple

_SHELLS = ("sh", "bash", "dash", "zsh", "fish", "ksh", "env", "uv", "uvx")


class Process(NamedTuple):
    """A running process."""

    key: str  # the pid with its start time, since pids come round again
    parent: int
    name: str


def ancestors(first: int | None = None) -> Iterator[Process]:
    """The processes above this one, or `first` and those above it, nearest first."""
    if first:
        _listed_by_ps.cache_clear()  # the workstation runs for long
    pid = first or os.getppid()
    while pid > 1 and (process := _find(pid)):
        yield process
        pid = process.parent


def starter() -> str | None:
    """The key of the program that ran this command, past any shell between."""
    return next((process.key for process in ancestors() if process.name not in _SHELLS), None)


def shell_lines(below: str | None) -> Iterator[str]:
    """The command lines of the shells above this process, nearest first, up to the pid `below`."""
    for process in ancestors():
        pid = process.key.partition("@")[0]
        if pid == below:
            return
        if process.name in _SHELLS:
            yield command_line(pid)


def command_line(pid: str) -> str:
    """The process's arguments as one text, which is empty if it cannot be read."""
    if os.path.isdir("/proc/self"):
        with suppress(OSError), open(f"/proc/{pid}/cmdline", errors="replace") as file:
            return file.read()
        return ""
    import subprocess

    with suppress(OSError, subprocess.SubprocessError):
        line = subprocess.check_output(["ps", "-ww", "-o", "args=", "-p", pid], timeout=5)
        return line.decode(errors="replace").replace("\\012", " ").replace("\\011", " ")
    return ""


def key_of(pid: str) -> str:
    """The key of the process with this pid, or the pid itself if none is found."""
    process = _find(int(pid)) if pid.isdecimal() and len(pid) < 12 else None
    return process.key if process else pid


def family(pid: int) -> list[int]:
    """The process and those below it, parents first, except any that left its process group."""
    if os.path.isdir("/proc/self"):
        listed = {int(name): _find(int(name)) for name in os.listdir("/proc") if name.isdecimal()}
    else:
        listed = dict(_listed_by_ps.__wrapped__())
    found = [pid]
    for parent in found:
        for child, process in listed.items():
            with suppress(OSError):
                if process and process.parent == parent and os.getpgid(child) == os.getpgid(pid):
                    found.append(child)
    return found


def _find(pid: int) -> Process | None:
    if not os.path.isdir("/proc/self"):
        return _listed_by_ps().get(pid)
    try:
        with open(f"/proc/{pid}/stat", errors="replace") as file:
            name, _, rest = file.read().partition("(")[2].rpartition(")")
        fields = rest.split()
        has_ended = fields[0] in ("Z", "X")  # and its parent has not yet noticed
        return None if has_ended else Process(f"{pid}@{fields[19]}", int(fields[1]), name)
    except (OSError, IndexError):
        return None


@cache
def _listed_by_ps() -> dict[int, Process]:
    import subprocess

    try:
        listing = subprocess.run(
            ["ps", "-axo", "pid=,ppid=,lstart=,comm="],
            env={**os.environ, "LC_ALL": "C", "TZ": "UTC"},
            capture_output=True,
            timeout=5,
            check=False,
        ).stdout.decode(errors="replace")
    except (OSError, subprocess.TimeoutExpired):
        return {}
    rows = (line.split(maxsplit=7) for line in listing.splitlines())
    return {
        int(row[0]): Process(
            f"{row[0]}@{' '.join(row[2:7])}", int(row[1]), os.path.basename(row[7]).lstrip("-")
        )
        for row in rows
        if len(row) == 8
    }


def this_machine() -> str:
    """The short name of this machine, unless WAYPOST_MACHINE gives another."""
    return encodable(os.environ.get("WAYPOST_MACHINE") or os.uname().nodename.partition(".")[0])[
        : limits.NAME
    ]

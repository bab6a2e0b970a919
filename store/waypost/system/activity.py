"""What a host is busy with when no hook says so: the commands that it runs, and a call that was refused."""

import os
import time
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from waypost.system import transcripts

# One listing of the processes serves every read in this time.
_LISTING_SECONDS = 2
# What is younger may be a hook or a status line.
_LEAST_AGE_SECONDS = 1.0
_HELPERS = ("waypost hook", "waypost mcp", "caffeinate")
_TRANSCRIPT_BYTES = 64_000
# How Claude Code, Codex and Gemini CLI write down a call that is over.
_ANSWERS = (
    b'"type":"tool_result"',
    b'"type":"turn_aborted"',
    b'"status":"declined"',
    b"Rejected(",
    b'"status":"cancelled"',
)
_INTERRUPTIONS = (b'"text":"[Request interrupted by user', b'"type":"turn_aborted"', b'"status":"cancelled"')

_SPEAKING = (b'"role":"assistant"', b'"type":"gemini"')


class _Process(NamedTuple):
    pid: int
    started: float  # on the monotonic clock


def commands(host: int, within_seconds: float, folder: str | None = None) -> list[str]:
    """The command lines that the host's process has begun in that time and still runs.

    With a `folder`, only those that are known to run in it.
    """
    children, now = _children(int(time.monotonic() / _LISTING_SECONDS)), time.monotonic()
    found, parents = [], [host]
    for parent in parents:
        for child in children.get(parent, ()):
            if not (line := _command_line(child)) or any(helper in line for helper in _HELPERS):
                continue
            parents.append(child.pid)
            if _LEAST_AGE_SECONDS <= now - child.started < within_seconds and _is_in(child.pid, folder):
                found.append(line)
    return found


def is_answered(transcript: str, start: int) -> bool:
    """Whether a call has ended since the byte `start`, be it refused or run."""
    added = transcripts.ending(transcript, _TRANSCRIPT_BYTES, start)
    return any(mark in added for mark in _ANSWERS)


def was_interrupted(transcript: str) -> bool:
    """Whether the person cut the turn short, and the model has not spoken since."""
    ending = transcripts.ending(transcript, _TRANSCRIPT_BYTES)
    return max(map(ending.rfind, _INTERRUPTIONS)) > max(map(ending.rfind, _SPEAKING))


def _is_in(pid: int, folder: str | None) -> bool:
    try:
        return folder is None or f"{os.readlink(f'/proc/{pid}/cwd')}/".startswith(f"{folder}/")
    except OSError:
        return False


@lru_cache(maxsize=1)
def _children(_period: int) -> dict[int, list[_Process]]:
    found: dict[int, list[_Process]] = {}
    now = time.monotonic()
    for pid, parent, age in _ages() if os.path.isdir("/proc/self") else _ages_by_ps():
        found.setdefault(parent, []).append(_Process(pid, now - age))
    return found


def _ages() -> list[tuple[int, int, float]]:
    """Each process, its parent, and its age in seconds."""
    found, ticks = [], os.sysconf("SC_CLK_TCK")
    uptime = float(_read("/proc/uptime").partition(b" ")[0] or 0)
    for name in filter(str.isdecimal, os.listdir("/proc")):
        if fields := _read(f"/proc/{name}/stat").rpartition(b")")[2].split():
            found.append((int(name), int(fields[1]), uptime - int(fields[19]) / ticks))
    return found


def _ages_by_ps() -> list[tuple[int, int, float]]:
    found = []
    for pid, parent, elapsed in map(str.split, _ps("-axo", "pid=,ppid=,etime=").splitlines()):
        parts = reversed(elapsed.replace("-", ":").split(":"))  # [[days-]hours:]minutes:seconds
        age = sum(int(part) * unit for part, unit in zip(parts, (1, 60, 3600, 86_400), strict=False))
        found.append((int(pid), int(parent), float(age)))
    return found


def _command_line(process: _Process) -> str:
    if os.path.isdir("/proc/self"):
        return _read(f"/proc/{process.pid}/cmdline").replace(b"\0", b" ").decode(errors="replace")
    return _command_line_by_ps(process)


@lru_cache(maxsize=256)
def _command_line_by_ps(process: _Process) -> str:
    return _ps("-ww", "-o", "args=", "-p", str(process.pid)).strip()


def _ps(*arguments: str) -> str:
    import subprocess

    with suppress(OSError, subprocess.SubprocessError):
        return subprocess.check_output(["ps", *arguments], timeout=5).decode(errors="replace")
    return ""


def _read(path: str) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read(8192)
    except OSError:  # the process has just ended
        return b""

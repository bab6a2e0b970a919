"""Runs a program to its end and gathers what it prints.

Every briefing asks git something, and importing `subprocess` takes longer than git takes to answer.
"""

import os
import select
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack

# By number, since `signal` is slow to import too. Python ignores SIGPIPE and SIGXFSZ, and a child must not.
_KILL, _IGNORED = 9, (13, 25)
_CHUNK = 65536


class Child:
    """A program that has been started. It must be closed."""

    def __init__(self, command: Sequence[str], variables: Mapping[str, str]) -> None:
        """Raises `OSError` if the program cannot start."""
        self._ends, self._has_ended = [], False
        with ExitStack() as ours, ExitStack() as theirs:
            actions = []
            for number in range(3):
                reading, writing = os.pipe()
                near, far = (reading, writing) if number else (writing, reading)
                self._ends.append(ours.enter_context(open(near, "rb" if number else "wb", buffering=0)))
                theirs.callback(os.close, far)
                actions.append((os.POSIX_SPAWN_DUP2, far, number))
            self._pid = os.posix_spawnp(
                command[0], [*command], variables, file_actions=actions, setsigdef=_IGNORED
            )
            self._pipes = ours.pop_all()

    def finish(
        self, stdin: bytes, most_bytes: int | None, deadline: float
    ) -> tuple[int | None, bytes, bytes]:
        """The program's exit status, output and errors. One that prints too much has no status.

        It raises `TimeoutError` once `time.monotonic()` passes the deadline.
        """
        feed, *outputs = self._ends
        gathered = {end.fileno(): bytearray() for end in outputs}
        printed, complaint = gathered.values()
        pipes, unread, unsent = select.poll(), len(gathered), memoryview(stdin)
        for end in gathered:
            pipes.register(end, select.POLLIN)
        os.set_blocking(feed.fileno(), False)
        pipes.register(feed, select.POLLOUT)
        while unread:
            for end, _ in pipes.poll(_left(deadline) * 1000):
                if end not in gathered:
                    if not (unsent := _feed(end, unsent)):
                        pipes.unregister(end)
                        feed.close()
                elif chunk := os.read(end, _CHUNK):
                    gathered[end] += chunk
                else:
                    pipes.unregister(end)
                    unread -= 1
            if most_bytes is not None and len(printed) > most_bytes:
                return None, bytes(printed), bytes(complaint)
        status = _wait(self._pid, max(deadline, time.monotonic() + 0.05))
        self._has_ended = True
        return status, bytes(printed), bytes(complaint)

    def close(self) -> None:
        """End the program, if it is still running."""
        with self._pipes:
            if not self._has_ended:
                _end(self._pid)


def _left(deadline: float) -> float:
    if (left := deadline - time.monotonic()) <= 0:
        raise TimeoutError
    return left


def _feed(end: int, unsent: memoryview) -> memoryview:
    """Write what the pipe takes, and return the rest."""
    try:
        return unsent[os.write(end, unsent[:_CHUNK]) :]
    except BrokenPipeError:
        return unsent[:0]


def _wait(child: int, deadline: float) -> int:
    pause = 0.00005
    try:
        while not (ended := os.waitpid(child, os.WNOHANG))[0]:
            time.sleep(min(pause := pause * 2, _left(deadline), 0.05))
    except ChildProcessError:  # whoever started Waypost ignores SIGCHLD, so no status is kept
        return 0
    return os.waitstatus_to_exitcode(ended[1])


def _end(child: int) -> None:
    try:
        os.kill(child, _KILL)
        os.waitpid(child, 0)
    except (ProcessLookupError, ChildProcessError):
        return

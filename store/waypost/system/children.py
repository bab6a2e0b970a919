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


def run(
    command: Sequence[str],
    variables: Mapping[str, str],
    stdin: bytes,
    most_bytes: int | None,
    deadline: float,
) -> tuple[int | None, bytes, bytes]:
    """The program's exit status, output and errors. One that prints too much is ended, and has no status.

    It raises `OSError` if the program cannot start, and `TimeoutError` once `time.monotonic()` passes the
    deadline.
    """
    with ExitStack() as ours:
        with ExitStack() as theirs:
            ends, actions = [], []
            for number in range(3):
                reading, writing = os.pipe()
                near, far = (reading, writing) if number else (writing, reading)
                ends.append(ours.enter_context(open(near, "rb" if number else "wb", buffering=0)))
                theirs.callback(os.close, far)
                actions.append((os.POSIX_SPAWN_DUP2, far, number))
            child = os.posix_spawnp(
                command[0], [*command], variables, file_actions=actions, setsigdef=_IGNORED
            )
        status = None
        try:
            gathered = {ends[1].fileno(): bytearray(), ends[2].fileno(): bytearray()}
            printed, complaint = gathered.values()
            pipes, unread, unsent = select.poll(), len(gathered), memoryview(stdin)
            for end in gathered:
                pipes.register(end, select.POLLIN)
            os.set_blocking(ends[0].fileno(), False)
            pipes.register(ends[0], select.POLLOUT)
            while unread:
                for end, _ in pipes.poll(_left(deadline) * 1000):
                    if end not in gathered:
                        if not (unsent := _feed(end, unsent)):
                            pipes.unregister(end)
                            ends[0].close()
                    elif chunk := os.read(end, _CHUNK):
                        gathered[end] += chunk
                    else:
                        pipes.unregister(end)
                        unread -= 1
                if most_bytes is not None and len(printed) > most_bytes:
                    return None, bytes(printed), bytes(complaint)
            status = _wait(child, max(deadline, time.monotonic() + 0.05))
            return status, bytes(printed), bytes(complaint)
        finally:
            if status is None:
                _end(child)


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

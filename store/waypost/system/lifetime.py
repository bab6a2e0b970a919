"""Ends long-lived work when its terminal or its parent has gone.

The system's own SIGHUP is not enough: it goes to the leader of the terminal's session, and make, for one,
keeps it to itself.
"""

import os
import signal
import subprocess
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from waypost.system import processes

_CHECK_SECONDS = 0.5


def is_detached() -> bool:
    """Whether this process was told to outlive its terminal, as nohup does."""
    return signal.getsignal(signal.SIGHUP) == signal.SIG_IGN


@contextmanager
def hanging_up_when_abandoned(*, terminal: bool = True) -> Iterator[None]:
    """Send the main thread SIGHUP once the parent or the terminal has gone, unless detached."""
    parent, over = os.getppid(), threading.Event()
    terminals = [stream for stream in (0, 1, 2) if terminal and os.isatty(stream)]

    def watch() -> None:
        while not over.wait(_CHECK_SECONDS):
            # A terminal that has closed stops answering as one.
            if os.getppid() != parent or not all(map(os.isatty, terminals)):
                signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGHUP)
                return

    if not is_detached():
        threading.Thread(target=watch, name="waypost-lifetime", daemon=True).start()
    try:
        yield
    finally:
        over.set()


@contextmanager
def interrupted_when_abandoned() -> Iterator[None]:
    """Treat a hang-up or SIGTERM as Ctrl-C, so that work which is under way unwinds."""
    endings = (signal.SIGTERM,) if is_detached() else (signal.SIGTERM, signal.SIGHUP)
    with ExitStack() as stack:
        for one in endings:
            stack.callback(signal.signal, one, signal.signal(one, signal.default_int_handler))
        with hanging_up_when_abandoned():
            yield


def signal_family(process: "subprocess.Popen[bytes]", number: int) -> None:
    """Signal a child and what it started, since a shell passes nothing on."""
    if process.poll() is None:
        for pid in processes.family(process.pid):
            with suppress(OSError):
                os.kill(pid, number)


@contextmanager
def tied(process: "subprocess.Popen[bytes]", *, group: bool = False) -> Iterator[None]:
    """Terminate the child, or the `group` that it leads, if this process dies meanwhile, however it dies."""
    target = -process.pid if group else process.pid
    with ExitStack() as stack:
        with suppress(OSError):  # the work matters more than its guard
            guard = subprocess.Popen(
                ["/bin/sh", "-c", f"read -r _ || kill -s TERM -- {target}"],  # our death closes the pipe
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
            stack.enter_context(guard)
            stack.callback(guard.kill)
        yield

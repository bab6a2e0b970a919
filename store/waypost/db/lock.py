"""The write lock: one file that every writer holds from before BEGIN until after COMMIT.

SQLite before 3.51.3 can corrupt a WAL database when one process checkpoints while another writes, and
its own busy handler starves writers. The hooks' fast path imports this, so it stays light.
"""

import fcntl
import os

from waypost.db import location
from waypost.errors import StoreBusy

# Patience is for one holder. A queue that moves is worth several times as long.
_ROUNDS = 4


class WriteLock:
    """An exclusive lock on a file of the store, as a context manager. Giving up raises StoreBusy."""

    def __init__(self, folder: str, patience_seconds: float, name: str = location.LOCK) -> None:
        self._path = os.path.join(folder, name)
        self._patience = patience_seconds

    def __enter__(self) -> None:
        # A fresh descriptor each time, so that threads of one process exclude each other too.
        self._descriptor = descriptor = os.open(self._path, os.O_RDWR | os.O_CREAT | os.O_CLOEXEC, 0o666)
        try:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                self._wait(descriptor)
            os.pwrite(descriptor, b"%-12d" % os.getpid(), 0)
        except BaseException:
            os.close(descriptor)
            raise

    def __exit__(self, *_: object) -> None:
        # Closing alone would leave it locked in a child that another thread has just forked.
        fcntl.flock(self._descriptor, fcntl.LOCK_UN)
        os.close(self._descriptor)

    def _wait(self, descriptor: int) -> None:
        """Queue in the kernel, which is fair where polling is not. flock has no time-out, hence a thread."""
        import _thread

        # The copy shares the lock. If we give up and close ours, the thread's own close releases it.
        copy = os.dup(descriptor)
        granted = _thread.allocate_lock()
        granted.acquire()

        def queue() -> None:
            try:
                fcntl.flock(copy, fcntl.LOCK_EX)
                granted.release()
            finally:
                os.close(copy)

        _thread.start_new_thread(queue, ())
        holder = _holder(descriptor)
        for _ in range(_ROUNDS):
            if granted.acquire(timeout=self._patience):
                return
            earlier, holder = holder, _holder(descriptor)
            if holder == earlier:
                raise StoreBusy(
                    f"Process {holder} has kept the store's write lock for {self._patience:g} s; nothing was "
                    f"written. If it is stopped, resume it (kill -CONT {holder}) or end it, then try again."
                )
        raise StoreBusy(
            f"Other writers kept the store busy for {self._patience * _ROUNDS:g} s; nothing was written. "
            "Try again."
        )


def _holder(descriptor: int) -> str:
    return os.pread(descriptor, 12, 0).decode(errors="replace").strip() or "unknown"

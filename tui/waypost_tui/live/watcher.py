"""Notices when another process has committed."""

import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

# The watch wakes once a step, which sets both the delay to the screen and the idle CPU.
_STEP_MS = 10
_DEBOUNCE_MS = 30


class Watcher:
    """Calls `changed`, on a thread of its own, whenever the file is written."""

    def __init__(self, file: Path, changed: Callable[[], object]) -> None:
        self._file = file
        self._changed = changed
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._watch, name="waypost-watch", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        if self._thread.is_alive():
            self._thread.join()

    def _watch(self) -> None:
        from watchfiles import watch

        # The file may be missing, or the system out of watches. The slow poll covers the gap.
        while not self._stopping.is_set():
            with suppress(OSError, RuntimeError):
                for _ in watch(
                    self._file,
                    watch_filter=None,
                    debounce=_DEBOUNCE_MS,
                    step=_STEP_MS,
                    stop_event=self._stopping,
                ):
                    self._changed()
            self._stopping.wait(1)

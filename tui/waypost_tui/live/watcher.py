"""Watches the `changed` file of every open store, on one thread."""

import asyncio
import os
import threading
from collections.abc import Callable, Collection
from contextlib import suppress

# The watch wakes once a step, which sets both the delay to the screen and the idle CPU.
_STEP_MS = 10
_DEBOUNCE_MS = 30
# The system tells of no folder that has moved, and may be out of watches. So the files are also looked at.
_LOOK_SECONDS = 1

_Stamp = tuple[int, int] | None


class Watcher:
    def __init__(self) -> None:
        # Replaced and never changed, since the thread reads it.
        self._listeners: dict[str, Callable[[], object]] = {}
        self._stamps: dict[str, _Stamp] = {}
        self._thread: threading.Thread | None = None
        self._interrupted = threading.Event()
        self._is_stopping = False

    def add(self, file: os.PathLike[str], changed: Callable[[], object]) -> None:
        """Call `changed` on the UI thread whenever the file is written, goes or comes back."""
        loop, path = asyncio.get_running_loop(), os.fspath(file)
        self._stamps[path] = _stamp(path)
        self._listeners = self._listeners | {path: lambda: loop.call_soon_threadsafe(changed)}
        self._interrupted.set()
        if self._thread is None:
            self._thread = threading.Thread(target=self._run, name="waypost-watch", daemon=True)
            self._thread.start()

    def remove(self, file: os.PathLike[str]) -> None:
        self._listeners = {path: one for path, one in self._listeners.items() if path != os.fspath(file)}
        self._interrupted.set()

    def stop(self) -> None:
        self._is_stopping = True
        self._interrupted.set()
        if self._thread:
            self._thread.join()

    def _run(self) -> None:
        while True:
            self._interrupted.clear()
            if self._is_stopping:
                return
            self._look(())
            with suppress(OSError, RuntimeError):
                self._watch([path for path in self._listeners if self._stamps[path]])
            self._interrupted.wait(_LOOK_SECONDS)

    def _watch(self, paths: list[str]) -> None:
        from watchfiles import watch

        for changes in watch(
            *paths,
            watch_filter=None,
            debounce=_DEBOUNCE_MS,
            step=_STEP_MS,
            stop_event=self._interrupted,
            rust_timeout=_LOOK_SECONDS * 1000,
            yield_on_timeout=True,
        ):
            self._look({path for _, path in changes})

    def _look(self, written: Collection[str]) -> None:
        for path, changed in self._listeners.items():
            before, now = self._stamps[path], _stamp(path)
            self._stamps[path] = now
            if now != before or path in written:
                changed()
            if (now and now[0]) != (before and before[0]):  # another file, which needs a new watch
                self._interrupted.set()


def _stamp(path: str) -> _Stamp:
    try:
        found = os.stat(path)
    except OSError:
        return None
    return found.st_ino, found.st_mtime_ns

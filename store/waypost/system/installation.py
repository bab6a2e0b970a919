"""Notices that Waypost's files were replaced under a running process, as `pip install --upgrade` does.

Such a process must be restarted: a module that it loads late would come from the other release.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from waypost.errors import StoreError


def _stamp() -> tuple[int, int] | None:
    try:
        found = os.stat(sys.modules["waypost"].__file__ or "")
    except OSError:
        return None
    return found.st_ino, found.st_mtime_ns


_AT_START = _stamp()


def is_replaced() -> bool:
    """Whether Waypost has been installed anew, or removed, since this process loaded it."""
    return _stamp() != _AT_START


def require_unchanged(message: str) -> None:
    """Raise with this message once it has."""
    if is_replaced():
        raise StoreError(message)


class _Guard:
    def __init__(self, message: str) -> None:
        self._message = message

    def find_spec(self, name: str, *_: object) -> None:
        if name.startswith(("waypost.", "waypost_tui.")):
            require_unchanged(self._message)


@contextmanager
def never_mixing(message: str) -> Iterator[None]:
    """Meanwhile, an import that would load a module of another release raises with this message."""
    guard = _Guard(message)
    sys.meta_path = [guard, *sys.meta_path]  # a new list, since another thread may be walking the old one
    try:
        yield
    finally:
        sys.meta_path = [finder for finder in sys.meta_path if finder is not guard]

"""The path patterns that a caller gives, as they are stored: from the top of the project."""

import os
from collections.abc import Container, Iterable

from waypost import limits
from waypost.db.call import Call
from waypost.system.gitdir import on_disk
from waypost.util.text import encodable


def from_top(call: Call, given: Iterable[str], kept: Container[str] = ()) -> list[str]:
    """Checked patterns, each once. Those that the record already has, `kept`, stay as they are."""
    patterns = limits.lines((_storable(call, one) for one in limits.given(given)), "path")
    return limits.lines((one if one in kept else _from_top(call, one) for one in patterns), "path")


def top(call: Call) -> str:
    """The folder that path patterns start from: the caller's worktree, or the one that holds the store."""
    return os.path.realpath(on_disk(call.worktree or "") or os.path.dirname(call.store.folder))


def _storable(call: Call, pattern: str) -> str:
    """A path on disk may hold bytes that are not UTF-8. Each becomes a `?`, which matches it."""
    is_odd = isinstance(pattern, str) and encodable(pattern) != pattern
    is_real = is_odd and os.path.lexists(os.path.join(call.cwd, pattern.partition("*")[0]))
    return encodable(_from_top(call, pattern)) if is_real else pattern


def _from_top(call: Call, pattern: str) -> str:
    """An absolute path, or one that only makes sense from the caller's folder, would match no file."""
    root, here = top(call), os.path.realpath(call.cwd)
    first = pattern.partition("/")[0]
    is_local = first in (os.curdir, os.pardir) or (
        os.path.lexists(os.path.join(here, first)) and not os.path.lexists(os.path.join(root, first))
    )
    if not (os.path.isabs(pattern) or (is_local and here != root)):
        return pattern
    # Only the folder is resolved: git tracks a link, not what it points to.
    folder, name = os.path.split(os.path.normpath(os.path.join(here, pattern)))
    found = os.path.relpath(os.path.join(os.path.realpath(folder), name), root)
    return pattern if found.partition("/")[0] == os.pardir else found

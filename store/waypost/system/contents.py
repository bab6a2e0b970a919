"""Comparing what a checkout held with what a commit holds. Nothing is written to the repository."""

import os
import stat
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from waypost.system import git
from waypost.system.gitdir import on_disk

_MOST_FILES, _MOST_BYTES, _MOST_LISTED = 500, 20_000_000, 200_000
_RAW = ("--raw", "-z", "--no-renames", "--no-abbrev")
_Entry = tuple[str, str]  # a file's mode and the id of its content
_ABSENT: _Entry = ("000000", "")


class Distance(NamedTuple):
    """How a later commit differs from an earlier one."""

    ahead: int  # commits that only the later has
    behind: int  # commits that only the earlier has
    is_same_tree: bool
    digest: str | None  # of the changes, as `uncommitted_digest` gives it


def uncommitted_digest(worktree: str, commit: str) -> str | None:
    """A digest of the uncommitted changes, by which a commit of just those can be told later.

    None if they are many or large, or hold anything but plain files.
    """
    listed, is_cut = git.read(worktree, _MOST_LISTED, "diff-index", *_RAW, commit, "--")
    changed = {path: (before, after) for path, before, after in _changes(listed)}
    untracked = git.untracked_files(worktree, _MOST_LISTED)
    paths = sorted({*changed, *untracked})
    if is_cut or len(paths) > _MOST_FILES or sum(len(os.fsencode(one)) + 1 for one in paths) >= _MOST_LISTED:
        return None
    modes, size = {}, 0
    for path in paths:
        if not path.isprintable() or path[0] == '"' or "\ufffd" in path:  # git would read another name
            return None
        if path in untracked or changed[path][1] != _ABSENT:
            try:
                found = os.lstat(os.path.join(on_disk(worktree), path))
            except OSError:
                return None
            if not stat.S_ISREG(found.st_mode) or (size := size + found.st_size) > _MOST_BYTES:
                return None
            modes[path] = "100755" if found.st_mode & stat.S_IXUSR else "100644"
    names = "".join(f"{path}\n" for path in modes)
    ids = (git.ask(worktree, "hash-object", "--stdin-paths", stdin=names) or "").split() if modes else []
    now = dict(zip(modes, zip(modes.values(), ids, strict=True), strict=True))
    entries = ((path, now.get(path, _ABSENT)) for path in paths)
    # Git also lists a file that was only touched.
    return _digest(
        (path, entry) for path, entry in entries if path not in changed or entry != changed[path][0]
    )


@lru_cache(maxsize=512)
def distance(cwd: str, earlier: str, later: str) -> Distance:
    """Compare two commit ids, or raise LookupError if one is not here. An answer holds for good."""
    if not all(git.is_commit_id(one) and git.resolve(cwd, one) for one in (earlier, later)):
        raise LookupError
    counts = git.ask(cwd, "rev-list", "--left-right", "--count", f"{earlier}...{later}", "--") or "0 0"
    behind, ahead = map(int, counts.split())
    compare = ("diff-tree", "-r", "--ignore-submodules=none", *_RAW, earlier, later, "--")
    listed, is_cut = git.read(cwd, _MOST_LISTED, *compare)
    digest = None if is_cut else _digest((path, after) for path, _, after in _changes(listed))
    return Distance(ahead, behind, not listed, digest)


def _changes(raw: str) -> Iterator[tuple[str, _Entry, _Entry]]:
    """Each path of git's raw diff, with what it was and what it is."""
    parts = raw.split("\0")[:-1]
    for about, path in zip(parts[::2], parts[1::2], strict=False):
        old_mode, mode, old_id, new_id, _ = about[1:].split()
        yield path, _entry(old_mode, old_id), _entry(mode, new_id)


def _entry(mode: str, content: str) -> _Entry:
    return _ABSENT if mode == _ABSENT[0] else (mode, content)


def _digest(entries: Iterable[tuple[str, _Entry]]) -> str:
    from hashlib import sha256

    text = "".join(f"{mode} {content} {path}\0" for path, (mode, content) in sorted(entries))
    return sha256(text.encode()).hexdigest()[:32]

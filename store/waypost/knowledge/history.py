"""Git's history, as staleness needs it: a stretch of the graph, and what each commit changed."""

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from waypost.db import rows
from waypost.db.caches import CommitRow
from waypost.db.call import Call
from waypost.db.events import to_json
from waypost.db.prepared import prepared
from waypost.errors import StoreError
from waypost.system import git, gitdir, refs

MOST_COMMITS = 20_000
PATIENCE_SECONDS = 0.5  # for the write lock: all that is written here can be worked out again
_CHUNK = 250
_FEW_BASES = 20
_SUBMODULE = "160000"
_RAW = ("-r", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=none", "-z")


class Change(NamedTuple):
    """What a path held in each parent, and holds now. A submodule's path ends in a slash."""

    path: str
    olds: list[str]
    new: str


class Commit(NamedTuple):
    id: str
    parents: list[str]
    authored: int
    mark: str
    subject: str


class Graph:
    """Some commits, parents first. A set of them is a number, with a bit for each."""

    def __init__(self, newest_first: Sequence[Commit]) -> None:
        unplaced = {commit.id: commit for commit in newest_first}
        self.commits: list[Commit] = []
        self.places: dict[str, int] = {}
        self._ancestry: dict[str, int] = {}
        stack = list(newest_first)  # dates can lie, so the order is made here
        while stack:
            commit = stack.pop()
            if waiting := [unplaced[parent] for parent in commit.parents if parent in unplaced]:
                stack += [commit, *waiting]
            elif unplaced.pop(commit.id, None):
                self.places[commit.id] = place = len(self.commits)
                self._ancestry[commit.id] = self.reached(commit.parents) | 1 << place
                self.commits.append(commit)

    def reached(self, starts: Iterable[str]) -> int:
        """These commits and their ancestors."""
        found = 0
        for start in starts:
            found |= self._ancestry.get(start, 0)
        return found

    def only(self, commits: Iterable[str]) -> int:
        """Just these commits."""
        return sum(1 << self.places[commit] for commit in set(commits) if commit in self.places)

    def among(self, chosen: int) -> Iterator[Commit]:
        """Newest first."""
        while chosen:
            place = chosen.bit_length() - 1
            chosen ^= 1 << place
            yield self.commits[place]


class History:
    """Asks git until the deadline. What commits changed is kept, so work that is cut short is not lost."""

    def __init__(self, call: Call, deadline: float) -> None:
        self._store, self._cwd, self._deadline = call.store, gitdir.on_disk(call.worktree or ""), deadline
        self._changes: dict[str, list[Change]] = {}
        self._unsaved: list[str] = []

    def _ask(self, *arguments: str, given: Iterable[str] = (), cwd: str | None = None) -> str:
        stdin = "".join(f"{line}\n" for line in given)
        return git.ask(cwd or self._cwd, *arguments, deadline=self._deadline, stdin=stdin) or ""

    def present(self, commits: Iterable[str]) -> set[str]:
        """Those that this clone has."""
        return git.present(self._cwd, commits, deadline=self._deadline)

    def graph(self, starts: Iterable[str], floor: Iterable[str]) -> Graph:
        """The newest commits that `starts` reach and `floor` does not."""
        given = [*sorted(starts), *(f"^{commit}" for commit in floor)]
        shown = "--format=%x00%P%x00%at%x00%ae%x00%s%x00"
        parts = self._ask("rev-list", f"-{MOST_COMMITS}", shown, "--stdin", given=given).split("\0")
        entries = zip(*[iter(parts)] * 5, strict=False)
        return Graph(
            [
                Commit(
                    name.split()[-1], parents.split(), int(at or 0), refs.mark(email, at, said), said[:200]
                )
                for name, parents, at, email, said in entries
            ]
        )

    def shared(self, commits: set[str]) -> list[str]:
        """A commit that all of these reach, if one is quickly found. It only spares work."""
        if 1 < len(commits) <= _FEW_BASES:
            soon = (3 * time.monotonic() + self._deadline) / 4
            with suppress(git.GitTimedOut):
                return (git.ask(self._cwd, "merge-base", "--octopus", *commits, deadline=soon) or "").split()
        return []

    def changes(self, commits: Iterable[Commit]) -> dict[str, list[Change]]:
        """What each commit changed. The first of a shallow clone, which seems to add all, is left out."""
        wanted = [commit.id for commit in commits if commit.parents]
        missing = self._recall(wanted)
        size = 8  # small at first, so that even a slow git gets somewhere
        while missing:
            chunk, missing, size = missing[:size], missing[size:], min(size * 4, _CHUNK)
            found = _parsed(self._ask("diff-tree", *_RAW, "-c", "--stdin", given=chunk))
            self._changes |= {commit: found.get(commit, []) for commit in chunk}
            self._unsaved += chunk
        return {commit: self._changes[commit] for commit in wanted}

    def inside(self, change: Change) -> list[Change]:
        """What a submodule's move changed in it. If that cannot be read, the move stands for all."""
        key = f"{change.path} {change.olds[0]} {change.new}"
        if self._recall([key]):
            folder = os.path.join(self._cwd, change.path)
            kept = os.path.join(gitdir.common_git_dir(self._cwd) or "", "modules", change.path)
            arguments = ("diff-tree", *_RAW, change.olds[0], change.new)
            try:
                raw = self._ask(*arguments, cwd=folder if gitdir.is_checkout(folder) else kept)
            except git.GitTimedOut:
                raise
            except git.GitFailed:
                return [change]
            self._changes[key] = [
                one._replace(path=change.path + one.path) for one in _parsed(raw).get("", [])
            ]
            self._unsaved.append(key)
        nested = (self.inside(one) if one.path.endswith("/") else [one] for one in self._changes[key])
        return [one for each in nested for one in each]

    def _recall(self, keys: list[str]) -> list[str]:
        """Load what is kept, and return the keys that are not."""
        if unread := [key for key in keys if key not in self._changes]:
            with self._store.reading():
                kept: list[CommitRow] = self._store.rows(_kept(unread))
            self._changes |= {row.id: [Change(*change) for change in row.changes] for row in kept}
        return [key for key in unread if key not in self._changes]

    def keep(self) -> None:
        """Save what git has told, if the store can be written."""
        if self._unsaved:
            with suppress(StoreError), self._store.writing(durable=False, patience=PATIENCE_SECONDS):
                for key in self._unsaved:
                    self._store.run(_keep(key, to_json(self._changes[key])))


@prepared
def _kept(keys: Any) -> Any:
    return CommitRow.select().where(rows.among(CommitRow.id, keys))


@prepared
def _keep(key: Any, changes: Any) -> Any:
    return CommitRow.insert(id=key, changes=changes).on_conflict_replace()


def _parsed(raw: str) -> dict[str, list[Change]]:
    found: dict[str, list[Change]] = {}
    commit, parts = "", iter(raw.split("\0"))
    for part in parts:
        if not part.startswith(":"):
            commit = part.strip()
            continue
        words = part.lstrip(":").split()
        modes, contents = words[: len(words) // 2], words[len(words) // 2 : -1]
        *olds, new = (content[:16] for content in contents)
        found.setdefault(commit, []).append(Change(next(parts) + "/" * (_SUBMODULE in modes), olds, new))
    return found

"""Knowledge is anchored to paths at a commit, and is stale once a later commit changes those paths.

Git is asked once for each commit that a worktree stands on. Without git, nothing is ever stale.
"""

import operator
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import reduce
from typing import Any, NamedTuple

from peewee import fn

from waypost.db import conditions, leases, rows
from waypost.db.call import Call
from waypost.db.events import to_json
from waypost.db.local import StaleRow
from waypost.db.merge import ANCHOR
from waypost.db.prepared import prepared
from waypost.db.tables import KNOWLEDGE_TABLES, KnowledgeRow
from waypost.errors import StoreError
from waypost.knowledge import standing
from waypost.knowledge.standing import Row
from waypost.records import Commit
from waypost.system import git
from waypost.util import globs
from waypost.util.times import DAY, SECOND

_MOST_COMMITS = 2000
_MOST_BYTES = 20_000_000
_NAMED = 10
# A branch that is merged today can bring commits made well before the record was written.
_LOOK_BACK = 90 * DAY


class _Commit(NamedTuple):
    id: str
    parents: list[str]
    authored: int
    subject: str
    files: list[str]


def refresh(call: Call) -> None:
    """Bring this worktree's flags up to date. One query, unless HEAD or an anchored record has changed."""
    key = f"stale.{call.worktree}"
    with call.store.reading():
        newest, counts = zip(*call.store.tuples(_newest_anchored()), strict=True)
        checked = call.store.local_value(key)
    latest, count = max(filter(None, newest), default=None), sum(counts)
    head = call.checkout().commit if count and call.worktree else None
    if head is None or checked == [head, latest, count]:
        return
    with call.store.reading():
        records = [row for row in anchored(call) if row.anchor_commit != head]
    since = min((row.anchored_at for row in records), default=0)
    history = _History(call.worktree or "", head, since - _LOOK_BACK) if records else None
    if history and history.has_failed():
        return  # or "nothing is stale" would be remembered for this commit
    flags = [(row, history.changing(row)) for row in records if history]
    # A store that cannot be written just now is asked again next time.
    with suppress(StoreError), call.store.writing(durable=False, patience=leases.RENEWAL_PATIENCE_SECONDS):
        call.store.run(StaleRow.delete().where(StaleRow.worktree == call.worktree))
        for row, commits in flags:
            if commits:
                named = to_json([(commit.id, commit.subject) for commit in commits[:_NAMED]])
                call.store.run(_flag(call.worktree, row.kind, row.id, row.anchored_at, named))
        call.store.set_local_value(key, [head, latest, count])
        call.store.mark_changed()


def anchored(call: Call) -> Iterator[KnowledgeRow]:
    """Every record in force that names paths."""
    for table in KNOWLEDGE_TABLES:
        yield from call.store.rows(standing.rows(table).where(conditions.HAS_PATHS).order_by(table.version))


@prepared
def _newest_anchored() -> Any:
    each = (t.select(fn.max(t.version), fn.count()).where(conditions.HAS_PATHS) for t in KNOWLEDGE_TABLES)
    return reduce(operator.add, each)


@prepared
def _flag(*values: Any) -> Any:
    return StaleRow.insert(dict(zip(StaleRow._meta.sorted_fields, values, strict=True)))


class _History:
    def __init__(self, worktree: str, head: str, since: int) -> None:
        self._worktree, self._head = worktree, head
        shown = (
            "--no-show-signature",
            "--name-only",
            "--no-renames",
            "-z",
            "--format=%x01%H %P%x02%at%x02%s",
        )
        wanted = (f"-{_MOST_COMMITS}", "--topo-order", f"--max-age={max(since // SECOND, 0)}", head, "--")
        log, _ = git.bounded(worktree, _MOST_BYTES, "log", *shown, *wanted)
        self._commits = {commit.id: commit for entry in log.split("\x01")[1:] if (commit := _parsed(entry))}
        self._files = {file for commit in self._commits.values() for file in commit.files}
        self._seen_from: dict[str, set[str]] = {}

    def has_failed(self) -> bool:
        return not self._commits and git.output(self._worktree, "cat-file", "-e", self._head) is None

    def changing(self, row: KnowledgeRow) -> list[_Commit]:
        """Newest first."""
        files = {file for pattern in row.paths for file in self._files if globs.matches(pattern, file)}
        anchor = row.anchor_commit or ""
        if not files:
            return []
        if anchor in self._commits:
            later = [commit for commit in self._commits.values() if commit.id not in self._ancestry(anchor)]
        else:
            # It was written on another branch, or its commit was rebased away. A rebase keeps authors' dates.
            later = [one for one in self._commits.values() if one.authored * SECOND > row.anchored_at]
        found = []
        for commit in later:
            if getattr(row, "file", None) in commit.files:
                break  # a document's own file was edited then
            # The first commit of a shallow clone seems to add every file.
            if commit.parents and not files.isdisjoint(commit.files):
                found.append(commit)
        return found if found and (anchor in self._commits or self._differs(anchor, files)) else []

    def _ancestry(self, anchor: str) -> set[str]:
        if anchor not in self._seen_from:
            reached = {anchor}
            for commit in self._commits.values():  # children come before their parents
                if commit.id in reached:
                    reached.update(commit.parents)
            self._seen_from[anchor] = reached
        return self._seen_from[anchor]

    def _differs(self, anchor: str, files: set[str]) -> bool:
        """A squash merge brings the same content in a new commit."""
        arguments = ("diff", "--name-only", "--no-renames", "-z", anchor, self._head, "--")
        changed = git.output(self._worktree, *arguments) if git.is_commit_id(anchor) else None
        return changed is None or not files.isdisjoint(changed.split("\0"))


def _parsed(entry: str) -> _Commit | None:
    heading, _, files = entry.partition("\0")
    parts = heading.split("\x02", 2)
    if len(parts) < 3 or not parts[0] or not parts[1].isdecimal():
        return None
    commit, *parents = parts[0].split()
    return _Commit(commit, parents, int(parts[1]), parts[2][:200], files.lstrip("\n").split("\0")[:-1])


def anchor_here(call: Call) -> dict[str, Any]:
    """The event field that anchors a record to this moment and this checkout's commit."""
    return {ANCHOR: {"commit": call.checkout().commit, "at": call.now}}


def with_flags(call: Call, found: Sequence[Row]) -> Iterator[tuple[Row, dict[str, Any]]]:
    """Each row with its record's fields that tell of staleness, from the cache."""
    anchored = [row.id for row in found if row.paths and not row.withdrawn]
    flags: list[StaleRow] = (
        call.store.rows(_cached_flags(call.worktree, found[0].kind, anchored)) if anchored else []
    )
    changed = {(flag.record, flag.anchored_at): flag.commits for flag in flags}
    for row in found:
        flagged = changed.get((row.id, row.anchored_at), ())
        commits = tuple(Commit(id=commit, subject=subject) for commit, subject in flagged)
        yield row, {"stale": bool(commits), "stale_commits": commits}


@prepared
def _cached_flags(worktree: Any, kind: Any, records: Any) -> Any:
    return StaleRow.select().where(
        StaleRow.worktree == worktree, StaleRow.kind == kind, rows.among(StaleRow.record, records)
    )

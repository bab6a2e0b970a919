"""Anchored knowledge that may no longer be true: flagged by commits, or touched by one task's work."""

from waypost.db import rows
from waypost.db.call import Call
from waypost.db.tables import KnowledgeRow
from waypost.knowledge import staleness
from waypost.records import Page
from waypost.results import Flagged
from waypost.util import globs
from waypost.views import kinds
from waypost.work import lookup


def stale(call: Call, limit: int = 0) -> Page[Flagged]:
    """The knowledge whose paths have changed since it was written, in the caller's checkout."""
    rows.require_range(limit)
    staleness.refresh(call)
    with call.store.reading():
        found = [one for one in _flagged(call, [*staleness.anchored(call)]) if one.record.stale]
    return Page(tuple(found[: limit or None]), len(found))


def touched(call: Call, task_id: str) -> tuple[Flagged, ...]:
    """The knowledge anchored to files changed since the claim, or if git cannot tell, to the task's paths."""
    with call.store.reading():
        task, anchored = lookup.require(call, task_id), list(staleness.anchored(call))
    if not anchored:
        return ()
    from waypost.views.changes import changes

    work = changes(call, task.id)
    committed = [file.path for file in work.files]

    def is_touched(row: KnowledgeRow) -> bool:
        if work.remarks and not (committed or work.uncommitted):
            return globs.overlap(row.paths, task.paths)
        # What was written at the work's last commit already knows of that commit.
        is_current = bool(work.commits) and row.anchor_commit == work.commits[0].id
        files = (*work.uncommitted, *(() if is_current else committed))
        return any(
            globs.matches(pattern, file) or globs.matches(file, pattern)
            for pattern in row.paths
            for file in files
        )

    with call.store.reading():
        return tuple(_flagged(call, [*filter(is_touched, anchored)]))


def _flagged(call: Call, found: list[KnowledgeRow]) -> list[Flagged]:
    pairs = zip(found, kinds.records_of(call, found), strict=True)
    return [Flagged(record=record, kind=row.kind, headline=row.headline()) for row, record in pairs]

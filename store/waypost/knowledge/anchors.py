"""Knowledge is anchored to paths at a commit. This reads the flags that `staleness` has cached."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from waypost.db import rows
from waypost.db.call import Call
from waypost.db.local import StaleRow
from waypost.db.merge import ANCHOR
from waypost.db.prepared import prepared
from waypost.db.tables import KnowledgeRow
from waypost.records import Commit

Row = TypeVar("Row", bound=KnowledgeRow)


class Common(rows.Common):
    paths: tuple[str, ...]
    reviewed: bool
    stale: bool
    stale_commits: tuple[Commit, ...]


def here(call: Call) -> dict[str, Any]:
    """The event field that anchors a record to this moment and this checkout's commit."""
    return {ANCHOR: {"commit": call.checkout().commit, "at": call.now}}


def with_common(call: Call, found: Sequence[Row]) -> Iterator[tuple[Row, Common]]:
    """Each row with the fields that all knowledge has, its cached staleness among them."""
    anchored = [row.id for row in found if row.paths and not row.withdrawn]
    flags: list[StaleRow] = (
        call.store.rows(_flags(call.worktree, found[0].kind, anchored)) if anchored else []
    )
    changed = {(flag.record, flag.anchored_at): flag.commits for flag in flags}
    for row in found:
        commits = tuple(
            Commit(id=id, subject=text) for id, text in changed.get((row.id, row.anchored_at), ())
        )
        yield (
            row,
            Common(
                **rows.common(row),
                paths=tuple(row.paths),
                reviewed=row.reviewed,
                stale=bool(commits),
                stale_commits=commits,
            ),
        )


@prepared
def _flags(worktree: Any, kind: Any, records: Any) -> Any:
    return StaleRow.select().where(
        StaleRow.worktree == worktree, StaleRow.kind == kind, rows.among(StaleRow.record, records)
    )

"""Which history a hub may drop: that of a closed task, with everything above it closed too."""

from collections import Counter
from collections.abc import Collection

from waypost.db.hub import retention
from waypost.db.hub.connection import Hub
from waypost.team import runs

_BATCH = 500  # tasks; each batch commits, so a repeat resumes


def apply(hub: Hub, days: int, *, dry_run: bool = False) -> Counter[str]:
    """Drop what is past the period. Counts the records by kind, and the tasks that they were on."""
    quiet, counts = retention.quiet_tasks(hub, days), Counter[str]()
    for start in range(0, len(quiet), _BATCH):
        counts += retention.drop(hub, _finished(hub, quiet[start : start + _BATCH]), days, dry_run=dry_run)
    return counts


def _finished(hub: Hub, tasks: Collection[str]) -> list[str]:
    """A closed step of an open plan is not finished work: the steps after it still read its history."""
    rows, asked, level = dict[str, runs.Row](), set[str](), set(tasks)
    while level:
        asked |= level
        rows |= runs.tasks(hub, level, only_standing=True)
        level = {row["parent"] for row in rows.values() if row["parent"]} - asked

    def is_finished(task: str | None) -> bool:
        seen = set()
        while task is not None:
            if task in seen or task not in rows or rows[task]["status"] != "closed":
                return False
            seen.add(task)
            task = rows[task]["parent"]
        return True

    return list(filter(is_finished, tasks))

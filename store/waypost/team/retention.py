"""Which history a hub may drop: that of a closed task, with everything above it closed too."""

import threading
from collections import Counter
from collections.abc import Collection
from contextlib import suppress

from waypost.db.hub import connection, retention
from waypost.db.hub.connection import Hub
from waypost.db.hub.values import ADMIN
from waypost.errors import WaypostError
from waypost.team import runs
from waypost.team.replication import Progress

_BATCH = 500  # tasks; each batch commits, so a repeat resumes


def apply(hub: Hub, days: int, *, dry_run: bool = False, progress: Progress | None = None) -> Counter[str]:
    """Drop what is past the period. Counts the records by kind, and the tasks that they were on."""
    quiet, counts = retention.quiet_tasks(hub, days), Counter[str]()
    for start in range(0, len(quiet), _BATCH):
        counts += retention.drop(hub, _finished(hub, quiet[start : start + _BATCH]), days, dry_run=dry_run)
        if progress:
            progress("Tasks looked at", min(start + _BATCH, len(quiet)), len(quiet))
    return counts


def keep_up(hub: Hub, url: str) -> None:
    """Apply the project's period, if it has one and the role may. The hub has no process of its own to do it.

    It takes a thread and a connection of its own, so that no claim waits for it.
    """

    def work() -> None:
        with suppress(WaypostError), connection.connect(url, hub.project) as own:  # the next turn resumes
            own.db.patience = runs.PATIENCE_SECONDS
            if days := retention.period(own):
                apply(own, days)

    if hub.access == ADMIN and retention.period(hub):
        threading.Thread(target=work, daemon=True).start()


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

"""The queries on tasks that stay SQL: recursive ones, and the frontier's, which every `ready` runs."""

from typing import Any

from peewee import SQL

from waypost.db.conditions import CONDITIONALLY_OFFERED, PLAINLY_OFFERED
from waypost.db.events import to_json
from waypost.db.store import Store

_LAPSED = "claim IN (SELECT leases.claim FROM leases JOIN agents ON agent = name WHERE expires_at <= ?)"
_READY = f"""offered AND held_until <= ? AND (claim IS NULL OR {_LAPSED})
    AND (reserved_until <= ? OR reserved_for = ?)"""


def is_ready(now: int, caller: str) -> Any:
    """The condition that the caller can claim a task. It reads the frontier's index alone."""
    return SQL(_READY, [now, now, now, caller])


def count_ready(store: Store, now: int, caller: str) -> int:
    """How many tasks the caller can claim. Only those with a hold, a claim or a reservation are tested."""
    counts = f"""SELECT (SELECT count(*) FROM tasks WHERE {PLAINLY_OFFERED.sql})
        + (SELECT count(*) FROM tasks WHERE {CONDITIONALLY_OFFERED.sql} AND {_READY})"""
    return int(store.sql(counts, now, now, now, caller).fetchone()[0])


def is_lapsed(now: int) -> Any:
    """The condition that the lease on a task's claim has run out."""
    return SQL(_LAPSED, [now])


def ancestors(store: Store, task: str) -> list[str]:
    """The ids above the task, nearest first. UNION, so that a loop of parents ends."""
    found = store.sql(
        """WITH RECURSIVE above(id) AS (
            SELECT parent FROM tasks WHERE id = ? UNION SELECT parent FROM tasks JOIN above USING (id)
        ) SELECT id FROM above WHERE id IS NOT NULL""",
        task,
    )
    return [ancestor for (ancestor,) in found]


def descendants(task: str) -> Any:
    """The ids below the task at any depth, as the right side of `in_`."""
    return SQL(
        """(WITH RECURSIVE below(id) AS (
            SELECT id FROM tasks WHERE parent = ?
            UNION SELECT tasks.id FROM tasks JOIN below ON parent = below.id
        ) SELECT id FROM below)""",
        [task],
    )


def freed_by_closing(store: Store, tasks: list[str]) -> list[str]:
    """The tasks that closing these can free: those that wait on them, all below, and their parents."""
    found = store.sql(
        """WITH RECURSIVE closed(id) AS (SELECT value FROM json_each(?)), waiting(id) AS (
            SELECT source FROM links WHERE target IN closed AND type = 'blocks'
            UNION SELECT id FROM tasks WHERE parent IN closed
            UNION SELECT tasks.id FROM tasks JOIN waiting ON parent = waiting.id
        ) SELECT id FROM waiting UNION SELECT parent FROM tasks WHERE id IN closed AND parent IS NOT NULL""",
        to_json(tasks),
    )
    return [task for (task,) in found]

"""Reads that Peewee would only obscure: recursive ones, and those that need a fixed join order."""

from collections.abc import Sequence
from typing import Any

from waypost.db.events import to_json
from waypost.db.store import Store
from waypost.db.tables import CheckpointRow, DecisionRow, DocumentRow

# Here and below it is UNION, not UNION ALL, so that a cycle ends.
_BELOW = """WITH RECURSIVE below(plan, id, closed) AS (
    SELECT parent, id, status = 'closed' FROM tasks WHERE parent IN (SELECT value FROM json_each(?))
    UNION SELECT plan, tasks.id, status = 'closed' FROM tasks JOIN below ON parent = below.id
)"""


def plan_progress(store: Store, plans: Sequence[str]) -> dict[str, tuple[int, int]]:
    """For each task with children, how many tasks are below it and how many of those are closed."""
    counts = f"{_BELOW} SELECT plan, count(*), sum(closed) FROM below WHERE id != plan GROUP BY plan"
    return {plan: (total, closed) for plan, total, closed in store.sql(counts, to_json(plans))}


def plan_steps(store: Store, plan: str) -> dict[str, tuple[Any, ...]]:
    """Parent, title, type, status, holder and `held_until` of each task below one, by id, oldest first."""
    steps = f"""{_BELOW} SELECT id, parent, title, type, status, holder, held_until
        FROM below JOIN tasks USING (id) WHERE id != plan ORDER BY born, id"""
    return {columns[0]: columns[1:] for columns in store.sql(steps, to_json([plan]))}


def count_waiting(store: Store, task: str | None, most: int) -> int:
    """How many unfinished tasks wait on one or are below it, at any remove. It counts itself."""
    waiting = """WITH RECURSIVE waiting(id) AS (
        SELECT id FROM tasks WHERE id = ? AND status != 'closed'
        UNION SELECT tasks.id FROM waiting JOIN links ON target = waiting.id AND links.type = 'blocks'
            JOIN tasks ON tasks.id = source AND status != 'closed'
        UNION SELECT tasks.id FROM waiting JOIN tasks ON parent = waiting.id AND status != 'closed'
        LIMIT ?
    ) SELECT count(*) FROM waiting"""
    return int(store.sql(waiting, task, most).fetchone()[0])


def decision_chain(store: Store, decision: str) -> list[DecisionRow]:
    """A decision with all that it replaced and all that replaced it, oldest first."""
    linked = """id IN (WITH RECURSIVE linked(id) AS (
        SELECT ? UNION SELECT decisions.id FROM decisions JOIN linked ON supersedes = linked.id
        UNION SELECT supersedes FROM decisions JOIN linked USING (id)
    ) SELECT id FROM linked) ORDER BY born"""
    return store.select(DecisionRow, linked, decision)


def documents_on(store: Store, tasks: Sequence[str]) -> list[DocumentRow]:
    """The documents in force that name any of the tasks, oldest first."""
    linked = "EXISTS (SELECT 1 FROM json_each(tasks) WHERE value IN (SELECT value FROM json_each(?)))"
    return store.select(DocumentRow, f"NOT withdrawn AND {linked} ORDER BY born", to_json(tasks))


def unread_handoffs(store: Store) -> list[CheckpointRow]:
    """The last handoff of each task that is neither closed nor in review, if no person has read it."""
    unread = """id IN (
        SELECT point.id
        FROM (SELECT id, task, born FROM checkpoints WHERE type = 'handoff' AND NOT seen) point
        CROSS JOIN tasks ON tasks.id = point.task WHERE status NOT IN ('closed', 'review') AND NOT EXISTS (
            SELECT 1 FROM checkpoints WHERE task = point.task AND born > point.born AND type != 'checkpoint'
        )
    )"""
    return store.select(CheckpointRow, unread)

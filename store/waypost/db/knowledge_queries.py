"""What every briefing asks about knowledge. Peewee takes longer to build these than SQLite to run them."""

from collections.abc import Sequence
from typing import Any, TypeVar

from waypost.db.conditions import HAS_PATHS, REVIEWED, SUPERSEDED_IDS, WITHDRAWN
from waypost.db.events import to_json
from waypost.db.store import Store
from waypost.db.tables import KNOWLEDGE_TABLES, DecisionRow, InvariantRow, KnowledgeRow

Row = TypeVar("Row", bound=KnowledgeRow)

_LISTED = "(SELECT value FROM json_each(?))"


def _in_force(table: type[KnowledgeRow]) -> str:
    return "NOT withdrawn" + f" AND id NOT IN {SUPERSEDED_IDS.sql}" * (table is DecisionRow)


def count_in_force(store: Store, table: type[KnowledgeRow]) -> int:
    """How many are in force. SQLite counts a whole table without reading it, and the exceptions are few."""
    every = f"SELECT count(*) FROM {table._meta.table_name}"
    counts = f"SELECT ({every}) - ({every} WHERE {WITHDRAWN.sql})"
    if table is DecisionRow:
        counts += f" - ({every} WHERE id IN {SUPERSEDED_IDS.sql} AND +withdrawn = 0)"
    return int(store.sql(counts).fetchone()[0])


def standing_invariants(store: Store) -> list[InvariantRow]:
    """The invariants in force, oldest first."""
    return store.select(InvariantRow, f"{_in_force(InvariantRow)} ORDER BY born, id")


def with_ids(store: Store, table: type[Row], ids: Sequence[str]) -> list[Row]:
    """The rows that have these ids."""
    return store.select(table, f"id IN {_LISTED}", to_json(list(ids))) if ids else []


def reviews(
    store: Store, table: type[KnowledgeRow], ids: Sequence[str], *, only_in_force: bool
) -> dict[str, bool]:
    """Whether a person wrote or approved each of these records."""
    condition = f"id IN {_LISTED}" + f" AND {_in_force(table)}" * only_in_force
    return _reviews(store, table, condition, to_json(list(ids)))


def newest(store: Store, table: type[KnowledgeRow], most: int, *, only_reviewed: bool) -> dict[str, bool]:
    """The latest records in force, as `reviews` gives them. An edit makes any but a decision new again."""
    condition = _in_force(table) + f" AND {REVIEWED.sql}" * only_reviewed
    order = "born" if table is DecisionRow else "version"
    return _reviews(store, table, f"{condition} ORDER BY {order} DESC LIMIT ?", most)


def _reviews(store: Store, table: type[KnowledgeRow], condition: str, value: object) -> dict[str, bool]:
    found = store.sql(f"SELECT id, reviewed FROM {table._meta.table_name} WHERE {condition}", value)
    return {record: bool(reviewed) for record, reviewed in found}


def replacing(store: Store, decisions: Sequence[str]) -> list[DecisionRow]:
    """The decisions that replace these and are not withdrawn, in no order."""
    return store.select(DecisionRow, f"supersedes IN {_LISTED} AND NOT withdrawn", to_json(list(decisions)))


def made_on(store: Store, tasks: Sequence[str]) -> dict[str, str]:
    """The decisions made on these tasks, each with its task."""
    return dict(store.sql(f"SELECT id, task FROM decisions WHERE task IN {_LISTED}", to_json(list(tasks))))


def tasks_around(store: Store, task: str, parent: str | None) -> list[Any]:
    """The task's children, siblings and linked tasks, each with whether it is there as a sibling."""
    around = """SELECT target, 0 FROM links WHERE source = ?1
        UNION ALL SELECT source, 0 FROM links WHERE target = ?1
        UNION ALL SELECT id, 0 FROM tasks WHERE parent = ?1
        UNION ALL SELECT id, 1 FROM tasks WHERE parent = ?2"""
    return store.sql(around, task, parent).fetchall()


def any_anchored(store: Store) -> bool:
    """Whether any record names paths or has a stale flag."""
    each = (f"SELECT 1 FROM {table._meta.table_name} WHERE {HAS_PATHS.sql}" for table in KNOWLEDGE_TABLES)
    # Naming the flags' table makes its loss an error.
    return store.sql(" UNION ALL ".join((*each, "SELECT 1 FROM stale LIMIT 1"))).fetchone() is not None


def stale_flags(store: Store, repository: str, kind: str, records: Sequence[str]) -> list[Any]:
    """The flags of those of the records that are not superseded: record, `anchored_at` and commits."""
    condition = f"worktree = ? AND kind = ? AND record IN {_LISTED} AND record NOT IN {SUPERSEDED_IDS.sql}"
    query = f"SELECT record, anchored_at, commits FROM stale WHERE {condition}"
    return store.sql(query, repository, kind, to_json(list(records))).fetchall()

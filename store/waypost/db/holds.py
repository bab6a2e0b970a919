"""Keeps the two columns that make the frontier one index scan, whatever the store's size.

`held_until` is 0 for a free task, the end of the latest deferral above it, or FOREVER.
`offered` says that a task is ready but for the clock and the caller, which queries apply.
"""

from collections.abc import Iterable, Iterator

from waypost.db.conditions import LASTING
from waypost.db.record_row import FOREVER
from waypost.db.store import Store

COLUMNS = ("held_until", "offered")

_OWN_HOLD = f"""
    SELECT parent, CASE
        WHEN status = 'closed' THEN 0
        WHEN status = 'blocked' OR EXISTS (
            SELECT 1 FROM links JOIN tasks AS blocker ON blocker.id = links.target
            WHERE links.source = task.id AND links.type = 'blocks' AND blocker.status != 'closed'
        ) OR EXISTS (
            SELECT 1 FROM questions WHERE questions.task = task.id AND hold AND +pending
        ) THEN {FOREVER}
        WHEN status = 'deferred' THEN max(coalesce(until, {FOREVER}), 0)
        ELSE 0 END
    FROM tasks AS task WHERE id = ?
"""
_OFFERED = f"""(
        ?1 < {FOREVER} AND workable AND status IN ('open', 'in_progress', 'deferred')
        AND (status != 'in_progress' OR claim IS NOT NULL)
        AND NOT EXISTS (
            SELECT 1 FROM tasks AS child WHERE parent = tasks.id AND status != 'closed' AND {LASTING.sql}
        )
)"""
_SETTLE = f"UPDATE tasks SET held_until = ?1, offered = {_OFFERED} WHERE id = ?2"


def dependents(store: Store, task: str) -> Iterator[str]:
    """The tasks whose hold can change when this one appears, vanishes, closes or reopens."""
    waiting = store.sql("SELECT source FROM links WHERE target = ? AND type = 'blocks'", task)
    children = store.sql("SELECT id FROM tasks WHERE parent = ?", task)
    return (task_id for (task_id,) in (*waiting, *children))


def refresh(store: Store, tasks: Iterable[str]) -> list[tuple[str, str]]:
    """Recompute these tasks, and their descendants for as long as that changes anything.

    Returns the claimed tasks that were held or freed, each with its holder.
    """
    shifted = []
    known: dict[str, int] = {}
    pending = list(tasks)
    settled: set[str] = set()
    while pending:
        task = pending.pop()
        if task in settled:
            continue
        settled.add(task)
        stored = store.sql("SELECT held_until, holder FROM tasks WHERE id = ?", task).fetchone()
        if stored is None:
            continue
        hold = _hold(store, task, known)
        store.sql(_SETTLE, hold, task)
        if hold != stored[0]:
            pending.extend(child for (child,) in store.sql("SELECT id FROM tasks WHERE parent = ?", task))
            shifted += [(task, stored[1])] if stored[1] else []
    return shifted


def wrong(store: Store) -> Iterator[str]:
    """The tasks that `refresh` would change."""
    known: dict[str, int] = {}
    differs = f"SELECT 1 FROM tasks WHERE id = ?2 AND (held_until != ?1 OR offered != {_OFFERED})"
    for (task,) in store.sql("SELECT id FROM tasks").fetchall():
        if store.sql(differs, _hold(store, task, known), task).fetchall():
            yield task


def _hold(store: Store, task: str, known: dict[str, int]) -> int:
    lineage: dict[str, int] = {}
    inherited = 0
    ancestor: str | None = task
    while ancestor is not None:
        if ancestor in known or ancestor in lineage:
            # Meeting an ancestor twice means that a merge made a loop of parents, which holds its members.
            inherited = known.get(ancestor, FOREVER)
            break
        found = store.sql(_OWN_HOLD, ancestor).fetchone()
        if found is None:
            break
        lineage[ancestor] = found[1]
        ancestor = found[0]
    for member, own in reversed(lineage.items()):
        inherited = known[member] = max(inherited, own)
    return known[task]

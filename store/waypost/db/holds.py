"""Keeps the two columns that let one index scan find the ready work, whatever the store's size.

`held_until` is 0 for a free task, the end of the latest deferral above it, or FOREVER.
`offered` says that a task is ready but for the clock and the caller, which queries apply.
"""

from collections.abc import Collection, Iterable, Iterator

from waypost.db.conditions import LASTING
from waypost.db.record_row import FOREVER
from waypost.db.store import Store

COLUMNS = ("held_until", "offered")

_PAGE = 2000
_OWN_HOLD = f"""CASE
    WHEN status = 'closed' THEN 0
    WHEN status = 'blocked' OR EXISTS (
        SELECT 1 FROM links JOIN tasks AS blocker ON blocker.id = links.target
        WHERE links.source = task.id AND links.type = 'blocks' AND blocker.status != 'closed'
    ) OR EXISTS (
        SELECT 1 FROM questions WHERE questions.task = task.id AND hold AND +pending
    ) THEN {FOREVER}
    WHEN status = 'deferred' THEN max(coalesce(until, {FOREVER}), 0)
    ELSE 0 END
"""
_IS_OFFERED_IF_FREE = f"""CASE
    WHEN workable AND status IN ('open', 'in_progress', 'deferred')
    AND (status != 'in_progress' OR claim IS NOT NULL)
    AND NOT EXISTS (
        SELECT 1 FROM tasks AS child WHERE parent = task.id AND status != 'closed' AND {LASTING.sql}
    ) THEN 1 ELSE 0 END
"""
_LINEAGE = f"SELECT id, parent, {_OWN_HOLD} FROM tasks AS task WHERE id IN ()"
_STANDING = f"""SELECT id, parent, {_OWN_HOLD}, {_IS_OFFERED_IF_FREE}, held_until, offered, holder
    FROM tasks AS task WHERE id IN ()"""


def waiting_on(store: Store, tasks: Collection[str]) -> list[str]:
    """The tasks that these block."""
    found = store.sql_among("SELECT source FROM links WHERE target IN () AND type = 'blocks'", tasks)
    return [task for (task,) in found]


def children(store: Store, tasks: Collection[str]) -> list[str]:
    """The tasks directly under these."""
    return [task for (task,) in store.sql_among("SELECT id FROM tasks WHERE parent IN ()", tasks)]


def refresh(store: Store, tasks: Iterable[str]) -> list[tuple[str, str]]:
    """Recompute these tasks, and their descendants for as long as that changes anything.

    Returns the claimed tasks that were held or freed, each with its holder.
    """
    shifted: list[tuple[str, str]] = []
    known: dict[str, int] = {}
    pending = set(tasks)
    while pending:
        changes = _changes(store, pending, known)
        store.sql_each(
            "UPDATE tasks SET held_until = ?, offered = ? WHERE id = ?",
            [(hold, offered, task) for task, hold, offered, _, _ in changes],
        )
        moved = {task: holder for task, hold, _, stored, holder in changes if hold != stored}
        shifted += [(task, holder) for task, holder in moved.items() if holder]
        pending = set(children(store, moved))
    return shifted


def wrong(store: Store) -> Iterator[str]:
    """The tasks that `refresh` would change."""
    every = store.sql("SELECT id FROM tasks")
    known: dict[str, int] = {}
    while page := [task for (task,) in every.fetchmany(_PAGE)]:
        yield from (change[0] for change in _changes(store, page, known))
        if len(known) > 20 * _PAGE:
            known.clear()


def _changes(
    store: Store, tasks: Collection[str], known: dict[str, int]
) -> list[tuple[str, int, int, int, str | None]]:
    """Each task whose columns are out of date, with their new values, its stored hold and its holder.

    `known` gains the holds of the tasks and of their ancestors.
    """
    found = store.sql_among(_STANDING, tasks)
    own = {row[0]: (row[1], row[2]) for row in found}
    above = {parent for parent, _ in own.values()}
    while wanted := [task for task in above if task is not None and task not in own and task not in known]:
        level = {task: (parent, hold) for task, parent, hold in store.sql_among(_LINEAGE, wanted)}
        own |= level
        above = {parent for parent, _ in level.values()}
    changes = []
    for task, _, _, is_offered_if_free, stored, was_offered, holder in found:
        hold = _hold(task, own, known)
        offered = is_offered_if_free if hold < FOREVER else 0
        if hold != stored or offered != was_offered:
            changes.append((task, hold, offered, stored, holder))
    return changes


def _hold(task: str, own: dict[str, tuple[str, int]], known: dict[str, int]) -> int:
    """The longest hold on the task or above it. `own` has the parent and the own hold of each."""
    lineage: dict[str, int] = {}
    ancestor = task
    while ancestor in own and ancestor not in known and ancestor not in lineage:
        lineage[ancestor] = own[ancestor][1]
        ancestor = own[ancestor][0]
    # Meeting an ancestor twice means that a merge made a loop of parents, which holds its members.
    inherited = FOREVER if ancestor in lineage else known.get(ancestor, 0)
    for member in reversed(lineage):
        inherited = known[member] = max(inherited, lineage[member])
    return known[task]

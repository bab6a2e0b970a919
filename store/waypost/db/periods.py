"""The tasks that were opened or closed in a period. Each read costs by the period, not by the project's age.

They use the index on `place`, which orders closed tasks by their closing and the others by their birth.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from waypost.db.events import FORMAT, to_json
from waypost.db.store import Store
from waypost.db.tables import TaskRow

_BANDS = 10  # of unfinished tasks: five priorities, each begun or not


def closed_between(since: int, until: int) -> Any:
    """The condition that a task is closed, and was closed in the period."""
    return TaskRow.place.between(TaskRow.closed_place(until), TaskRow.closed_place(since))


def opened_between(store: Store, since: int, until: int) -> Iterator[tuple[int, str, str | None]]:
    """The time, the author and the parent of each task that was made in the period."""
    width = TaskRow.FIRST_CLOSED_PLACE // _BANDS
    stretches = [TaskRow.place.between(n * width + since * 1000, (n + 1) * width - 1) for n in range(_BANDS)]
    made = TaskRow.select(TaskRow.created_at, TaskRow.author, TaskRow.parent)
    for stretch in (*stretches, closed_between(since, until)):
        yield from store.tuples(made.where(stretch, TaskRow.created_at.between(since, until)))


def states(store: Store, tasks: Sequence[str]) -> Iterator[tuple[Any, ...]]:
    """Each state of each task in order, as task, actor, kind of actor, status, since, holder and submitter.

    It is SQL because decoding whole events takes several times as long.
    """
    parts = ", ".join(
        f"json_extract(line, '$.fields.state.{key}')"
        for key in ("status", "since", "holder", "handed_off_by")
    )
    return store.sql(
        f"""SELECT record, actor, json_extract(line, '$.actor_kind'), {parts} FROM events
        WHERE record IN (SELECT value FROM json_each(?)) AND kind = 'task'
            AND json_type(line, '$.fields.state') = 'object' AND json_extract(line, '$.v') <= {FORMAT}
        ORDER BY json_extract(line, '$.clock'), id""",
        to_json(tasks),
    )

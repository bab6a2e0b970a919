"""Keeping memory true: finished work names what it may have outdated, and `confirm` says it still holds."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from waypost import results
from waypost.db.call import Call
from waypost.knowledge import staleness
from waypost.operations import status
from waypost.records import Checkpoint, Task
from waypost.util.text import one_line

_NAMED = 10


def close(call: Call, task_ids: Sequence[str], *, reason: str = "", force: bool = False) -> results.Closing:
    with reminding(call, [task_ids] if isinstance(task_ids, str) else task_ids):
        return status.close(call, task_ids, reason=reason, force=force)


def submit(call: Call, task_id: str, *, done: str, tried: str = "", unsure: str = "") -> Checkpoint:
    from waypost.operations import handoffs

    with reminding(call, [task_id]):
        return handoffs.submit(call, task_id, done=done, tried=tried, unsure=unsure)


def update(call: Call, /, task_id: str, **changes: Any) -> Task:
    with reminding(call, [task_id] if changes.get("status") == "closed" else []):
        return status.update(call, task_id, **changes)


@contextmanager
def reminding(call: Call, task_ids: Sequence[str]) -> Iterator[None]:
    """Around whatever finishes these tasks, and outside its transaction."""
    reminder = _reminder(call, task_ids) if task_ids else []
    yield
    for warning in reminder:
        call.warn(warning)


def _reminder(call: Call, task_ids: Sequence[str]) -> list[str]:
    """It asks git, so it runs before the lock is taken, and only where some record is anchored."""
    with call.store.reading():
        if next(staleness.anchored(call), None) is None:
            return []
    from waypost.views.stale import touched

    found = {
        (one.kind, one.record.id): one.headline for task in task_ids[:_NAMED] for one in touched(call, task)
    }
    named = [f"  {kind} {record}: {one_line(headline, 100)}" for (kind, record), headline in found.items()]
    more = [f"  and {len(named) - _NAMED} more"] if len(named) > _NAMED else []
    heading = (
        "This work touched files that these describe. Change each, or `waypost confirm ID` if it still holds:"
    )
    return ["\n".join((heading, *named[:_NAMED], *more))] if named else []

"""Several changes to one task, all or none."""

from collections.abc import Mapping, Sequence
from typing import Any

from waypost.corrections import write_back
from waypost.db.call import Call
from waypost.operations import evidence, links, messages, tasks
from waypost.operations import status as statuses
from waypost.records import Task


def amend(
    call: Call,
    task_id: str,
    edits: Mapping[str, Any],
    *,
    status: str | None,
    reason: str,
    until: str | None,
    add_deps: Sequence[str],
    remove_deps: Sequence[str],
    dep_type: str | None,
    check: Sequence[int],
    uncheck: Sequence[int],
) -> Task:
    """The status comes last, so that criteria can be met and the task closed at once."""
    late = messages.keeping_late_text(call, "update", reason=reason)
    finishing = write_back.reminding(call, [task_id] if status == "closed" else [])
    with finishing, late, call.writing(with_checkout=status is not None):
        for other in remove_deps:
            links.remove(call, task_id, other, dep_type)
        for other in add_deps:
            links.add(call, task_id, other, dep_type or "blocks")
        task = tasks.update(call, task_id, **edits)
        for numbers, met in ((check, True), (uncheck, False)):
            if numbers:
                task = evidence.check(call, task_id, numbers, met=met)
        if status == "deferred":
            return statuses.defer(call, task_id, until=until, reason=reason)
        if status == "unblocked":
            return statuses.unblock(call, task_id)
        # A new blocker holds it only until that closes; a status would outlast it.
        if status is None or (status == "blocked" and add_deps and not reason):
            return task
        return statuses.update(call, task_id, status=status, reason=reason)

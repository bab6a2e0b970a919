"""All there is to say about one record."""

from waypost.db import posts, rows
from waypost.db.call import Call, reading
from waypost.db.tables import DecisionRow, TaskRow
from waypost.knowledge import decisions, documents
from waypost.results import Detail, TaskDetail
from waypost.views import kinds
from waypost.views.history import history
from waypost.work import frontier, lookup, task_records

_HISTORY = 30
_CHILDREN = 100


@reading
def show(call: Call, record: str, kind: str | None = None) -> Detail:
    """A record with its history and what relates to it. Give `kind` where a key might also be an id."""
    row = kinds.require(call, record, kind)
    if isinstance(row, TaskRow):
        return _task(call, row)
    return kinds.of(row.kind).detail(
        call,
        kind=row.kind,
        record=kinds.record_of(call, row),
        history=history(call, row.id, _HISTORY),
        unheard_by=posts.unheard_by(call.store, row.id, call.now),
    )


def _task(call: Call, row: TaskRow) -> Detail:
    task = lookup.tasks(call, [row])[0]
    children = rows.Listing(
        call, TaskRow.select().where(TaskRow.parent == row.id), TaskRow.place, lookup.tasks
    )
    decided = DecisionRow.select().where(DecisionRow.task == row.id).order_by(DecisionRow.born)
    return TaskDetail(
        kind=row.kind,
        record=task,
        history=history(call, row.id, _HISTORY),
        why_not_ready=frontier.reasons(call, task),
        links=tuple(task_records.links_around(call, task)),
        children=children.page(_CHILDREN),
        checkpoint=task_records.checkpoint_on(call, row.id),
        attempts=() if task.status == "closed" else task_records.attempts(call, row.id),
        questions=task_records.questions_on(call, row.id),
        verifications=task_records.verifications_on(call, row.id),
        documents=documents.on(call, row.id),
        notes=task_records.notes_on(call, row.id),
        decisions=tuple(
            d for d in decisions.records(call, call.store.rows(decided)) if d.status == "standing"
        ),
        extra=row.extra,
    )

"""Held work, and why it is held."""

from collections.abc import Sequence

from waypost.db import rows
from waypost.db.call import Call, reading
from waypost.db.prepared import prepared
from waypost.db.tables import QuestionRow, TaskRow
from waypost.records import Page, Task
from waypost.results import Held
from waypost.views import listing
from waypost.work import frontier

_FLAG_WORDS = {"pinned": "pinned", "is_template": "template", "wisp": "ephemeral", "ephemeral": "ephemeral"}
_not_workable = prepared(lambda ids: TaskRow.select().where(~TaskRow.workable, rows.among(TaskRow.id, ids)))
_held_by_questions = prepared(
    lambda yes: QuestionRow.select(QuestionRow.task).where(QuestionRow.pending == yes, QuestionRow.hold)
)


@reading
def held(call: Call, filter: listing.Filter = "", limit: int = 0) -> Page[Held]:
    """The tasks that cannot be worked on, each with the reasons."""
    page = listing.page(call, "blocked", filter, limit)
    known: dict[str, list[str]] = {}
    items = (Held(record=task, why_not_ready=tuple(frontier.holds(call, task, known))) for task in page.items)
    return Page(tuple(items), page.total)


@reading
def not_work(call: Call, tasks: Sequence[Task]) -> dict[str, str]:
    """By id, a word for each task that was imported as ephemeral, pinned or a template."""
    found: list[TaskRow] = call.store.rows(_not_workable([task.id for task in tasks]))
    return {row.id: word for row in found for flag, word in _FLAG_WORDS.items() if row.extra.get(flag)}


@reading
def by_questions(call: Call) -> frozenset[str]:
    """The tasks that wait for a person's answer."""
    return frozenset(call.store.scalars(_held_by_questions(True)))

"""Held work, and why it is held."""

from collections.abc import Sequence

from waypost.db.call import Call, reading
from waypost.db.events import to_json
from waypost.db.tables import TaskRow
from waypost.records import Page, Task
from waypost.results import Held
from waypost.views import listing
from waypost.work import frontier

_FLAG_WORDS = {"pinned": "pinned", "is_template": "template", "wisp": "ephemeral", "ephemeral": "ephemeral"}


@reading
def held(call: Call, filter: listing.Filter = "", limit: int = 0) -> Page[Held]:
    page = listing.page(call, "blocked", filter, limit)
    known: dict[str, list[str]] = {}
    items = (Held(record=task, why_not_ready=tuple(frontier.holds(call, task, known))) for task in page.items)
    return Page(tuple(items), page.total)


@reading
def not_work(call: Call, tasks: Sequence[Task]) -> dict[str, str]:
    """By id, a word for each task that was imported as ephemeral, pinned or a template."""
    among = "NOT workable AND id IN (SELECT value FROM json_each(?))"
    return {
        row.id: word
        for row in call.store.select(TaskRow, among, to_json([task.id for task in tasks]))
        for flag, word in _FLAG_WORDS.items()
        if row.extra.get(flag)
    }


@reading
def by_questions(call: Call) -> frozenset[str]:
    """The tasks that wait for a person's answer."""
    return frozenset(task for (task,) in call.store.sql("SELECT task FROM questions WHERE pending AND hold"))

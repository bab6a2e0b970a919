"""The history of one record, and which records others have changed."""

from waypost.db import activity, journal, rows
from waypost.db.call import Call, reading
from waypost.db.events import Event
from waypost.db.local import EventRow
from waypost.db.tables import RECORD_TABLES
from waypost.hints import Hint
from waypost.records import Change, Page
from waypost.results import Touched
from waypost.util.times import to_datetime
from waypost.views import sentences

_MOST_MARKED = 200


@reading
def history(call: Call, record: str, limit: int = 0) -> Page[Change]:
    """Newest first. A task's history holds its notes, links, checkpoints and decisions too."""
    rows.require_range(limit)
    for spelling in rows.meant(call, RECORD_TABLES.values(), record):
        events, total = activity.history_of(call.store, spelling, limit)
        if total:
            return Page(tuple(change(event, spelling) for event in reversed(events)), total)
    raise rows.missing("record", record, Hint("see the tasks' ids", "list", all=True))


@reading
def changed_since(call: Call, cursor: int | None) -> Touched:
    """The records and tasks that others wrote to after `cursor`. Start with None."""
    latest = journal.last_seq(call.store)
    if cursor is None:
        return Touched(latest, frozenset())
    recent = EventRow.select(EventRow.record, EventRow.task).where(
        EventRow.seq > max(cursor, latest - _MOST_MARKED), EventRow.actor != call.caller.name
    )
    return Touched(latest, frozenset(name for pair in call.store.tuples(recent) for name in pair if name))


def change(event: Event, seen_from: str | None = None) -> Change:
    """An event as a line of history. The task `seen_from` is called "it"."""
    return Change(
        id=event.id,
        at=to_datetime(event.at),
        actor=event.actor,
        actor_kind=event.actor_kind,
        kind=event.kind,
        record=event.record,
        task=event.task,
        action=event.action,
        summary=sentences.summary(event, seen_from=seen_from),
        fields=event.fields,
    )

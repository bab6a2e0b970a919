"""Taking in events from elsewhere: the one way for both sync and import."""

from collections.abc import Iterable

from waypost.db import journal, redaction, skew
from waypost.db.call import Call
from waypost.db.events import Event
from waypost.db.local import EventRow
from waypost.exchange import undoing
from waypost.work import cycles, redactions

# Where the journal stood before an arrival that has not yet been searched for loops. It outlasts a kill.
_UNSEARCHED_AFTER = "arrival.unsearched_after"


def take(call: Call, lines: Iterable[str], progress: journal.Progress | None = None) -> list[Event]:
    """Add journal lines to the store and record any loops that they close. Returns the new events.

    The lines must have passed `envelope.check`, or have been made here.
    """
    store = call.store
    with store.writing(durable=False):
        after = store.local_value(_UNSEARCHED_AFTER)
        after = journal.last_seq(store) if after is None else after
        store.set_local_value(_UNSEARCHED_AFTER, after)
    added = journal.receive(store, lines, progress)
    with store.reading():
        rescues = undoing.rescuing(call, added)
    if rescues:
        journal.receive(store, map(Event.encode, rescues))
    with store.reading():
        arrived = EventRow.select(EventRow.task).where(
            EventRow.seq > after, EventRow.kind.in_(("task", "link"))
        )
        tasks = set(store.scalars(arrived)) - {None}
    cycles.record_cycles(call, tasks)
    with store.writing(durable=False):
        store.set_local_value(_UNSEARCHED_AFTER, None)
        for wrong in skew.newly_seen(store, added, call.time()):
            call.warn(wrong.sentence())
    redactions.follow_up(call)
    redaction.purge_if_due(store)
    return added

"""Taking in events from elsewhere: the one way for both sync and import."""

from collections.abc import Callable, Iterable

from waypost.db import journal, loops, redaction, skew
from waypost.db.call import Call
from waypost.db.events import Event
from waypost.db.local import EventRow
from waypost.db.store import Store
from waypost.db.tables import TaskRow
from waypost.exchange import undoing
from waypost.work import cycles, redactions

# Where the journal stood before an arrival that has not yet been searched for loops. It outlasts a kill.
_UNSEARCHED_AFTER = "arrival.unsearched_after"
# When more than this share of the journal has arrived, sifting all tasks beats searching from each new one.
_LARGE_SHARE = 0.1
_FEW = 1000  # events


def take(
    call: Call,
    lines: Iterable[str],
    progress: journal.Progress | None = None,
    on_step: Callable[[journal.Step], None] | None = None,
) -> int:
    """Add journal lines to the store and record any loops that they close. Returns how many were new.

    The lines must have passed `envelope.check`, or have been made here. `on_step` is as in `journal.receive`.
    """
    store = call.store
    with store.writing(durable=False):
        after = store.local_value(_UNSEARCHED_AFTER)
        after = journal.last_seq(store) if after is None else after
        store.set_local_value(_UNSEARCHED_AFTER, after)
    rescue = undoing.Rescue(call)
    wrong_clocks: list[skew.Skew] = []

    def look_at(step: journal.Step) -> None:
        rescue.look_at(step.new)
        wrong_clocks.extend(skew.newly_seen(store, step.new, call.time()))
        if on_step:
            on_step(step)

    count = journal.receive(store, lines, progress, look_at)
    with store.reading():
        rescues = rescue.marks()
    if rescues:
        journal.receive(store, map(Event.encode, rescues))
    with store.reading():
        suspects = _leading_to_loops(store, after)
    cycles.record_cycles(call, suspects)
    with store.writing(durable=False):
        store.set_local_value(_UNSEARCHED_AFTER, None)
    for wrong in wrong_clocks:
        call.warn(wrong.sentence())
    redactions.follow_up(call)
    redaction.purge_if_due(store)
    return count


def _leading_to_loops(store: Store, after: int) -> Iterable[str]:
    """The tasks from which any loop can be reached that the events after this place have closed."""
    last = journal.last_seq(store)
    if last - after > max(_FEW, _LARGE_SHARE * last):
        return loops.in_store(store)
    arrived = EventRow.select(EventRow.task).where(EventRow.seq > after, EventRow.kind.in_(("task", "link")))
    return store.scalars(
        TaskRow.select(TaskRow.id).where(TaskRow.id.in_(arrived), TaskRow.status != "closed")
    )

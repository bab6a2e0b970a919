"""The clock of a new event, which keeps the harm of a wrong wall clock to the task or record that it touched.

An event follows every earlier event of its record and of its task, whatever their clocks. It follows
this store's other writes only as far as a sound wall clock can step back.
"""

from collections.abc import Iterable

from waypost.db.events import CLOCK_SLACK, Event
from waypost.db.store import Store
from waypost.util.times import LAST_MOMENT

_TICK = "clock"


def next_clock(store: Store, draft: Event, record_clock: int) -> int:
    """The clock for a local event, whose record's events reach `record_clock`."""
    tick: int = store.local_value(_TICK, 0) + 1
    if not draft.clock < tick <= draft.clock + CLOCK_SLACK:
        tick = draft.clock
    store.set_local_value(_TICK, tick)
    last = store.sql("SELECT clock, at FROM threads WHERE name = ?", _thread(draft)).fetchone()
    clock, at = last or (-1, 0)
    if clock > tick + CLOCK_SLACK:
        # By the time that has passed and not by one, or the busier of two clones would seem the later.
        tick = min(clock + (draft.at - at) * 1000, LAST_MOMENT * 1000)
    return max(tick, int(clock) + 1, record_clock + 1)


def note(store: Store, events: Iterable[Event]) -> None:
    """Keep the highest clock of each thread that these events are in."""
    newest: dict[str, tuple[int, int]] = {}
    for event in events:
        if (name := _thread(event)) is not None:
            moment = event.clock, event.at
            if name not in newest or moment > newest[name]:
                newest[name] = moment
    store.sql_each(
        """INSERT INTO threads (name, clock, at) VALUES (?, ?, ?) ON CONFLICT (name) DO UPDATE
        SET clock = excluded.clock, at = excluded.at WHERE (excluded.clock, excluded.at) > (clock, at)""",
        [(name, *moment) for name, moment in newest.items()],
    )


def _thread(event: Event) -> str | None:
    if event.task is None and event.kind == "checkpoint":
        return f"checkpoints of {event.actor}"
    return event.task

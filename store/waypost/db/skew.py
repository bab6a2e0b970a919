"""Noticing a machine whose clock is wrong, from the times on its events."""

from collections.abc import Iterable
from typing import NamedTuple

from waypost.db.events import CLOCK_SLACK, IMPORT, Event, to_json
from waypost.db.store import Store
from waypost.util.text import counted, one_line
from waypost.util.times import DAY, HOUR, MINUTE

_SLACK = CLOCK_SLACK // 1000
_WARNED = "clocks.warned"
_LATEST = "clocks.latest"
_REMEMBERED = 7 * DAY
_UNITS = (("year", 365 * DAY), ("day", DAY), ("hour", HOUR), ("minute", MINUTE))


class Skew(NamedTuple):
    """A machine's clock was this many milliseconds ahead of another's, or behind it if negative."""

    machine: str
    ahead: int
    other: str | None = None  # None for the clock that this process reads

    def sentence(self) -> str:
        """What is wrong, and what to do about it."""
        size = abs(self.ahead)
        unit, length = next((unit for unit in _UNITS if size >= 1.5 * unit[1]), _UNITS[-1])
        amount, machine = counted(round(size / length), unit), one_line(self.machine, 60)
        if self.other is None:
            fault = f"{machine} dated changes {amount} ahead of the time here"
        else:
            fault = (
                f"{machine} dated changes {amount} behind what it had seen from {one_line(self.other, 60)}"
            )
        return f"A clock is wrong: {fault}. Check the date and time on {machine}, then on the other machines."


def newly_seen(store: Store, events: Iterable[Event], now: int) -> list[Skew]:
    """The wrong clocks that these arrivals show, each at most once a day. Call it in a write."""
    warned = {name: at for name, at in store.local_value(_WARNED, {}).items() if abs(now - at) < DAY}
    found: dict[str, Skew] = {}
    for event in events:
        if event.origin not in warned and (skew := _skew_of(store, event, now)):
            found[skew.machine], warned[skew.machine] = skew, now
    if found:
        store.set_local_value(_WARNED, warned)
        latest = {name: (now, *one) for name, one in found.items()}
        store.set_local_value(_LATEST, store.local_value(_LATEST, {}) | latest)
    return list(found.values())


def lately(store: Store, now: int) -> list[Skew]:
    """What `newly_seen` found in the last day, since the relay that found it had nobody to tell."""
    return [Skew(*one) for at, *one in store.local_value(_LATEST, {}).values() if abs(now - at) < DAY]


def standing(store: Store, machine: str, now: int) -> list[Skew]:
    """The machines whose last event shows a wrong clock, until this `machine` has worked on for a week."""
    lasts = store.sql(
        """SELECT max(seq), line FROM events
        WHERE json_valid(line) AND json_extract(line, '$.actor_kind') != ?
        GROUP BY json_extract(line, '$.origin')""",
        IMPORT,
    ).fetchall()
    found = ((seq, _skew_of(store, Event.decode(line), now)) for seq, line in lasts)
    return [skew for seq, skew in found if skew and not _is_old(store, seq, machine, now)]


def _is_old(store: Store, seq: int, machine: str, now: int) -> bool:
    since = store.sql(
        """SELECT json_extract(line, '$.at') FROM events
        WHERE seq > ? AND json_valid(line) AND json_extract(line, '$.origin') = ? ORDER BY seq LIMIT 1""",
        *(seq, machine),
    ).fetchone()
    return since is not None and since[0] < now - _REMEMBERED


def _skew_of(store: Store, event: Event, now: int) -> Skew | None:
    if event.actor_kind == IMPORT:
        return None
    if event.at > now + _SLACK:
        return Skew(event.origin, event.at - now)
    if event.clock <= event.at * 1000 + CLOCK_SLACK or not event.replaces:
        return None
    # An old date alone may be work done offline. A date before that of what it replaces is not.
    replaced = to_json([one for ids in event.replaces.values() for one in ids])
    for (line,) in store.sql(
        "SELECT line FROM events WHERE id IN (SELECT value FROM json_each(?))", replaced
    ):
        seen = Event.decode(line)
        is_witness = seen.actor_kind != IMPORT and seen.origin != event.origin
        if is_witness and event.at + _SLACK < seen.at <= now + _SLACK:
            return Skew(event.origin, event.at - seen.at, seen.origin)
    return None

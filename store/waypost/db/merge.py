"""The merge rules: what one record is, given any set of its events. Pure, and never refuses."""

from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

from waypost.db.events import BLANK, FORMAT, IMPORT, MARK, SET_ASIDE, UNDO, Event

# Status, holder, reason and defer time are one value, so that no merge mixes two people's.
STATE = "state"
DELETED = "deleted"
# The commit and the time at which knowledge was last written or confirmed.
ANCHOR = "anchor"
# Bookkeeping, where the later value simply stands and nobody need choose.
_UNCONTESTED = (ANCHOR, "seen", "seen_lapse", "seen_unmerged", "reviewed", "reason", "when", "merged_into")
_GUARD_RANGE = 1_000_003
_FENCE_RANGE = 2**62
_RECENCY = attrgetter("recency")
_ORDER = attrgetter("sort_key")


class Tally(NamedTuple):
    """What a record's whole history comes to, beside its values."""

    events: int = 0
    texts: int = 0  # how many of them set `text`
    claimants: Sequence[str] = ()  # who held the task when they last changed its state
    submitters: Sequence[str] = ()  # who has submitted it for review since it was last closed
    removed_at: int = 0  # the latest time at which an element of a list was removed


_NOTHING = Tally()


class Merged(NamedTuple):
    """One record as its events leave it: each field's value, and the event that set it."""

    first: Event
    top: Event  # the one with the highest clock
    values: dict[str, Any]  # by field; the elements of a list are gathered under its name
    winners: dict[str, Event]
    heads: dict[str, list[Event]]  # by field, the events that nothing replaced, oldest first
    tally: Tally

    @property
    def last(self) -> Event:
        """The latest change: the top event, or a later one that it is known not to have seen."""
        last = top = self.top
        for field in top.fields if top is not self.first else ():
            for event in self.heads.get(field, ()):
                if event is not last and event.recency > last.recency:
                    last = event
        return last

    @property
    def guard(self) -> int:
        """The highest clock, moved by each edit that came later in time despite a lower one."""
        top = self.top
        if top is self.first:
            return top.clock
        overtaking = [
            heads[-1].at
            for field, heads in self.heads.items()
            if (heads[-1].at > top.at or (heads[1:] and any(one.clock > heads[-1].clock for one in heads)))
            and not self.is_removed(field)
        ]
        # A fold is loaded without its removed elements, so the tally speaks for them.
        if self.tally.removed_at > self.top.at:
            overtaking.append(self.tally.removed_at)
        return self.top.clock + sum(1 + at % _GUARD_RANGE for at in overtaking)

    def is_removed(self, field: str) -> bool:
        """Whether the field is an element of a list that was removed, with no other edit beside that."""
        heads = self.heads[field]
        return "/" in field and len(heads) == 1 and heads[0].fields[field] is None

    def rivals(self, field: str) -> list[Event]:
        """The unreplaced events whose value lost to a different one."""
        winning = self.winners[field].fields[field] if field in self.winners else None
        heads = _unredacted(field, self.heads.get(field, []))
        return [event for event in heads if not _agree(field, event.fields[field], winning)]

    def conflicts(self) -> list[str]:
        """The fields that hold rival values, for a person to choose between."""
        return [field for field, heads in self.heads.items() if len(heads) > 1 and self._contested(field)]

    def _contested(self, field: str) -> bool:
        return "/" not in field and field not in _UNCONTESTED and bool(self.rivals(field))


def applicable(events: Iterable[Event]) -> list[Event]:
    """The events in a format that this version knows, in the order they apply."""
    known = [event for event in events if event.v <= FORMAT]
    return sorted(known, key=_ORDER) if len(known) > 1 else known


def standing(events: Iterable[Event]) -> list[Event]:
    """One record's events, less the imports that were undone and the marks that say so."""
    every = list(events)
    for event in every:
        if MARK in event.fields:
            break
    else:
        return every
    undone = set_aside(every)
    rest = [event for event in every if MARK not in event.fields]
    rest = [event for event in rest if event.actor_kind != IMPORT or event.id not in undone]
    return rest if substantial(rest) else []


def set_aside(events: Iterable[Event]) -> set[str]:
    """The ids that one record's marks set aside. The last mark to name an id decides."""
    verdicts: dict[str, Any] = {}
    for event in applicable(events):
        if MARK in event.fields:
            verdicts |= {field: said for field, said in event.fields.items() if field.startswith(SET_ASIDE)}
    return {field.removeprefix(SET_ASIDE) for field, said in verdicts.items() if said is True}


def substantial(events: Sequence[Event]) -> list[Event]:
    """Without marks, clearings from the Inbox, and the changes that were undone with their undoing."""
    undone = {event.batch.removeprefix(UNDO) for event in events if event.batch.startswith(UNDO)}
    return [
        event
        for event in events
        if event.batch.removeprefix(UNDO) not in undone
        and event.action != "seen"
        and MARK not in event.fields
    ]


def merge(events: Iterable[Event]) -> Merged | None:
    """Fold one record's events into its values. None when none of them applies."""
    ordered = standing(applicable(events))
    if not ordered:
        return None
    tally = _NOTHING
    for event in ordered:
        tally = _counted(tally, event)
    return settle(ordered[0], ordered[-1], _heads(ordered), tally)


def values_of(events: Iterable[Event]) -> dict[str, Any]:
    """Just the values that `merge` gives, or none."""
    ordered = standing(applicable(events))
    if len(ordered) == 1:
        return _values(dict.fromkeys(ordered[0].fields, ordered[0]))
    return _values(_winners(_heads(ordered))) if ordered else {}


def advance(merged: Merged, event: Event) -> Merged:
    """Merge one more event, which has the highest clock and replaces every head of the fields it sets."""
    heads = merged.heads | {field: [event] for field in event.fields}
    return settle(merged.first, event, heads, _counted(merged.tally, event))


def settle(first: Event, top: Event, heads: dict[str, list[Event]], tally: Tally) -> Merged:
    """Choose each field's value among its heads."""
    winners = _winners(heads)
    return Merged(first, top, _values(winners), winners, heads, tally)


def _heads(ordered: list[Event]) -> dict[str, list[Event]]:
    first = ordered[0]
    heads = {field: [first] for field in first.fields}
    if len(ordered) == 1:
        return heads
    last_imported = dict(first.fields) if first.actor_kind == IMPORT else {}
    imports = {event.id: event.at for event in ordered if event.actor_kind == IMPORT}
    for event in ordered[1:]:
        for field, value in event.fields.items():
            if event.actor_kind == IMPORT:
                # A file repeats every field. Only a value that changed at the source says anything.
                if field in last_imported and last_imported[field] == value:
                    continue
                last_imported[field] = value
            if field not in heads:
                heads[field] = [event]
                continue
            # An import cannot name what it replaces, and anything later outdates it without a conflict.
            replaced = event.replaces.get(field, ())
            time = max([event.at, *(imports.get(one, 0) for one in replaced)]) if imports else event.at
            kept = [e for e in heads[field] if e.id not in replaced and (e.id not in imports or e.at > time)]
            heads[field] = sorted([*kept, event], key=_RECENCY) if kept else [event]
    return heads


def _unredacted(field: str, heads: list[Event]) -> list[Event]:
    """The heads in the running: blanked text, and a redaction's withdrawal, yield to other edits."""
    if len(heads) < 2:
        return heads
    if field == "withdrawn":
        return (
            [e for e in heads if not e.is_redaction and e.fields.get("text") != BLANK]
            or [e for e in heads if e.is_redaction]
            or heads
        )
    return [event for event in heads if event.fields[field] != BLANK] or heads


def _counted(tally: Tally, event: Event) -> Tally:
    events, texts, claimants, submitters, removed_at = tally
    fields = event.fields
    if None in fields.values() and any("/" in field and fields[field] is None for field in fields):
        removed_at = max(removed_at, event.at)
    if isinstance(state := event.fields.get(STATE), dict):
        # Blocking another's claim says nothing about the actor's own.
        if state.get("holder") == event.actor:
            claimants = sorted({*claimants, event.actor})
        elif state.get("holder") is None:
            claimants = [name for name in claimants if name != event.actor]
        if state.get("status") == "closed":
            submitters = ()
        elif state.get("status") == "review" and isinstance(name := state.get("handed_off_by"), str):
            submitters = sorted({*submitters, name})
    return Tally(events + 1, texts + ("text" in event.fields), claimants, submitters, removed_at)


def _winners(heads: dict[str, list[Event]]) -> dict[str, Event]:
    return {field: _winner(field, some) if len(some) > 1 else some[0] for field, some in heads.items()}


def _winner(field: str, heads: list[Event]) -> Event:
    heads = _unredacted(field, heads)
    if field == STATE and len(heads) > 1:
        highest = max(map(fence_of, heads))
        heads = [event for event in heads if fence_of(event) == highest]
    if field == STATE and _status(heads[-1].fields[field]) == "in_progress":
        closes = [event for event in heads if _status(event.fields[field]) == "closed"]
        if closes:
            return closes[-1]
    return heads[-1]


def fence_of(event: Event) -> int:
    """The number of the hub's latest grant that the event's state was written under, or 0."""
    state = event.fields.get(STATE)
    fence = state.get("fence") if isinstance(state, dict) else None
    return fence if type(fence) is int and 0 < fence < _FENCE_RANGE else 0


def _status(state: object) -> object:
    return state.get("status") if isinstance(state, dict) else None


def _agree(field: str, one: object, other: object) -> bool:
    if field == STATE and _status(one) == _status(other) and _status(one) in ("open", "closed"):
        return True
    return one == other


def _values(winners: dict[str, Event]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    lists: dict[str, list[tuple[int, int, str]]] = {}
    for field, event in winners.items():
        value = event.fields[field]
        if "/" not in field:
            values[field] = value
        elif type(value) is list and len(value) == 2 and type(value[0]) is int and type(value[1]) is str:
            lists.setdefault(field.partition("/")[0], []).append((event.clock, value[0], value[1]))
    for name, elements in lists.items():
        values[name] = [element[2] for element in sorted(elements)]
    return values

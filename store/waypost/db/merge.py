"""The merge rules: what one record is, given any set of its events. Pure, and never refuses."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from waypost.db.events import BLANK, FORMAT, IMPORT, Event

# Status, holder, reason and defer time are one value, so that no merge mixes two people's.
STATE = "state"
DELETED = "deleted"
# The commit and the time at which knowledge was last written or confirmed.
ANCHOR = "anchor"
# Bookkeeping, where the later value simply stands and nobody need choose.
_UNCONTESTED = (ANCHOR, "seen", "seen_lapse", "reviewed", "reason")


class Merged(NamedTuple):
    """One record as its events leave it: each field's value, and the event that set it."""

    first: Event
    last: Event
    values: dict[str, Any]  # by field; the elements of a list are gathered under its name
    winners: dict[str, Event]
    heads: dict[str, list[Event]]  # by field, the events that nothing replaced, oldest first
    events: list[Event]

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
    return sorted((event for event in events if event.v <= FORMAT), key=lambda event: event.sort_key)


def merge(events: Iterable[Event]) -> Merged | None:
    """Fold one record's events into its values. None when this version can apply none of them."""
    ordered = applicable(events)
    if not ordered:
        return None
    heads = _heads(ordered)
    winners = {field: _winner(field, candidates) for field, candidates in heads.items()}
    return Merged(ordered[0], ordered[-1], _values(winners), winners, heads, ordered)


def _heads(ordered: list[Event]) -> dict[str, list[Event]]:
    heads: dict[str, list[Event]] = {}
    last_imported: dict[str, Any] = {}
    for event in ordered:
        for field, value in event.fields.items():
            if event.actor_kind == IMPORT:
                # A file repeats every field. Only a value that changed at the source says anything.
                if field in last_imported and last_imported[field] == value:
                    continue
                last_imported[field] = value
            # An import cannot name what it replaces, and anything later outdates it without a conflict.
            replaced = event.replaces.get(field, ())
            earlier = heads.get(field, ())
            heads[field] = [e for e in earlier if e.id not in replaced and e.actor_kind != IMPORT] + [event]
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


def _winner(field: str, heads: list[Event]) -> Event:
    heads = _unredacted(field, heads)
    if field == STATE and _status(heads[-1].fields[field]) == "in_progress":
        closes = [event for event in heads if _status(event.fields[field]) == "closed"]
        if closes:
            return closes[-1]
    return heads[-1]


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
        name, is_element, _ = field.partition("/")
        if not is_element:
            values[field] = value
        elif isinstance(value, list) and [type(part) for part in value] == [int, str]:
            lists.setdefault(name, []).append((event.clock, value[0], value[1]))
    return values | {name: [text for *_, text in sorted(elements)] for name, elements in lists.items()}

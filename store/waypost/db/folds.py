"""Where the merge of a much-edited record stands, so that its next write need not read its history.

A fold names events and holds no text, so a redaction has nothing to find here.
"""

import json
from collections.abc import Iterable
from typing import Any

from waypost.db.events import Event, to_json
from waypost.db.merge import Merged, Tally, settle
from waypost.db.store import Store

# A record with fewer events is merged afresh, so most records never have a fold.
FEWEST_EVENTS = 8
# The part that has all but the removed elements of lists. Those pile up, so each is a part of its own.
_MAIN = ""


def load(store: Store, kind: str, record: str, fields: Iterable[str]) -> Merged | None:
    """The record as last saved, if it was. Of its removed elements, it has only those among `fields`."""
    found = store.sql(
        """SELECT part, value FROM folds
        WHERE record = ? AND kind = ? AND part IN (SELECT value FROM json_each(?))""",
        *(record, kind, to_json([_MAIN, *filter(_is_element, fields)])),
    )
    parts = {part: json.loads(value) for part, value in found}
    if _MAIN not in parts:
        return None
    first, top, tally, heads = parts.pop(_MAIN)
    heads |= parts
    wanted = {first, top, *(one for ids in heads.values() for one in ids)}
    lines = store.sql(
        "SELECT line FROM events WHERE id IN (SELECT value FROM json_each(?))", to_json([*wanted])
    )
    events = {event.id: event for event in (Event.decode(line) for (line,) in lines)}
    if len(events) < len(wanted):
        return None
    by_field = {field: [events[one] for one in ids] for field, ids in heads.items()}
    return settle(events[first], events[top], by_field, Tally(*tally))


def save(store: Store, merged: Merged) -> None:
    """Save what `merged` has. Removed elements that it was loaded without stay as they are."""
    if merged.tally.events < FEWEST_EVENTS:
        return
    key = (merged.first.record, merged.first.kind)
    live: dict[str, list[str]] = {}
    parts: dict[str, Any] = {_MAIN: [merged.first.id, merged.top.id, merged.tally, live]}
    for field, heads in sorted(merged.heads.items()):
        (parts if merged.is_removed(field) else live)[field] = [event.id for event in heads]
    store.sql(
        "DELETE FROM folds WHERE record = ? AND kind = ? AND part IN (SELECT value FROM json_each(?))",
        *(*key, to_json([*filter(_is_element, live)])),
    )
    for part, value in parts.items():
        store.sql(
            "REPLACE INTO folds (record, kind, part, value) VALUES (?, ?, ?, ?)", *key, part, to_json(value)
        )


def drop(store: Store, kind: str, record: str) -> None:
    """Forget the record's fold."""
    store.sql("DELETE FROM folds WHERE record = ? AND kind = ?", record, kind)


def _is_element(field: str) -> bool:
    return "/" in field

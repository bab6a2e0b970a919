"""Writing redactions, and finding the records that repeat what one blanks."""

from typing import Any

from waypost.db import journal, prose, redaction
from waypost.db.call import Call
from waypost.db.events import BLANK, IMPORT, REDACTED, Event
from waypost.db.local import EventRow
from waypost.db.merge import Merged, applicable, merge
from waypost.db.record_row import RecordRow
from waypost.db.tables import RECORD_TABLES
from waypost.hints import Hint
from waypost.util.text import counted

FOLLOW_UP = "redact-edit"
_COPIED_SHARE = 0.8
_LINKS = ("task", "target", "supersedes")
_SHARED = ("labels", "paths", "dirty_files", "edited_files", "edited_after_test")  # many have the same


def write(call: Call, row: RecordRow, *, keep_current: bool) -> list[tuple[str, str]]:
    """Redact every version of the record that is here. Returns the kind and id of each copy elsewhere."""
    events = journal.events_of(call.store, row.kind, row.id)
    merged = merge(events)
    fields = _current_prose(merged) if merged and keep_current else {}
    kept = {(merged.winners[field].id, field) for field in fields} if merged else set()
    blanks = {
        event.id: [
            field
            for field, value in event.fields.items()
            # A blanked text may still be whole in another clone, and carried on there.
            if (event.id, field) not in kept and (prose.is_in(field, value) or value == BLANK)
        ]
        for event in events
    }
    imports = [event for event in applicable(events) if event.actor_kind == IMPORT]
    newest = {field: event.id for event in imports for field in event.fields}
    if at_source := [field for field, event in newest.items() if field in blanks[event]]:
        blanks[IMPORT] = at_source
    if not keep_current and not getattr(row, "withdrawn", True):
        fields["withdrawn"] = True
    copies = _copies(call, row, redaction.redacted_words(events, blanks))
    call.emit(
        type(row),
        row.id,
        "redact",
        fields | {REDACTED: True},
        getattr(row, "task", None) or None,
        blanks=blanks,
    )
    return copies


def removed(call: Call, record: str) -> RecordRow | None:
    """A bare row for a record that was deleted, since its history still holds its text."""
    kinds = call.store.scalars(EventRow.select(EventRow.kind).where(EventRow.record == record).distinct())
    return next((RECORD_TABLES[kind](id=record) for kind in kinds if kind in RECORD_TABLES), None)


def follow_up(call: Call) -> None:
    """Redact the edits that turned out to carry redacted text, and warn of those that may."""
    with call.store.reading():
        is_due = bool(redaction.follow_ups(call.store))
    if is_due:
        with call.writing():
            for (kind, record), places in redaction.follow_ups(call.store).items():
                if kind in RECORD_TABLES:
                    _redact_edits(call, kind, record, places)
    with call.store.reading():
        doubts, cleaned = redaction.doubts(call.store), redaction.trails_cleaned(call.store)
    if cleaned:
        with call.store.writing(durable=False):
            redaction.take_trails_cleaned(call.store)
        call.warn(f"A redaction arrived, and took its text out of {counted(cleaned, 'trail')} here.")
    for kind, record in doubts:
        warning = call.worded(
            f"The {kind} {record} was edited in a clone that may not have heard of its redaction, "
            "so the text may be back.",
            Hint("check it", "history", record),
        )
        if warning not in call.warnings:
            call.warnings.append(warning)


def _redact_edits(call: Call, kind: str, record: str, places: set[redaction.Place]) -> None:
    events = journal.events_of(call.store, kind, record)
    blanks = {event.id: [field for field in event.fields if (event.id, field) in places] for event in events}
    left = merge(
        event._replace(
            fields={**event.fields, **{f: prose.blanked(f, event.fields[f]) for f in blanks[event.id]}}
        )
        for event in events
    )
    fields = (_current_prose(left) if left else {}) | {REDACTED: True}
    allowed, call.allows_secrets = call.allows_secrets, True  # it only repeats what is stored
    call.emit(RECORD_TABLES[kind], record, FOLLOW_UP, fields, events[0].task, blanks=blanks)
    call.allows_secrets = allowed
    call.warn(f"An edit of the {kind} {record} carried text that was redacted, so it is blanked too.")


def _copies(call: Call, row: RecordRow, olds: list[tuple[str, set[str]]]) -> list[tuple[str, str]]:
    """By content, since Waypost copies text in many places and people copy it too."""
    own = {row.id, *(getattr(row, name, None) for name in _LINKS)} - {None, ""}
    found: dict[tuple[str, str], None] = {}
    for event in redaction.other_events(call.store, row.kind, row.id) if olds else ():
        is_near = _is_near(event, row.id, own)
        for field, value in event.fields.items():
            words = prose.words(field, value)
            for name, old in olds if words else ():
                is_telling = name not in _SHARED and (is_near or words == old)
                if prose.carries(words, old, share=_COPIED_SHARE, fewest=1 if is_telling else prose.PHRASE):
                    found[event.kind, event.record] = None
    return list(found)


def _is_near(event: Event, record: str, own: set[Any]) -> bool:
    """Whether the event is on the same task as the record, or one of the two refers to the other."""
    named = (event.record, event.task, *(event.fields.get(name) for name in _LINKS))
    return any(isinstance(one, str) and one in own for one in named) or record in str(event.fields.get("why"))


def _current_prose(merged: Merged) -> dict[str, Any]:
    """The text in force. A redaction that keeps it says it again, since 0.1.0 blanks all that is earlier."""
    current = {field: event.fields[field] for field, event in merged.winners.items()}
    return {
        field: _renumbered(merged, field, value)
        for field, value in current.items()
        if prose.is_in(field, value)
    }


def _renumbered(merged: Merged, field: str, value: Any) -> Any:
    """A place in a list counts only within one event, and elements from several now share this one."""
    name, is_element, _ = field.partition("/")
    match value, merged.values.get(name):
        case [int(), str(text)], list(whole) if is_element and text in whole:
            return [whole.index(text), text]
    return value

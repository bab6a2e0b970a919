"""Redaction: an event that blanks the text that it names, and edits that carry that text on.

What is blanked follows from the events alone, in whatever order they arrive. What only a comparison of
texts can show is noted here, for a follow-up redaction or for the person.
"""

import json
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from waypost.db import location, prose, search_index
from waypost.db.events import IMPORT, REDACTED, Event, derived_id, to_json
from waypost.db.record_row import RecordRow
from waypost.db.store import Store

Place = tuple[str, str]  # an event's id and one of its fields

_PURGE_DUE = "purge_due"
_FOLLOW_UPS = "redaction.follow_ups"  # [kind, record, event, field] for each text that one must name
_DOUBTS = "redaction.doubts"  # the same, for each text that a person should look at
_SETTLED = "redaction.settled"  # and for each that was compared or looked at
_TRAILS_CLEANED = "redaction.trails_cleaned"
_READER_PATIENCE_MS = 1000
_SPARE = "redactions.jsonl"
# These put back a value that need not be the current one.
_REVIVING = ("undo", "resolve")


def marked(store: Store, table: type[RecordRow], draft: Event) -> Event:
    """A local event with what a redaction made elsewhere must know of it. It reads no history."""
    new = {field: value for field, value in draft.fields.items() if prose.is_in(field, value)}
    if not new:
        return draft
    draft = draft._replace(after=store.local_value(_heard(draft)))
    row: RecordRow | None = store.get(table, draft.record)
    if row is None:
        return draft._replace(carries={})
    current = {name: getattr(row, name) for name in (*row.prose, *new) if hasattr(row, name) and name != "id"}
    if hasattr(row, "reason"):
        current["state"] = {"reason": row.reason}
    olds = {name: prose.words(name, value) for name, value in current.items()}
    carries: dict[str, bool | None] = {}
    for field, value in new.items():
        words = prose.words(field, value)
        if (
            value == current.get(field)
            or prose.carries(words, olds.get(field, set()))
            or (
                "/" in field
                and isinstance(value, list)
                and value[-1] in getattr(row, field.split("/")[0], ())
            )
        ):
            carries[field] = True
        elif draft.action in _REVIVING or any(words & old for old in olds.values()):
            carries[field] = None
    return draft._replace(carries=carries)


def enforce(store: Store, events: list[Event]) -> list[Event]:
    """One record's events, with what its redactions reach blanked here and in the journal."""
    redactions = [event for event in events if event.is_redaction]
    if not redactions:
        return events
    heard = sorted(event.id for event in redactions)
    is_new = bool(set(heard) - set(store.local_value(_heard(redactions[0]), [])))
    store.set_local_value(_heard(redactions[0]), heard)
    ordered = sorted(events, key=lambda event: event.sort_key)
    reaches = [_Reach(redaction, ordered) for redaction in redactions]
    gone = set().union(*(reach.places for reach in reaches))
    _note_findings(store, ordered, reaches, gone)
    _clean_trails(store, events, gone, is_new=is_new)
    return [_blank_in_journal(store, event, gone) for event in events]


def _clean_trails(store: Store, events: list[Event], gone: set[Place], *, is_new: bool) -> None:
    """Before the journal is blanked, since afterwards nothing knows the text to look for."""
    from waypost.db import trail_redaction

    texts = [
        (field, value)
        for event in events
        for field, value in event.fields.items()
        if (event.id, field) in gone and prose.is_in(field, value)
    ]
    task = events[0].record if is_new and events[0].kind == "task" else None
    if cleaned := trail_redaction.clean(store.folder, texts, task):
        store.set_local_value(_TRAILS_CLEANED, trails_cleaned(store) + cleaned)


def trails_cleaned(store: Store) -> int:
    """How many trails redactions have changed or removed, that nobody has been told of."""
    return int(store.local_value(_TRAILS_CLEANED, 0))


def take_trails_cleaned(store: Store) -> int:
    """The same count, inside a write, for a caller who will tell of it."""
    if cleaned := trails_cleaned(store):
        store.set_local_value(_TRAILS_CLEANED, 0)
    return cleaned


class _Reach:
    """The texts that one redaction blanks, and those written in ignorance of it that it leaves."""

    def __init__(self, redaction: Event, ordered: list[Event]) -> None:
        self.redaction = redaction
        self._ordered = ordered
        if isinstance(redaction.blanks, dict):
            self._seen = {event: _names(fields) for event, fields in redaction.blanks.items()}
            fields = {field for named in self._seen.values() for field in named}
        else:  # from 0.1.0, which meant every earlier event
            self._seen = {one.id: [*one.fields] for one in ordered if one.sort_key < redaction.sort_key}
            fields = set()
        self.named = {
            (event, field) for event, named in self._seen.items() if event != IMPORT for field in named
        }
        self.places = set(self.named)
        self.doubtful: set[Place] = set()
        self._unaware = [
            event
            for event in ordered
            if event.id not in self._seen
            and event is not redaction
            and redaction.id not in _names(event.after)
        ]
        for event in self._unaware:
            for field in event.fields:
                if event.actor_kind != IMPORT:
                    self._follow(event, field)
                elif field in self._seen.get(
                    IMPORT, ()
                ):  # a source repeats every field, and hears of nothing
                    self.places.add((event.id, field))
                elif field in fields:  # as a snapshot, an older one is outdated and so loses only history
                    is_older = event.sort_key < redaction.sort_key
                    (self.places if is_older else self.doubtful).add((event.id, field))

    def _follow(self, event: Event, field: str) -> None:
        sources = {(source, field) for source in event.replaces.get(field, ())}
        is_marked = isinstance(event.carries, dict)
        carries = event.carries.get(field, False) if is_marked else None
        if carries is True and sources and sources <= self.places:
            self.places.add((event.id, field))
        elif carries is not False and (
            sources & self.places or sources & self.doubtful or (is_marked and carries is None)
        ):
            self.doubtful.add((event.id, field))

    def compared(self) -> dict[Place, bool | None]:
        """Whether each text that it leaves carries the old text. Empty once that has been blanked."""
        olds = redacted_words(self._ordered, self._seen)
        found: dict[Place, bool | None] = {}
        for event in self._unaware if olds else ():
            # An unmarked event may be a rewrite made afterwards, which may well resemble the old text.
            share = 0.99 if event.carries is None else 0.5
            for field, value in event.fields.items():
                words, name = prose.words(field, value), field.partition("/")[0]
                verdicts = {
                    prose.carries(words, old, share=share, fewest=1 if name == source else prose.PHRASE)
                    for source, old in olds
                }
                found[event.id, field] = True in verdicts or (None if None in verdicts else False)
        return found


def redacted_words(events: Iterable[Event], blanks: Mapping[str, list[str]]) -> list[tuple[str, set[str]]]:
    """The field and words of each text that `blanks` names, less the words of the texts that it keeps."""
    going, kept = set(), set()
    for event in events:
        for field, value in event.fields.items() if event.id in blanks else ():
            if field in blanks[event.id]:
                going.add((field.partition("/")[0], frozenset(prose.words(field, value))))
            else:
                kept |= prose.words(field, value)
    return [(name, left) for name, words in going if (left := set(words) - kept)]


def _note_findings(store: Store, ordered: list[Event], reaches: list[_Reach], gone: set[Place]) -> None:
    key = ordered[0].kind, ordered[0].record
    live = {
        (one.id, field) for one in ordered for field in one.fields if prose.is_in(field, one.fields[field])
    }
    named = set().union(*(reach.named for reach in reaches))
    # A clone on 0.1.0 reads no marks, so what they blank is named in a follow-up too.
    due = _noted(store, _FOLLOW_UPS, key) | (gone & live)
    doubts, settled = _noted(store, _DOUBTS, key), _noted(store, _SETTLED, key)
    for reach in reaches:
        compared = reach.compared()
        due |= {place for place, carries in compared.items() if carries}
        if reach.named <= live:  # with part of the old text gone, a comparison clears nothing
            settled |= {place for place, carries in compared.items() if carries is False} & reach.doubtful
        doubts |= reach.doubtful | {place for place, carries in compared.items() if carries is None}
    # A person who redacted later, and kept a text, has looked at it.
    reviewed = {
        event
        for reach in reaches
        if reach.redaction.action == "redact"
        for event in _names(reach.redaction.blanks)
    }
    doubts = {place for place in doubts & live if place[0] not in reviewed}
    _note(store, _FOLLOW_UPS, key, due - named)
    _note(store, _DOUBTS, key, doubts - gone - settled)
    _note(store, _SETTLED, key, settled)


def follow_ups(store: Store) -> dict[tuple[str, str], set[Place]]:
    """By kind and record, the texts that were found to carry redacted text and that no redaction names."""
    keys = {(kind, record) for kind, record, *_ in store.local_value(_FOLLOW_UPS, [])}
    return {key: _noted(store, _FOLLOW_UPS, key) for key in sorted(keys)}


def doubts(store: Store) -> list[tuple[str, str]]:
    """The kind and id of each record with an edit that may or may not carry its redacted text."""
    return sorted({(kind, record) for kind, record, *_ in store.local_value(_DOUBTS, [])})


def dismiss(store: Store, kind: str, record: str) -> None:
    """Note that a person has looked at the record's doubtful edits."""
    key = kind, record
    _note(store, _SETTLED, key, _noted(store, _SETTLED, key) | _noted(store, _DOUBTS, key))
    _note(store, _DOUBTS, key, set())
    store.mark_changed()


def _noted(store: Store, name: str, key: tuple[str, str]) -> set[Place]:
    return {(event, field) for *own, event, field in store.local_value(name, []) if tuple(own) == key}


def _note(store: Store, name: str, key: tuple[str, str], places: set[Place]) -> None:
    if places != _noted(store, name, key):
        others = [entry for entry in store.local_value(name, []) if tuple(entry[:2]) != key]
        store.set_local_value(name, others + [[*key, *place] for place in sorted(places)])


def _heard(event: Event) -> str:
    """The name of the local value that lists the redactions of the event's record."""
    return f"redaction.heard {event.kind} {event.record}"


def _names(value: Any) -> list[str]:
    """The strings in a list from another clone, which may have any shape."""
    return [one for one in value if isinstance(one, str)] if isinstance(value, list | dict) else []


def lines(store: Store) -> list[str]:
    """The line of every redaction. It reads no index, which may be damaged."""
    found = store.sql(f"""SELECT line FROM events NOT INDEXED WHERE instr(line, '"{REDACTED}"')""")
    return [line for (line,) in found if _is_redaction(line)]


def spare_lines(folder: str) -> list[str]:
    """The redactions as the last purge copied them, which outlast a database that no longer reads."""
    with suppress(FileNotFoundError), open(os.path.join(folder, _SPARE), "rb") as file:
        return [text for line in file if _is_redaction(text := line.decode(errors="replace").rstrip("\n"))]
    return []


def _write_spare(store: Store) -> None:
    path = os.path.join(store.folder, _SPARE)
    with open(path + ".new", "wb") as file:
        file.writelines(f"{line}\n".encode() for line in lines(store))
        file.flush()
        os.fsync(file.fileno())
    os.replace(path + ".new", path)


def other_events(store: Store, kind: str, record: str) -> Iterable[Event]:
    """Every event but those of this record, oldest first."""
    found = store.sql(
        "SELECT line FROM events WHERE NOT (record = ? AND kind = ?) ORDER BY seq", record, kind
    )
    return (Event.decode(line) for (line,) in found)


def _is_redaction(line: str) -> bool:
    try:
        return Event.decode(line).is_redaction
    except (ValueError, KeyError, TypeError, AttributeError):
        return False


def draft_prefix(record: str) -> str:
    """The start of the file names of a record's drafts. An id that is no safe name is hashed."""
    return record if record.replace("-", "").isalnum() and len(record) < 40 else derived_id(record)


def is_purge_due(store: Store) -> bool:
    """Whether redacted text may still lie in the file's free pages, index or log."""
    return bool(store.local_value(_PURGE_DUE))


def purge_if_due(store: Store) -> bool:
    """Clear blanked text out of the index, free pages and the WAL. False if a reader keeps the WAL in use."""
    with store.reading():
        if not is_purge_due(store):
            return True
    with store.explaining_failures(), store.lock():
        _write_spare(store)
        _drop_drafts(store, store.local_value(_PURGE_DUE))
        search_index.compact(store)
        store.sql("VACUUM")
        is_busy = not _empty_log(store)
        if not is_busy:
            store.set_local_value(_PURGE_DUE, [])
    return not is_busy


def _empty_log(store: Store) -> bool:
    # Writers queue behind this, so it must give up on a slow reader long before they give up on it.
    with store.with_pragmas(busy_timeout=_READER_PATIENCE_MS):
        return not store.sql("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]


def _blank_in_journal(store: Store, event: Event, gone: set[Place]) -> Event:
    fields = {
        field: prose.blanked(field, value) if (event.id, field) in gone else value
        for field, value in event.fields.items()
    }
    if fields != event.fields:
        (line,) = store.sql("SELECT line FROM events WHERE id = ?", event.id).fetchone()
        store.sql(
            "UPDATE events SET line = ? WHERE id = ?",
            to_json(json.loads(line) | {"fields": fields}),
            event.id,
        )
        store.set_local_value(_PURGE_DUE, sorted({*store.local_value(_PURGE_DUE, []), event.record}))
    return event._replace(fields=fields)


def _drop_drafts(store: Store, records: list[str]) -> None:
    folder = os.path.join(store.folder, location.DRAFTS)
    prefixes = set(map(draft_prefix, records))
    for name in os.listdir(folder) if os.path.isdir(folder) else ():
        if name.rpartition("-")[0] in prefixes:
            os.remove(os.path.join(folder, name))

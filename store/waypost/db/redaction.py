"""Redaction: an event that blanks the text of its record's earlier events, in whatever order they arrive."""

import json
import os
from collections.abc import Mapping
from typing import Any

from waypost.db import location, search_index
from waypost.db.events import Event, derived_id, to_json
from waypost.db.store import Store

REDACTED = "redacted"
BLANK = "[redacted]"

# These hold the record's place among others and no prose. Every other string goes, in unknown fields too.
_STRUCTURE = frozenset(
    """anchor author branch claim commit handed_off_by holder machine parent reserved_for source status
    supersedes target target_kind task tasks to type worktree""".split()  # noqa: SIM905
)
_PURGE_DUE = "purge_due"
_DEEPEST = 4
_READER_PATIENCE_MS = 1000


def enforce(store: Store, events: list[Event]) -> list[Event]:
    """One record's events, with those before its last redaction blanked here and in the journal."""
    last = max((event.sort_key for event in events if event.fields.get(REDACTED) is True), default=None)
    if last is None:
        return events
    return [_blank_in_journal(store, event) if event.sort_key < last else event for event in events]


def has_prose(field: str, value: object) -> bool:
    """Whether a redaction would blank anything in this value."""
    return bool(_blanked({field: value})[field] != value)


def events(store: Store) -> list[tuple[str, str, str]]:
    """The kind, record and line of every redaction."""
    return store.sql(
        f"""SELECT kind, record, line FROM events
        WHERE instr(line, '"{REDACTED}"')
        AND iif(json_valid(line), json_type(line, '$.fields.{REDACTED}'), '') = 'true'"""
    ).fetchall()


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


def _blank_in_journal(store: Store, event: Event) -> Event:
    fields = _blanked(event.fields)
    if fields != event.fields:
        (line,) = store.sql("SELECT line FROM events WHERE id = ?", event.id).fetchone()
        store.sql(
            "UPDATE events SET line = ? WHERE id = ?",
            to_json(json.loads(line) | {"fields": fields}),
            event.id,
        )
        store.set_local_value(_PURGE_DUE, sorted({*store.local_value(_PURGE_DUE, []), event.record}))
    return event._replace(fields=fields)


def _blanked(fields: Mapping[str, Any], depth: int = 0) -> dict[str, Any]:
    def blank(field: str, value: Any) -> Any:
        name, is_element, _ = field.partition("/")
        if name in _STRUCTURE and (isinstance(value, str) or name in ("anchor", "tasks")):
            return value
        if name == "state" and isinstance(value, dict) and depth < _DEEPEST:
            return _blanked(value, depth + 1)
        if isinstance(value, list | dict):
            return None if is_element else type(value)()
        return BLANK if isinstance(value, str) and value else value

    return {field: blank(field, value) for field, value in fields.items()}


def _drop_drafts(store: Store, records: list[str]) -> None:
    folder = os.path.join(store.folder, location.DRAFTS)
    prefixes = set(map(draft_prefix, records))
    for name in os.listdir(folder) if os.path.isdir(folder) else ():
        if name.rpartition("-")[0] in prefixes:
            os.remove(os.path.join(folder, name))

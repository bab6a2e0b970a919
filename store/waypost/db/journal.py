"""The one write path: events go into the journal, and the records they name are merged afresh.

Local commands, imports and rebuilds all end in `_apply`, so the tables depend on the set of events
and on nothing else.
"""

import time
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import TypeVar

from waypost import limits
from waypost.db import clocks, commit_index, folds, holds, posts, redaction, search_index
from waypost.db.events import MARK, Event
from waypost.db.merge import Merged, advance, fence_of, merge
from waypost.db.projection import project
from waypost.db.store import Store
from waypost.db.tables import RECORD_TABLES

Item = TypeVar("Item")
Progress = Callable[[int], None]

_SLICE_SECONDS = 0.1
_STEP = 50


def events_of(store: Store, kind: str, record: str) -> list[Event]:
    """All of a record's events, in no particular order."""
    lines = store.sql("SELECT line FROM events WHERE record = ? AND kind = ?", record, kind)
    return [Event.decode(line) for (line,) in lines]


def merged_record(store: Store, kind: str, record: str) -> Merged | None:
    """What the record's events come to, or None if none of them applies."""
    return merge(events_of(store, kind, record))


def last_seq(store: Store) -> int:
    """The arrival number of the newest event here, or 0."""
    return int(store.sql("SELECT coalesce(max(seq), 0) FROM events").fetchone()[0])


def append(store: Store, draft: Event) -> Event:
    """Write a local event, after all that its record has had here and replacing what it has seen."""
    # A redaction changes earlier events, so it needs them all.
    folded = None if draft.is_redaction else folds.load(store, draft.kind, draft.record, draft.fields)
    earlier = [folded.top] if folded else events_of(store, draft.kind, draft.record)
    before = folded or merge(earlier)
    heads = before.heads if before else {}
    replaces = {field: [head.id for head in heads[field]] for field in draft.fields if field in heads}
    for mark in () if folded else (seen for seen in earlier if MARK in seen.fields):
        for field in mark.fields.keys() & draft.fields.keys():  # to 0.1.0 a mark is an edit like any other
            replaces.setdefault(field, []).append(mark.id)
    event = draft._replace(
        clock=clocks.next_clock(store, draft, max((seen.clock for seen in earlier), default=-1)),
        replaces=replaces,
    )
    _insert(store, event, limits.event(event.encode()))
    clocks.note(store, [event])
    commit_index.note(store, [event])
    merged: Merged | None
    if folded:
        merged = advance(folded, event)
        folds.save(store, merged)
    else:
        merged = _merge_whole(store, [*earlier, event])
    _apply(store, {(event.kind, event.record): merged}, [event], is_local=True)
    return event


def receive(store: Store, lines: Iterable[str], progress: Progress | None = None) -> list[Event]:
    """Take validated lines from elsewhere, in any order. Returns the events that were new.

    It commits about ten times a second, so other writers get their turn and a repeat resumes.
    """
    added: list[Event] = []

    def take(step: list[str]) -> None:
        new = [event for line in step if _insert(store, event := Event.decode(line), line)]
        _remerge(store, {(event.kind, event.record) for event in new}, new)
        added.extend(new)

    with store.in_bulk():
        _in_slices(store, lines, take, progress)
    return added


def all_records(store: Store) -> list[tuple[str, str]]:
    """The kind and id of everything that the journal or a table knows of.

    In order of arrival, which the search index must keep to know its newest entries.
    """
    sources = [f"SELECT kind, record FROM {table}" for table in ("conflicts", "anchors", "search_entries")]
    sources += [f"SELECT '{kind}', id FROM {table._meta.table_name}" for kind, table in RECORD_TABLES.items()]
    with store.reading():
        arrived = dict.fromkeys(store.sql("SELECT kind, record FROM events ORDER BY seq"))
        return list(arrived | dict.fromkeys(store.sql(" UNION ALL ".join(sources))))


def rebuild(
    store: Store, progress: Progress | None = None, *, reindexing: Container[tuple[str, str]] = ()
) -> None:
    """Make every table match the journal, record by record, while the store stays in use."""

    def remake(step: list[tuple[str, str]]) -> None:
        for key in step:
            if key in reindexing:
                search_index.distrust(store, *key)
        _remerge(store, step)

    with store.in_bulk():
        _in_slices(store, all_records(store), remake, progress)


def _insert(store: Store, event: Event, line: str) -> bool:
    inserted = store.sql(
        "INSERT OR IGNORE INTO events (id, kind, record, task, actor, line) VALUES (?, ?, ?, ?, ?, ?)",
        *(event.id, event.kind, event.record, event.task, event.actor, line),
    )
    return inserted.rowcount == 1


def _remerge(store: Store, records: Iterable[tuple[str, str]], new: Sequence[Event] = ()) -> None:
    histories = {key: events_of(store, *key) for key in records}
    clocks.note(store, new or chain.from_iterable(histories.values()))
    commit_index.note(store, new or chain.from_iterable(histories.values()))
    _apply(store, {key: _merge_whole(store, events) for key, events in histories.items()}, new)
    for event in filter(fence_of, new):
        posts.post_overruled(store, histories[event.kind, event.record], event)


def _merge_whole(store: Store, events: list[Event]) -> Merged | None:
    merged = merge(redaction.enforce(store, events))
    if len(events) >= folds.FEWEST_EVENTS:
        folds.drop(store, events[0].kind, events[0].record)
        # A fold knows nothing of marks or of events in a later format, whose clocks the next write must pass.
        if merged and merged.tally.events == len(events):
            folds.save(store, merged)
    return merged


def _apply(
    store: Store,
    records: dict[tuple[str, str], Merged | None],
    new: Sequence[Event],
    *,
    is_local: bool = False,
) -> None:
    holders = posts.holders(store, new)
    unsettled: set[str] = set()
    for (kind, record), merged in records.items():
        unsettled |= project(store, kind, record, merged)
        store.mark_changed()
    shifted = holds.refresh(store, unsettled)
    if new:
        posts.post(store, new, holders, shifted, is_local=is_local)


def _in_slices(
    store: Store, items: Iterable[Item], work: Callable[[list[Item]], None], progress: Progress | None
) -> None:
    remaining: Iterator[Item] = iter(items)
    done = 0
    step = list(islice(remaining, _STEP))
    while step:
        with store.writing():
            deadline = time.monotonic() + _SLICE_SECONDS
            while step and time.monotonic() < deadline:
                work(step)
                done += len(step)
                step = list(islice(remaining, _STEP))
        if progress:
            progress(done)
        if step:
            time.sleep(0.002)  # flock does not hand over: without a pause we would win it straight back

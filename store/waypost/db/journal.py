"""The one write path: events go into the journal, and the records they name are merged afresh.

Local commands, imports and rebuilds all end in `_apply`, so the tables depend on the set of events
and on nothing else.
"""

import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import TypeVar

from waypost import limits
from waypost.db import clocks, commit_index, folds, holds, posts, redaction
from waypost.db.events import MARK, Event, to_json
from waypost.db.merge import Merged, advance, fence_of, merge
from waypost.db.projection import project
from waypost.db.store import Store
from waypost.db.tables import RECORD_TABLES

Item = TypeVar("Item")
Key = tuple[str, str]  # a record's kind and id
Progress = Callable[[int], None]

_SLICE_SECONDS = 0.35  # how long a long job keeps the write lock at a time
# A step is what is merged and written together: so many events or records, or so many characters.
_STEP = 500
_STEP_SIZE = 1_000_000
_STEPS_AHEAD = 8


class Step:
    """Some lines that were received together."""

    def __init__(self, new: list[Event], last: int, known: list[int]) -> None:
        self.new = new
        self.known = known  # the places in the journal of those that it had already
        self._last = last

    def spans(self) -> list[tuple[int, int]]:
        """The first and last place of the new events, if there are any."""
        return [(self._last - len(self.new) + 1, self._last)] if self.new else []


def events_of(store: Store, kind: str, record: str) -> list[Event]:
    """All of a record's events, in no particular order."""
    lines = store.sql("SELECT line FROM events WHERE record = ? AND kind = ?", record, kind)
    return [Event.decode(line) for (line,) in lines]


def histories(store: Store, records: Iterable[Key]) -> dict[Key, list[Event]]:
    """All the events of each of these records."""
    found: dict[Key, list[Event]] = {key: [] for key in records}
    query = "SELECT kind, record, line FROM events WHERE record IN ()"
    for kind, record, line in store.sql_among(query, {record for _, record in found}):
        if (history := found.get((kind, record))) is not None:
            history.append(Event.decode(line))
    return found


def merged_record(store: Store, kind: str, record: str) -> Merged | None:
    """What the record's events come to, or None if none of them applies."""
    return merge(events_of(store, kind, record))


def last_seq(store: Store) -> int:
    """The arrival number of the newest event here, or 0."""
    return int(store.sql("SELECT coalesce(max(seq), 0) FROM events").fetchone()[0])


def count_records(store: Store, spans: Sequence[tuple[int, int]]) -> dict[str, int]:
    """By kind, how many records have an event between the first and last place of any of the spans."""
    found = store.sql(
        """SELECT kind, count(DISTINCT record) FROM json_each(?) AS span CROSS JOIN events
        ON seq BETWEEN json_extract(span.value, '$[0]') AND json_extract(span.value, '$[1]')
        GROUP BY kind ORDER BY kind""",
        to_json(spans),
    )
    return dict(found)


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
    _insert(store, [(event, limits.event(event.encode()))])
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


def receive(
    store: Store,
    lines: Iterable[str],
    progress: Progress | None = None,
    on_step: Callable[[Step], None] | None = None,
) -> int:
    """Take validated lines from elsewhere, in any order. Returns how many were new.

    It commits several times a second, so other writers get their turn and a repeat resumes. `on_step`
    hears of the lines a few hundred at a time, inside the transaction that has written them.
    """
    count = 0

    def take(step: list[str]) -> None:
        nonlocal count
        offered = [(Event.decode(line), line) for line in step]
        ids = [event.id for event, _ in offered]
        known = dict(store.sql_among("SELECT id, seq FROM events WHERE id IN ()", ids))
        seen = set(known)
        arrivals = []
        for arrival in offered:
            if arrival[0].id not in seen:
                seen.add(arrival[0].id)
                arrivals.append(arrival)
        new = [event for event, _ in arrivals]
        records = histories(store, [(event.kind, event.record) for event in new])
        for event in new:
            records[event.kind, event.record].append(event)
        _insert(store, arrivals)
        _remerge(store, records, new)
        count += len(new)
        if on_step:
            on_step(Step(new, last_seq(store), [*known.values()]))

    with store.in_bulk():
        _in_slices(store, in_steps(lines, len), take, progress)
    return count


def all_records(store: Store) -> Iterator[list[Key]]:
    """The kind and id of everything that the journal or a table knows of, a step at a time.

    In order of arrival, which the search index must keep to know its newest entries.
    """
    sources = [f"SELECT kind, record FROM {table}" for table in ("conflicts", "anchors", "search_entries")]
    sources += [f"SELECT '{kind}', id FROM {table._meta.table_name}" for kind, table in RECORD_TABLES.items()]
    own_events = "SELECT 1 FROM events WHERE record = one.record AND kind = one.kind"
    with store.reading():
        last = last_seq(store)
        strays = store.sql(
            f"SELECT DISTINCT * FROM ({' UNION ALL '.join(sources)}) AS one WHERE NOT EXISTS ({own_events})"
        ).fetchall()
    yield from in_steps(strays, len)
    for start in range(0, last, _STEP):
        with store.reading():
            firsts = store.sql(
                f"""SELECT kind, record, length(line) FROM events AS one
                WHERE seq > ? AND seq <= ? AND NOT EXISTS ({own_events} AND seq < one.seq) ORDER BY seq""",
                *(start, start + _STEP),
            ).fetchall()
        for step in in_steps(firsts, lambda first: first[2]):
            yield [first[:2] for first in step]


def rebuild(store: Store, progress: Progress | None = None) -> None:
    """Make every table match the journal, a few hundred records at a time, while the store stays in use."""
    with store.in_bulk():
        _in_slices(store, all_records(store), lambda step: _remerge(store, histories(store, step)), progress)


def in_steps(items: Iterable[Item], size: Callable[[Item], int]) -> Iterator[list[Item]]:
    """The items in lists that are long enough to work on together, and short enough to hold in memory."""
    step: list[Item] = []
    room = _STEP_SIZE
    for item in items:
        step.append(item)
        room -= size(item)
        if room <= 0 or len(step) >= _STEP:
            yield step
            step, room = [], _STEP_SIZE
    if step:
        yield step


def _insert(store: Store, arrivals: Collection[tuple[Event, str]]) -> None:
    store.sql_each(
        "INSERT OR IGNORE INTO events (id, kind, record, task, actor, line) VALUES (?, ?, ?, ?, ?, ?)",
        [(event.id, event.kind, event.record, event.task, event.actor, line) for event, line in arrivals],
    )


def _remerge(store: Store, records: dict[Key, list[Event]], new: Sequence[Event] = ()) -> None:
    clocks.note(store, new or chain.from_iterable(records.values()))
    commit_index.note(store, new or chain.from_iterable(records.values()))
    _apply(store, {key: _merge_whole(store, events) for key, events in records.items()}, new)
    for event in filter(fence_of, new):
        posts.post_overruled(store, records[event.kind, event.record], event)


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
    records: dict[Key, Merged | None],
    new: Sequence[Event],
    *,
    is_local: bool = False,
) -> None:
    if not records:
        return
    holders = posts.holders(store, new)
    shifted = holds.refresh(store, project(store, records))
    store.mark_changed()
    if new:
        posts.post(store, new, holders, shifted, is_local=is_local)


def _in_slices(
    store: Store, steps: Iterator[list[Item]], work: Callable[[list[Item]], None], progress: Progress | None
) -> None:
    done = 0
    # Steps are fetched while the lock is free, since their source may be slow.
    waiting = list(islice(steps, _STEPS_AHEAD))
    while waiting:
        with store.writing():
            deadline = time.monotonic() + _SLICE_SECONDS
            while waiting and time.monotonic() < deadline:
                work(step := waiting.pop(0))
                done += len(step)
        if progress:
            progress(done)
        waiting += islice(steps, _STEPS_AHEAD - len(waiting))
        if waiting:
            time.sleep(0.002)  # flock does not hand over: without a pause we would win it straight back

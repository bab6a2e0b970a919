"""Taking an import back, and bringing its records in again.

An imported event has a derived id, so it cannot be written twice. A mark on its record sets it aside
instead, and a later mark lets it count again. `merge.standing` reads the marks.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

from waypost import limits
from waypost.db import journal
from waypost.db.call import Call
from waypost.db.events import IMPORT, MARK, SET_ASIDE, UNDO_IMPORT, Event, random_id
from waypost.db.journal import Key
from waypost.db.local import EventRow
from waypost.db.merge import DELETED, merge, set_aside, standing, substantial
from waypost.db.rows import among
from waypost.db.store import Store
from waypost.db.tables import DecisionRow, LinkRow, MemoryRow, ProposalRow, TaskRow

Brought = dict[Key, list[Event]]  # imported events, by their record

_RUNS = "imports"
_RUNS_KEPT = 50
_PAGE = 500  # events or records that are read at once
_RESCUE = "rescue-"  # and the batch of the undo that missed some work
# The fields by which a record rests on another.
_REFERENCES = ("parent", "target", "supersedes")


class Run(NamedTuple):
    """An import that was made in this store, and has not been undone."""

    id: str
    source: str
    actor: str
    at: int
    after: int  # where the journal stood before it
    is_merge: bool  # of Waypost's own export
    until: int = 0  # and after it, once it has finished


def runs(store: Store) -> list[Run]:
    """The imports that can be asked about, oldest first."""
    return [Run(*one) for one in store.local_value(_RUNS, [])]


def begin(call: Call, source: str, *, is_merge: bool) -> Run:
    """Note an import before it writes, so that a killed one can be undone. Its repeat is the same run."""
    store = call.store
    with store.writing():
        earlier = runs(store)
        if earlier and earlier[-1].source == source and not earlier[-1].until:
            run = earlier.pop()
        else:
            run = Run(call.batch, source, call.caller.name, call.now, journal.last_seq(store), is_merge)
        store.set_local_value(_RUNS, [*earlier, run])
        for old in earlier[: 1 - _RUNS_KEPT]:
            forget(store, old)
    return run


def note(store: Store, run: Run, step: journal.Step) -> None:
    """Count the step's new events to the run, in the transaction that wrote them."""
    for first, last in step.spans():
        spans = _spans(store, run)
        start = spans.pop()[0] if spans and spans[-1][1] == first - 1 else first
        store.set_local_value(_spans_key(run), [*spans, (start, last)])


def finish(store: Store, run: Run) -> None:
    """Note that all of the run is written."""
    with store.writing():
        until = journal.last_seq(store)
        noted = [one._replace(until=until) if one.id == run.id else one for one in runs(store)]
        store.set_local_value(_RUNS, noted)


def forget(store: Store, run: Run) -> None:
    """Drop the run, inside a write."""
    store.set_local_value(_RUNS, [one for one in runs(store) if one.id != run.id])
    store.set_local_value(_spans_key(run), None)


def _spans_key(run: Run) -> str:
    return f"import {run.id} spans"


def _spans(store: Store, run: Run) -> list[Sequence[int]]:
    """The first and last place of each stretch of the journal that the run wrote."""
    return store.local_value(_spans_key(run)) or []


class _Import:
    """The events that a run brought, or let count again. They are read as needed, since there may be many."""

    def __init__(self, store: Store, run: Run) -> None:
        self._store = store
        self._spans = _spans(store, run)
        self._firsts = [first for first, _ in self._spans]

    def pages(self, *, links: bool | None = None) -> Iterator[Brought]:
        """All of its records, or only or all but the links, each once."""
        seen_as = EventRow.select(EventRow.kind, EventRow.record)
        if links is not None:
            seen_as = seen_as.where(EventRow.kind == LinkRow.kind if links else EventRow.kind != LinkRow.kind)
        for first, last in self._spans:
            for start in range(first, last + 1, _PAGE):
                within = EventRow.seq.between(start, min(start + _PAGE - 1, last))
                keys = set(self._store.tuples(seen_as.where(within)))
                found = self._of({record for _, record in keys}, since=start)
                yield {key: events for key, events in found.items() if key in keys}

    def about(self, names: Collection[str]) -> Brought:
        """Its records that have one of these ids, belong to such a task, or supersede such a decision."""
        return self._of(_belonging(self._store, names))

    def _of(self, records: Collection[str], since: int = 0) -> Brought:
        """Its events of these records, unless it wrote to one before the place `since`."""
        query = EventRow.select(EventRow.seq, EventRow.line).where(among(EventRow.record, records))
        histories: dict[Key, list[tuple[int, Event]]] = defaultdict(list)
        for seq, line in self._store.tuples(query):
            event = Event.decode(line)
            histories[event.kind, event.record].append((seq, event))
        found = {}
        for key, history in histories.items():
            written = {event.id: event for seq, event in history if self._wrote(seq)}
            if not written or min(seq for seq, event in history if event.id in written) < since:
                continue
            again = {field for one in written.values() if MARK in one.fields for field in one.fields}
            # A clearing from the Inbox outlasts an undo.
            own = [
                event
                for _, event in history
                if (event.id in written or SET_ASIDE + event.id in again)
                and MARK not in event.fields
                and event.action != "seen"
            ]
            if own:
                found[key] = own
        return found

    def _wrote(self, seq: int) -> bool:
        place = bisect_right(self._firsts, seq)
        return place > 0 and seq <= self._spans[place - 1][1]


def kept_from(call: Call, run: Run) -> set[Key]:
    """The run's records that an undo must leave, because work or a later import rests on them."""
    store = call.store
    own = _Import(store, run)
    kept: set[Key] = set()
    for page in own.pages():
        _add_needed(kept, own.about, _worked_on(store, {record for _, record in page}, run.after))
    for later in runs(store):
        for page in _Import(store, later).pages() if later.after > run.after else ():
            ours = {event.id for events in own.about([key[1] for key in page]).values() for event in events}
            theirs = (event for events in page.values() for event in events if event.id not in ours)
            _add_needed(kept, own.about, _named_by(theirs))
    return kept


def taking_back(call: Call, run: Run, kept: Collection[Key]) -> Iterator[Event]:
    """The marks that undo the run, but for the `kept` records. Call it in a read."""
    own = _Import(call.store, run)
    # Links go last, so that an agent at work meanwhile is not offered a task whose links have gone.
    for page in chain(own.pages(links=False), own.pages(links=True)):
        for key, history in journal.histories(call.store, [key for key in page if key not in kept]).items():
            if counting := {event.id for event in page[key]} - set_aside(history):
                yield mark(call, history, dict.fromkeys(sorted(counting), True))


class Rescue:
    """Bringing back what one clone took back while another was working on it."""

    def __init__(self, call: Call) -> None:
        self._call = call
        self._wanted: dict[str, set[str]] = defaultdict(set)  # by an undo's batch, what was worked on

    def look_at(self, arrived: Sequence[Event]) -> None:
        """Note what these events say, once they are in the store."""
        store = self._call.store
        names = _named_by(event for event in arrived if event.actor_kind != IMPORT)
        for batch, touched in (_taken_back(store, among(EventRow.record, names)) if names else {}).items():
            self._wanted[batch] |= _worked_on(store, {key[1] for key in touched}, 0, of_their_own=False)

    def marks(self) -> list[Event]:
        """The marks to write, once everything has arrived."""
        return [one for batch in sorted(self._wanted) for one in self._marks_against(batch)]

    def _marks_against(self, batch: str) -> Iterator[Event]:
        store = self._call.store
        # An undo can arrive in parts, so a record that came back earlier may need some of these.
        earlier = _by_record(_events(store, EventRow.line.contains(_RESCUE + batch)))
        # What looked like work may have been undone by a later arrival.
        wanted = _worked_on(store, self._wanted[batch], 0, of_their_own=False)
        gone: Brought = {}

        def about(names: Collection[str]) -> Brought:
            records = _belonging(store, names)
            gone.update(found := _taken_back(store, among(EventRow.record, records)).get(batch, {}))
            back = journal.histories(store, [key for key in earlier if key[1] in records])
            return {key: [e for e in back[key] if e.actor_kind == IMPORT] for key in back} | found

        needed: set[Key] = set()
        _add_needed(needed, about, wanted | {record for _, record in earlier})
        for key in sorted(needed & gone.keys()):
            rescue = mark(self._call, journal.events_of(store, *key), {one.id: False for one in gone[key]})
            yield rescue._replace(batch=_RESCUE + batch)


def mark(call: Call, history: Sequence[Event], verdicts: Mapping[str, bool]) -> Event:
    """The event that sets these imported events of one record aside (True), or lets them count (False)."""
    top = max(history, key=lambda event: event.sort_key)
    is_undo = any(verdicts.values())
    draft = Event(
        clock=max(call.now * 1000, top.clock + 1),
        id=random_id(),
        batch=UNDO_IMPORT * is_undo + call.batch,
        at=call.now,
        origin=call.machine,
        actor=call.caller.name,
        actor_kind=call.caller.kind,
        kind=top.kind,
        record=top.record,
        action="undo-import" if is_undo else "redo-import",
        task=top.task,
        fields={MARK: True} | {SET_ASIDE + event_id: said for event_id, said in verdicts.items()},
        replaces={},
    )
    fields, replaces = _spelled_out(history, draft)
    event = draft._replace(fields={**fields, **draft.fields}, replaces=replaces)
    limits.event(event.encode())
    return event


def _spelled_out(history: Sequence[Event], draft: Event) -> tuple[dict[str, Any], dict[str, list[str]]]:
    """The same change as an ordinary edit, for clones on 0.1.0, which know no marks."""
    wanted = merge([*history, draft])
    unaware = merge(
        event._replace(fields={name: value for name, value in event.fields.items() if name != MARK})
        for event in history
    )
    heads = unaware.heads if unaware else {}
    fields: dict[str, Any] = {}
    if wanted is None:
        # A deleted memory would keep its key from ever being used again.
        fields["withdrawn" if draft.kind == MemoryRow.kind else DELETED] = True
    elif unaware:
        is_redacted = any(event.is_redaction for event in history)
        for name, winner in unaware.winners.items():
            value = wanted.winners[name].fields[name] if name in wanted.winners else None
            is_stale = value != winner.fields[name] and not name.startswith(SET_ASIDE)
            if is_stale and (not is_redacted or name in (DELETED, "withdrawn")):
                fields[name] = value
    return fields, {name: [head.id for head in heads[name]] for name in fields if name in heads}


def _taken_back(store: Store, where: Any) -> dict[str, dict[Key, list[Event]]]:
    """By the batch of their last undo, the records with no imported event left, and what that set aside."""
    marked = EventRow.select(EventRow.record).where(where, EventRow.line.contains(MARK))
    found: dict[str, dict[Key, list[Event]]] = defaultdict(dict)
    for key, history in _by_record(_events(store, EventRow.record.in_(marked))).items():
        undos = [event for event in history if event.batch.startswith(UNDO_IMPORT)]
        if undos and not any(event.actor_kind == IMPORT for event in substantial(standing(history))):
            last = max(undos, key=lambda event: event.sort_key)
            named = set_aside([last])
            found[last.batch][key] = [e for e in history if e.id in named and e.actor_kind == IMPORT]
    return found


def _worked_on(store: Store, names: Collection[str], after: int, *, of_their_own: bool = True) -> set[str]:
    """Those of the records that were changed or built on after this place in the journal.

    A link or a memory that was written whole needs no import, and counts only with `of_their_own`.
    """
    resting = (
        LinkRow.select(LinkRow.id).where(among(LinkRow.target, names))
        | TaskRow.select(TaskRow.id).where(among(TaskRow.parent, names))
        | DecisionRow.select(DecisionRow.id).where(among(DecisionRow.supersedes, names))
        | ProposalRow.select(ProposalRow.id).where(among(ProposalRow.target, names))
    )
    about = among(EventRow.record, names) | among(EventRow.task, names) | EventRow.record.in_(resting)
    found: set[str | None] = set()
    for event in substantial([*_events(store, about & (EventRow.seq > after))]):
        if event.actor_kind != IMPORT:
            is_whole = (event.kind == MemoryRow.kind and "text" in event.fields) or "source" in event.fields
            found |= {event.task, *_rests_on(event), event.record if of_their_own or not is_whole else None}
    return {name for name in names if name in found}


def _add_needed(needed: set[Key], about: Callable[[Collection[str]], Brought], names: set[str]) -> None:
    """Add these records, with what they would be wrong without: notes, links, parents, blockers, successors.

    `about` gives the candidates for some names.
    """
    asked, pending = set(names), [*names]
    while pending:
        some, pending[-_PAGE:] = set(pending[-_PAGE:]), []
        for key, events in about(some).items():
            owners = (name for e in events for name in (e.record, e.task, e.fields.get("supersedes")))
            if key in needed or not any(isinstance(name, str) and name in some for name in owners):
                continue
            needed.add(key)
            resting = (e for e in events if e.kind == TaskRow.kind or e.fields.get("type") == "blocks")
            further = {key[1], *(name for event in resting for name in _rests_on(event))} - asked
            asked |= further
            pending += further


def _belonging(store: Store, names: Collection[str]) -> set[str]:
    """These ids, and those of the records that are on such a task or may supersede such a decision."""
    found = {*names, *store.scalars(EventRow.select(EventRow.record).where(among(EventRow.task, names)))}
    if store.exists(
        EventRow.select().where(among(EventRow.record, names), EventRow.kind == DecisionRow.kind)
    ):
        superseding = (EventRow.kind == DecisionRow.kind) & EventRow.line.contains('"supersedes"')
        found.update(event.record for event in _events(store, superseding) if {*_rests_on(event)} & {*names})
    return found


def _named_by(events: Iterable[Event]) -> set[str]:
    return {name for event in events for name in (event.record, event.task, *_rests_on(event)) if name}


def _rests_on(event: Event) -> list[str]:
    return [name for field in _REFERENCES if isinstance(name := event.fields.get(field), str)]


def _events(store: Store, where: Any) -> Iterator[Event]:
    return map(Event.decode, store.scalars(EventRow.select(EventRow.line).where(where)))


def _by_record(events: Iterable[Event]) -> dict[Key, list[Event]]:
    grouped = defaultdict(list)
    for event in events:
        grouped[event.kind, event.record].append(event)
    return grouped

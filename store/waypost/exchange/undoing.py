"""Taking an import back, and bringing its records in again.

An imported event has a derived id, so it cannot be written twice. A mark on its record sets it aside
instead, and a later mark lets it count again. `merge.standing` reads the marks.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from waypost import limits
from waypost.db import journal
from waypost.db.call import Call
from waypost.db.events import IMPORT, MARK, SET_ASIDE, UNDO_IMPORT, Event, random_id
from waypost.db.local import EventRow
from waypost.db.merge import DELETED, merge, set_aside, standing, substantial
from waypost.db.rows import among
from waypost.db.store import Store
from waypost.db.tables import DecisionRow, LinkRow, MemoryRow, ProposalRow, TaskRow

Key = tuple[str, str]  # a record's kind and id

_RUNS = "imports"
_RUNS_KEPT = 50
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


def begin(call: Call, source: str, events: Sequence[Event], *, is_merge: bool) -> Run:
    """Note an import before it writes, so that a killed one can be undone. Its repeat is the same run."""
    store = call.store
    with store.writing():
        earlier = runs(store)
        if earlier and earlier[-1].source == source and not earlier[-1].until:
            run = earlier.pop()
        else:
            run = Run(call.batch, source, call.caller.name, call.now, journal.last_seq(store), is_merge)
        if not is_merge:
            ids = store.local_value(_events_key(run)) or []
            store.set_local_value(_events_key(run), [*ids, *(event.id for event in events)])
        store.set_local_value(_RUNS, [*earlier, run])
        for old in earlier[: 1 - _RUNS_KEPT]:
            forget(store, old)
    return run


def finish(store: Store, run: Run) -> None:
    """Note that all of the run is written."""
    with store.writing():
        until = journal.last_seq(store)
        noted = [one._replace(until=until) if one.id == run.id else one for one in runs(store)]
        store.set_local_value(_RUNS, noted)


def forget(store: Store, run: Run) -> None:
    """Drop the run, inside a write."""
    store.set_local_value(_RUNS, [one for one in runs(store) if one.id != run.id])
    store.set_local_value(_events_key(run), None)


def _events_key(run: Run) -> str:
    return f"import {run.id}"


def taking_back(call: Call, run: Run) -> tuple[list[Event], list[Key]]:
    """The marks that undo the run, and the records that stay because work rests on them."""
    store = call.store
    own = _by_record(_events(store, among(EventRow.id, store.local_value(_events_key(run)) or [])))
    ids = {event.id for events in own.values() for event in events}
    later_imports = {
        name
        for later in runs(store)
        if later.after > run.after
        for event in _events(store, among(EventRow.id, store.local_value(_events_key(later)) or []))
        for name in (event.record, event.task, *_rests_on(event))
        if name and event.id not in ids
    }
    kept = _needed(own, _worked_on(store, {record for _, record in own}, run.after) | later_imports)
    marks = []
    for key in own.keys() - kept:
        history = journal.events_of(store, *key)
        if counting := {event.id for event in own[key]} - set_aside(history):
            marks.append(mark(call, history, dict.fromkeys(sorted(counting), True)))
    # Links go last, so that an agent at work meanwhile is not offered a task whose links have gone.
    return sorted(marks, key=lambda one: (one.kind == LinkRow.kind, one.record)), sorted(kept)


def rescuing(call: Call, arrived: Sequence[Event]) -> list[Event]:
    """The marks that bring back what one clone took back while another was working on it."""
    store = call.store
    names = {
        name
        for event in arrived
        if event.actor_kind != IMPORT
        for name in (event.record, event.task, *_rests_on(event))
        if name
    }
    marks = []
    for batch, touched in (_taken_back(store, among(EventRow.record, names)) if names else {}).items():
        wanted = _worked_on(store, {record for _, record in touched}, 0, of_their_own=False)
        # An undo can arrive in parts, so a record that came back earlier may need some of these.
        earlier = _by_record(_events(store, EventRow.line.contains(_RESCUE + batch)))
        if not (wanted or earlier):
            continue
        gone = _taken_back(store, EventRow.line.contains(batch)).get(batch, {})
        back = {key: [e for e in journal.events_of(store, *key) if e.actor_kind == IMPORT] for key in earlier}
        for key in sorted(_needed(back | gone, wanted | {record for _, record in back}) & gone.keys()):
            rescue = mark(call, journal.events_of(store, *key), {event.id: False for event in gone[key]})
            marks.append(rescue._replace(batch=_RESCUE + batch))
    return marks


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


def _needed(brought: Mapping[Key, list[Event]], names: set[str]) -> set[Key]:
    """These records, with what they would be wrong without: notes, links, parents, blockers, successors."""
    belonging: dict[str | None, set[Key]] = defaultdict(set)
    for key, events in brought.items():
        for event in events:
            for name in (event.record, event.task, event.fields.get("supersedes")):
                belonging[name if isinstance(name, str) else None].add(key)
    kept: set[Key] = set()
    pending = [*names]
    while pending:
        for key in belonging.pop(pending.pop(), set()) - kept:
            kept.add(key)
            pending.append(key[1])
            for event in brought[key]:
                if event.kind == TaskRow.kind or event.fields.get("type") == "blocks":
                    pending += _rests_on(event)
    return kept


def _rests_on(event: Event) -> list[str]:
    return [name for field in _REFERENCES if isinstance(name := event.fields.get(field), str)]


def _events(store: Store, where: Any) -> Iterator[Event]:
    return map(Event.decode, store.scalars(EventRow.select(EventRow.line).where(where)))


def _by_record(events: Iterable[Event]) -> dict[Key, list[Event]]:
    grouped = defaultdict(list)
    for event in events:
        grouped[event.kind, event.record].append(event)
    return grouped

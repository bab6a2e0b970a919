"""Setting a source's snapshots of one record against the events that the store already has."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from waypost.db.events import IMPORT, Event, imported
from waypost.db.merge import DELETED, merge
from waypost.db.store import Store
from waypost.db.tables import LinkRow, MemoryRow, NoteRow, TaskRow
from waypost.util.times import SECOND


def additions(known: Sequence[Event], snapshots: Sequence[Event]) -> list[Event]:
    """The events that the store lacks, each once."""
    if not known and len(snapshots) == 1:
        return list(snapshots)
    known_ids = {event.id for event in known}
    same_source = [e for e in known if e.actor_kind == IMPORT and e.origin == snapshots[0].origin]
    wanted = (*snapshots, *_clearings([*same_source, *snapshots]))
    return list({event.id: event for event in wanted if event.id not in known_ids}.values())


def restates(known: Sequence[Event], snapshot: Event) -> bool:
    """Whether the source already said just this, and only the time of its file has moved on."""
    earlier = [e for e in known if e.origin == snapshot.origin and e.clock <= snapshot.clock]
    return bool(earlier) and max(earlier, key=lambda event: event[:2]).fields == snapshot.fields


def is_own_export(store: Store, known: Sequence[Event], snapshot: Event) -> bool:
    """Whether it only repeats work done here. An export says less, so a claim would lose its lease to it."""
    if snapshot.kind == NoteRow.kind and not known:
        same = store.select(NoteRow, "task = ? AND text = ?", snapshot.task, snapshot.fields.get("text"))
        return any(
            note.author_kind != IMPORT
            and (note.author, note.created_at // SECOND) == (snapshot.actor, snapshot.at // SECOND)
            for note in same
        )
    made_here = [event for event in known if event.actor_kind != IMPORT]
    if not made_here or is_deletion(snapshot):
        return False
    if snapshot.kind == MemoryRow.kind and max(known, key=lambda event: event[:2]).actor_kind != IMPORT:
        merged = merge(list(known))
        return merged is not None and snapshot.fields.items() <= merged.values.items()
    is_dated = snapshot.kind in (TaskRow.kind, LinkRow.kind)
    return is_dated and any(event.at == snapshot.at for event in made_here)


def is_deletion(event: Event) -> bool:
    return event.fields.get(DELETED) is True


def would_bury_newer_work(store: Store, snapshot: Event) -> bool:
    """A deletion is a field of its own, so the merge alone would let it beat any later work on the task."""
    if not is_deletion(snapshot):
        return False
    lines = store.sql("SELECT line FROM events WHERE task = ?", snapshot.record)
    history = [Event.decode(line) for (line,) in lines]
    if any(event.id == snapshot.id for event in history):
        return False
    return any(event.actor_kind != IMPORT and event.clock > snapshot.clock for event in history)


def _clearings(events: Sequence[Event]) -> Iterator[Event]:
    """A snapshot leaves out what is empty, so a label that one has and the next lacks needs an event.

    They are derived from every snapshot so far, which makes the order of imports irrelevant.
    """
    moments: dict[int, list[Event]] = {}
    for event in sorted(events, key=lambda event: event[:2]):
        if any(value is not None for value in event.fields.values()):
            moments.setdefault(event.at, []).append(event)
    stated: set[str] = set()
    for earlier, later in pairwise(moments.values()):
        stated.update(field for event in earlier for field in event.fields)
        if any(map(is_deletion, later)):
            continue
        gone = stated.difference(*(event.fields for event in later))
        stated -= gone
        if gone:
            cause = later[0]
            fields = dict.fromkeys(sorted(gone))
            clearing = imported(
                cause.kind,
                cause.record,
                fields,
                at=cause.at,
                actor=cause.actor,
                source=cause.origin,
                task=cause.task,
            )
            # Just before the snapshot, so that another of the same time which has the field keeps it.
            yield clearing._replace(clock=cause.clock - 1)

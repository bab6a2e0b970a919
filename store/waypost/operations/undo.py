"""Undo: new events that put back what the caller's last action changed. Again, it goes further back."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from waypost.db import journal
from waypost.db.call import Call, reading, writing
from waypost.db.events import IMPORT, MARK, TEXT_AUTHOR, UNDO, Event, element_changes
from waypost.db.local import EventRow
from waypost.db.merge import DELETED, STATE, Merged, applicable, fence_of, merge, set_aside, standing
from waypost.db.tables import RECORD_TABLES, DecisionRow, LinkRow, NoteRow, TaskRow
from waypost.errors import NotFound, Refused
from waypost.exchange import undoing
from waypost.records import Change
from waypost.util.frozen import Frozen
from waypost.views import history
from waypost.work import agents, comments, cycles, redactions, task_records

_FOR_GOOD = {"redact": "A redaction is for good.", "land": "Use `git revert` to take a merge back."}


class Undoing(Frozen):
    undone: tuple[Change, ...]


class LastAction(Frozen):
    """`at` is in milliseconds, and `batch` tells it from any other action."""

    at: int
    batch: str


@reading
def last_action(call: Call) -> LastAction:
    """What `undo` would take back."""
    if run := _last_import(call):
        return LastAction(at=run.at, batch=run.id)
    last = _last_batch(call)[-1]
    return LastAction(at=last.at, batch=last.batch)


def undo(call: Call) -> Undoing:
    """Take back the caller's last action on this machine that has not been undone."""
    with call.store.reading():
        run, before = _last_import(call), None
    if run is None:
        return _undo_batch(call)
    from waypost.operations import imports

    undone = (imports.take_back(call, run),)
    with call.store.reading(), suppress(NotFound):
        before = _last_batch(call)[-1].batch
    # An answer about a status brings in the records that waited for it, and the two are one action.
    return Undoing(undone=(*_undo_batch(call).undone, *undone) if before == run.id else undone)


def _last_import(call: Call) -> undoing.Run | None:
    """The caller's last import, unless they have done something since."""
    run = next((one for one in reversed(undoing.runs(call.store)) if one.actor == call.caller.name), None)
    if run:
        with suppress(NotFound):
            last = EventRow.select(EventRow.seq).where(EventRow.id == _last_batch(call)[-1].id)
            if call.store.scalars(last)[0] > (run.until or run.after):
                return None
    return run


@writing
def _undo_batch(call: Call) -> Undoing:
    batch = _last_batch(call)
    by_record: dict[tuple[str, str], list[Event]] = defaultdict(list)
    for event in batch:
        by_record[event.kind, event.record].append(event)
    inverses = [(events[-1], _inverse(call, events)) for events in by_record.values()]
    call.allows_secrets = True  # it only puts back what was there
    call.batch = UNDO + batch[0].batch
    for event, fields in reversed(inverses):
        _restore(call, event, fields)
    for event in batch:
        comments.take_back(call, event)
    cycles.record_cycles(call, {event.task for event in batch if event.task})
    return Undoing(undone=tuple(history.change(event) for event in batch))


def _last_batch(call: Call) -> list[Event]:
    query = (
        EventRow.select(EventRow.line).where(EventRow.actor == call.caller.name).order_by(EventRow.seq.desc())
    )
    mine = call.store.tuples(query)
    taken_back: set[str] = set()
    batch: list[Event] = []
    for (line,) in mine:
        event = Event.decode(line)
        if event.actor_kind == IMPORT or event.origin != call.machine or event.actor_kind != call.caller.kind:
            continue
        if event.action == redactions.FOLLOW_UP or MARK in event.fields:  # Waypost's own doing
            continue
        if batch and event.batch != batch[0].batch:
            break
        if event.batch.startswith(UNDO):
            taken_back.add(event.batch.removeprefix(UNDO))
        elif event.batch not in taken_back:
            batch.append(event)
    mine.close()
    if not batch:
        raise NotFound(f"{call.caller.name} has done nothing here that could be undone.")
    return batch[::-1]


def _inverse(call: Call, own: list[Event]) -> dict[str, Any]:
    first = own[0]
    if first.action in _FOR_GOOD or first.kind not in RECORD_TABLES:
        raise Refused(f"Your last action cannot be undone. {_FOR_GOOD.get(first.action, 'Upgrade Waypost.')}")
    task_records.require_removable(call, first.kind)
    events = standing(applicable(journal.events_of(call.store, first.kind, first.record)))
    before = merge(event for event in events if event.sort_key < first.sort_key)
    written = {field for event in own for field in event.fields} - {TEXT_AUTHOR}
    since = _in_force([event for event in events if event.sort_key > own[-1].sort_key])
    for later in since:
        if written & set(later.fields) or (before is None and later.action != "seen"):
            _refuse(first, later)
    # A state that lost to the hub's grant can have the later clock.
    for earlier in events if STATE in written else ():
        if (
            earlier.sort_key < first.sort_key
            and fence_of(earlier) > fence_of(own[-1])
            and _stands(events, earlier)
        ):
            _refuse(first, earlier)
    if before is not None:
        # A list that nobody has touched since goes back whole, or its elements would lose their order.
        whole = _lists_in(written) - _lists_in(field for later in since for field in later.fields)
        now = merge(events)
        fields: dict[str, Any] = {}
        for name in sorted(whole):
            fields |= element_changes(name, _elements(now, name), _elements(before, name))
        if "text" in written and "text" in before.winners:
            fields[TEXT_AUTHOR] = before.winners["text"].text_author
        return fields | {
            field: before.winners[field].fields[field] if field in before.winners else None
            for field in written
            if not _lists_in([field]) & whole
        }
    _require_unused(call, first)
    return {"withdrawn": True} if hasattr(RECORD_TABLES[first.kind], "withdrawn") else {DELETED: True}


def _stands(events: list[Event], state: Event) -> bool:
    merged = merge(events)
    return merged is not None and merged.winners[STATE].id == state.id


def _lists_in(fields: Iterable[str]) -> set[str]:
    return {field.partition("/")[0] for field in fields if "/" in field}


def _elements(merged: Merged | None, name: str) -> list[str]:
    found = merged.values.get(name) if merged else None
    return [one for one in found if isinstance(one, str)] if isinstance(found, list) else []


def _in_force(events: list[Event]) -> list[Event]:
    """Without those that were undone, and their undoing."""
    undone = {event.batch.removeprefix(UNDO) for event in events if event.batch.startswith(UNDO)}
    return [event for event in events if event.batch.removeprefix(UNDO) not in undone]


def _require_unused(call: Call, created: Event) -> None:
    """A record that others have built on since cannot simply go."""
    record, lines = created.record, EventRow.select(EventRow.line)
    built_on = (
        LinkRow.select(LinkRow.id).where(LinkRow.target == record)
        | TaskRow.select(TaskRow.id).where(TaskRow.parent == record)
        | NoteRow.select(NoteRow.id).where(NoteRow.task == created.task, NoteRow.target == record)
        | DecisionRow.select(DecisionRow.id).where(DecisionRow.supersedes == record, ~DecisionRow.withdrawn)
    )
    found = call.store.tuples(
        lines.where(EventRow.task == record) + lines.where(EventRow.record.in_(built_on))
    )
    events = [Event.decode(line) for (line,) in found]
    undone = set_aside(events) | {event.id for event in events if MARK in event.fields}
    for later in _in_force(events):
        if later.batch != created.batch and later.action != "seen" and later.id not in undone:
            _refuse(created, later)


def _refuse(own: Event, later: Event) -> None:
    raise Refused(
        f"Cannot undo that you {history.change(own).summary}. "
        f"Since then {later.actor} {history.change(later).summary}. Change it by hand."
    )


def _restore(call: Call, event: Event, fields: dict[str, Any]) -> None:
    table = RECORD_TABLES[event.kind]
    if table is LinkRow and not fields.get(DELETED):
        source, link_type, target = _ends(call, event)
        if link_type == "blocks":
            cycles.refuse_blocker(call, source, target)
    call.emit(table, event.record, "undo", fields, event.task)
    if table is not TaskRow:
        return
    if isinstance(parent := fields.get("parent"), str):
        cycles.refuse_parent(call, event.record, parent)
    if STATE in fields or DELETED in fields:
        agents.end_lease(call, event.record)
    agents.lease_restored(call, event.record, fields.get(STATE))


def _ends(call: Call, event: Event) -> tuple[str, str, str]:
    merged = journal.merged_record(call.store, event.kind, event.record)
    values = merged.values if merged else {}
    return values.get("source", ""), values.get("type", ""), values.get("target", "")

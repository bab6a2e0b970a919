"""A plan's run, read from the events of its steps."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import groupby
from typing import Any

from peewee import fn

from waypost.db import rows
from waypost.db.call import Call
from waypost.db.events import IMPORT, Event
from waypost.db.local import EventRow
from waypost.db.merge import STATE
from waypost.db.prepared import prepared
from waypost.db.tables import TaskRow
from waypost.results.plans import TimelineEntry, TimelineKind
from waypost.util.text import one_line
from waypost.util.times import to_datetime
from waypost.work import frontier, lookup

_QUOTED = 200
_events_of = prepared(
    lambda steps: EventRow.select(EventRow.line).where(
        rows.among(EventRow.task, steps),
        fn.instr(EventRow.line, f'"{STATE}":') | EventRow.kind.in_(("checkpoint", "verification")),
    )
)
_OUTCOMES = {
    "handoff": "handed off",
    "submit": "submitted",
    "take": "taken over",
    "reassign": "reassigned",
    "defer": "deferred",
    "undo": "undone",
}


def entries(call: Call, steps: Sequence[str]) -> tuple[TimelineEntry, ...]:
    """Who held each step and what befell it, oldest first."""
    events = [Event.decode(line) for line in call.store.scalars(_events_of(steps))]
    events.sort(key=lambda event: (event.task, event.clock, event.id))
    lapsed: list[TaskRow] = call.store.rows(frontier.lapsed_rows(call))
    lapses = {step: claim.expires_at for step, claim in lookup.claims_on(call, lapsed).items()}
    found = [
        entry
        for step, own in groupby(events, lambda event: event.task or "")
        for entry in _of_step(step, list(own), lapses.get(step))
    ]
    # Within one command, a send-back is told before the claim that it gives back.
    batches = {event.batch: event.clock for event in events}
    order = {event.id: batches[event.batch] for event in events}
    return tuple(sorted(found, key=lambda entry: (entry.at, order[entry.id], entry.kind == "held")))


def updated(
    call: Call, before: Sequence[TimelineEntry], changed: Collection[str], gone: Collection[str]
) -> tuple[TimelineEntry, ...]:
    """The timeline, with the entries of the changed steps read again."""
    kept = (entry for entry in before if entry.step not in changed and entry.step not in gone)
    places = {entry.id: place for place, entry in enumerate(before)}
    found = (*kept, *entries(call, [*changed]))
    return tuple(sorted(found, key=lambda entry: (entry.at, places.get(entry.id, len(before)))))


def _of_step(step: str, events: Sequence[Event], lapse: datetime | None) -> Iterator[TimelineEntry]:
    held: TimelineEntry | None = None
    was_closed = False
    for event in events:
        state = event.fields.get(STATE)
        if event.kind != "task" or not isinstance(state, dict):
            yield from _incident(step, event)
            continue
        holder, is_closed = state.get("holder"), state.get("status") == "closed"
        at = _when(event, state)
        if held and (holder != held.actor or event.action == "claim"):
            outcome = "lapsed" if event.action == "claim" else _OUTCOMES.get(event.action, "released")
            yield _ended(held, at, "closed" if is_closed else outcome)
            held = None
        elif is_closed != was_closed:
            said = "approved" if event.action == "approve" else _quoted(state.get("reason"))
            # An import does not say who closed it.
            actor = "" if event.actor_kind == IMPORT else event.actor
            kind: TimelineKind = "closed" if is_closed else "reopened"
            yield TimelineEntry(id=event.id, kind=kind, step=step, actor=actor, at=at, text=said)
        if isinstance(holder, str) and not held:
            held = TimelineEntry(id=event.id, kind="held", step=step, actor=holder, at=at)
        was_closed = is_closed
    if held:
        yield _ended(held, lapse, "lapsed") if lapse else held


def _incident(step: str, event: Event) -> Iterator[TimelineEntry]:
    fields = event.fields
    kind: TimelineKind
    match event.kind, event.action:
        case "checkpoint", "handoff":
            to = f"to {_quoted(fields['to'])}, " if fields.get("to") else ""
            kind, text = "handoff", f"{to}next: {_quoted(fields.get('next'))}"
        case "checkpoint", "rejection":
            kind, text = "sent_back", _quoted(fields.get("next"))
        case "verification", "verify" if fields.get("exit_code"):
            how = f"exit {_quoted(fields['exit_code'])}{', reported' if fields.get('reported') else ''}"
            kind, text = "failed", f"{_quoted(fields.get('command'))} ({how})"
        case _:
            return
    yield TimelineEntry(
        id=event.id, kind=kind, step=step, actor=event.actor, at=to_datetime(event.at), text=text
    )


def _when(event: Event, state: Mapping[str, Any]) -> datetime:
    since = state.get("since")
    return to_datetime(since if event.actor_kind == IMPORT and isinstance(since, int) and since else event.at)


def _ended(held: TimelineEntry, until: datetime, outcome: str) -> TimelineEntry:
    return replace(held, until=max(until, held.at), text=outcome)


def _quoted(value: object) -> str:
    return one_line(str(value or "")[: _QUOTED * 4], _QUOTED)

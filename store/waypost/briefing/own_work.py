"""The part of a briefing that lets its reader pick a task up where it was left."""

from collections.abc import Iterator
from datetime import datetime

from waypost.briefing.budget import Entry, Need
from waypost.db.call import Call
from waypost.db.events import Event
from waypost.db.merge import STATE
from waypost.db.tables import TaskRow
from waypost.knowledge import documents
from waypost.records import Checkpoint, Task
from waypost.render import tasks
from waypost.render.layout import field, joined, lines
from waypost.util.text import one_line
from waypost.util.times import age, to_datetime
from waypost.views import sentences
from waypost.work import checkpoints, discussion, frontier, relations, verifications

_SHORT = 400
_CHANGES = 8
_LINKS = 8
_LINK_LABELS = {
    "parent": "Part of",
    "discovered": "Discovered",
    "discovered-from": "Discovered from",
    "blocks": "Blocks",
}


def entries(call: Call, task: Task, now: datetime) -> Iterator[Entry]:
    top = Entry(f"- {tasks.line(task, now)}", Need.VITAL, task.id)
    yield top
    point = checkpoints.current(call, task.id)
    parts = (
        *_standing(call, task, now),
        *(checkpoint(point, now) if point else ()),
        *_attempts(call, task, point),
        *_asked_for(task),
        *_reading(call, task),
        *(
            Entry(text, Need.RESUMING if place < 3 else Need.SPARE, short=text.partition("\n")[0])
            for place, text in enumerate(_verified(call, task, now))
        ),
        *_plan(call, task),
        *(
            _prose(f"Asked, and {one.answered_by} answered", f"{one.text} {one.answer}", Need.RESUMING)
            for one in discussion.questions_on(call, task.id)
            if one.answer
        ),
        *_changes(call, task, now),
        *_links(call, task),
    )
    for part in parts:
        if part.text:
            part.under = top
            yield part


def checkpoint(point: Checkpoint, now: datetime) -> Iterator[Entry]:
    yield Entry(
        field(f"Next ({point.type} by {point.author}, {age(point.created_at, now)} ago)", point.next),
        Need.VITAL,
    )
    for label, text in (("Done", point.done), ("Tried", point.tried), ("Unsure", point.unsure)):
        yield _prose(label, text, Need.RESUMING)
    yield _prose("Left on", tasks.checkout(point.branch, point.commit, point.worktree), Need.RESUMING)
    yield _prose("Uncommitted then", ", ".join(point.dirty_files), Need.RESUMING)


def _standing(call: Call, task: Task, now: datetime) -> Iterator[Entry]:
    claim, me = task.claim, call.caller.name
    holds = frontier.holds(call, task)
    if holds:
        yield Entry(field("Stop", f"it {'; it '.join(holds)}"), Need.VITAL)
    elif task.ready and not (claim and claim.holder == me):
        whose = f"{claim.holder}'s claim has lapsed" if claim else "It is free"
        yield Entry(f"  {whose}. To take it: waypost claim {task.id}", Need.VITAL)
    elif claim and claim.holder != me:
        seen = f", last seen {age(claim.last_seen, now)} ago" if claim.last_seen else ""
        advice = (
            f"{claim.holder} holds it{seen}. Only if you replace that session: waypost claim {task.id} --take"
        )
        yield Entry(f"  {advice}", Need.VITAL)
    for warning in frontier.unmerged_blockers(call, task.id):
        yield Entry(f"  {warning}", Need.RESUMING)


def _attempts(call: Call, task: Task, point: Checkpoint | None) -> Iterator[Entry]:
    for earlier in () if task.status == "closed" else checkpoints.attempts(call, task.id):
        if not point or earlier.id != point.id:
            yield _prose(f"Tried before by {earlier.author}", earlier.tried, Need.RESUMING)


def _asked_for(task: Task) -> Iterator[Entry]:
    yield _prose("Prompt", task.prompt, Need.RESUMING)
    if task.acceptance:
        yield Entry(lines("  Acceptance:", *(f"  {line}" for line in tasks.criteria(task))), Need.RESUMING)
    # A long description must not crowd out the decisions: `show` has the rest.
    description = task.description[: _SHORT * 4] + " …" * (len(task.description) > _SHORT * 4)
    yield _prose("Description", description, Need.BINDING)
    yield _prose("Paths", ", ".join(task.paths), Need.BINDING)


def _reading(call: Call, task: Task) -> Iterator[Entry]:
    for one in documents.on(call, task.id):
        where = f"the file {one.file}" if one.file else f"waypost doc show {one.id}"
        stale = " It may be stale." * one.stale
        yield Entry(
            field("Read first", f"{one_line(one.title, 120)} ({one.type}): {where}.{stale}"), Need.RESUMING
        )


def _verified(call: Call, task: Task, now: datetime) -> list[str]:
    return tasks.verifications(verifications.on(call, task.id), now)


def _plan(call: Call, task: Task) -> Iterator[Entry]:
    """What the whole is for, and how the steps before this one ended."""
    parent = call.store.get(TaskRow, task.parent) if task.parent else None
    if parent and parent.type == "epic":
        yield Entry(
            field("The plan's objective", one_line(parent.description[: _SHORT * 4], _SHORT * 2)),
            Need.BINDING,
        )
    blockers = "SELECT target FROM links WHERE source = ? AND type = 'blocks'"
    for before in call.store.select(
        TaskRow, f"id IN ({blockers}) AND status = 'closed' ORDER BY since DESC LIMIT 3", task.id
    ):
        ended = joined(
            one_line(before.title, 120), one_line((before.reason or "")[: _SHORT * 2], _SHORT), by=": "
        )
        yield Entry(field("Follows", f"{before.id}  {ended}"), Need.BINDING)


def _changes(call: Call, task: Task, now: datetime) -> Iterator[Entry]:
    """Notes, and what was changed since the first claim. Decisions and checkpoints have their own places."""
    found = call.store.sql(
        """SELECT line FROM events WHERE task = ? AND kind IN ('task', 'note', 'link')
        ORDER BY seq DESC LIMIT 200""",
        task.id,
    )
    events = sorted((Event.decode(line) for (line,) in found), key=lambda event: event[:2])
    began = next((event for event in events if _is_claim(event)), None)
    changes = [
        e
        for e in events
        if e.kind == "note" or (began and e.clock > began.clock and e.action not in ("handoff", "check"))
    ]
    for place, event in enumerate(changes[-_CHANGES * 3 :][::-1]):
        when = f"{age(to_datetime(event.at), now)} ago"
        what = f"{one_line(event.actor)} {sentences.in_full(event, _SHORT, seen_from=task.id)}"
        label = "Since it began" if began and event.clock > began.clock else "Earlier"
        yield Entry(field(f"{label}, {when}", what), Need.BINDING if place < _CHANGES else Need.SPARE)


def _is_claim(event: Event) -> bool:
    state = event.fields.get(STATE)
    return isinstance(state, dict) and "claim" in state


def _links(call: Call, task: Task) -> Iterator[Entry]:
    shown = [link for link in relations.around(call, task) if link.relation in _LINK_LABELS]
    shown.sort(key=lambda link: link.relation == "blocks")
    for place, link in enumerate(shown[: _LINKS * 3]):
        state = f"[{link.status}]" if link.status not in (None, "open") else ""
        text = field(
            _LINK_LABELS[link.relation], joined(link.id, one_line(link.title or "", 120), state, by="  ")
        )
        yield Entry(text, Need.BINDING if place < _LINKS else Need.SPARE)


def _prose(label: str, text: str, need: Need) -> Entry:
    return Entry(field(label, text), need, short=field(label, one_line(text, _SHORT)))

"""The part of a briefing that lets its reader pick a task up where it was left."""

from collections.abc import Iterator
from datetime import datetime

from waypost.briefing import checkouts, gist
from waypost.briefing.budget import Entry, Need, spelled
from waypost.callers import presence
from waypost.db import activity, queries
from waypost.db.call import Call
from waypost.db.events import Event
from waypost.db.merge import STATE
from waypost.db.tables import TaskRow
from waypost.hints import Hint
from waypost.knowledge import documents
from waypost.records import Checkpoint, Task
from waypost.render import tasks
from waypost.render.layout import field, indented, joined, line_text, lines
from waypost.render.spans import NOTHING
from waypost.util.text import one_line
from waypost.util.times import age, to_datetime
from waypost.views import sentences
from waypost.work import frontier, ownership, task_records

_SHORT = 400
_CHANGES = 8
_LINKS = 8
_RELATIONS = ("parent", "discovered", "discovered-from", "blocks")


def entries(
    call: Call, task: Task, now: datetime, deadline: float | None, *, just_claimed: bool
) -> Iterator[Entry]:
    """Git has until `deadline`, and with None it is not asked."""
    top = Entry(f"- {tasks.line(task, now)}", Need.VITAL, task.id)
    yield top
    point = task_records.checkpoint_on(call, task.id)
    claims = [
        state for event, state in ownership.states_of(call, task.id) if event.action in ("claim", "take")
    ]
    has_past = task.status != "closed" and (len(claims) > 1 or point or not just_claimed)
    seen = gist.on_task(call, task) if has_past else ()
    state, where = checkouts.State(), ""
    if has_past and deadline and (claim := task.claim) and claim.worktree and claim.machine == call.machine:
        base = next((one.get("commit") for one in claims if one.get("branch") == claim.branch), None)
        state = checkouts.read(call, claim.worktree, base if isinstance(base, str) else None, deadline)
        where = f" in {one_line(claim.worktree)}" * (claim.worktree != call.worktree)
    parts = (
        *_next_move(call, task, now),
        *(checkpoint(point, now) if point else ()),
        *_attempts(call, task, point),
        *_asked_for(task),
        *checkouts.entries(state, where=where),
        *gist.entries(seen, now),
        *_reading(call, task),
        *_verified(call, task, now),
        *_plan(call, task),
        *(
            _prose(f"Asked, and {one.answered_by} answered", f"{one.text} {one.answer}", Need.RESUMING)
            for one in task_records.questions_on(call, task.id)
            if one.answer
        ),
        *_changes(call, task, now),
        *_links(call, task, now),
    )
    for part in parts:
        if part.text:
            part.under = part.under or top
            yield part


def checkpoint(point: Checkpoint, now: datetime) -> Iterator[Entry]:
    for line in tasks.checkpoint_lines(point):
        label, text = line.label[0], line_text(line._replace(label=NOTHING))
        if label == "Next":
            signed = f"{label} ({point.type} by {point.author}, {age(point.created_at, now)} ago)"
            yield Entry(field(signed, text), Need.VITAL)
        elif label != "For":  # the task's own line says whom it is reserved for
            yield _prose(label, text, Need.RESUMING)


def _next_move(call: Call, task: Task, now: datetime) -> Iterator[Entry]:
    """Whether the reader should stop or claim the task, and any unmerged work that it builds on."""
    claim, me = task.claim, call.caller.name
    holds = frontier.holds(call, task)
    if holds:
        yield Entry(field("Stop", f"it {'; it '.join(holds)}"), Need.VITAL)
    elif task.ready and not (claim and claim.holder == me):
        whose = f"{claim.holder}'s claim has lapsed" if claim else "It is free"
        yield Entry(indented(call.worded(f"{whose}.", Hint("take it", "claim", task.id))), Need.VITAL)
    elif claim and claim.state != "held" and claim.holder != me and presence.of(call, claim.holder) == "gone":
        hint = Hint("carry on with it", "claim", task.id, take=True)
        yield Entry(indented(call.worded(f"{claim.holder}'s process has ended.", hint)), Need.VITAL)
    elif claim and claim.holder != me:
        seen = f", last seen {age(claim.last_seen, now)} ago" if claim.last_seen else ""
        hint = Hint("take it, only if you replace that session", "claim", task.id, take=True)
        yield Entry(indented(call.worded(f"{claim.holder} has claimed it{seen}.", hint)), Need.VITAL)
    for warning in frontier.unmerged_blockers(call, task.id):
        yield Entry(f"  {warning}", Need.RESUMING)


def _attempts(call: Call, task: Task, point: Checkpoint | None) -> Iterator[Entry]:
    for earlier in () if task.status == "closed" else task_records.attempts(call, task.id):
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
        where = f"the file {one.file}" if one.file else spelled(call.wording, "doc show", one.id) or one.id
        stale = " It may be stale." * one.stale
        yield Entry(
            field("Read first", f"{one_line(one.title, 120)} ({one.type}): {where}.{stale}"), Need.RESUMING
        )


def _verified(call: Call, task: Task, now: datetime) -> Iterator[Entry]:
    for place, run in enumerate(tasks.recent_runs(task_records.verifications_on(call, task.id), now)):
        text = indented("Earlier: " * bool(place) + lines(*map(line_text, run)))
        yield Entry(text, Need.RESUMING if place < 3 else Need.SPARE, short=text.partition("\n")[0])


def _plan(call: Call, task: Task) -> Iterator[Entry]:
    """What the whole is for, and how the steps before this one ended."""
    parent = call.store.get(TaskRow, task.parent) if task.parent else None
    if parent and parent.type == "epic":
        yield Entry(
            field("The plan's objective", one_line(parent.description[: _SHORT * 4], _SHORT * 2)),
            Need.BINDING,
        )
    earlier: list[TaskRow] = call.store.rows(queries.closed_blockers(task.id, 3))
    for before in earlier:
        ended = joined(
            one_line(before.title, 120), one_line((before.reason or "")[: _SHORT * 2], _SHORT), by=": "
        )
        yield Entry(field("Follows", f"{before.id}  {ended}"), Need.BINDING)


def _changes(call: Call, task: Task, now: datetime) -> Iterator[Entry]:
    """Notes, and what was changed since the first claim. Decisions and checkpoints have their own places."""
    events = activity.edits_of(call.store, task.id, 200)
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


def _links(call: Call, task: Task, now: datetime) -> Iterator[Entry]:
    shown = [link for link in task_records.links_around(call, task) if link.relation in _RELATIONS]
    shown.sort(key=lambda link: link.relation == "blocks")
    for place, link in enumerate(shown[: _LINKS * 3]):
        text = indented(line_text(tasks.mention(link, now)))
        yield Entry(text, Need.BINDING if place < _LINKS else Need.SPARE)


def _prose(label: str, text: str, need: Need) -> Entry:
    return Entry(field(label, text), need, short=field(label, one_line(text, _SHORT)))

"""The part of a briefing that lets its reader pick a task up where it was left."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime

from waypost.briefing import checkouts, gist
from waypost.briefing.budget import Entry, Need, spelled
from waypost.callers import presence
from waypost.db import activity, queries
from waypost.db.call import Call
from waypost.db.events import BLANK, Event
from waypost.db.merge import STATE
from waypost.db.tables import TaskRow
from waypost.hints import Hint
from waypost.knowledge import documents
from waypost.records import Checkpoint, Task, Verification
from waypost.render import tasks
from waypost.render.layout import field, indented, joined, line_text, lines
from waypost.render.spans import NOTHING
from waypost.results import Trail
from waypost.util.text import one_line
from waypost.util.times import age, to_datetime
from waypost.util.tuples import NamedTuple
from waypost.views import news, sentences
from waypost.work import checks, comments, frontier, lookup, ownership, task_records

_SHORT = 400
_DONE = 5
_CHANGES = 8
_LINKS = 8
_COMMENTS = 10
_RELATIONS = ("parent", "discovered", "discovered-from", "blocks")
# A parent is offered once its children are closed. It must not look like new work.
_CHILDREN_CLOSED = (
    "All its children are closed. Do not do their work again: "
    "check that they covered this task, do whatever is left, and finish it."
)


class Begun(NamedTuple):
    """A task, with the leads to the work that has been done on it."""

    task: Task
    point: Checkpoint | None
    trails: Sequence[Trail] | None = None  # None if there is no earlier work to tell of
    was_claimed: bool = False
    worktree: str | None = None  # if it is on this machine
    base: str | None = None  # the commit that the work began at


class _Past(NamedTuple):
    """What git and the trail say of a task."""

    entries: Sequence[Entry] = ()
    since_checkpoint: str = ""
    worktrees: Collection[str | None] = ()  # those whose present state is told
    repeats: Collection[str] = ()  # the labels of the checkpoint's lines that the trail says too


def begun(call: Call, task: Task, *, just_claimed: bool = False) -> Begun:
    """Read where the task's work so far is to be found. It runs no git."""
    point, claims = task_records.standing_checkpoint(call, task.id), []
    for event, stood in ownership.states_of(call, task.id):
        if event.action in ("claim", "take"):
            claims.append(stood)
        elif event.action == "reopen":  # the commits between its closing and now are other work's
            claims.clear()
    if task.status == "closed" or (just_claimed and len(claims) < 2 and not point):
        return Begun(task, point)
    seen, claim = gist.on_task(call, task), task.claim
    if not (claim and claim.worktree and claim.machine == call.machine):
        return Begun(task, point, seen, bool(claims))
    # An agent often claims first, and then makes its worktree.
    moved = (one.worktree for one in seen if one.agent == claim.holder and one.at >= claim.since)
    base = next((one.get("commit") for one in claims if one.get("branch") == claim.branch), None)
    tree = next(moved, None) or claim.worktree
    return Begun(task, point, seen, bool(claims), tree, base if isinstance(base, str) else None)


def entries(call: Call, work: Begun, now: datetime, *, with_git: bool, just_claimed: bool) -> Iterator[Entry]:
    task, point = work.task, work.point
    top = Entry(f"- {tasks.line(task, now)}", Need.VITAL, task.id)
    yield top
    runs = checks.on(call, task.id, with_git=with_git)
    past = _past(call, work, runs[0], now, with_git=with_git)
    parts = (
        *_next_move(call, task, now),
        # A claim has just warned of these itself.
        *(
            Entry(f"  {one}", Need.RESUMING)
            for one in (() if just_claimed else frontier.unmerged_blockers(call, task.id))
        ),
        *(checkpoint(call, point, now, past.since_checkpoint, past.worktrees, past.repeats) if point else ()),
        *_comments(call, task, with_git=with_git),
        *_attempts(call, task, point),
        *_asked_for(task),
        *past.entries,
        *_reading(call, task),
        *_verified(runs, now),
        *_plan(call, task),
        *(
            _prose(
                f"Asked, and {one.answered_by} answered", f"{one.text} {one.answer}", Need.RESUMING
            ).saying(one.id)
            for one in task_records.questions_on(call, task.id)
            if one.answer
        ),
        *_changes(call, task, now),
        *_links(call, task, now),
    )
    yield from _under(top, parts)


def outline(task: Task, now: datetime) -> list[Entry]:
    """What the task asks for, without its next step, which is its holder's to take."""
    top = Entry(f"- {tasks.line(task, now)}", Need.VITAL, task.id)
    return [top, *_under(top, (Entry(one.short or one.text, one.need) for one in _asked_for(task)))]


def _under(top: Entry, parts: Iterable[Entry]) -> Iterator[Entry]:
    for part in parts:
        if part.text:
            part.under = part.under or top
            yield part


def _past(
    call: Call, work: Begun, verified: Sequence[Verification], now: datetime, *, with_git: bool
) -> _Past:
    task, point, seen, was_claimed, tree, base = work
    if seen is None:
        return _Past()
    from waypost.views import takeover  # a first claim never gets this far

    state = checkouts.read(call, tree, base) if with_git and tree else checkouts.State()
    earlier = takeover.earlier_work(call, task.id) if with_git and was_claimed else ()
    found = (
        *map(checkouts.left_elsewhere, earlier),
        *checkouts.entries(state, where=f" in {one_line(tree)}" if tree and tree != call.worktree else ""),
        *gist.entries(seen, now, verified),
    )
    since = point and joined(checkouts.since(state, point, base), gist.since(seen, point.created_at), by=", ")
    told = {one.worktree for one in earlier} | ({tree} if state.uncommitted is not None else set())
    return _Past(found, since or "", told, [*_repeats(point, seen)] if point else ())


def _repeats(point: Checkpoint, seen: Sequence[Trail]) -> Iterator[str]:
    """A handoff takes its files and last test from the trail, so where that is told they are known."""
    if set(point.edited_files) <= {file.path for one in seen for file in one.files}:
        yield "Edited"
    test, failure = point.last_test, gist.last_failure(seen)
    if test and failure and test.failed and not test.edited_after and test.command == failure.command:
        yield "Last test"


def checkpoint(
    call: Call,
    point: Checkpoint,
    now: datetime,
    since: str = "",
    told: Collection[str | None] = (),
    repeats: Collection[str] = (),
) -> Iterator[Entry]:
    """`since` is what has happened since. What it says of a worktree in `told` is out of date."""
    before = task_records.said_done_before(call, point)
    is_told = point.worktree in told and (
        point.worktree != call.worktree or point.branch == call.checkout().branch
    )
    older = 0
    for place, line in enumerate(tasks.checkpoint_lines(point, with_git=not is_told, done_before=before)):
        label = line.label[0]
        text = line.prose if label == "Done before" else line_text(line._replace(label=NOTHING))
        if label == "Next" or (label == "Done" and not place):  # with no next step, Done bears the date
            signed = f"{label} ({point.type} by {point.author}, {age(point.created_at, now)} ago)"
            yield (
                Entry(field(signed, text), Need.VITAL)
                if label == "Next"
                else _prose(signed, text, Need.RESUMING)
            )
            yield Entry(field("Since then", since), Need.RESUMING)
        elif label == "Done before":
            if text != BLANK:
                older += 1
                yield Entry(
                    field(label, one_line(text, _SHORT)), Need.BINDING if older <= _DONE else Need.SPARE
                )
        elif label not in ("For", *repeats):  # the task's own line says whom it is reserved for
            yield _prose("Uncommitted then" if label == "Uncommitted" else label, text, Need.RESUMING)


def _next_move(call: Call, task: Task, now: datetime) -> Iterator[Entry]:
    """Whether the reader should stop or claim the task."""
    claim = task.claim
    is_mine = claim is not None and claim.holder == call.caller.name
    is_here = not (claim and call.grants) or call.is_here(lookup.require(call, task.id))
    holds = frontier.holds(call, task)
    if holds:
        yield Entry(field("Stop", f"it {'; it '.join(holds)}"), Need.VITAL)
    elif task.ready and not (is_mine and is_here):
        whose = f"{claim.holder}'s claim has lapsed" if claim else "It is free"
        yield Entry(indented(call.worded(f"{whose}.", Hint("take it", "claim", task.id))), Need.VITAL)
    elif (
        claim
        and claim.state != "held"
        and is_here
        and not is_mine
        and presence.of(call, claim.holder) == "gone"
    ):
        hint = Hint("carry on with it", "claim", task.id, take=True)
        yield Entry(indented(call.worded(f"{claim.holder}'s process has ended.", hint)), Need.VITAL)
    elif claim and not is_here:
        yield Entry(
            indented(f"{claim.holder} has claimed it on {claim.machine or 'another machine'}."), Need.VITAL
        )
    elif claim and not is_mine:
        seen = f", last seen {age(claim.last_seen, now)} ago" if claim.last_seen else ""
        hint = Hint("take it, only if you replace that session", "claim", task.id, take=True)
        yield Entry(indented(call.worded(f"{claim.holder} has claimed it{seen}.", hint)), Need.VITAL)


def _comments(call: Call, task: Task, *, with_git: bool) -> Iterator[Entry]:
    """The open review comments. The first line stays when they do not all fit, and says where they are."""
    found = () if task.status == "closed" else comments.open_on(call, task.id)
    if not found:
        return
    from waypost.views import comment_words
    from waypost.views.comment_places import followed

    see = Hint("see them all", "review", task.id, limit=0)
    yield Entry(
        indented(
            call.worded(comment_words.open_count(len(found), task.id), *comment_words.HOW_TO_REPLY, see)
        ),
        Need.VITAL,
    ).saying(task.id)
    shown = found[: _COMMENTS * 5]
    for place, one in enumerate(followed(call, task.id, shown) if with_git else shown):
        whole, short = (
            comment_words.item(one, _SHORT * 3),
            comment_words.item(one, _SHORT // 2, with_code=False),
        )
        need = Need.RESUMING if place < _COMMENTS else Need.USEFUL
        yield Entry(f"  - {whole}", need, short=f"  - {short}").saying(one.id)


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


def _verified(runs: checks.Runs, now: datetime) -> Iterator[Entry]:
    latest, earlier = tasks.recent_runs(*runs, now)
    for place, run in enumerate((*latest, *earlier)):
        text = indented("Earlier: " * (place >= len(latest)) + lines(*map(line_text, run)))
        yield Entry(text, Need.RESUMING if place < 3 else Need.SPARE, short=text.partition("\n")[0])


def _plan(call: Call, task: Task) -> Iterator[Entry]:
    """What the whole is for, and how the steps before this one and below it ended."""
    parent = call.store.get(TaskRow, task.parent) if task.parent else None
    if parent and parent.type == "epic":
        yield Entry(
            field("The plan's objective", one_line(parent.description[: _SHORT * 4], _SHORT * 2)),
            Need.BINDING,
        )
    for before, title, reason in call.store.tuples(queries.closed_before(task.id, 3, task.id)).fetchall():
        if before:
            ended = joined(one_line(title, 120), one_line((reason or "")[: _SHORT * 2], _SHORT), by=": ")
            yield Entry(field("Follows", f"{before}  {ended}"), Need.BINDING)
        elif task.status in ("open", "in_progress"):
            yield Entry(
                indented(call.worded(_CHILDREN_CLOSED, Hint("see them", "show", task.id))), Need.VITAL
            )


def _changes(call: Call, task: Task, now: datetime) -> Iterator[Entry]:
    """Notes, and what was changed since the first claim. The rest have their own places."""
    events = activity.edits_of(call.store, task.id, 200)
    began = next((event for event in events if _is_claim(event)), None)
    # The task's own line says who holds it.
    events = [e for e in events if not (e.action == "claim" and task.claim and e.actor == task.claim.holder)]
    of_review = {e.record for e in events if e.kind == "note" and e.fields.keys() & {"path", "target"}}
    changes = [
        e
        for e in events
        if e.record not in of_review
        and (e.kind == "note" or (began and e.clock > began.clock and e.action not in ("handoff", "check")))
    ]
    for place, event in enumerate(changes[-_CHANGES * 3 :][::-1]):
        when = f"{age(to_datetime(event.at), now)} ago"
        what = f"{one_line(event.actor)} {sentences.in_full(event, _SHORT, seen_from=task.id)}"
        label = "After the first claim" if began and event.clock > began.clock else "Earlier"
        entry = Entry(field(f"{label}, {when}", what), Need.BINDING if place < _CHANGES else Need.SPARE)
        yield entry.saying(news.sentence(event))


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

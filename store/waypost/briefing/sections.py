"""Each section of a briefing, with more entries than will fit, best first."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from waypost.briefing import checkouts, gist, own_work, recall
from waypost.briefing.budget import Entry, Need, Section, spelled
from waypost.callers import presence
from waypost.db import rows
from waypost.db.call import Call
from waypost.db.tables import TaskRow
from waypost.hints import Hint
from waypost.knowledge.invariants import in_force
from waypost.records import Task
from waypost.render import knowledge, tasks
from waypost.render.layout import hanging, joined
from waypost.results import Delivery
from waypost.util.text import one_line
from waypost.views import news
from waypost.work import frontier, lookup, task_records, trails

if TYPE_CHECKING:
    from waypost.views.kinds import ListName

_FIRST_FEW = 3
_TASKS = 10
_SAID_WHOLE = ("comment", "question", "decision", "invariant")  # news of these is about the whole record

_WHEN = "FUTURE TASKS THAT NEED IT, IN THEIR OWN WORDS"
# A purpose that begins with "or" continues the line before it.
_HOW_TO_RECORD = (
    Hint("before you start", "claim", "ID"),
    Hint("or", "claim", next=True),
    Hint("after each step", "checkpoint", done="TEXT", next="TEXT"),
    Hint("when it is done", "close", reason="TEXT"),
    Hint("or, for a review,", "submit", done="TEXT"),
    Hint("if you stop before it is done", "handoff", done="TEXT", next="TEXT", tried="TEXT"),
    Hint("for a choice", "decide", "CHOICE", why="TEXT", rejected="OPTION: why not", when=_WHEN),
    Hint("for work that you find", "create", "TITLE", deps="discovered-from:ID"),
    Hint("for a lasting fact", "remember", "TEXT", path="GLOB", when="FUTURE TASKS"),
    Hint("if a stale one still holds", "confirm", "ID"),
    Hint("to record a test run", "verify", "ID", "COMMAND"),
    Hint("to tick a criterion", "check", "ID", "N"),
    Hint("when only the person can say", "ask", "TEXT", option="CHOICE", hold=True),
    Hint("to read any record in full", "show", "ID"),
)
_HOW_TO_HELP = (
    Hint("for a finding", "note", "ID", "TEXT"),
    Hint("for a lasting fact", "remember", "TEXT", path="GLOB", when=_WHEN),
    *(hint for hint in _HOW_TO_RECORD if hint.operation in ("create", "show")),
)


def invariants(call: Call) -> Section:
    entries = [
        Entry(
            f"- {hanging(one.text)}  ({joined(one.id, *one.paths, by=', ')})" + recall.STALE * one.stale,
            Need.VITAL,
            one.id,
        ).saying(recall.as_news(one))
        for one in in_force(call)
    ]
    return Section(
        "invariants",
        "## Invariants: every change must keep these",
        ("invariant", "invariants"),
        spelled(call.wording, "invariants"),
        entries,
    )


def work(
    call: Call,
    heading: str,
    focus: Sequence[own_work.Begun],
    now: datetime,
    *,
    with_git: bool = True,
    just_claimed: bool = False,
) -> Section:
    entries = [
        entry
        for one in focus
        for entry in own_work.entries(call, one, now, with_git=with_git, just_claimed=just_claimed)
    ]
    if not just_claimed and (point := task_records.own_checkpoint(call, call.caller.name)):
        top = Entry("- Your own checkpoint", Need.VITAL, point.id)
        since = gist.since(trails.of(call, call.caller.name), point.created_at)
        entries += [top, *(part for part in own_work.checkpoint(call, point, now, since) if part.text)]
    command = spelled(call.wording, "show", focus[0].task.id if len(focus) == 1 else "ID")
    heading = heading if focus else "## Your work"
    return Section("work", heading, ("line on the work", "lines on the work"), command, entries)


def parents_work(held: Sequence[Task], now: datetime) -> Section:
    entries = [entry for task in held for entry in own_work.outline(task, now)]
    return Section(
        "work", "## Your parent's task: do your part, and leave the claim to it", None, "", entries
    )


def unclaimed_work(call: Call, focus: Sequence[Task], now: datetime, *, with_git: bool = True) -> Section:
    """What the caller, or the session that it follows in this worktree, did with no claim."""
    section = Section("trail", "## Recent work here, on no task", None, "")
    holders = [task.claim.holder for task in focus if task.claim]
    if call.caller.name in holders:
        return section
    is_free = all(task.claim and presence.of(call, task.claim.holder) == "running" for task in focus)
    trail = gist.without_task(call, or_left_here=is_free and not call.caller.parent)
    if trail and (said := [*gist.entries([trail], now)]):
        if with_git and call.worktree and not focus:
            section.entries += checkouts.entries(checkouts.read(call, call.worktree, None))
        section.entries += said
    return section


def messages(call: Call, delivery: Delivery, now: datetime, *, recent_too: bool) -> Section:
    """The news, then the last day's memos and answers: a compaction may have wiped them since."""
    entries = [
        Entry(f"- {hanging(item.text)}", Need.RESUMING).saying(
            item.record if item.kind in _SAID_WHOLE else item.text
        )
        for item in delivery.items
    ]
    told = {item.record for item in delivery.items}
    for one in (one for one in news.recent_conversation(call) if one.id not in told) if recent_too else ():
        text = knowledge.message(one, now)
        entries.append(
            Entry(f"- {text}", Need.BINDING, one.id, f"- {one_line(text, 300)}", counts=False).saying(one.id)
        )
    nouns = ("message", "messages")
    return Section("messages", "## Messages for you", nouns, "they come with your next call", entries)


def others(call: Call, focus: Sequence[Task], now: datetime) -> Section:
    def line(task: Task) -> str:
        return joined(tasks.line(task, now), task.branch and f"on {task.branch}", by="  ")

    command = spelled(call.wording, "list", status="in_progress")
    section = Section("others", "## Others' work in progress", ("in progress", "in progress"), command)
    claims = _listed(call, "claims")
    claims.build = lookup.tasks  # a briefing does not say what each agent is doing, which is slow to load
    return _tasks(claims, section, focus, line)


def blocked(call: Call, focus: Sequence[Task]) -> Section:
    def line(task: Task) -> str:
        return f"{task.id}  {one_line(task.title, 120)}: {'; '.join(frontier.holds(call, task))}"

    section = Section("blocked", "## Blocked", ("blocked", "blocked"), spelled(call.wording, "blocked"))
    return _tasks(
        _listed(call, "blocked"), section, [task for task in focus if task.held], line, only_work=True
    )


def ready(call: Call, focus: Sequence[Task], now: datetime) -> Section:
    section = Section("ready", "## Ready to claim", ("ready", "ready"), spelled(call.wording, "ready"))
    # With nothing to leave out, the list keeps its quick way to count.
    but = [task for task in focus if task.ready]
    _tasks(_listed(call, "ready"), section, but, lambda task: tasks.line(task, now))
    if not (section.total or but):
        section.entries.append(Entry("Nothing.", Need.USEFUL, counts=False))
    return section


def how_to_record(call: Call, *, as_helper: bool = False) -> Section:
    hints = _HOW_TO_HELP if as_helper else _HOW_TO_RECORD
    ways = [(hint, way.strip("`")) for hint in hints if (way := call.wording(hint))]
    text = "".join(
        f" {hint.purpose} {way}"
        if hint.purpose.startswith("or")
        else f"\n- {hint.purpose.capitalize()}: {way}"
        for hint, way in ways
    )
    only_reads = all(hint.operation == "show" for hint, _ in ways)
    heading = "## Reading more" if only_reads else "## Record as you work"
    return Section("how_to_record", heading, None, "", [Entry(text.strip(), Need.USEFUL)])


def without_repeats(parts: Sequence[Section]) -> list[Entry]:
    """Drop one of each two entries that say the same. Returns those that now stand for a piece of news."""
    messages = next(part for part in parts if part.name == "messages")
    told = {entry.says: entry for entry in messages.entries if entry.says}
    standing = []
    for part in (part for part in parts if part is not messages):
        for entry in [*part.entries]:
            if (message := told.pop(entry.says or "", None)) is None:
                continue
            if part.name == "work" and entry.need == Need.VITAL:
                messages.entries.remove(message)
                standing.append(entry)
                continue
            if part.name == "work" and message.counts:
                part.entries.remove(entry)
                continue
            messages.entries.remove(message)
            if message.counts:
                entry.text, entry.short = f"- [new] {entry.text.removeprefix('- ')}", None
                entry.need = min(entry.need, message.need)
                standing.append(entry)
    return standing


def _listed(call: Call, name: "ListName") -> rows.Listing[TaskRow, Task]:
    from waypost.views import kinds  # a claim's briefing lists no tasks

    return kinds.listings(call, name)[0]


def _tasks(
    found: rows.Listing[TaskRow, Task],
    section: Section,
    but: Sequence[Task],
    line: Callable[[Task], str],
    *,
    only_work: bool = False,
) -> Section:
    """With `only_work`, what was imported as pinned or a template is counted but not shown."""
    section.total = found.count()
    if ids := [task.id for task in but]:
        # Counted apart, since a whole list has a quicker count than a narrowed one.
        section.total -= found.where(TaskRow.id.in_(ids)).count()
        found = found.where(TaskRow.id.not_in(ids))
    if only_work:
        found = found.where(TaskRow.workable | (TaskRow.type == "epic"))
    section.entries = [
        Entry(f"- {line(task)}", Need.USEFUL if place < _FIRST_FEW else Need.SPARE, task.id)
        for place, task in enumerate(found.items(_TASKS))
    ]
    return section

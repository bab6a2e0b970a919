"""Builds a briefing, for an agent or for one task."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from waypost import limits, settings
from waypost.briefing import checkouts, own_work, recall, sections
from waypost.briefing.budget import Need, Section, fit, left_out
from waypost.callers import presence
from waypost.db import deliveries, location, posts
from waypost.db.call import Call, Caller
from waypost.db.events import AGENT
from waypost.db.local import AgentRow
from waypost.db.tables import TaskRow
from waypost.errors import BadInput, StoreError
from waypost.hints import Hint, as_command
from waypost.knowledge import staleness
from waypost.records import News, Task
from waypost.render.layout import lines
from waypost.results import Briefing, Delivery, Line, Part, Receipt
from waypost.system import git
from waypost.util.times import to_datetime
from waypost.util.tuples import NamedTuple
from waypost.views import news
from waypost.work import frontier, lookup

_MOST_IN_FOCUS = 5
# All of a briefing's git calls end by then, which leaves the start hook time to answer.
_GIT_SECONDS = 3.0
_HELPERS_BYTES = 2000
_HEARD = ("invariants", "decisions", "memories")

Read = TypeVar("Read")


class Briefed(NamedTuple):
    """Give the receipt to `Session.heard` once the briefing is out."""

    briefing: Briefing
    receipt: Receipt
    news: tuple[News, ...]


def prime(call: Call, *, task: str | None = None, budget: int | None = None) -> Briefed:
    """All that the caller must know to resume, with `task` as its work if one is named."""
    with _looking(call) as unchecked:
        budget, now = _budget(call, budget), to_datetime(call.now)
        heading, focus = ("## The task", [lookup.task(call, task)]) if task is not None else _focus(call)
        delivery = news.pending(call, budget // 3)
        if call.caller.parent and not focus:
            held = lookup.held_by(call, call.caller.parent)[:_MOST_IN_FOCUS]
            parts = [
                sections.invariants(call),
                sections.parents_work(held, now),
                sections.unclaimed_work(call, held, now, with_git=False),
                sections.messages(call, delivery, now, recent_too=False),
                *recall.sections(call, held, now, min(budget, _HELPERS_BYTES), only_related=True),
                sections.how_to_record(call, as_helper=True),
            ]
            for part in parts:
                part.entries = [one for one in part.entries if one.need < Need.SPARE]
            return _assemble(call, lines(_header(call), unchecked), parts, budget, delivery, is_whole=True)
        with _beside_git(call, focus) as begun:
            rest = [
                sections.messages(call, delivery, now, recent_too=True),
                *recall.sections(call, focus, now, budget),
                sections.others(call, focus, now),
                sections.blocked(call, focus),
                sections.ready(call, focus, now),
                sections.how_to_record(call),
            ]
            work = sections.work(call, heading, begun, now)
        parts = [sections.invariants(call), work, sections.unclaimed_work(call, focus, now), *rest]
        return _assemble(call, lines(_header(call), unchecked), parts, budget, delivery, is_whole=True)


def despite(call: Call, trouble: str) -> str:
    """The text of a briefing from what can still be read. It runs no git, and writes nothing."""
    unread: list[str] = []

    def attempt(name: str, read: Callable[[], Read]) -> Read | None:
        try:
            with call.store.reading():
                return read()
        except StoreError:
            unread.append(name)
            return None

    now = to_datetime(call.now)
    usual = int(settings.definition("briefing_bytes").default)
    budget = attempt("settings", lambda: _budget(call, None)) or usual
    heading, focus = attempt("your work", lambda: _focus(call)) or ("", ())
    readers: dict[str, Callable[[], Sequence[Section]]] = {
        "invariants": lambda: [sections.invariants(call)],
        "your work": lambda: [
            sections.work(call, heading, [own_work.begun(call, one) for one in focus], now, with_git=False),
            sections.unclaimed_work(call, focus, now, with_git=False),
        ],
        "decisions and memories": lambda: recall.sections(call, focus, now, budget),
        "others' work": lambda: [sections.others(call, focus, now)],
        "blocked tasks": lambda: [sections.blocked(call, focus)],
        "ready tasks": lambda: [sections.ready(call, focus, now)],
    }
    parts = [part for name, read in readers.items() for part in attempt(name, read) or ()]
    skipped = ", ".join(
        dict.fromkeys((*unread, "news", "commits and uncommitted files", "the check for stale records"))
    )
    notice = call.worded(f"This briefing skipped: {skipped}. {trouble}", Hint("get all of it", "prime"))
    header = _title(call) if call.caller.anonymous else _header(call)
    return fit(lines(header, notice), [*parts, sections.how_to_record(call)], budget, call.wording).text


def on_claim(call: Call, task_id: str, opening: str) -> Briefed:
    """What the new holder must know of this one task."""
    with _looking(call) as unchecked:
        budget, now = _budget(call, None), to_datetime(call.now)
        focus = [lookup.task(call, task_id)]
        delivery = news.pending(call, budget // 3)
        with _beside_git(call, focus, just_claimed=True) as begun:
            rules = sections.invariants(call)
            rest = [
                sections.messages(call, delivery, now, recent_too=False),
                *recall.sections(call, focus, now, budget, only_related=True),
            ]
            parts = [rules, sections.work(call, "## Your work", begun, now, just_claimed=True), *rest]
        return _assemble(call, lines(opening, unchecked), parts, budget, delivery, is_whole=False)


def preview(
    call: Call, *, agent: str | None = None, task: str | None = None, budget: int | None = None
) -> Briefing:
    """What that agent, or else a new one, would get now. Nothing is renewed or marked as heard."""
    with call.store.reading():
        seen = call.store.get(AgentRow, agent) if agent else None
    caller = Caller(agent or "a-new-agent", AGENT, seen.host if seen else None)
    cwd = seen.worktree if seen and seen.worktree else call.cwd
    return prime(Call(call.store, caller, cwd, lambda: call.now / 1000), task=task, budget=budget).briefing


@contextmanager
def _looking(call: Call) -> Iterator[str | None]:
    """One snapshot of the store, with a bound on git. It gives the reason if stale records went unchecked."""
    with git.within(_GIT_SECONDS):
        unchecked = staleness.refresh(call)
        with call.store.reading():
            yield unchecked


@contextmanager
def _beside_git(
    call: Call, focus: Sequence[Task], *, just_claimed: bool = False
) -> Iterator[list[own_work.Begun]]:
    """Set git going on the first task. The block should build the section on the work last."""
    begun = [own_work.begun(call, task, just_claimed=just_claimed) for task in focus]
    tree, base = (begun[0].worktree, begun[0].base) if begun else (None, None)
    with checkouts.asking_ahead(call, tree, base):
        yield begun


def _budget(call: Call, given: int | None) -> int:
    if given is not None and not 0 < given <= limits.BRIEFING:
        raise BadInput(f"A budget is a number of bytes from 1 to {limits.BRIEFING:,}.")
    return given or int(settings.get(call, "briefing_bytes"))


def _focus(call: Call) -> tuple[str, Sequence[Task]]:
    """The caller's claims; or else work that was handed to it, or left in its worktree."""
    name = call.caller.name
    if mine := lookup.held_by(call, name):
        return "## Your work", mine
    reserved = TaskRow.select().where(TaskRow.reserved_for == name, TaskRow.reserved_until > call.now)
    if found := call.store.rows(reserved.limit(_MOST_IN_FOCUS)):
        return "## Handed to you", lookup.tasks(call, found)
    if call.caller.parent:
        return "", ()
    # An agent often claims first, and then makes its worktree.
    moved = TaskRow.holder.in_(AgentRow.select(AgentRow.name).where(AgentRow.worktree == call.worktree))
    here = frontier.claimed_rows().where(
        (TaskRow.worktree == call.worktree) | moved, TaskRow.machine == call.machine
    )
    left = lookup.tasks(call, [*filter(call.is_here, call.store.rows(here.order_by(TaskRow.since.desc())))])
    # A person's claim is not left behind, and another's next step is shown only while that is cheap.
    leased = [task for task in left if task.claim and task.claim.state != "held"]
    gone = [
        task
        for task in leased
        if task.claim and (task.claim.state == "lapsed" or presence.of(call, task.claim.holder) == "gone")
    ]
    return "## Left in this worktree by another session", gone[:_MOST_IN_FOCUS] or leased[:1]


def _title(call: Call) -> str:
    return f"# Waypost briefing: {location.project_name(call.store.folder)}"


def _header(call: Call) -> str:
    caller, title = call.caller, _title(call)
    if caller.anonymous:
        hint = Hint("name yourself on every call", **{"as": "NAME"})
        return f"{title}\n{call.worded('Your host gave no session id, so choose a name.', hint)}"
    if caller.parent or (caller.host in ("gemini", "cursor", "agent") and caller.is_agent):
        hint = Hint("say so on every call", **{"as": caller.name})
        # A hook's briefing is worded for commands, but its reader may have the MCP tools as well.
        tools = f' With the MCP tools, add agent="{caller.name}".' * (call.wording is as_command)
        return f"{title}\n{call.worded(f'You are {caller.name}.', hint)}{tools}"
    return f"{title}\nYou are {caller.name}."


def _assemble(
    call: Call, header: str, parts: list[Section], budget: int, delivery: Delivery, *, is_whole: bool
) -> Briefed:
    as_news = sections.without_repeats(parts)
    fitted = fit(header, parts, budget, call.wording)
    shown = {
        part.name: Part(
            items=tuple(
                Line(id=one.id, text=fitted.shown[one], reasons=one.reasons)
                for one in part.entries
                if one in fitted.shown
            ),
            total=part.size(),
            left_out=left_out(part, fitted.shown),
            command=part.command,
        )
        for part in parts
    }
    if shown["messages"].left_out or any(entry not in fitted.shown for entry in as_news):
        delivery = Delivery()
    # A record that was only named is still to be told when the agent comes to its files.
    told = [
        one.id
        for part in parts
        for one in part.entries
        if part.name in _HEARD and one.id and one.is_whole and fitted.shown.get(one) == one.text
    ]
    listed = (one for part in parts if part.name in _HEARD for one in part.entries if one in fitted.shown)
    receipt = delivery.receipt._replace(
        mentioned=tuple(one.id for one in listed if one.id and one.id not in told),
        records=(*delivery.receipt.records, *told),
        as_of=posts.last_post(call.store),
        briefed=is_whole,
    )
    briefing = Briefing(
        agent=call.caller.name,
        text=fitted.text,
        bytes=len(fitted.text.encode()) + 1,
        budget=budget,
        complete=fitted.complete,
        sections=shown,
    )
    in_full = (*receipt.in_full, *told)
    receipt = receipt._replace(in_full=in_full, last_event=deliveries.last_event(call.store.sql))
    return Briefed(briefing, receipt, delivery.items)

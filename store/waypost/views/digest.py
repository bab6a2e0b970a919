"""What happened in a period. It is read from the records as they stand, so what was undone does not count."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from functools import cache, partial
from typing import Any, TypeVar

from peewee import fn

from waypost.db import conditions, periods, queries, rows
from waypost.db.call import Call, reading
from waypost.db.events import CLOCK_SLACK, IMPORT
from waypost.db.tables import DecisionRow, TaskRow
from waypost.records import STATUSES, Page
from waypost.results.digest import AgentShare, Digest, Finished, Interval, PlanShare, Stats
from waypost.util import intervals
from waypost.util.text import one_line
from waypost.util.times import to_datetime
from waypost.views import attention, inbox, listing
from waypost.work import frontier
from waypost.work.filters import TaskFilter

Item = TypeVar("Item")

_STUCK = (*attention.TROUBLES, "lapsed")
_LONGEST_TEXT = 200


@reading
def digest(call: Call, since: int, limit: int) -> Digest:
    """The period from `since` to now, with at most `limit` in each list."""
    rows.require_range(limit)
    store = call.store
    until = call.now + CLOCK_SLACK // 1000  # another clone's clock may be a little ahead
    plan_of = cache(partial(_nearest_plan, call))

    waiting = inbox.RankedItems(call, TaskFilter()).items()
    opened = [*periods.opened_between(store, since, until)]
    finished = _finished(call, since, until, plan_of)
    decided = listing.named(call, "decisions").where(
        DecisionRow.born >= since * 1000, DecisionRow.created_at.between(since, until)
    )
    deciders = store.scalars(decided.query.select(DecisionRow.author))

    unit = intervals.unit_for(since, call.now)
    starts = intervals.starts(since, call.now, unit)
    made = Counter(bisect_right(starts, at) for at, _, _ in opened)
    moments = [*map(to_datetime, starts)]
    closed = Counter(bisect_right(moments, one.closed_at) for one in finished)
    return Digest(
        since=to_datetime(since),
        until=to_datetime(call.now),
        needs_you=_page([one for one in waiting if one.kind not in (*_STUCK, "unmerged")], limit),
        stuck=_page([one for one in waiting if one.kind in _STUCK], limit),
        unmerged=_page([one for one in waiting if one.kind == "unmerged"], limit),
        finished=_page(finished, limit),
        decided=decided.page(limit),
        by_agent=_page(_by_agent(call, since, finished, (by for _, by, _ in opened), deciders), limit),
        by_plan=_by_plan(call, finished, (plan_of(parent) for _, _, parent in opened), limit),
        opened=len(opened),
        chart_unit=unit,
        chart=tuple(Interval(start=at, opened=made[n], closed=closed[n]) for n, at in enumerate(moments, 1)),
    )


@reading
def is_anything_raised(call: Call, since: datetime) -> bool:
    """Whether anything has come to need the person since then."""
    return any(one.created_at >= since for one in inbox.RankedItems(call, TaskFilter()).items())


@reading
def stats(call: Call) -> Stats:
    """How many there are of everything."""
    store, is_unfinished = call.store, TaskRow.place < TaskRow.FIRST_CLOSED_PLACE
    grouped = TaskRow.select(TaskRow.status, fn.COUNT()).where(is_unfinished).group_by(TaskRow.status)
    counts = dict.fromkeys(STATUSES, 0) | dict(store.tuples(grouped))
    counts["closed"] = store.count(
        TaskRow.select().where(TaskRow.place.between(TaskRow.FIRST_CLOSED_PLACE, TaskRow.closed_place(0)))
    )
    is_due = (TaskRow.status == "deferred") & (TaskRow.until <= call.now)
    due = store.count(TaskRow.select().where(is_unfinished, is_due))  # which is shown as open
    counts["deferred"] -= due
    counts["open"] += due
    count = partial(listing.count, call)
    return Stats(
        total=sum(counts.values()),
        by_status=counts,
        ready=count("ready"),
        blocked=count("blocked"),
        inbox=count("inbox"),
        decisions=count("decisions"),
        invariants=count("invariants"),
        memories=count("memories"),
        documents=count("documents"),
    )


def _page(items: Sequence[Item], limit: int) -> Page[Item]:
    return Page(tuple(items[: limit or None]), len(items))


def _finished(
    call: Call, since: int, until: int, plan_of: Callable[[str | None], str | None]
) -> list[Finished]:
    """The latest first."""
    columns = (TaskRow.id, TaskRow.since, TaskRow.title, TaskRow.reason, TaskRow.parent, TaskRow.assignee)
    query = TaskRow.select(*columns).where(periods.closed_between(since, until))
    found = [*call.store.tuples(query.where(TaskRow.since > 0).order_by(TaskRow.place, TaskRow.id))]
    workers = _workers(call, {task: at for task, at, *_ in found})
    return [
        Finished(
            id=task,
            title=one_line(title, _LONGEST_TEXT),
            by=workers.get(task) or assignee or None,
            closed_at=to_datetime(at),
            reason=reason and one_line(reason[: 5 * _LONGEST_TEXT], _LONGEST_TEXT),
            plan=plan_of(parent),
        )
        for task, at, title, reason, parent, assignee in found
    ]


def _workers(call: Call, closed_at: dict[str, int]) -> dict[str, str | None]:
    """Who finished each task: whoever had submitted or held it at its closing, or else who closed it."""
    had_it: dict[str, Any] = {}
    found: dict[str, str | None] = {}
    for task, actor, kind, status, since, holder, submitter in periods.states(call.store, [*closed_at]):
        # The first such state, since undoing a reopening writes it again under another name.
        if (status, since) == ("closed", closed_at[task]) and task not in found:
            worker = had_it.get(task)
            found[task] = worker if isinstance(worker, str) else None if kind == IMPORT else actor
        had_it[task] = submitter if status == "review" else holder
    return found


def _nearest_plan(call: Call, parent: str | None) -> str | None:
    seen = set()
    while parent and parent not in seen and (row := call.store.get(TaskRow, parent)):
        if row.type == "epic":
            return parent
        seen.add(parent)
        parent = row.parent
    return None


def _by_agent(
    call: Call, since: int, finished: Sequence[Finished], openers: Iterable[str], deciders: Iterable[str]
) -> list[AgentShare]:
    closed, opened, decided = (
        Counter(one.by for one in finished if one.by),
        Counter(openers),
        Counter(deciders),
    )
    claims = [
        *call.store.tuples(
            frontier.claimed_rows().select(TaskRow.holder, TaskRow.since).where(conditions.LASTING)
        )
    ]
    held = Counter(holder for holder, _ in claims)
    names = {*closed, *opened, *decided, *(holder for holder, at in claims if holder and at >= since)}
    shares = (
        AgentShare(
            name=name, finished=closed[name], opened=opened[name], decided=decided[name], claims=held[name]
        )
        for name in names
    )
    return sorted(shares, key=lambda one: (-one.finished, -one.opened - one.decided, one.name))


def _by_plan(
    call: Call, finished: Sequence[Finished], opened_in: Iterable[str | None], limit: int
) -> Page[PlanShare]:
    closed, opened = Counter(one.plan for one in finished if one.plan), Counter(filter(None, opened_in))
    plans = sorted({*closed, *opened}, key=lambda plan: (-closed[plan], -opened[plan], plan))
    shown = plans[: limit or None]
    progress = queries.plan_progress(call.store, shown)
    titles = dict(
        call.store.tuples(TaskRow.select(TaskRow.id, TaskRow.title).where(rows.among(TaskRow.id, shown)))
    )
    shares = (
        PlanShare(
            id=plan,
            title=one_line(titles[plan], _LONGEST_TEXT),
            finished=closed[plan],
            opened=opened[plan],
            step_count=progress[plan][0],
            closed_count=progress[plan][1],
        )
        for plan in shown
        if plan in progress
    )
    return Page(tuple(shares), len(plans))

"""What the person who supervises looks at: reviews, activity, agents, and what has just changed."""

from dataclasses import replace

from waypost import limits
from waypost.db.call import Call, reading
from waypost.errors import BadInput
from waypost.exchange.sync.ledger import status as sync_status
from waypost.knowledge import staleness
from waypost.records import Page
from waypost.results import ActivityEntry, Changes, Review
from waypost.util.times import parse_when
from waypost.views import activity as journal
from waypost.views import changes as git_side
from waypost.views import review as reviews
from waypost.views.activity import ActivityFilter, last_looked, mark_looked
from waypost.views.activity import browse as browse_activity
from waypost.views.attention import free as free_agents
from waypost.views.attention import has_prompts
from waypost.views.attention import stuck as stuck_agents
from waypost.views.changes import diff
from waypost.views.comment_places import followed
from waypost.views.highlights import spans
from waypost.views.history import changed_since
from waypost.views.inbox import holding_work
from waypost.views.landing import follow_trunk, is_unmerged, landing
from waypost.views.listing import held_by_questions as waiting_for_answers
from waypost.views.rework import Rework
from waypost.views.rework import draft as rework
from waypost.views.roster import everyone, roster
from waypost.views.search import ids_among, ids_starting, named
from waypost.work import checks, filters, lookup
from waypost.work.agents import known as agents
from waypost.work.teammates import address_of

__all__ = [
    "ActivityFilter",
    "Rework",
    "address_of",
    "agents",
    "browse_activity",
    "changed_since",
    "diff",
    "everyone",
    "follow_trunk",
    "free_agents",
    "has_prompts",
    "holding_work",
    "ids_among",
    "ids_starting",
    "is_unmerged",
    "last_looked",
    "mark_looked",
    "named",
    "rework",
    "roster",
    "spans",
    "stuck_agents",
    "sync_status",
    "waiting_for_answers",
]


def review(call: Call, task_id: str, *, limit: int = 0, fresh: bool = True) -> Review:
    """What a reviewer needs of one piece of work. `changes` and `diff` give git's side of it."""
    if fresh:
        staleness.refresh(call)
    work = reviews.review(call, task_id, limit)
    runs = checks.on(call, work.record.id, with_git=fresh)
    return replace(work, comments=followed(call, work.record.id, work.comments), **runs._asdict())


def changes(call: Call, task_id: str) -> Changes:
    """The commits and files of a piece of work, and whether it merges."""
    follow_trunk(call)  # or work that has just landed would be named as a clash
    return replace(git_side.changes(call, task_id), landing=landing(call, task_id))


@reading
def activity(
    call: Call, wanted: ActivityFilter, limit: int = 0, *, since: str | None = None
) -> Page[ActivityEntry]:
    """What everyone has done, newest first. `since` is a time as people type it, such as 2h.

    It refuses an unknown kind or task, where a filter that is being typed would just match nothing.
    """
    start = None if since is None else parse_when(since, call.now, past=True)
    limits.filled(wanted.actors, "by filter")
    if problem := wanted.problem():
        raise BadInput(problem)
    if wanted.task is not None:
        lookup.require(call, wanted.task)
    for parent in (parent for one in (wanted, *wanted.without) for parent in one.parents):
        lookup.require(call, parent)
    found = journal.page(call, replace(wanted, since=start), limit)
    if not found.total:
        filters.explain_no_match(call, wanted.words, "words, or by:NAME kind:KIND task:ID.")
    return found

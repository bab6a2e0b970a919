"""The agents seen here, each with what it holds."""

from waypost.db import rows
from waypost.db.call import Call, reading
from waypost.db.local import AgentRow
from waypost.db.tables import TaskRow
from waypost.records import Page
from waypost.results import Member
from waypost.work import agents, frontier, lookup


@reading
def roster(call: Call, limit: int = 0) -> Page[Member]:
    """The agents seen here, most recent first, each with its claims."""
    rows.require_range(limit)
    seen = agents.known(call, limit or -1)
    claimed = frontier.claimed_rows().where(rows.among(TaskRow.holder, (agent.name for agent in seen)))
    held = lookup.tasks(call, call.store.rows(claimed.order_by(TaskRow.since)))
    members = (
        Member(**vars(one), claims=tuple(task for task in held if task.assignee == one.name)) for one in seen
    )
    return Page(tuple(members), call.store.count(AgentRow.select()))

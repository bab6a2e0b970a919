"""The agents that have been seen, here or elsewhere in the team."""

from typing import TYPE_CHECKING

from waypost.db import rows
from waypost.db.call import Call, reading
from waypost.db.local import AgentRow
from waypost.db.tables import TaskRow
from waypost.records import Page, Task
from waypost.results import Member, SeenAgent
from waypost.util.times import to_datetime
from waypost.views import attention
from waypost.work import agents, frontier, lookup, teammates, trails

if TYPE_CHECKING:
    from waypost.db.remote_agents import RemoteAgentRow


@reading
def everyone(call: Call, limit: int = 50) -> tuple[SeenAgent, ...]:
    """The agents seen here or elsewhere in the team, most recent first."""
    seen = (*agents.known(call, limit), *(_seen(call, row) for row in teammates.rows(call)))
    return tuple(sorted(seen, key=lambda one: one.last_seen, reverse=True)[:limit])


def _seen(call: Call, row: "RemoteAgentRow") -> SeenAgent:
    return SeenAgent(
        name=row.name,
        host=row.host,
        worktree=None,
        state="lapsed" if row.expires_at <= call.now else "waiting" if row.state == "waiting" else "working",
        last_seen=to_datetime(row.seen_at),
        hooked=row.hooked,
        machine=row.machine,
    )


@reading
def roster(call: Call, limit: int = 0) -> Page[Member]:
    """The agents seen here or elsewhere in the team, most recent first, each with its claims."""
    rows.require_range(limit)
    now = attention.survey(call)
    free = attention.free_in(call, now)
    seen = agents.known(call, limit or -1)
    others = teammates.rows(call)
    names = [*(one.name for one in seen), *(row.name for row in others)]
    claimed = frontier.claimed_rows().where(rows.among(TaskRow.holder, names))
    claims = lookup.tasks(call, call.store.rows(claimed.order_by(TaskRow.since)))
    latest = trails.latest(call, [one.name for one in seen])
    # Another clone on this machine is elsewhere too, unless its agent has a namesake here.
    here = {(one.name, call.machine) for one in seen}
    remote = {(row.name, row.machine) for row in others} - here

    def held(name: str, machine: str | None) -> tuple[Task, ...]:
        own = ((task, task.claim and task.claim.machine) for task in claims if task.assignee == name)
        return tuple(task for task, on in own if (on if (name, on) in remote else None) == machine)

    members = [
        Member(
            **vars(one),
            claims=held(one.name, None),
            trail=latest.get(one.name),
            doing=now.by_agent.get(one.name),
            free=one.name in free,
        )
        for one in seen
    ]
    members += (
        Member(
            **vars(_seen(call, row)),
            claims=held(row.name, row.machine),
            doing=attention.trouble_of(call, row),
            free=row.state == "free" and row.expires_at > call.now,
        )
        for row in others
    )
    members.sort(key=lambda one: one.last_seen, reverse=True)
    return Page(tuple(members[: limit or None]), call.store.count(AgentRow.select()) + len(others))

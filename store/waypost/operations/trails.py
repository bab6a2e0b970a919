"""Reading and clearing the trail: what the hooks saw agents do."""

from waypost.db import location, rows
from waypost.db import trail as stored
from waypost.db.call import Call, reading
from waypost.errors import BadInput, NotFound, Refused
from waypost.hints import Hint
from waypost.records import Page
from waypost.results import Trail
from waypost.views import last_words
from waypost.work import agents, lookup, teammates, trails


@reading
def kept(call: Call, agent: str | None = None, task: str | None = None, limit: int = 0) -> Page[Trail]:
    """The trails of this agent, on this task, or both, the latest first. With neither, all of them."""
    rows.require_range(limit)
    found = _matching(call, agent, _task_id(call, task))
    return Page(last_words.added_to(call, found[: limit or None]), len(found))


def clear(call: Call, agent: str | None = None, task: str | None = None) -> int:
    """Remove the trails that `kept` gives, and count them. An agent may remove only its own."""
    if call.caller.is_agent and agent != call.caller.name:
        raise Refused(
            "Only a person can clear the trails of other agents.",
            Hint("clear your own", "agents", call.caller.name, clear_trail=True),
        )
    going = {(one.agent, one.task) for one in kept(call, agent, task).items}
    with call.store.explaining_failures():
        removed = stored.rewrite(
            call.store.folder, call.now, lambda one: None if (one["agent"], one["task"]) in going else one
        )
    location.announce(call.store.folder)
    return removed


def _task_id(call: Call, task: str | None) -> str | None:
    return None if task is None else lookup.task(call, task).id


def _matching(call: Call, agent: str | None, task: str | None) -> tuple[Trail, ...]:
    if agent is None:
        return trails.on(call, task) if task else trails.everyones(call)
    if not agent:
        raise BadInput("The agent's name is empty. Give one, or leave it out to mean every agent.")
    agent = teammates.require_here(call, agent, "its trail is kept there")
    found = trails.of(call, agent)
    if not found and not agents.is_known(call, agent):
        raise NotFound(f"No agent named {agent} has called here.", Hint("see the names", "agents"))
    return tuple(one for one in found if task in (None, one.task))

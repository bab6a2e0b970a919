"""Finding the work done here that a claim granted elsewhere has overruled."""

from collections.abc import Iterator, Sequence

from waypost.db.events import AGENT, Event
from waypost.db.merge import STATE, fence_of
from waypost.system.processes import this_machine


def overruled(history: Sequence[Event], by: Event) -> list[Event]:
    """The states that agents of this machine wrote under an earlier fence, unseen by the grant `by`."""
    states = {event.id: event for event in history if STATE in event.fields}
    fence, machine = fence_of(by), this_machine()
    replaced = by.replaces.get(STATE, ())
    if any(one not in states or fence_of(states[one]) >= fence for one in replaced):
        return []
    seen = set(_ancestors(states, by))
    return [
        event
        for event in sorted(states.values(), key=lambda event: event.sort_key)
        if (event.origin, event.actor_kind) == (machine, AGENT)
        and fence_of(event) < fence
        and event.id not in seen
    ]


def _ancestors(states: dict[str, Event], event: Event) -> Iterator[str]:
    left, waiting = dict(states), [event]
    while waiting:
        for one in waiting.pop().replaces.get(STATE, ()):
            if earlier := left.pop(one, None):
                waiting.append(earlier)
                yield one

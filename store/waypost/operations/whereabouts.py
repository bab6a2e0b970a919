"""Finding the window or the session in which an agent runs."""

from waypost.callers import whereabouts
from waypost.callers.whereabouts import Whereabouts
from waypost.db.call import Call, reading

__all__ = ["Whereabouts", "of"]


@reading
def of(call: Call, agent: str) -> Whereabouts | None:
    """Where the agent runs on this machine, or last ran. None if no host has started it here."""
    return whereabouts.of(call.store, agent)

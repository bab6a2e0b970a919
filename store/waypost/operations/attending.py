"""What an open workstation does for a team: it keeps the relay running, and shows how the hub stands."""

from typing import TYPE_CHECKING

from waypost.db.call import Call
from waypost.work import teammates

if TYPE_CHECKING:
    from waypost.results.sync import HubState


def hub_state(call: Call) -> "HubState | None":
    """How the store stands with its hub, or None if it has joined no team. It waits for nothing."""
    if not teammates.is_joined(call):
        return None
    from waypost.results.sync import HubState
    from waypost.team import link

    found = link.status(call.store.folder)
    return HubState(
        machine=call.machine, connected=found.connected, problem=found.problem, unsent=found.unsent
    )


def attend(call: Call) -> "HubState | None":
    """The same, for one who keeps watching: the relay is started if need be, and stays."""
    if teammates.is_joined(call):
        from waypost.team import link

        link.ensure_relay(call.store.folder)
    return hub_state(call)

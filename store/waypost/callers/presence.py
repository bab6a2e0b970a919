"""Whether another agent is still there. A killed one keeps its lease for a while, but not its process."""

from typing import Literal

from waypost.callers.host_sessions import ENDED, SHARES_A_PROCESS
from waypost.db.call import Call
from waypost.db.local import AgentRow, HostSessionRow

Presence = Literal["running", "gone", "unknown"]


def of(call: Call, name: str) -> Presence:
    """`unknown` is an agent with a lease whose process was never seen, is hidden, or runs others too."""
    agent = call.store.get(AgentRow, name)
    found = _running(call, name)
    if agent and any(found) and agent.host != SHARES_A_PROCESS:
        return "running"  # a long command lapses its lease, but it is still there
    if agent is None or agent.expires_at <= call.now:
        return "gone"
    if any(found):
        return "unknown"
    # A sandbox may hide every process, which shows in the caller's own being hidden too.
    own = _running(call, call.caller.name)
    return "gone" if found and (call.caller.hooked or any(own) or not own) else "unknown"


def has_started(call: Call, name: str) -> bool:
    """Whether a start hook has fired for the agent, as none does for a subagent."""
    started = HostSessionRow.agent == name, HostSessionRow.worktree.is_null(False)
    return call.store.exists(HostSessionRow.select().where(*started))


def _running(call: Call, name: str) -> list[bool]:
    """For each process that is known to have run one of the agent's sessions, whether it still runs."""
    sessions = HostSessionRow.select(HostSessionRow.process).where(
        HostSessionRow.agent == name, HostSessionRow.state != ENDED, HostSessionRow.process.contains("@")
    )
    if not (keys := set(call.store.scalars(sessions))):
        return []
    from waypost.system import processes

    return [processes.key_of(key.partition("@")[0]) == key for key in keys]

"""The words for an agent that was started."""

import shlex

from waypost.results.starts import Start


def by_hand(start: Start) -> str:
    """The line of shell that opens the agent's host."""
    return f"cd {shlex.quote(start.worktree)} && {shlex.join(start.command)}"


def started(start: Start) -> str:
    where = f"in {start.worktree}" + f", on {start.branch}" * bool(start.branch)
    if start.state == "prepared":
        return f"{start.task} is reserved for {start.agent} {where}. This starts it:\n\n{by_hand(start)}"
    if start.state == "claimed":
        return f"{start.agent} has claimed {start.task} {where}."
    return (
        f"{start.task} is reserved for {start.agent} {where}. "
        "Its host is open but has not called in; its window may be asking you something."
    )

"""Which commits are a task's own: those made in its worktree while it was claimed."""

from waypost.db import journal
from waypost.db.call import Call
from waypost.db.commit_index import MADE as MADE
from waypost.db.local import AgentRow
from waypost.db.merge import STATE, applicable
from waypost.db.tables import TaskRow
from waypost.system import git
from waypost.util.times import SECOND


def under_claim(call: Call, row: TaskRow) -> dict[str, str]:
    """The commits of the present claim, each with the mark that its rebased copies share."""
    if not row.claim or not row.worktree or row.machine != call.machine:
        return {}
    from waypost.system import refs

    holder = call.store.get(AgentRow, row.holder)
    # What others commit after the holder has gone is not its work.
    span = row.since // SECOND, (holder.expires_at if holder else 2**62) // SECOND
    made = refs.made_in(row.worktree, row.commit, *span)
    if holder and holder.worktree and holder.worktree != row.worktree:
        made |= refs.made_in(holder.worktree, None, *span)  # it claimed first, and then made a worktree
    return made


def of_task(call: Call, task: str) -> dict[str, str]:
    """The commits of all its claims, in any clone."""
    row = call.store.get(TaskRow, task)
    found = under_claim(call, row) if row else {}
    for event in applicable(journal.events_of(call.store, TaskRow.kind, task)):
        if isinstance(state := event.fields.get(STATE), dict) and isinstance(made := state.get(MADE), dict):
            found |= {commit: str(mark) for commit, mark in made.items()}
    return {commit: mark for commit, mark in found.items() if git.is_commit_id(commit)}

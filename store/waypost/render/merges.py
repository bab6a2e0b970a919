"""The words for a merge, and for the worktree that it leaves."""

from waypost.render.tasks import tilde
from waypost.results.merges import Cleanup, Merge
from waypost.util.text import one_line


def planned(plan: Merge) -> str:
    """What a merge will do."""
    source = f"{one_line(plan.branch)} at {plan.approved[:8]}" if plan.branch else plan.approved[:8]
    files = (
        f"The files in {one_line(tilde(plan.checked_out))} will follow."
        if plan.checked_out
        else "It is not checked out, so no files change."
    )
    return f"{source} goes into {one_line(plan.into)}. {files} Nothing is pushed."


def merged(done: Merge) -> str:
    """What became of the work."""
    into, commit = one_line(done.into), (done.commit or "")[:8]
    if done.state != "merged":
        return f"{done.task} is already in {into}{commit and f', as {commit}'}."
    verb = "Squashed" if done.method == "squash" else "Merged"
    return f"{verb} {done.task} into {into} as {commit}. Nothing was pushed."


def removable(found: Cleanup) -> str:
    """What a removal takes, to follow a verb. Every ignored file is named, as git cannot bring it back."""
    also = f" and the branch {one_line(found.branch)}" if found.branch else ""
    files = f", with these ignored files: {', '.join(map(one_line, found.ignored))}" if found.ignored else ""
    return f"the worktree {one_line(tilde(found.worktree))}{also}{files}"


def offer(found: Cleanup) -> str:
    """The question that comes before a removal."""
    return f"Remove {removable(found)}?"


def left(found: Cleanup) -> str:
    """That the worktree went, or why it stays."""
    if found.removed:
        return f"Removed {removable(found)}."
    because = found.kept_because and f", as {found.kept_because}"
    return f"The worktree {one_line(tilde(found.worktree))} is kept{because}."

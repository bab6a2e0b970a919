"""The words for a merge, and for the worktree that it leaves."""

from waypost.util.text import one_line


def merged(task: str, into: str, commit: str | None, *, method: str, is_new: bool) -> str:
    """What became of the work."""
    if not is_new:
        return f"{task} is already in {one_line(into)}{f', as {commit[:8]}' if commit else ''}."
    verb = "Squashed" if method == "squash" else "Merged"
    return f"{verb} {task} into {one_line(into)} as {(commit or '')[:8]}. Nothing was pushed."


def removable(worktree: str, branch: str | None, ignored: tuple[str, ...]) -> str:
    """What a removal takes, to follow a verb. Every ignored file is named, since git cannot bring it back."""
    also = f" and the branch {one_line(branch)}" if branch else ""
    files = f", with these ignored files: {', '.join(map(one_line, ignored))}" if ignored else ""
    return f"the worktree {one_line(worktree)}{also}{files}"


def kept(worktree: str, because: str) -> str:
    """Why a worktree stays."""
    return f"The worktree {one_line(worktree)} is kept, as {because}."

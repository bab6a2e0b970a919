"""Facts read from the caller's checkout. Without git, or outside it, there simply are none."""

import os
from typing import NamedTuple

from waypost.system.gitdir import common_git_dir, find_worktree, read_head
from waypost.util.text import encodable

_TIMEOUT_SECONDS = 20
# Git sets these for its hooks. They would make every directory answer for the hook's checkout.
_REDIRECTIONS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")


class Checkout(NamedTuple):
    """Where a caller works. Each part is None where there is none."""

    worktree: str | None = None
    branch: str | None = None
    commit: str | None = None


def output(cwd: str, *arguments: str) -> str | None:
    """What a read-only git command prints, or None when it fails."""
    import subprocess

    try:
        done = subprocess.run(
            ["git", "--no-optional-locks", *arguments],
            cwd=cwd,
            env=environment(),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_TIMEOUT_SECONDS,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    return done.stdout.decode(errors="replace").rstrip("\n") if done.returncode == 0 else None


def bounded(cwd: str, most_bytes: int, *arguments: str) -> tuple[str, bool]:
    """The start of what a read-only git command prints, and whether size or time cut it short."""
    import subprocess
    import threading

    try:
        process = subprocess.Popen(
            ["git", "--no-optional-locks", *arguments],
            cwd=cwd,
            env=environment(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
    except OSError:
        return "", False
    with process:
        assert process.stdout
        deadline = threading.Timer(_TIMEOUT_SECONDS, process.kill)
        deadline.start()
        data = process.stdout.read(max(most_bytes, 0) + 1)
        is_late = not deadline.is_alive() or deadline.finished.is_set()
        deadline.cancel()
        process.kill()
    return data.decode(errors="replace"), is_late or len(data) > most_bytes


def environment() -> dict[str, str]:
    """This process's variables, without those that would send git to another checkout."""
    return {name: value for name, value in os.environ.items() if name not in _REDIRECTIONS}


def resolve(cwd: str, revision: str) -> str | None:
    """The commit that a branch or a commit id names, if this repository has it."""
    return (
        None
        if "\0" in revision
        else output(cwd, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
    )


def same_repository(worktree: str, other: str) -> bool:
    """Whether two folders are worktrees of one repository. Git must not run at just any stored path."""
    return "\0" not in other and common_git_dir(other) == (common_git_dir(worktree) or "")


def worktree_of(cwd: str) -> str | None:
    """The top of the checkout that holds `cwd`, in a form that can be stored."""
    top = find_worktree(cwd)
    return top and encodable(top)


def checkout(cwd: str) -> Checkout:
    """The worktree, branch and commit at `cwd`."""
    worktree = worktree_of(cwd)
    if worktree is None:
        return Checkout()
    branch, commit = read_head(worktree)
    if is_commit_id(commit):  # the usual case, which spares a process
        return Checkout(worktree, encodable(branch), commit)
    head = output(cwd, "rev-parse", "HEAD", "--abbrev-ref", "HEAD")
    if head is None:  # no commit yet
        return Checkout(worktree, output(cwd, "symbolic-ref", "--short", "HEAD"))
    commit, _, branch = head.partition("\n")
    return Checkout(worktree, None if branch == "HEAD" else branch, commit)


def dirty_files(worktree: str | None) -> list[str]:
    """The paths with uncommitted changes, untracked ones included."""
    if worktree is None or not os.path.isdir(worktree):
        return []
    status = output(worktree, "status", "--porcelain", "-z", "--no-renames") or ""
    return [entry[3:] for entry in status.split("\0") if entry]


def lacks(cwd: str, commit: str) -> bool:
    """Whether there is a checkout here whose history does not hold the commit."""
    if not is_commit_id(commit) or output(cwd, "rev-parse", "--verify", "HEAD") is None:
        return False
    return output(cwd, "merge-base", "--is-ancestor", commit, "HEAD") is None


def is_commit_id(text: str) -> bool:
    """Whether the text is a commit id. A stored one is checked before it reaches git's arguments."""
    return 7 <= len(text) <= 64 and not text.strip("0123456789abcdef")

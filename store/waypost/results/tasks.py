"""What the operations on tasks return beside the tasks themselves."""

from waypost.records import (
    Commit,
    Link,
    Task,
)
from waypost.util.frozen import Frozen


class Closing(Frozen):
    closed: tuple[Task, ...]
    unblocked: tuple[Task, ...]


class Branch(Link):
    """A line of a dependency tree. A task that is `repeated` was already unfolded above."""

    depth: int
    repeated: bool
    left_out: int = 0  # its own links that the tree has no room for


class Held(Frozen):
    record: Task
    why_not_ready: tuple[str, ...]


class EarlierWork(Frozen):
    """What an earlier holder left on another branch or in another worktree, and the present work lacks."""

    holder: str
    worktree: str | None
    branch: str | None
    commits: tuple[Commit, ...] = ()  # newest first
    uncommitted: tuple[str, ...] = ()  # in its worktree, now
    remarks: tuple[str, ...] = ()

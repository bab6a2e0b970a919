"""What merging approved work did, and what it leaves to clean up."""

from dataclasses import replace
from typing import Literal

from waypost.records import (
    Verification,
)
from waypost.util.frozen import Frozen


class Cleanup(Frozen):
    """The worktree of merged work and its branch, with the ignored files that go with them."""

    worktree: str
    branch: str | None = None
    ignored: tuple[str, ...] = ()
    kept_because: str = ""  # empty if it can be removed
    removed: bool = False


class Merge(Frozen):
    """A merge that is planned, was made, or is not needed."""

    task: str
    state: Literal["planned", "merged", "already_merged"]
    method: Literal["merge", "squash"]
    branch: str | None
    approved: str
    into: str
    checked_out: str | None = None  # the worktree that follows the target
    commit: str | None = None
    rewritten: bool = False  # the target has it only in another form, or has changed it since
    check: Verification | None = None
    cleanup: Cleanup | None = None

    def leaving(self, cleanup: Cleanup | None) -> "Merge":
        return replace(self, cleanup=cleanup)

"""Where on this machine the work on a task lies, for the person's own commands."""

import os
from typing import NamedTuple

from waypost.db.call import Call
from waypost.system import git
from waypost.system.gitdir import on_disk
from waypost.views import review


class Workplace(NamedTuple):
    """`folder` is the worktree if there is one, and else the caller's own checkout."""

    folder: str
    worktree: str | None = None
    branch: str | None = None
    machine: str | None = None  # another of the team's, where the work is


def of(call: Call, task_id: str | None) -> Workplace:
    """A stored worktree may come from another clone, so it counts only if it is one of this repository's."""
    own = on_disk(call.worktree) if call.worktree else call.cwd
    if task_id is None:
        return Workplace(own)
    work = review.review(call, task_id, 1)
    if not (work.worktree and call.worktree and git.same_repository(call.worktree, work.worktree)):
        return Workplace(own, branch=work.branch, machine=work.machine)
    worktree = os.path.realpath(on_disk(work.worktree))
    return Workplace(worktree, worktree, work.branch)


def file_here(call: Call, name: str) -> str | None:
    """The absolute path of a stored file name, if it is a file inside the caller's checkout."""
    top = os.path.realpath(of(call, None).folder)
    path = os.path.realpath(os.path.join(top, on_disk(name)))
    return path if path.startswith(top + os.sep) and os.path.isfile(path) else None

"""Which knowledge describes the files that a task's work has changed."""

from collections.abc import Sequence

from waypost.db.call import Call
from waypost.db.tables import KnowledgeRow, TaskRow
from waypost.knowledge import staleness
from waypost.system import git
from waypost.util import globs
from waypost.util.tuples import NamedTuple
from waypost.work import commits, lookup

_MOST_BYTES = 100_000


class _Work(NamedTuple):
    committed: list[str]
    uncommitted: list[str]
    last_commit: str | None


def by_task(call: Call, task_id: str) -> list[KnowledgeRow]:
    """The records anchored to files that the work changed, or if git cannot tell, to the task's paths."""
    with call.store.reading():
        task = lookup.require(call, task_id)
        own = commits.of_task(call, task.id)
    work = None
    with call.asking_git("Which files the work changed is unknown, so the task's paths stand in for them."):
        work = _work(call, task, [*own])
    with call.store.reading():
        near = staleness.anchored_near(call, [*work.committed, *work.uncommitted] if work else task.paths)
        # What was decided on the task, or its holder wrote or confirmed, describes this very work.
        found = [row for row in near if task.id not in (getattr(row, "task", None), *row.anchor_tasks)]
    if work is None:
        return [row for row in found if globs.overlap(row.paths, task.paths)]
    patterns = {pattern for row in found for pattern in row.paths}
    in_commits, in_tree = _reached(patterns, work.committed), _reached(patterns, work.uncommitted)
    # What was written at the work's last commit already knows of that commit.
    return [
        row
        for row in found
        if not in_tree.isdisjoint(row.paths)
        or (row.anchor_commit != work.last_commit and not in_commits.isdisjoint(row.paths))
    ]


def _work(call: Call, task: TaskRow, own: list[str]) -> _Work | None:
    """None when nothing here says what the work was. Every close pays for this, so it asks git little."""
    if call.worktree is None:
        return None
    tree = call.worktree if call.holds(task) else task.worktree if task.claim else None
    if tree and not (task.machine == call.machine and git.same_repository(call.worktree, tree)):
        tree = None
    present = "".join(f"{commit}\n" for commit in git.present(call.worktree, own))
    listing = ("diff-tree", "--stdin", "-r", "-z", "--root", "--no-commit-id", "--name-only", "--no-renames")
    names = git.read(call.worktree, _MOST_BYTES, *listing, stdin=present)[0] if present else ""
    last_commit = git.checkout(tree).commit if tree else task.commit
    work = _Work(names.split("\0")[:-1], git.dirty_files(tree), last_commit)
    has_not_moved = tree is not None and last_commit == task.commit
    return work if work.committed or work.uncommitted or has_not_moved else None


def _reached(patterns: set[str], paths: Sequence[str]) -> set[str]:
    """The patterns that cover a path, or lie inside one: git names a new folder or a submodule as a whole."""
    wholes = globs.Index(paths)
    return {*globs.Index(patterns).files_by_pattern(paths), *filter(wholes.matching, patterns)}

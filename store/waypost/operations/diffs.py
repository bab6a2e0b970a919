"""Reading a review's diff: list its files, then load each when it is wanted.

Where git fails, the result's remarks say so. Nothing here touches a working tree, the index or a ref.
"""

import os

from waypost.db.call import Call, writing
from waypost.db.local_rest import ViewedRow
from waypost.errors import BadInput, Refused
from waypost.results import Rule
from waypost.results.diffs import ChangedFile, FileDiff, FileList
from waypost.system import git
from waypost.system.gitdir import on_disk
from waypost.util.text import one_line
from waypost.views import diff_files, heeding, review
from waypost.work import lookup

CONTEXT = 3
WHOLE_FILE = diff_files.MOST_CONTEXT  # as a `context`


def files(
    call: Call, task_id: str, *, commit: str | None = None, since_review: bool = False, quick: bool = False
) -> FileList:
    """The files that the work changed: in all, in one of its commits, or since it was last sent back.

    With `quick`, only the start of a large diff is read, so that there is something to show at once.
    """
    return diff_files.files(call, task_id, commit, since_review, quick)


def file_diff(call: Call, listed: FileList, file: ChangedFile, context: int = CONTEXT) -> FileDiff:
    """The hunks of one file of the list, with that many unchanged lines around each change."""
    if context < 0 or listed.span is None:
        raise BadInput("The context cannot be negative." if listed.span else "This diff has no files.")
    return diff_files.file_diff(listed.span, file, min(context, WHOLE_FILE))


def governing(call: Call, listed: FileList) -> tuple[Rule, ...]:
    """The records that govern the listed files, and whether the agent was told of each."""
    paths = (path for file in listed.files for path in (file.path, file.old_path) if path)
    return heeding.rules(call, listed.task, [*dict.fromkeys(paths)])


@writing
def mark_viewed(call: Call, task_id: str, file: ChangedFile, viewed: bool = True) -> ChangedFile:
    """Mark a file's change as viewed, or not, on this machine. A different change to it has no mark."""
    task = lookup.require(call, task_id).id
    call.store.run(ViewedRow.delete().where(ViewedRow.task == task, ViewedRow.content == file.content_id))
    if viewed:
        call.store.run(ViewedRow.insert(task=task, content=file.content_id))
    return file._replace(viewed=viewed)


def path_on_disk(call: Call, task_id: str, file: ChangedFile) -> str:
    """The absolute path of the file in the work's own worktree, for an editor."""
    work = review.review(call, task_id, 1)
    if work.machine:
        raise Refused(f"The work is on {one_line(work.machine, 60)}, so there is no file to open here.")
    if not (work.worktree and call.worktree and git.same_repository(call.worktree, work.worktree)):
        raise Refused("The work's worktree is not here, so there is no file to open.")
    if work.branch and git.checkout(work.worktree).branch != work.branch:
        raise Refused(f"The work's worktree has left the branch {work.branch}, so its files are others.")
    top = os.path.realpath(on_disk(work.worktree))
    path = os.path.join(top, os.fsdecode(file.names[1]))
    if not os.path.isfile(path) or not os.path.realpath(path).startswith(top + os.sep):
        raise Refused(f"{one_line(file.path, 200)} is not a file in the work's worktree now.")
    return path

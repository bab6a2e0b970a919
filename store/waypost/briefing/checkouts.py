"""What git says of a piece of work as of now. Its failure is said, so that it is never read as clean."""

import os
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext

from waypost.briefing import quoting
from waypost.briefing.budget import Entry, Need
from waypost.db.call import Call
from waypost.records import Checkpoint, Commit
from waypost.render.layout import joined
from waypost.results import EarlierWork
from waypost.system import git, gitdir
from waypost.util.text import counted, one_line
from waypost.util.tuples import NamedTuple

_COMMITS, _FILES = 8, 15
_MOST_BYTES = 200_000


class State(NamedTuple):
    """`commits` has the newest first: its id, when it was written and its subject.

    What git could not tell is None.
    """

    commits: list[list[str]] | None = None
    uncommitted: list[str] | None = None
    trouble: str = ""


def asking_ahead(call: Call, worktree: str | None, base: str | None) -> AbstractContextManager[None]:
    """Have git work on the answers to `read` while the block does other things."""
    if not (worktree and _is_here(call, worktree)):
        return nullcontext()
    return git.ahead(worktree, git.STATUS, *_logs(worktree, base)[:1])


def read(call: Call, worktree: str, base: str | None) -> State:
    """The worktree's uncommitted files, and its commits since `base`."""
    if not _is_here(call, worktree):
        return State(trouble="Its worktree is not here.")
    state = State()
    try:
        if base and git.is_commit_id(base):
            state = _commits(worktree, base)
        return state._replace(uncommitted=git.dirty_files(worktree))
    except git.GitFailed as error:
        return state._replace(trouble=error.cause)


def _is_here(call: Call, worktree: str) -> bool:
    return worktree == call.worktree or bool(call.worktree and git.same_repository(call.worktree, worktree))


def _logs(worktree: str, base: str | None) -> list[tuple[str, ...]]:
    """The ways to list the commits since `base`, to be tried in turn. There are none if it has not moved."""
    top = gitdir.on_disk(worktree)
    if not (base and git.is_commit_id(base)) or gitdir.read_head(top)[1] == base:
        return []
    log = ("log", "--no-show-signature", "--first-parent", "--format=%H %at %s", f"^{base}^{{commit}}")
    every = (*log, "--ignore-missing", "HEAD")
    # After a rebase the trunk's commits lie on the way. Once it is merged, the trunk has them all.
    is_main_worktree = os.path.isdir(f"{top}/.git")
    return [*(() if is_main_worktree else [(*every, "^main-worktree/HEAD", "--")]), (*every, "--")]


def _commits(worktree: str, base: str) -> State:
    try:
        texts = (git.read(worktree, _MOST_BYTES, *log)[0] for log in _logs(worktree, base))
        return State([line.split(" ", 2) for line in next(filter(None, texts), "").split("\n")[:-1]])
    except git.GitFailed as error:
        if isinstance(error, git.GitTimedOut) or git.resolve(worktree, base):
            raise
        return State(trouble="The commit of the claim is not in this repository.")


def since(state: State, point: Checkpoint, base: str | None) -> str:
    """The commits after the checkpoint, in a few words. If a rebase has replaced its own, dates tell."""
    commits = state.commits or []
    ids, written = [*(commit[0] for commit in commits), base], point.created_at.timestamp()
    count = (
        ids.index(point.commit)
        if point.commit in ids
        else sum(int(at or 0) > written for _, at, _ in commits)
    )
    return counted(count, "commit") if count else ""


def left_elsewhere(work: EarlierWork) -> Entry:
    """The way to what an earlier holder left."""
    place = joined(
        work.branch and f"on branch {work.branch}", work.worktree and f"in {work.worktree}", by=" "
    )

    def text(most_commits: int, most_files: int) -> str:
        return joined(
            one_line(f"Left by {work.holder} {place}. {' '.join(work.remarks)}"),
            work.commits
            and f"{counted(len(work.commits), 'commit')} that this work lacks:"
            + _listed(work.commits[:most_commits]).replace("\n", "\n  "),
            work.uncommitted and f"Uncommitted there: {quoting.names(work.uncommitted, most_files)}",
            by="\n    ",
        )

    return Entry(f"  {text(_COMMITS, _FILES)}", Need.RESUMING, short=f"  {text(1, 3)}")


def _listed(commits: Sequence[Commit]) -> str:
    return "".join(f"\n    {one.id[:8]} {quoting.inline(one.subject, 100)}" for one in commits)


def entries(state: State, *, where: str = "") -> list[Entry]:
    """`where` is said of work that is not in the reader's own worktree."""
    found = []
    if state.commits:
        commits = [Commit(id=commit, subject=subject) for commit, _, subject in state.commits[:_COMMITS]]
        label = f"  {counted(len(state.commits), 'commit')} since the claim{where}, latest first:"
        found.append(Entry(label + _listed(commits), Need.RESUMING, short=label + _listed(commits[:1])))
    elif state.commits is not None:
        found.append(Entry(f"  No commits since the claim{where}.", Need.RESUMING))
    if state.uncommitted is not None:
        whole, short = (
            f"  Uncommitted now{where}: {quoting.names(state.uncommitted, most) or 'nothing'}"
            for most in (_FILES, 3)
        )
        found.append(Entry(whole, Need.RESUMING, short=short))
    if state.trouble:
        unknown = ["commits"] * (state.commits is None) + ["uncommitted files"] * (state.uncommitted is None)
        found.append(Entry(f"  Unknown{where}: {' and '.join(unknown)}. {state.trouble}", Need.RESUMING))
    return found

"""What git says of a piece of work as of now. Its failure is said, so that it is never read as clean."""

from typing import NamedTuple

from waypost.briefing import quoting
from waypost.briefing.budget import Entry, Need
from waypost.db.call import Call
from waypost.system import git
from waypost.util.text import counted

_COMMITS, _FILES = 8, 15
_MOST_BYTES = 200_000


class State(NamedTuple):
    """`commits` are ids and subjects, the newest first. What git could not tell is None."""

    commits: list[tuple[str, str]] | None = None
    uncommitted: list[str] | None = None
    trouble: str = ""


def read(call: Call, worktree: str, base: str | None, deadline: float) -> State:
    """The worktree's uncommitted files, and its commits since `base`."""
    if not (call.worktree and git.same_repository(call.worktree, worktree)):
        return State(trouble="Its worktree is not here.")
    state = State()
    try:
        if base and git.is_commit_id(base):
            state = _commits(worktree, base, deadline)
        return state._replace(uncommitted=git.dirty_files(worktree, deadline=deadline))
    except git.GitFailed as error:
        return state._replace(trouble=error.cause)


def _commits(worktree: str, base: str, deadline: float) -> State:
    if git.checkout(worktree).commit == base:
        return State([])
    if not git.resolve(worktree, base, deadline=deadline):
        return State(trouble="The commit of the claim is not in this repository.")
    log = ("log", "--no-show-signature", "--first-parent", "--format=%H %s", "--ignore-missing", "HEAD")
    # After a rebase the trunk's commits lie on the way. Once it is merged, the trunk has them all.
    for excluded in ((base, "main-worktree/HEAD"), (base,)):
        if text := git.read(worktree, _MOST_BYTES, *log, "--not", *excluded, "--", deadline=deadline)[0]:
            break
    return State([line.partition(" ")[::2] for line in text.split("\n")[:-1]])


def entries(state: State, *, where: str = "") -> list[Entry]:
    """`where` is said of work that is not in the reader's own worktree."""
    found = []
    if commits := state.commits:
        listed = [
            f"\n    {commit[:8]} {quoting.inline(subject, 100)}" for commit, subject in commits[:_COMMITS]
        ]
        label = f"  {counted(len(commits), 'commit')} since the claim{where}, latest first:"
        found.append(Entry(label + "".join(listed), Need.RESUMING, short=label + listed[0]))
    elif commits is not None:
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

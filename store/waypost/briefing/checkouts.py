"""What git says of a piece of work as of now. Its failure is said, so that it is never read as clean."""

from collections.abc import Sequence

from waypost.briefing import quoting
from waypost.briefing.budget import Entry, Need
from waypost.db.call import Call
from waypost.records import Checkpoint, Commit
from waypost.render.layout import joined
from waypost.results import EarlierWork
from waypost.system import git
from waypost.util.text import counted, one_line
from waypost.util.tuples import NamedTuple

_COMMITS, _FILES = 8, 15
_MOST_BYTES = 200_000


class State(NamedTuple):
    """`commits` has the newest first, each with when it was written. What git could not tell is None."""

    commits: dict[Commit, int] | None = None
    uncommitted: list[str] | None = None
    trouble: str = ""


def read(call: Call, worktree: str, base: str | None) -> State:
    """The worktree's uncommitted files, and its commits since `base`."""
    if not (call.worktree and git.same_repository(call.worktree, worktree)):
        return State(trouble="Its worktree is not here.")
    state = State()
    try:
        if base and git.is_commit_id(base):
            state = _commits(worktree, base)
        return state._replace(uncommitted=git.dirty_files(worktree))
    except git.GitFailed as error:
        return state._replace(trouble=error.cause)


def _commits(worktree: str, base: str) -> State:
    if git.checkout(worktree).commit == base:
        return State({})
    if not git.resolve(worktree, base):
        return State(trouble="The commit of the claim is not in this repository.")
    log = ("log", "--no-show-signature", "--first-parent", "--format=%H %at %s", "--ignore-missing", "HEAD")
    # After a rebase the trunk's commits lie on the way. Once it is merged, the trunk has them all.
    for excluded in ((base, "main-worktree/HEAD"), (base,)):
        if text := git.read(worktree, _MOST_BYTES, *log, "--not", *excluded, "--")[0]:
            break
    found = (line.split(" ", 2) for line in text.split("\n")[:-1])
    return State({Commit(id=commit, subject=subject): int(at or 0) for commit, at, subject in found})


def since(state: State, point: Checkpoint, base: str | None) -> str:
    """The commits after the checkpoint, in a few words. If a rebase has replaced its own, dates tell."""
    commits = state.commits or {}
    ids = [*(commit.id for commit in commits), base]
    later = sum(at > point.created_at.timestamp() for at in commits.values())
    count = ids.index(point.commit) if point.commit in ids else later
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
    if commits := [*(state.commits or ())]:
        label = f"  {counted(len(commits), 'commit')} since the claim{where}, latest first:"
        found.append(
            Entry(label + _listed(commits[:_COMMITS]), Need.RESUMING, short=label + _listed(commits[:1]))
        )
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

"""A task's checks, and whether each run still speaks for the work as it stands.

Git is started only for a run at another commit than the work's, so none of this belongs inside a write.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from peewee import fn

from waypost.db.call import Call
from waypost.db.prepared import prepared
from waypost.db.tables import TaskRow, VerificationRow
from waypost.records import Freshness, Verification
from waypost.system import git
from waypost.util.text import counted
from waypost.util.tuples import NamedTuple
from waypost.work import task_records

_MOST = 20  # of the checks that failed, and of those that passed
_GIT_SECONDS = 3
_NOT_COMPARED = "its commit has not been compared"


class Place(NamedTuple):
    """Where a task's work is. Without a `commit`, `unknown` says why."""

    worktree: str | None
    commit: str | None
    unknown: str = "the work has no commit to compare"


class Runs(NamedTuple):
    checks: tuple[Verification, ...] = ()  # each command's latest run, the failed first
    verifications: tuple[Verification, ...] = ()  # the last run, then the failed ones before it


def on(call: Call, task: str, *, with_git: bool = True) -> Runs:
    """The task's runs, judged against its work."""
    with call.store.reading():
        recent = task_records.verifications_on(call, task)
        latest = [*map(task_records.verification_record, call.store.rows(_latest(task)))] if recent else []
    failed, passed = ([run for run in latest if run.passed == wanted][:_MOST] for wanted in (False, True))
    found = judged(call, [*failed, *passed, *recent], with_git=with_git)
    count = len(failed) + len(passed)
    return Runs(found[:count], found[count:])


@prepared
def _latest(task: str) -> Any:
    run = VerificationRow
    nth = fn.row_number().over(
        partition_by=[run.command, run.folder], order_by=[run.born.desc(), run.id.desc()]
    )
    ranked = run.select(run.id, nth.alias("nth")).where(run.task == task).alias("ranked")
    newest = ranked.select_from(ranked.c.id).where(ranked.c.nth == 1)
    return run.select().where(run.id.in_(newest)).order_by(run.born.desc(), run.id.desc())


def judged(call: Call, runs: Sequence[Verification], *, with_git: bool = True) -> tuple[Verification, ...]:
    """These runs of one task, each with its `freshness` and `summary`. Earlier answers need no git."""
    if not runs:
        return ()
    with git.within(_GIT_SECONDS if with_git else 0):
        failure = "git failed" if with_git else _NOT_COMPARED
        work = place(call, runs[0].task, failure)
        return tuple(_judged(call, run, work, failure) for run in runs)


def awaits_git(run: Verification) -> bool:
    """Whether the run was judged without git, which could say more of it."""
    return run.freshness == "unknown" and (not run.passed or run.summary.endswith(_NOT_COMPARED))


def place(call: Call, task: str, git_failure: str = "git failed") -> Place:
    """The work's worktree, with the commit that was submitted or closed, or else its present head."""
    with call.store.reading():
        row = call.store.get(TaskRow, task)
        if row is None:
            return Place(None, None)
        point = task_records.latest_handover(call, task)
        where: Any = row if row.claim or (row.commit and row.worktree) else point
        # An agent often claims first, and then makes its worktree. Its runs show where it went.
        if row.claim or not where:
            where = _last_place(call.store.rows(_latest(task)), row) or where
    worktree, branch = (where.worktree, where.branch) if where else (None, None)
    if row.status in ("review", "closed") and not row.claim:
        return Place(worktree, row.commit or (point.commit if point else None))
    if row.claim and row.machine not in (None, call.machine):
        return Place(worktree, None, "the work is on another machine")
    try:
        head = _head(call, worktree, branch)
    except git.GitFailed:
        return Place(worktree, None, git_failure)
    return Place(worktree, head or (point.commit if point and not row.claim else None))


def _last_place(runs: Iterable[VerificationRow], row: TaskRow) -> VerificationRow | None:
    def is_holders(run: VerificationRow) -> bool:
        return run.author == row.holder and run.born >= (row.since or 0) * 1000

    return next((run for run in runs if run.worktree and (not row.claim or is_holders(run))), None)


def _head(call: Call, worktree: str | None, branch: str | None) -> str | None:
    if call.worktree is None:
        return None
    if worktree and git.same_repository(call.worktree, worktree):
        there = git.checkout(worktree)
        if there.branch == branch or branch is None:
            return there.commit
    return git.resolve(call.worktree, f"refs/heads/{branch}") if branch else None


def _judged(call: Call, run: Verification, work: Place, git_failure: str) -> Verification:
    since = None
    freshness: Freshness
    try:
        freshness, words, since = _compared(call, run, work)
    except git.GitFailed:
        freshness, words = "unknown", git_failure
    except LookupError:
        freshness, words = "unknown", "the commits to compare are not here"
    if run.reported and freshness == "current":
        freshness, words = "unknown", "it was only reported"
    result = "passed" if run.passed else f"failed (exit {run.exit_code})"
    if freshness == "unknown":
        summary = f"{result}, but cannot be confirmed: {words}" if run.passed else result
    else:
        summary = f"{'outdated: ' * (freshness == 'outdated' and run.passed)}{result} {words}".rstrip()
    return replace(run, freshness=freshness, commits_since=since, summary=summary)


def _compared(call: Call, run: Verification, work: Place) -> tuple[Freshness, str, int | None]:
    """The run's freshness, the words that explain it, and how many commits the work has gained since."""
    if run.commit is None:
        return "unknown", "it ran at no commit", None
    if run.dirty_unknown:
        return "unknown", "git failed when it ran", None
    if work.commit is None:
        return "unknown", work.unknown, None
    dirty = "with uncommitted changes" * run.dirty
    if run.commit == work.commit:
        return "uncommitted" if run.dirty else "current", dirty, 0
    with call.store.reading():
        row = call.store.get(VerificationRow, run.id)
    if row and row.merged_from == work.commit:
        return "current", "on the merged result", 0
    if call.worktree is None:
        raise LookupError
    from waypost.system import contents

    gap = contents.distance(call.worktree, run.commit, work.commit)
    if gap.digest and gap.digest == (row and row.dirty_digest) if run.dirty else gap.is_same_tree:
        return "current", "", 0
    if not gap.ahead:
        return "unknown", "it ran on later commits than the work's", None
    if gap.behind:
        when, since = "on a commit that the work does not have", None
    else:
        when, since = f"{counted(gap.ahead, 'commit')} ago", gap.ahead
    return "outdated", when + (dirty and f", {dirty}"), since

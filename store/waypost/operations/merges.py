"""Merging approved work into a branch, and removing its worktree afterwards. Both are for the person."""

import os
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from waypost import limits, settings
from waypost.db import commit_index, journal
from waypost.db.call import Call
from waypost.db.local import AgentRow
from waypost.db.merge import applicable
from waypost.db.tables import TaskRow
from waypost.errors import NotFound, Outdated, Refused, WaypostError
from waypost.hints import Hint
from waypost.operations import running
from waypost.records import Verification
from waypost.results.merges import Cleanup, Merge
from waypost.system import git, gitdir, merges, merging, refs, worktrees
from waypost.system.gitdir import as_text, on_disk
from waypost.system.merging import Attempt
from waypost.system.worktrees import named
from waypost.util.text import encodable, one_line
from waypost.views import landing
from waypost.work import agents, lookup, ownership, task_records

_TRIES = 3
_NOTHING = "Nothing was merged."


class Watcher(NamedTuple):
    """The door's side of a running merge."""

    show: Callable[[bytes], None] = lambda output: None  # gets the check's output, and any delay's reason
    stop: threading.Event | None = None  # calls the merge off, unless the branch is already moving
    lend_terminal: merging.Lender = lambda sign: sign()  # signing may ask for a passphrase

    def require_going(self) -> None:
        if self.stop and self.stop.is_set():
            raise Refused(f"It was stopped. {_NOTHING}")


class _Work(NamedTuple):
    """Approved work, and where git has it."""

    task: str
    title: str
    done: str
    commit: str
    branch: str | None
    worktree: str | None
    left_out: tuple[str, ...]  # uncommitted when it was submitted
    merges: list[dict[str, Any]]


def plan(call: Call, task_id: str, *, into: str | None = None, squash: bool | None = None) -> Merge:
    """What `merge` would do now, or its refusal. Nothing changes, once a killed merge is dealt with."""
    work = _approved(call, task_id)
    if is_unfinished(call.cwd) and (said := recover(call)):
        call.warn(said)
    planned = _prepare(call, work, into, squash)[0]
    return planned if planned.state == "planned" else planned.leaving(_cleanup(call, work, planned))


def merge(
    call: Call,
    task_id: str,
    *,
    into: str | None = None,
    squash: bool | None = None,
    check: Sequence[str] = (),
    watcher: Watcher | None = None,
) -> Merge:
    """Merge the approved commit, if the `check` command passes on the result."""
    work, watcher = _approved(call, task_id), watcher or Watcher()
    show, waits = watcher.show, iter([b"Waiting for another merge to end.\n"])

    def waiting() -> None:
        watcher.require_going()
        show(next(waits, b""))

    with merging.turn(_common(call), waiting) as turn:
        if said := _settle_killed(call):
            show(f"{said}\n".encode())  # now, since a refusal would carry no warning
        for _ in range(_TRIES):
            work = _approved(call, work.task)
            planned, old, tree = _prepare(call, work, into, squash)
            if planned.state != "planned":
                return planned.leaving(_cleanup(call, work, planned))
            with suppress(Outdated):
                done = _attempt(call, work, planned, (old, tree), check, watcher, turn)
                if work.left_out:
                    call.warn(
                        f"These were uncommitted at the submission, and are left out: {named(work.left_out)}."
                    )
                return done.leaving(_cleanup(call, work, done))
            show(f"{planned.into} has moved meanwhile.\n".encode())
    raise Refused(f"{planned.into} moved during each of {_TRIES} tries. {_NOTHING} Try when it is quieter.")


def _common(call: Call) -> str:
    if not (common := call.worktree and gitdir.common_git_dir(on_disk(call.worktree))):
        raise Refused("This is not a git checkout, so there is nothing to merge into.")
    return common


def _approved(call: Call, task_id: str) -> _Work:
    if call.caller.is_agent:
        raise Refused("Merging is for the person. Leave the work on its branch.")
    with call.store.reading():
        row = lookup.require(call, task_id)
        if row.status == "review":
            raise Refused(f"{row.id} is not approved yet.", Hint("approve it", "approve", row.id))
        if not ownership.approved_submission(call, row):
            state = "was closed without a review" if row.status == "closed" else "is not approved"
            raise Refused(f"{row.id} {state}. Only work that was submitted and approved can be merged.")
        if not row.commit or not git.is_commit_id(row.commit):
            raise Refused(f"{row.id} was not submitted at a commit, so there is nothing to merge.")
        left = task_records.latest_handover(call, row.id)
        said = (left.worktree, tuple(left.dirty_files)) if left else (None, ())
        done = left.done if left else ""
        return _Work(row.id, row.title, done, row.commit, row.branch, *said, _merges(call, row.id))


def _merges(call: Call, task: str) -> list[dict[str, Any]]:
    events = applicable(journal.events_of(call.store, TaskRow.kind, task))
    return [found for event in events if isinstance(found := event.fields.get(commit_index.MERGED), dict)]


def _prepare(call: Call, work: _Work, into: str | None, squash: bool | None) -> tuple[Merge, str, str]:
    """The plan, the commit that the target stands on, and the merged tree."""
    _common(call)
    here = on_disk(call.worktree or "")
    trunk = _trunk(call)
    target = as_text(trunk.name) if into is None else limits.text(into, "branch", required=True)
    if not target:
        raise NotFound("There is no trunk to merge into here.", Hint("name a branch", into="BRANCH"))
    ref = f"refs/heads/{on_disk(target)}"
    old = git.ask(here, "check-ref-format", ref) is not None and git.resolve(here, ref)
    if not old:
        raise NotFound(
            f"There is no branch {one_line(target, 100)} here.", Hint("name another", into="BRANCH")
        )
    if git.resolve(here, work.commit) is None:
        raise Refused(f"The approved commit, {work.commit[:8]}, is not in this repository. Fetch its branch.")
    is_squash = settings.get(call, "merge_squash") if squash is None else squash
    planned = Merge(
        task=work.task,
        state="planned",
        method="squash" if is_squash else "merge",
        branch=work.branch,
        approved=work.commit,
        into=target,
    )
    is_in = replace(planned, state="already_merged")
    ours = (str(one.get("commit")) for one in work.merges if one.get("approved") == work.commit)
    for one in (*ours, work.commit):
        if git.is_commit_id(one) and git.merge_base(here, one, old) == one:
            return replace(is_in, commit=one), old, ""
    if git.merge_base(here, work.commit, old) is None:
        raise Refused(f"{work.task} shares no history with {target}. {_NOTHING}")
    tree, conflicts = merging.merged_tree(here, old, work.commit)
    if not conflicts and tree == git.ask(here, "rev-parse", f"{old}^{{tree}}"):
        return is_in, old, ""
    if not merges.lacking(here, work.commit, old):
        return replace(is_in, rewritten=True), old, ""
    at_origin = {*trunk.tips} - {old} if target == as_text(trunk.name) else ()
    if any(not merges.lacking(here, work.commit, tip) for tip in at_origin):
        raise Refused(f"{work.task} is already in origin/{target}. Pull that into {target} instead.")
    _require_unmoved(here, work)
    if conflicts:
        raise Refused(f"{work.task} conflicts with {target} in {named(conflicts)}. {_NOTHING}")
    if holder := worktrees.holding(here, on_disk(target)):
        worktrees.require_room(holder, old, tree)
    return replace(planned, checked_out=holder and as_text(holder)), old, tree


def _trunk(call: Call) -> refs.Trunk:
    found = refs.trunk_branch(call.worktree or "", settings.get(call, "trunk_branch"))
    return found or refs.Trunk("", [])


def _require_unmoved(here: str, work: _Work) -> None:
    tip = work.branch and git.resolve(here, f"refs/heads/{work.branch}")
    if tip and git.merge_base(here, tip, work.commit) != tip:
        raise Refused(
            f"{work.branch} has moved to {tip[:8]} since {work.commit[:8]} was submitted, and only that was "
            f"approved. {_NOTHING}",
            Hint("have it submitted again", "reopen", work.task),
        )


def _attempt(
    call: Call,
    work: _Work,
    planned: Merge,
    start: tuple[str, str],
    check: Sequence[str],
    watcher: Watcher,
    turn: int,
) -> Merge:
    """Make the commit, check it, and move the target to it. Whatever happens, nothing is left over."""
    (old, tree), here = start, on_disk(call.worktree or "")
    attempt = Attempt(_common(call), here, work.task, work.commit, planned.method, on_disk(planned.into), old)
    attempt.worktree = planned.checked_out and on_disk(planned.checked_out)
    run, failure = None, None
    try:
        attempt.save()
        merging.commit(attempt, tree, _message(work, planned), watcher.lend_terminal, check_out=bool(check))
        run = _check(call, attempt, check, watcher) if check else None
        watcher.require_going()
        if _approved(call, work.task).commit != work.commit:
            raise Refused(f"{work.task} was approved at another commit meanwhile.")
        _require_unmoved(here, work)
        merging.land(attempt, turn)
    except WaypostError as error:
        failure = error
    except KeyboardInterrupt:
        failure = Refused("It was interrupted.")
    except OSError as error:
        failure = Refused(f"The system failed: {error}.")
    finally:
        has_landed = _settle(call, attempt)
    if failure and not has_landed:
        cause = failure.cause.removesuffix(f" {_NOTHING}")
        raise type(failure)(f"{_NOTHING} {cause}", *failure.hints) from None
    return replace(planned, state="merged", commit=attempt.new, check=run)


def _message(work: _Work, planned: Merge) -> str:
    title = one_line(work.title, 200)
    subject = f"{title} ({work.task})" if planned.method == "squash" else f"Merge {work.task}: {title}"
    source = f"{one_line(work.branch)} at {work.commit[:12]}" if work.branch else work.commit[:12]
    parts = (subject, work.done.replace("\0", "").strip(), f"Approved: {source}")
    return "\n\n".join(filter(None, parts)) + "\n"


def _check(call: Call, attempt: Attempt, words: Sequence[str], watcher: Watcher) -> Verification:
    line = limits.text(encodable(running.spelled(words)), "command")
    ran = running.execute(call, words, attempt.scratch, watcher.show, watcher.stop)
    watcher.require_going()  # a run that was stopped says nothing about the work
    run = running.record(
        call, attempt.task, line, ran, {"commit": attempt.new, "merged_from": attempt.approved}
    )
    if run.exit_code:
        raise Refused(f"The check failed on the merged result, with exit code {run.exit_code}.")
    return run


def _settle(call: Call, attempt: Attempt) -> bool:
    """Leave the repository as it was or fully merged, and record a merge. Returns whether there was one."""
    has_landed = attempt.has_landed()
    try:
        if edited := merging.settle(attempt):
            call.warn(f"These files changed during the merge, and are left as they are: {named(edited)}.")
        if has_landed:
            _record(call, attempt)
    except (WaypostError, OSError) as error:
        state = "is merged into" if has_landed else "was not merged into"
        raise Refused(
            f"{attempt.task} {state} {as_text(attempt.target)}, but the last steps failed. {error}",
            Hint("finish them", "doctor"),
        ) from None
    merging.forget(attempt)
    if has_landed:
        landing.refresh(call)
    return has_landed


def _record(call: Call, attempt: Attempt) -> None:
    facts = {"commit": attempt.new, "approved": attempt.approved, "method": attempt.method}
    with call.writing():
        is_new = all(one.get("commit") != attempt.new for one in _merges(call, attempt.task))
        if is_new and call.store.get(TaskRow, attempt.task):
            merged = facts | {"into": as_text(attempt.target)}
            call.allows_secrets = True  # it has happened, whatever the branch's name looks like
            call.emit(TaskRow, attempt.task, "land", {commit_index.MERGED: merged})


def _settle_killed(call: Call) -> str | None:
    if (attempt := merging.unfinished(_common(call))) is None:
        return None
    said, target = f"A merge of {attempt.task} was interrupted.", as_text(attempt.target)
    if _settle(call, attempt):
        return f"{said} It is now fully merged into {target}, as {attempt.new[:8]}."
    return f"{said} It merged nothing, and {target} is as it was."


def is_unfinished(cwd: str) -> bool:
    """Whether a merge is running in this repository, or was killed there. It needs no store."""
    top = gitdir.find_worktree(cwd)
    return bool(top and (common := gitdir.common_git_dir(top)) and merging.is_unfinished(common))


def recover(call: Call) -> str | None:
    """Finish or clear a merge that was killed, and say which. One that still runs is left alone."""
    patience = iter(range(20))

    def waiting() -> None:
        if next(patience, None) is None:
            raise TimeoutError

    try:
        with merging.turn(_common(call), waiting):
            return _settle_killed(call)
    except TimeoutError:
        return "A merge is running now."


def remove_worktree(
    call: Call, task_id: str, *, into: str | None = None, shown: Cleanup | None = None
) -> Cleanup:
    """Remove the worktree and the branch of merged work, or say why they are kept.

    `shown` is the offer that the person agreed to: no other ignored files go.
    """
    work = _approved(call, task_id)
    planned = _prepare(call, work, into, None)[0]
    if planned.state == "planned":
        raise Refused(f"{work.task} is not in {planned.into} yet.", Hint("merge it", "merge", work.task))
    if (found := _cleanup(call, work, planned)) is None:
        raise NotFound(f"{work.task} has no worktree of its own here.")
    if shown and not found.kept_because and (more := sorted({*found.ignored} - {*shown.ignored})):
        return replace(found, kept_because=f"it has new ignored files: {named(more)}")
    if found.kept_because:
        return found
    here = on_disk(call.worktree or "")
    worktrees.remove(here, on_disk(found.worktree))
    try:
        if found.branch:
            worktrees.delete_branch(here, on_disk(found.branch), work.commit)
    except git.GitFailed as error:
        call.warn(f"The branch {found.branch} is kept. {error.cause}")
        found = replace(found, branch=None)
    return replace(found, removed=True)


def _cleanup(call: Call, work: _Work, merged: Merge) -> Cleanup | None:
    """What could go, now that the work is in. None if it has no linked worktree here."""
    with call.asking_git("Whether its worktree can be removed is unknown."):
        trees = worktrees.listed(on_disk(call.worktree or ""))
        own = next((one for one in trees if as_text(one.path) == work.worktree), None)
        if own is None or own.is_main or not gitdir.is_checkout(own.path):
            return None
        found = Cleanup(worktree=as_text(own.path))
        if why := _why_in_use(call, work, own, trees) or _why_unmerged(work, own, merged.into):
            return replace(found, kept_because=why)
        is_shared = own.branch == _trunk(call).name or sum(one.branch == own.branch for one in trees) > 1
        ignored = tuple(worktrees.ignored_files(own.path))
        return replace(found, branch=None if is_shared or merged.rewritten else work.branch, ignored=ignored)
    return None


def _why_in_use(call: Call, work: _Work, own: worktrees.Worktree, trees: list[worktrees.Worktree]) -> str:
    unfinished = TaskRow.select().where(TaskRow.status != "closed", TaskRow.worktree == work.worktree)
    with call.store.reading():
        tasks: list[TaskRow] = call.store.rows(unfinished.limit(1))
        seen: list[AgentRow] = call.store.rows(AgentRow.select().where(AgentRow.worktree == work.worktree))
    if tasks:
        return f"{tasks[0].id} is still being done there"
    if working := [one.name for one in seen if agents.state_of(one, call.now) == "working"]:
        return f"{working[0]} may still be at work there"
    if call.worktree == work.worktree:
        return "you are in it"
    others = (os.path.realpath(call.store.folder), *(one.path for one in trees))
    if inside := [path for path in others if path.startswith(own.path + os.sep)]:
        return f"it holds {named(inside)}"
    return "it is locked" if own.is_locked else ""


def _why_unmerged(work: _Work, own: worktrees.Worktree, target: str) -> str:
    branch = own.branch and as_text(own.branch)
    if branch == target:
        return f"{target} is checked out there"
    if what := worktrees.under_way(own.path):
        return f"{what} is in progress there"
    if (branch, own.commit) != (work.branch, work.commit):
        return "it has moved on from what was approved"
    if dirty := git.dirty_files(own.path):
        return f"it has uncommitted changes: {named(dirty)}"
    if hidden := worktrees.unwatched_files(own.path):
        return f"git was told to overlook changes to {named(hidden)}"
    return ""

"""Reviewing a piece of work: its handover, its commits and diff, and the knowledge that it makes stale."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from waypost.db import rows
from waypost.db.call import Call, reading
from waypost.db.tables import CheckpointRow, DecisionRow, KnowledgeRow
from waypost.knowledge import decisions, documents, staleness, standing
from waypost.records import Commit, Page
from waypost.results import Changes, Diff, EarlierWork, FileChange, Flagged, Review
from waypost.system import git
from waypost.util import globs
from waypost.util.text import encodable, one_line
from waypost.views import kinds, takeover
from waypost.work import lookup, ownership, task_records


@reading
def review(call: Call, task_id: str, limit: int = 0) -> Review:
    """A task with its last handover, decisions, questions and evidence, and where its work is."""
    rows.require_range(limit)
    task = lookup.task(call, task_id)
    point = (
        task_records.checkpoint_on(call, task.id)
        if task.claim
        else task_records.latest_handover(call, task.id)
    )
    where = task.claim or point
    branch = (where.branch if where else None) or task.branch
    claims = _claims(call, task.id)
    began = next((claim for claim in claims if claim.get("branch") == branch), claims[-1] if claims else {})
    found = call.store.rows(standing.rows(DecisionRow).where(DecisionRow.task == task.id))
    if claims and point and (handed := call.store.get(CheckpointRow, point.id)):
        # Agents often leave out --task.
        during = DecisionRow.born.between(int(claims[0].get("since") or 0) * 1000, handed.version)
        loose = (DecisionRow.task.is_null(), DecisionRow.author == point.author)
        found += call.store.rows(standing.rows(DecisionRow).where(during, *loose))
    found.sort(key=lambda row: row.born)
    attempts, more_attempts = task_records.latest_attempts(call, task.id, limit)
    questions, more_questions = task_records.latest_questions(call, task.id, limit)
    discovered = [link for link in task_records.links_around(call, task) if link.relation == "discovered"]
    to_read = documents.on(call, task.id)
    return Review(
        record=task,
        handover=point,
        attempts=tuple(one for one in attempts if not point or one.id != point.id),
        documents=to_read[: limit or None],
        decisions=tuple(decisions.records(call, found[-limit:])),
        discovered=tuple(discovered[-limit:]),
        questions=questions,
        left_out=rows.left_out(
            attempts=more_attempts,
            documents=limit and len(to_read) - limit,
            decisions=limit and len(found) - limit,
            discovered=limit and len(discovered) - limit,
            questions=more_questions,
        ),
        verifications=task_records.verifications_on(call, task.id),
        worktree=where.worktree if where else None,
        branch=branch,
        base=began.get("commit") if isinstance(began.get("commit"), str) else None,
        commit=None if task.claim else task.commit or (point.commit if point else None),
    )


def _claims(call: Call, task: str) -> list[dict[str, Any]]:
    """The states in which the task was claimed, oldest first. Sending work back does not begin it anew."""
    return [
        state
        for event, state in ownership.states_of(call, task)
        if event.action in ("claim", "take") and state.get("claim") and type(state.get("since")) is int
    ]


_DIFF_BYTES = 1_000_000
_MOST_COMMITS = 50
_MOST_NEW_FILES = 30
# No program that the repository names may run, and no setting may change the output's form.
_DIFF = ("-c", "core.quotePath=false", "diff", "--no-color", "--no-ext-diff", "--no-textconv")


class _Span(NamedTuple):
    """`live` says that `cwd` is the work's own worktree, still at `head`, so its uncommitted files count."""

    cwd: str
    base: str
    head: str
    live: bool

    def ends(self) -> tuple[str, ...]:
        return (self.base, "--") if self.live else (self.base, self.head, "--")


def changes(call: Call, task_id: str) -> Changes:
    """The commits and files of a task's work since its claim, and what earlier holders left elsewhere."""
    try:
        found = _changes(call, task_id)
    except git.GitFailed as error:
        found = Changes(remarks=(f"What the work changed is unknown. {error.cause}",))
    return replace(found, earlier=earlier_work(call, task_id))


def earlier_work(call: Call, task_id: str) -> tuple[EarlierWork, ...]:
    """What earlier holders left elsewhere, the latest first. Git is asked only if there were any."""
    with call.store.reading():
        places = takeover.places(call, lookup.require(call, task_id))
    return takeover.left_behind(call, *places)


def _changes(call: Call, task_id: str) -> Changes:
    remarks: list[str] = []
    span = _span(call, review(call, task_id, 1), remarks)
    if span is None:
        return Changes(remarks=tuple(remarks))
    shown = ("--no-show-signature", f"-{_MOST_COMMITS + 1}", "--format=%H %s")
    log = git.ask(span.cwd, "log", *shown, f"{span.base}..{span.head}", "--") or ""
    commits = [
        Commit(id=one[0], subject=one[2]) for line in log.split("\n") if (one := line.partition(" "))[0]
    ]
    if len(commits) > _MOST_COMMITS:
        remarks.append(f"Only the newest {_MOST_COMMITS} commits are listed.")
    stat, is_cut = git.read(
        span.cwd, _DIFF_BYTES // 10, *_DIFF, "--numstat", "--no-renames", "-z", *span.ends()
    )
    entries = (entry.split("\t", 2) for entry in stat.split("\0")[:-1])
    files = tuple(
        FileChange(path=path, added=_count(added), removed=_count(removed))
        for added, removed, path in entries
    )
    if is_cut:
        remarks.append(f"Only the first {len(files):,} changed files are listed.")
    dirty = tuple(git.dirty_files(span.cwd)) if span.live else ()
    return Changes(
        commits=tuple(commits[:_MOST_COMMITS]), files=files, uncommitted=dirty, remarks=tuple(remarks)
    )


def diff(call: Call, task_id: str) -> Diff:
    """The diff of a task's work since its claim, with untracked files while the work goes on."""
    try:
        return _diff(call, task_id)
    except git.GitFailed as error:
        return Diff(remarks=(f"What the work changed is unknown. {error.cause}",))


def _diff(call: Call, task_id: str) -> Diff:
    remarks: list[str] = []
    span = _span(call, review(call, task_id, 1), remarks)
    if span is None:
        return Diff(remarks=tuple(remarks))
    text, is_cut = git.read(span.cwd, _DIFF_BYTES, *_DIFF, *span.ends())
    # A name that ends in a slash is a repository of its own.
    new_files = (
        [one for one in git.untracked_files(span.cwd, _DIFF_BYTES) if one[-1] != "/"] if span.live else []
    )
    for path in new_files[:_MOST_NEW_FILES]:
        if is_cut:
            break
        both = (os.devnull, "./-" if path == "-" else path)  # git takes "-" for its input
        try:
            more, is_cut = git.read(span.cwd, _DIFF_BYTES - len(text), *_DIFF, "--no-index", "--", *both)
            text += more
        except git.GitTimedOut:
            is_cut = True
        except git.GitFailed:
            remarks.append(f"Git could not read the untracked {one_line(encodable(path), 100)}.")
    if is_cut:
        whole = f"git -C {shlex.quote(span.cwd)} diff {' '.join(end[:12] for end in span.ends()[:-1])}"
        remarks.append(f"The diff is too large or too slow to show whole. For the rest: {whole}")
        text = text[: text.rfind("\n") + 1]
    elif len(new_files) > _MOST_NEW_FILES:
        remarks.append(f"{len(new_files) - _MOST_NEW_FILES:,} more untracked files are not shown.")
    elif not (text or new_files):
        remarks.append("Nothing has changed since the claim.")
    return Diff(text=text, remarks=tuple(remarks))


def _span(call: Call, work: Review, remarks: list[str]) -> _Span | None:
    """The range of commits that holds the work. What cannot be shown is explained in `remarks`."""
    here = call.worktree
    if here is None or work.base is None:
        why = "This is not a git checkout" if here is None else "The task was never claimed at a commit"
        remarks.append(f"{why}, so there is no diff to show.")
        return None
    tree = work.worktree if work.worktree and git.same_repository(here, work.worktree) else None
    if work.worktree and tree is None:
        remarks.append(
            f"Its worktree, {work.worktree}, is not here any more, so only committed work is shown."
        )
    tip = git.resolve(here, f"refs/heads/{work.branch}") if work.branch else None
    if work.branch and tip is None:
        remarks.append(f"There is no branch {work.branch} here.")
    there = git.checkout(tree) if tree else git.Checkout()
    going_on = there.commit if tree and there.branch == work.branch else tip
    last_known = work.commit or going_on or (work.handover.commit if work.handover else None)
    head = git.resolve(here, last_known) if last_known and git.is_commit_id(last_known) else None
    # After a rebase the work no longer stands on its first commit.
    base = git.merge_base(here, work.base, head) if head and git.is_commit_id(work.base) else None
    if head is None or base is None:
        remarks.append("Its commits are not in this repository. Fetch its branch to see them.")
        return None
    if (fork := _later_fork(here, base, head)) is not None:
        remarks.append(f"Commits that the main checkout already has, up to {fork[:8]}, are left out.")
        base = fork
    if work.commit and tip and tip != head:
        remarks.append(f"The branch {work.branch} has moved on; this is the work as it was left.")
    is_live = tree is not None and there.commit == head and work.record.status != "closed"
    return _Span(tree if tree and is_live else here, base, head, is_live)


def _later_fork(cwd: str, base: str, head: str) -> str | None:
    """Where the work leaves the trunk, if a rebase or a merge has moved that past `base`."""
    fork = git.merge_base(cwd, "main-worktree/HEAD", head)
    is_later = fork and fork not in (base, head) and git.ask(cwd, "merge-base", base, fork) == base
    return fork if is_later else None


def _count(lines: str) -> int | None:
    return int(lines) if lines.isdecimal() else None


def touched(call: Call, task_id: str) -> tuple[Flagged, ...]:
    """The knowledge anchored to files changed since the claim, or if git cannot tell, to the task's paths."""
    with call.store.reading():
        task, anchored = lookup.require(call, task_id), list(staleness.anchored(call))
    if not anchored:
        return ()

    work = Changes(remarks=("unknown",))
    with call.asking_git("Which files the work changed is unknown, so the task's paths stand in for them."):
        work = _changes(call, task.id)
    committed = [file.path for file in work.files]

    patterns = {pattern for row in anchored for pattern in row.paths}
    in_commits, in_tree = _reached(patterns, committed), _reached(patterns, work.uncommitted)

    def is_touched(row: KnowledgeRow) -> bool:
        if work.remarks and not (committed or work.uncommitted):
            return globs.overlap(row.paths, task.paths)
        # What was written at the work's last commit already knows of that commit.
        is_current = bool(work.commits) and row.anchor_commit == work.commits[0].id
        return not in_tree.isdisjoint(row.paths) or not (is_current or in_commits.isdisjoint(row.paths))

    with call.store.reading():
        return tuple(_flagged(call, [*filter(is_touched, anchored)]))


def _reached(patterns: set[str], paths: Sequence[str]) -> set[str]:
    """The patterns that cover a path, or lie inside one: git names a new folder or a submodule as a whole."""
    wholes = globs.Index(paths)
    return {*globs.Index(patterns).files_by_pattern(paths), *filter(wholes.matching, patterns)}


def stale(call: Call, limit: int = 0) -> Page[Flagged]:
    """The knowledge whose paths have changed on the trunk since it was written."""
    rows.require_range(limit)
    if problem := staleness.refresh(call, staleness.THOROUGH_SECONDS):
        call.warnings.append(problem)
    with call.store.reading():
        flagged = [*staleness.anchored(call, only_flagged=True)]
        found = [one for one in _flagged(call, flagged) if one.record.stale]
    return Page(tuple(found[: limit or None]), len(found))


def _flagged(call: Call, found: list[KnowledgeRow]) -> list[Flagged]:
    pairs = zip(found, kinds.records_of(call, found), strict=True)
    return [Flagged(record=record, kind=row.kind, headline=row.headline()) for row, record in pairs]

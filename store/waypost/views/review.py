"""Reviewing a piece of work: its handover, its commits and diff, and the knowledge that it makes stale."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from waypost.db import rows
from waypost.db.call import Call, reading
from waypost.db.tables import CheckpointRow, DecisionRow, KnowledgeRow
from waypost.diffs import Round, Span
from waypost.knowledge import decisions, documents, staleness, standing
from waypost.records import Page
from waypost.results import Changes, Diff, EarlierWork, FileChange, Flagged, Review
from waypost.system import git
from waypost.util import globs
from waypost.util.text import encodable, one_line
from waypost.views import kinds, spans, takeover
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


@reading
def round_of(call: Call, task: str) -> Round:
    """Which review of the work this is, and what the last one asked."""
    sent_back = CheckpointRow.select().where(CheckpointRow.task == task, CheckpointRow.type == "rejection")
    found = call.store.rows(sent_back.order_by(CheckpointRow.born))
    return Round(number=len(found) + 1, asked=task_records.checkpoint_record(found[-1]) if found else None)


def _claims(call: Call, task: str) -> list[dict[str, Any]]:
    """The states in which the task was claimed, oldest first. Sending work back does not begin it anew."""
    return [
        state
        for event, state in ownership.states_of(call, task)
        if event.action in ("claim", "take") and state.get("claim") and type(state.get("since")) is int
    ]


_DIFF_BYTES = 1_000_000
_MOST_NEW_FILES = 30
# No program that the repository names may run, and no setting may change the output's form.
_DIFF = ("-c", "core.quotePath=false", "diff", "--no-color", "--no-ext-diff", "--no-textconv")


def _ends(span: Span) -> tuple[str, ...]:
    return (span.base, "--") if span.live else (span.base, span.head, "--")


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
    span = spans.whole(call, review(call, task_id, 1), remarks)
    if span is None:
        return Changes(remarks=tuple(remarks))
    commits = spans.commits(span, remarks)
    stat, is_cut = git.read(
        span.cwd, _DIFF_BYTES // 10, *_DIFF, "--numstat", "--no-renames", "-z", *_ends(span)
    )
    entries = (entry.split("\t", 2) for entry in stat.split("\0")[:-1])
    files = tuple(
        FileChange(path=path, added=_count(added), removed=_count(removed))
        for added, removed, path in entries
    )
    if is_cut:
        remarks.append(f"Only the first {len(files):,} changed files are listed.")
    dirty = tuple(git.dirty_files(span.cwd)) if span.live else ()
    return Changes(commits=commits, files=files, uncommitted=dirty, remarks=tuple(remarks))


def diff(call: Call, task_id: str) -> Diff:
    """The diff of a task's work since its claim, with untracked files while the work goes on."""
    try:
        return _diff(call, task_id)
    except git.GitFailed as error:
        return Diff(remarks=(f"What the work changed is unknown. {error.cause}",))


def _diff(call: Call, task_id: str) -> Diff:
    remarks: list[str] = []
    span = spans.whole(call, review(call, task_id, 1), remarks)
    if span is None:
        return Diff(remarks=tuple(remarks))
    text, is_cut = git.read(span.cwd, _DIFF_BYTES, *_DIFF, *_ends(span))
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
        whole = f"git -C {shlex.quote(span.cwd)} diff {' '.join(end[:12] for end in _ends(span)[:-1])}"
        remarks.append(f"The diff is too large or too slow to show whole. For the rest: {whole}")
        text = text[: text.rfind("\n") + 1]
    elif len(new_files) > _MOST_NEW_FILES:
        remarks.append(f"{len(new_files) - _MOST_NEW_FILES:,} more untracked files are not shown.")
    elif not (text or new_files):
        remarks.append("Nothing has changed since the claim.")
    return Diff(text=text, remarks=tuple(remarks))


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

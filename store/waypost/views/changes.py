"""Git's side of a review as a whole: its commits, its diff as text, and the knowledge that it touches."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import replace

from waypost.db.call import Call
from waypost.db.tables import KnowledgeRow
from waypost.diffs import Span
from waypost.knowledge import staleness
from waypost.results import Changes, Diff, EarlierWork, FileChange, Flagged
from waypost.system import git
from waypost.util import globs
from waypost.util.text import encodable, one_line
from waypost.views import review, spans, takeover
from waypost.work import lookup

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
    span = spans.whole(call, review.review(call, task_id, 1), remarks)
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
    span = spans.whole(call, review.review(call, task_id, 1), remarks)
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
        return tuple(review.flagged(call, [*filter(is_touched, anchored)]))


def _reached(patterns: set[str], paths: Sequence[str]) -> set[str]:
    """The patterns that cover a path, or lie inside one: git names a new folder or a submodule as a whole."""
    wholes = globs.Index(paths)
    return {*globs.Index(patterns).files_by_pattern(paths), *filter(wholes.matching, patterns)}

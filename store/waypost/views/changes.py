"""Git's side of a review as a whole: its commits, and its diff as text."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import replace

from waypost import limits
from waypost.db.call import Call
from waypost.errors import BadInput
from waypost.results import Changes, Diff, FileChange
from waypost.results.diffs import Span
from waypost.system import git, patches
from waypost.util.text import encodable, one_line
from waypost.views import heeding, review, spans, takeover

_DIFF_BYTES = 1_000_000
_MOST_NEW_FILES = 30


def changes(call: Call, task_id: str) -> Changes:
    """The commits and files of a task's work since its claim, and what earlier holders left elsewhere."""
    try:
        found = _changes(call, task_id)
    except git.GitFailed as error:
        found = Changes(remarks=(f"What the work changed is unknown. {error.cause}",))
    names = (name for file in found.files for name in (file.path, file.renamed_from) if name)
    paths = dict.fromkeys((*names, *found.uncommitted))
    return replace(
        found, earlier=takeover.earlier_work(call, task_id), governing=heeding.rules(call, task_id, [*paths])
    )


def _changes(call: Call, task_id: str) -> Changes:
    remarks: list[str] = []
    span = spans.whole(call, review.review(call, task_id, 1), remarks)
    if span is None:
        return Changes(remarks=tuple(remarks))
    commits = spans.commits(span, remarks)
    reader, dirty = patches.Reader(span.cwd), tuple(git.dirty_files(span.cwd)) if span.live else ()
    counts, is_cut = reader.counts(span.base, span.head, _DIFF_BYTES // 10)
    if dirty:
        # Git also lists a binary file whose time stamp alone has changed.
        now, is_cut = reader.counts(span.base, None, _DIFF_BYTES // 10)
        counts = {name: lines for name, lines in now.items() if name in counts or _text(name) in dirty}
    files = tuple(
        FileChange(
            path=_text(name), added=_count(added), removed=_count(removed), renamed_from=_text(old) or None
        )
        for name, (added, removed, old) in counts.items()
    )
    if is_cut:
        remarks.append(f"Only the first {len(files):,} changed files are listed.")
    return Changes(commits=commits, files=files, uncommitted=dirty, remarks=tuple(remarks))


def diff(
    call: Call,
    task_id: str,
    *,
    file: str | None = None,
    commit: str | None = None,
    since_review: bool = False,
) -> Diff:
    """The diff of a task's work, with untracked files while the work goes on.

    It is since the claim, of one commit, or since the last review. `file` may also be a folder.
    """
    for what, given in (("file", file), ("commit", commit)):
        if given is not None:
            limits.text(given, what, required=True)
    nothing, work = spans.NOTHING[spans.scope(commit, since_review)], review.review(call, task_id, 1)
    remarks: list[str] = []
    try:
        whole = spans.whole(call, work, remarks)
        span = whole and spans.narrowed(call, whole, work, commit, since_review, remarks)
        text = _diff(call, span, file, nothing, remarks) if span else ""
    except git.GitFailed as error:
        return Diff(remarks=(f"What the work changed is unknown. {error.cause}",))
    return Diff(text=text, remarks=tuple(remarks))


def _diff(call: Call, span: Span, file: str | None, nothing: str, remarks: list[str]) -> str:
    reader = patches.Reader(span.cwd)
    dirty, new_files = reader.status() if span.live else (set(), [])
    head, only = None if dirty else span.head, []
    if file is not None:
        pairs = [*reader.names(span.base, head), *((name, name) for name in new_files)]
        only = _named(call, file, pairs)
        new_files = [name for name in new_files if name in only]
    text = reader.text(span.base, head, _DIFF_BYTES, only)
    is_cut = len(text) > _DIFF_BYTES
    for name in new_files[:_MOST_NEW_FILES]:
        if is_cut:
            break
        try:
            text += reader.text_of_untracked(name, _DIFF_BYTES - len(text))
            is_cut = len(text) > _DIFF_BYTES
        except git.GitTimedOut:
            is_cut = True
        except git.GitFailed:
            remarks.append(f"Git could not read the untracked {one_line(_text(name), 100)}.")
    if is_cut:
        ends = (span.base,) if span.live else (span.base, span.head)
        whole = f"git -C {shlex.quote(span.cwd)} diff {' '.join(end[:12] for end in ends)}"
        remarks.append(f"The diff is too large or too slow to show whole. For the rest: {whole}")
        text = text[: text.rfind(b"\n") + 1]
    elif len(new_files) > _MOST_NEW_FILES:
        remarks.append(f"{len(new_files) - _MOST_NEW_FILES:,} more untracked files are not shown.")
    elif not (text or new_files):
        remarks.append(nothing)
    return _text(text)


def _named(call: Call, given: str, pairs: Sequence[tuple[bytes, bytes]]) -> list[bytes]:
    """Both names of each changed file at or under a path, which is from the top or else from the caller."""
    from_here = os.path.relpath(os.path.join(os.path.realpath(call.cwd), given), call.worktree)
    for path in (os.path.normpath(given), from_here):
        wanted = os.fsencode(path) + b"/"
        if found := [pair for pair in pairs if any((name + b"/").startswith(wanted) for name in pair)]:
            return [name for pair in found for name in pair]
    raise BadInput(f"{one_line(encodable(given), 200)!r} is not among the files of this diff.")


def _text(printed: bytes) -> str:
    return encodable(os.fsdecode(printed))


def _count(lines: bytes) -> int | None:
    return int(lines) if lines.isdigit() else None

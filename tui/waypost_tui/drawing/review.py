"""Work as its reviewer needs it: the agent's account, then git's."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from waypost.records import Document
from waypost.results import Changes, FileChange, Review
from waypost.util.text import counted, one_line
from waypost_tui.drawing import evidence, staleness
from waypost_tui.drawing.sections import byline, dotted, fact, labelled, prose, section, title
from waypost_tui.drawing.spans import Paragraph, Spans
from waypost_tui.drawing.task_detail import (
    account,
    describe_questions,
    heading_of,
    place,
    task_line,
)

_MOST_FILES = 200


def describe_review(
    work: Review, documents: Sequence[Document], changed: Changes | None, now: datetime
) -> Iterator[Paragraph]:
    """`changed` is None until git has answered."""
    yield title(work.record.title)
    if point := work.handover:
        yield dotted((heading_of(point), "accent"), byline(point.author, point.created_at, now))
        yield from section("", account(point))
    for attempt in work.attempts:
        yield from section("Tried", prose(attempt.tried), byline(attempt.author, attempt.created_at, now))
    yield from evidence.criteria(work.record)
    yield from evidence.verifications(work.verifications, now)
    yield from evidence.reading(work.record, documents)
    decided = (
        Paragraph(
            ((one_line(one.choice), "plain"), *staleness.flag(one), (f"  {one_line(one.why, 200)}", "muted"))
        )
        for one in work.decisions
    )
    found = (task_line(link.id, link.title, link.status) for link in work.discovered)
    yield from section("", (*labelled("Decided", decided), *labelled("Found", found)))
    yield from section("Questions", describe_questions(work.questions))
    yield from section("Git", _git(work, changed), (_totals(changed), "muted"))
    yield from section("Asked for", prose(work.record.description))


def _git(work: Review, changed: Changes | None) -> Iterator[Paragraph]:
    yield from fact("Branch", place(work.branch, work.commit))
    if changed is None:
        yield Paragraph((("Asking git…", "muted"),))
        return
    yield from (Paragraph(((one_line(remark), "warning"),)) for remark in changed.remarks)
    commits = (
        Paragraph(((one_line(commit.subject, 200), "plain"),), ((f"{commit.id[:8]} ", "muted"),))
        for commit in changed.commits
    )
    yield from labelled("Commits", commits)
    files = [Paragraph(((one_line(one.path), "plain"), *_counts(one))) for one in changed.files[:_MOST_FILES]]
    if len(changed.files) > _MOST_FILES:
        files.append(Paragraph(((f"and {len(changed.files) - _MOST_FILES:,} more", "muted"),)))
    yield from labelled("Files", files)
    if unsaved := changed.uncommitted or (work.handover.dirty_files if work.handover else ()):
        names = Paragraph(((one_line(", ".join(unsaved), 2000), "plain"),))
        yield from labelled("Unsaved", [names], "warning")


def _counts(change: FileChange) -> Spans:
    if change.added is None:
        return (("  binary", "muted"),)
    return (f"  +{change.added}", "success"), (f" -{change.removed}", "error")


def _totals(changed: Changes | None) -> str:
    if not (changed and changed.files):
        return ""
    added = sum(one.added or 0 for one in changed.files)
    removed = sum(one.removed or 0 for one in changed.files)
    return f"{counted(len(changed.files), 'file')} · +{added:,} -{removed:,}"

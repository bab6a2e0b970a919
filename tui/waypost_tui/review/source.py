"""Reads the diff that the viewer shows. All of it may call git, so none of it is for the UI thread."""

from typing import NamedTuple

from waypost.errors import WaypostError
from waypost.operations import diffs
from waypost.results.diffs import ChangedFile, FileDiff, FileList
from waypost.session import Session
from waypost_tui.drawing.spans import Paragraph
from waypost_tui.review.rows import Body


class Choice(NamedTuple):
    """Which diff of the work to show: all of it, one commit, or what changed since the last review."""

    commit: str | None = None
    since_review: bool = False


class Listing:
    """The files of one diff, in the order of a tree. A `quick` one may lack counts and marks."""

    def __init__(self, session: Session, task_id: str, choice: Choice, *, quick: bool = True) -> None:
        try:
            self.listed = session.run(diffs.files, task_id, quick=quick, **choice._asdict())
        except WaypostError as error:
            self.listed = FileList(task=task_id, remarks=(error.message,))
        self.choice = choice
        self.remarks = self.listed.remarks
        self.preface: tuple[Paragraph, ...] = ()  # shown above the first file
        self.files = sorted(self.listed.files, key=lambda file: file.path.split("/")[:-1])
        self.first = self.read(session, self.files[0], diffs.CONTEXT) if self.files else None

    @property
    def title(self) -> str:
        commits = self.listed.commits[::-1]
        for number, commit in enumerate(commits, 1):
            if commit.id == self.choice.commit:
                return f"Commit {number} of {len(commits)} · {commit.id[:8]} {commit.subject}"
        return "Diff since the last review" if self.choice.since_review else "Diff since the claim"

    def read(self, session: Session, file: ChangedFile, context: int) -> Body:
        try:
            found = session.run(diffs.file_diff, self.listed, file, context)
        except WaypostError as error:
            found = FileDiff(file=file, remarks=(error.message,))
        return Body(found, context)

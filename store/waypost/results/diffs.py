"""What the operations on a review's diff return. Only a review loads this."""

from typing import Literal, NamedTuple

from waypost.records import Checkpoint, Commit
from waypost.util.frozen import Frozen

Kind = Literal["added", "deleted", "modified", "renamed", "mode", "binary", "submodule", "symlink"]
Scope = Literal["whole", "commit", "since_review"]


class ChangedFile(NamedTuple):
    """One file of a diff. In its paths, a byte that is not UTF-8 is spelled out."""

    path: str
    kind: Kind
    old_path: str | None = None  # if it was renamed, whatever its kind
    added: int | None = None  # None where lines cannot be counted
    removed: int | None = None
    old_mode: str | None = None  # as git writes it; None where the file is new
    new_mode: str | None = None  # None where it is deleted
    generated: bool = False  # or a lock file
    uncommitted: bool = False
    untracked: bool = False
    content_id: str = ""  # of the change itself, so a rebase that leaves it alike keeps it
    viewed: bool = False
    names: tuple[bytes, bytes] = (b"", b"")  # the old and the new path, exactly


class Span(NamedTuple):
    """The two ends of a diff. With `live`, the newer is the worktree `cwd`, which is at `head`."""

    cwd: str
    base: str
    head: str
    live: bool


class Round(Frozen):
    """Which review of the work this is. `asked` is the last send-back: its `next` is the reason."""

    number: int = 1
    asked: Checkpoint | None = None


class FileList(Frozen):
    """The files of a diff. `span` is None where it cannot be worked out, and the remarks say why."""

    task: str
    scope: Scope = "whole"
    files: tuple[ChangedFile, ...] = ()
    commits: tuple[Commit, ...] = ()  # of the whole work, whatever the scope; newest first
    round: Round = Round()
    span: Span | None = None
    remarks: tuple[str, ...] = ()
    is_partial: bool = False  # a quick list that stopped early: its later files have no counts or marks


class Line(NamedTuple):
    """A line of a hunk. Its text has no ending, and may hold control characters."""

    sign: str  # "+", "-" or " "
    old: int | None
    new: int | None
    text: str
    ending: str = "\n"  # or "\r\n", or "" for a last line that has none


class Hunk(NamedTuple):
    old_start: int
    old_count: int
    new_start: int
    new_count: int
    heading: str  # the function that it is in, as git guesses
    lines: tuple[Line, ...]


class FileDiff(Frozen):
    """One file's hunks. The remarks say what lines cannot: a new mode, a binary file, a cut, a failure."""

    file: ChangedFile
    hunks: tuple[Hunk, ...] = ()
    is_cut: bool = False
    remarks: tuple[str, ...] = ()

"""A task's work as its reviewer sees it, and the verdict."""

from collections.abc import Mapping
from typing import Literal

from waypost.records import (
    Checkpoint,
    Comment,
    Commit,
    Decision,
    Document,
    Knowledge,
    Link,
    Question,
    Stored,
    Task,
    Verification,
)
from waypost.results.tasks import EarlierWork
from waypost.util.frozen import Frozen


class Clash(Frozen):
    """Other work that conflicts with this, so that whichever lands second must be brought up to date."""

    task: str
    title: str
    state: str  # in review or approved
    files: tuple[str, ...]


class Landing(Frozen):
    """How work stands to the `target` branch.

    `nothing` is work with no commits of its own, or done on the target. `unmerged` is work whose merge
    could not be tried. For that and for `unknown`, the `remarks` say why.
    """

    state: Literal["clean", "conflicts", "unmerged", "merged", "nothing", "unknown"]
    target: str | None = None
    commit: str | None = None
    conflicts: tuple[str, ...] = ()  # the files that conflict with the target
    clashes: tuple[Clash, ...] = ()
    remarks: tuple[str, ...] = ()


class Verdict(Frozen):
    """`outcome` is approved, read, sent back, reassigned, withdrawn, rejected, proposed or merged."""

    record: Stored
    kind: str
    outcome: str
    unblocked: tuple[Task, ...] = ()
    landing: Landing | None = None  # of approved work


class Concern(Frozen):
    """Something that a reviewer should know before approving a task."""

    task: str
    type: Literal["check", "no check", "criterion", "comment", "uncommitted"]
    text: str


class Rerun(Frozen):
    """What running a recorded check again would do. With an `obstacle`, it cannot be run."""

    check: Verification
    words: tuple[str, ...]  # settings such as CI=1, then the program and its arguments
    folder: str
    cautions: tuple[str, ...]
    obstacle: str


class Review(Frozen):
    record: Task
    handover: Checkpoint | None  # the submission or handoff; for work in progress, its checkpoint
    attempts: tuple[Checkpoint, ...]  # earlier handoffs that say what was tried
    documents: tuple[Document, ...]  # its own and its ancestors'
    decisions: tuple[Decision, ...]
    discovered: tuple[Link, ...]
    questions: tuple[Question, ...]
    verifications: tuple[Verification, ...]  # the last, then the failed ones before it
    checks: tuple[Verification, ...] = ()  # each command's latest run, the failed first
    worktree: str | None
    branch: str | None
    base: str | None  # the commit that the work began at
    commit: str | None  # the commit that it was left at; None while it goes on
    left_out: Mapping[str, int]  # by list, how many items a limit left out
    comments: tuple[Comment, ...] = ()  # the open ones first
    round: int = 1  # one more than the times that it was sent back
    sent_back: Checkpoint | None = None  # the last time; its `next` is the reason
    machine: str | None = None  # where it was done, if on another of the team's machines


class FileChange(Frozen):
    path: str
    added: int | None  # None for a binary file
    removed: int | None
    renamed_from: str | None = None


# "later" is a record made after the work was left. "unknown" is work by a person or on another machine.
Heard = Literal["yes", "partly", "no", "later", "unknown"]


class Rule(Frozen):
    """A record that governs some of the changed files, and whether the agent was told of it."""

    record: Knowledge
    kind: str
    files: tuple[str, ...]
    heard: Heard


class Changes(Frozen):
    commits: tuple[Commit, ...] = ()
    files: tuple[FileChange, ...] = ()
    uncommitted: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()
    earlier: tuple[EarlierWork, ...] = ()
    governing: tuple[Rule, ...] = ()
    landing: Landing | None = None


class Diff(Frozen):
    text: str = ""
    remarks: tuple[str, ...] = ()

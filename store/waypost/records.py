"""The plain records that leave the store. Their field names are the JSON keys."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, Generic, Literal, TypeVar

from waypost.util.frozen import Frozen

Item = TypeVar("Item", covariant=True)

STATUSES = ("open", "in_progress", "blocked", "deferred", "review", "closed")
WORK_TYPES = ("task", "bug", "feature", "chore")
TASK_TYPES = (*WORK_TYPES, "epic")
LINK_TYPES = ("blocks", "discovered-from", "related")
DOCUMENT_TYPES = ("spec", "architecture", "contract", "diagram")
DEFAULT_PRIORITY = 2
# Changes of a task's state that come with a checkpoint, which says the same and more.
ECHOED_ACTIONS = ("submit", "handoff", "send-back", "reassign")
ALL = "all"  # a memo to every agent
PERSON_NAME = "person"  # a memo to whoever supervises

# `held` is a claim with no lease: a person's, an imported one, or one made on another machine.
ClaimState = Literal["working", "waiting", "lapsed", "held"]
# Whether a run speaks for the work as it stands. `uncommitted` is a run at its commit, on a dirty tree.
Freshness = Literal["current", "outdated", "uncommitted", "unknown"]
Relation = Literal["parent", "child", "blocked-by", "blocks", "discovered-from", "discovered", "related"]


class Page(Frozen, Generic[Item]):
    """A stretch of a list. `total` counts the whole list."""

    items: tuple[Item, ...]
    total: int

    def __init__(self, items: tuple[Item, ...], total: int) -> None:
        vars(self).update(items=items, total=total)


class Stored(Frozen):
    """What every record has. `version` changes with each edit; pass it back to guard an edit."""

    id: str
    author: str
    author_kind: str
    created_at: datetime
    updated_at: datetime
    version: int


class Claim(Frozen):
    holder: str
    state: ClaimState
    since: datetime
    last_seen: datetime | None
    expires_at: datetime | None
    worktree: str | None
    branch: str | None
    machine: str | None


class Criterion(Frozen):
    text: str
    met: bool


class Task(Stored):
    title: str
    description: str
    status: str
    type: str
    priority: int
    labels: tuple[str, ...]
    assignee: str | None
    ready: bool
    held: bool
    blocked_by: tuple[str, ...]
    parent: str | None
    acceptance: tuple[Criterion, ...]
    prompt: str
    paths: tuple[str, ...]
    reason: str | None
    deferred_until: datetime | None
    reserved_for: str | None
    handed_off_by: str | None
    claim: Claim | None
    closed_at: datetime | None
    branch: str | None
    commit: str | None


class Link(Frozen):
    """Another task as seen from this one. Title and status are None when its id is unknown here."""

    relation: Relation
    id: str
    title: str | None
    status: str | None


class Note(Stored):
    task: str
    text: str


class CommentReply(Note):
    resolves: bool | None  # False if it reopens the comment, and None if it only answers


class Comment(Note):
    """A note on lines of a task's work, or with no `line` on a file. `quote` is the code at `commit`."""

    path: str
    line: int | None
    end_line: int | None
    old_side: bool  # the lines are numbered as they were before the work
    commit: str | None
    quote: str
    status: Literal["draft", "open", "resolved"]
    replies: tuple[CommentReply, ...]
    changed: bool = False  # its lines no longer read as quoted

    @property
    def place(self) -> str:
        return place_name(self.path, self.line, self.end_line, self.old_side)


def place_name(path: str, line: int | None, end_line: int | None, old_side: bool) -> str:
    """A comment's place as it is typed and shown, such as `src/app.py:12-14`."""
    lines = f":{line}" * bool(line) + f"-{end_line}" * bool(line and end_line and end_line != line)
    return f"{'old:' * old_side}{path}{lines}"


class SeenTest(Frozen):
    """A test run that a hook saw. Waypost did not run it. With no `exit_code`, the output told `failed`."""

    command: str
    failed: bool
    exit_code: int | None
    at: datetime
    edited_after: tuple[str, ...]  # the files that changed between the run and the handoff


class Checkpoint(Stored):
    """Where a task, or without one its author, stands. A handoff is a checkpoint that says more."""

    type: str
    task: str | None
    done: str
    next: str
    tried: str
    unsure: str
    to: str | None
    worktree: str | None
    branch: str | None
    commit: str | None
    dirty_files: tuple[str, ...]
    dirty_unknown: bool = False  # git failed, so there may be some
    edited_files: tuple[str, ...] = ()  # as the hooks saw
    last_test: SeenTest | None = None


class Verification(Stored):
    """A command that was run for a task. One that is `reported` was not run by Waypost."""

    task: str
    command: str
    passed: bool
    exit_code: int
    duration_ms: int | None
    output: str
    reported: bool
    branch: str | None
    commit: str | None
    dirty: bool
    dirty_unknown: bool = False  # git failed, so the tree counts as dirty
    folder: str = ""  # where it ran, from the top of the worktree
    freshness: Freshness = "unknown"
    commits_since: int | None = None  # how far the work has gone on, if it builds on what was run
    summary: str = ""  # the result and its freshness in words; empty if it was not compared with the work


class Commit(Frozen):
    id: str
    subject: str


class Knowledge(Stored):
    """`stale_commits` changed its `paths` after it was last written or confirmed; at most the newest ten."""

    paths: tuple[str, ...]
    reviewed: bool
    stale: bool
    stale_commits: tuple[Commit, ...]


class Alternative(Frozen):
    option: str
    why: str


class Decision(Knowledge):
    choice: str
    why: str
    rejected: tuple[Alternative, ...]
    task: str | None
    status: Literal["standing", "superseded", "withdrawn"]
    supersedes: str | None
    superseded_by: tuple[str, ...]
    # Another decision supersedes the same one, which only a merge can bring about.
    forked: bool
    reason: str | None  # why it was withdrawn
    when: str  # the future work that should be shown it


class Invariant(Knowledge):
    text: str
    status: Literal["standing", "retired"]
    when: str  # kept from the memory that it was


class Memory(Knowledge):
    """`id` is the key. `rival_texts` were written under it elsewhere at the same time."""

    key: str
    text: str
    updated_by: str
    rival_texts: tuple[str, ...]
    when: str  # the future work that should be shown it


class Document(Knowledge):
    """`file` is set when it only points to a file of the repository. `documents.read` gives the text."""

    title: str
    type: str
    file: str | None
    tasks: tuple[str, ...]
    revision: int
    updated_by: str
    status: Literal["standing", "withdrawn"]


class Question(Stored):
    text: str
    options: tuple[str, ...]
    task: str | None
    hold: bool
    status: Literal["open", "answered", "withdrawn"]
    answer: str | None
    answered_by: str | None


class Memo(Stored):
    to: str
    text: str
    status: Literal["sent", "withdrawn"]


class Proposal(Stored):
    """An agent's change to what a person wrote or approved. `after` is empty when it would withdraw it."""

    status: Literal["proposed", "approved", "rejected"]
    target: str
    target_kind: str
    before: str
    after: str
    why: str
    reason: str | None


class Change(Frozen):
    """One journal event. `summary` completes a sentence that starts with the actor."""

    id: str
    at: datetime
    actor: str
    actor_kind: str
    kind: str
    record: str
    task: str | None
    action: str
    summary: str
    fields: Mapping[str, Any]


class News(Frozen):
    """`kind` is the record's, `claim` for advice on one, or `count` for what was not told one by one."""

    kind: str
    record: str | None
    actor: str | None
    text: str

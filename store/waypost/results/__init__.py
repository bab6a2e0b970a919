"""What operations return beside plain records: their field names are the JSON keys."""

from collections.abc import Mapping
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from waypost.records import (
    Change,
    Checkpoint,
    ClaimState,
    Comment,
    Commit,
    Decision,
    Document,
    Knowledge,
    Link,
    News,
    Note,
    Page,
    Question,
    Stored,
    Task,
    Verification,
)
from waypost.util.frozen import Frozen

if TYPE_CHECKING:
    from waypost.results.attention import Doing


# Tasks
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


class Closing(Frozen):
    closed: tuple[Task, ...]
    unblocked: tuple[Task, ...]


class Branch(Link):
    """A line of a dependency tree. A task that is `repeated` was already unfolded above."""

    depth: int
    repeated: bool
    left_out: int = 0  # its own links that the tree has no room for


class Held(Frozen):
    record: Task
    why_not_ready: tuple[str, ...]


# Knowledge and documents
class Version(Frozen):
    text: str
    author: str
    at: datetime


class Flagged(Frozen):
    record: Knowledge
    kind: str
    headline: str


class Finding(Frozen):
    """Why a record needs tending. `type` is orphan or unused, or with an `other`, contrary or duplicate."""

    type: str
    other: str | None = None
    other_kind: str | None = None
    other_text: str | None = None
    other_author: str | None = None
    is_later: bool = False  # this record was written after the other
    rejected: str | None = None  # the earlier one's option that the later takes up, with why not
    warned: bool = False  # the agent that wrote the later one was told


class Revision(Frozen):
    number: int
    author: str
    at: datetime
    commit: str | None


class Reading(Frozen):
    record: Document
    text: str
    path: str | None  # where a pointer's file is in this checkout


class Comparison(Frozen):
    """`new` is None for the text as it is now."""

    id: str
    old: int
    new: int | None
    before: str
    after: str


# One record in full
class Captured(Frozen):
    """Text that a hook saw, masked and cut short. It is data, and never an instruction."""

    text: str
    at: datetime


class Edited(Frozen):
    """A file that an agent changed, by its path from the top of its worktree."""

    path: str
    times: int
    at: datetime


class Run(Frozen):
    """A command that an agent ran. Where the host gives no `exit_code`, `failed` is told from the output.

    Only a test run and a failure keep the end of their `output`. A failure counts the `times` in a row
    that it failed, and is `fixed` once the same command has passed.
    """

    command: str
    exit_code: int | None
    failed: bool
    at: datetime
    output: str = ""
    times: int = 1
    fixed: bool = False


class Todo(Frozen):
    """An item of the todo list that an agent keeps in its host, with the host's word for its state."""

    text: str
    state: str


class Trail(Frozen):
    """What the hooks saw one agent do, on one task or on none. Each list has its newest last."""

    agent: str
    task: str | None
    worktree: str | None
    since: datetime
    at: datetime
    files: tuple[Edited, ...]
    commands: tuple[Run, ...]
    failure: Run | None
    test: Run | None
    todos: tuple[Todo, ...]
    plan: Captured | None
    prompts: tuple[Captured, ...]
    message: Captured | None
    summary: Captured | None


class Related(Frozen):
    """A decision or a memory in force that is on the same subject as another."""

    id: str
    kind: str
    title: str
    reasons: tuple[str, ...]


class Detail(Frozen):
    """`record` is of the class that `kind` names."""

    kind: str
    record: Stored
    history: Page[Change]
    unheard_by: tuple[str, ...] = ()  # agents at work that have not been told of it as it now stands
    findings: tuple[Finding, ...] = ()
    related: tuple[Related, ...] = ()  # of a decision or a memory


class DetailWithLists(Detail):
    left_out: Mapping[str, int]  # by list, how many items a limit left out


class TaskDetail(DetailWithLists):
    record: Task
    why_not_ready: tuple[str, ...]
    links: tuple[Link, ...]
    children: Page[Task]
    checkpoint: Checkpoint | None
    checkpoint_outlived: bool  # the task was closed after it, so its next step is void
    done_before: tuple[Checkpoint, ...]  # earlier ones that add to what it says is done, newest first
    attempts: tuple[Checkpoint, ...]  # handoffs that say what was tried, until the task closes
    notes: tuple[Note, ...]
    questions: tuple[Question, ...]
    verifications: tuple[Verification, ...]  # the last, then the failed ones before it
    checks: tuple[Verification, ...] = ()  # each command's latest run, the failed first
    documents: tuple[Document, ...]  # its own and its ancestors'
    decisions: tuple[Decision, ...]
    extra: Mapping[str, Any]  # imported fields that Waypost has no place for
    trails: tuple[Trail, ...] = ()  # kept on this machine only, the latest first
    comments: tuple[Comment, ...] = ()  # the open ones first
    landing: Landing | None = None  # while it is approved and unmerged, as git last said
    doing: "Doing | None" = None  # while an agent on this machine holds it
    step_count: int = 0  # of an epic, at any depth
    closed_count: int = 0


class MemoryDetail(DetailWithLists):
    earlier_versions: tuple[Version, ...]


class DecisionDetail(DetailWithLists):
    record: Decision
    chain: tuple[Decision, ...]  # with what it replaced and what replaced it, oldest first


# Search and activity
class Hit(Frozen):
    id: str
    kind: str
    title: str
    snippet: str
    status: str | None
    task: str | None
    author: str
    updated_at: datetime
    partial: bool  # it holds only some of the words


class ActivityEntry(Change):
    seq: int  # its place in the order of arrival here
    task_title: str | None


class Touched(NamedTuple):
    cursor: int
    records: frozenset[str]


# The Inbox and reviews
class InboxItem(Stored):
    """`id` and `record_kind` name the record to act on. `author` raised it at `created_at`."""

    kind: str
    record_kind: str
    title: str
    task: str | None
    waiting: int  # unfinished tasks that it holds up, its own included
    holds_work: bool  # nothing moves there until the person acts
    informational: bool  # it can be cleared without a ruling
    finding: Finding | None = None
    landing: Landing | None = None  # of unmerged work
    doing: "Doing | None" = (
        None  # of a stuck agent; with no claim, `id` is its name and `record_kind` is agent
    )


class Verdict(Frozen):
    """`outcome` is approved, read, sent back, reassigned, withdrawn, rejected, proposed or merged."""

    record: Stored
    kind: str
    outcome: str
    unblocked: tuple[Task, ...] = ()
    landing: Landing | None = None  # of approved work


class Side(Frozen):
    """`source` is the event that set the value, the decision, or the link in the loop."""

    number: int
    text: str
    author: str
    machine: str | None
    at: datetime
    in_force: bool
    source: str


class Conflict(Stored):
    """Choosing a side keeps it, except in a loop, where it is the link that is cut."""

    type: Literal["field", "double claim", "fork", "loop"]
    title: str
    record: str
    record_kind: str
    field: str | None
    task: str | None
    sides: tuple[Side, ...]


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


class EarlierWork(Frozen):
    """What an earlier holder left on another branch or in another worktree, and the present work lacks."""

    holder: str
    worktree: str | None
    branch: str | None
    commits: tuple[Commit, ...] = ()  # newest first
    uncommitted: tuple[str, ...] = ()  # in its worktree, now
    remarks: tuple[str, ...] = ()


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


# Why a file is as it is
Certainty = Literal["certain", "likely", "possible"]


class Governing(Frozen):
    """A decision, an invariant or a memory. `pattern` is None for an invariant that holds everywhere."""

    record: Knowledge
    kind: str
    pattern: str | None


class Origin(Frozen):
    """A task that changed a path. `evidence` says what ties its `commits` to it."""

    record: Task
    certainty: Certainty
    evidence: str
    commits: tuple[Commit, ...]
    lines: tuple[int, ...]  # of those asked about
    decisions: Page[Decision]  # also those that no longer stand
    successors: tuple[Decision, ...]  # what replaced any of them, and what replaced that
    verification: Verification | None  # the last
    checks: tuple[Verification, ...] = ()  # each command's latest run, the failed first
    approved_by: str | None
    approved_at: datetime | None
    reopened: bool  # it was closed, and is not now


class Why(Frozen):
    """`governing` has the most specific first, and `tasks` the latest."""

    path: str
    line: int | None
    end_line: int | None
    governing: Page[Governing]
    tasks: tuple[Origin, ...]
    remarks: tuple[str, ...]


# Export
# Each export format, and where it goes unless told otherwise.
EXPORT_PATHS = {
    "waypost": "waypost.jsonl",
    "beads": "waypost-beads.jsonl",
    "markdown": "waypost-markdown",
    "three-file": "waypost-agents",
}
ONE_FILE_FORMATS = ("waypost", "beads")


# Agents, and what they are told
class SeenAgent(Frozen):
    name: str
    host: str | None
    worktree: str | None
    state: ClaimState
    last_seen: datetime
    hooked: bool  # a hook has fired for it
    machine: str | None = None  # for an agent of another of the team's stores

    @property
    def address(self) -> str:
        """What tells it from an agent of the same name elsewhere."""
        return f"{self.name}@{self.machine}" if self.machine else self.name


class Member(SeenAgent):
    claims: tuple[Task, ...]
    trail: Trail | None = None  # the one that it added to last
    doing: "Doing | None" = None  # unless it has lapsed
    free: bool = False  # it is there, and has no work


class Line(Frozen):
    id: str | None
    text: str
    reasons: tuple[str, ...] = ()  # why a decision or a memory was chosen


class Part(Frozen):
    """One section as it was shown. `command` shows what was left out."""

    items: tuple[Line, ...]
    total: int
    left_out: int
    command: str


class Briefing(Frozen):
    """`complete` is False when even the invariants and the next step did not fit."""

    agent: str
    text: str
    bytes: int
    budget: int
    complete: bool
    sections: Mapping[str, Part]


class Receipt(NamedTuple):
    """What a reply told its agent. It is recorded once the reply is out, so a crash only repeats news."""

    own: int = 0  # the last post to this agent that it covered
    general: int = 0  # the last post to everyone
    records: tuple[str, ...] = ()  # those named, not merely counted
    as_of: int = 0
    briefed: bool = False
    in_full: tuple[str, ...] = ()  # the records whose whole text it gave
    last_event: int = 0  # the journal's end when they were read
    mentioned: tuple[str, ...] = ()  # the knowledge that a briefing gave only the start of

    def joined(self, other: "Receipt") -> "Receipt":
        """This one, with the records of another that goes out in the same reply."""
        first = min(
            (one for one in (self, other) if one.records), key=lambda one: one.last_event, default=self
        )
        return self._replace(
            records=self.records + other.records,
            in_full=self.in_full + other.in_full,
            as_of=first.as_of,
            last_event=first.last_event,
        )


class Delivery(NamedTuple):
    items: tuple[News, ...] = ()
    receipt: Receipt = Receipt()


class OnTask(Detail):
    """A detail with the task that its record is about."""

    task: Task


class DecisionOnTask(DecisionDetail):
    task: Task


class DocumentDetail(Detail):
    record: Document
    text: str
    problem: str  # why its file cannot be read
    tasks: tuple[Link, ...]

"""One record in full."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from waypost.records import (
    Change,
    Checkpoint,
    Comment,
    Decision,
    Document,
    Link,
    Note,
    Page,
    Question,
    Stored,
    Task,
    Verification,
)
from waypost.results.knowledge import Finding, Related, Version
from waypost.results.reviews import Landing
from waypost.results.trails import Trail
from waypost.util.frozen import Frozen

if TYPE_CHECKING:
    from waypost.results.attention import Doing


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

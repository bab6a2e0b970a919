"""What waits for the person."""

from datetime import datetime
from typing import TYPE_CHECKING, Literal

from waypost.records import (
    Stored,
)
from waypost.results.knowledge import Finding
from waypost.results.reviews import Landing
from waypost.util.frozen import Frozen

if TYPE_CHECKING:
    from waypost.results.attention import Doing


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

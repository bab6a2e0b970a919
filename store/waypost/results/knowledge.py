"""What the operations on decisions, memories and documents return."""

from datetime import datetime

from waypost.records import (
    Document,
    Knowledge,
)
from waypost.util.frozen import Frozen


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


class Related(Frozen):
    """A decision or a memory in force that is on the same subject as another."""

    id: str
    kind: str
    title: str
    reasons: tuple[str, ...]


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

"""What search and the activity return."""

from datetime import datetime
from typing import NamedTuple

from waypost.records import (
    Change,
)
from waypost.util.frozen import Frozen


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

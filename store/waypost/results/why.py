"""Why a file is as it is."""

from datetime import datetime
from typing import Literal

from waypost.records import (
    Commit,
    Decision,
    Knowledge,
    Page,
    Task,
    Verification,
)
from waypost.util.frozen import Frozen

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

"""Plans as operations return them: their steps and timeline, and what a plan file makes."""

from collections.abc import Mapping
from dataclasses import fields
from datetime import datetime
from typing import Any, Literal

from waypost.records import (
    Task,
)
from waypost.util.frozen import Frozen

# `waiting` is held by another task or a question. `open` is none of the others, as a parent is.
StepState = Literal[
    "closed", "review", "in_progress", "lapsed", "blocked", "deferred", "waiting", "ready", "open"
]


class Plan(Task):
    """An epic. It is `complete` when it has steps and all are closed. Runs of one file share a `workflow`."""

    step_count: int
    closed_count: int
    complete: bool
    workflow: str | None
    variables: Mapping[str, Any]

    @property
    def epic(self) -> Task:
        return Task(**{field.name: getattr(self, field.name) for field in fields(Task)})


class Step(Frozen):
    """`after` are the earlier steps that it follows. `outside` are unfinished blockers not in the plan."""

    id: str
    title: str
    type: str
    state: StepState
    holder: str | None
    parent: str
    depth: int
    child_count: int
    after: tuple[str, ...]
    outside: tuple[str, ...]
    in_loop: bool


TimelineKind = Literal["held", "handoff", "sent_back", "failed", "closed", "reopened"]


class TimelineEntry(Frozen):
    """Something that happened to a step.

    A `held` entry lasts from `at` to `until`, which is None while it goes on; its `text` is how it ended.
    """

    id: str
    kind: TimelineKind
    step: str
    actor: str
    at: datetime
    until: datetime | None = None
    text: str = ""


class PlanDetail(Frozen):
    """`steps` are in an order that they can be done in. The `ready_steps` can run at the same time."""

    record: Plan
    steps: tuple[Step, ...]
    ready_steps: tuple[str, ...]
    critical_path: tuple[str, ...]
    states: Mapping[StepState, int]
    timeline: tuple[TimelineEntry, ...]
    timeline_count: int


class NewTask(Frozen):
    id: str | None  # None in a dry run
    title: str
    type: str
    priority: int
    labels: tuple[str, ...]
    description: str
    prompt: str
    acceptance: tuple[str, ...]
    paths: tuple[str, ...]
    documents: tuple[str, ...]  # each a stored document's id, or a file's path in the repository
    waits_on: tuple[str, ...]  # tasks outside the plan


class NewStep(NewTask):
    number: int  # its place in the plan, from 1
    after: tuple[int, ...]


class NewPlan(NewTask):
    workflow: str | None
    variables: Mapping[str, str]
    sections: tuple[str, ...]  # the headings that were kept in its description
    steps: tuple[NewStep, ...]

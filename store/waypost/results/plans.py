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


class Followed(Frozen):
    """A plan as it was last read, with what tells which of its steps have changed since."""

    detail: PlanDetail
    stamps: str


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


class NewPart(NewTask):
    number: int  # its place among the plan's steps, or among its groups, from 1
    group: int | None  # the number of the group that is its parent
    finished: bool
    met: tuple[str, ...]  # the criteria that are ticked


class NewGroup(NewPart):
    """A numbered heading or item with steps under it."""


class NewStep(NewPart):
    after: tuple[int, ...]


class NewPlan(NewTask):
    workflow: str | None
    variables: Mapping[str, str]
    sections: tuple[str, ...]  # the headings that were kept in its description
    steps: tuple[NewStep, ...]
    groups: tuple[NewGroup, ...]

    def in_order(self) -> list[tuple[int, NewPart]]:
        """The groups and steps as the file has them, each with its depth."""
        found: dict[tuple[type, int], tuple[int, NewPart]] = {}
        for step in self.steps:
            trail: list[NewPart] = [step]
            while trail[0].group:
                trail.insert(0, self.groups[trail[0].group - 1])
            found |= {(type(part), part.number): (depth, part) for depth, part in enumerate(trail)}
        return list(found.values())

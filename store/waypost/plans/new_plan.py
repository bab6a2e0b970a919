"""What a plan file makes. The field names are the JSON keys."""

from collections.abc import Mapping

from waypost.util.frozen import Frozen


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

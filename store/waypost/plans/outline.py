"""A plan as its file gives it, with the line that each thing stands on."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from waypost.errors import BadInput, WaypostError
from waypost.hints import Hint


class Said(NamedTuple):
    """Some text, and the line that it stands on."""

    line: int
    text: str


class Group(NamedTuple):
    """The heading that some steps stand under."""

    line: int
    name: str  # such as "phase2"


@dataclass
class Part:
    """The plan itself, or one of its steps."""

    title: Said
    number: str = ""  # as written
    group: Group | None = None
    description: str = ""
    prompt: str = ""
    values: dict[str, list[Said]] = field(default_factory=dict)

    def __getitem__(self, name: str) -> list[Said]:
        return self.values.get(name, [])


@dataclass
class Outline:
    epic: Part
    steps: list[Part]
    kept: list[str]  # the headings of the sections that are not steps
    warnings: list[Said]


class BadPlan(Exception):
    """What is wrong, and on which line. Whoever knows the file's name makes it an error to show."""

    def __init__(self, line: int, cause: str, *hints: Hint, kind: type[WaypostError] = BadInput) -> None:
        super().__init__(cause)
        self.cause = cause
        self.hints = hints
        self.line = line
        self.kind = kind


@contextmanager
def blaming(line: int) -> Iterator[None]:
    """Put any error inside down to this line of the file."""
    try:
        yield
    except WaypostError as error:
        raise BadPlan(line, error.cause, *error.hints, kind=type(error)) from None

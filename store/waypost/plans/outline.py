"""What a file says and what is wrong with it, with the line that each stands on."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from waypost.errors import BadInput, WaypostError
from waypost.hints import Hint


class Said(NamedTuple):
    """Some text, and the line that it stands on."""

    line: int
    text: str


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

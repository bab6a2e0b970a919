"""Describes forms and their outcomes, apart from the widgets that show them."""

import re
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from waypost.errors import Refused
from waypost.operations import supervision
from waypost.session import Reply, Session
from waypost.util.text import one_line

Answers = Mapping[str, str]
Picked = Mapping[str, str]  # the titles of tasks, by id


class Outcome(NamedTuple):
    """Holds what to tell the person after a write, and the new record to put the cursor on.

    `answered` is the question that the write answered, and `overruled` the decisions with work to rework.
    """

    message: str
    select: str | None = None
    warns: bool = False
    undoable: bool = False
    answered: str | None = None
    overruled: tuple[str, ...] = ()


@dataclass(frozen=True)
class Field:
    """Describes one field. A `choice` takes one of `options`; a `line` offers them and takes anything.

    The value of `tasks` is an id a line, with their titles as `options`. `pick` asks for a change to them.
    """

    name: str
    label: str
    value: str = ""
    kind: Literal["line", "text", "choice", "tasks"] = "line"
    hint: str = ""
    options: Sequence[str] = ()
    # While it is empty, Enter in another field goes to it instead of saving.
    needed: bool = False
    pick: Callable[[Picked, Callable[[Picked], None]], Awaitable[None]] | None = None


@dataclass(frozen=True)
class Form:
    """Describes a form. `save` runs off the UI thread, and if it raises, the form stays open.

    `overwrite` is the save to offer once `save` has been refused as outdated.
    """

    title: str
    fields: Sequence[Field]
    save: Callable[[Session, Answers], Outcome]
    subject: str = ""
    overwrite: Callable[[Session, Answers], Outcome] | None = None
    # Shown whole above the fields, where `subject` is cut to a line or two.
    context: str = ""
    verb: str = "save"  # what the key that saves is said to do


def paths_field(paths: Sequence[str], hint: str = "It goes stale when these change") -> Field:
    return Field("paths", "Paths", "\n".join(paths), "text", f"One file or glob a line. {hint}")


def outcome(message: str, reply: Reply[Any], select: str | None = None) -> Outcome:
    # A warning that offers a rework task gets a dialog in place of the toast.
    offers = {
        warning: str(hint.options["rework"])
        for warning in reply.warnings
        for hint in getattr(warning, "hints", ())
        if "rework" in hint.options
    }
    warnings = [warning for warning in reply.warnings if warning not in offers]
    # A toast is one paragraph, so each line of a warning becomes a sentence.
    said = (line.strip() for warning in warnings for line in lines(warning))
    sentences = (line if line[-1] in ".:?!" else f"{line}." for line in said)
    return Outcome(
        " ".join((message, *sentences)),
        select,
        warns=bool(warnings),
        undoable=True,
        overruled=tuple(offers.values()),
    )


@contextmanager
def titles_in_refusals(session: Session) -> Iterator[None]:
    """Name tasks by title in a refusal, for a person who picked them by title."""
    try:
        yield
    except Refused as error:
        ids = session.run(supervision.ids_among, [word.rstrip(".,:") for word in error.cause.split()])
        titles = {hit.id: f"“{one_line(hit.title, 32)}”" for hit in session.run(supervision.named, ids)}
        error.cause = re.sub(r"\S*[^\s.,:]", lambda word: titles.get(word[0], word[0]), error.cause)
        raise


def named(title: str) -> str:
    return f"“{one_line(title, 44)}”"


def lines(text: str) -> list[str]:
    return [line for line in text.split("\n") if line.strip()]


def commas(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]

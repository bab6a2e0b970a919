"""From one step's lines to its title and fields."""

import re

from waypost.plans import values
from waypost.plans.fields import Reader
from waypost.plans.markdown import paragraphs, unbold
from waypost.plans.outline import BadPlan, Part, Said
from waypost.plans.step_lists import Written
from waypost.util.text import one_line

_BORROWED_TITLE = 80
_TITLE_NOTE = re.compile(
    r"\s[*_]*[(\[](?:(after|depends on|blocked by|(?:in )?parallel(?: with)?)(?::?\s([^()\[\]]+))?|(?-i:P))"
    r"[)\]][*_]*\.?$",
    re.IGNORECASE,
)


def read(written: Written, warnings: list[Said]) -> Part:
    line, title = written.first.number, written.title
    reader = Reader(Part(Said(line, title), written.number, written.group), warnings, is_step=True)
    if (note := _TITLE_NOTE.search(title)) and _is_order(note):
        is_parallel = not note[1] or "parallel" in note[1].lower()
        reader.add("parallel" if is_parallel else "after", [Said(line, note[2] or "yes")])
        title = title[: note.start()]
    if written.first.ticked:
        warnings.append(Said(line, "This step is ticked, but every step starts open."))
    reader.read(written.body)
    part = reader.part
    # Unlabelled text is what to do, unless a Prompt says that.
    part.prompt = reader.text("prompt") or reader.text("")
    about = (reader.text("objective"), reader.text("description"))
    part.description = paragraphs(*about, reader.text("") if reader.text("prompt") else "")
    part.title = Said(line, title.rstrip(": ") or _opening_words(part))
    return part


def _opening_words(part: Part) -> str:
    """The title of a step that has only a number."""
    first = unbold((part.prompt or part.description).partition("\n")[0]).removeprefix("Title:").strip()
    if not first[:1].isalnum():
        raise BadPlan(part.title.line, "This step has no title. Put one after its number.")
    return first if "{" in first else one_line(first, _BORROWED_TITLE)


def _is_order(note: re.Match[str]) -> bool:
    """`(after 2)` is an order; `(after the release)` is part of the title."""
    if not note[1] or not note[2]:
        return not note[1] or "parallel" in note[1].lower()
    return note[1].lower() != "after" or ":" in note[0] or values.is_reference(note[2], steps=True)

"""Steps that are written as the items of a list, or as the rows of a table."""

import re
from collections.abc import Iterator, Sequence

from waypost import limits
from waypost.plans import vocabulary
from waypost.plans.markdown import Line, table_rows, unbold
from waypost.plans.outline import Said
from waypost.plans.parts import Part
from waypost.plans.vocabulary import Numbering, key, label, numbering
from waypost.util.text import one_line

_BOLD_LEAD = re.compile(r"(\*\*|__)(.+?)(?:[:.]\1|\1\s*[:.–—-])\s+(.+)")
_SENTENCE = re.compile(r"(?<=[^\s.]{2}\.)\s+(?=[A-Z])")
_ID = re.compile(r"[A-Za-z#-]{0,6}\d[\d.-]{0,9}[a-z]?")
_LONG_TITLE = 100
_DEEPEST = 8


def from_list(lines: Sequence[Line], section: int, *, bullets: bool = False) -> list[Part]:
    """With `bullets`, plain bullets can be steps too. An item numbered 1.1 is a part of the item 1."""
    free = _outside_labels(lines)
    top = [line for line in free if line.indent <= free[0].indent + 1]
    boxes = [line for line in top if line.ticked is not None]
    starts = [line for line in top if line.ordinal]
    if not starts or has_ids(boxes):
        starts = [line for line in top if not _field(line)] if bullets and not is_checklist(boxes) else boxes
    if not starts:
        return []
    is_lazy = len({line.ordinal for line in starts}) == 1  # Markdown lets every item be "1."
    first = lines[0].number
    outer = [line.number - first for line in starts]
    end, above, places, is_outer = _end(lines, outer), "", [], set(outer)
    for place, line in enumerate(lines[outer[0] : end], outer[0]):
        above = _name(line).number or line.ordinal if place in is_outer else above
        is_part = line.is_item and (_name(line).number.startswith(above + ".") or has_ids([line]))
        if place in is_outer or is_part:
            places.append(place)
    found: list[Part] = []
    for place, stop in zip(places, [*places[1:], end], strict=True):
        part = _step(lines[place], list(lines[place + 1 : stop]), section)
        part.number = part.number or ("" if is_lazy else lines[place].ordinal)
        siblings = found
        while (
            siblings
            and part.number.startswith(siblings[-1].number + ".")
            and part.number.count(".") < _DEEPEST
        ):
            part.ticked = siblings[-1].ticked if part.ticked is None else part.ticked
            siblings = siblings[-1].parts
        siblings.append(part)
    return found


def has_ids(lines: Sequence[Line]) -> bool:
    """Whether any is a task as spec-kit writes them: `- [ ] T001`."""
    return any(line.ticked is not None and _name(line).word == "t" for line in lines)


def is_checklist(lines: Sequence[Line], number: str = "") -> bool:
    """Whether the checkboxes are numbered as work is, and so are no criteria. `number` is their heading's."""
    margin = next((line.indent for line in lines if line.is_item), 0)
    names = [_name(line) for line in lines if line.ticked is not None]
    outer = [_name(line) for line in lines if line.ticked is not None and line.indent <= margin + 1]
    return (
        has_ids(lines)
        or any(one.number.startswith(number + ".") for one in outer)
        or (any(one.number for one in outer) and sum(bool(one.number and not one.word) for one in names) > 1)
    )


def from_tables(lines: Sequence[Line], section: int, *, any_table: bool = False) -> Iterator[Part]:
    """A table is of steps if a column is called Step or Task. With `any_table`, numbered rows will do."""
    for line, cells in table_rows(lines):
        named = {key(name): name for name in reversed(cells)}
        ids = (named.get(name) for name in vocabulary.NUMBER_COLUMNS)
        number = next((one for one in ids if one is not None and _ID.fullmatch(unbold(cells[one]))), None)
        titles = (named.get(name) for name in vocabulary.TITLE_COLUMNS)
        title = next((one for one in titles if one and one != number and cells[one]), None)
        is_work = any(name.startswith(("step", "task")) for name in named) or (
            any_table and number is not None
        )
        if title and is_work:
            rest = (f"{name}: {text}" for name, text in cells.items() if text and name not in (number, title))
            part = _step(Line(line.number, "- " + cells[title]), [], section)
            part.lines += [Line(line.number, text) for text in rest]
            part.number = part.number if number is None else unbold(cells[number]).strip("#.").lower()
            states = (cells[named[name]] for name in vocabulary.STATUS_COLUMNS if name in named)
            part.ticked = bool(part.ticked) or any(map(vocabulary.is_done, states))
            part.is_listed = True
            yield part


def _name(line: Line) -> Numbering:
    return numbering(unbold(line.content))


def _field(line: Line) -> bool:
    said = None if line.code or line.ticked is not None else label(line.content)
    # `Docs: write the guide` is work.
    return bool(said and said.field and not (vocabulary.can_be_work(said.word) and " " in said.value))


def _outside_labels(lines: Sequence[Line]) -> list[Line]:
    """The items, but for those of a list that a line such as `Risks:` or `Acceptance:` introduces."""
    free: list[Line] = []
    is_owned, count, owned_count = False, 0, 0
    for line in lines:
        if line.is_item:
            number = int(line.ordinal or 0)
            if is_owned and count and number == count + 1 and number != owned_count + 1:
                is_owned = False
            if is_owned:
                owned_count = number
            else:
                free.append(line)
                count = number if number and line.indent <= free[0].indent + 1 else count
        elif not (line.blank or line.code or line.indent):
            said = label(line.content)
            is_owned, owned_count = bool(said and not said.value and vocabulary.is_aside(said.word)), 0
    return free


def _end(lines: Sequence[Line], places: Sequence[int]) -> int:
    """The last step ends at a paragraph in the margin, unless the other steps have their text there too."""
    margin = lines[places[-1]].indent

    def in_margin(place: int) -> bool:
        line = lines[place]
        return not (line.blank or line.is_item) and line.indent <= margin and lines[place - 1].blank

    is_habit = any(in_margin(place) for place in range(places[0], places[-1]))
    for place in range(places[-1] + 1, len(lines)):
        said = label(lines[place].content)
        is_aside = bool(said and not said.field and vocabulary.is_aside(said.word))
        is_steps_own = lines[place].code or (said and said.field in ("after", "parallel", "prompt", "type"))
        if in_margin(place) and not is_steps_own and (is_aside or not is_habit):
            return place
    return len(lines)


def _step(first: Line, body: list[Line], section: int) -> Part:
    text, last = first.content, body[-1].number if body else first.number
    while body and not (body[0].code or body[0].is_item or _field(body[0])) and body[0].content[:1].islower():
        text += " " + body.pop(0).content
    written = [line for line in body if not line.blank]
    closing = written[-1].text.rstrip(": ") if written and not _field(written[-1]) else ""
    if closing.startswith("**") and closing == f"**{unbold(closing)}**":
        last = written[-1].number - 1  # it heads the steps that follow
        del body[body.index(written[-1]) :]
    rest = ""
    if (lead := _BOLD_LEAD.fullmatch(text)) and numbering(lead[2]).title:
        text, rest = lead[2], lead[3]
    name = numbering(unbold(text))
    title = name.title
    if len(text) > _LONG_TITLE and not rest:
        title, rest = [*_SENTENCE.split(title, 1), ""][:2]
    if len(title) > limits.LINE and " " in title:
        title, rest = one_line(title, _LONG_TITLE), f"{title} {rest}"
    if rest:
        indent = min((line.indent for line in body if not line.blank), default=0)
        body.insert(0, Line(first.number, " " * indent + rest))
    span = range(first.number, last + 1)
    part = Part(Said(first.number, title), name.number, name.word, section, first.ticked, body, span)
    part.is_listed = first.ticked is not None
    if part.is_listed and first.text.removesuffix(first.content).rstrip().endswith("*"):
        part.add("labels", Said(first.number, "optional"))  # Kiro's mark
    return part

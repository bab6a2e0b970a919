"""Reading the labelled fields of a step, or of the plan. What is no field stays as its text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from waypost.plans import values, vocabulary
from waypost.plans.markdown import Line, prose, unbold
from waypost.plans.outline import Said
from waypost.plans.parts import Part, Passage
from waypost.plans.vocabulary import Label, key, label

_PROSE = ("prompt", "description", "objective")
_DIVIDER = re.compile(r"(\s[|·•]\s|[;,.]\s)")
_ABOUT_STEPS = re.compile(r"(step|task|phase)s? \d|\d\s?(->|→|after|depends)|^\d+$", re.I)
_TABLE_ROW = re.compile(r"\s*\|[\s*]*(after|depends on|paths|files|acceptance|priority)[\s*:]*\|", re.I)
_WITHOUT_COLON = re.compile(
    r"[*_(]*(after|depends on|blocked by|(?:in )?parallel with)[*_]* "
    r"((?:steps? |tasks? |#)?\d(?:[\d, ]|\.\d)*"
    r"(?:and (?:step |task )?\d[\d.]*)?)[.*_)]*",
    re.IGNORECASE,
)


@dataclass
class Reader:
    """Cuts a part's lines into passages. In a step, every checkbox outside its Prompt is a criterion."""

    part: Part
    warnings: list[Said]
    is_step: bool

    def read(self, lines: Sequence[Line]) -> None:
        lines = [piece for line in lines for piece in _apart(line)]
        place, target, opener = 0, "", None
        is_comparison = False
        while place < len(lines):
            line, end = lines[place], place + 1
            said = self._label(line)
            if opener and (line.level or _closes(opener, line) or (said and said.field)):
                target, opener = "", None
            if said and said.field in _PROSE and (self.is_step or self._is_empty()):
                target, opener = said.field, line
                passage = Passage([Line(line.number, ""), *_opening(line, said, lines[end:])], target)
            elif (
                said
                and said.field not in (None, *_PROSE)
                and not (is_comparison and key(said.word) == "after")
            ):
                end = _extent(lines, end, said)
                passage = self._field(said, lines[place:end])
            elif self.is_step and line.ticked is not None and target != "prompt":
                end = _wrapped_end(lines, end)
                passage = Passage(lines[place:end], "acceptance", _items(lines[place:end]), is_text=False)
            else:
                passage = Passage([line], target)
                if self.is_step and not line.code and _TABLE_ROW.match(line.text):
                    self._warn(line.number, "A table is kept as text. Write a field as `Name: value`.")
                if said and not said.field and self.is_step and vocabulary.misspelt(said.word):
                    self._warn(
                        line.number, f"{said.word!r} is not a field, so it was kept as text. Is it misspelt?"
                    )
            if said and key(said.word) in ("before", "after"):
                is_comparison = key(said.word) == "before"
            self.part.passages.append(passage)
            place = end
        if self.is_step:
            _keep_in_place(self.part.passages)

    def _is_empty(self) -> bool:
        return all(line.blank or line.rule for one in self.part.passages if one.is_text for line in one.lines)

    def _label(self, line: Line) -> Label | None:
        if line.code or line.ticked is not None:
            return None
        if found := _WITHOUT_COLON.fullmatch(line.content):
            return label(f"{found[1]}: {found[2]}")
        said = label(line.content)
        is_own = self.is_step or not said or said.field not in ("prompt", "description", "type", "blocks")
        return said if is_own else None

    def _field(self, said: Label, lines: list[Line]) -> Passage:
        """Its lines leave the text only if they say nothing but the field."""
        assert said.field
        at = lines[0].number
        items = _items([Line(at, said.value), *lines[1:]])
        if said.field == "parallel" and not items:
            items = [Said(at, "yes")]
        # A plan's Dependencies are as often libraries as tasks.
        is_loose = said.is_loose or (said.field == "after" and not self.is_step)
        if is_loose and not all(values.is_reference(item.text, steps=self.is_step) for item in items):
            if self.is_step:
                self._warn(at, f"{said.word!r} was kept as text. To wait on a step, write After.")
            elif any(_ABOUT_STEPS.search(item.text) for item in items):
                self._warn(at, "This was kept as text. To order a step, write After inside it.")
            return Passage(lines)
        if not items:
            self._warn(at, f"{said.word!r} has no value or list after it, so it was kept as text.")
            return Passage(lines)
        found, is_whole = [], not any(one.code for one in lines)
        for item in items:
            texts, is_all = values.split(said.field, item.text)
            found += [Said(item.line, text) for text in texts]
            is_whole &= is_all
            if not texts and not is_all:
                self._warn(
                    item.line, f"This names no {said.field.removesuffix('s')}, so it was kept as text."
                )
        return Passage(lines, said.field, found, said.word, is_text=not is_whole)

    def _warn(self, line: int, text: str) -> None:
        self.warnings.append(Said(line, text))


def texts(part: Part, *, is_step: bool) -> tuple[str, str]:
    """The description and the prompt. In a step, unlabelled text is what to do, unless a Prompt says that."""
    has_prompt = any(one.field == "prompt" and prose(one.lines) for one in part.passages)
    description: list[Line] = []
    prompt: list[Line] = []
    for one in part.passages:
        is_prompt = one.field == "prompt" or (is_step and not has_prompt and one.field not in _PROSE)
        (prompt if is_prompt else description).extend(one.lines if one.is_text else ())
    return prose(description), prose(prompt)


def _keep_in_place(passages: Sequence[Passage]) -> None:
    """A field stays in the text too where taking it out would part lines from their heading or item."""
    written = [one for one in passages if any(not (line.blank or line.rule) for line in one.lines)]
    boxes = [at for at, one in enumerate(written) if one.lines[0].ticked is not None and one.values]
    are_headings = any(not one.field for one in written[boxes[0] : boxes[-1]]) if boxes else False
    is_under_heading, item = False, None
    for one, following in zip_longest(written, written[1:]):
        line = one.lines[0]
        item = item if item and line.indent > item.indent else None
        if line.level:
            is_under_heading = one.is_text
        if one.values and line.ticked is not None:
            has_more = following and not following.field and following.lines[0].indent > line.indent
            are_headings |= bool(has_more or vocabulary.numbering(unbold(line.content)).word == "step")
        one.is_text |= is_under_heading or item is not None
        item = item or (line if line.is_item and not one.field else None)
    for at in boxes:
        written[at].is_text |= are_headings


def _apart(line: Line) -> list[Line]:
    """`After: 1 | Priority: 0` is two fields."""
    first = None if line.code or line.level or line.ticked is not None else label(line.content)
    if not first or first.field in (None, "acceptance", *_PROSE):
        return [line]
    start, *rest = _DIVIDER.split(line.text.strip())
    pieces = [start]
    for divider, piece in zip(rest[::2], rest[1::2], strict=True):
        if (said := label(piece)) and said.field and said.value and len(pieces) < len(vocabulary.FIELDS):
            pieces.append(piece)
        else:
            pieces[-1] += divider + piece
    return [Line(line.number, " " * line.indent + piece) for piece in pieces] if pieces[1:] else [line]


def _closes(opener: Line, line: Line) -> bool:
    """Whether the line is past the text that a label opened. A goal on its own line is one paragraph."""
    if opener.is_item:
        return not line.blank and not line.code and line.indent <= opener.indent
    said = label(opener.content)
    return line.blank and bool(said and said.value and said.field == "objective")


def _opening(line: Line, said: Label, following: Sequence[Line]) -> list[Line]:
    """The text on the label's own line, indented like the rest of it."""
    later = next((one for one in following if not one.blank), line)
    indent = later.indent if line.is_item and later.indent > line.indent else line.indent
    return [Line(line.number, " " * indent + said.value)] if said.value else []


def _wrapped_end(lines: Sequence[Line], place: int) -> int:
    """Where the paragraph that began on the line before `place` ends."""
    first = lines[place - 1]
    for end in range(place, len(lines)):
        line = lines[end]
        said = label(line.content)
        is_more = line.indent > first.indent or line.content[:1].islower()
        if line.blank or line.code or line.rule or line.level or line.is_item or not is_more:
            return end
        if said and said.field:
            return end
    return len(lines)


def _extent(lines: Sequence[Line], place: int, said: Label) -> int:
    """Where the value of the label on the line before `place` ends."""
    opener = lines[place - 1]
    end = place
    if said.value and (said.field == "acceptance" or said.value.endswith(",")):
        end = _wrapped_end(lines, place)
    for at in range(end, len(lines)):
        line = lines[at]
        if line.blank:
            continue
        inner = None if line.ticked is not None else label(line.content)
        is_field = bool(inner and inner.field)
        is_first = end == place and not said.value
        if line.level or line.rule or (line.code and line.indent <= opener.indent):
            break
        if line.ticked is not None and said.field != "acceptance" and not is_first:
            break
        if line.is_item and line.indent <= opener.indent:
            is_own = line.ticked is not None or not (opener.is_item or said.value)
            # Among criteria, `- Docs: updated` is one of them.
            is_sibling = inner and inner.field in ("after", "paths", "prompt", "acceptance", "priority")
            if not is_own or is_sibling:
                break
        elif not line.is_item and not line.code:
            is_deeper = line.indent > opener.indent and not said.value
            is_next = (
                at == end and not said.value and (not lines[at - 1].is_item or line.content[:1].islower())
            )
            if is_field or not (is_first or is_deeper or is_next):
                break
        elif line.code and said.value:
            break
        end = at + 1
    return end


def _items(lines: Sequence[Line]) -> list[Said]:
    """One for each list item or paragraph, with wrapped lines joined."""
    items: list[Said] = []
    last = None
    for line in lines:
        if line.blank or line.code:
            last = None
            continue
        is_wrapped = last and (last.is_item or line.content[:1].islower() or last.content.endswith(","))
        if is_wrapped and not line.is_item:
            items[-1] = Said(items[-1].line, f"{items[-1].text} {line.content}")
        else:
            items.append(Said(line.number, line.content))
            last = line
    return items

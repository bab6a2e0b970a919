"""Finding the steps among a plan file's headings and lists. Every other line is the plan's own."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from waypost.plans import vocabulary
from waypost.plans.markdown import Line, unbold
from waypost.plans.outline import Group
from waypost.plans.vocabulary import LIKELY_STEP_LISTS, STEP_LISTS, key, label, numbering

_BOLD_LEAD = re.compile(r"(\*\*|__)(.+?)(?:[:.]\1|\1\s*[:.–—-])\s+(.+)")
_SENTENCE = re.compile(r"(?<=[^\s.]{2}\.)\s+(?=[A-Z])")
_GROUP_NAME = re.compile(r"\*\*[^*]+\*\*:?\s*")
_LONG_TITLE = 100
_STEP_WORDS = ("step", "task")
_BELOW_HEADINGS = 7


@dataclass
class Written:
    """A step's lines, before its fields are read."""

    first: Line
    number: str
    title: str
    body: list[Line]
    group: Group
    wrapped: list[Line] = field(default_factory=list)  # the further lines that its title ran onto


def listed_steps(lines: Sequence[Line], *, bullets: bool, group: Group) -> list[Written]:
    """With `bullets`, plain bullets can be steps too."""
    free = _outside_labels(lines)
    top = [line for line in free if line.indent <= free[0].indent + 1]
    starts = [line for line in top if line.ordinal]
    if not starts:
        boxes = [line for line in top if line.ticked is not None]
        starts = [line for line in top if not _field(line)] if bullets else boxes
    if not starts:
        return []
    places = [line.number - lines[0].number for line in starts]
    ends = [*places[1:], _end(lines, places)]
    # Markdown lets every item be "1."
    is_lazy = len({line.ordinal for line in starts}) == 1
    return [
        _step(lines[place], lines[place + 1 : end], "" if is_lazy else lines[place].ordinal, group)
        for place, end in zip(places, ends, strict=True)
    ]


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


def _step(first: Line, below: Sequence[Line], ordinal: str, group: Group) -> Written:
    text, body, wrapped = first.content, list(below), []
    while body and _continues(body[0]):
        wrapped.append(body.pop(0))
        text += " " + wrapped[-1].content
    written = [line for line in body if not line.blank]
    if written and _GROUP_NAME.fullmatch(written[-1].text) and not _field(written[-1]):
        del body[body.index(written[-1]) :]  # it heads the steps that follow
    rest = ""
    if (lead := _BOLD_LEAD.fullmatch(text)) and numbering(lead[2]).title:
        text, rest = lead[2], lead[3]
    elif len(text) > _LONG_TITLE:
        text, rest = [*_SENTENCE.split(text, 1), ""][:2]
    if rest:
        indent = min((line.indent for line in body if not line.blank), default=0)
        body.insert(0, Line(first.number, " " * indent + rest))
    name = numbering(unbold(text))
    return Written(first, name.number or ordinal, name.title, body, group, wrapped)


def _continues(line: Line) -> bool:
    return not (line.code or line.is_item or _field(line)) and line.content[:1].islower()


@dataclass
class Section:
    heading: Line
    body: list[Line] = field(default_factory=list)  # up to its first subheading
    children: list["Section"] = field(default_factory=list)

    @cached_property
    def name(self) -> vocabulary.Numbering:
        return numbering(unbold(self.heading.content))

    @property
    def is_aside(self) -> bool:
        if self.name.number:
            return not self.name.word and not vocabulary.can_be_work(self.name.title)
        return vocabulary.is_aside(self.name.title)

    @property
    def as_group(self) -> Group:
        return Group(self.heading.number, self.name.word + self.name.number)

    @property
    def non_asides(self) -> list["Section"]:
        return [child for child in self.children if not child.is_aside]

    def is_called(self, names: Sequence[str]) -> bool:
        return not self.name.word and key(self.name.title.partition(" (")[0]) in names

    def contents(self) -> list[Line]:
        return [*self.body, *(line for child in self.children for line in (child.heading, *child.contents()))]

    def below(self) -> Iterator["Section"]:
        """Without asides and all that they hold."""
        for child in self.non_asides:
            yield child
            yield from child.below()


def tree(lines: Sequence[Line]) -> Section:
    _promote(lines)
    trail = [Section(Line(0, ""))]
    for line in lines:
        if not line.level:
            trail[-1].body.append(line)
            continue
        while trail[-1].heading.level >= line.level:
            trail.pop()
        section = Section(line)
        # A step that is one level too deep is still the next step, and no part of the last.
        while section.name.word and any(_is_peer(section, above) for above in trail):
            trail.pop()
        trail[-1].children.append(section)
        trail.append(section)
    return trail[0]


def steps(root: Section) -> list[Written]:
    """The surest sign of steps that the file has decides. Lesser signs are then only text."""
    finders: tuple[Callable[[Section], Iterable[Written]], ...] = (
        lambda top: _headed(top, STEP_LISTS),
        lambda top: _listed(top, STEP_LISTS),
        _numbered,
        lambda top: _headed(top, LIKELY_STEP_LISTS),
        lambda top: _listed(top, LIKELY_STEP_LISTS),
        lambda top: listed_steps(top.body, bullets=False, group=top.as_group),
        lambda top: (_as_step(one, top) for one in top.non_asides if has_step_fields(one.contents())),
    )
    return next((found for finder in finders if (found := list(finder(root)))), [])


def unmarked_steps(root: Section) -> list[Written]:
    """The last resort: plain headings, or else plain bullets under the title."""
    headed = [_as_step(child, root) for child in root.non_asides]
    found = headed or listed_steps(root.body, bullets=True, group=root.as_group)
    return found if len(found) > 1 else []


def has_step_fields(lines: Sequence[Line]) -> bool:
    labels = (label(line.content) for line in lines if not line.code)
    return any(
        one and not one.is_loose and one.field in ("prompt", "acceptance", "after", "paths") for one in labels
    )


def _is_peer(section: Section, above: Section) -> bool:
    own, other = section.name, above.name
    return own.word == other.word and own.number.count(".") == other.number.count(".")


def _promote(lines: Sequence[Line]) -> None:
    """In a file with no step headings, a line such as **Step 1: ...** or Steps: stands for one."""
    titles = [numbering(unbold(line.content)) for line in lines if line.level]
    if any(title.word in _STEP_WORDS for title in titles):
        return
    is_free = True
    for line in lines:
        name = numbering(unbold(line.content)) if not line.code and not line.indent else None
        if name and line.level:
            is_listing = key(name.title) in (*STEP_LISTS, *LIKELY_STEP_LISTS)
            is_free = line.level == 1 or is_listing or bool(name.word)
        elif name and is_free and not line.is_item:
            is_bold = line.text.startswith(("**", "__"))
            is_marked = is_bold or ":" in line.text[:12] or name.title[:1].isupper()
            if (name.word in _STEP_WORDS and is_marked) or (name.number and is_bold):
                line.level = _BELOW_HEADINGS + 1
            elif key(name.title) in STEP_LISTS and (is_bold or name.title.endswith(":")):
                line.level = _BELOW_HEADINGS


def _as_step(section: Section, group: Section) -> Written:
    name = section.name
    return Written(section.heading, name.number, name.title, section.contents(), group.as_group)


def _headed(section: Section, list_names: Sequence[str], is_inside: bool = False) -> Iterator[Written]:
    """Headings that say Step, and any that stand under a heading such as Steps."""
    # One list that counts on from heading to heading is the steps, and the headings only group them.
    are_groups = any(_first_ordinal(child) > 1 for child in section.children[1:])
    for child in section.children:
        word = child.name.word
        if child.is_aside and not (is_inside and vocabulary.can_be_work(child.name.title)):
            yield from (_as_step(one, child) for one in child.children if one.name.word in _STEP_WORDS)
        elif word in _STEP_WORDS:
            yield _as_step(child, section)
        elif child.is_called(list_names):
            is_list = _first_ordinal(child) and not any(one.name.number for one in child.below())
            yield from () if is_list else _headed(child, list_names, is_inside=True)
        elif not (word or is_inside):
            yield from _headed(child, list_names)
        elif any(one.name.number for one in child.below()):
            yield from _headed(child, list_names, is_inside=True)
        else:
            is_group = are_groups or not child.name.title
            listed = listed_steps(child.body, bullets=False, group=child.as_group) if is_group else []
            yield from listed or [_as_step(child, section)]


def _listed(root: Section, list_names: Sequence[str]) -> Iterator[Written]:
    for section in root.below():
        if section.is_called(list_names):
            yield from listed_steps(section.body, bullets=True, group=section.as_group)


def _numbered(section: Section) -> Iterator[Written]:
    for child in section.non_asides:
        yield from [_as_step(child, section)] if child.name.number else _numbered(child)


def _first_ordinal(section: Section) -> int:
    return next((int(line.ordinal) for line in section.body if line.ordinal), 0)

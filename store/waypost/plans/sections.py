"""Finding the steps among a plan file's headings, lists and tables. Every other line is the plan's own."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from waypost.plans import vocabulary
from waypost.plans.items import from_list, from_tables, has_ids, is_checklist
from waypost.plans.markdown import Line, unbold
from waypost.plans.outline import Said
from waypost.plans.parts import Part
from waypost.plans.vocabulary import LIKELY_STEP_LISTS, STEP_LISTS, key, label, numbering

_STEP_WORDS = ("step", "task", "t")
_BELOW_HEADINGS = 7
_DONE = re.compile(r"(?:✅ ?|[(\[]|[-–—] )(?:done|completed?)[)\]]?$", re.IGNORECASE)
_MARKS = ("✅", "✔️", "✔", "✓", "[x]", "[X]", "[ ]")


@dataclass
class Section:
    heading: Line
    body: list[Line] = field(default_factory=list)  # up to its first subheading
    children: list["Section"] = field(default_factory=list)

    @cached_property
    def name(self) -> vocabulary.Numbering:
        title = unbold(self.heading.content)
        mark = next((mark for mark in _MARKS if title.startswith(mark)), "")
        name = numbering(title.removeprefix(mark).strip())
        return name if name.number else numbering(title)

    @cached_property
    def is_aside(self) -> bool:
        if has_ids(self.body) or (self.name.number and is_checklist(self.body, self.name.number)):
            return False
        if self.name.number:
            return not self.name.word and not vocabulary.can_be_work(self.name.title)
        return vocabulary.is_aside(self.name.title)

    @property
    def line(self) -> int:
        return self.heading.number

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


def steps(root: Section) -> list[Part]:
    """The surest sign of steps that the file has decides. Lesser signs are then only text."""
    finders: tuple[Callable[[Section], Iterable[Part]], ...] = (
        lambda top: _checklists(top, is_top=True) if _has_checklists(top) else (),
        _living,
        lambda top: _headed(top, STEP_LISTS),
        lambda top: _listed(top, STEP_LISTS),
        lambda top: _tabled(top, STEP_LISTS),
        _numbered,
        lambda top: _headed(top, LIKELY_STEP_LISTS),
        lambda top: _listed(top, LIKELY_STEP_LISTS),
        lambda top: from_list(top.body, top.line),
        lambda top: _tabled(top, LIKELY_STEP_LISTS),
        lambda top: _listed(top, ["progress"]),
        lambda top: (_as_step(one, top) for one in top.non_asides if has_step_fields(one.contents())),
        lambda top: from_tables(top.body, top.line, any_table=True),
        lambda top: (step for one in top.below() for step in from_tables(one.body, one.line)),
    )
    return next((found for finder in finders if (found := list(finder(root)))), [])


def unmarked_steps(root: Section) -> list[Part]:
    """The last resort: headings that count up, any plain headings, or else plain bullets under the title."""
    found = max(map(_series, (root, *root.below())), key=len)
    found = (
        found or [_as_step(child, root) for child in root.non_asides] or from_list(root.body, 0, bullets=True)
    )
    return found if len(found) > 1 else []


def _series(section: Section) -> list[Part]:
    """Headings such as Session 1 and Session 2, in any language."""
    found = [one for one in section.children if numbering(one.name.title.partition(" ")[2]).number]
    is_series = len(found) > 1 and len({one.name.title.split()[0] for one in found}) == 1
    return [_as_step(one, section) for one in found] if is_series else []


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
    if any(title.word in _STEP_WORDS for title in titles) or has_ids(lines):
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
            if (name.word in ("step", "task") and is_marked) or (name.number and is_bold):
                line.level = _BELOW_HEADINGS + 1
            elif key(name.title) in STEP_LISTS and (is_bold or name.title.endswith(":")):
                line.level = _BELOW_HEADINGS


def _as_step(section: Section, above: Section, parts: Iterable[Part] = ()) -> Part:
    """With `parts`, it is their group."""
    name, lines, title = section.name, section.contents(), unbold(section.heading.content)
    is_ticked = title.startswith(_MARKS[:-1]) or title.endswith(_MARKS[:-1]) or _DONE.search(title)
    span = range(section.line, (lines or [section.heading])[-1].number + 1)
    part = Part(
        Said(section.line, name.title), name.number, name.word, above.line, None, lines, span, [*parts]
    )
    part.ticked = True if is_ticked and all(line.ticked is not False for line in lines) else None
    for step in part.below():
        step.ticked = part.ticked if step.ticked is None else step.ticked
    return part


def _grouped(section: Section, above: Section, parts: Iterable[Part]) -> list[Part]:
    """Only a numbered heading is the parent of the steps under it."""
    found = list(parts)
    is_parent = found and section.name.number and not section.is_called((*STEP_LISTS, *LIKELY_STEP_LISTS))
    return [_as_step(section, above, found)] if is_parent else found


def _has_checklists(root: Section) -> bool:
    """Whether the work is numbered checkboxes, as in spec-kit, Kiro and OpenSpec."""
    sections = [root, *root.below()]
    holders = {one.line for one in sections if is_checklist(one.body, one.name.number)}
    others = (
        one.name.word in _STEP_WORDS
        or (one.is_called(STEP_LISTS) and holders.isdisjoint(inner.line for inner in (one, *one.below())))
        for one in sections
    )
    return any(has_ids(one.body) for one in sections) or (bool(holders) and not any(others))


def _checklists(section: Section, *, is_top: bool = False) -> Iterator[Part]:
    if is_checklist(section.body, section.name.number) or any(
        line.ticked is not None and numbering(line.content).number for line in section.body
    ):
        yield from from_list(section.body, section.line)
    names = Counter(child.name for child in section.children)
    has_ids_below = has_ids(section.contents())  # then a phase with no task has nothing to do
    for child in section.non_asides:
        is_listing = not child.name.number and child.is_called((*STEP_LISTS, *LIKELY_STEP_LISTS))
        parts = list(_checklists(child, is_top=is_top and is_listing))
        if len(parts) == 1 and parts[0].number == child.name.number and not child.name.word:
            yield from parts  # the heading only repeats its item
        elif parts and (child.name.number or (is_top and not is_listing and has_ids(child.contents()))):
            yield _as_step(child, section, parts)
        elif parts:
            yield from parts
        elif child.name.number and (
            any(line.ticked is not None for line in child.contents())
            or (is_top and not has_ids_below and names[child.name] == 1)
        ):
            yield _as_step(child, section)


def _living(root: Section) -> list[Part]:
    """An ExecPlan's work is its milestones, or else the longer list of Concrete Steps and Progress."""
    if sum(one.is_called((*vocabulary.LOGS, "concretesteps")) for one in root.children) < 2:
        return []
    concrete, progress, planned = (
        [
            step
            for one in root.children
            if one.is_called([name])
            for step in [*_numbered(one)] or from_list(one.body, one.line)
        ]
        for name in ("concretesteps", "progress", "planofwork")
    )
    return [*_headed(root, ["milestones"])] or max(concrete or planned, progress, key=len)


def _headed(section: Section, list_names: Sequence[str], is_inside: bool = False) -> Iterator[Part]:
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
            has_own = _first_ordinal(child) or any(from_tables(child.body, 0, any_table=True))
            is_list = has_own and not any(one.name.number for one in child.below())
            yield from () if is_list else _headed(child, list_names, is_inside=True)
        elif not (word or is_inside):
            yield from _grouped(child, section, _headed(child, list_names))
        elif any(one.name.number for one in child.below()):
            yield from _grouped(child, section, _headed(child, list_names, is_inside=True))
        else:
            listed = from_list(child.body, child.line) if are_groups or not child.name.title else []
            listed = listed or list(from_tables(child.body, child.line))
            yield from _grouped(child, section, listed) or [_as_step(child, section)]


def _listed(root: Section, list_names: Sequence[str]) -> Iterator[Part]:
    for section in root.below():
        if section.is_called(list_names):
            yield from from_list(section.body, section.line, bullets=True)


def _tabled(root: Section, list_names: Sequence[str]) -> Iterator[Part]:
    for section in root.below():
        if section.is_called(list_names):
            yield from from_tables(section.body, section.line, any_table=True)


def _numbered(section: Section) -> Iterator[Part]:
    for child in section.non_asides:
        if number := child.name.number:
            parts = [one for one in _numbered(child) if one.number.startswith(number + ".")]
            yield _as_step(child, section, parts or from_tables(child.body, child.line))
        elif not child.is_called(["verification"]):
            yield from _numbered(child)


def _first_ordinal(section: Section) -> int:
    return next((int(line.ordinal) for line in section.body if line.ordinal), 0)

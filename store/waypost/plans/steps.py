"""Choosing the steps among the headings, list items and table rows of a plan's tree."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from waypost import limits
from waypost.plans import vocabulary
from waypost.plans.markdown import Node, plain, unbold, walk
from waypost.plans.outline import Said
from waypost.plans.parts import Part
from waypost.plans.vocabulary import CHECKS, LIKELY_STEP_LISTS, STEP_LISTS, key, numbering
from waypost.util.text import one_line

LISTS = (*STEP_LISTS, *LIKELY_STEP_LISTS)
_STEP_WORDS = ("step", "task", "t")
_STEP_FIELDS = ("prompt", "acceptance", "after", "paths")
_BELOW_HEADINGS = 7
_LONG_TITLE = 100
_DEEPEST = 8
_TICKS = ("✅", "✔️", "✔", "✓", "[x]")
_DONE_FORMS = ("(%s)", "[%s]", "✅ %s", "- %s", "– %s", "— %s")
_DONE = tuple(form % word for form in _DONE_FORMS for word in ("done", "complete", "completed"))
_BOLD_LEAD = re.compile(r"(\*\*|__)(.+?)(?:[:.]\1|\1\s*[:.–—-])\s+(.+)")
_SENTENCE = re.compile(r"(?<=[^\s.]{2}\.)\s+(?=[A-Z])")


def promote(blocks: Sequence[Node]) -> None:
    """In a file with no step headings, a line such as **Step 1: ...** or Steps: stands for one."""
    if any(node.level and node.name.word in _STEP_WORDS for node in blocks) or _has_ids(blocks):
        return
    is_free = True
    for node in blocks:
        name, is_bold = node.name, node.text.startswith(("**", "__"))
        if node.level and not node.indent:
            is_free = node.level == 1 or node.is_called(LISTS) or bool(name.word)
        elif is_free and node.kind == "text" and not node.indent:
            is_marked = is_bold or ":" in node.text[:12] or name.title[:1].isupper()
            if (name.word in ("step", "task") and is_marked) or (name.number and is_bold):
                node.level = _BELOW_HEADINGS + 1
            elif key(name.title) in STEP_LISTS and (is_bold or name.title.endswith(":")):
                node.level = _BELOW_HEADINGS


def marked(root: Node) -> list[Part]:
    """The surest sign of steps that the file has decides. Lesser signs are then only text."""
    sections = list(_below(root))

    def listed(names: Sequence[str]) -> list[Part]:
        return [step for one in sections if one.is_called(names) for step in _from_list(one, bullets=True)]

    def tabled(names: Sequence[str]) -> list[Part]:
        named = (one for one in sections if one.is_called(names))
        return [step for one in named for step in from_table(one.body, one, any_table=True)]

    finders: tuple[Callable[[], Iterable[Part]], ...] = (
        lambda: _checklists(root, is_top=True) if _has_checklists([root, *sections]) else (),
        lambda: _living(root) if is_living(root) else (),
        lambda: [*_headed(root, STEP_LISTS)] or listed(STEP_LISTS) or tabled(STEP_LISTS),
        lambda: _numbered(root),
        lambda: [*_headed(root, LIKELY_STEP_LISTS)] or listed(LIKELY_STEP_LISTS) or _from_list(root),
        lambda: tabled(LIKELY_STEP_LISTS) or listed(["progress"]),
        lambda: (_from_heading(one, root) for one in _work(root) if has_step_fields(one.children)),
        lambda: from_table(root.body, root, any_table=True),
        lambda: (step for one in sections for step in from_table(one.body, one)),
    )
    return next((found for finder in finders if (found := list(finder()))), [])


def unmarked(root: Node) -> list[Part]:
    """The last resort: headings that count up, any plain headings, or else plain bullets under the title."""
    found: list[Part] = []
    for above in (root, *_below(root)):
        series = [one for one in above.sections if counts(one)]
        if len(series) > max(len(found), 1) and len({one.name.title.split()[0] for one in series}) == 1:
            found = [_from_heading(one, above) for one in series]
    found = found or [_from_heading(one, root) for one in _work(root) if not one.is_called(CHECKS)]
    found = found or _from_list(root, bullets=True)
    return found if len(found) > 1 else []


def counts(section: Node) -> bool:
    """Whether it is a heading such as Session 1, in any language."""
    return bool(numbering(section.name.title.partition(" ")[2]).number)


def boxes(nodes: Iterable[Node]) -> list[Node]:
    return [node for node in nodes if node.ticked is not None]


def has_step_fields(nodes: Iterable[Node]) -> bool:
    return any(
        one and not one.is_loose and one.field in _STEP_FIELDS for one in (n.label for n in walk(nodes))
    )


def is_aside(section: Node) -> bool:
    name = section.name
    if not vocabulary.is_aside(name.title) or _has_ids(walk(section.body)):
        return False
    return not name.number or not (name.word or _is_checklist(section) or vocabulary.can_be_work(name.title))


def is_living(root: Node) -> bool:
    """Whether it is an ExecPlan."""
    return sum(one.is_called((*vocabulary.LOGS, "concretesteps")) for one in root.sections) > 1


def _work(section: Node) -> list[Node]:
    return [one for one in section.sections if not is_aside(one)]


def _below(section: Node) -> Iterator[Node]:
    for one in _work(section):
        yield one
        yield from _below(one)


def _has_ids(nodes: Iterable[Node]) -> bool:
    """Whether any is a task as spec-kit writes them: `- [ ] T001`."""
    return any(node.name.word == "t" for node in boxes(nodes))


def _is_checklist(section: Node) -> bool:
    """Whether its checkboxes are numbered as work is, and so are no criteria."""
    outer = [node.name.number for node in boxes(section.body)]
    bare = sum(bool(node.name.number and not node.name.word) for node in boxes(walk(section.body)))
    is_under = any(number.startswith(section.name.number + ".") for number in outer)
    return is_under or (any(outer) and bare > 1) or _has_ids(walk(section.body))


def _has_checklists(sections: Sequence[Node]) -> bool:
    """Whether the work is numbered checkboxes, as in spec-kit, Kiro and OpenSpec."""
    holders = {one for one in sections if _is_checklist(one)}
    others = (
        one.name.word in _STEP_WORDS or (one.is_called(STEP_LISTS) and holders.isdisjoint(walk([one])))
        for one in sections
    )
    return any(_has_ids(walk(one.body)) for one in holders) or (bool(holders) and not any(others))


def _checklists(section: Node, *, is_top: bool) -> Iterator[Part]:
    if any(node.name.number for node in boxes(walk(section.body))):
        yield from _from_list(section)
    names, has_ids = [one.name for one in section.sections], _has_ids(walk(section.children))
    for one in _work(section):
        number = one.name.number
        is_listing = not number and one.is_called(LISTS)
        parts = list(_checklists(one, is_top=is_top and is_listing))
        is_repeat = len(parts) == 1 and parts[0].number == number and not one.name.word
        if parts and not is_repeat and (number or (is_top and not is_listing and _has_ids(walk([one])))):
            yield _from_heading(one, section, parts)
        elif parts:
            yield from parts
        elif number and (boxes(walk([one])) or (is_top and not has_ids and names.count(one.name) == 1)):
            yield _from_heading(one, section)


def _living(root: Node) -> list[Part]:
    """An ExecPlan's work is its milestones, or else the longer list of Concrete Steps and Progress."""

    def under(name: str) -> list[Part]:
        named = (one for one in root.sections if one.is_called([name]))
        return [step for one in named for step in [*_numbered(one)] or _from_list(one)]

    planned = under("concretesteps") or under("planofwork")
    return [*_headed(root, ["milestones"])] or max(planned, under("progress"), key=len)


def _headed(section: Node, list_names: Sequence[str], is_inside: bool = False) -> Iterator[Part]:
    """Headings that say Step, and any that stand under a heading such as Steps."""
    # One list that counts on from heading to heading is the steps, and the headings only group them.
    are_groups = any(_first_ordinal(one) > 1 for one in section.sections[1:])
    has_numbers = any(one.name.number for one in section.sections)
    for one in section.sections:
        word, holds_numbers = one.name.word, any(inner.name.number for inner in _below(one))
        is_check = has_numbers and not one.name.number and one.is_called(CHECKS)
        if is_check or (is_aside(one) and not (is_inside and vocabulary.can_be_work(one.name.title))):
            yield from (_from_heading(inner, one) for inner in one.sections if inner.name.word in _STEP_WORDS)
        elif word in _STEP_WORDS:
            yield _from_heading(one, section)
        elif one.is_called(list_names):
            if holds_numbers or not (_first_ordinal(one) or from_table(one.body, one, any_table=True)):
                yield from _headed(one, list_names, is_inside=True)
        elif holds_numbers or not (word or is_inside):
            yield from _grouped(one, section, [*_headed(one, list_names, bool(word) or is_inside)])
        else:
            listed = _from_list(one) if are_groups or not one.name.title else []
            grouped = _grouped(one, section, listed or from_table(one.body, one))
            yield from grouped or [_from_heading(one, section)]


def _numbered(section: Node) -> Iterator[Part]:
    for one in _work(section):
        if number := one.name.number:
            parts = [inner for inner in _numbered(one) if inner.number.startswith(number + ".")]
            yield _from_heading(one, section, parts or from_table(one.body, one))
        elif not one.is_called(CHECKS):
            yield from _numbered(one)


def _first_ordinal(section: Node) -> int:
    return next((int(node.ordinal) for node in walk(section.body) if node.ordinal), 0)


def _grouped(section: Node, above: Node, parts: list[Part]) -> list[Part]:
    """Only a numbered heading is the parent of the steps under it."""
    is_parent = parts and section.name.number and not section.is_called(LISTS)
    return [_from_heading(section, above, parts)] if is_parent else parts


def _from_heading(section: Node, above: Node, parts: Sequence[Part] = ()) -> Part:
    """With `parts`, it is their group."""
    (word, number, title), text = section.name, unbold(section.text).lower()
    is_done = text.startswith(_TICKS) or text.endswith((*_TICKS, *_DONE))
    ticked = True if is_done and all(node.ticked for node in boxes(walk([section]))) else None
    part = Part(Said(section.line, title), number, word, above.line, ticked, [section], section.children)
    part.parts += parts
    for step in part.below():
        step.ticked = ticked if step.ticked is None else step.ticked
    return part


def _from_list(section: Node, *, bullets: bool = False) -> list[Part]:
    """With `bullets`, plain bullets can be steps too. An item numbered 1.1 is a part of the item 1."""
    body = section.body
    items = _free_items(body)
    starts = [item for item in items if item.ordinal]
    if not starts or _has_ids(items):
        are_plain = bullets and not _is_checklist(section)
        starts = [one for one in items if not _is_field(one)] if are_plain else boxes(items)
    if not starts:
        return []
    is_lazy = len({item.ordinal for item in starts}) == 1  # Markdown lets every item be "1."
    place_of = {node: place for place, node in enumerate(body)}
    places = [place_of[item] for item in starts]
    found: list[Part] = []
    for place, stop in zip(places, [*places[1:], _list_end(body, places)], strict=True):
        item, following = body[place], body[place + 1 : stop]
        if following and following[-1].kind == "text" and _is_bold_line(following[-1]):
            following.pop()  # it heads the steps that follow
        outer = _from_item(item, section, following)
        outer.number = outer.number or ("" if is_lazy else item.ordinal)
        prefix = (item.name.number or item.ordinal) + "."
        inner = (one for one in walk(outer.body) if one.kind == "item")
        parts = (one for one in inner if one.name.number.startswith(prefix) or _has_ids([one]))
        for part in (outer, *(_from_item(one, section) for one in parts)):
            siblings, is_shallow = found, part.number.count(".") < _DEEPEST
            while siblings and is_shallow and part.number.startswith(siblings[-1].number + "."):
                part.ticked = siblings[-1].ticked if part.ticked is None else part.ticked
                siblings = siblings[-1].parts
            siblings.append(part)
    return found


def _is_bold_line(node: Node) -> bool:
    return not node.gives and node.text.rstrip(": ") == f"**{unbold(node.text.rstrip(': '))}**"


def _is_field(node: Node) -> bool:
    said = node.label  # `Docs: write the guide` is work
    return bool(said and said.field and not (vocabulary.can_be_work(said.word) and " " in said.value))


def _free_items(body: Sequence[Node]) -> list[Node]:
    """The items, but for those of a list that a line such as `Risks:` or `Acceptance:` introduces."""
    free: list[Node] = []
    is_owned, count, owned_count = False, 0, 0
    for node in body:
        if node.kind == "item" and (not free or node.indent <= free[0].indent + 1):
            number = int(node.ordinal or 0)
            is_owned &= not (count and number == count + 1 and number != owned_count + 1)
            count, owned_count = (count, number) if is_owned else (number or count, 0)
            free += [] if is_owned else [node]
        elif node.kind != "code" and not node.indent:
            said = node.label
            is_owned, owned_count = bool(said and not said.value and vocabulary.is_aside(said.word)), 0
    return free


def _list_end(body: Sequence[Node], places: Sequence[int]) -> int:
    """The last step ends at a paragraph in the margin, unless the other steps have their text there too."""
    later = (at for at in range(places[0] + 1, len(body)) if body[at].kind != "item")
    loose = [at for at in later if [*walk([body[at - 1]])][-1].has_gap]
    is_habit = bool(loose) and loose[0] < places[-1]
    for at in loose:
        said = body[at].label
        is_steps_own = body[at].kind == "code" or body[at].gives in ("after", "parallel", "prompt", "type")
        is_apart = said and not said.field and vocabulary.is_aside(said.word)
        if at > places[-1] and not is_steps_own and (is_apart or not is_habit):
            return at
    return len(body)


def _from_item(item: Node, section: Node, following: Sequence[Node] = ()) -> Part:
    text, rest, body = item.text, "", [*item.children, *following]
    if (lead := _BOLD_LEAD.fullmatch(text)) and numbering(lead[2]).title:
        text, rest = lead[2], lead[3]
    word, number, title = numbering(unbold(text))
    if len(text) > _LONG_TITLE and not rest:
        title, rest = [*_SENTENCE.split(title, 1), ""][:2]
    if len(title) > limits.LINE and " " in title:
        title, rest = one_line(title, _LONG_TITLE), f"{title} {rest}"
    if rest:
        body.insert(0, plain(item.line, " " * min((node.indent for node in body), default=0) + rest))
        body[0].source += [""] * item.has_gap
    part = Part(Said(item.line, title), number, word, section.line, item.ticked, [item, *following], body)
    part.is_listed = item.ticked is not None
    if part.is_listed and item.source[0].partition("]")[2].startswith(("* ", "\\* ")):
        part.add("labels", Said(item.line, "optional"))  # Kiro's mark
    return part


def _is_id(text: str) -> bool:
    return len(text) < 16 and text.isascii() and " " not in text and any(map(str.isdigit, text[-2:]))


def from_table(nodes: Iterable[Node], section: Node, *, any_table: bool = False) -> list[Part]:
    """A table is of steps if a column is called Step or Task. With `any_table`, numbered rows will do."""
    found = []
    for row in (node for node in nodes if node.cells):
        cells, named = row.cells, {key(name): name for name in reversed(row.cells)}
        ids = (named.get(name) for name in vocabulary.NUMBER_COLUMNS)
        number = next((one for one in ids if one is not None and _is_id(unbold(cells[one]))), None)
        titles = (named.get(name) for name in vocabulary.TITLE_COLUMNS)
        title = next((one for one in titles if one and one != number and cells[one]), None)
        is_work = any(name.startswith(("step", "task")) for name in named)
        if title and (is_work or (any_table and number is not None)):
            rest = (f"{name}: {text}" for name, text in cells.items() if text and name not in (number, title))
            part = _from_item(
                plain(row.line, cells[title]), section, [plain(row.line, text) for text in rest]
            )
            part.number = part.number if number is None else unbold(cells[number]).strip("#.").lower()
            states = [cells[named[name]] for name in vocabulary.STATUS_COLUMNS if name in named]
            part.ticked = cells[title].lower().startswith("[x]") or any(map(vocabulary.is_done, states))
            part.nodes, part.is_listed = [row], True
            found.append(part)
    return found

"""Choosing the steps among the headings, list items and table rows of a plan's tree."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from waypost.plans import vocabulary
from waypost.plans.markdown import Node, boxes, unbold, walk
from waypost.plans.vocabulary import ALSO_WORK, CHECKS, LISTS, STEP_LISTS, STEP_WORDS, key, numbering

_BELOW_HEADINGS = 7
_DATE = re.compile(r"^(?:\([^()]*\)|\d{4}-[\d:TZ -]+)\W*")
_ID = re.compile(r"[!-~]{0,13}\d[!-~]?")


def promote(blocks: Sequence[Node]) -> None:
    """In a file with no step headings, a line such as **Step 1: ...** or Steps: stands for one."""
    if any(node.level and node.name.word in STEP_WORDS for node in blocks) or _ids(blocks):
        return
    is_free = True
    for node in blocks:
        name, is_bold = node.name, node.text.startswith(("**", "__"))
        if node.level and not (node.level > 2 and node.label.field):
            is_free = node.level == 1 or node.is_called(LISTS) or bool(name.word)
        elif is_free and node.kind == "text" and not node.indent:
            is_marked = ":" in node.text[:12] or name.title[:1].isupper()
            if (name.word in STEP_WORDS and is_marked) or (name.number and is_bold):
                node.level = _BELOW_HEADINGS + 1
            elif key(name.title) in STEP_LISTS and (is_bold or name.title.endswith(":")):
                node.level = _BELOW_HEADINGS


def marked(root: Node) -> list[Node]:
    """The surest sign of steps that the file has decides. Lesser signs are then only text."""
    sections = [root, *_below(root)]
    named = [one for one in sections if one.name.word]
    return (
        _checklists(root)
        or _exec_plan(root, named)
        or named + _under(root, STEP_LISTS, _headings)
        or _under(root, STEP_LISTS, _bullets, _rows)
        or [one for one in _numbered(root) if not one.is_called(LISTS)]
        or _under(root, LISTS, _headings, _bullets)
        or _items(root)
        or _under(root, [*LISTS, "progress"], _rows, _bullets)
        or [one for one in root.sections if not is_aside(one) and has_step_fields(one.children)]
        or _rows(root)
        or [row for one in sections for row in _rows(one, only_tasks=True)]
    )


def unmarked(root: Node) -> list[Node]:
    """The last resort: headings that count up, any plain headings, or else plain bullets under the title."""
    series = [[one for one in above.sections if counts(one)] for above in (root, *_below(root))]
    headings = [one for one in root.sections if not is_aside(one)]
    return next((found for found in (max(series, key=len), headings, _bullets(root)) if found[1:]), [])


def inside(step: Node, counts_on: bool) -> list[Node]:
    """The steps in a step, which make it their group. With `counts_on`, a heading's list is such steps."""
    prefix = (step.name.number or step.ordinal) + "."
    if not step.level:
        items = [one for one in walk(step.children) if one.kind == "item"]
        return [one for one in items if one.name.number.startswith(prefix)] + _ids(items)
    if step.name.word in STEP_WORDS:
        return []
    if step.name.word:
        headings = _headings(step) if _numbered(step) else []
    else:
        headings = [one for one in _numbered(step) if one.name.word or one.name.number.startswith(prefix)]
    items = _items(step) if counts_on or not step.name.title else []
    return _checklists(step) or headings or items or _rows(step, only_tasks=True)


def counts(section: Node) -> bool:
    """Whether it is a heading such as Session 1, in any language."""
    return bool(numbering(section.name.title.partition(" ")[2]).number)


def has_step_fields(nodes: Iterable[Node]) -> bool:
    return any(vocabulary.FIELDS.get(key(node.label.word)) in vocabulary.STEP_FIELDS for node in walk(nodes))


def is_aside(section: Node) -> bool:
    """Whether it is Background, Verification or the like, and shows no sign of work."""
    word, number, title = section.name
    if section.is_called(CHECKS):
        return not (number or _ids(walk(section.body)))
    if word or not vocabulary.is_aside(title) or any(one.name.word in STEP_WORDS for one in section.sections):
        return False
    return not (_ids(walk(section.body)) or (number and (key(title) in ALSO_WORK or _is_checklist(section))))


def reported(box: Node) -> tuple[str, str]:
    """The word and the number of the step that a line of progress names, after its date if it has one."""
    return numbering(_DATE.sub("", unbold(box.text)))[:2]


def row_columns(row: Node) -> tuple[str | None, str | None]:
    """The headings of the columns that hold a row's number and its title."""
    filled = {key(name): name for name, text in row.cells.items() if text}
    ids = [name for name in filled if _ID.fullmatch(unbold(row.cells[filled[name]]))]
    number = next((filled[name] for name in vocabulary.NUMBER_COLUMNS if name in ids), None)
    return number, next(
        (filled[name] for name in vocabulary.TITLE_COLUMNS if name in filled and name not in ids), None
    )


def _under(root: Node, names: Sequence[str], *rules: Callable[[Node], list[Node]]) -> list[Node]:
    """What the first rule to find anything finds in the sections with these names."""
    sections = [one for one in _below(root) if one.is_called(names)]
    return next(filter(None, ([node for one in sections for node in rule(one)] for rule in rules)), [])


def _below(section: Node) -> Iterator[Node]:
    for one in section.sections:
        if not is_aside(one):
            yield from (one, *_below(one))


def _numbered(section: Node) -> list[Node]:
    return [one for one in _below(section) if one.name.number]


def _ids(nodes: Iterable[Node]) -> list[Node]:
    """Tasks as spec-kit writes them: `- [ ] T001`."""
    return [node for node in boxes(nodes) if node.name.word == "t"]


def _is_checklist(section: Node) -> bool:
    """Whether its checkboxes are numbered as work is, and so are no criteria."""
    outer = [node.name.number for node in boxes(section.body)]
    bare = sum(bool(node.name.number and not node.name.word) for node in boxes(walk(section.body)))
    return any(one.startswith(section.name.number + ".") for one in outer) or (any(outer) and bare > 1)


def _checklists(top: Node) -> list[Node]:
    """Numbered checkboxes, as in spec-kit, Kiro and OpenSpec, and the numbered headings among them."""
    sections = [top, *_below(top)]
    ids = [node for one in sections for node in _ids(walk(one.body))]
    if not ids and (
        any(one.name.word in STEP_WORDS for one in sections) or not any(map(_is_checklist, sections))
    ):
        return []
    lists = (boxes(one.body) for one in sections if any(box.name.number for box in boxes(one.body)))
    names = Counter(one.name for one in sections)
    headings = [one for one in _numbered(top) if boxes(walk([one])) or not (ids or names[one.name] > 1)]
    return [*ids, *(box for items in lists for box in items), *headings]


def _exec_plan(root: Node, named: list[Node]) -> list[Node]:
    """Its milestones or Concrete Steps. Once work is under way, Progress, if only that says what is done."""
    if sum(one.is_called(vocabulary.LOGS) for one in root.sections) < 2:
        return []
    progress, milestones = _under(root, ["progress"], _items), named + _under(root, ["milestones"], _headings)
    planned = (
        milestones
        or _under(root, ["concretesteps"], _numbered, _items)
        or _under(root, ["planofwork"], _numbered, _items)
    )
    has_status = any(key(node.label.word) == "status" for node in walk(milestones))
    if has_status or (milestones and any(reported(box)[0] for box in progress)):
        return milestones
    is_under_way = sum(bool(box.ticked) for box in progress) > max(1, len(planned) / 2)
    return progress if is_under_way or (not milestones and len(progress) > len(planned)) else planned


def _headings(section: Node) -> list[Node]:
    """The headings under one such as Steps. A heading without a number only sorts the numbered ones in it."""
    if not _numbered(section) and (any(node.ordinal for node in walk(section.body)) or _rows(section)):
        return []
    also = ALSO_WORK if _numbered(section) else ALSO_WORK + CHECKS
    found = []
    for one in (one for one in section.sections if one.is_called(also) or not is_aside(one)):
        found += (
            _headings(one) if one.is_called(STEP_LISTS) or (_numbered(one) and not one.name.number) else [one]
        )
    return found


def _items(section: Node) -> list[Node]:
    return [node for node in section.body if node.ordinal] or boxes(section.body)


def _bullets(section: Node) -> list[Node]:
    """Its numbered items, or else all its items but the fields. `Docs: write the guide` is work."""
    items = [(node, node.label) for node in section.body if node.kind == "item"]
    plain = [
        node for node, said in items if not said.field or (key(said.word) in ALSO_WORK and " " in said.value)
    ]
    return [node for node, _ in items if node.ordinal] or plain


def _rows(section: Node, *, only_tasks: bool = False) -> list[Node]:
    """The rows that have a title, in a table with a Step or Task column or else with numbers."""
    rows = ((row, *row_columns(row)) for row in section.body if row.cells)
    return [
        row
        for row, number, title in rows
        if title
        and (
            any(key(name).startswith(("step", "task")) for name in row.cells)
            or (number is not None and not only_tasks)
        )
    ]

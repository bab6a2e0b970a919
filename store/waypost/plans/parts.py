"""Cutting the chosen steps out of a plan's tree, so that every block is left in exactly one place."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from waypost import limits
from waypost.plans import steps, vocabulary
from waypost.plans.markdown import Node, boxes, plain, unbold, walk
from waypost.plans.outline import Said
from waypost.plans.vocabulary import LISTS, is_aside, key, numbering
from waypost.util.text import one_line

_LONG_TITLE = 100
_ONLY_IN_STEPS = ("after", "parallel", "prompt", "type")
_BOLD_LEAD = re.compile(r"(\*\*|__)(.+?)(?:[:.]\1|\1\s*[:.–—-])\s+(.+)")
_BOLD_LINE = re.compile(r"\*\*.*\*\*:?")
_SENTENCE = re.compile(r"(?<=[^\s.]{2}\.)\s+(?=[A-Z])")
_DONE = re.compile(r"(?i)^(?:[✅✔✓]|\[x\])|(?:[✅✔✓]\ufe0f?|\[x\]|[(\[✅–—-] ?(?:done|completed?)[)\]]?)$")
# `(after 2)` is an order. `(after the release)` is part of the title.
_ORDER_NOTE = re.compile(
    r"(?i)\s[*_]*[(\[](?:(after(?=:|(?:\W|\d|steps?|tasks?|and|none|all)+[)\]]| wp-| \{)|depends on|"
    r"blocked by|(?:in )?parallel with):?\s([^()\[\]]+)|(?:in )?parallel|(?-i:P))[)\]][*_]*\.?$"
)


@dataclass(eq=False)
class Part:
    """The plan itself, a step, or a group of steps."""

    title: Said
    body: list[Node]
    parts: list["Part"] = field(default_factory=list)
    word: str = ""  # before the number, such as "phase"
    number: str = ""  # as written
    section: int = 0  # the line of the heading that it stands under
    ticked: bool | None = None  # None when the file does not say
    is_listed: bool = False  # a checkbox or a table's row, whose number may repeat
    is_beside: bool = False  # marked [P], as spec-kit does

    def below(self) -> Iterator["Part"]:
        for part in self.parts:
            yield from (part, *part.below())

    @property
    def steps(self) -> list["Part"]:
        return [part for part in self.below() if not part.parts] or [self]

    @property
    def is_finished(self) -> bool:
        return all(step.ticked for step in self.steps)

    def finish(self) -> None:
        """A finished group finishes those of its steps that say nothing themselves."""
        for part in (self, *self.below()):
            part.ticked = part is self or part.ticked is not False


def cut(section: Node, chosen: set[Node]) -> list[Part]:
    """The chosen nodes as parts. A numbered heading above some becomes their group, and any other stays."""
    # One list that counts on from heading to heading is the steps, and the headings only group them.
    firsts = (next((node.ordinal for node in one.body if node.ordinal), "1") for one in section.sections[1:])
    counts_on = any(int(first) > 1 for first in firsts)
    is_lazy = len({node.ordinal for node in section.body if node in chosen}) == 1  # every item may be "1."
    found: list[Part] = []
    nodes, section.children = _adopted(section.children, chosen), []
    for node in nodes:
        parts = cut(node, set(steps.inside(node, counts_on)) if node in chosen else chosen)
        # spec-kit's phases are groups in any language.
        is_phase = parts and parts[0].word == "t" and parts[0].is_listed and not section.line
        is_group = parts and node.level and (node.name.number or is_phase) and not node.is_called(LISTS)
        if node in chosen or is_group:
            part, siblings = _part(node, parts, section.line, "" if is_lazy else node.ordinal), found
            while siblings and node.kind == "item" and part.number.startswith(siblings[-1].number + "."):
                siblings = siblings[-1].parts
            siblings.append(part)
        else:
            section.children.append(node)
            found += parts
    return found


def _adopted(nodes: list[Node], chosen: set[Node]) -> list[Node]:
    """Give each chosen item what stands in the margin after it, and return the rest.

    The last ends at a paragraph, unless the other steps have their text in the margin too.
    """
    last = next((node for node in reversed(nodes) if node in chosen), None)
    left, owner, is_habit = [], None, False
    for node, after in zip(nodes, [*nodes[1:], None], strict=False):
        is_own = node.kind in ("item", "code") or node.is_tight or node.label.field in _ONLY_IN_STEPS
        is_apart = not is_habit or (is_aside(node.label.word) and not node.label.field)
        heads_next = after in chosen and node.kind == "text" and _BOLD_LINE.fullmatch(node.text)
        if node in chosen or node.level or heads_next or (owner is last and is_apart and not is_own):
            owner = node if node in chosen and node.kind == "item" else None
        elif owner:
            owner.children.append(node)
            is_habit |= not is_own
            continue
        left.append(node)
    return left


def _part(node: Node, parts: list[Part], section: int, ordinal: str) -> Part:
    is_listed = node.ticked is not None or node.kind == "row"
    node, ordinal = _row_as_item(node) if node.kind == "row" else (node, ordinal)
    (word, number, title), body = node.name, node.children
    title = title if node.level else _shortened(node)
    if is_beside := "[P]" in title.split(" ")[:-1][:2]:
        title = title.replace("[P] ", "", 1)
    if note := _ORDER_NOTE.search(title):
        title, said = title[: note.start()], f"{note[1] or 'Parallel'}: {note[2] or 'yes'}"
        body.insert(0, Node("text", node.line, node.line, said, [note[0].strip()]))
    if node.ticked is not None and node.source[0].partition("]")[2].startswith(("* ", "\\* ")):
        body.append(Node("text", node.line, node.line, "Labels: optional"))  # Kiro's mark
    ticks = [box.ticked for box in boxes([node]) or boxes(walk(body))]
    part = Part(Said(node.line, title.rstrip(": ")), body, parts, word, number or ordinal, section)
    part.ticked, part.is_listed, part.is_beside = all(ticks) if ticks else None, is_listed, is_beside
    is_done = node.ticked or (node.level and _DONE.search(unbold(node.text))) or done_status(walk(body))
    if is_done and all(ticks):
        part.finish()
    return part


def _shortened(item: Node) -> str:
    """An item's title. What follows its bold lead, or the first sentence of a long one, becomes its text."""
    title, rest = item.name.title, ""
    if (lead := _BOLD_LEAD.fullmatch(item.text)) and numbering(lead[2]).title:
        title, rest = numbering(unbold(lead[2])).title, lead[3]
    elif len(item.text) > _LONG_TITLE:
        title, rest = [*_SENTENCE.split(title, 1), ""][:2]
    if len(title) > limits.LINE and " " in title:
        title, rest = one_line(title, _LONG_TITLE), f"{title} {rest}"
    if rest:
        indent = " " * min((one.indent for one in item.children), default=0)
        item.children.insert(0, plain(item.line, indent + rest))
        item.children[0].source += item.source[item.end - item.line :]
    return title


def _row_as_item(row: Node) -> tuple[Node, str]:
    """The list item that says the same, and its number."""
    number, title = steps.row_columns(row)
    item = plain(row.line, "" if title is None else row.cells[title])
    rest = {name: text for name, text in row.cells.items() if text and name not in (number, title)}
    item.children = [plain(row.line, f"{name}: {text}") for name, text in rest.items()]
    states = [text for name, text in row.cells.items() if key(name) in vocabulary.STATUS_COLUMNS]
    if (is_ticked := item.text[:3].lower() == "[x]") or states:
        item.ticked = is_ticked or any(map(vocabulary.is_done, states))
    return item, "" if number is None else unbold(row.cells[number]).strip("#.").lower()


def done_status(nodes: Iterable[Node]) -> Node | None:
    """The first Status, if it says that the work is done."""
    status = next((node for node in nodes if key(node.label.word) == "status"), None)
    return status if status and vocabulary.is_done(status.label.value) else None


def tick_from_progress(root: Node, parts: Iterable[Part]) -> None:
    """A list or table of progress finishes the steps that it names, as in `[x] Milestone 1`."""
    ticks: dict[tuple[str, str], bool] = {}
    for node in walk(root.children):
        if node.kind == "row" and (row := _row_as_item(node))[0].ticked:
            ticks["step", row[1]] = ticks["task", row[1]] = True
        elif node.ticked is not None:
            ticks[steps.reported(node)] = node.ticked and ticks.get(steps.reported(node), True)
    for part in parts:
        whole = part.number.rstrip("abcdef") if part.word == "milestone" else part.number
        if part.word and ticks.get((part.word, part.number), ticks.get((part.word, whole))):
            part.finish()

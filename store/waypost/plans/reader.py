"""Reading a plan file's text into its outline: the title, the steps, and what is left for the plan itself."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from textwrap import dedent

from waypost import limits
from waypost.plans import fields, markdown, parts, steps
from waypost.plans.markdown import Node, boxes, plain, unbold, walk
from waypost.plans.outline import BadPlan, Said
from waypost.plans.variables import Variables
from waypost.plans.vocabulary import FIELDS, LISTS, STEP_LISTS, key
from waypost.util import front_matter

_COLOUR = re.compile(r"\x1b\[[\d;]*m")


class Outline:
    """A plan that still holds its placeholders, and their `values`. `name` is its title if it has none."""

    def __init__(self, text: str, given: Mapping[str, str], name: str) -> None:
        texts = _lines(text)
        entries, skip = front_matter.entries(texts)
        declaration = next((one for one in entries if key(one.key) in ("variables", "vars")), None)
        variables = Variables(given, declaration, "\n".join(texts[:skip]))
        ends = zip(entries, [*(entry.line for entry in entries[1:]), skip], strict=False)
        head = {
            key(one.key): variables.prepared(_entry(one, texts[one.line - 1 : end - 1]))
            for one, end in ends
            if one is not declaration
        }
        blocks = [variables.prepared(node) for node in markdown.blocks(texts, skip)]
        variables.require_matched([*head.values(), *blocks])
        self.values, self.warnings = variables.values, [*variables.warnings.values()]
        self.kept: list[str] = []  # the headings of the sections that are not steps
        self.workflow, title = _take(head, "workflow"), _take(head, "title")
        self.epic = parts.Part(_take_title(blocks, title, name), [])
        steps.promote(blocks)
        self._find_steps(root := markdown.tree(blocks))
        if not self.epic.title.text:
            raise BadPlan(1, "This plan has no title. Start it with a line such as `# Move to policies`.")
        # The front matter's objective opens the description, and the keys that are no fields end it.
        aims = [_take(head, one) for one in [*head] if FIELDS.get(one) in ("objective", "description")]
        opening = [node for aim in aims for node in (plain(*aim), plain(0))]
        opening += [head.pop(one) for one in [*head] if head[one].children]
        self.epic.body = [*opening, *self._rest(root), plain(0), *head.values()]
        if (status := parts.done_status(walk(self.epic.body))) and not self.epic.is_finished:
            doubt = "The plan says that it is finished, but only the steps that are ticked come in closed."
            self.warnings.append(Said(status.line, doubt))

    def names_documents(self) -> bool:
        nodes = (node for part in (self.epic, *self.epic.below()) for node in walk(part.body))
        return any(piece.label.field == "documents" for node in nodes for piece in fields.apart(node))

    def _find_steps(self, root: Node) -> None:
        marked = steps.marked(root)
        self.epic.parts = parts.cut(root, set(marked or steps.unmarked(root)))
        if not (found := list(self.epic.below())):
            advice = "Give each a heading such as `## Step 1: Title`, or list them under `## Steps`."
            raise BadPlan(self.epic.title.line, f"This plan has no steps. {advice}")
        if len(found) > limits.STEPS:
            cause = f"A plan takes at most {limits.STEPS:,} steps, not {len(found):,}. Split it here."
            raise BadPlan(found[limits.STEPS].title.line, cause)
        if not marked:
            doubt = "Nothing is marked as a step, so this and those like it were taken as the steps."
            self.warnings.append(Said(found[0].title.line, f"{doubt} Check them."))
        parts.tick_from_progress(root, found)

    def _rest(self, section: Node) -> Iterator[Node]:
        """What is in no step. Fields are read only at its top, and in a section named after one."""
        holders = {part.section for part in self.epic.parts}
        among = range(self.epic.parts[0].title.line, self.epic.steps[-1].title.line)
        yield from section.body
        for one in section.sections:
            yield plain(0)
            if one.is_called(LISTS) and _holds_steps(one, holders):
                is_shown = one.kind == "heading" and markdown.prose(walk(one.body))
                yield from (*_as_text([one] if is_shown else []), *self._rest(one))
                continue
            if is_field := one.label.field and one.line not in among and not _holds_steps(one, holders):
                yield replace(one, children=one.body)
            else:
                self.kept.append(unbold(one.text))
            yield from _as_text(text := list(walk(one.sections if is_field else [one])))
            for node in (node for node in text if node is one or (node.level and node.line in among)):
                if not _holds_steps(node, holders) and (doubt := _doubt(node, among)):
                    self.warnings.append(
                        Said(node.line, f"This section {doubt}, so it went into the description.")
                    )


def _holds_steps(section: Node, holders: set[int]) -> bool:
    return any(node.line in holders for node in walk([section]))


def _as_text(nodes: list[Node]) -> Iterator[Node]:
    return (replace(one, text="", children=[], source=[""] * bool(one.level) + one.source) for one in nodes)


def _doubt(section: Node, among: range) -> str:
    if section.is_called(["progress"]):
        return "is not the list of steps (check which came in finished)"
    if section.line in among:
        return "stands among the steps but is not written like them"
    is_alike = steps.counts(section) or section.name.number or section.is_called(STEP_LISTS)
    has_work = is_alike or boxes(walk(section.body)) or steps.has_step_fields(section.body)
    return "looks like work but is no step" if has_work and not steps.is_aside(section) else ""


def _lines(text: str) -> list[str]:
    """Without what pasting adds: a common indent, a terminal's colours, or a fence round the whole plan."""
    limits.text(text := text.removeprefix("\ufeff"), "plan", required=True, limit=limits.PLAN)
    text = text.replace("\0", "\u2400").replace("\r\n", "\n").replace("\r", "\n")
    texts = (dedent(text) if text.lstrip("\n")[0] in " \t" else text).rstrip("\n").split("\n")
    if texts[0].strip("` ") in ("md", "markdown") and texts[0][0] == "`" and texts[-1].startswith("```"):
        texts = ["", *texts[1:-1]]
    for number, one in enumerate(texts, 1):
        if number > limits.PLAN_LINES:
            raise BadPlan(number, f"A plan takes at most {limits.PLAN_LINES:,} lines. Split it here.")
        if len(one) > limits.TEXT:
            raise BadPlan(number, f"This line is over {limits.TEXT:,} characters. Shorten it.")
    return [_COLOUR.sub("", one) if one.startswith("\x1b") else one for one in texts]


def _entry(entry: front_matter.Entry, source: list[str]) -> Node:
    """A key of the front matter, as the label and the list that say the same."""
    items = front_matter.items(entry.value)
    if FIELDS.get(key(entry.key)) not in ("acceptance", "paths", "labels", "documents", "after"):
        return Node("text", entry.line, entry.line, f"{entry.key}: {', '.join(items)}", source)
    listed = [Node("item", entry.line, entry.line, one) for one in items or ["none"]]
    return Node("text", entry.line, entry.line, f"{entry.key}:", source, children=listed)


def _take(head: dict[str, Node], name: str) -> Said:
    node = head.pop(name, plain(1))
    return Said(node.line, node.text.partition(":")[2].strip())


def _take_title(blocks: list[Node], given: Said, name: str) -> Said:
    """It is the first heading if that names the whole, or else a first line that stands alone."""
    first, *rest = [node for node in blocks if node.level] or [plain(1)]
    is_alone = first.level == 1 and all(node.level > 1 for node in rest) and (rest or not first.name.number)
    is_section = first.name.number or steps.is_aside(first) or first.is_called(STEP_LISTS)
    if not first.level or (is_section and not is_alone):
        first = next((node for node in blocks if node.kind not in ("code", "rule")), first)
        is_other = first.label.field or first.name.number or first.text.rstrip("*").endswith(":")
        if given.text or is_other or first.kind != "text" or not 0 < len(first.text) <= limits.NAME:
            return Said(given.line, given.text or name)
    text = unbold(first.text).removeprefix("Title: ")
    other = given.text or (name if key(text) in ("", "introduction") else "")
    left = text if other and key(other) != key(text) else ""  # a second title stays as text
    blocks[blocks.index(first)] = Node("quote" if left else "rule", first.line, first.line, source=[left, ""])
    return Said(given.line, other) if other else Said(first.line, text)

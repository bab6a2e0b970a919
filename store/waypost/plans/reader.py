"""Parsing a plan file's text into its outline: the title, the plan's own fields, and the steps."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from textwrap import dedent

from waypost import limits
from waypost.plans import fields, markdown, steps, values, vocabulary
from waypost.plans.markdown import Node, plain, unbold, walk
from waypost.plans.outline import BadPlan, Said
from waypost.plans.parts import Outline, Part, Passage
from waypost.plans.variables import Variables
from waypost.plans.vocabulary import FIELDS, STEP_LISTS, key, label
from waypost.util import front_matter
from waypost.util.text import one_line

_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_BORROWED_TITLE = 80
_TITLE_NOTE = re.compile(
    r"\s[*_]*[(\[](?:(after|depends on|blocked by|(?:in )?parallel(?: with)?)(?::?\s([^()\[\]]+))?|(?-i:P))"
    r"[)\]][*_]*\.?$",
    re.IGNORECASE,
)
_PRIORITY_NOTE = re.compile(
    r"[(\[（](?:Priority:\s*([^()\[\]]+)|(?:\w+[:：]\s*)?(P\d))[)\]）]", re.IGNORECASE
)


def read(text: str, given: Mapping[str, str], name: str = "") -> tuple[Outline, dict[str, str]]:
    """Returns the outline, which still holds its placeholders, and their values.

    `name` is the title of a plan that has none.
    """
    limits.text(text.removeprefix("\ufeff"), "plan", required=True, limit=limits.PLAN)
    texts = _plain_lines(text)
    for number, one in enumerate(texts, 1):
        if number > limits.PLAN_LINES:
            raise BadPlan(number, f"A plan takes at most {limits.PLAN_LINES:,} lines. Split it here.")
        if len(one) > limits.TEXT:
            raise BadPlan(number, f"This line is over {limits.TEXT:,} characters. Shorten it.")
    entries, skip = front_matter.entries(texts)
    declaration = next((one for one in entries if key(one.key) in ("variables", "vars")), None)
    variables = Variables(given, declaration, "\n".join(texts[:skip]))
    epic = Part(Said(1, ""))
    unread: list[Passage] = []
    for entry, end in zip(entries, [*(entry.line for entry in entries[1:]), skip], strict=False):
        if entry is not declaration:
            written = [plain(at, variables.prepare(at, texts[at - 1])) for at in range(entry.line, end)]
            items = [variables.prepare(entry.line, one) for one in front_matter.items(entry.value)]
            unread += _read_entry(epic, key(entry.key), items, written)

    def prepare(line: int, text: str, is_code: bool) -> str:
        # Backticks round a field's paths only quote them.
        said = label(markdown.ITEM.sub("", text, 1).strip()) if "{{" in text else None
        quotes = bool(said and said.field in ("paths", "documents", "after"))
        return variables.prepare(line, text, is_code=is_code, has_code=not quotes)

    blocks = markdown.blocks(texts, skip, prepare)
    variables.require_matched(text)
    outline = _outline(epic, _take_title(epic, blocks, name), variables.warnings, name)
    epic.passages += [Passage([plain(0)]), *unread]
    if (status := _done([node for one in epic.passages for node in one.nodes])) and not epic.is_finished:
        doubt = "The plan says that it is finished, but only the steps that are ticked come in closed."
        outline.warnings.append(Said(status.line, doubt))
    return outline, variables.values


def _plain_lines(text: str) -> list[str]:
    """Without what pasting adds: a common indent, or a terminal's colours."""
    text = text.removeprefix("\ufeff").replace("\0", "\u2400").replace("\r\n", "\n").replace("\r", "\n")
    texts = (dedent(text) if text.lstrip("\n")[0] in " \t" else text).rstrip("\n").split("\n")
    if texts[0].strip("` ") in ("md", "markdown") and texts[0][0] == "`" and texts[-1].startswith("```"):
        texts = ["", *texts[1:-1]]  # the whole plan is quoted, as ExecPlans often are
    return [_COLOUR.sub("", one) if one.startswith("\x1b") else one for one in texts]


def _take_title(epic: Part, blocks: list[Node], name: str) -> list[Node]:
    """Returns the other blocks. A title in the front matter comes first, and leaves another as text."""
    node = _title(blocks)
    if not node or (epic.title.text and not node.level):
        return blocks
    title = unbold(node.text)
    title = title[6:].lstrip() if title.lower().startswith("title:") else title
    epic.title = Said(1, name) if key(title) == "introduction" and not epic.title.text else epic.title
    is_other = epic.title.text and key(title) != key(epic.title.text)
    epic.title = epic.title if is_other else Said(node.line, title)
    left = Node("code" if is_other else "rule", node.line, node.line, source=[title * bool(is_other), ""])
    return [left if one is node else one for one in blocks]


def _title(blocks: Sequence[Node]) -> Node | None:
    """The first heading if it names the whole, or else a first line that stands alone."""
    if headings := [node for node in blocks if node.level]:
        first, *rest = headings
        is_alone = first.level == 1 and all(node.level > 1 for node in rest)
        if is_alone and (rest or not first.name.number):
            return first
        if not (first.name.number or steps.is_aside(first) or first.is_called(STEP_LISTS)):
            return first
    node = next((node for node in blocks if node.kind not in ("code", "rule")), None)
    if not node or node.kind != "text" or len(node.text) > limits.NAME or node.gives:
        return None
    return None if node.name.number or node.text.rstrip("*").endswith(":") else node


def _outline(epic: Part, blocks: list[Node], warnings: list[Said], name: str) -> Outline:
    steps.promote(blocks)
    root = markdown.tree(blocks)
    epic.parts = steps.marked(root)
    if not epic.parts and (found := steps.unmarked(root)):
        epic.parts = found
        doubt = "Nothing is marked as a step, so this and those like it were taken as the steps. Check them."
        warnings.append(Said(found[0].title.line, doubt))
    if not epic.parts:
        raise BadPlan(
            epic.title.line,
            "This plan has no steps. Give each a heading such as `## Step 1: Title`, "
            "or list them under `## Steps`.",
        )
    epic.title = epic.title if epic.title.text else Said(1, name)
    if not epic.title.text:
        raise BadPlan(1, "This plan has no title. Start it with a line such as `# Move to policies`.")
    if len(parts := list(epic.below())) > limits.STEPS:
        raise BadPlan(
            parts[limits.STEPS].title.line,
            f"A plan takes at most {limits.STEPS:,} steps, not {len(parts):,}. Split it here.",
        )
    # Each part is cut out of the tree, so every block is left in exactly one place.
    owners = {node: part for part in parts for node in part.nodes}
    holders = {node for node in blocks if node.level and not owners.keys().isdisjoint(walk(node.children))}
    for node in (root, *blocks):
        node.children = [child for child in node.children if child not in owners]
    _tick_from_progress(root, parts)
    for part in parts:
        part.body = [node for node in part.body if owners.get(node, part) is part]
        _read_part(part, warnings)
    among_steps = range(parts[0].title.line, parts[-1].title.line)
    return Outline(epic, _read_rest(epic, root, holders, among_steps, warnings), warnings)


def _tick_from_progress(root: Node, parts: Sequence[Part]) -> None:
    """A list or table of progress finishes the steps that it names, as in `[x] Milestone 1`."""
    ticks: dict[tuple[str, str], list[bool]] = defaultdict(list)
    for node in walk(root.children):
        name = (
            vocabulary.numbering(unbold(node.text).partition(") ")[2]) if node.text[:1] == "(" else node.name
        )
        if node.ticked is not None and name.word:
            ticks[name.word, name.number].append(node.ticked)
        for row in steps.from_table([node], root, any_table=True):
            for word in ("step", "task") if row.ticked else ():
                ticks[word, row.number].append(True)
    progress = walk(one for one in root.sections if one.is_called(["progress"]) and steps.is_living(root))
    # An ExecPlan's Progress is its whole state, so where it names no step it speaks for them all.
    overall = [] if ticks else [node.ticked for node in progress if node.ticked is not None]
    is_over = all(overall) and len(overall) > max(1, len(parts) / 2)  # a tick or two is only the start
    for part in parts:
        whole = part.number.rstrip("abcdef") if part.word == "milestone" else part.number
        said = ticks.get((part.word, part.number)) or ticks.get((part.word, whole))
        if said or (is_over and part.ticked is None):
            part.ticked = part.ticked or all(said or overall)


def _read_rest(
    epic: Part, section: Node, holders: set[Node], among: range, warnings: list[Said]
) -> list[str]:
    """Reads the plan's own fields and text. Returns the headings that are kept as text."""
    body, said, kept = list(walk(section.body)), label(section.name.title), []
    if not section.level or (section in holders and section.is_called(steps.LISTS)):
        is_shown = "".join(section.source).startswith("#") and markdown.prose(body)
        fields.read(epic, [section if is_shown else plain(section.line), *body], warnings, is_step=False)
        return [name for one in section.sections for name in _read_rest(epic, one, holders, among, warnings)]
    if said and said.field and not section.name.word and section.line not in among:
        section.text = section.name.title
        fields.read(epic, [section, *body], warnings, is_step=False)
    else:
        epic.passages.append(Passage([plain(section.line), section, *body]))
        kept = [unbold(section.text)]
        _doubt(section, section in holders, among, warnings, is_outer=True)
    for node in walk(section.sections):
        epic.passages.append(Passage([plain(node.line), node] if node.level else [node]))
        if node.level:
            _doubt(node, node in holders, among, warnings, is_outer=False)
    return kept


def _doubt(section: Node, holds_steps: bool, among: range, warnings: list[Said], *, is_outer: bool) -> None:
    is_work = not steps.is_aside(section)
    is_alike = steps.counts(section) or section.name.number or section.is_called(STEP_LISTS)
    if is_work and steps.has_step_fields(section.body):
        doubt = "has a step's fields but is no step"
    elif holds_steps:
        return
    elif section.is_called(["progress"]):
        doubt = "is not the list of steps (check which of them came in finished)"
    elif section.line in among:
        doubt = "stands among the steps but is not written like them"
    elif is_work and is_outer and (is_alike or steps.boxes(walk(section.body))):
        doubt = "looks like work but is not written like the steps"
    else:
        return
    warnings.append(Said(section.line, f"This section {doubt}, so it went into the description."))


def _done(nodes: Sequence[Node]) -> Node | None:
    """The first Status, if it says that the work is done."""
    for node in nodes:
        if (said := node.label) and key(said.word) == "status":
            return node if vocabulary.is_done(said.value) else None
    return None


def _read_entry(epic: Part, name: str, items: list[str], lines: list[Node]) -> list[Passage]:
    """Reads a key of the front matter. Returns what goes at the end of the description."""
    line, field, text = lines[0].line, FIELDS.get(name), ", ".join(items)
    if name == "title":
        is_list = lines[0].text.partition(":")[2].strip().startswith("[")
        epic.title = Said(line, f"[{text}]" if is_list else text)
    elif name == "workflow":
        epic.add("workflow", Said(line, text))
    elif name in vocabulary.STEP_LISTS:
        raise BadPlan(line, "Steps cannot go in the front matter. Write them below it, as Markdown.")
    elif field in ("objective", "description"):
        epic.passages.append(Passage([plain(line, text), plain(line)], "objective"))
    elif field in (None, "prompt", "type", "blocks"):
        return [Passage(lines)]
    elif field:
        split = [values.split(field, item) for item in items]
        found = [Said(line, value) for texts, _ in split for value in texts]
        return [Passage(lines, field, found, name, is_text=not all(is_all for _, is_all in split))]
    return []


def _read_part(part: Part, warnings: list[Said]) -> None:
    """Read the notes in its title, and the fields in its lines."""
    line, title = part.title
    if "[P]" in (words := title.split(" "))[:2] and words[-1] != "[P]":
        part.add("beside", Said(line, "yes"))
        title = title.replace("[P] ", "", 1)
    if (note := _PRIORITY_NOTE.search(title)) and values.is_priority(note[1] or note[2]):
        part.add("usual priority", Said(line, note[1] or note[2]))
    if (note := _TITLE_NOTE.search(title)) and _is_order(note):
        name = "parallel" if not note[1] or "parallel" in note[1].lower() else "after"
        # A task of spec-kit follows its phase's order, whatever else it names.
        name = "also after" if part.word == "t" and name == "after" else name
        said = Said(line, note[2] or "yes")
        part.passages.append(
            Passage([plain(line, note[0].strip())], name, [said], note[1] or "P", is_text=False)
        )
        title = title[: note.start()]
    nodes = list(walk(part.body))
    fields.read(part, nodes, warnings, is_step=True)
    if part.ticked is None:
        boxes = steps.boxes(nodes)
        part.ticked = all(one.ticked for one in boxes) if boxes else bool(_done(nodes))
    numbered = f"{part.word} {part.number}".strip().title() if part.parts else ""
    part.title = Said(line, title.rstrip(": ") or numbered or _opening_words(part))


def _opening_words(part: Part) -> str:
    """The title of a step that has only a number."""
    description, prompt = fields.texts(part, is_step=True)
    first = unbold((prompt or description).partition("\n")[0]).removeprefix("Title:").strip()
    if not first[:1].isalnum():
        raise BadPlan(part.title.line, "This step has no title. Put one after its number.")
    return first if "{" in first else one_line(first, _BORROWED_TITLE)


def _is_order(note: re.Match[str]) -> bool:
    """`(after 2)` is an order; `(after the release)` is part of the title."""
    if not note[1] or not note[2]:
        return not note[1] or "parallel" in note[1].lower()
    return note[1].lower() != "after" or ":" in note[0] or values.is_reference(note[2], steps=True)

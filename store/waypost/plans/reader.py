"""Parsing a plan file's text into its outline: the title, the plan's own fields, and the steps."""

import re
from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace
from textwrap import dedent

from waypost import limits
from waypost.plans import fields, items, markdown, sections, values, vocabulary
from waypost.plans.fields import Reader
from waypost.plans.markdown import Line, unbold
from waypost.plans.outline import BadPlan, Said
from waypost.plans.parts import Outline, Part, Passage
from waypost.plans.sections import Section, has_step_fields
from waypost.plans.variables import Variables
from waypost.plans.vocabulary import FIELDS, LIKELY_STEP_LISTS, STEP_LISTS, key, label
from waypost.util import front_matter
from waypost.util.text import one_line

_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_LIKE_A_STEP = re.compile(r"(?:\w+\s)?\d+(?:\.\d+)*[:.)]?\s|(?:final |last )?(?:step|task)\b", re.IGNORECASE)
_BORROWED_TITLE = 80
_TITLE_NOTE = re.compile(
    r"\s[*_]*[(\[](?:(after|depends on|blocked by|(?:in )?parallel(?: with)?)(?::?\s([^()\[\]]+))?|(?-i:P))"
    r"[)\]][*_]*\.?$",
    re.IGNORECASE,
)
_PRIORITY_NOTE = re.compile(
    r"[(\[（](?:Priority:\s*([^()\[\]]+)|(?:\w+[:：]\s*)?(P[0-4]))[)\]）]", re.IGNORECASE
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
    ends = [*(entry.line for entry in entries[1:]), skip]
    spans = [(entry, range(entry.line, end)) for entry, end in zip(entries, ends, strict=False)]
    declaration = next((one for one in entries if key(one.key) in ("variables", "vars")), None)
    variables = Variables(given, declaration, "\n".join(texts[:skip]))
    epic = Part(Said(1, ""))
    unread: list[Passage] = []
    for entry, span in spans:
        if entry is not declaration:
            written = [Line(at, variables.prepare(at, texts[at - 1])) for at in span]
            given_items = [variables.prepare(entry.line, one) for one in front_matter.items(entry.value)]
            unread += _read_entry(epic, key(entry.key), given_items, written)
    lines = [_prepared(line, variables) for line in markdown.lines(texts, skip)]
    variables.require_matched(text)
    outline = _outline(epic, lines, variables.warnings, name)
    epic.passages += [Passage([Line(0, "")]), *unread]
    return outline, variables.values


def _plain_lines(text: str) -> list[str]:
    """Without what pasting adds: a common indent, or a terminal's colours."""
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff").replace("\0", "\u2400"))
    texts = (dedent(text) if text.lstrip("\n")[0] in " \t" else text).rstrip("\n").split("\n")
    if texts[0].strip("` ") in ("md", "markdown") and texts[0][0] == "`" and texts[-1].startswith("```"):
        texts = ["", *texts[1:-1]]  # the whole plan is quoted, as ExecPlans often are
    return [_COLOUR.sub("", one) if one.startswith("\x1b") else one for one in texts]


def _prepared(line: Line, variables: Variables) -> Line:
    if "{{" not in line.text:
        return line
    # Backticks round a field's paths only quote them.
    said = label(line.content)
    quotes = bool(said and said.field in ("paths", "documents", "after"))
    return replace(
        line, text=variables.prepare(line.number, line.text, is_code=line.code, has_code=not quotes)
    )


def _outline(epic: Part, lines: list[Line], warnings: list[Said], name: str) -> Outline:
    heading = _title(lines)
    if heading and (heading.level or not epic.title.text):
        title = re.sub(r"(?i)^title:\s*", "", unbold(heading.content))
        epic.title = Said(1, name) if key(title) == "introduction" and not epic.title.text else epic.title
        is_other = epic.title.text and key(title) != key(epic.title.text)
        epic.title = epic.title if is_other else Said(heading.number, title)
        lines = [Line(one.number, title if is_other else "") if one is heading else one for one in lines]
    root = sections.tree(lines)
    epic.parts = sections.steps(root)
    if not epic.parts and (found := sections.unmarked_steps(root)):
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
    # Each line belongs to the innermost part that spans it, and otherwise to the plan.
    owners = {number: part for part in parts for number in part.span}
    progress = _progress([line for line in lines if line.number not in owners])
    for part in parts:
        if ticks := progress.get((part.word, part.number)):
            part.ticked = part.ticked or all(ticks)
        part.lines = [line for line in part.lines if owners[line.number] is part]
        _read_part(part, warnings)
    among_steps = range(parts[0].title.line, parts[-1].title.line)
    kept = Remainder(Reader(epic, warnings, is_step=False), owners, among_steps).read(root)
    return Outline(epic, kept, warnings)


def _progress(lines: Sequence[Line]) -> dict[tuple[str, str], list[bool]]:
    """The ticks that a list or table of progress gives to steps that it names, as in `[x] Milestone 1`."""
    found: dict[tuple[str, str], list[bool]] = defaultdict(list)
    for line in lines:
        if line.ticked is not None:
            text = unbold(line.content)
            name = vocabulary.numbering(text.partition(") ")[2] if text.startswith("(") else text)
            found[name.word, name.number] += [line.ticked] if name.word else []
    for row in items.from_tables(lines, 0, any_table=True):
        for word in ("step", "task") if row.ticked else ():
            found[word, row.number].append(True)
    return found


def _title(lines: Sequence[Line]) -> Line | None:
    """The first heading if it names the whole, or else a first line that stands alone."""
    headings = [line for line in lines if line.level]
    if headings:
        first = sections.Section(headings[0])
        is_alone = all(line.level > headings[0].level for line in headings[1:])
        is_part = first.is_aside or first.is_called(vocabulary.STEP_LISTS)
        is_first_step = first.name.number and not (is_alone and headings[0].level == 1 and headings[1:])
        if (is_alone and headings[0].level == 1 and not is_first_step) or not (is_part or first.name.number):
            return headings[0]
    line = next((line for line in lines if not (line.blank or line.code or line.rule)), None)
    if not line or line.level or line.is_item or len(line.content) > limits.NAME:
        return None
    said = label(line.content)
    is_structure = vocabulary.numbering(unbold(line.content)).number or (
        said and (said.field or not said.value)
    )
    return None if is_structure and not (said and line.content.startswith("**") and not said.field) else line


def _read_entry(epic: Part, name: str, items: list[str], lines: list[Line]) -> list[Passage]:
    """Reads a key of the front matter. Returns what goes at the end of the description."""
    line, field, text = lines[0].number, FIELDS.get(name), ", ".join(items)
    if name == "title":
        is_list = lines[0].text.partition(":")[2].strip().startswith("[")
        epic.title = Said(line, f"[{text}]" if is_list else text)
    elif name == "workflow":
        epic.add("workflow", Said(line, text))
    elif name in vocabulary.STEP_LISTS:
        raise BadPlan(line, "Steps cannot go in the front matter. Write them below it, as Markdown.")
    elif field in ("objective", "description"):
        epic.passages.append(Passage([Line(line, text), Line(line, "")], "objective"))
    elif field in (None, "prompt", "type", "blocks"):
        return [Passage(lines)]
    elif field:
        split = [values.split(field, item) for item in items]
        found = [Said(line, value) for texts, _ in split for value in texts]
        return [Passage(lines, field, found, name, is_text=not all(is_all for _, is_all in split))]
    return []


@dataclass
class Remainder:
    """Reads what is in no step: the plan's own fields, and the sections of its description."""

    _epic: Reader
    _taken: Container[int]
    _among_steps: range

    def read(self, section: Section, *, is_own: bool = True) -> list[str]:
        """Returns the headings that are kept as text. Under those, nothing `is_own` field of the plan."""
        heading = section.heading
        if heading.number in self._taken:
            return []
        body = [line for line in section.body if line.number not in self._taken]
        said = label(section.name.title) if not section.name.word else None
        holds_steps = any(line.number in self._taken for line in section.contents())
        is_listing = holds_steps and section.is_called((*STEP_LISTS, *LIKELY_STEP_LISTS))
        kept = []
        if not heading.level or (is_own and is_listing):
            has_text = heading.text.startswith("#") and any(not (line.blank or line.rule) for line in body)
            self._epic.read([heading if has_text else Line(heading.number, ""), *body])
        elif is_own and said and said.field and heading.number not in self._among_steps:
            self._epic.read([replace(heading, text=f"{'#' * heading.level} {section.name.title}"), *body])
        else:
            self._epic.part.passages.append(Passage([Line(heading.number, ""), heading, *body]))
            kept = [unbold(heading.content)] if is_own else []
            if doubt := self._doubt(section, body, holds_steps, is_own):
                self._epic.warnings.append(Said(heading.number, f"{doubt}, so it went into the description."))
        is_own = is_own and (not heading.level or is_listing)
        return [*kept, *(name for child in section.children for name in self.read(child, is_own=is_own))]

    def _doubt(self, section: Section, body: Sequence[Line], holds_steps: bool, is_own: bool) -> str:
        if section.is_called(["progress"]) and not holds_steps:
            return "This section is not the list of steps, and a tick here finishes only a step that it names"
        if not section.is_aside and has_step_fields(body):
            return "This section has a step's fields but is no step"
        if holds_steps:
            return ""
        if section.heading.number in self._among_steps:
            return "This section stands among the steps but is not written like them"
        is_alike = _LIKE_A_STEP.match(unbold(section.heading.content)) or section.is_called(STEP_LISTS)
        has_boxes = any(line.ticked is not None for line in body)
        if not section.is_aside and is_own and (is_alike or has_boxes):
            return "This section looks like work but is not written like the steps"
        return ""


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
            Passage([Line(line, note[0].strip())], name, [said], note[1] or "P", is_text=False)
        )
        title = title[: note.start()]
    Reader(part, warnings, is_step=True).read(part.lines)
    if part.ticked is None:
        boxes = [one.ticked for one in part.lines if one.ticked is not None]
        labels = (label(one.content) for one in part.lines if not one.code)
        states = (one.value for one in labels if one and key(one.word) == "status")
        part.ticked = all(boxes) if boxes else vocabulary.is_done(next(states, ""))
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

"""Parsing a plan file's text into its outline: the title, the plan's own fields, and the steps."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from textwrap import dedent

from waypost import limits
from waypost.plans import markdown, sections, values, vocabulary
from waypost.plans.fields import Reader
from waypost.plans.markdown import Line, paragraphs, unbold
from waypost.plans.outline import BadPlan, Outline, Part, Said
from waypost.plans.sections import Section, Written, has_step_fields
from waypost.plans.variables import Variables
from waypost.plans.vocabulary import FIELDS, LIKELY_STEP_LISTS, STEP_LISTS, key, label
from waypost.util.text import one_line

_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_LIKE_A_STEP = re.compile(r"(?:\w+\s)?\d+(?:\.\d+)*[:.)]?\s|(?:final |last )?(?:step|task)\b", re.IGNORECASE)
_BORROWED_TITLE = 80
_TITLE_NOTE = re.compile(
    r"\s[*_]*[(\[](?:(after|depends on|blocked by|(?:in )?parallel(?: with)?)(?::?\s([^()\[\]]+))?|(?-i:P))"
    r"[)\]][*_]*\.?$",
    re.IGNORECASE,
)


def read(text: str, given: Mapping[str, str]) -> tuple[Outline, dict[str, str]]:
    """Returns the outline, which still holds its placeholders, and their values."""
    limits.text(text.removeprefix("\ufeff"), "plan", required=True, limit=limits.PLAN)
    texts = _plain_lines(text)
    for number, one in enumerate(texts, 1):
        if number > limits.PLAN_LINES:
            raise BadPlan(number, f"A plan takes at most {limits.PLAN_LINES:,} lines. Split it here.")
        if len(one) > limits.TEXT:
            raise BadPlan(number, f"This line is over {limits.TEXT:,} characters. Shorten it.")
    entries, skip = markdown.front_matter(texts)
    declaration = next((one for one in entries if key(one.key.text) in ("variables", "vars")), None)
    variables = Variables(given, declaration)
    own = {declaration.key.line, *(said.line for said in declaration.below)} if declaration else set()
    head = [one if at in own else variables.prepare(at, one) for at, one in enumerate(texts[:skip], 1)]
    lines = [_prepared(line, variables) for line in markdown.lines(texts, skip)]
    variables.require_matched(text)
    entries = [one for one in markdown.front_matter(head)[0] if one.key.line not in own] if head else []
    return _outline(entries, lines, variables.warnings), variables.values


def _plain_lines(text: str) -> list[str]:
    """Without what pasting adds: a common indent, or a terminal's colours."""
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff").replace("\0", "\u2400"))
    texts = (dedent(text) if text.lstrip("\n")[0] in " \t" else text).rstrip("\n").split("\n")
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


def _outline(entries: Sequence[markdown.Entry], lines: list[Line], warnings: list[Said]) -> Outline:
    epic = Reader(Part(Said(1, "")), warnings, is_step=False)
    unread = [line for entry in entries for line in _read_entry(epic, entry)]
    heading = _title(lines)
    if heading and (heading.level or not epic.part.title.text):
        title = re.sub(r"(?i)^title:\s*", "", unbold(heading.content))
        if epic.part.title.text and key(title) != key(epic.part.title.text):
            unread.insert(0, Line(heading.number, title))
        else:
            epic.part.title = Said(heading.number, title)
        lines = [Line(line.number, "") if line is heading else line for line in lines]
    root = sections.tree(lines)
    written = sections.steps(root)
    if not written and (written := sections.unmarked_steps(root)):
        doubt = "Nothing is marked as a step, so this and those like it were taken as the steps. Check them."
        warnings.append(Said(written[0].first.number, doubt))
    if not written:
        raise BadPlan(
            epic.part.title.line,
            "This plan has no steps. Give each a heading such as `## Step 1: Title`, "
            "or list them under `## Steps`.",
        )
    if not epic.part.title.text:
        raise BadPlan(1, "This plan has no title. Start it with a line such as `# Move to policies`.")
    if len(written) > limits.STEPS:
        raise BadPlan(
            written[limits.STEPS].first.number,
            f"A plan takes at most {limits.STEPS:,} steps, not {len(written):,}. Split it here.",
        )
    kept = Remainder(epic, written).read(root)
    objective, rest = epic.text("objective"), epic.text("")
    epic.part.description = markdown.paragraphs(objective, rest, markdown.prose(unread))
    return Outline(epic.part, [read_step(step, warnings) for step in written], kept, warnings)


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


def _read_entry(epic: Reader, entry: markdown.Entry) -> list[Line]:
    """Returns the lines of an entry that is no field, for the description."""
    line, name = entry.key.line, key(entry.key.text)
    field = FIELDS.get(name)
    if name == "title":
        epic.part.title = Said(line, entry.text)
    elif name == "workflow":
        epic.add("workflow", [Said(line, entry.text)])
    elif name in vocabulary.STEP_LISTS:
        raise BadPlan(line, "Steps cannot go in the front matter. Write them below it, as Markdown.")
    elif field in ("objective", "description"):
        epic.keep("objective", Line(line, entry.text), Line(line, ""))
    else:
        is_whole = field not in (None, "prompt", "type", "blocks")
        for item in entry.items if field and is_whole else ():
            found, is_all = values.split(field or "", item.text)
            epic.add(field or "", [Said(item.line, text) for text in found])
            is_whole &= is_all
        if not is_whole:
            return [Line(line, f"{entry.key.text}: {entry.value}"), *(Line(*said) for said in entry.below)]
    return []


class Remainder:
    """Reads what is in no step: the plan's own fields, and the sections of its description."""

    def __init__(self, epic: Reader, steps: Sequence[Written]) -> None:
        self._epic = epic
        self._taken = {line.number for step in steps for line in (step.first, *step.wrapped, *step.body)}
        self._among_steps = range(steps[0].first.number, steps[-1].first.number)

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
            self._epic.keep("", Line(heading.number, ""), heading, *body)
            kept = [unbold(heading.content)] if is_own else []
            if doubt := self._doubt(section, body, holds_steps, is_own):
                self._epic.warnings.append(Said(heading.number, f"{doubt}, so it went into the description."))
        is_own = is_own and (not heading.level or is_listing)
        return [*kept, *(name for child in section.children for name in self.read(child, is_own=is_own))]

    def _doubt(self, section: Section, body: Sequence[Line], holds_steps: bool, is_own: bool) -> str:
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


def read_step(written: Written, warnings: list[Said]) -> Part:
    """From one step's lines to its title and fields."""
    line, title = written.first.number, written.title
    reader = Reader(Part(Said(line, title), written.number, written.group), warnings, is_step=True)
    if (note := _TITLE_NOTE.search(title)) and _is_order(note):
        is_parallel = not note[1] or "parallel" in note[1].lower()
        reader.add("parallel" if is_parallel else "after", [Said(line, note[2] or "yes")])
        title = title[: note.start()]
    if written.first.ticked:
        warnings.append(Said(line, "This step is ticked, but every step starts open."))
    reader.read(written.body)
    part = reader.part
    # Unlabelled text is what to do, unless a Prompt says that.
    part.prompt = reader.text("prompt") or reader.text("")
    about = (reader.text("objective"), reader.text("description"))
    part.description = paragraphs(*about, reader.text("") if reader.text("prompt") else "")
    part.title = Said(line, title.rstrip(": ") or _opening_words(part))
    return part


def _opening_words(part: Part) -> str:
    """The title of a step that has only a number."""
    first = unbold((part.prompt or part.description).partition("\n")[0]).removeprefix("Title:").strip()
    if not first[:1].isalnum():
        raise BadPlan(part.title.line, "This step has no title. Put one after its number.")
    return first if "{" in first else one_line(first, _BORROWED_TITLE)


def _is_order(note: re.Match[str]) -> bool:
    """`(after 2)` is an order; `(after the release)` is part of the title."""
    if not note[1] or not note[2]:
        return not note[1] or "parallel" in note[1].lower()
    return note[1].lower() != "after" or ":" in note[0] or values.is_reference(note[2], steps=True)

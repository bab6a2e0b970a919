"""The words that give a plan file its structure."""

import re
from difflib import get_close_matches
from typing import NamedTuple


def _words(listed: str) -> list[str]:
    return listed.replace(" ", "").split(",")


_SPELLINGS = {
    "prompt": "prompt, instructions, instruction, agent prompt",
    "description": "description",
    "objective": "objective, objectives, goal, goals",
    "acceptance": "acceptance, acceptance criteria, acceptance criterion, criteria, ac, done when, "
    "definition of done, success criteria, exit criteria",
    "paths": "paths, path, files, file, touches, files touched, files to change, files to modify, "
    "files to touch, files to create, files changed, affected files",
    "after": "after, depends on, depends, depend on, dependencies, dependency, deps, blocked by, waits on, "
    "waits for, runs after",
    "blocks": "blocks",
    "parallel": "parallel, parallel with, in parallel, in parallel with, parallel to, alongside",
    "priority": "priority",
    "type": "type",
    "labels": "labels, label, tags",
    "documents": "read, reading, read first, required reading, documents, document, docs, doc, spec, specs",
}
FIELDS = {spelling: name for name, listed in _SPELLINGS.items() for spelling in _words(listed)}
# Words that as often start a remark. They are a field when what follows them reads as one.
LOOSE = _words("needs, requires, prerequisites, prerequisite")
STEP_FIELDS = ("prompt", "acceptance", "after", "paths")
STEP_WORDS = ("step", "task", "t")

STEP_LISTS = _words(
    "steps, tasks, todo, todos, task list, work items, phases, subtasks, implementation steps, "
    "implementation plan, implementation tasks, ordered steps, plan steps, step by step, task breakdown"
)
# The others here hold the steps only when nothing else does.
LISTS = STEP_LISTS + _words(
    "plan, the plan, implementation, checklist, approach, work, milestones, procedure, next steps, "
    "changes, proposed changes, execution, action items, implementation sequence, "
    "implementation order, execution order, execution plan, work plan, task checklist"
)
# The sections that make a file an ExecPlan.
LOGS = _words("progress, decision log, surprises discoveries, outcomes retrospective, concrete steps")
# How to check the work, which is no step unless it is written as one.
CHECKS = _words("verification, verification steps, verification plan, how to verify, 検証, 検証手順, 验证")
TITLE_COLUMNS = _words("title, task, step, action, task name, task description, name, what, description")
NUMBER_COLUMNS = ["", *_words("id, no, step, task, task id, order, phase")]
STATUS_COLUMNS = _words("status, state, done, completed, complete")
_ASIDES = _words(
    "background, context, overview, summary, introduction, motivation, problem, problem statement, why, "
    "risks, risk, notes, note, open questions, questions, assumptions, constraints, non goals, out of scope, "
    "scope, references, links, appendix, alternatives, alternatives considered, rollback, rollback plan, "
    "requirements, prerequisites, timeline, glossary, table of contents, contents, future work, follow ups, "
    "decisions, architecture, current state, testing strategy, prerequisite, important notes"
)
# Among steps, these are work to do.
ALSO_WORK = _words("docs, doc, document, documents, spec, specs, rollback, labels, tags, links, constraints")

_LABEL = re.compile(
    r"[^\w`\"'>|\[(]{0,4}?(\*\*|__|\*|_|)([^\W\d_][A-Za-z\s_-]{0,30}?)(?:\(s\))?"
    r"(?:\s?[:：]\s?\1|\1\s?[:：]|(?<=[A-Za-z])\1(?:$|(?<=[*_])\s+[-–—]\s))(.*)"
)
_WITHOUT_COLON = re.compile(
    r"[*_(]*(after|depends on|blocked by|(?:in )?parallel with)[*_]* "
    r"((?:steps? |tasks? |#)?\d(?:[\d, ]|\.\d)*(?:and (?:step |task )?\d[\d.]*)?)[.*_)]*",
    re.IGNORECASE,
)
_COUNTS = _words("one, two, three, four, five, six, seven, eight, nine, ten, eleven, twelve")
_NAMED = re.compile(
    r"\W{0,4}?(?:implementation (?=phase))?(step|task|phase|stage|milestone|part)\s*#?"
    rf"(\d{{1,9}}(?:\.\d{{1,9}}){{0,7}}[a-z]?|(?<=\s)(?:{'|'.join(_COUNTS)}|[a-z]\d{{0,3}})(?=\s*[:.)–—]|\s-|$))"
    r"(?:\s*[:.)：–—-]+\s*|\s+|$)",
    re.IGNORECASE,
)
_NUMBERED = re.compile(
    r"\[?(T(?=\d[\d:])|TASK-|(?<!\[))(\d{1,9}(?:\.\d{1,9}){0,7}[a-z]?)\]?(?:\\?[.):]\s+|\s+[–—-]\s+|\s+|$)"
)
_DONE = _words("x, yes, done, complete, completed, finished")
_TICKS = "✅✔✓☑"


class Label(NamedTuple):
    word: str = ""  # as written; empty when the text has no label
    field: str = ""
    value: str = ""


class Numbering(NamedTuple):
    word: str  # "step", "phase" and so on; empty for a bare number
    number: str
    title: str


def key(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def label(text: str) -> Label:
    """`Word: value`, with or without bold. A field's name alone on its line needs no colon."""
    if bare := _WITHOUT_COLON.fullmatch(text):
        text = f"{bare[1]}: {bare[2]}"
    if not (found := _LABEL.match(text)):
        return Label()
    word, value = found[2].strip(), found[3].strip()
    field = "after" if key(word) in LOOSE else FIELDS.get(key(word), "")
    is_marked = found[1] or set(":：") & set(text[: found.start(3)])
    return Label(word, field, value) if field or is_marked else Label()


def numbering(title: str) -> Numbering:
    """An id such as T001 has the word "t"."""
    bare = title[3:].lstrip() if title.startswith(("[x]", "[X]", "[ ]")) else title.lstrip(_TICKS + "\ufe0f ")
    found = _NAMED.match(bare) or _NUMBERED.match(bare)
    # A bare number needs a mark after it or a dot in it: "3 ways to pay" has none.
    if not found or not (found[1] or (found[0][-1].isspace() and not found[0].strip().isalnum())):
        return Numbering("", "", title)
    number = found[2].lower()
    number = str(_COUNTS.index(number) + 1) if number in _COUNTS else number
    return Numbering(found[1].lower().replace("task-", "t"), number, bare[found.end() :].strip())


def is_nothing(text: str) -> bool:
    """`None`, with or without a remark after it."""
    said = re.split(r" \(| [–—-] ", text)[0].strip(" `*_.\"'()").casefold()
    return said in ("none", "nothing", "n/a", "na", "no dependencies", "[]", "-", "–", "—")


def is_done(status: str) -> bool:
    return key(status.lstrip("(").partition("(")[0]) in _DONE or any(tick in status for tick in _TICKS)


def is_aside(title: str) -> bool:
    """Background, Risks and the like, or one of the plan's own fields."""
    return key(title) in FIELDS or key(re.split(" (?:&|/|and) ", title)[0]) in _ASIDES


def misspelt(word: str) -> bool:
    return key(word) not in _ASIDES and bool(get_close_matches(key(word), FIELDS, 1, 0.8))

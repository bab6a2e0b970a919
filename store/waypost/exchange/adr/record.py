"""Parsing one decision record, and telling it from a template, an index or another kind of document."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from waypost import limits
from waypost.exchange import markdown_file
from waypost.exchange.adr import ASCIIDOC, FOLDER, NUMBERED, RST, markup, options, sections
from waypost.exchange.adr import vocabulary as words
from waypost.exchange.adr.sections import Line, Section, unbold
from waypost.exchange.adr.vocabulary import plain
from waypost.plans.outline import blaming
from waypost.util import front_matter

_NUMBER = re.compile(
    r"\[?(?:(?:[A-Z]{2,12}-)?ADR(?:-[A-Z]{2,12})?[-_ #]*\d+\]?\s*[-.:：–—]?|\d+\s*[.:–—-](?=\s)"
    r"|(?:Nr\. ?)?0\d+\s*[-.:：]?|(?:ADR|architectur\w+ decision record) ?[:：])\s*",
    re.I,
)
# What a project's template puts before every title, as in "Bakery - ADR-0003 - ".
_SERIES = re.compile(r".{1,40}? - (?:[\w-]*ADR-[\w-]*\d - |architecture decision record: )(?=\w)", re.I)
_SAYS_ADR = re.compile(r"(?<![a-z])adr(?![a-z])|decision record", re.I)
_PLACEHOLDER = re.compile(
    r"[{\[<][^\]]*[}\]>]|adr\W*\{.*|(number\. )?title|titulo|titel|titre|标题|タイトル|adr\W*(x{3,}|n{3,}).*"
)
_BLANK = re.compile(r"[{\[<][^\]}>]* [^\]}>]*[}\]>](?![(\[])|^\W*(?:[{\[<]|\.\.\.|…|$)")
_SAYS_TITLE = words.pattern(r"\b(?:title|titulo|titel|titre)\b|标题|タイトル")
# The template's own title, which a real record sometimes keeps.
_LEFT_OVER = re.compile(r"(^|[-–—:] )(architecture )?decision record( template)?$", re.I)
_INDEX = re.compile(r"readme(\W\w\w)?|_?index|toc|summary|contributing", re.I)
# With these and the word for a template taken away, nothing is left of a template's name.
_FILLER = words.pattern(
    r"\b(?:m?adrs?|x{3,}|n{3,}|y{4}|mm|dd|architectur\w+|decisions?|records?|bare|minimal|short|long|full"
    r"|nygard|for|para|für|de|pour|an?|the|new)\b|[^\w]"
)
_TASK_KEYS = {"assignee", "dependencies", "created_date", "parent_task_id"}
# Every agent's briefing carries the reason whole, so it is an excerpt that points to the file.
_DECISION_LENGTH = 800
_CONTEXT_LENGTH = 300
_MOST_HEADINGS = 1000


class NoRecord(Exception):
    """The file is something else. `belongs` says that folders of records usually have such a file."""

    def __init__(self, why: str, *, belongs: bool = False) -> None:
        self.why, self.belongs = why, belongs


@dataclass(eq=False)
class Record:
    path: Path
    title: str
    why: str
    rejected: list[list[str]]
    fields: dict[str, str]  # by the names in vocabulary.FIELDS
    links: list[str]  # the lines that may speak of supersession
    is_evident: bool  # it could be no other kind of document

    @property
    def name(self) -> str:
        """The name of its file, or of its folder if it has one to itself."""
        return _name(self.path)


def is_named(path: Path) -> bool:
    """Whether the file's name or a folder just above it says that it is a record."""
    return bool(_SAYS_ADR.search(path.name)) or any(FOLDER.fullmatch(name) for name in path.parts[-3:-1])


def read(path: Path) -> Record:
    """The file's record. Raises `NoRecord` when it has none."""
    if _INDEX.fullmatch(Path(_name(path)).stem):
        raise NoRecord("it is an index", belongs=True)
    if _is_template(path.stem) or path.parent.name.lower() == "templates":
        raise NoRecord("it is a template", belongs=True)
    suffix = path.suffix.lower()
    convert = markup.from_asciidoc if suffix in ASCIIDOC else markup.from_rst if suffix in RST else None
    with markdown_file.naming(path):
        front, lines = markdown_file.read_with_values(path, convert)
        lines = [_without_hint(line) for line in markdown_file.without_comments(lines)]
        if sum(bool(line.level) for line in lines) > _MOST_HEADINGS:
            raise NoRecord(f"it has over {_MOST_HEADINGS:,} headings")
        with blaming(next((line.number for line in lines if line.level), 1)):
            return _parse(path, {key.lower(): value for key, value in front.items()}, lines)


def _parse(path: Path, front: dict[str, object], lines: list[Line]) -> Record:
    stated = {key: ", ".join(front_matter.items(value)) for key, value in front.items()}
    heading, lines = _take_title(lines, stated.get("title", ""))
    number = NUMBERED.match(_name(path))
    if number and int(number[1]) and _LEFT_OVER.search(heading):
        heading = ""
    title = _unnumbered(heading, _name(path)) or _title_of_file(path)
    parts = sections.split(lines)
    decided = _first(parts, words.DECISION) or _first(parts, words.PROPOSAL)
    outcome = _opening(decided, 5000) if decided else ""
    is_filled_in = number and int(number[1]) and not _BLANK.search(outcome[:200].partition("\n")[0])
    if is_filled_in and re.fullmatch(r"[{\[<][^\]]*[}\]>]", title):  # the template's brackets were left
        title = _title_of_file(path) if _SAYS_TITLE.search(plain(title)) else title[1:-1].strip() or title
    fields = sections.fields(parts)
    fields |= {
        words.role(key): text for key, text in stated.items() if text and words.role(key) in words.FIELDS
    }
    roles = {part.role for part in parts}
    if _PLACEHOLDER.fullmatch(plain(title)) or _is_template(title):
        raise NoRecord("it is a template", belongs=True)
    has_criteria = any(part.heading.lower().startswith("acceptance criteria") for part in parts)
    if re.match(r"(task|back)-\d", stated.get("id", ""), re.I) or (
        (has_criteria or _TASK_KEYS & front.keys()) and not (is_named(path) or _SAYS_ADR.search(heading))
    ):
        raise NoRecord("it is a task")
    if _holds_several(path, heading, lines):
        raise NoRecord("it lists or holds several records, and each needs a file of its own", belongs=True)
    if not (decided or words.STATUS in fields):
        raise NoRecord("it has no status and no decision, in a language that is known")
    chosen, rejected, considered = options.weigh(parts, title, outcome)
    why = limits.text(_reason(parts, decided, considered), "record")
    if chosen and chosen.casefold() not in title.casefold():
        title = f"{title}: {chosen}"[: max(limits.LINE, len(title))]
    heads = (part for part in parts if not part.level or part.role in (words.STATUS, words.LINKS))
    links = [text for part in heads for text in _paragraphs(part.own)]
    is_evident = _is_evident(path, heading, roles, fields.get(words.STATUS, ""))
    return Record(path, limits.line(title, "title"), why, rejected, fields, links, is_evident)


def _holds_several(path: Path, heading: str, lines: list[Line]) -> bool:
    """A log has a numbered heading, or a status and a decision, for each of its entries."""
    headings = [sections.unmarked(line.content).strip(": ") for line in lines if line.level]
    has_decisions = sum(text.lower() == "decision" for text in headings) > 1
    if sum(bool(re.match(r"\W*ADR\W*\d", text)) for text in headings) > 1:
        return has_decisions or not (NUMBERED.match(_name(path)) or _SAYS_ADR.match(heading))
    roles = [words.role(line.content) for line in lines if not (line.code or line.indent)]
    return (
        not _NUMBER.match(heading)
        and min(map(roles.count, (words.STATUS, words.DECISION, words.CONTEXT))) > 1
    )


def _is_evident(path: Path, heading: str, roles: set[str], status: str) -> bool:
    """A status, a number or a Decision heading is common in other documents. Only several signs will do."""
    if is_named(path) or _SAYS_ADR.match(heading.lstrip("[")):
        return True
    is_numbered = bool(NUMBERED.match(_name(path)))
    is_argued = bool(roles & {words.CONTEXT, words.WHY})
    is_weighed = bool(roles & {words.CONSEQUENCES, words.OPTIONS, words.ALTERNATIVES, words.REJECTED})
    if words.DECISION in roles:
        return bool(status) or is_numbered + is_argued + is_weighed >= 2
    is_ruled = bool(re.match(r"\W*(accepted|approved|rejected|super[sc]eded)", status, re.I))
    return is_ruled and is_numbered and is_argued and (is_weighed or words.PROPOSAL in roles)


def _name(path: Path) -> str:
    is_alone = path.stem.lower() in ("readme", "index") and NUMBERED.match(path.parent.name)
    return (
        path.parent.name + path.suffix if is_alone and not FOLDER.fullmatch(path.parent.name) else path.name
    )


def _is_template(name: str) -> bool:
    """True of "DEPOT-ADR-0000-template", and not of "0007-email-template"."""
    text = plain(name[:200]).replace("_", " ")
    if not words.TEMPLATE.search(text):
        return False
    if re.search(r"(?<!\d)0{2,}(?!\d)|(decision record|adr) template$|^adr template", text) and not re.search(
        r"\buse\b", text
    ):
        return True
    return not _FILLER.sub("", words.TEMPLATE.sub(" ", re.sub(r"\d", " ", text)))


def _take_title(lines: list[Line], stated: str) -> tuple[str, list[Line]]:
    """The title as written, and the lines without it."""
    first = next((line for line in lines if line.level), None)
    if first is None:
        return stated, lines
    rest = [line for line in lines if line is not first]
    label, _, named = unbold(first.content).partition(":")
    if re.fullmatch(r"[\d. ]*(title|titulo|titel|titre|标题|タイトル)", plain(label)):
        below = next((line for line in lines if line.number > first.number and line.content), first)
        return named.strip() or ("Title" if below.level else below.content), rest
    is_top = first.level == 1 and not any(line.level == 1 for line in rest)
    role = words.role(first.content)
    if role == words.DECISION and named.strip() and is_top:
        return named.strip(), rest
    is_section = role and (not is_top or len(first.content.split()) == 1 or role == words.STATUS)
    if (is_section and not _NUMBER.match(first.content.lstrip("123456789"))) or (
        stated and not is_top and not _NUMBER.match(first.content)
    ):
        return stated, lines
    return first.content if _NUMBER.sub("", first.content, count=1) else stated or first.content, rest


def _title_of_file(path: Path) -> str:
    stem = Path(_name(path)).stem
    number = NUMBERED.match(stem)
    return re.sub(r"[-_ ]+", " ", stem[number.end() if number else 0 :]).strip() or stem


def _unnumbered(title: str, name: str) -> str:
    title = unbold(title)
    own = NUMBERED.match(name)  # a bare number may belong to the title, unless it is the file's
    number = _NUMBER.match(title) or _SERIES.match(title) or (own and re.match(rf"{int(own[1])} +", title))
    return (title[number.end() :] or title) if number else title


def _without_hint(line: Line) -> Line:
    """MADR 2's template ends headings and fields with `<!-- optional -->`, and people leave that in."""
    if line.code or not line.text.rstrip().endswith("-->") or "<!--" not in line.text:
        return line
    return replace(line, text=line.text.rpartition("<!--")[0].rstrip())


def _first(parts: list[Section], role: str) -> Section | None:
    """The outermost section of this role that says something."""
    found = [part for part in parts if part.role == role and _opening(part, 1)]
    if len(found) > 1:  # a bare "Rejected." under each option is a verdict on that option
        found = [part for part in found if not _is_verdict(_opening(part, 40))]
    return min(found, key=lambda part: part.level, default=None)


def _is_verdict(text: str) -> bool:
    return any(names.fullmatch(plain(text).strip(" .*_")) for names in words.STATUSES.values())


def _reason(parts: list[Section], decided: Section | None, considered: str) -> str:
    why, context = _first(parts, words.WHY), _first(parts, words.CONTEXT)
    if decided and why and why.heading in (line.content for line in decided.text if line.level):
        why = None
    # With no section for the decision, the record's first text of its own is the nearest thing.
    in_context = {line.content for line in context.whole if line.level} if context else set()
    unnamed = (p for p in parts if p.level and not (p.role or p.heading in in_context or options.is_one(p)))
    main = decided or next((part for part in unnamed if _opening(part, 1)), None)
    lead = "\n".join(text for text in _paragraphs(parts[0].own) if not re.match(r"\||.{0,40}[:：]", text))
    background = _opening(context, _CONTEXT_LENGTH) if context else _cut(lead, _CONTEXT_LENGTH)
    reasons = (
        main and _opening(main, _DECISION_LENGTH),
        why and f"Rationale: {_opening(why, _CONTEXT_LENGTH)}",
        background and f"Context: {background}",
        considered and f"Considered: {considered}",
    )
    return "\n".join(text for text in reasons if text)


def _opening(section: Section, most: int) -> str:
    inline = re.split("[:：]", section.heading, maxsplit=1)[1:]
    lines = (line for line in section.text if not (line.rule or _repeats_role(line, section)))
    said = (line.content if line.level else line.text.rstrip() for line in lines)
    whole = "\n".join(unbold(text) for text in (*map(str.strip, inline), *said) if text).lstrip()
    return _cut(markup.tidied(whole), most)


def _repeats_role(line: Line, section: Section) -> bool:
    """Such as a heading "Chosen option" under "Decision"."""
    return (
        bool(line.level) and not re.search("[:：]", line.content) and words.role(line.content) == section.role
    )


def _cut(text: str, most: int) -> str:
    if len(text) <= most:
        return text
    whole_words = text[:most].rsplit(" ", 1)[0]
    return (whole_words if len(whole_words) > most - 40 else text[:most]) + "…"


def _paragraphs(lines: list[Line]) -> list[str]:
    """The text, with each line that only continues a sentence joined to its start."""
    found = [""]
    for line in lines:
        is_wrapped = not line.is_item and (line.content[:1].islower() or found[-1].endswith(" by"))
        if is_wrapped and len(found[-1]) < limits.LINE and not line.code:
            found[-1] = f"{found[-1]} {line.content}".strip()
        else:
            found.append("" if line.code or line.rule else line.content)
    return list(filter(None, found))

"""Parsing one decision record: its fields, its sections and the options that it weighed."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from waypost import limits
from waypost.exchange import markdown_file
from waypost.plans.markdown import Line, prose, unbold
from waypost.plans.outline import blaming

_FIELDS = {
    **dict.fromkeys(("status", "state"), "status"),
    **dict.fromkeys(("date", "decision date", "date decided", "decided", "decided on"), "date"),
    **dict.fromkeys(("created", "last updated", "updated"), "other date"),
    **dict.fromkeys(("supersedes", "supercedes", "replaces"), "supersedes"),
    **dict.fromkeys(("superseded by", "superceded by", "replaced by"), "superseded by"),
}
_FIELD = re.compile(r"[|>_* ]*([A-Za-z][A-Za-z _-]{2,20}?)[_* ]*[:|][_* ]*(.*)")
_NEXT_FIELD = re.compile(r"(?:[|·•,;—]|<br ?/?>| (?=\*\*)) *(?=[*_]{0,2}(?:status|date)[*_]{0,2}:)", re.I)
_NUMBER = re.compile(r"\[?(?:ADR[-_ #]*\d+\]?\s*[-.:–—]?|\d+\s*[.:–—-](?=\s)|0\d+)\s*", re.I)
_DECISION = re.compile(r"(the |proposed )?decisions?( outcome| made)?|outcome|chosen (option|solution)")
_PLACEHOLDER = re.compile(r"[{\[<].*[}\]>]|(NUMBER\. )?TITLE|Title")
_CONTEXT = re.compile(r"context|problem|background|motivation|rationale|summary")
# Every agent's briefing carries the reason whole, so it is an excerpt that points to the file.
_DECISION_LENGTH = 800
_CONTEXT_LENGTH = 300
_CONSIDERED = re.compile(
    r"[\d. ]*(considered |rejected |other )?(options|alternatives)( considered| rejected)?:?", re.I
)
_WEIGHED = re.compile(r"[\d. ]*pros (and|&) cons.*", re.I)
_CHOSEN = re.compile(r"chosen option\s*:?\s*(?:[\"“](.+?)[\"”]|(.+?)(?:,? because\b|\.\s|\.?$))", re.I | re.M)
_LINK = re.compile(r"\[([^\[\]]*)\]\([^()]*\)")
_ORDINAL = re.compile(r"(?:option|alternative) (\w)\b[\s:.)–—-]*", re.I)
_AGAINST = re.compile(r"(?:bad|cons?|rejected)\b[,:]?\s*(?:because\s+)?(.+)", re.I)
_MARKED = re.compile(r"\((chosen|selected|accepted)\)", re.I)


@dataclass(eq=False)
class Record:
    path: Path
    title: str
    why: str
    rejected: list[list[str]]
    fields: dict[str, str]  # by the names that _FIELDS gives
    links: list[str]  # the lines that may speak of supersession


def read(path: Path) -> Record | None:
    """None when the file is not a decision record."""
    with markdown_file.naming(path):
        entries, lines = markdown_file.read(path)
        lines = [_without_hint(line) for line in markdown_file.without_comments(lines)]
        front = {_label(entry.key.text): entry for entry in entries}
        fields = {
            _FIELDS[key]: ", ".join(said.text for said in entry.items) if entry.below else entry.text
            for key, entry in front.items()
            if key in _FIELDS
        }
        first = next((line for line in lines if line.level), None)
        if first and not _is_section(first):
            title = first.content
            lines = [line for line in lines if line is not first]
        else:
            title = front["title"].text if "title" in front else path.stem.replace("-", " ")
        sections = _sections(lines)
        kept = _take_fields(sections, fields)
        decided = [section for section in kept if _DECISION.fullmatch(_name(section))]
        title = unbold(title)
        if number := _NUMBER.match(title):
            title = title[number.end() :] or title
        if _PLACEHOLDER.fullmatch(title) or not (decided or fields.get("status")):
            return None
        outcome = "\n".join(prose(section[1:]) for section in decided)
        with blaming(first.number if first else 1):
            chosen, rejected, considered = _weigh(lines, outcome)
            context = next((s for s in kept if _CONTEXT.match(_name(s))), kept[0])
            background = _opening(context, _CONTEXT_LENGTH)
            reasons = (
                _opening(decided[0], _DECISION_LENGTH) if decided else "",
                background and f"Context: {background}",
                considered and f"Considered: {considered}",
            )
            why = limits.text("\n".join(filter(None, reasons)), "record")
            if chosen and chosen.casefold() not in title.casefold():
                title = f"{title}: {chosen}"[: max(limits.LINE, len(title))]
            links = [line.content for s in sections if _may_link(s) for line in s if not line.code]
            return Record(path, limits.line(title, "title"), why, rejected, fields, links)


def _without_hint(line: Line) -> Line:
    """MADR 2's template ends headings and fields with `<!-- optional -->`, and people leave that in."""
    if line.code or not line.text.rstrip().endswith("-->") or "<!--" not in line.text:
        return line
    return replace(line, text=line.text.rpartition("<!--")[0].rstrip())


def _opening(section: list[Line], most: int) -> str:
    said = (unbold(line.content if line.level else line.text.rstrip()) for line in section if not line.rule)
    text = "\n".join(filter(None, list(said)[bool(section and section[0].level) :]))
    return text if len(text) <= most else text[:most].rsplit(" ", 1)[0] + "…"


def _label(text: str) -> str:
    return " ".join(re.findall("[a-z]+", text[:200].lower()))


def _name(section: list[Line]) -> str:
    return _label(section[0].content) if section and section[0].level else ""


def _is_section(heading: Line) -> bool:
    name = _label(heading.content)
    return name in (*_FIELDS, "context", "context and problem statement") or bool(_DECISION.fullmatch(name))


def _may_link(section: list[Line]) -> bool:
    return _name(section).startswith(("status", "links", "related", "more information")) or not _name(section)


def _sections(lines: list[Line]) -> list[list[Line]]:
    """What precedes the first heading, then each heading with what is under it."""
    sections: list[list[Line]] = [[]]
    for line in lines:
        head = sections[-1][0] if sections[-1] else None
        if line.level and not (head and 0 < head.level < line.level and not _is_section(line)):
            sections.append([])
        sections[-1].append(line)
    return sections


def _take_fields(sections: list[list[Line]], fields: dict[str, str]) -> list[list[Line]]:
    """Add to `fields`, and return the sections without the lines that gave them."""
    kept = []
    for section in sections:
        name = _FIELDS.get(_name(section))
        rest = []
        is_head = name or _name(section) in ("", "metadata") or _name(section).startswith(("status", "date"))
        for line in _one_field_a_line(_columns(section)) if is_head else section:
            found = _FIELD.fullmatch(line.content[:1000]) if is_head and not line.code else None
            if found and found[2] and (key := _FIELDS.get(_label(found[1]))):
                fields[key] = fields.get(key) or found[2].strip("|*_ \\")
            else:
                rest.append(line)
        said = [line.content for line in rest[1:] if line.content and not line.rule]
        if name and said:
            fields[name] = fields.get(name) or "\n".join(said)
        if not name or len(said) > 1:
            kept.append(rest)
    return kept


def _columns(section: list[Line]) -> list[Line]:
    """A table whose columns are fields, such as Status and Date, as a line for each."""
    rows = [line for line in section if line.text.lstrip().startswith("|") and not line.code]
    if len(rows) != 3:
        return section
    names, _, values = ([cell.strip() for cell in row.text.strip().strip("|").split("|")] for row in rows)
    if not any(_label(name) in _FIELDS for name in names[1:]):
        return section
    pairs = [Line(rows[0].number, f"{name}: {value}") for name, value in zip(names, values, strict=False)]
    return [line for line in section if line not in rows] + pairs


def _one_field_a_line(section: list[Line]) -> list[Line]:
    """Part fields that share a line, and join a value to a label that stands alone above it."""
    found: list[Line] = []
    label = ""
    for line in section:
        if line.code or line.level or len(line.text) > limits.LINE:
            found.append(line)
        elif label:
            if not line.blank:
                found.append(Line(line.number, f"{label}: {line.content}"))
                label = ""
        elif line.text.rstrip().endswith((":", "**")) and _label(line.content) in _FIELDS:
            label = _label(line.content)
        else:
            found += [Line(line.number, part, rule=line.rule) for part in _NEXT_FIELD.split(line.text)]
    return found


@dataclass
class _Option:
    name: str
    said: list[str] = field(default_factory=list)
    ordinal: str = ""


def _weigh(lines: list[Line], outcome: str) -> tuple[str, list[list[str]], str]:
    """The chosen option, if named, an [option, why not] pair for each other, and any left unsorted."""
    heading, section = _under(lines, _CONSIDERED)
    weighed = _options(_under(lines, _WEIGHED)[1])
    considered = _options(section) or weighed
    limits.few([option.name for option in (*considered, *weighed[len(considered) :])], "options")
    found = _CHOSEN.search(_plain(outcome[:5000]))
    chosen = (found[1] or found[2]).strip() if found else ""
    taken = _match(chosen, considered) or next((o for o in considered if _MARKED.search(o.name)), None)
    if taken is None and not re.search("alternatives|rejected|other", heading, re.I):
        # One of them was chosen. To call that one rejected would mislead.
        return chosen, [], "; ".join(option.name for option in considered)
    others = [option for option in considered if option is not taken and option.name]
    pairs = [[option.name, _against(option, _match(option.name, weighed))] for option in others]
    is_bare_number = taken and _ORDINAL.fullmatch(chosen)
    return taken.name if taken and is_bare_number else chosen, pairs, ""


def _plain(text: str) -> str:
    return _LINK.sub(r"\1", unbold(text)).replace("\xa0", " ")


def _under(lines: list[Line], title: re.Pattern[str]) -> tuple[str, list[Line]]:
    for place, head in enumerate(lines):
        if head.level and title.fullmatch(_plain(head.content)):
            rest = lines[place + 1 :]
            end = next((at for at, line in enumerate(rest) if 0 < line.level <= head.level), None)
            # A heading with nothing under it has its options at its own level.
            return head.content, rest if title is _WEIGHED and not prose(rest[:end]) else rest[:end]
    return "", []


def _options(section: list[Line]) -> list[_Option]:
    level = min((line.level for line in section if line.level), default=0)
    indent = min((line.indent for line in section if line.is_item), default=0)
    found: list[_Option] = []
    for line in section:
        text = _plain(line.content[: limits.CRITERION])
        if line.level == level if level else line.is_item and line.indent <= indent + 1:
            number = _ORDINAL.match(text)
            text = (text[number.end() :] or text) if number else text
            name, *rest = [text] if level else re.split(r": | [-–—] ", text, maxsplit=1)
            found.append(_Option(name, rest, number[1].lower() if number else str(len(found) + 1)))
        elif found and text and not (line.code or line.level or line.rule):
            found[-1].said.append(text)
    return found


def _match(name: str, among: list[_Option]) -> _Option | None:
    if number := _ORDINAL.match(name):
        return next((option for option in among if option.ordinal == number[1].lower()), None)
    wanted = _words(name)
    same = [option for option in among if _words(option.name) == wanted]
    near = [option for option in among if wanted in _words(option.name) or _words(option.name) in wanted]
    return same[0] if same else near[0] if len(near) == 1 else None


def _words(text: str) -> str:
    return " " + " ".join(re.findall(r"[\w+#]+", text.casefold())) + " "


def _against(option: _Option, weighed: _Option | None) -> str:
    said = option.said + (weighed.said if weighed and weighed is not option else [])
    faults = [found[1].rstrip(".") for text in said if (found := _AGAINST.match(text))]
    return "; ".join(faults) or " ".join(option.said)

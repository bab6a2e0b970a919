"""A record's lines as sections that know their role, and the fields at its head."""

import re
from dataclasses import dataclass, replace
from itertools import takewhile

from waypost import limits
from waypost.exchange.adr import vocabulary as words
from waypost.exchange.lines import Line as Line
from waypost.plans.markdown import unbold as unbold

_LINK = re.compile(r"\[([^\[\]]*)\]\([^()]*\)")
_LABELLED = re.compile(r"[|>_* ]*([^:：|]{1,40}?)[_* ]*(?:[:：|][_* ]*(.*)|(?<=\*\*))")
_CELL_TAG = re.compile(r"</?(?:table|tbody|tr|b|strong)>|<t[dh]>|</t[dh]>(?=\s*(</|$))")
# As in "Status - accepted", TOML's `status = "accepted"` and a row of an HTML table.
_OTHER_COLON = re.compile(r"^([*_]{0,2}(?:status|date)[*_]{0,2})(?: [-–—=] |</t[dh]>\s*)", re.I)
_NEXT_FIELD = re.compile(r"(?:[|·•,;—]|<br ?/?>| (?=\*\*)) *(?=[*_]{0,2}(\w{2,12})[*_]{0,2}[:：])")
_PARTS = (words.DECISION, words.WHY, words.CONTEXT, words.CONSEQUENCES)
_LISTS = (words.OPTIONS, words.ALTERNATIVES, words.REJECTED, words.WEIGHED)
_LABEL_LEVEL = 7


@dataclass
class Section:
    """A heading, or the start of the file, and every line after it."""

    heading: str
    level: int
    following: list[Line]

    @property
    def role(self) -> str:
        return words.role(unmarked(self.heading[:200]))

    @property
    def own(self) -> list[Line]:
        """The lines before the next heading."""
        return list(takewhile(lambda line: not line.level, self.following))

    @property
    def whole(self) -> list[Line]:
        """The lines of its subsections too."""
        return list(takewhile(lambda line: not 0 < line.level <= self.level, self.following))

    @property
    def text(self) -> list[Line]:
        """The same, up to a subsection that is another part of the record."""
        others = {*words.FIELDS, *_LISTS, words.CONSEQUENCES, words.LINKS, words.DECISION} - {self.role}
        lines = self.whole
        if self.role == words.DECISION and any(line.level for line in lines) and not _has_text(lines):
            lines, others = (
                self.following,
                {*others, words.CONTEXT, words.WHY},
            )  # its text is a level too high
        return list(takewhile(lambda line: not (line.level and words.role(line.content) in others), lines))


def _has_text(lines: list[Line]) -> bool:
    return any(line.content and not line.level for line in lines)


def unmarked(text: str) -> str:
    """Without bold type and the targets of links."""
    return _LINK.sub(r"\1", unbold(text.replace("***", "**"))).replace("\xa0", " ")


def cells(line: Line) -> list[str]:
    """The cells of a table's row. Any other line, and the rule under the header, has none."""
    text = line.text.strip()
    if line.code or not text.startswith("|") or not text.strip("|-: "):
        return []
    return [unmarked(cell[: limits.LINE]).strip() for cell in text[1:].removesuffix("|").split("|")]


def split(lines: list[Line]) -> list[Section]:
    """The start of the file, then each heading. Those inside a list of options are left to it."""
    if not any(line.level and words.role(line.content) in (words.DECISION, words.PROPOSAL) for line in lines):
        lines = _labels_as_headings(lines)
    sections = [Section("", 0, lines)]
    inside = 0
    for at, line in enumerate(lines):
        if line.level and not (0 < inside < line.level and words.role(line.content) not in _LISTS[2:]):
            sections.append(Section(line.content, line.level, lines[at + 1 :]))
            inside = line.level if sections[-1].role in _LISTS else 0
    return sections


def _labelled(line: Line) -> tuple[str, str]:
    """The role of the label that starts the line, and what follows it."""
    text = _OTHER_COLON.sub(r"\1: ", _CELL_TAG.sub("", line.content[: limits.LINE * 4]).lstrip())
    found = None if line.code else _LABELLED.fullmatch(text)
    return (words.role(found[1]), (found[2] or "").strip('|*_ \\"')) if found else ("", "")


def _labels_as_headings(lines: list[Line]) -> list[Line]:
    """Short records write "**Decision:** ..." where others have a heading."""
    found = []
    for line, below in zip(lines, [*lines[1:], Line(0, "")], strict=False):
        role, rest = ("", "") if line.level or line.indent or len(cells(line)) > 2 else _labelled(line)
        if line.is_item and below.indent and not (role or line.indent):
            role = words.role(line.content)
        if role in (*_PARTS, *_LISTS[:2]) and not (line.is_item and role == words.WHY):
            found += [Line(line.number, role, level=_LABEL_LEVEL), Line(line.number, rest)]
        else:
            found.append(line)
    return found


def fields(sections: list[Section]) -> dict[str, str]:
    """The status, the dates and the supersessions, from labels, tables and sections of their own."""
    found: dict[str, str] = {}
    elsewhere: dict[str, str] = {}
    for place, section in enumerate(sections):
        role = section.role
        is_head = role in (*words.FIELDS, words.METADATA) or (place < 2 and not role)
        lines = _one_field_a_line(_columns(section.own))
        if role in words.FIELDS and (inline := _labelled(Line(0, section.heading))[1]):
            found.setdefault(role, inline)
        rest = []
        for line in lines:
            key, value = _labelled(line)
            if key in words.FIELDS and value and is_head:
                found.setdefault(key, value)
            elif key == words.STATUS and role not in _LISTS and _looks_like_status(line, value):
                elsewhere.setdefault(key, value)
            elif not line.rule and line.ticked is not False:
                rest.append(line.content if not line.is_item else f"\n{line.content}")
        if role in words.FIELDS:
            below = [line.content for line in section.text[len(section.own) :]]
            if text := "\n".join(rest).strip() or "\n\n".join(below).strip():
                found.setdefault(role, text)
    return elsewhere | found


def _looks_like_status(line: Line, value: str) -> bool:
    """Away from the head, as in a footer, "Status:" may be that of anything."""
    is_known = any(names.search(words.plain(value[:40])) for names in words.STATUSES.values())
    return bool(value) and (is_known or line.text.startswith("**"))


def _columns(lines: list[Line]) -> list[Line]:
    """A table whose columns are fields, such as Status and Date, as a line for each."""
    rows = [row for line in lines if (row := cells(line))]
    if len(rows) < 2 or not any(words.role(name) in words.FIELDS for name in rows[0][1:] or rows[0]):
        return lines
    pairs = [Line(0, f"| {name} | {value}") for name, value in zip(rows[0], rows[-1], strict=False)]
    return [line for line in lines if not cells(line)] + pairs


def _one_field_a_line(lines: list[Line]) -> list[Line]:
    """Part fields that share a line, and join a value to a label above it or to its own first line."""
    found: list[Line] = []
    for line in lines:
        key, value = _labelled(found[-1]) if found else ("", "")
        if line.code or line.rule or len(line.text) > limits.LINE:
            found.append(line)
        elif key in words.FIELDS and not value and _labelled(line)[0] not in words.FIELDS:
            found[-1] = Line(line.number, f"{key}: {line.content}")
        elif key in words.FIELDS and _continues(found[-1], line):
            found[-1] = Line(line.number, f"{key}: {value} {line.content}")
        else:
            starts = [at for at in _NEXT_FIELD.finditer(line.text) if words.role(at[1]) in words.FIELDS]
            edges = [0, *(edge for at in starts for edge in at.span()), len(line.text)]
            found += [
                replace(line, text=line.text[a:b]) for a, b in zip(edges[::2], edges[1::2], strict=True)
            ]
    return found


def _continues(above: Line, line: Line) -> bool:
    if line.blank or line.is_item or cells(above) or re.match(r"[^\[(]{1,40}[:：]", line.content):
        return False
    is_cut = re.search(r"(,|\b(by|por|par|durch|and|but))$", above.text.rstrip())
    return bool(is_cut or line.indent or line.content[0].islower())

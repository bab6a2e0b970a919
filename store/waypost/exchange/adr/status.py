"""Which decision records still bind, and which replaced which."""

import re
from collections.abc import Iterator, Mapping
from urllib.parse import unquote

from waypost.exchange.adr import NUMBERED
from waypost.exchange.adr import vocabulary as words
from waypost.exchange.adr.record import Record
from waypost.exchange.adr.vocabulary import ACCEPTED, ENDED, NOT_ACCEPTED, PARTLY, SUPERSEDED, pattern, plain

UNKNOWN = "unknown"

# What may stand before the word that gives the status: marks, an emoji's name, a date, a few small words.
_LEAD = pattern(
    r"(?::\w{1,30}:|<[^<>]{1,200}>|[^\w]|[\d_年月日]|(?:status|this|adr|decision|is|was|has"
    r"|been|now|fully|formally"
    r"|partially|partly|parcialmente|teilweise|partiellement)\b|部分|一部)*+"
)
_AFTER_ENTRY = re.compile(r"[\W_]*($|\d)|[*_`]* *([(:,—–-]|(on|by|in favou?r|since|as of|le|am|el|em)\b)")
_ASIDE = re.compile(r"[(,;/|—–]|\b(?:but|then|later)\b")
_RELATION = pattern(rf"[^\w]*(?:({words.REPLACED_BY})|(?:{words.REPLACES})(?![a-z]))")
_NAMES_SUCCESSOR = pattern(rf"(?:{words.REPLACED_BY})[^\w]*(?:adr|\d)")
_AROUND = pattern("(?:被|由)(.{1,200})(?:取代|替代)|(.{1,200})(?:により|によって|に)置き?換え")
_INLINE = pattern(
    r"(?:(?<=[,;.(—–-] )|(?<=\()|(?<=\bbut |\bnow |\band )|(?<=\bsince |\blater ))"
    f"(?={words.REPLACED_BY}|{words.REPLACES})"
)
_REFERENCE = re.compile(
    r"\[([^\[\]]*)\]\(([^()#]*)[^()]*\)|\d{4}-\d\d-\d\d|(?:ADR[-_ #]*|^(?:\W|a\b)*|(?:,"
    r"|and) #?)(\d{1,8})\b(?!-\d)",
    re.I,
)


class Statuses:
    """Each record's status, once those that supersede it are taken into account."""

    def __init__(self, records: list[Record], meanings: Mapping[str, str]) -> None:
        """`meanings` has what the person said of statuses that are not known, by `wording`."""
        self._records = records
        self._names = {record: (plain(record.path.name), plain(record.path.stem)) for record in records}
        self.status = {record: _status(record) for record in records}
        for record in (record for record in records if self.status[record] == UNKNOWN):
            self.status[record] = meanings.get(wording(record), UNKNOWN)
        self.replaces: dict[Record, Record] = {}
        self.pairs = list(dict.fromkeys(pair for record in records for pair in self._pairs(record)))
        for old, new in self.pairs:
            if self.status[new] not in (NOT_ACCEPTED, UNKNOWN):
                if self.status[old] in (ACCEPTED, UNKNOWN):
                    self.status[old] = SUPERSEDED
                # A decision has one predecessor, and a second successor would be a fork to settle.
                if self.status[old] == SUPERSEDED and old not in self.replaces.values():
                    self.replaces.setdefault(new, old)

    def in_force(self) -> set[Record]:
        """The accepted, and those that they replaced. The store would let any other stand again."""
        found: set[Record] = set()
        for accepted in (record for record in self._records if self.status[record] == ACCEPTED):
            record: Record | None = accepted
            while record and record not in found:
                found.add(record)
                record = self.replaces.get(record)
        return found

    def _pairs(self, record: Record) -> Iterator[tuple[Record, Record]]:
        for is_replaced, text in _relations(record):
            for other in self._named(text, record):
                if other is not record:
                    yield (record, other) if is_replaced else (other, record)

    def _named(self, text: str, source: Record) -> Iterator[Record]:
        for label, target, digits in _REFERENCE.findall(text):
            name = plain(unquote(target)).rpartition("/")[2]
            number = _number(digits) or _number(name) or _number(label)
            found = [record for record in self._records if name in self._names[record]] or [
                record for record in self._records if number and _number(record.name) == number
            ]
            found = [record for record in found if record.path.parent == source.path.parent] or found
            if len(found) == 1:
                yield found[0]


def _number(text: str) -> str:
    found = NUMBERED.match(text)
    return str(int(found[1])) if found else ""


def _relations(record: Record) -> Iterator[tuple[bool, str]]:
    """Whether the record is the one replaced, and the words that name the other."""
    keys = (words.SUPERSEDES, words.SUPERSEDED_BY)
    stated = [f"{key} {record.fields[key]}" for key in keys if key in record.fields]
    for line in (*_statements(record.fields.get(words.STATUS, "")), *stated, *record.links):
        for text in _INLINE.split(" ".join(plain(line[:1000]).split())):
            if PARTLY.search(text):
                continue
            if around := _AROUND.search(text):
                yield True, around[1] or around[2]
            elif found := _RELATION.match(text):
                yield bool(found[1]), text[found.end() :]


def _statements(text: str) -> list[str]:
    """A status as its separate statements, with wrapped lines joined and what is struck out dropped."""
    found = [""]
    for line in re.sub(r"~~[^~]*~~", "", text[:5000]).split("\n"):
        is_open = found[-1] and not found[-1].endswith((".", "。"))
        is_cut = found[-1].endswith((" by", " por", " par", " durch"))
        if line and is_open and (is_cut or (" " in found[-1] and line.lstrip("`*_(")[:1].islower())):
            found[-1] += f" {line}"
        else:
            found.append(line)
    return [part for line in found for part in re.split("→|->", line) if re.search(r"\w", part)]


def wording(record: Record) -> str:
    """The status without dates and remarks, which is the same for all records that share it."""
    first = next(iter(_statements(record.fields.get(words.STATUS, ""))), record.fields.get(words.STATUS, ""))
    bare = re.sub(r"[*_`]|\d{4}-\d\d-\d\d|\(\W*\)", "", first[:200])
    return " ".join(re.sub(r"\(\W*\)", "", bare).strip(" .,:–—-").split()).lower() or first[:200]


def _leading(text: str) -> tuple[str, str]:
    """The status that the text starts with, and the rest of it."""
    text = plain(text)
    lead = _LEAD.match(text)
    for status, names in words.STATUSES.items():
        found = names.match(text, lead.end() if lead else 0)
        if found and _ends_there(status, found[0], text[found.end() :]):
            return ACCEPTED if status == SUPERSEDED and PARTLY.search(text) else status, text[found.end() :]
    return UNKNOWN, text


def _ends_there(status: str, word: str, rest: str) -> bool:
    """Unlike "Finalising", "Final comment period" or "決定保留", which only start with a word that binds."""
    if word in ("active", "final", "done"):
        return not rest.lstrip()[:1].isalpha() or bool(_AFTER_ENTRY.match(rest))
    if word[-1].isascii():
        return not rest[:1].isalpha()
    return status != ACCEPTED or not rest[:1].isalpha() or rest.startswith(("済", "された", "み", "并", "了"))


def meaning(text: str) -> str:
    """What a status says. One that is kept as a history ends with the present one."""
    status = UNKNOWN
    for place, line in enumerate(_statements(text)):
        said, rest = _leading(line)
        if place == 0:
            asides = [_leading(aside) for aside in _ASIDE.split(rest)[1:]]
            if said == UNKNOWN and len(asides) == 1 and not re.search("[a-z]", rest.partition("(")[0]):
                said = asides[0][0]  # another script, with the English in brackets
            others = {other for other, after in asides if not re.search(r"[^\W\d]", after)} - {said, UNKNOWN}
            # Such as "proposed | accepted", left as the template had it.
            is_torn = others and ACCEPTED in (said, *others) and said not in (SUPERSEDED, ENDED)
            is_doubtful = said == ACCEPTED and _NAMES_SUCCESSOR.search(rest) and not PARTLY.search(rest)
            status = UNKNOWN if is_torn or is_doubtful else said
        elif said != UNKNOWN and _AFTER_ENTRY.match(rest) and not _only_explains(line, said):
            status = said
    return status


def _only_explains(line: str, said: str) -> bool:
    """Such as "Amended by..." or "Proposed by...", which leave the status above as it is."""
    is_credit = re.search(
        r"(amended|proposed|decided|implemented)\W+by|^\W*(ersetzt|proposal|draft)\W+\w", line, re.I
    )
    return bool(is_credit or (said == ACCEPTED and PARTLY.search(plain(line))))


def _status(record: Record) -> str:
    if any(is_replaced and re.search(r"\d|\]\(", text) for is_replaced, text in _relations(record)):
        return SUPERSEDED
    if text := record.fields.get(words.STATUS, "").strip():
        return meaning(text)
    for mark in re.findall(r"[\[(]([^\[\]()]{1,40})[\])]|^(\w+):", record.title):
        said, rest = _leading("".join(mark))
        if said != UNKNOWN and not rest:  # as in "[Deprecated] Use gas"
            return said
    # MADR makes the status optional, and some sort their records into a folder for each.
    folder = record.path.parent.name
    said, rest = (ENDED, "") if folder.lower() in ("archive", "archived") else _leading(folder)
    return ACCEPTED if said == UNKNOWN or rest not in ("", "s") else said

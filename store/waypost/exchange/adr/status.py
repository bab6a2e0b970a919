"""Which decision records still bind, and which replaced which."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from waypost.exchange.adr import NUMBERED
from waypost.exchange.adr.record import Record

ACCEPTED, SUPERSEDED, ENDED, NOT_ACCEPTED = "accepted", "superseded", "ended", "not accepted"

_WORDS = {
    ACCEPTED: "accepted|approved|adopted|decided|implemented|active|agreed|final|done|amended",
    SUPERSEDED: "super[sc]eded|replaced",
    ENDED: "deprecated|obsolete|retired|withdrawn|revoked|reverted",
    NOT_ACCEPTED: "proposed|draft|rejected|declined|pending|abandoned|(?:not|to be) (?:yet )?\\w+",
}
_STATUS = re.compile("|".join(rf"\b({words})\b" for words in _WORDS.values()), re.I)
_PARTLY = re.compile(r"\b(partial|partly|in part)", re.I)
_RELATION = re.compile(r"\W*(?:(?:super[sc]eded|replaced)\W+(by)|super[sc]edes|replaces)\b", re.I)
_INLINE = re.compile(r"(?<=[,;.(] )(?=super[sc]ede|replace)|(?<=\()(?=super[sc]ede|replace)", re.I)
_REFERENCE = re.compile(
    r"\[([^\[\]]*)\]\(([^()#]*)[^()]*\)|\d{4}-\d\d-\d\d|(?:ADR[-_ #]*|^\W*|(?:,|and) #?)(\d{1,8})\b(?!-\d)",
    re.I,
)


class Statuses:
    """Each record's status, once those that supersede it are taken into account."""

    def __init__(self, records: list[Record]) -> None:
        self._records = records
        self.status = {record: _status(record) for record in records}
        self.replaces: dict[Record, Record] = {}
        self.pairs = list(dict.fromkeys(pair for record in records for pair in self._pairs(record)))
        for old, new in self.pairs:
            if self.status[new] != NOT_ACCEPTED:
                self.status[old] = SUPERSEDED if self.status[old] == ACCEPTED else self.status[old]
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
            name = unquote(target).rpartition("/")[2]
            number = _number(digits) or _number(name) or _number(label)
            found = [record for record in self._records if record.path.name == name] or [
                record for record in self._records if number and _number(record.path.name) == number
            ]
            found = [record for record in found if record.path.parent == source.path.parent] or found
            if len(found) == 1:
                yield found[0]


def _number(text: str) -> str:
    found = NUMBERED.match(text)
    return str(int(found[1])) if found else ""


def _relations(record: Record) -> Iterator[tuple[bool, str]]:
    """Whether the record is the one replaced, and the words that name the other."""
    stated = [
        f"{key} {record.fields[key]}" for key in ("supersedes", "superseded by") if key in record.fields
    ]
    for line in (*record.fields.get("status", "").split("\n"), *stated, *record.links):
        for text in _INLINE.split(" ".join(line[:1000].split("\n"))):
            if (found := _RELATION.match(text)) and not _PARTLY.search(text):
                yield bool(found[1]), text[found.end() :]


def _status(record: Record) -> str:
    if any(is_replaced and re.search(r"\d|\]\(", text) for is_replaced, text in _relations(record)):
        return SUPERSEDED
    text = record.fields.get("status", "")
    if not text.strip():
        return ACCEPTED  # MADR makes the status optional
    # A status that is kept as a history ends with the present one.
    status = NOT_ACCEPTED
    for place, line in enumerate(re.split("\n|→|->", re.sub(r"~~[^~]*~~", "", text[:5000]))):
        found = _STATUS.search(line)
        if found and found.lastindex and (place == 0 or _is_entry(line, found)):
            status = list(_WORDS)[found.lastindex - 1]
            if status == SUPERSEDED and _PARTLY.search(line):
                status = ACCEPTED
    return status


def _is_entry(line: str, word: re.Match[str]) -> bool:
    """Unlike "Decided against, since..." or "Amended by...", which only explain the status above."""
    if re.search("[a-z]", line[: word.start()], re.I):
        return False
    is_bare = re.match(r"[\W_]*($|\d|on\b)", line[word.end() :])
    return bool(is_bare or re.fullmatch("accepted|approved|rejected|deprecated|super[sc]eded", word[0], re.I))

"""Fits a briefing into its budget. What matters most is chosen first, and the text keeps its order."""

from collections.abc import Sequence
from enum import IntEnum
from operator import itemgetter

from waypost.hints import Hint, Wording
from waypost.render.layout import advice, joined
from waypost.render.paint import finish
from waypost.util.text import counted
from waypost.util.tuples import NamedTuple


class Need(IntEnum):
    VITAL = 0  # the invariants and the next step
    RESUMING = 1  # the rest of where my work stands, and messages
    BINDING = 2  # decisions made on my work, and how to record
    USEFUL = 3  # the first few of every section
    SPARE = 4


# These two are not dataclasses, since making those would slow every briefing.
class Entry:
    """`short` stands in when `text` does not fit. An entry is shown only with the one that it is `under`."""

    def __init__(
        self, text: str, need: Need, id: str | None = None, short: str | None = None, *, counts: bool = True
    ) -> None:
        self.text = text
        self.need = need
        self.id = id
        self.short = short
        self.counts = counts  # whether it is one of the section's `total`
        self.is_whole = True  # whether `text` tells all of its record
        self.reasons: tuple[str, ...] = ()  # why its record was chosen
        self.under: Entry | None = None
        self.says: str | None = None  # a key that it shares with any other entry of the same meaning

    def saying(self, key: str | None) -> "Entry":
        self.says = key
        return self


class Section:
    """`total` can be more than the entries offered. They are counted as `nouns`; `command` shows them all."""

    def __init__(
        self,
        name: str,
        heading: str,
        nouns: tuple[str, str] | None,
        command: str,
        entries: Sequence[Entry] = (),
        total: int | None = None,
    ) -> None:
        self.name = name
        self.heading = heading
        self.nouns = nouns  # singular and plural
        self.command = command
        self.entries = list(entries)
        self.total = total

    def size(self) -> int:
        return sum(entry.counts for entry in self.entries) if self.total is None else self.total


class Fitted(NamedTuple):
    text: str
    shown: dict[Entry, str]
    complete: bool  # every vital entry is there, whole


def fit(header: str, sections: Sequence[Section], budget: int, wording: Wording) -> Fitted:
    """The text, with the newline that ends it when printed, is at most `budget` bytes."""
    for section in sections:
        for entry in section.entries:
            entry.text, entry.short = finish(entry.text), entry.short and finish(entry.short)
    header = finish(header)
    vital = [(s, e) for s in sections for e in s.entries if e.need == Need.VITAL]
    least = _size(_render(header, sections, {entry: entry.text for _, entry in vital}, ""))
    if complete := least <= budget:
        return Fitted(*_fill(header, sections, budget), complete)
    enough = least + _size(_left_out(sections, {})) + 1000
    cause = "INCOMPLETE: the invariants and your next step do not fit."
    warning = advice(wording, cause, Hint("get them", "prime", budget=enough))
    if _size(f"{warning}\n{header}") > budget:
        return Fitted(warning.encode()[: budget - 1].decode(), {}, complete)
    return Fitted(*_fill(f"{warning}\n{header}", sections, budget), complete)


def spelled(wording: Wording, operation: str, *subjects: object, **options: object) -> str:
    """How the reader's door does this, without quotes around it, or nothing if it cannot."""
    return (wording(Hint("", operation, *subjects, **options)) or "").strip("`")


def left_out(section: Section, shown: dict[Entry, str]) -> int:
    return section.size() - sum(entry.counts and entry in shown for entry in section.entries)


def _fill(header: str, sections: Sequence[Section], budget: int) -> tuple[str, dict[Entry, str]]:
    everything = {entry: entry.text for section in sections for entry in section.entries}
    if sum(map(len, everything.values())) <= budget:
        whole = _render(header, sections, everything, _left_out(sections, everything))
        if _size(whole) <= budget:
            return whole, everything
    shown: dict[Entry, str] = {}
    opened: set[Section] = set()
    room = budget - _size(header)
    # Only what is vital may take the room of the line that counts what was left out.
    reserve = _size(_left_out(sections, {})) + 1
    for section, entry in _by_need(sections):
        if min(len(entry.text), len(entry.short or entry.text)) >= room:  # as most are, once it is full
            continue
        heading = 0 if section in opened else _size(section.heading) + 1
        limit = room - heading - (reserve if entry.need > Need.VITAL else 0)
        forms = (form for form in (entry.text, entry.short) if form and _size(form) <= limit)
        if (entry.under is None or entry.under in shown) and (form := next(forms, None)):
            shown[entry] = form
            opened.add(section)
            room -= heading + _size(form)
    omitted = sum(left_out(section, shown) for section in sections)
    endings = (_left_out(sections, shown), f"Left out: {omitted:,} more; raise the budget.", "")
    ending = next(ending for ending in endings if not ending or _size(ending) < room)
    return _render(header, sections, shown, ending), shown


def _by_need(sections: Sequence[Section]) -> list[tuple[Section, Entry]]:
    """Within the lesser needs the sections take turns, so that no one of them crowds the others out."""
    ranked = []
    for section in sections:
        turns = dict.fromkeys(Need, 0)
        for entry in section.entries:
            turns[entry.need] += entry.need >= Need.USEFUL
            ranked.append(((entry.need, turns[entry.need]), section, entry))
    return [(section, entry) for _, section, entry in sorted(ranked, key=itemgetter(0))]


def _left_out(sections: Sequence[Section], shown: dict[Entry, str]) -> str:
    parts = [
        joined(counted(count, *section.nouns), section.command and f"({section.command})", by=" ")
        for section in sections
        if section.nouns and (count := left_out(section, shown))
    ]
    return f"Left out: {'; '.join(parts)}." if parts else ""


def _render(header: str, sections: Sequence[Section], shown: dict[Entry, str], ending: str) -> str:
    blocks = [header]
    for section in sections:
        if entries := [shown[entry] for entry in section.entries if entry in shown]:
            blocks.append("\n".join((section.heading, *entries)))
    return "\n\n".join([*blocks, ending] if ending else blocks)


def _size(line: str) -> int:
    return len(line.encode()) + 1

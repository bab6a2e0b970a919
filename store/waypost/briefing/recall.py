"""A briefing's decisions and memories, in two tiers: the best few in full, then many as one line each."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from waypost.briefing.budget import Entry, Need, Section, spelled
from waypost.db import knowledge_queries
from waypost.db.call import Call
from waypost.db.tables import DecisionRow, MemoryRow
from waypost.knowledge import decisions, memories, relevance, staleness, standing
from waypost.knowledge.relevance import Match
from waypost.records import Decision, Knowledge, Task
from waypost.render import knowledge
from waypost.render.layout import joined
from waypost.render.paint import finish
from waypost.util.text import one_line

Row = DecisionRow | MemoryRow

STALE = "  [may be stale]"
_TABLES: tuple[type[Row], ...] = (DecisionRow, MemoryRow)
_FEW = 3
# A budget has room for one more of these with each so many bytes.
_BYTES_A_LINE, _BYTES_AN_UNRELATED, _BYTES_A_WHOLE = 120, 1000, 1300
_MOST = 2000
_LINE = 90


def sections(
    call: Call, focus: Sequence[Task], now: datetime, budget: int, *, only_related: bool = False
) -> tuple[Section, Section]:
    """The decisions and the memories that bear on `focus`, best first.

    Unless `only_related`, a few others follow: what a person wrote or approved, then the newest.
    """
    most = min(max(budget // _BYTES_A_LINE, _FEW), _MOST)
    matches = [one for one in relevance.rank(call, tasks=focus, limit=most) if not one.is_chance]
    if not only_related:
        related = {(one.kind, one.id) for one in matches}
        matches += (one for one in _general(call, budget) if (one.kind, one.id) not in related)
    entries = [*_entries(call, matches, now, budget, has_focus=bool(focus))]

    def section(table: type[Row], name: str, heading: str) -> Section:
        own = [entry for kind, entry in entries if kind == table.kind]
        command = spelled(call.wording, name)
        return Section(name, heading, (table.kind, name), command, own, standing.count(call, table))

    return (
        section(DecisionRow, "decisions", "## Decisions: do not re-argue these"),
        section(MemoryRow, "memories", "## Memories"),
    )


def as_news(record: Knowledge) -> str | None:
    """News of a record that is as it was written, and that ends no other, says no more than its entry."""
    ends_another = isinstance(record, Decision) and record.supersedes
    return record.id if record.created_at == record.updated_at and not ends_another else None


def _general(call: Call, budget: int) -> list[Match]:
    """What any work may need to know. The kinds take turns."""
    most = min(max(budget // _BYTES_AN_UNRELATED, _FEW), _MOST)
    found = []
    for table in _TABLES:
        chosen = knowledge_queries.newest(call.store, table, most, only_reviewed=True)
        chosen |= knowledge_queries.newest(call.store, table, most, only_reviewed=False)
        found += [
            Match(table.kind, record, -place, reviewed=chosen[record])
            for place, record in enumerate([*chosen][:most])
        ]
    return sorted(found, key=lambda one: (not one.reviewed, -one.score))


def _entries(
    call: Call, matches: Sequence[Match], now: datetime, budget: int, *, has_focus: bool
) -> Iterator[tuple[str, Entry]]:
    """Each record's kind and entry, until there are more than can fit."""
    found: dict[tuple[str, str], tuple[Row, bool]] = {}
    for table in _TABLES:
        ids = [one.id for one in matches if one.kind == table.kind]
        chosen: list[Row] = knowledge_queries.with_ids(call.store, table, ids)
        stale = staleness.stale_among(call, chosen)
        found |= {(row.kind, row.id): (row, row.id in stale) for row in chosen}
    room, whole_room, most_whole = budget, budget // 3, max(budget // _BYTES_A_WHOLE, _FEW)
    for place, match in enumerate(matches):
        row, is_stale = found[match.kind, match.id]
        binds = match.is_linked or bool(match.paths)
        need = Need.USEFUL if match.is_linked or place < _FEW else Need.SPARE
        if place < most_whole and binds:
            need = Need.BINDING
        line = _line(row, with_rejected=place < most_whole) + STALE * is_stale
        entry = Entry(line, need, row.id)
        is_related = bool(match.link or match.words)
        deserves = match.is_clear or not has_focus or (is_related and place < _FEW)
        if place < most_whole and deserves and (whole_room > 0 or match.is_linked):
            record, text = _whole(call, row, now)
            text = finish(text)
            # One long text must not take the room of many others.
            size = len(text.encode())
            if size <= max(budget // 5, 1600) and (size <= whole_room or match.is_linked or not place):
                whole_room -= size
                entry = Entry(text, min(need, Need.USEFUL), row.id, line).saying(as_news(record))
        entry.is_whole = entry.short is not None
        entry.reasons = match.reasons or ("among the newest",)
        yield match.kind, entry
        if (room := room - len(line)) < 0:
            return


def _whole(call: Call, row: Row, now: datetime) -> tuple[Knowledge, str]:
    if isinstance(row, DecisionRow):
        decision = decisions.records(call, [row])[0]
        return decision, f"- {knowledge.decision(decision, now)}"
    memory = memories.records(call, [row])[0]
    return memory, f"- {knowledge.memory(memory, now)}"


def _line(row: Row, *, with_rejected: bool) -> str:
    if isinstance(row, MemoryRow):
        return f"- {row.id}  {one_line(row.text[:1000], _LINE * (1 + with_rejected))}"
    rejected = with_rejected and "; ".join(option for option, _ in row.rejected)
    choice = one_line(row.choice[:1000], _LINE * (1 + with_rejected))
    return "- " + joined(row.id, choice, rejected and f"(rejected: {one_line(rejected, 200)})", by="  ")

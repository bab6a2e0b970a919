"""What is amiss with the knowledge in force: what agents were warned of, and what the last survey found.

A finding is open until either of its records ends, or a person rules on it.
"""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from peewee import fn

from waypost.db import conditions, rows
from waypost.db.caches import FindingRow
from waypost.db.call import Call
from waypost.db.events import to_json
from waypost.db.prepared import prepared
from waypost.db.tables import DecisionRow, InvariantRow, KnowledgeRow, MemoryRow
from waypost.results import Finding

TABLES: tuple[type[KnowledgeRow], ...] = (DecisionRow, MemoryRow, InvariantRow)
# The most pressing first.
TYPES = CONTRARY, DUPLICATE, ORPHAN, UNUSED = "contrary", "duplicate", "orphan", "unused"
# The field in which a record keeps the ids that its writer was warned of.
WARNED_IN = {CONTRARY: "contradicts", DUPLICATE: "repeats"}


class Found(NamedTuple):
    """A finding by its ids. Of a pair, `record` is the one that was written later."""

    type: str
    record: str
    other: str = ""
    warned: bool = False

    @property
    def key(self) -> str:
        """What a dismissal names it by."""
        return KnowledgeRow.pair(self.record, self.other) if self.other else f"{self.type} {self.record}"


def every(call: Call) -> list[Found]:
    """The open findings, the most pressing type first, and the newest first within each."""
    surveyed = (Found(*one) for one in call.store.tuples(_surveyed()))
    return _open(call, [*_warnings(call, _every_warned()), *surveyed])


def unseen_warnings(call: Call) -> list[Found]:
    """The open warnings on records that no person has looked at."""
    return _open(call, [*_warnings(call, _unseen_warned())])


def on(call: Call, record: str) -> list[Found]:
    """The open findings on a record, whichever side of a pair it is."""
    warned = _warnings(call, _warned_about(record, to_json(record)))
    surveyed = (Found(*one) for one in call.store.tuples(_surveyed_on(record)))
    return _open(call, [one for one in (*warned, *surveyed) if record in (one.record, one.other)])


def row_of(call: Call, record: str) -> KnowledgeRow | None:
    """The decision, memory or invariant with this id."""
    return next((row for table in TABLES if (row := call.store.get(table, record))), None)


def described(call: Call, row: KnowledgeRow) -> tuple[Finding, ...]:
    """The open findings on a record, each with the other record's text as it now reads."""
    found = on(call, row.id) if isinstance(row, TABLES) else []
    return tuple(filter(None, (describe(call, row, one) for one in found)))


def describe(call: Call, row: KnowledgeRow, found: Found) -> Finding | None:
    """A finding as seen from one of its records. None if the other is not in this store."""
    if not found.other:
        return Finding(type=found.type)
    from waypost.knowledge import likeness

    is_later = row.id == found.record
    if (other := row_of(call, found.other if is_later else found.record)) is None:
        return None
    later, earlier = (row, other) if is_later else (other, row)
    option = likeness.option_taken_up(likeness.words_of(later.headline()), earlier)
    return Finding(
        type=found.type,
        other=other.id,
        other_kind=other.kind,
        other_text=other.headline(),
        other_author=other.author,
        is_later=is_later,
        rejected=option and ": ".join(filter(None, option)),
        warned=found.warned,
    )


def _warnings(call: Call, query: Any) -> Iterator[Found]:
    for record, contradicted, repeated, _ in sorted(call.store.tuples(query), key=lambda one: -one[-1]):
        yield from (Found(CONTRARY, record, other, True) for other in json.loads(contradicted))
        yield from (Found(DUPLICATE, record, other, True) for other in json.loads(repeated))


def _open(call: Call, found: list[Found]) -> list[Found]:
    if not found:
        return []
    involved = {record for one in found for record in (one.record, one.other)}
    # A few records are looked up by id. For many, the exceptions are fewer, and have their own indexes.
    query = _exceptions_among([*involved]) if len(involved) < _FEW else _exceptions()
    ended, closed = set(), set()
    for record, has_ended, ruled_on in call.store.tuples(query):
        if has_ended:
            ended.add(record)
        else:
            closed.update(json.loads(ruled_on))
    kept = []
    for one in found:
        if one.record not in ended and one.other not in ended and (key := one.key) not in closed:
            closed.add(key)  # a survey finds again what an agent was warned of
            kept.append(one)
    return sorted(kept, key=lambda one: TYPES.index(one.type))


_FEW = 100


def _union(queries: Any) -> Any:
    first, *rest = queries
    return sum(rest, first)


def _warned(table: type[KnowledgeRow]) -> Any:
    return table.select(table.id, table.contradicts, table.repeats, table.born).where(conditions.WARNED)


def _state(table: type[KnowledgeRow]) -> Any:
    ended = table.withdrawn | table.id.in_(conditions.SUPERSEDED_IDS)
    return table.select(table.id, ended, table.ruled_on)


_WARNABLE = (DecisionRow, MemoryRow)
_COLUMNS = (FindingRow.type, FindingRow.record, FindingRow.other)
_every_warned = prepared(lambda: _union(map(_warned, _WARNABLE)))
_unseen_warned = prepared(lambda: _union(_warned(t).where(conditions.UNREVIEWED) for t in _WARNABLE))
_warned_about = prepared(
    lambda record, quoted: _union(
        _warned(t).where((t.id == record) | fn.instr(t.contradicts.concat(t.repeats), quoted))
        for t in _WARNABLE
    )
)
_surveyed = prepared(lambda: FindingRow.select(*_COLUMNS).order_by(FindingRow.born.desc()))
_surveyed_on = prepared(
    lambda record: FindingRow.select(*_COLUMNS).where(
        (FindingRow.record == record) | (FindingRow.other == record)
    )
)
_exceptions_among = prepared(lambda ids: _union(_state(t).where(rows.among(t.id, ids)) for t in TABLES))
_exceptions = prepared(
    lambda: _union(
        [
            *(_state(t).where(c) for t in TABLES for c in (conditions.WITHDRAWN, conditions.RULED_ON)),
            _state(DecisionRow).where(DecisionRow.id.in_(conditions.SUPERSEDED_IDS)),
        ]
    )
)

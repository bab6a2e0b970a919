"""Invariants: rules that every change must keep. They are retired, never deleted."""

from collections.abc import Sequence

from waypost.db import knowledge_queries, rows
from waypost.db.call import Call, reading
from waypost.db.tables import InvariantRow
from waypost.knowledge import staleness
from waypost.records import Invariant


@reading
def invariant(call: Call, invariant_id: str) -> Invariant:
    """One invariant, by its id."""
    return records(call, [rows.require(call, InvariantRow, invariant_id)])[0]


def in_force(call: Call) -> list[Invariant]:
    """Every invariant that stands, oldest first."""
    return records(call, knowledge_queries.standing_invariants(call.store))


def records(call: Call, found: Sequence[InvariantRow]) -> list[Invariant]:
    """The public records of these rows."""
    return [
        rows.as_record(Invariant, row, **flags, status="retired" if row.withdrawn else "standing")
        for row, flags in staleness.with_flags(call, found)
    ]

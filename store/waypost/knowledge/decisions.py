"""Decisions. They are never edited: a change is a new decision that supersedes the old."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from waypost.db import knowledge_queries, queries, rows
from waypost.db.call import Call, reading
from waypost.db.tables import DecisionRow
from waypost.knowledge import staleness, standing
from waypost.records import Alternative, Decision
from waypost.util.text import one_line

if TYPE_CHECKING:
    from waypost.results import DecisionDetail


@reading
def decision(call: Call, decision_id: str) -> Decision:
    """One decision, by its id."""
    return records(call, [rows.require(call, DecisionRow, decision_id)])[0]


def detail(call: Call, limit: int, **shared: Any) -> "DecisionDetail":
    """Add to a decision's detail all that it replaced and all that replaced it, oldest first."""
    from waypost.results import DecisionDetail

    chain, older = queries.last_of(call.store, queries.decision_chain(shared["record"].id), limit)
    return DecisionDetail(**shared, chain=tuple(records(call, chain)), left_out=rows.left_out(chain=older))


def standing_again(call: Call, withdrawn: str) -> DecisionRow | None:
    """The decision that a withdrawn one had replaced, if that leaves it standing."""
    replaced = DecisionRow.select(DecisionRow.supersedes).where(DecisionRow.id == withdrawn)
    return call.store.first(standing.rows(DecisionRow).where(DecisionRow.id.in_(replaced)))


def warn_if_revived(call: Call, withdrawn: str) -> None:
    """Warn if withdrawing a decision has put the one before it back in force."""
    if earlier := standing_again(call, withdrawn):
        call.warn(f"{earlier.id} stands again: {one_line(earlier.choice, 120)}")


def successors(call: Call, replaced: Sequence[str]) -> list[DecisionRow]:
    """The decisions that replace these and are not withdrawn, oldest first."""
    return sorted(knowledge_queries.replacing(call.store, replaced), key=lambda row: (row.born, row.id))


def records(call: Call, found: Sequence[DecisionRow]) -> list[Decision]:
    """The public records of these rows."""
    related = [row.id for row in found] + [row.supersedes for row in found if row.supersedes]
    replaced_by: dict[str | None, list[str]] = defaultdict(list)
    for successor in successors(call, related) if found else ():
        replaced_by[successor.supersedes].append(successor.id)
    return [
        rows.as_record(
            Decision,
            row,
            **flags,
            rejected=tuple(Alternative(option=option, why=why) for option, why in row.rejected),
            status="withdrawn" if row.withdrawn else "superseded" if replaced_by[row.id] else "standing",
            superseded_by=tuple(replaced_by[row.id]),
            reason=row.reason if row.withdrawn else None,
            forked=not row.withdrawn and len(replaced_by[row.supersedes]) > 1,
        )
        for row, flags in staleness.with_flags(call, found)
    ]

"""Decisions. They are never edited: a change is a new decision that supersedes the old."""

from collections import defaultdict
from collections.abc import Sequence

from peewee import SQL, ModelSelect

from waypost.db import rows
from waypost.db.call import Call, reading
from waypost.db.events import to_json
from waypost.db.tables import SUPERSEDED, DecisionRow
from waypost.knowledge import anchors
from waypost.records import Alternative, Decision
from waypost.util.text import one_line


@reading
def decision(call: Call, decision_id: str) -> Decision:
    return records(call, [rows.require(call, DecisionRow, decision_id, "decisions --all")])[0]


@reading
def chain(call: Call, decision_id: str) -> tuple[Decision, ...]:
    """The decision with all that it replaced and all that replaced it, oldest first."""
    linked = SQL(
        """(WITH RECURSIVE linked(id) AS (
            SELECT ? UNION SELECT decisions.id FROM decisions JOIN linked ON supersedes = linked.id
            UNION SELECT supersedes FROM decisions JOIN linked USING (id)
        ) SELECT id FROM linked)""",
        [decision(call, decision_id).id],
    )
    found = DecisionRow.select().where(DecisionRow.id.in_(linked)).order_by(DecisionRow.born)
    return tuple(records(call, call.store.rows(found)))


def standing_again(call: Call, withdrawn: str) -> DecisionRow | None:
    """The decision that a withdrawn one had replaced, if that leaves it standing."""
    replaced = DecisionRow.select(DecisionRow.supersedes).where(DecisionRow.id == withdrawn)
    return call.store.first(standing_rows().where(DecisionRow.id.in_(replaced)))


def warn_if_revived(call: Call, withdrawn: str) -> None:
    if earlier := standing_again(call, withdrawn):
        call.warn(f"{earlier.id} stands again: {one_line(earlier.choice, 120)}")


def standing_rows() -> "ModelSelect[DecisionRow]":
    return DecisionRow.select().where(SQL(f"NOT withdrawn AND id NOT IN ({SUPERSEDED})"))


def count_standing(call: Call) -> int:
    """SQLite counts a whole table without reading it, and the exceptions are few."""
    counts = f"""SELECT (SELECT count(*) FROM decisions) - (SELECT count(*) FROM decisions WHERE withdrawn)
        - (SELECT count(*) FROM decisions WHERE id IN ({SUPERSEDED}) AND NOT +withdrawn)"""
    return int(call.store.sql(counts).fetchone()[0])


def records(call: Call, found: Sequence[DecisionRow]) -> list[Decision]:
    if not found:
        return []
    related = [row.id for row in found] + [row.supersedes for row in found if row.supersedes]
    successors: dict[str | None, list[str]] = defaultdict(list)
    for successor, replaced in call.store.sql(
        """SELECT id, supersedes FROM decisions
        WHERE supersedes IN (SELECT value FROM json_each(?)) AND NOT withdrawn ORDER BY +born""",
        to_json(related),
    ):
        successors[replaced].append(successor)
    return [
        Decision(
            **anchors.common(call, row),
            choice=row.choice,
            why=row.why,
            rejected=tuple(Alternative(option=option, why=why) for option, why in row.rejected),
            task=row.task,
            status="withdrawn" if row.withdrawn else "superseded" if successors[row.id] else "standing",
            supersedes=row.supersedes,
            superseded_by=tuple(successors[row.id]),
            reason=row.reason if row.withdrawn else None,
            forked=not row.withdrawn and len(successors[row.supersedes]) > 1,
        )
        for row in found
    ]

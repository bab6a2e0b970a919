"""Listing where clones disagree, and settling a conflict by choosing one of its sides."""

import json

from waypost.db import journal
from waypost.db.call import Call, writing
from waypost.db.events import TEXT_AUTHOR
from waypost.db.merge import STATE
from waypost.db.tables import RECORD_TABLES, DecisionRow, TaskRow
from waypost.errors import BadInput, Refused
from waypost.hints import Hint
from waypost.operations import links
from waypost.results import Conflict, Side
from waypost.views.conflicts import conflict, conflicts
from waypost.work import agents, cycles
from waypost.work.cycles import Edge

__all__ = ["conflict", "conflicts", "resolve"]


@writing
def resolve(call: Call, conflict_id: str, side: int) -> Conflict:
    """Settle a conflict by choosing a side, and return it as it was. The other sides stay in history."""
    found = conflict(call, conflict_id)
    if call.caller.is_agent:
        raise Refused("Only a person can settle a conflict. It is in their Inbox.")
    if not 1 <= side <= len(found.sides):
        raise BadInput(f"Choose a side from 1 to {len(found.sides)}.", Hint("see them", "conflicts"))
    chosen = found.sides[side - 1]
    call.allows_secrets = True  # every side is stored already
    if found.type == "loop":
        _cut(call, Edge(*json.loads(chosen.source)))
    elif found.type == "fork":
        others = [one.source for one in found.sides if one is not chosen]
        _withdraw(call, others, f"{chosen.source} was chosen instead")
    else:
        _keep(call, found, chosen)
        cycles.record_cycles(call, [found.task] if found.task else [])
    return found


def _cut(call: Call, edge: Edge) -> None:
    if edge.how == "waits on":
        links.remove(call, edge.task, edge.other, "blocks")
    else:
        call.emit(TaskRow, edge.task if edge.how == "is under" else edge.other, "update", {"parent": None})


def _withdraw(call: Call, decisions: list[str], reason: str) -> None:
    """Withdraw these decisions, with all that superseded them."""
    while decisions:
        row = call.store.get(DecisionRow, decisions.pop())
        if row and not row.withdrawn:
            call.emit(DecisionRow, row.id, "withdraw", {"withdrawn": True, "reason": reason}, row.task)
            decisions += call.store.scalars(
                DecisionRow.select(DecisionRow.id).where(DecisionRow.supersedes == row.id)
            )


def _keep(call: Call, found: Conflict, chosen: Side) -> None:
    field = found.field or ""
    events = journal.events_of(call.store, found.record_kind, found.record)
    event = next(one for one in events if one.id == chosen.source)
    fields = {field: event.fields[field]}
    if field == "text":
        fields[TEXT_AUTHOR] = event.text_author
    if field == "text" and "reviewed" in event.fields:
        # The text keeps its own standing, and does not inherit that of the side that lost.
        approvals = (one.replaces.get("reviewed", ()) for one in events if one.action == "endorse")
        fields["reviewed"] = event.fields["reviewed"] or any(event.id in seen for seen in approvals)
    call.emit(RECORD_TABLES[found.record_kind], found.record, "resolve", fields, found.task)
    if field == STATE:
        agents.lease_restored(call, found.record, event.fields[STATE])

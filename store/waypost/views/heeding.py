"""The knowledge that governs a review's files, and whether the agents that did the work were told of it."""

from collections.abc import Sequence

from waypost.db import deliveries
from waypost.db.call import Call, reading
from waypost.db.local import EventRow
from waypost.db.local_rest import DeliveryRow, MentionRow
from waypost.results import Governing, Heard, Rule
from waypost.views import review, why
from waypost.work import agents, lookup, task_records, teammates


@reading
def rules(call: Call, task_id: str, files: Sequence[str]) -> tuple[Rule, ...]:
    """Each record that governs some of the files, those that went unheard first."""
    found: dict[str, tuple[Governing, list[str]]] = {}
    for file, page in why.governing(call, files, 0).items():
        for one in page.items:
            found.setdefault(one.record.id, (one, []))[1].append(file)
    if not found:
        return ()
    task = lookup.require(call, task_id)
    claims = review.claims(call, task.id)
    places = [(claim.get("holder"), claim.get("machine")) for claim in claims]
    remote = [row for row in teammates.rows(call) if (row.name, row.machine) in places]
    holders = {str(name) for name, machine in places if not teammates.elsewhere(call, machine)}
    # Only this machine's deliveries are all kept, and only those to agents.
    is_known = bool(claims) and all(
        claim.get("machine") == call.machine and agents.is_known(call, str(claim.get("holder")))
        for claim in claims
    )
    contexts = [*holders, *map(deliveries.stand_in_for, holders)]
    writers = [*contexts, *(str(name) for name, _ in places)]
    left = None if task.claim else task_records.latest_handover(call, task.id)

    def heard(one: Governing) -> Heard:
        record = one.record.id
        told = DeliveryRow.select().where(DeliveryRow.record == record, DeliveryRow.agent.in_(contexts))
        wrote = EventRow.select().where(EventRow.record == record, EventRow.actor.in_(writers))
        if left and one.record.created_at > left.created_at:
            return "later"
        if call.store.exists(told) or call.store.exists(wrote) or any(record in row.told for row in remote):
            return "yes"
        if call.store.exists(
            MentionRow.select().where(MentionRow.record == record, MentionRow.agent.in_(contexts))
        ):
            return "partly"
        return "no" if is_known else "unknown"

    listed = (
        Rule(record=one.record, kind=one.kind, files=tuple(paths), heard=heard(one))
        for one, paths in found.values()
    )
    return tuple(
        sorted(listed, key=lambda rule: ("no", "later", "partly", "unknown", "yes").index(rule.heard))
    )

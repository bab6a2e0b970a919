"""An agent's change to what a person wrote or approved waits here until a person has ruled on it."""

from collections.abc import Sequence
from typing import Any, Literal

from waypost.db import journal, rows
from waypost.db.call import Call, reading
from waypost.db.tables import RECORD_TABLES, DecisionRow, DocumentRow, KnowledgeRow, ProposalRow
from waypost.records import Proposal

_STATUSES: dict[str, Literal["proposed", "approved"]] = {"proposed": "proposed", "approved": "approved"}


def is_needed(call: Call, row: KnowledgeRow) -> bool:
    """Whether the caller can only propose a change to this record."""
    if not call.caller.is_agent or row.withdrawn:
        return False
    if row.reviewed or not isinstance(row, DocumentRow):
        return row.reviewed
    # An agent may edit a person's document, which makes it unreviewed, but not the agent's to remove.
    with call.store.reading():
        return any(
            one.fields.get("reviewed") is True for one in journal.events_of(call.store, row.kind, row.id)
        )


def propose(call: Call, target: KnowledgeRow, **wanted: Any) -> Proposal:
    """Propose a change, or with no `text` a withdrawal. Proposing the same again adds nothing."""
    same = ProposalRow.select().where(
        *(ProposalRow.status == "proposed", ProposalRow.target == target.id),
        *(ProposalRow.text == wanted.get("text", ""), ProposalRow.why == wanted.get("why", "")),
    )
    for earlier in call.store.rows(same):
        if (earlier.when, earlier.only_when) != (wanted.get("when"), wanted.get("only_when", False)):
            continue
        if all(list(getattr(earlier, key)) == list(wanted.get(key, ())) for key in ("paths", "rejected")):
            return _record(call, earlier)
    if wanted.get("when") == "":
        wanted["clears_when"] = True  # a new record's empty fields are not stored
    return proposal(
        call, call.add(ProposalRow, "propose", {"target_kind": target.kind, "target": target.id, **wanted})
    )


def propose_when(call: Call, target: KnowledgeRow, when: str) -> Proposal:
    """Propose a `when` line alone. It repeats the text, since 0.1.0 reads none as a withdrawal."""
    return propose(call, target, **_as_it_stands(target) | {"when": when, "only_when": True})


def _as_it_stands(target: KnowledgeRow) -> dict[str, Any]:
    said: dict[str, Any] = {"text": target.headline(), "paths": target.paths}
    if isinstance(target, DecisionRow):
        said |= {"why": target.why, "rejected": [": ".join(filter(None, pair)) for pair in target.rejected]}
    return said


@reading
def proposal(call: Call, proposal_id: str) -> Proposal:
    """One proposal, by its id."""
    return _record(call, rows.require(call, ProposalRow, proposal_id))


def target_of(call: Call, row: ProposalRow) -> KnowledgeRow | None:
    """The record that a proposal would change."""
    table = RECORD_TABLES.get(row.target_kind)
    return call.store.get(table, row.target) if table and issubclass(table, KnowledgeRow) else None


def records(call: Call, found: Sequence[ProposalRow]) -> list[Proposal]:
    """The public records of these rows, each with its target's text before and after."""
    return [_record(call, row) for row in found]


def _record(call: Call, row: ProposalRow) -> Proposal:
    target = target_of(call, row)
    stands = _as_it_stands(target) if target else {}
    wanted: dict[str, Any] = stands if row.only_when else {"text": row.text, "paths": row.paths}
    is_rewording = isinstance(target, DecisionRow) and bool(row.text)
    if is_rewording and not row.only_when:
        wanted |= {"why": row.why, "rejected": row.rejected}
    when = getattr(target, "when", "")
    before = _worded(**stands, when=when)
    after = _worded(**wanted, when=when if row.when is None else row.when)
    why = "" if is_rewording else row.why
    return rows.as_record(
        Proposal,
        row,
        status=_STATUSES.get(row.status, "rejected"),
        before=before,
        after=after if row.text else "",
        why=why,
    )


def _worded(
    text: str = "", why: str = "", rejected: Sequence[str] = (), paths: Sequence[str] = (), when: str = ""
) -> str:
    """One side of a proposal as text, in a form that can be compared line by line."""
    listed = [f"Rejected: {one}" for one in rejected] + [f"Path: {one}" for one in paths]
    return "\n".join(filter(None, (text, why and f"Why: {why}", *listed, when and f"When: {when}")))

"""Tending knowledge: listing what is amiss, dismissing a finding, and merging two records into one."""

from collections.abc import Sequence
from typing import Any

from waypost import limits
from waypost.db.call import Call, reading, writing
from waypost.db.events import element_changes
from waypost.db.tables import DecisionRow, InvariantRow, KnowledgeRow
from waypost.errors import BadInput, Refused
from waypost.hints import Hint
from waypost.knowledge import decisions, findings, likeness, proposals
from waypost.records import Page, Stored
from waypost.results import Finding, InboxItem, Verdict
from waypost.views import kinds, listing


def listed(call: Call, filter: listing.Filter = "", limit: int = 0) -> Page[InboxItem]:
    """The records that need tending, the most pressing first."""
    survey(call)
    return listing.page(call, "tending", filter, limit)


def survey(call: Call, *, thorough: bool = True) -> None:
    """Bring the findings up to date. It may run git."""
    from waypost.knowledge import survey

    survey.refresh(call, thorough=thorough)


@reading
def findings_on(call: Call, record: str, kind: str | None = None) -> tuple[Finding, ...]:
    """The open findings on a record, the most pressing first."""
    return findings.described(call, _in_force(call, record, kind))


@writing
def dismiss(call: Call, records: Sequence[str], *, kind: str | None = None) -> tuple[Stored, ...]:
    """End the open findings on these records for good, in every clone: on all of them or none."""
    if call.caller.is_agent:
        raise Refused("Only a person can dismiss a finding.")
    named = (_in_force(call, record, kind) for record in limits.filled(records, "id"))
    found = {row.id: (row, findings.on(call, row.id)) for row in named}
    for row, own in found.values():
        if not own:
            raise Refused(f"{row.id} has no finding to dismiss.", Hint("list them", "stale", tend=True))
        dismissed = element_changes("dismissed", (), [one.key for one in own])
        call.emit(type(row), row.id, "seen", dismissed)
    return tuple(kinds.reread(call, row) for row, _ in found.values())


@writing
def merge(call: Call, record: str, into: str, *, reason: str = "", kind: str | None = None) -> Verdict:
    """End a record, and give its paths, rejected options and `when` to the one that is kept."""
    ended, kept = _in_force(call, record, kind), _in_force(call, into, None)
    reason = limits.text(reason, "reason")
    _require_mergeable(ended, kept)
    gained = _paths(ended, kept) | _rejected(ended, kept) | _when(call, ended, kept)
    for row in (ended, *[kept] * bool(gained)):
        if proposals.is_needed(call, row):
            raise Refused(
                f"A person wrote or approved {row.id}, so only a person can merge it.",
                Hint(f"withdraw {ended.id}, or propose to", "reject", ended.id, reason="WHY"),
            )
    call.allows_secrets = not reason or call.allows_secrets  # it only moves what is stored
    ending = {"withdrawn": True, "merged_into": kept.id, "reason": f"Merged into {kept.id}. {reason}".strip()}
    call.emit(type(ended), ended.id, "merge", ending)
    # Or the decisions that it replaced would stand again.
    last = ended.id
    while isinstance(ended, DecisionRow) and (earlier := decisions.standing_again(call, last)):
        call.emit(DecisionRow, last := earlier.id, "merge-earlier", ending)
    if gained := gained | ({"reviewed": True} if ended.reviewed and not kept.reviewed else {}):
        call.emit(type(kept), kept.id, "absorb", gained)
    return Verdict(record=kinds.reread(call, kept), kind=kept.kind, outcome="merged")


def _in_force(call: Call, record: str, kind: str | None) -> KnowledgeRow:
    row = kinds.require(call, record, kind)
    if not isinstance(row, findings.TABLES):
        raise BadInput(f"{row.id} is a {row.kind}. Give a decision, an invariant or a memory.")
    if row.withdrawn or (isinstance(row, DecisionRow) and decisions.successors(call, [row.id])):
        raise Refused(f"{row.id} is no longer in force.", Hint("see why", "history", row.id))
    return row


def _require_mergeable(ended: KnowledgeRow, kept: KnowledgeRow) -> None:
    if (ended.kind, ended.id) == (kept.kind, kept.id):
        raise BadInput(f"{kept.id} cannot be merged into itself. Name the other record.")
    if isinstance(ended, InvariantRow) and not isinstance(kept, InvariantRow):
        raise Refused(f"{ended.id} binds every change, and a {kept.kind} does not. Keep the invariant.")
    if isinstance(ended, DecisionRow) and ended.rejected and not isinstance(kept, DecisionRow):
        raise Refused(f"{ended.id} has rejected options, which only a decision can hold. Keep the decision.")


def _paths(ended: KnowledgeRow, kept: KnowledgeRow) -> dict[str, Any]:
    if isinstance(kept, InvariantRow) and not kept.paths:
        return {}  # it covers every file, and paths would narrow it
    return element_changes("paths", kept.paths, limits.lines({}.fromkeys(kept.paths + ended.paths), "path"))


def _rejected(ended: KnowledgeRow, kept: KnowledgeRow) -> dict[str, Any]:
    if not (isinstance(ended, DecisionRow) and isinstance(kept, DecisionRow)):
        return {}
    # A decision must not come to reject its own choice.
    chosen = likeness.option_taken_up(likeness.words_of(kept.choice), ended)
    known = {option.casefold() for option, _ in kept.rejected}
    new = [pair for pair in ended.rejected if pair[0].casefold() not in known and tuple(pair) != chosen]
    limits.lines((option for option, _ in kept.rejected + new), "alternative", limit=limits.TEXT)
    return {"rejected": kept.rejected + new} if new else {}


def _when(call: Call, ended: KnowledgeRow, kept: KnowledgeRow) -> dict[str, Any]:
    own, other = getattr(kept, "when", None), getattr(ended, "when", "")
    if own is None or other.casefold() in own.casefold():
        return {}
    both = "; ".join(filter(None, (own, other)))
    if len(both) > limits.WHEN:
        call.warn(
            f"The two `when` lines have over {limits.WHEN} characters, so the end of the second is cut."
        )
        both = max(both[: limits.WHEN + 1].rpartition(" ")[0].rstrip(";"), own, key=len)
    return {"when": both}

"""Recording, changing and confirming decisions, invariants and memories."""

from collections.abc import Sequence
from typing import Any, cast

from waypost import limits
from waypost.db import rows
from waypost.db.call import Call, require_version, writing, writing_with_checkout
from waypost.db.events import derived_id, element_changes
from waypost.db.paths import from_top
from waypost.db.tables import DecisionRow, InvariantRow, KnowledgeRow, MemoryRow
from waypost.errors import BadInput, Outdated, Refused
from waypost.hints import Hint
from waypost.knowledge import decisions, invariants, likeness, memories, proposals, staleness, standing
from waypost.knowledge.decisions import decision as decision
from waypost.records import Decision, Invariant, Memory, Proposal, Stored
from waypost.util import credentials
from waypost.work import lookup, losses, own_task


@writing_with_checkout
def decide(
    call: Call,
    choice: str,
    *,
    why: str,
    rejected: Sequence[str] = (),
    task: str | None = None,
    supersedes: str | None = None,
    paths: Sequence[str] | None = None,
    when: str | None = None,
    on_claim: bool = True,
) -> Decision | Proposal:
    """Record a decision. Each of `rejected` reads `OPTION: why not`.

    The task, the paths and `when` default to those of the decision that it supersedes. With `on_claim`, an
    agent's new decision is for its only claim. A person's is for the whole project.
    """
    when = None if when is None else limits.when(when)
    if on_claim and supersedes is None and call.caller.is_agent:
        task = own_task.find(call, task)
    fields: dict[str, Any] = {
        "choice": limits.line(choice, "choice"),
        "why": limits.text(why, "reason", required=True),
        "rejected": [_alternative(text) for text in limits.lines(rejected, "alternative", limit=limits.TEXT)],
        "task": None if task is None else lookup.require(call, task).id,
        "reviewed": not call.caller.is_agent,
    }
    kept: Sequence[str] = ()
    if supersedes is not None:
        old = _supersedable(call, supersedes)
        fields |= {"supersedes": old.id, "task": fields["task"] or old.task}
        kept, when = old.paths, old.when if when is None else when
    paths = from_top(call, kept if paths is None else paths, kept)
    warned = likeness.warn(call, "decision", fields["choice"], replacing=fields.get("supersedes"))
    if (row := call.store.get(DecisionRow, fields.get("supersedes"))) and proposals.is_needed(call, row):
        wanted = {"text": fields["choice"], "why": fields["why"], "task": fields["task"], "paths": paths}
        rejected = [": ".join(filter(None, one)) for one in fields["rejected"]]
        return proposals.propose(call, row, **wanted, **_changed_when(row, when), rejected=rejected)
    fields |= _changed_when(None, when) | likeness.as_fields(warned)
    fields |= element_changes("paths", (), paths) | staleness.anchor_here(call)
    if row:
        offer_rework(call, row.id)
    return decision(call, call.add(DecisionRow, "decide", fields))


@writing
def set_when(
    call: Call, record: str, when: str, *, kind: str | None = None, if_version: int | None = None
) -> Decision | Memory | Invariant | Proposal:
    """Say which future work should be shown a record. Its text, review and staleness stay as they are."""
    from waypost.views import kinds

    when, row = limits.when(when), kinds.require(call, record, kind)
    if not isinstance(row, DecisionRow | MemoryRow | InvariantRow):
        raise BadInput(f"{row.id} is a {row.kind}. Only decisions, memories and invariants take `when`.")
    require_version(row, if_version)
    if row.withdrawn:
        raise Refused(f"{row.id} was withdrawn, so no work is shown it.")
    if later := decisions.successors(call, [row.id]):
        raise Outdated(f"{row.id} was superseded by {later[-1].id}. Change that one instead.")
    if when != row.when:
        # The line decides who hears of the record, so an agent could bury a person's with it.
        if proposals.is_needed(call, row):
            return proposals.propose_when(call, row, when)
        call.emit(type(row), row.id, "annotate", {"when": when})
    return cast(Decision | Memory | Invariant, kinds.reread(call, row))


def offer_rework(call: Call, overruled: str) -> None:
    """Once the write is done, warn of the work that was done under the decision that it overrules."""
    from waypost.views import rework

    call.after_commit(lambda: rework.warn(call, overruled))


def _changed_when(row: DecisionRow | MemoryRow | None, when: str | None) -> dict[str, Any]:
    return {} if when in (None, row.when if row else "") else {"when": when}


def _supersedable(call: Call, decision_id: str) -> Decision:
    old = decision(call, decision_id)
    if old.superseded_by:
        raise Outdated(
            f"{old.id} was already superseded by {old.superseded_by[-1]}. Supersede that one instead."
        )
    if old.status == "withdrawn":
        raise Refused(f"{old.id} was withdrawn. Record a new decision without superseding it.")
    return old


def _alternative(text: str) -> list[str]:
    # A colon and a space, so that `std::map` and URLs stay whole.
    option, _, why = text.partition(": ")
    return [option.strip(), why.strip()]


@writing_with_checkout
def add_invariant(call: Call, text: str, *, paths: Sequence[str] = (), when: str = "") -> Invariant:
    """Add a rule that every change must keep. Adding one that already stands returns it."""
    text = limits.text(text, "invariant", required=True)
    if same := call.store.first(standing.rows(InvariantRow).where(InvariantRow.text == text)):
        return invariants.invariant(call, same.id)
    fields = {"text": text, "reviewed": not call.caller.is_agent} | _changed_when(None, limits.when(when))
    fields |= element_changes("paths", (), from_top(call, paths)) | staleness.anchor_here(call)
    return invariants.invariant(call, call.add(InvariantRow, "add", fields))


@writing_with_checkout
def edit_invariant(
    call: Call,
    invariant_id: str,
    text: str,
    *,
    paths: Sequence[str] | None = None,
    if_version: int | None = None,
) -> Invariant | Proposal:
    """Reword an invariant or change its paths."""
    text = limits.text(text, "invariant", required=True)
    row = _standing_invariant(call, invariant_id)
    require_version(row, if_version)
    paths = row.paths if paths is None else from_top(call, paths, row.paths)
    changed_paths = element_changes("paths", row.paths, paths)
    if text != row.text or changed_paths:
        if proposals.is_needed(call, row):
            return proposals.propose(call, row, text=text, paths=list(paths))
        if if_version is None:  # or else the caller had the old ones before it
            losses.of_list(call, "paths", row.paths, paths)
        fields = {"text": text, "reviewed": not call.caller.is_agent, "seen": False}
        call.emit(InvariantRow, row.id, "edit", fields | changed_paths | staleness.anchor_here(call))
    return invariants.invariant(call, row.id)


@writing
def retire_invariant(call: Call, invariant_id: str, *, reason: str = "") -> Invariant | Proposal:
    """Stop an invariant from binding. It stays in history."""
    row, reason = _standing_invariant(call, invariant_id), limits.text(reason, "reason")
    if proposals.is_needed(call, row):
        return proposals.propose(call, row, why=reason)
    call.emit(InvariantRow, row.id, "retire", {"withdrawn": True, "reason": reason})
    return invariants.invariant(call, row.id)


def _standing_invariant(call: Call, invariant_id: str) -> InvariantRow:
    row = rows.require(call, InvariantRow, invariant_id)
    if row.withdrawn:
        raise Refused(f"{row.id} is retired.", Hint("add it anew", "invariant add", "TEXT"))
    return row


@writing_with_checkout
def remember(
    call: Call,
    text: str,
    *,
    key: str | None = None,
    paths: Sequence[str] | None = None,
    when: str | None = None,
    if_version: int | None = None,
) -> Memory | Proposal:
    """Keep a fact. A given key is overwritten, a made-up one never is, and a repeat changes nothing."""
    text = limits.text(text, "memory", required=True)
    key = _free_key(call, text) if key is None else limits.name(key, "key")
    row = call.store.get(MemoryRow, key)
    if row:
        require_version(row, if_version)
    is_new = row is None or row.withdrawn
    changed_when = _changed_when(row, limits.when(when) if when is not None else "" if is_new else None)
    kept = row.paths if row else ()
    wanted_paths = from_top(call, paths, kept) if paths is not None else [] if is_new else None
    changed_paths = {} if wanted_paths is None else element_changes("paths", kept, wanted_paths)
    if is_new or changed_paths or (row and (row.text != text or row.rival_texts)):
        if row and proposals.is_needed(call, row):
            paths = row.paths if wanted_paths is None else wanted_paths
            return proposals.propose(call, row, text=text, paths=paths, **changed_when)
        is_reworded = is_new or (row and row.text != text)
        warned = likeness.warn(call, "memory", text, replacing=key) if is_reworded else {}
        if row and not is_new and if_version is None:
            losses.of_list(call, "paths", kept, kept if wanted_paths is None else wanted_paths)
            if row.updated_by != call.caller.name:
                losses.of_text(call, f"text by {row.updated_by}", row.text, text)
        fields = {"text": text, "withdrawn": False, "reviewed": not call.caller.is_agent}
        fields |= changed_paths | changed_when | likeness.as_fields(warned, row) | staleness.anchor_here(call)
        call.emit(MemoryRow, key, "remember" if is_new else "edit", fields)
    elif changed_when and isinstance(made := set_when(call, key, **changed_when, kind="memory"), Proposal):
        return made
    return memories.recall(call, key)


def recall(call: Call, key: str) -> Memory:
    """The memory with this exact key."""
    staleness.refresh(call)
    return memories.recall(call, key)


@writing
def forget(call: Call, key: str, *, reason: str = "") -> Memory | Proposal:
    """Drop a memory. It stays in history."""
    row, reason = memories.require(call, key), limits.text(reason, "reason")
    if proposals.is_needed(call, row):
        return proposals.propose(call, row, why=reason)
    call.emit(MemoryRow, row.id, "forget", {"withdrawn": True, "reason": reason})
    return memories.records(call, [row])[0]


@writing_with_checkout
def promote(call: Call, key: str, *, paths: Sequence[str] = ()) -> Invariant:
    """The memory becomes an invariant and is forgotten. It keeps its `when` and, by default, paths."""
    row = memories.require(call, key)
    rule = add_invariant(call, row.text, paths=paths or row.paths, when=row.when)
    if isinstance(forget(call, key, reason=f"It became the invariant {rule.id}."), Proposal):
        call.warn(f"A person wrote the memory {row.id}, so it stays until one agrees to drop it.")
    return rule


def _free_key(call: Call, text: str) -> str:
    # The suffix comes from the text, so that repeating a text finds the key that it got before.
    base = memories.slug(credentials.mask(text))  # a key can never be redacted
    key, attempt = base, 0
    while (row := call.store.get(MemoryRow, key)) and row.text != text:
        key, attempt = f"{base}-{derived_id(text, attempt, length=4)}", attempt + 1
    return key


@writing_with_checkout
def confirm(call: Call, records: Sequence[str], *, kind: str | None = None) -> tuple[Stored, ...]:
    """Say that these records are still true at the caller's commit: all of them or none."""
    from waypost.views import kinds

    found = [kinds.require(call, record, kind) for record in dict.fromkeys(limits.filled(records, "id"))]
    for row in found:
        if not isinstance(row, KnowledgeRow):
            raise BadInput(
                f"{row.id} is a {row.kind}. Only decisions, invariants, memories and documents go stale."
            )
        if row.withdrawn:
            raise Refused(f"{row.id} was withdrawn, so there is nothing to confirm.")
        call.emit(type(row), row.id, "confirm", staleness.anchor_here(call))
    return tuple(kinds.reread(call, row) for row in found)

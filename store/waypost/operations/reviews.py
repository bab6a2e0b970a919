"""Approving submitted work, sending it back, or passing it to another agent."""

from collections.abc import Collection
from typing import Any

from waypost import limits, results
from waypost.db.call import Call, writing
from waypost.db.events import random_id
from waypost.db.tables import CheckpointRow, TaskRow
from waypost.errors import Refused
from waypost.hints import Hint
from waypost.operations import handoffs, messages, status
from waypost.records import Checkpoint, Task
from waypost.util.text import counted
from waypost.work import agents, comments, cycles, lookup, ownership, task_records, teammates, unmerged


@writing
def approve(
    call: Call, task_id: str, *, reason: str = "", known: Collection[results.Concern] = ()
) -> results.Closing:
    """Close submitted work, at the commit that was submitted. It warns of concerns that are not `known`."""
    row = lookup.require(call, task_id)
    if row.status != "review":
        raise Refused(
            f"{row.id} is {lookup.status_in_words(row, call.now)}, not in review.",
            Hint("see what is", "inbox"),
        )
    _require_other_eyes(call, row, "approve")
    unmet = ownership.unmet_criteria(row)
    closing = status.finish(call, [row], "approve", limits.text(reason, "reason"))
    call.after_commit(lambda: _warn_of_concerns(call, row.id, known, f"{unmet}."))
    return closing


def _warn_of_concerns(call: Call, task: str, known: Collection[results.Concern], unmet: str) -> None:
    """`unmet` is the warning that closing has given of the criteria."""
    from waypost.views import concerns

    news = [one for one in concerns.about(call, task) if one not in known]
    if not any(one.type == "criterion" for one in news):
        call.warnings[:] = [warning for warning in call.warnings if warning != unmet]
    for one in news:
        if one.type != "criterion":
            call.warn(f"{task}: {one.text.rstrip('.')}.")
    if news:
        # Said once, at the end, since one undo takes back all that were approved together.
        way_back = call.worded("The approval went ahead despite this.", Hint("take it back", "undo"))
        call.warnings[:] = [*(warning for warning in call.warnings if warning != way_back), way_back]


@writing
def send_back(call: Call, task_id: str, *, reason: str = "") -> Task:
    """Return submitted, handed-off or unmerged work to the agent that did it, in the same worktree.

    The caller's draft comments go with it. Open comments are reason enough.
    """
    row = lookup.require(call, task_id)
    submitted = returnable(call, row)
    _require_other_eyes(call, row, "send back")
    comments.deliver_drafts(call, row.id, unasked=False)
    reason = limits.text(reason if reason.strip() else _comments_step(call, row), "reason", required=True)
    left = task_records.latest_handover(call, row.id)
    holder, store = submitted["handed_off_by"], submitted.get("store")
    is_here = agents.is_known(call, holder) and (not call.grants or store in (None, call.grants.store_id))
    where = _facts(left)
    ownership.set_state(
        call,
        row,
        "send-back",
        "in_progress",
        **{key: where.get(key) for key in ("worktree", "branch", "commit")},
        holder=holder,
        claim=random_id(10),
        since=call.now,
        machine=submitted.get("machine") or (call.machine if is_here else None),
        store=store,
    )
    agents.lease(call, row.id)
    if row.status == "closed":
        cycles.record_cycles(call, [row.id])
    _mark_seen(call, left)
    handoffs.save(call, "rejection", row, where | {"next": reason, "to": holder})
    messages.wake_afterwards(call)
    return lookup.task(call, row.id)


def reassign(call: Call, task_id: str, *, to: str, reason: str = "") -> Task:
    """Reserve the task for another agent, with what the last one left. A claim on it ends."""
    to, reason = limits.name(to), limits.text(reason, "reason")
    with call.store.reading():
        row = lookup.require(call, task_id)
    facts = handoffs.work_facts(call, row.id) if row.claim else {}
    with call.writing():
        return _reassign(call, row.id, to, reason, facts)


def _reassign(call: Call, task_id: str, to: str, reason: str, facts: dict[str, Any]) -> Task:
    row = lookup.require(call, task_id)
    ownership.require_unfinished(row)
    if row.status != "review":
        ownership.require_authority(call, row)
    _require_other_eyes(call, row, "reassign")
    if not (agents.is_known(call, to) or any(row.name == to for row in teammates.rows(call))):
        call.warn(
            f"No agent named {to} has called here; the task is reserved for it all the same.",
            Hint("see the names", "agents"),
        )
    comments.deliver_drafts(call, row.id)
    left = task_records.standing_checkpoint(call, row.id)
    ownership.set_state(
        call,
        row,
        "reassign",
        **ownership.unclaimed(row),
        **handoffs.reservation(call, to),
        handed_off_by=row.holder or row.handed_off_by or call.caller.name,
    )
    _mark_seen(call, task_records.latest_handover(call, row.id))
    step = reason or _comments_step(call, row) or (left and left.next) or "Carry the work on."
    facts = _facts(left) | ({"dirty_unknown": None} | facts if facts.get("worktree") else {})
    handoffs.save(call, "handoff", row, facts | {"next": step, "to": to, "seen": not call.caller.is_agent})
    return lookup.task(call, row.id)


def _comments_step(call: Call, row: TaskRow) -> str:
    count = len(comments.open_on(call, row.id))
    return f"Deal with {counted(count, 'review comment')}, then submit again." if count else ""


def returnable(call: Call, row: TaskRow) -> dict[str, Any]:
    """Who left the work and on which machine. Work that cannot be sent back is refused."""
    if row.status in ("review", "open") and row.handed_off_by:
        return {"handed_off_by": row.handed_off_by, "machine": row.machine, "store": row.store}
    kept, submitted = unmerged.verdict_on(call, row), ownership.approved_submission(call, row)
    if kept and kept.state == "unmerged" and submitted.get("handed_off_by"):
        if call.caller.is_agent and submitted["handed_off_by"] == call.caller.name:
            raise Refused(f"You cannot send back your own work. {row.id} waits for the person to merge it.")
        return submitted
    state = f"is with {row.holder}" if row.holder else f"is {lookup.status_in_words(row, call.now)}"
    if kept and kept.state == "merged":
        state = f"is already in {kept.target}"
    raise Refused(
        f"{row.id} {state}. "
        "Only submitted, handed-off or unmerged work can be sent back; leave a note instead."
    )


def _require_other_eyes(call: Call, row: TaskRow, verb: str) -> None:
    if call.caller.is_agent and row.status == "review" and row.handed_off_by == call.caller.name:
        raise Refused(f"You cannot {verb} your own work. {row.id} waits for the person or another agent.")


def _facts(point: Checkpoint | None) -> dict[str, Any]:
    carried = ("done", "unsure", "worktree", "branch", "commit")
    return (
        {key: getattr(point, key) for key in carried}
        | {"dirty_files": list(point.dirty_files), "dirty_unknown": point.dirty_unknown or None}
        if point
        else {}
    )


def _mark_seen(call: Call, point: Checkpoint | None) -> None:
    row = call.store.get(CheckpointRow, point.id) if point and point.type == "handoff" else None
    if row and not row.seen and not call.caller.is_agent:
        call.emit(CheckpointRow, row.id, "seen", {"seen": True})

"""Who may change a task's state, and the one way that it is changed."""

from typing import Any

from waypost.db import journal, queries
from waypost.db.call import Call, HubNeeded
from waypost.db.events import Event
from waypost.db.merge import STATE, applicable
from waypost.db.tables import TaskRow
from waypost.errors import Refused
from waypost.hints import Hint
from waypost.util.text import one_line, status_words
from waypost.work import agents, commits

CLAIM_KEYS = ("holder", "claim", "since", "worktree", "branch", "commit", "machine", "store")
_HANDOFF_KEYS = ("handed_off_by", "reserved_for", "reserved_until")
_NAMED_CRITERIA = 3


class ClaimLost(Refused):
    """The caller held the task, and no longer does."""

    def __init__(self, message: str, task: str) -> None:
        super().__init__(message)
        self.task = task


def set_state(call: Call, row: TaskRow, action: str, /, status: str, **details: Any) -> None:
    """Replace the whole state: what is not in `details` is cleared."""
    state: dict[str, Any] = {"status": status} | {
        key: value for key, value in details.items() if value not in (None, "")
    }
    if row.claim != state.get("claim") and (made := commits.under_claim(call, row)):
        state[commits.MADE] = made
    if row.fence:  # even outside the team, or a state that this one outdates could win over it
        state["fence"] = row.fence
    call.emit(TaskRow, row.id, action, {STATE: state})
    if row.claim is not None and row.claim != state.get("claim"):
        agents.end_lease(call, row.id)


def states_of(call: Call, task: str) -> list[tuple[Event, dict[str, Any]]]:
    """Each state that the task has been in, with the event that set it. Oldest first."""
    events = applicable(call.store.once(journal.events_of, TaskRow.kind, task))
    return [(event, state) for event in events if isinstance(state := event.fields.get(STATE), dict)]


def approved_submission(call: Call, row: TaskRow) -> dict[str, Any]:
    """The state that the task was submitted in, if an approval closed it. Otherwise it is empty."""
    submitted: dict[str, Any] = {}
    for event, state in states_of(call, row.id) if row.status == "closed" else ():
        if state.get("status") == "review":
            submitted = state
        elif (event.action, state.get("since"), state.get("commit")) == ("approve", row.since, row.commit):
            return submitted
    return {}


def kept(row: TaskRow) -> dict[str, Any]:
    """The details that last through a block: the claim, or else the handoff."""
    return {key: getattr(row, key) or None for key in (CLAIM_KEYS if row.claim else _HANDOFF_KEYS)}


def unclaimed(row: TaskRow) -> dict[str, Any]:
    """The state once the claim is gone: open, unless the task is blocked or deferred."""
    if row.status in ("blocked", "deferred"):
        return {"status": row.status, "reason": row.reason, "until": row.until}
    return {"status": "open"}


def require_unfinished(row: TaskRow) -> None:
    """Refuse a closed task."""
    if row.status == "closed":
        raise Refused(f"{row.id} is closed.", Hint("open it again", "reopen", row.id))


def require_not_in_review(row: TaskRow) -> None:
    """Refuse a task that awaits review."""
    if row.status == "review":
        raise Refused(
            f"{row.id} awaits review.",
            Hint("accept it, as its reviewer", "approve", row.id),
            Hint("send it back", "reject", row.id, reason="TEXT"),
        )


def require_authority(call: Call, row: TaskRow) -> None:
    """Refuse a closed task and, to an agent, one that is in review or is not its to change."""
    if call.caller.is_agent and call.holds(row):
        _require_news_if_lapsed(call, row)
    elif call.caller.is_agent:
        if _has_claimed(call, row):
            fate = (
                f"{holder_of(call, row)} holds it now"
                if row.holder
                else f"it is {status_words(row.status)} now"
            )
            raise ClaimLost(f"Your claim on {row.id} has ended: {fate}. Stop work on it.", row.id)
        require_not_in_review(row)
        if row.holder:
            raise Refused(
                f"{row.id} is claimed by {holder_of(call, row)}.",
                Hint("tell its holder something", "note", row.id, "TEXT"),
                Hint("take it", "claim", row.id, take=True),
            )
    require_unfinished(row)


def holder_of(call: Call, row: TaskRow) -> str:
    """The holder's name, with its machine if it works in another store."""
    return f"{row.holder}" if call.is_here(row) else f"{row.holder} on {row.machine or 'another machine'}"


def _has_claimed(call: Call, row: TaskRow) -> bool:
    """Whether the caller held the task when it last changed its state."""
    if not call.grants:
        return call.caller.name in row.claimants
    # The row's claimants are names, which another store's agent may share.
    own = [
        state
        for event, state in states_of(call, row.id)
        if (event.actor, event.origin) == (call.caller.name, call.machine)
    ]
    return bool(own) and own[-1].get("holder") == call.caller.name


def _require_news_if_lapsed(call: Call, row: TaskRow) -> None:
    """Catch up first if the lease has run out at the hub, since another may have taken the task."""
    if call.grants and not call.grants.is_caught_up:
        lease = call.store.first(queries.lease_on(row.id, row.claim))
        if lease and (lease.hub_until or 0) <= call.now:
            raise HubNeeded


def require_not_submitter(call: Call, row: TaskRow) -> None:
    """Refuse to let an agent close what it submitted, even once that was sent back or taken back."""
    if call.caller.is_agent and call.caller.name in row.submitters:
        raise Refused(
            f"You submitted {row.id} for review, so someone else closes it.",
            Hint("submit it again", "submit", row.id, done="TEXT"),
        )


def unmet_criteria(row: TaskRow) -> str:
    """A sentence that names the task's unmet criteria; empty when all are met."""
    left = [
        f"{number}. {one_line(text, 80)}"
        for number, text in enumerate(row.acceptance, 1)
        if text not in row.met
    ]
    more = f"; and {len(left) - _NAMED_CRITERIA} more" if len(left) > _NAMED_CRITERIA else ""
    return f"{row.id} has unmet criteria: {'; '.join(left[:_NAMED_CRITERIA])}{more}" if left else ""


def require_met(row: TaskRow) -> None:
    """Refuse a task with unmet criteria."""
    if said := unmet_criteria(row):
        raise Refused(
            f"{said.rstrip('.')}.",
            Hint("tick one", "check", row.id, "N"),
            Hint("close it anyway", force=True),
        )

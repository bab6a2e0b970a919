"""All that a reviewer needs of one piece of work, apart from git's side of it."""

from typing import Any

from waypost.db.call import Call, reading
from waypost.db.tables import DecisionRow
from waypost.knowledge import decisions
from waypost.results import Review
from waypost.work import checkpoints, discussion, lookup, ownership, relations, verifications


@reading
def review(call: Call, task_id: str) -> Review:
    """A task with its last handover, decisions, questions and evidence, and where its work is."""
    task = lookup.task(call, task_id)
    point = checkpoints.current(call, task.id) if task.claim else checkpoints.latest_handover(call, task.id)
    where = task.claim or point
    branch = (where.branch if where else None) or task.branch
    claims = _claims(call, task.id)
    began = next((claim for claim in claims if claim.get("branch") == branch), claims[-1] if claims else {})
    found = call.store.rows(decisions.standing_rows().where(DecisionRow.task == task.id))
    if claims and point:
        # Agents often leave out --task.
        during = (DecisionRow.born >= int(claims[0].get("since") or 0) * 1000) & (
            DecisionRow.born <= point.version
        )
        loose = (DecisionRow.task.is_null(), DecisionRow.author == point.author)
        found += call.store.rows(decisions.standing_rows().where(during, *loose))
    found.sort(key=lambda row: row.born)
    return Review(
        record=task,
        handover=point,
        attempts=tuple(one for one in checkpoints.attempts(call, task.id) if not point or one.id != point.id),
        decisions=tuple(decisions.records(call, found)),
        discovered=tuple(link for link in relations.around(call, task) if link.relation == "discovered"),
        questions=discussion.questions_on(call, task.id),
        verifications=verifications.on(call, task.id),
        worktree=where.worktree if where else None,
        branch=branch,
        base=began.get("commit") if isinstance(began.get("commit"), str) else None,
        commit=None if task.claim else task.commit or (point.commit if point else None),
    )


def _claims(call: Call, task: str) -> list[dict[str, Any]]:
    """The states in which the task was claimed, oldest first. Sending work back does not begin it anew."""
    return [
        state
        for event, state in ownership.states_of(call, task)
        if event.action in ("claim", "take") and state.get("claim") and type(state.get("since")) is int
    ]

"""Reviewing a piece of work: its handover and evidence as the store has them, and stale knowledge."""

from typing import Any

from waypost.db import rows
from waypost.db.call import Call, reading
from waypost.db.tables import CheckpointRow, DecisionRow, KnowledgeRow
from waypost.knowledge import decisions, documents, staleness, standing
from waypost.records import Page
from waypost.results import Flagged, Review
from waypost.views import kinds
from waypost.work import comments, lookup, ownership, task_records, teammates


@reading
def review(call: Call, task_id: str, limit: int = 0) -> Review:
    """A task with its last handover, decisions, questions and evidence, and where its work is."""
    rows.require_range(limit)
    task = lookup.task(call, task_id)
    point = (
        task_records.checkpoint_on(call, task.id)
        if task.claim
        else task_records.latest_handover(call, task.id)
    )
    where = task.claim or point
    branch = (where.branch if where else None) or task.branch
    held = claims(call, task.id)
    began = next((claim for claim in held if claim.get("branch") == branch), held[-1] if held else {})
    found = call.store.rows(standing.rows(DecisionRow).where(DecisionRow.task == task.id))
    if held and point and (handed := call.store.get(CheckpointRow, point.id)):
        # Agents often leave out --task.
        during = DecisionRow.born.between(int(held[0].get("since") or 0) * 1000, handed.version)
        loose = (DecisionRow.task.is_null(), DecisionRow.author == point.author)
        found += call.store.rows(standing.rows(DecisionRow).where(during, *loose))
    found.sort(key=lambda row: row.born)
    attempts, more_attempts = task_records.latest_attempts(call, task.id, limit)
    questions, more_questions = task_records.latest_questions(call, task.id, limit)
    discovered = [link for link in task_records.links_around(call, task) if link.relation == "discovered"]
    to_read = documents.on(call, task.id)
    remarks, more_comments = comments.latest(call, task.id, limit)
    returns = CheckpointRow.select().where(CheckpointRow.task == task.id, CheckpointRow.type == "rejection")
    sent_back = call.store.rows(returns.order_by(CheckpointRow.born))
    done_on = task.claim.machine if task.claim else held[-1].get("machine") if held else None
    machine = teammates.elsewhere(call, done_on if isinstance(done_on, str) else None)
    return Review(
        comments=remarks,
        record=task,
        handover=point,
        attempts=tuple(one for one in attempts if not point or one.id != point.id),
        documents=to_read[: limit or None],
        decisions=tuple(decisions.records(call, found[-limit:])),
        discovered=tuple(discovered[-limit:]),
        questions=questions,
        left_out=rows.left_out(
            attempts=more_attempts,
            documents=limit and len(to_read) - limit,
            decisions=limit and len(found) - limit,
            discovered=limit and len(discovered) - limit,
            questions=more_questions,
            comments=more_comments,
        ),
        verifications=task_records.verifications_on(call, task.id),
        worktree=where.worktree if where and not machine else None,
        branch=branch,
        machine=machine,
        round=len(sent_back) + 1,
        sent_back=task_records.checkpoint_record(sent_back[-1]) if sent_back else None,
        base=began.get("commit") if isinstance(began.get("commit"), str) else None,
        commit=None if task.claim else task.commit or (point.commit if point else None),
    )


def claims(call: Call, task: str) -> list[dict[str, Any]]:
    """The states in which the task was claimed, oldest first. Sending work back does not begin it anew."""
    return [
        state
        for event, state in ownership.states_of(call, task)
        if event.action in ("claim", "take") and state.get("claim") and type(state.get("since")) is int
    ]


def stale(call: Call, limit: int = 0) -> Page[Flagged]:
    """The knowledge whose paths have changed on the trunk since it was written."""
    rows.require_range(limit)
    if problem := staleness.refresh(call, staleness.THOROUGH_SECONDS):
        call.warnings.append(problem)
    with call.store.reading():
        anchored = [*staleness.flagged(call)]
        found = [one for one in flagged(call, anchored) if one.record.stale]
    return Page(tuple(found[: limit or None]), len(found))


def flagged(call: Call, found: list[KnowledgeRow]) -> list[Flagged]:
    pairs = zip(found, kinds.records_of(call, found), strict=True)
    return [Flagged(record=record, kind=row.kind, headline=row.headline()) for row, record in pairs]

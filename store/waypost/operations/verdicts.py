"""Approving, rejecting and clearing. Each takes any record's id, and does what that means for its kind."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from peewee import fn

from waypost import limits, results
from waypost.db import redaction, rows
from waypost.db.call import Call, writing, writing_with_checkout
from waypost.db.local import AgentRow
from waypost.db.merge import DELETED
from waypost.db.record_row import RecordRow
from waypost.db.tables import (
    RECORD_TABLES,
    CheckpointRow,
    DecisionRow,
    InvariantRow,
    KnowledgeRow,
    MemoRow,
    MemoryRow,
    ProposalRow,
    QuestionRow,
    TaskRow,
)
from waypost.errors import BadInput, Refused
from waypost.hints import Hint
from waypost.knowledge import decisions, proposals
from waypost.operations import knowledge, messages, reviews, tending
from waypost.records import Decision, Proposal, Question, Stored
from waypost.results import Concern, Verdict
from waypost.util.text import one_line
from waypost.util.times import to_milliseconds
from waypost.views import attention, kinds, landing, listing
from waypost.work import comments, lookup, task_records


def concerns(call: Call, records: Sequence[str], *, kind: str | None = None) -> tuple[Concern, ...]:
    """What to put to the person before these records are approved. Only submitted work has any."""
    from waypost.views.concerns import about

    with call.store.reading():
        subjects = [_subject(call, record, kind) for record in records]
    work = dict.fromkeys(row.id for row in subjects if isinstance(row, TaskRow) and row.status == "review")
    return tuple(one for task in work for one in about(call, task))


def approve(
    call: Call, record: str, *, reason: str = "", kind: str | None = None, known: Collection[Concern] = ()
) -> Verdict:
    """Close submitted work, apply a proposal, endorse knowledge, or mark a handoff or a memo as read.

    Work's `concerns` are given as warnings, but for those that are `known`.
    """
    return _with_landings(call, [_approve(call, record, reason, kind, known)])[0]


def _with_landings(call: Call, given: Sequence[Verdict]) -> tuple[Verdict, ...]:
    """Add how approved work stands to the trunk. Git cannot be asked inside a caller's transaction."""
    if call.store.is_writing or not (work := [one.record.id for one in given if one.kind == "task"]):
        return tuple(given)
    found = landing.after_approval(call, work)
    return tuple(replace(one, landing=found.get(one.record.id)) for one in given)


@writing_with_checkout
def _approve(call: Call, record: str, reason: str, kind: str | None, known: Collection[Concern]) -> Verdict:
    row = _subject(call, record, kind)
    if isinstance(row, TaskRow):
        closing = reviews.approve(call, row.id, reason=reason, known=known)
        return Verdict(
            record=closing.closed[0], kind=row.kind, outcome="approved", unblocked=closing.unblocked
        )
    if call.caller.is_agent:
        raise Refused(f"Only a person can approve a {row.kind}. It is in their Inbox if it needs them.")
    if isinstance(row, ProposalRow):
        _apply(call, row)
    elif isinstance(row, KnowledgeRow):
        _require_standing(row)
        if not row.reviewed:
            call.emit(type(row), row.id, "endorse", {"reviewed": True})
    elif isinstance(row, CheckpointRow | MemoRow):
        call.emit(type(row), row.id, "seen", {"seen": True})
        if task := _work_in(row):
            comments.deliver_drafts(call, task)
        return _verdict(call, row, "read")
    else:
        is_question = isinstance(row, QuestionRow)
        hint = Hint("answer it", "answer", row.id, "TEXT") if is_question else Hint("see what can", "inbox")
        raise BadInput(f"A {row.kind} cannot be approved.", hint)
    return _verdict(call, row, "approved")


def reject(
    call: Call,
    record: str,
    *,
    reason: str = "",
    to: str | None = None,
    duplicate_of: str | None = None,
    kind: str | None = None,
) -> Verdict:
    """Send work back or `to` another agent, turn a proposal down, or withdraw any other record.

    Work that conflicts with the trunk needs no reason.
    """
    if to is None and duplicate_of is None and not call.store.is_writing:
        with call.store.reading():
            task = _work_in(_subject(call, record, kind))
        if task:
            landing.refresh(call)
            reason = reason if reason.strip() else _conflict(call, task)
    return _reject(call, record, reason, to, duplicate_of, kind)


def draft_rejection(call: Call, record: str, *, kind: str | None = None) -> tuple[str, str]:
    """The agent that work would go back to, and the reason to offer, which is empty unless it conflicts."""
    with call.store.reading():
        row = lookup.require(call, _work_in(_subject(call, record, kind)) or record)
        author = reviews.returnable(call, row)["handed_off_by"]
    return author, _conflict(call, row.id)


def _conflict(call: Call, task: str) -> str:
    return landing.conflict_reason(landing.landing(call, task, with_others=False))


@writing
def _reject(
    call: Call, record: str, reason: str, to: str | None, duplicate_of: str | None, kind: str | None
) -> Verdict:
    if duplicate_of is not None:
        if to is not None:
            raise BadInput("A duplicate is merged, and goes to no agent. Leave the agent out.")
        return tending.merge(call, record, duplicate_of, reason=reason, kind=kind)
    reason = limits.text(reason, "reason")
    row = _subject(call, record, kind)
    if task := _work_in(row):
        if to is not None:
            return Verdict(
                record=reviews.reassign(call, task, to=to, reason=reason), kind="task", outcome="reassigned"
            )
        return Verdict(record=reviews.send_back(call, task, reason=reason), kind="task", outcome="sent back")
    if to is not None:
        raise BadInput(
            f"Only work can go to another agent, and {row.id} is a {row.kind}. Leave the agent out."
        )
    if isinstance(row, KnowledgeRow):
        result = _withdraw(call, row, reason)
        if isinstance(result, Proposal):
            return Verdict(record=result, kind="proposal", outcome="proposed")
        return Verdict(record=result, kind=row.kind, outcome="withdrawn")
    if call.caller.is_agent and row.author != call.caller.name:
        raise Refused(f"{row.id} is {row.author}'s. Only its author or a person can withdraw it.")
    if isinstance(row, ProposalRow):
        _require_open(row)
        call.emit(ProposalRow, row.id, "reject", {"status": "rejected", "reason": reason})
        return _verdict(call, row, "rejected")
    if isinstance(row, QuestionRow | MemoRow):
        _require_standing(row)
        _emit_withdrawal(call, row, reason)
        return _verdict(call, row, "withdrawn")
    task_records.require_removable(call, row.kind)
    gone = kinds.record_of(call, row)
    _emit_withdrawal(call, row, reason, DELETED)
    return Verdict(record=gone, kind=row.kind, outcome="withdrawn")


@writing_with_checkout
def answer_and_decide(call: Call, question_id: str, text: str | None) -> tuple[Question, Decision | Proposal]:
    """Answer a question and record that as a decision, both or neither. With no text, use its answer."""
    asked = messages.question(call, question_id) if text is None else messages.answer(call, question_id, text)
    return asked, decide_by_answer(call, asked.id)


@writing_with_checkout
def decide_by_answer(call: Call, question_id: str) -> Decision | Proposal:
    """Record an answer as a decision. The options that were not chosen are its rejected alternatives."""
    asked = task_records.question(call, question_id)
    if asked.answer is None:
        raise Refused(f"{asked.id} has no answer yet.", Hint("give one", "answer", asked.id, "TEXT"))
    source = f"{asked.answered_by}'s answer to {asked.author}'s question {asked.id}."
    from_it = DecisionRow.select().where(~DecisionRow.withdrawn, fn.instr(DecisionRow.why, source) == 1)
    if made := call.store.first(from_it):
        raise Refused(
            f"That answer is already the decision {made.id}.",
            Hint("change it", "decide", "CHOICE", why="TEXT", supersedes=made.id),
        )
    is_whole = len(asked.answer) < 200 and len(asked.text) < 250
    return knowledge.decide(
        call,
        f"{one_line(asked.text, 250)} {one_line(asked.answer, 200)}",
        why=source + ("" if is_whole else f"\n\n{asked.answer[: limits.TEXT - limits.LINE]}"),
        rejected=[option for option in asked.options if option != asked.answer],
        task=asked.task,
        on_claim=False,
    )


def approve_all(
    call: Call, records: Sequence[str], *, reason: str = "", known: Collection[Concern] = ()
) -> tuple[Verdict, ...]:
    """Approve several records: all of them or none."""
    with call.writing(with_checkout=True):
        given = [approve(call, record, reason=reason, known=known) for record in dict.fromkeys(records)]
    return _with_landings(call, given)


def _subject(call: Call, record: str, kind: str | None) -> RecordRow:
    """A submission stands for its task."""
    row = kinds.require(call, record, kind)
    is_submission = isinstance(row, CheckpointRow) and row.type == "submission"
    return kinds.require(call, getattr(row, "task", None) or "", "task") if is_submission else row


def _work_in(row: RecordRow) -> str | None:
    """Rejecting a handoff rejects the work on its task."""
    if isinstance(row, CheckpointRow) and row.type == "handoff":
        return row.task
    return row.id if isinstance(row, TaskRow) else None


def _withdraw(call: Call, row: KnowledgeRow, reason: str) -> Stored:
    _require_standing(row)
    if isinstance(row, InvariantRow):
        return knowledge.retire_invariant(call, row.id, reason=reason)
    if isinstance(row, MemoryRow):
        return knowledge.forget(call, row.id, reason=reason)
    if proposals.is_needed(call, row):
        return proposals.propose(call, row, why=reason)
    if isinstance(row, DecisionRow) and not decisions.successors(call, [row.id]):
        knowledge.offer_rework(call, row.id)
    _emit_withdrawal(call, row, reason)
    decisions.warn_if_revived(call, row.id)
    return kinds.reread(call, row)


def _emit_withdrawal(call: Call, row: RecordRow, reason: str, flag: str = "withdrawn") -> None:
    call.emit(type(row), row.id, "withdraw", {flag: True, "reason": reason}, getattr(row, "task", None))


def _apply(call: Call, row: ProposalRow) -> None:
    _require_open(row)
    target = proposals.target_of(call, row)
    if target is None or target.withdrawn:
        raise Refused(
            f"{row.target} has been withdrawn since.", Hint("turn the proposal down", "reject", row.id)
        )
    if row.only_when:
        knowledge.set_when(call, target.id, row.when or "", kind=target.kind)
    elif not row.text:
        _withdraw(call, target, row.why)
    elif isinstance(target, DecisionRow):
        knowledge.decide(
            call,
            row.text,
            why=row.why,
            rejected=row.rejected,
            task=row.task,
            supersedes=target.id,
            paths=row.paths,
            when=row.when,
        )
    elif isinstance(target, InvariantRow):
        knowledge.edit_invariant(call, target.id, row.text, paths=row.paths, if_version=target.version)
    else:
        knowledge.remember(
            call, row.text, key=target.id, paths=row.paths, when=row.when, if_version=target.version
        )
    call.emit(ProposalRow, row.id, "approve", {"status": "approved"})


def _require_open(row: ProposalRow) -> None:
    if row.status != "proposed":
        raise Refused(f"{row.id} was already {row.status}.", Hint("see what is open", "inbox"))


def _require_standing(row: KnowledgeRow | QuestionRow | MemoRow) -> None:
    if row.withdrawn:
        raise Refused(f"{row.id} was already withdrawn.", Hint("see by whom", "history", row.id))


def _verdict(call: Call, row: RecordRow, outcome: str) -> Verdict:
    return Verdict(record=kinds.reread(call, row), kind=row.kind, outcome=outcome)


@writing
def clear(call: Call, records: Sequence[str] | None = None) -> tuple[results.InboxItem, ...]:
    """Clear these Inbox items, or every one that only informs, and return them. Clearing is not approving.

    Unmerged work and stuck agents are cleared only by name. An agent returns with its next trouble.
    """
    if call.caller.is_agent:
        raise Refused("The Inbox is the person's, and only they can clear it.")
    items = {item.id: item for item in listing.page(call, "inbox").items if can_clear(item)}
    chosen = (
        [item for item in items.values() if item.informational]
        if records is None
        else [_named(call, items, record) for record in dict.fromkeys(records)]
    )
    for item in chosen:
        claim = lookup.task(call, item.id).claim if item.kind == "lapsed" else None
        if item.doing:
            began = to_milliseconds(item.doing.since)
            call.store.run(AgentRow.update(cleared_trouble=began).where(AgentRow.name == item.author))
            call.store.mark_changed()
        elif item.kind == "redaction":
            redaction.dismiss(call.store, item.record_kind, item.id)
        elif item.kind == "unmerged":
            call.emit(TaskRow, item.id, "seen", {"seen_unmerged": lookup.require(call, item.id).since})
        elif claim and claim.expires_at:
            call.emit(TaskRow, item.id, "seen", {"seen_lapse": to_milliseconds(claim.expires_at)})
        else:
            call.emit(RECORD_TABLES[item.record_kind], item.id, "seen", {"seen": True})
    return tuple(chosen)


def can_clear(item: results.InboxItem) -> bool:
    """Whether the item can leave the Inbox without a ruling."""
    return item.informational or item.kind in ("unmerged", *attention.TROUBLES)


def _named(call: Call, items: dict[str, results.InboxItem], record: str) -> results.InboxItem:
    ids = rows.meant(call, RECORD_TABLES.values(), record)
    found = next((items[one] for one in ids if one in items), None)
    found = found or next((one for one in items.values() if one.doing and one.author == record), None)
    if found is None:
        raise Refused(
            f"{record[:60]} is not an Inbox item that only informs. Answer, approve or reject it instead."
        )
    return found

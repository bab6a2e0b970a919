"""One verdict on several records of any kinds, and which verdicts each of them can be given."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from waypost.db.call import Call, reading, writing_with_checkout
from waypost.db.record_row import RecordRow
from waypost.db.tables import (
    CheckpointRow,
    DecisionRow,
    KnowledgeRow,
    MemoRow,
    ProposalRow,
    QuestionRow,
    TaskRow,
)
from waypost.errors import Refused
from waypost.knowledge import decisions
from waypost.operations import knowledge, verdicts
from waypost.results import Concern
from waypost.util.text import one_line
from waypost.views import kinds, landing, listing

Ruling = Literal["approve", "withdraw", "confirm", "clear"]


class Subject(NamedTuple):
    """A record, with the rulings that would change it as it stands."""

    id: str
    kind: str
    title: str
    rulings: tuple[Ruling, ...]


@reading
def subjects(
    call: Call, records: Sequence[tuple[str, str]], *, in_inbox: bool = False
) -> tuple[Subject, ...]:
    """Of these ids, each with its kind, those that have not ended or, with `in_inbox`, left the Inbox."""
    items = {(one.id, one.record_kind): one for one in listing.page(call, "inbox").items} if in_inbox else {}
    found = []
    for record, kind in records:
        item, row = items.get((record, kind)), None if kind == "conflict" else kinds.find(call, record, kind)
        possible: list[Ruling] = [*_possible(call, row)] if row else []
        if item:
            if verdicts.can_clear(item):
                possible.append("clear")
            found.append(Subject(record, kind, item.title, tuple(possible)))
        elif row and not in_inbox and (possible or not isinstance(row, KnowledgeRow)):
            found.append(Subject(record, kind, row.headline(), tuple(possible)))
    return tuple(found)


def _possible(call: Call, row: RecordRow) -> Iterator[Ruling]:
    if getattr(row, "withdrawn", False):
        return
    match row:
        case DecisionRow() if decisions.successors(call, [row.id]):
            return
        case KnowledgeRow():
            yield "withdraw"
            if not row.reviewed:
                yield "approve"
            if row.paths:
                yield "confirm"
        case TaskRow() if row.status == "review":
            yield "approve"
        case ProposalRow() if row.status == "proposed":
            yield from ("approve", "withdraw")
        case MemoRow():
            yield from ("approve", "withdraw")
        case CheckpointRow() if row.type == "handoff":
            yield "approve"
        case QuestionRow() if row.pending:
            yield "withdraw"


@writing_with_checkout
def rule(
    call: Call, ruling: Ruling, chosen: Sequence[Subject], *, reason: str = "", known: Sequence[Concern] = ()
) -> bool:
    """Give them all this ruling, or none of them. Returns whether an undo would take it back.

    Clearing a stuck agent is not journalled, so an undo would take back something earlier.
    """
    if ruling == "clear":
        return not all(item.doing for item in verdicts.clear(call, [one.id for one in chosen]))
    if ruling == "approve" and any(one.kind == "task" for one in chosen):
        call.after_commit(lambda: landing.refresh(call))
    # Approving a proposal may end the record that it is about, so that record comes first.
    for one in sorted(chosen, key=lambda one: one.kind == "proposal"):
        try:
            if ruling == "approve":
                verdicts.approve(call, one.id, reason=reason, kind=one.kind, known=known)
            elif ruling == "withdraw":
                verdicts.reject(call, one.id, reason=reason, kind=one.kind)
            else:
                knowledge.confirm(call, [one.id], kind=one.kind)
        except Refused as error:
            title = one_line(one.title, 60)
            raise Refused(f"Nothing was changed. {title}: {error.cause}", *error.hints) from None
    return True

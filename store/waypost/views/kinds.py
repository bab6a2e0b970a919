"""The registry of the kinds of record: each one's table, builder, lists, details and Inbox items."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import cache, partial
from typing import TYPE_CHECKING, Any, Literal

from waypost.db import conditions, queries, redaction, rows, tables
from waypost.db.call import Call
from waypost.db.prepared import prepared
from waypost.db.record_row import Column, RecordRow
from waypost.db.tables import DecisionRow, InvariantRow, MemoRow, MemoryRow, ProposalRow, QuestionRow, TaskRow
from waypost.hints import Hint
from waypost.records import PERSON_NAME, Stored
from waypost.util.times import to_datetime, to_milliseconds
from waypost.util.tuples import NamedTuple
from waypost.work import frontier, lookup

if TYPE_CHECKING:
    from waypost.results import Detail, Landing

ListName = Literal[
    "ready", "blocked", "unfinished", "all", "claims", "plans", "decisions", "all decisions",
    "invariants", "all invariants", "memories", "knowledge", "documents", "inbox", "tending",
]  # fmt: skip
Builder = Callable[[Call, Sequence[Any]], Sequence[Stored]]


class ListRule(NamedTuple):
    """The rows of a list, and their order. It has its kind's builder unless it brings its own."""

    query: Callable[[Call], Any] | None  # None for the whole table
    order: Column
    newest_first: bool = False
    quick_count: Callable[[Call], int] | None = None
    build: Builder | None = None


class Notice(NamedTuple):
    """A row that needs the person, with whatever its Inbox item says that the row does not."""

    row: RecordRow
    title: str | None = None
    raised: tuple[str, datetime] | None = None  # by whom and when, if not by its author when it was made
    holds_up: bool = False  # the tasks that wait on its task count towards its rank
    holds_work: bool = False
    landing: "Landing | None" = None


class InboxRule(NamedTuple):
    """A sort of Inbox item. Among items with equal work waiting, a lower `rank` comes first.

    `source` finds the items, or names the kind's list whose unreviewed rows are the items.
    """

    name: str
    rank: int
    source: Callable[[Call], Iterable[Notice]] | ListName
    informational: bool = True


def _plain_detail(_call: Call, _limit: int, **shared: Any) -> "Detail":
    from waypost.results import Detail

    return Detail(**shared)


class Kind(NamedTuple):
    """A kind of record. A list that several kinds of one group name holds the rows of each in turn."""

    table: type[RecordRow]
    build: Builder
    lists: Mapping[ListName, ListRule] = {}
    inbox: Sequence[InboxRule] = ()
    detail: "Callable[..., Detail]" = _plain_detail

    def listing(self, call: Call, name: ListName) -> rows.Listing[Any, Any]:
        """One of this kind's lists, ready to be narrowed, counted and paged."""
        query, order, newest_first, quick_count, build = self.lists[name]
        selected = query(call) if query else self.table.select()
        return rows.Listing(call, selected, order, build or self.build, newest_first, quick_count)


def _plans(call: Call, found: Sequence[TaskRow]) -> Sequence[Stored]:
    from waypost.views import plans

    return plans.records(call, found)


def _claims(call: Call, found: Sequence[TaskRow]) -> Sequence[Stored]:
    from waypost.views import attention

    return attention.watched(call, found)


def _submissions(call: Call) -> Iterator[Notice]:
    row: TaskRow
    for row in call.store.rows(_in_review()):
        raised = (row.handed_off_by or row.author, to_datetime(row.since or row.updated_at))
        yield Notice(row, raised=raised, holds_up=True, holds_work=True)


def _unmerged(call: Call) -> Iterator[Notice]:
    from waypost.work import unmerged

    for row, kept in unmerged.listed(call):
        yield Notice(row, raised=(kept.author, to_datetime(row.since)), landing=unmerged.as_landing(kept))


def _lapses(call: Call) -> Iterator[Notice]:
    lapsed = call.store.rows(frontier.lapsed_rows(call))
    claims = lookup.claims_on(call, lapsed)
    for row in lapsed:
        if (end := claims[row.id].expires_at) and to_milliseconds(end) != row.seen_lapse:
            yield Notice(row, raised=(claims[row.id].holder, end), holds_up=True)


def _questions(call: Call) -> Iterator[Notice]:
    row: QuestionRow
    for row in call.store.rows(_pending(True)):
        task: TaskRow | None = call.store.get(TaskRow, row.task) if row.hold else None
        holds = task is not None and task.status != "closed"
        yield Notice(row, holds_up=holds, holds_work=holds)


def _proposals(call: Call) -> Iterator[Notice]:
    row: ProposalRow
    for row in call.store.rows(_proposed()):
        yield Notice(row, row.text or f"Withdraw the {row.target_kind} {row.target}")


def _handoffs(call: Call) -> Iterator[Notice]:
    for row in queries.unread_handoffs(call.store):
        if task := call.store.get(TaskRow, row.task):
            yield Notice(row, task.title, holds_up=task.claim is None)


def _memos(call: Call) -> Iterator[Notice]:
    names = (PERSON_NAME,) if call.caller.is_agent else (PERSON_NAME, call.caller.name)
    return map(Notice, call.store.rows(_unread_memos(names)))


def _doubtful_edits(call: Call) -> Iterator[Notice]:
    for kind, record in redaction.doubts(call.store):
        if kind in tables.RECORD_TABLES and (row := call.store.get(tables.RECORD_TABLES[kind], record)):
            yield Notice(row, f"An edit may have brought back redacted text of the {kind} {record}")


_in_review = prepared(lambda: TaskRow.select().where(conditions.IN_REVIEW))
_pending = prepared(lambda value: QuestionRow.select().where(QuestionRow.pending == value))
_proposed = prepared(lambda: ProposalRow.select().where(ProposalRow.status == "proposed"))
_unread_memos = prepared(
    lambda names: MemoRow.select().where(rows.among(MemoRow.to, names), ~MemoRow.seen, ~MemoRow.withdrawn)
)

_TASK = Kind(
    TaskRow,
    lookup.tasks,
    lists={
        "ready": ListRule(frontier.ready_rows, TaskRow.place, quick_count=frontier.count_ready),
        "blocked": ListRule(frontier.held_rows, TaskRow.place),
        "unfinished": ListRule(
            lambda _: TaskRow.select().where(TaskRow.place < TaskRow.FIRST_CLOSED_PLACE), TaskRow.place
        ),
        "all": ListRule(
            lambda _: TaskRow.select().where(conditions.LASTING),
            TaskRow.place,
            quick_count=lambda call: queries.count_tasks(call.store),
        ),
        # The latest first, or an import's old claims would crowd out the agents at work now.
        "claims": ListRule(
            lambda _: frontier.claimed_rows().where(conditions.LASTING), TaskRow.since, True, build=_claims
        ),
        "plans": ListRule(
            lambda _: TaskRow.select().where(conditions.EPIC, conditions.LASTING), TaskRow.place, build=_plans
        ),
    },
    inbox=(
        InboxRule("review", 2, _submissions, informational=False),
        InboxRule("unmerged", 2, _unmerged, informational=False),
        InboxRule("lapsed", 4, _lapses),
        InboxRule("redaction", 0, _doubtful_edits),
    ),
)


@cache
def _knowledge_kinds() -> tuple[Kind, ...]:
    from waypost.knowledge import decisions, documents, invariants, memories, standing

    def in_force(table: Any, order: Column, newest_first: bool = True, *, long: bool = False) -> ListRule:
        quick_count = partial(standing.count, table=table) if long else None
        return ListRule(lambda _: standing.rows(table), order, newest_first, quick_count)

    decided = in_force(DecisionRow, DecisionRow.born, long=True)
    rules = in_force(InvariantRow, InvariantRow.born, newest_first=False)
    remembered = in_force(MemoryRow, MemoryRow.version, long=True)
    return (
        Kind(
            DecisionRow,
            decisions.records,
            {"decisions": decided, "all decisions": ListRule(None, DecisionRow.born, newest_first=True)},
            [InboxRule("decision", 9, "decisions")],
            decisions.detail,
        ),
        Kind(
            InvariantRow,
            invariants.records,
            {"invariants": rules, "knowledge": rules, "all invariants": ListRule(None, InvariantRow.born)},
            [InboxRule("invariant", 7, "invariants")],
        ),
        Kind(
            MemoryRow,
            memories.records,
            {"memories": remembered, "knowledge": remembered},
            [],
            memories.detail,
        ),
        Kind(
            tables.DocumentRow,
            documents.records,
            {"documents": in_force(tables.DocumentRow, tables.DocumentRow.born)},
            [InboxRule("document", 8, "documents")],
        ),
    )


@cache
def _other_kinds() -> tuple[Kind, ...]:
    from waypost.knowledge import proposals
    from waypost.work import task_records

    def each(record: Callable[[Any], Stored]) -> Builder:
        return lambda _, found: [*map(record, found)]

    return (
        Kind(tables.VerificationRow, each(task_records.verification_record)),
        Kind(tables.NoteRow, each(task_records.note_record)),
        Kind(
            tables.CheckpointRow,
            each(task_records.checkpoint_record),
            inbox=[InboxRule("handoff", 5, _handoffs)],
        ),
        Kind(
            QuestionRow,
            each(task_records.question_record),
            inbox=[InboxRule("question", 1, _questions, False)],
        ),
        Kind(MemoRow, each(task_records.memo_record), inbox=[InboxRule("memo", 6, _memos)]),
        Kind(ProposalRow, proposals.records, inbox=[InboxRule("proposal", 3, _proposals, False)]),
    )


# Each group is imported on first use, so that a command loads only the kinds that it needs.
_GROUPS: tuple[Callable[[], Sequence[Kind]], ...] = (lambda: (_TASK,), _knowledge_kinds, _other_kinds)


def every() -> Iterator[Kind]:
    """The kinds, in the order that an id is looked for in them."""
    return (kind for group in _GROUPS for kind in group())


def of(name: str) -> Kind:
    """The kind that has this name."""
    return next(kind for kind in every() if kind.table.kind == name)


def listings(call: Call, name: ListName) -> list[rows.Listing[Any, Any]]:
    """The parts of a list, one for each kind that is in it."""
    parts = ([kind.listing(call, name) for kind in group() if name in kind.lists] for group in _GROUPS)
    return next(filter(None, parts))


def find(call: Call, record: str, kind: str | None = None) -> RecordRow | None:
    """The row of any kind with this id. Give `kind` where a memory's key might also be an id."""
    searched = (one.table for one in every() if kind in (None, one.table.kind))
    return next((row for table in searched if (row := rows.find(call, table, record))), None)


def require(call: Call, record: str, kind: str | None = None) -> RecordRow:
    """As `find`, but it takes the start of an id too, and raises `NotFound`."""
    searched = (one.table for one in every() if kind in (None, one.table.kind))
    if row := find(call, record, kind) or rows.by_start(call, searched, record):
        return row
    raise rows.missing("record", record, Hint("find an id", "search", "WORDS"))


def record_of(call: Call, row: RecordRow) -> Stored:
    """The public record of a row."""
    return of(row.kind).build(call, [row])[0]


def reread(call: Call, row: RecordRow) -> Stored:
    """The public record of a row that has just been written to."""
    return record_of(call, require(call, row.id, row.kind))


def records_of(call: Call, found: Sequence[RecordRow]) -> list[Any]:
    """The public records of rows of any kinds, in the same order. Each kind is built in one batch."""
    by_kind = defaultdict(list)
    for row in found:
        by_kind[row.kind].append(row)
    built = {name: iter(of(name).build(call, own)) for name, own in by_kind.items()}
    return [next(built[row.kind]) for row in found]

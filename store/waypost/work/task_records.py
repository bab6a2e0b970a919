"""Reading what is recorded around a task: checkpoints, runs, notes, questions, memos and links."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise
from operator import methodcaller
from typing import Any

from peewee import fn

from waypost.db import queries, rows
from waypost.db.call import Call, reading
from waypost.db.local import EventRow
from waypost.db.prepared import Statement, prepared
from waypost.db.tables import CheckpointRow, MemoRow, NoteRow, QuestionRow, TaskRow, VerificationRow
from waypost.errors import Refused
from waypost.records import Checkpoint, Link, Memo, Note, Question, Relation, SeenTest, Task, Verification
from waypost.util.times import to_datetime
from waypost.work import lookup, ownership

_MOST_FAILURES = 20
_MOST_DONE = 50
_ENDINGS = ("close", "submit", "handoff")
# How each type reads from its source, and from its target.
_RELATIONS: dict[str, tuple[Relation, Relation]] = {
    "blocks": ("blocked-by", "blocks"),
    "discovered-from": ("discovered-from", "discovered"),
    "related": ("related", "related"),
}


def checkpoint_on(call: Call, task: str) -> Checkpoint | None:
    """The task's newest checkpoint of any type, which is the one in force."""
    return _first(call, queries.newest_checkpoint(task))


def latest_handover(call: Call, task: str) -> Checkpoint | None:
    """The task's newest handoff or submission."""
    return _first(call, queries.newest_handover(task))


def own_checkpoint(call: Call, name: str) -> Checkpoint | None:
    """The author's newest checkpoint that is about no task, unless its work has ended since."""
    point = _first(call, queries.newest_own_checkpoint(name))
    return None if point is None or is_outlived(call, point) else point


def standing_checkpoint(call: Call, task: str) -> Checkpoint | None:
    """The task's newest checkpoint, with no next step if the task has been closed since."""
    point = checkpoint_on(call, task)
    return replace(point, next="") if point and is_outlived(call, point) else point


def is_outlived(call: Call, point: Checkpoint) -> bool:
    """Whether the work that the checkpoint was about has ended. Reopening does not revive its next step."""
    if point.task is None:
        return _has_moved_on(call, point)
    born, is_closed = rows.require(call, CheckpointRow, point.id).born, False
    closed: list[int] = []
    for event, state in ownership.states_of(call, point.task):
        if state.get("status") == "closed":
            closed.append(event.clock)
        elif event.action == "undo" and is_closed:
            closed.pop()
        is_closed = state.get("status") == "closed"
    return is_closed or any(clock > born for clock in closed)


def _has_moved_on(call: Call, point: Checkpoint) -> bool:
    """Whether a task of the author's has ended since, and it holds none from before."""
    name = point.author
    if any(one.claim and one.claim.since <= point.created_at for one in lookup.held_by(call, name)):
        return False
    written = EventRow.select(fn.min(EventRow.seq)).where(EventRow.record == point.id)
    ending = fn.json_extract(EventRow.line, "$.action").in_(_ENDINGS)
    ended = EventRow.select(EventRow.record).where(EventRow.seq > written, EventRow.kind == TaskRow.kind)
    if call.store.exists(ended.where(EventRow.actor == name, ending)):
        return True
    # Someone else may have closed what it held.
    own = EventRow.select(EventRow.record).where(EventRow.actor == name, EventRow.kind == TaskRow.kind)
    for task in call.store.scalars(ended.where(EventRow.record.in_(own), ending).distinct()):
        pairs = pairwise(state for _, state in ownership.states_of(call, task))
        if any(a.get("claim") and a.get("holder") == name and b.get("status") == "closed" for a, b in pairs):
            return True
    return False


def done_before(call: Call, point: Checkpoint) -> tuple[Checkpoint, ...]:
    """The latest checkpoints before this one that add to what it says is done, newest first."""
    ids = [one for one, _ in _adding_to(call, point)]
    found: list[CheckpointRow] = (
        call.store.rows(CheckpointRow.select().where(rows.among(CheckpointRow.id, ids))) if ids else []
    )
    return tuple(map(checkpoint_record, sorted(found, key=lambda row: ids.index(row.id))))


def said_done_before(call: Call, point: Checkpoint) -> list[str]:
    """What each of `done_before` says is done."""
    return [done for _, done in _adding_to(call, point)]


def _adding_to(call: Call, point: Checkpoint) -> Iterator[tuple[str, str]]:
    """The id and the `done` of each of `done_before`."""
    own = CheckpointRow.task.is_null() & (CheckpointRow.author == point.author)
    earlier = CheckpointRow.select(CheckpointRow.id, CheckpointRow.done).where(
        CheckpointRow.task == point.task if point.task else own,
        CheckpointRow.id != point.id,
        CheckpointRow.done != "",
    )
    newest = earlier.order_by(CheckpointRow.born.desc(), CheckpointRow.id.desc()).limit(_MOST_DONE)
    later = [f"{point.done}\n"]
    for one, done in call.store.tuples(newest).fetchall():
        if point.task is None and is_outlived(
            call, checkpoint_record(rows.require(call, CheckpointRow, one))
        ):
            break
        # Some agents repeat what they said, and add to it.
        starts = tuple(done.rstrip(".") + end for end in ".,;\n")
        if not any(map(methodcaller("startswith", starts), later)):
            later.append(f"{done}\n")
            yield one, done


def attempts(call: Call, task: str) -> tuple[Checkpoint, ...]:
    """Every handoff that says what was tried, oldest first. Later checkpoints do not hide these."""
    return tuple(map(checkpoint_record, call.store.rows(queries.attempts(task))))


def checkpoint_record(row: CheckpointRow) -> Checkpoint:
    """The row as a record."""
    test = None
    if row.test_command:
        test = SeenTest(
            command=row.test_command,
            failed=row.test_failed,
            exit_code=row.test_exit_code,
            at=to_datetime(row.test_at),
            edited_after=tuple(row.edited_after_test),
        )
    return rows.as_record(Checkpoint, row, last_test=test)


def _first(call: Call, query: Statement) -> Checkpoint | None:
    row: CheckpointRow | None = call.store.first(query)
    return checkpoint_record(row) if row else None


def require_removable(call: Call, kind: str) -> None:
    """Refuse to let an agent remove a recorded run: a reviewer relies on seeing the failures too."""
    if kind == VerificationRow.kind and call.caller.is_agent:
        raise Refused(
            "A recorded run stays, whether it passed or not. Run it again, or explain it in a note."
        )


def verifications_on(call: Call, task: str) -> tuple[Verification, ...]:
    """The task's last run, then the failed runs before it, newest first."""
    last: VerificationRow | None = call.store.first(queries.last_run(task))
    return tuple(map(verification_record, [last, *call.store.rows(_failures(task, last.id))])) if last else ()


def verification_record(row: VerificationRow) -> Verification:
    """The row as a record, not yet compared with the work: `checks.judged` does that."""
    return rows.as_record(
        Verification, row, passed=row.exit_code == 0, freshness="unknown", commits_since=None, summary=""
    )


@prepared
def _failures(task: str, but: str) -> Any:
    failed = VerificationRow.select().where(
        VerificationRow.task == task, VerificationRow.exit_code != 0, VerificationRow.id != but
    )
    return failed.order_by(VerificationRow.born.desc()).limit(_MOST_FAILURES)


def latest_attempts(call: Call, task: str, limit: int) -> tuple[tuple[Checkpoint, ...], int]:
    """The newest of `attempts`, and how many are left out."""
    found, older = queries.last_of(call.store, queries.attempts(task), limit)
    return tuple(map(checkpoint_record, found)), older


def latest_notes(call: Call, task: str, limit: int) -> tuple[tuple[Note, ...], int]:
    """The task's newest notes, oldest first, and how many are left out."""
    found, older = queries.last_of(call.store, queries.notes(task), limit)
    return tuple(map(note_record, found)), older


def latest_questions(call: Call, task: str, limit: int) -> tuple[tuple[Question, ...], int]:
    """The newest of `questions_on`, and how many are left out. Answered ones are left out first."""
    found, older = queries.last_of(call.store, queries.questions_open_last(task), limit)
    return tuple(map(question_record, sorted(found, key=lambda row: row.born))), older


def latest_links(call: Call, task: Task, limit: int) -> tuple[tuple[Link, ...], int]:
    """The newest of `links_around` in each relation, and how many are left out."""
    runs = [[*run] for _, run in groupby(links_around(call, task), lambda link: link.relation)]
    kept = tuple(link for run in runs for link in run[-limit:])
    return kept, sum(map(len, runs)) - len(kept)


def note_record(row: NoteRow) -> Note:
    """The row as a record."""
    return Note(**rows.common(row), task=row.task, text=row.text)


@reading
def question(call: Call, question_id: str) -> Question:
    """The question with this id, or NotFound."""
    return question_record(rows.require(call, QuestionRow, question_id))


def questions_on(call: Call, task: str) -> tuple[Question, ...]:
    """The task's questions that were not withdrawn, oldest first."""
    return tuple(map(question_record, call.store.rows(queries.questions(task))))


def question_record(row: QuestionRow) -> Question:
    """The row as a record."""
    return rows.as_record(
        Question, row, status="withdrawn" if row.withdrawn else "open" if row.pending else "answered"
    )


def memo_record(row: MemoRow) -> Memo:
    """The row as a record."""
    return Memo(**rows.common(row), to=row.to, text=row.text, status="withdrawn" if row.withdrawn else "sent")


def links_around(call: Call, task: Task) -> Iterator[Link]:
    """The task's parent and links in both directions. Children are a list of their own."""
    if task.parent:
        yield _link(call, "parent", task.parent)
    for side, query in enumerate((queries.links_from, queries.links_to)):
        for link_type, other_id, title, status in call.store.tuples(query(task.id)):
            relation = _RELATIONS.get(link_type, _RELATIONS["related"])[side]
            yield Link(relation=relation, id=other_id, title=title, status=status)


def _link(call: Call, relation: Relation, task_id: str) -> Link:
    row = call.store.get(TaskRow, task_id)
    return Link(
        relation=relation, id=task_id, title=row.title if row else None, status=row.status if row else None
    )

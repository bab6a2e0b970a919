"""Reading what is said about the work: notes, questions and memos."""

from waypost.db import rows, task_queries
from waypost.db.call import Call, reading
from waypost.db.tables import MemoRow, NoteRow, QuestionRow
from waypost.records import Memo, Note, Question


def notes_on(call: Call, task: str) -> tuple[Note, ...]:
    """The task's notes, oldest first."""
    return tuple(map(note_record, call.store.rows(task_queries.notes(task))))


def note_record(row: NoteRow) -> Note:
    """The row as a record."""
    return Note(**rows.common(row), task=row.task, text=row.text)


@reading
def question(call: Call, question_id: str) -> Question:
    """The question with this id, or NotFound."""
    return question_record(rows.require(call, QuestionRow, question_id))


def questions_on(call: Call, task: str) -> tuple[Question, ...]:
    """The task's questions that were not withdrawn, oldest first."""
    return tuple(map(question_record, call.store.rows(task_queries.questions(task))))


def question_record(row: QuestionRow) -> Question:
    """The row as a record."""
    return Question(
        **rows.common(row),
        text=row.text,
        options=tuple(row.options),
        task=row.task,
        hold=row.hold,
        status="withdrawn" if row.withdrawn else "open" if row.pending else "answered",
        answer=row.answer,
        answered_by=row.answered_by,
    )


def memo_record(row: MemoRow) -> Memo:
    """The row as a record."""
    return Memo(**rows.common(row), to=row.to, text=row.text, status="withdrawn" if row.withdrawn else "sent")

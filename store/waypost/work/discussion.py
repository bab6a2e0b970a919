"""Reading what is said about the work: notes, questions and memos."""

from waypost.db import rows
from waypost.db.call import Call, reading
from waypost.db.tables import MemoRow, NoteRow, QuestionRow
from waypost.records import Memo, Note, Question


def notes_on(call: Call, task: str) -> tuple[Note, ...]:
    found = call.store.rows(NoteRow.select().where(NoteRow.task == task).order_by(NoteRow.born, NoteRow.id))
    return tuple(map(note_record, found))


def note_record(row: NoteRow) -> Note:
    return Note(**rows.common(row), task=row.task, text=row.text)


@reading
def question(call: Call, question_id: str) -> Question:
    return question_record(rows.require(call, QuestionRow, question_id, "inbox"))


def questions_on(call: Call, task: str) -> tuple[Question, ...]:
    asked = QuestionRow.select().where(QuestionRow.task == task, ~QuestionRow.withdrawn)
    return tuple(map(question_record, call.store.rows(asked.order_by(QuestionRow.born))))


def question_record(row: QuestionRow) -> Question:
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
    return Memo(**rows.common(row), to=row.to, text=row.text, status="withdrawn" if row.withdrawn else "sent")

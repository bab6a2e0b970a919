"""Leaving a note on a task, asking and answering questions, and sending memos."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from waypost import limits
from waypost.db import rows
from waypost.db.call import Call, reading, writing
from waypost.db.events import ID_PREFIX, IMPORT
from waypost.db.tables import MemoRow, NoteRow, QuestionRow, TaskRow
from waypost.errors import BadInput, Refused
from waypost.hints import Hint
from waypost.records import ALL, PERSON_NAME, Memo, Note, Question
from waypost.util.text import one_line
from waypost.work import agents, lookup, own_task, ownership, task_records
from waypost.work.task_records import question, questions_on

__all__ = ["answer", "ask", "note", "question", "questions_on", "tell"]


def note(
    call: Call, task_id: str | None, text: str, *, at: str | None = None, resolve: bool | None = None
) -> Note:
    """Add a note to a task, by default the caller's only claim. With `at` it is a comment on that place.

    Given a comment's id, it answers that comment, and `resolve` resolves or reopens it.
    """
    if task_id is None and _is_note(call, text):
        task_id, text = text, ""
    is_reply = task_id is not None and _is_note(call, task_id)
    if not is_reply and resolve is not None:
        raise BadInput(
            "Only a comment can be resolved or reopened. Give the comment's id.",
            Hint("see the comments", "review", task_id or "ID"),
        )
    if not is_reply and at is None:
        return _plain_note(call, task_id, text)
    from waypost.operations import comments

    if at is None:
        return comments.reply(call, task_id or "", text, resolve=resolve)
    if is_reply:
        raise BadInput("An answer stays with its comment. Leave the place out, or give the task's id.")
    return comments.add(call, task_id, text, at)


@reading
def _is_note(call: Call, word: str) -> bool:
    if len(word) > limits.NAME or rows.find(call, TaskRow, word):
        return False
    is_start = word.startswith(ID_PREFIX) and isinstance(
        rows.by_start(call, [TaskRow, NoteRow], word), NoteRow
    )
    return is_start or rows.find(call, NoteRow, word) is not None


@writing
def _plain_note(call: Call, task_id: str | None, text: str) -> Note:
    text = limits.text(text, "note", required=True)
    if task_id is None and own_task.is_id(call, text):
        raise BadInput(
            f"The note is missing: {text[:60]!r} reads as a task's id.", Hint("add one", "note", text, "TEXT")
        )
    fields = {"text": text, "task": lookup.require(call, own_task.require(call, task_id)).id}
    return task_records.note_record(rows.require(call, NoteRow, call.add(NoteRow, "note", fields)))


@writing
def ask(
    call: Call, text: str, *, task: str | None = None, options: Sequence[str] = (), hold: bool = False
) -> Question:
    """Ask the person. Without a `task`, the question is about the caller's claim if there is just one."""
    fields = {
        "text": limits.text(text, "question", required=True),
        "options": limits.lines(options, "option"),
    }
    task = own_task.find(call, task)
    row = None if task is None else lookup.require(call, task)
    if hold and row is None:
        raise BadInput("A question can only hold a task.", Hint("name one", task="ID"))
    if hold and row:
        ownership.require_unfinished(row)
    return question(
        call, call.add(QuestionRow, "ask", fields | {"task": row.id if row else None, "hold": hold})
    )


@writing
def answer(call: Call, question_id: str, text: str) -> Question:
    """Answer a question. A bare number picks that option."""
    text = limits.text(text, "answer", required=True)
    asked = question(call, question_id)
    if asked.status != "open":
        said = (
            f"was answered by {asked.answered_by}: {one_line(asked.answer, 120)}"
            if asked.answer
            else "was withdrawn"
        )
        raise Refused(f"{asked.id} {said}.", Hint("add to that", "tell", asked.author, "TEXT"))
    if call.caller.is_agent and asked.author == call.caller.name:
        raise Refused(
            f"{asked.id} is your own question.", Hint("withdraw it", "reject", asked.id, reason="TEXT")
        )
    numbered = {str(number): option for number, option in enumerate(asked.options, 1)}
    chosen = text if text in asked.options else numbered.get(text, text)
    call.emit(QuestionRow, asked.id, "answer", {"answer": chosen}, asked.task)
    if rows.require(call, QuestionRow, asked.id).author_kind == IMPORT:
        from waypost.operations import imports

        call.after_commit(lambda: imports.take_answer(call, asked.id))
    wake_afterwards(call)
    return question(call, asked.id)


@writing
def tell(call: Call, to: str, text: str) -> Memo:
    """Send a memo to one agent, to `all` of them, or to the `person`. NAME@MACHINE picks one of a team's."""
    from waypost.work import teammates

    to = limits.name(to)
    to = to.lower() if to.lower() in (ALL, PERSON_NAME) else to
    to = to if to in (ALL, PERSON_NAME) else teammates.recipient(call, to)
    sent = call.add(MemoRow, "tell", {"to": to, "text": limits.text(text, "memo", required=True)})
    if to not in (ALL, PERSON_NAME) and not (
        agents.is_known(call, teammates.local_name(call, to)) or teammates.named(call, to)
    ):
        call.warn(f"No agent named {to} has called here; the memo waits.", Hint("see the names", "agents"))
    wake_afterwards(call)
    return task_records.memo_record(rows.require(call, MemoRow, sent))


def wake_afterwards(call: Call) -> None:
    """Once a person's message is committed, wake the agent that it is for."""
    if not call.caller.is_agent:
        from waypost.operations import waking

        call.after_commit(lambda: waking.wake_due(call))


@contextmanager
def keeping_late_text(call: Call, action: str, **parts: str) -> Iterator[None]:
    """Around a transaction: if it is refused because the claim had ended, keep its text as a note."""
    try:
        yield
    except ownership.ClaimLost as lost:
        said = [f"{label.capitalize()}: {text}" for label, text in parts.items() if text]
        # Inside a larger transaction the note would be rolled back: the outermost wrapper writes it.
        if not said or call.store.is_writing:
            raise
        text = "\n\n".join((f"Late {action}, refused because the claim had ended.", *said))
        for start in range(0, len(text), limits.TEXT):
            note(call, lost.task, text[start : start + limits.TEXT])
        raise Refused(f"{lost.cause} Your text is kept there as a note.", *lost.hints) from None

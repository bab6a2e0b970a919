"""Leaving a note on a task, asking and answering questions, and sending memos."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from waypost import limits
from waypost.db import rows
from waypost.db.call import Call, writing
from waypost.db.tables import MemoRow, NoteRow, QuestionRow, TaskRow
from waypost.errors import BadInput, Refused
from waypost.records import ALL, PERSON_NAME, Memo, Note, Question
from waypost.util.text import one_line
from waypost.work import agents, discussion, lookup, ownership


@writing
def note(call: Call, task_id: str, text: str) -> Note:
    fields = {"text": limits.text(text, "note", required=True), "task": lookup.require(call, task_id).id}
    return discussion.note_record(rows.require(call, NoteRow, call.add(NoteRow, "note", fields), "show"))


@writing
def ask(
    call: Call, text: str, *, task: str | None = None, options: Sequence[str] = (), hold: bool = False
) -> Question:
    """Without a `task`, it is about the caller's claim if there is just one."""
    fields = {
        "text": limits.text(text, "question", required=True),
        "options": limits.lines(options, "option"),
    }
    row = _only_claim(call) if task is None else lookup.require(call, task)
    if hold and row is None:
        raise BadInput("A question can only hold a task. Name it with --task ID.")
    if hold and row:
        ownership.require_unfinished(row)
    return discussion.question(
        call, call.add(QuestionRow, "ask", fields | {"task": row.id if row else None, "hold": hold})
    )


@writing
def answer(call: Call, question_id: str, text: str) -> Question:
    """A bare number picks that option."""
    text = limits.text(text, "answer", required=True)
    asked = discussion.question(call, question_id)
    if asked.status != "open":
        said = (
            f"was answered by {asked.answered_by}: {one_line(asked.answer, 120)}"
            if asked.answer
            else "was withdrawn"
        )
        raise Refused(f"{asked.id} {said}. To add to that, use `waypost tell {asked.author} TEXT`.")
    if call.caller.is_agent and asked.author == call.caller.name:
        raise Refused(
            f"{asked.id} is your own question. If it is moot: `waypost reject {asked.id} --reason TEXT`."
        )
    numbered = {str(number): option for number, option in enumerate(asked.options, 1)}
    chosen = text if text in asked.options else numbered.get(text, text)
    call.emit(QuestionRow, asked.id, "answer", {"answer": chosen}, asked.task)
    return discussion.question(call, asked.id)


def _only_claim(call: Call) -> TaskRow | None:
    held = call.store.select(TaskRow, "holder = ? AND claim IS NOT NULL LIMIT 2", call.caller.name)
    return held[0] if len(held) == 1 else None


@writing
def tell(call: Call, to: str, text: str) -> Memo:
    to = limits.name(to)
    to = to.lower() if to.lower() in (ALL, PERSON_NAME) else to
    sent = call.add(MemoRow, "tell", {"to": to, "text": limits.text(text, "memo", required=True)})
    if to not in (ALL, PERSON_NAME) and not agents.is_known(call, to):
        call.warn(f"No agent named {to} has called here; the memo waits. `waypost agents` lists the names.")
    return discussion.memo_record(rows.require(call, MemoRow, sent, "activity"))


@contextmanager
def keeping_late_text(call: Call, action: str, **parts: str) -> Iterator[None]:
    """Wraps the transaction, so that what a late holder wrote outlives the refusal."""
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
        raise Refused(f"{lost} Your text is kept there as a note.") from None

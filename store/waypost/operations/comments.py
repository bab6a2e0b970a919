"""Commenting on the lines of a task's work, replying, and a person's drafts."""

from waypost import limits
from waypost.db import rows
from waypost.db.call import Call, reading, writing
from waypost.db.local_rest import DraftRow
from waypost.db.tables import NoteRow
from waypost.errors import BadInput, NotFound, Refused
from waypost.hints import Hint
from waypost.records import Comment
from waypost.results.diffs import Span
from waypost.util import credentials
from waypost.views import comment_places
from waypost.views.comment_places import Place
from waypost.work import comments, lookup, own_task

__all__ = ["Place", "add", "delete_draft", "draft", "edit_draft", "in_diff", "reply", "unresolved"]


def add(call: Call, task_id: str | None, text: str, at: str) -> Comment:
    """Comment on a place in a task's work. Whoever has the task is told at once."""
    text = limits.text(text, "comment", required=True)
    task = lookup.task(call, own_task.require(call, task_id)).id
    place = comment_places.locate(call, task, comment_places.parse(call, at))
    with call.writing():
        added = call.add(NoteRow, "note", place | {"task": task, "text": comments.stored_text(place, text)})
        return _require(call, added)


@writing
def reply(call: Call, comment_id: str, text: str = "", *, resolve: bool | None = None) -> Comment:
    """Answer a comment. `resolve` also resolves it, or if False reopens it, and then needs no text."""
    text = limits.text(text, "answer", required=resolve is None)
    one = _require(call, comment_id)
    if resolve == (one.status == "resolved"):
        if not text:
            raise Refused(f"{one.id} is already {one.status}.")
        resolve = None
    said = {"task": one.task, "target": one.id, "text": comments.reply_text(one.id, text, resolve)}
    call.add(NoteRow, "note", said | {"resolves": resolve})
    return _require(call, one.id)


@reading
def unresolved(call: Call, task_id: str) -> tuple[Comment, ...]:
    """The task's open comments, then the caller's drafts, where they were written. Git is not asked."""
    return comments.open_on(call, task_id) + comments.drafts(call, lookup.require(call, task_id).id)


def in_diff(call: Call, task_id: str, span: Span | None = None) -> tuple[Comment, ...]:
    """The task's comments and the caller's drafts, at their lines in this diff, or else in the whole work."""
    with call.store.reading():
        task = lookup.require(call, task_id).id
        found = comments.on(call, task) + comments.drafts(call, task)
    return comment_places.followed(call, task, found, span)


def draft(call: Call, task_id: str, text: str, place: Place, span: Span | None = None) -> Comment:
    """Keep a comment on this machine, told to nobody until the caller's verdict on the work."""
    if call.caller.is_agent:
        raise Refused("Only a person keeps drafts.", Hint("comment", "note", task_id, "TEXT", at="PATH:LINE"))
    text, task = _checked(call, text), lookup.task(call, task_id).id
    fields = comment_places.locate(call, task, place, span)
    with call.writing():
        return comments.draft_record(_own_draft(call, comments.save_draft(call, task, fields, text)))


@writing
def edit_draft(call: Call, draft_id: str, text: str) -> Comment:
    """Replace a draft's text."""
    row = _own_draft(call, draft_id)
    call.store.run(DraftRow.update(text=_checked(call, text)).where(DraftRow.id == row.id))
    call.store.mark_changed()
    return comments.draft_record(_own_draft(call, draft_id))


@writing
def delete_draft(call: Call, draft_id: str) -> None:
    """Remove a draft. It was never in the journal, so undo does not bring it back."""
    call.store.run(DraftRow.delete().where(DraftRow.id == _own_draft(call, draft_id).id))
    call.store.mark_changed()


def _checked(call: Call, text: str) -> str:
    text = limits.text(text, "comment", required=True)
    if not call.allows_secrets:
        credentials.refuse(text)
    return text


def _own_draft(call: Call, draft_id: str) -> DraftRow:
    own = DraftRow.select().where(DraftRow.id == draft_id, DraftRow.author == call.caller.name)
    row: DraftRow | None = None if call.caller.is_agent else call.store.first(own)
    if row is None:
        raise NotFound("That draft has been sent or deleted.")
    return row


def _require(call: Call, note_id: str) -> Comment:
    row = rows.require(call, NoteRow, note_id)
    if found := comments.of(call, row):
        return found
    raise BadInput(
        f"{row.id} is a plain note, and only a comment takes an answer.",
        Hint("add to its task", "note", row.task, "TEXT"),
    )

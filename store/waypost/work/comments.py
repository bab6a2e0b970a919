"""Reading a task's review comments, and keeping a person's drafts of them.

A comment is a note with a place, and a reply is a note whose `target` is a comment. Each one's stored text
begins with that place, so that whatever knows only notes still shows where it belongs.
"""

from collections import defaultdict
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from waypost.db import queries, rows
from waypost.db.call import Call, reading
from waypost.db.events import PERSON, Event, random_id
from waypost.db.tables import NoteRow, TaskRow
from waypost.records import Comment, CommentReply, place_name
from waypost.util.text import counted, one_line
from waypost.util.times import to_datetime
from waypost.work import lookup

if TYPE_CHECKING:
    from waypost.db.local_rest import DraftRow

_PLACE = ("path", "line", "end_line", "old_side", "commit", "quote")


@reading
def on(call: Call, task_id: str) -> tuple[Comment, ...]:
    """The task's comments with their replies, oldest first, at the lines where they were written."""
    found: list[NoteRow] = call.store.rows(queries.comments(lookup.require(call, task_id).id))
    replies = defaultdict(list)
    for row in found:
        replies[row.target].append(row)
    return tuple(_comment(row, replies[row.id]) for row in replies[None])


def open_on(call: Call, task_id: str) -> tuple[Comment, ...]:
    """The task's comments that nobody has resolved, oldest first."""
    return tuple(one for one in on(call, task_id) if one.status == "open")


def of(call: Call, row: NoteRow) -> Comment | None:
    """The comment that this note is, or replies to."""
    is_one = (row.path or row.target) and call.store.get(TaskRow, row.task)
    return (
        next((one for one in on(call, row.task) if one.id in (row.id, row.target)), None) if is_one else None
    )


def latest(call: Call, task_id: str, limit: int) -> tuple[tuple[Comment, ...], int]:
    """The first `limit` comments, with the open ones first, and how many are left out."""
    found = sorted(on(call, task_id), key=lambda one: one.status != "open")
    kept = tuple(found[: limit or None])
    return kept, len(found) - len(kept)


def stored_text(place: Mapping[str, Any], text: str) -> str:
    """A comment's text as its note holds it."""
    name = place_name(place["path"], place.get("line"), place.get("end_line"), bool(place.get("old_side")))
    return f"{name}: {text}"


def reply_text(comment: str, text: str, resolves: bool | None) -> str:
    """A reply's text as its note holds it."""
    verb = {None: "Answering", True: "Resolved", False: "Reopened"}[resolves]
    return f"{verb} the comment {comment}" + (text and f": {text}")


def _comment(row: NoteRow, answers: list[NoteRow]) -> Comment:
    place = {name: getattr(row, name) for name in _PLACE}
    replies = tuple(
        CommentReply(
            **rows.common(one),
            task=one.task,
            text=one.text.removeprefix(reply_text(row.id, "", one.resolves)).removeprefix(": "),
            resolves=one.resolves,
        )
        for one in answers
    )
    is_resolved = next((one.resolves for one in reversed(replies) if one.resolves is not None), False)
    return Comment(
        **rows.common(row),
        **place,
        task=row.task,
        text=row.text.removeprefix(stored_text(place, "")),
        status="resolved" if is_resolved else "open",
        replies=replies,
    )


def drafts(call: Call, task: str) -> tuple[Comment, ...]:
    """The caller's drafts on the task, oldest first. An agent has none."""
    return tuple(map(draft_record, _draft_rows(call, task)))


def draft_record(row: "DraftRow") -> Comment:
    """The row as a record."""
    at = to_datetime(row.at)
    return Comment(
        **{"old_side": False, "quote": ""} | dict.fromkeys(("line", "end_line", "commit")) | row.place,
        id=row.id,
        author=row.author,
        author_kind=PERSON,
        created_at=at,
        updated_at=at,
        version=0,
        task=row.task,
        text=row.text,
        status="draft",
        replies=(),
    )


def save_draft(call: Call, task: str, place: Mapping[str, Any], text: str) -> str:
    """Keep a new draft of the caller's on this machine, and return its id."""
    from waypost.db.local_rest import DraftRow

    draft = f"draft-{random_id(8)}"
    values = {"task": task, "author": call.caller.name, "at": call.now, "place": dict(place), "text": text}
    call.store.run(DraftRow.insert(id=draft, **values))
    call.store.mark_changed()
    return draft


def deliver_drafts(call: Call, task: str, *, unasked: bool = True) -> None:
    """Turn the caller's drafts into comments, as part of a verdict. If that is `unasked`, it warns."""
    from waypost.db.local_rest import DraftRow

    found = _draft_rows(call, task)
    allowed, call.allows_secrets = call.allows_secrets, True  # each was checked when it was saved
    for row in found:
        said = {"task": task, "text": stored_text(row.place, row.text), "with_verdict": True}
        call.add(NoteRow, "note", row.place | said)
        call.store.run(DraftRow.delete().where(DraftRow.id == row.id))
    call.allows_secrets = allowed
    if found and unasked:
        call.warn(f"Your {counted(len(found), 'draft comment')} went with it.")


def take_back(call: Call, event: Event) -> None:
    """If the event delivered a draft, make that a draft again, so that undoing a verdict loses no words."""
    if event.fields.get("with_verdict") is True and event.task:
        place = {name: event.fields[name] for name in _PLACE if name in event.fields}
        save_draft(call, event.task, place, str(event.fields["text"]).removeprefix(stored_text(place, "")))


def still_open(call: Call, task: str) -> str:
    """A sentence that names the task's open comments, or nothing if it has none."""
    found = open_on(call, task)
    each = (f"{one.id} ({one_line(one.path, 80)}: {one_line(one.text, 60)})" for one in found[:10])
    named = ", ".join(each) + " and more" * (len(found) > 10)
    return named and f"{counted(len(found), 'review comment is', 'review comments are')} still open: {named}."


def _draft_rows(call: Call, task: str) -> "list[DraftRow]":
    from waypost.db.local_rest import DraftRow

    own = DraftRow.select().where(DraftRow.task == task, DraftRow.author == call.caller.name)
    return [] if call.caller.is_agent else call.store.rows(own.order_by(DraftRow.seq))

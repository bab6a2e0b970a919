"""Adding, editing, reading and comparing documents."""

import os
from collections.abc import Sequence
from typing import Any

from waypost import limits
from waypost.db import location, redaction, rows
from waypost.db.call import Call, reading, writing_with_checkout
from waypost.db.events import element_changes, random_id
from waypost.db.paths import from_top
from waypost.db.tables import DocumentRow, TaskRow
from waypost.errors import BadInput, Outdated, Refused
from waypost.hints import Hint
from waypost.knowledge import documents, staleness
from waypost.knowledge.documents import compare, document, revisions
from waypost.records import DOCUMENT_TYPES, Document
from waypost.results import Reading
from waypost.work import lookup, losses

__all__ = ["add", "compare", "document", "edit", "on", "read", "revisions"]


@writing_with_checkout
def add(
    call: Call,
    title: str,
    *,
    text: str | None = None,
    file: str | None = None,
    type: str = "spec",
    tasks: Sequence[str] = (),
    paths: Sequence[str] = (),
) -> Document:
    """Store a document's `text`, or point to a `file` of this repository."""
    if (text is None) == (file is None):
        raise BadInput(
            "Give a document either its text or the repository's file that it points to, not both."
        )
    fields: dict[str, Any] = {
        "title": limits.line(title, "title"),
        "type": limits.one_of(type, DOCUMENT_TYPES, "document type"),
        "text": None if text is None else _checked(text),
        "file": None if file is None else documents.file_name(call, file),
        "reviewed": not call.caller.is_agent,
        **element_changes("tasks", (), _task_ids(call, tasks)),
        **element_changes("paths", (), from_top(call, paths)),
    }
    added = document(call, call.add(DocumentRow, "add", fields | staleness.anchor_here(call)))
    if text is not None:
        documents.note_read(call, added.id, added.revision)
    return added


def edit(
    call: Call,
    document_id: str,
    *,
    text: str | None = None,
    revision: int | None = None,
    title: str | None = None,
    type: str | None = None,
    file: str | None = None,
    add_tasks: Sequence[str] = (),
    remove_tasks: Sequence[str] = (),
    paths: Sequence[str] | None = None,
) -> Document:
    """Write a new revision of a document, or change its title, type, tasks or paths.

    `revision` is the one that `text` was written on; by default, the last that this caller read.
    """
    if (text, title, type, file, paths) == (None,) * 5 and not (add_tasks or remove_tasks):
        raise BadInput("Nothing to change. Give the new text or another field.")
    text = None if text is None else _checked(text)
    with call.writing(with_checkout=True):
        row = _standing(call, document_id)
        if (text is not None and row.file) or (file is not None and not row.file):
            raise BadInput(
                f"{row.id} points to {row.file}. Edit that file."
                if row.file
                else f"{row.id} is stored here. Add another that points to the file."
            )
        known = (documents.last_read(call, row) or None) if revision is None else revision
        base = row.revision if known is None else known
        if not 1 <= base <= row.revision:
            raise BadInput(
                f"{row.id} has no revision {base}; it has {row.revision}. Name the one you edited."
            )
        if text not in (None, row.text) and base != row.revision:
            raise Outdated(
                f"{row.id} is at revision {row.revision}, by {row.updated_by}; you edited {base}. "
                f"Your draft is kept in {_keep_draft(call, row, text or '')}.",
                Hint("see what changed", "doc diff", row.id, base),
                Hint("save over it", revision=row.revision),
            )
        if text not in (None, row.text) and known is None and row.updated_by != call.caller.name:
            call.warn(
                f"This replaced revision {row.revision}, by {row.updated_by}.",
                Hint("see what went", "doc diff", row.id),
            )
        wanted = {
            "text": text,
            "title": None if title is None else limits.line(title, "title"),
            "type": None if type is None else limits.one_of(type, DOCUMENT_TYPES, "document type"),
            "file": None if file is None else documents.file_name(call, file),
        }
        fields: dict[str, Any] = {
            name: new for name, new in wanted.items() if new not in (None, getattr(row, name))
        }
        dropped = {
            spelling
            for task in limits.filled(remove_tasks, "task")
            for spelling in rows.meant(call, [TaskRow], task)
        }
        linked = [
            task for task in dict.fromkeys([*row.tasks, *_task_ids(call, add_tasks)]) if task not in dropped
        ]
        fields |= element_changes("tasks", row.tasks, limits.few(linked, "task"))
        wanted_paths = row.paths if paths is None else from_top(call, paths, row.paths)
        fields |= element_changes("paths", row.paths, wanted_paths)
        losses.of_list(call, "paths", row.paths, wanted_paths)
        if "text" in fields or "file" in fields:
            fields |= {"reviewed": not call.caller.is_agent, "seen": False} | staleness.anchor_here(call)
        elif paths is not None and fields:
            fields |= staleness.anchor_here(call)
        if fields:
            call.emit(DocumentRow, row.id, "edit", fields)
        edited = document(call, row.id)
        if text is not None:
            documents.note_read(call, edited.id, edited.revision)
        return edited


def read(call: Call, document_id: str, revision: int | None = None, *, fresh: bool = True) -> Reading:
    """A document with its text, as it is now or at an earlier revision."""
    if fresh:
        staleness.refresh(call)
    return documents.read(call, document_id, revision)


@reading
def on(call: Call, task_id: str) -> tuple[Document, ...]:
    """The documents to read for a task: its own, then its ancestors'."""
    return documents.on(call, task_id)


def _checked(text: str) -> str:
    return limits.text(text, "document", required=True, limit=limits.DOCUMENT)


def _task_ids(call: Call, given: Sequence[str]) -> list[str]:
    return [
        *dict.fromkeys(
            lookup.require(call, task).id for task in limits.few(limits.filled(given, "task"), "task")
        )
    ]


def _standing(call: Call, document_id: str) -> DocumentRow:
    row = documents.require(call, document_id)
    if row.withdrawn:
        raise Refused(f"{row.id} was withdrawn.", Hint("make a new document", "doc add", "TITLE"))
    return row


def _keep_draft(call: Call, row: DocumentRow, text: str) -> str:
    folder = os.path.join(call.store.folder, location.DRAFTS)
    os.makedirs(folder, exist_ok=True)
    path = os.path.join(folder, f"{redaction.draft_prefix(row.id)}-{random_id(4)}.md")
    with open(path, "x", encoding="utf-8") as draft:
        draft.write(text + "\n")
    return path

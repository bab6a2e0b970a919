"""Documents: stored Markdown with revisions, or a pointer to a file, whose revisions are its commits.

A pointer can come from another clone, so none may lead out of the project.
"""

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from waypost import limits
from waypost.db import journal, leases, queries, rows
from waypost.db.call import Call, reading
from waypost.db.events import Event
from waypost.db.merge import applicable
from waypost.db.tables import DocumentRow
from waypost.errors import BadInput, NotFound, StoreError
from waypost.knowledge import staleness
from waypost.records import Document
from waypost.system import git
from waypost.util.times import SECOND, to_datetime
from waypost.work import lookup

if TYPE_CHECKING:
    from waypost.results import Comparison, Reading, Revision


@reading
def document(call: Call, document_id: str) -> Document:
    """One document, by its id."""
    return records(call, [require(call, document_id)])[0]


def on(call: Call, task: str) -> tuple[Document, ...]:
    """The task's own documents, then its ancestors'."""
    lineage = [task, *lookup.ancestors(call, task)]
    found = queries.documents_on(call.store, lineage)
    found.sort(key=lambda row: min(lineage.index(one) for one in row.tasks if one in lineage))
    return tuple(records(call, found))


def note_read(call: Call, document: str, revision: int) -> None:
    """Note the revision that an agent read, so that its edit is guarded even when it names none."""
    if call.caller.is_agent:
        with (
            suppress(StoreError),
            call.store.writing(durable=False, patience=leases.RENEWAL_PATIENCE_SECONDS),
        ):
            call.store.set_local_value(_read_key(call, document), revision)


def require(call: Call, document_id: str) -> DocumentRow:
    """The row of a document, or `NotFound`."""
    return rows.require(call, DocumentRow, document_id)


def records(call: Call, found: Sequence[DocumentRow]) -> list[Document]:
    """The public records of these rows."""
    return [
        rows.as_record(Document, row, **flags, status="withdrawn" if row.withdrawn else "standing")
        for row, flags in staleness.with_flags(call, found)
    ]


def _read_key(call: Call, document: str) -> str:
    return f"read.{document}.{call.caller.name}"


def last_read(call: Call, row: DocumentRow) -> int | None:
    """The revision that the calling agent last read, 0 if it read none, or None for a person."""
    return int(call.store.local_value(_read_key(call, row.id), 0)) if call.caller.is_agent else None


_MOST_COMMITS = 500


def read(call: Call, document_id: str, revision: int | None = None) -> "Reading":
    """A document with its text, now or at a revision. Only a pointer's earlier text runs git."""
    from waypost.results import Reading

    with call.store.reading():
        row = require(call, document_id)
        document = records(call, [row])[0]
    text = _text(call, row, revision)
    if revision is None and not row.file:
        note_read(call, row.id, row.revision)
    path = file_path(call, row.file) if row.file and revision is None else None
    return Reading(record=document, text=text, path=path)


def revisions(call: Call, document_id: str) -> "tuple[Revision, ...]":
    """A document's revisions, oldest first."""
    from waypost.results import Revision

    with call.store.reading():
        row = require(call, document_id)
        written = [(event.text_author, event.at, None) for event in _texts(call, row)]
    found = _commits(call, row.file) if row.file else written
    return tuple(
        Revision(number=number, author=author, at=to_datetime(at), commit=commit)
        for number, (author, at, commit) in enumerate(found, 1)
    )


def compare(call: Call, document_id: str, old: int | None = None, new: int | None = None) -> "Comparison":
    """Two texts of a document: by default, now and the revision before. Revision 0 is the empty text."""
    from waypost.results import Comparison

    with call.store.reading():
        row = require(call, document_id)
    after = _text(call, row, new)
    if old is None:
        old = new or len(revisions(call, row.id))
        # A pointer's file may have changed since its last commit.
        old -= bool(old) and _text(call, row, old) == after
    return Comparison(id=row.id, old=old, new=new, before=_text(call, row, old) if old else "", after=after)


def _text(call: Call, row: DocumentRow, revision: int | None) -> str:
    from waypost.system import textfile

    if revision is None:
        return read_file(call, row.file) if row.file else row.text
    known = revisions(call, row.id)
    if not 1 <= revision <= len(known):
        raise NotFound(f"{row.id} has no revision {revision}; it has {len(known)}.")
    if commit := known[revision - 1].commit:
        blob = git.ask(call.cwd, "rev-parse", "--verify", "--quiet", f"{commit}:{row.file}")
        if blob is None:  # that commit deleted the file
            return ""
        return textfile.decode(git.blob(call.cwd, blob, limits.DOCUMENT * 4))
    with call.store.reading():
        written = _texts(call, row)[revision - 1].fields["text"]
    return written if isinstance(written, str) else ""


def _texts(call: Call, row: DocumentRow) -> list[Event]:
    events = applicable(journal.events_of(call.store, row.kind, row.id))
    return [event for event in events if "text" in event.fields]


def _commits(call: Call, file: str) -> list[tuple[str, int, str]]:
    arguments = ("log", "--no-show-signature", f"-{_MOST_COMMITS}", "--reverse", "--format=%H %at %an", "--")
    if "\0" in file or not (call.worktree and git.checkout(call.cwd).commit):
        return []
    log = git.ask(call.worktree, *arguments, f":(literal){file}")
    entries = (line.split(" ", 2) for line in (log or "").split("\n") if line)
    return [(author, int(seconds) * SECOND, commit) for commit, seconds, author in entries]


def file_name(call: Call, given: str) -> str:
    """The file's path from the top of the project, given one from the caller's directory."""
    from waypost.db import paths

    path = os.path.realpath(
        os.path.join(call.cwd, limits.text(given, "file's path", required=True, limit=limits.LINE))
    )
    name = os.path.relpath(path, paths.top(call))
    if _inside(call, name) is None:
        raise BadInput(f"{given} is outside the project, so it cannot be pointed to. Store its text instead.")
    if not os.path.isfile(path):
        raise BadInput(f"There is no file {given}. Check the path.")
    read_file(call, name)  # so that a file which could never be shown is refused now
    return name


def file_path(call: Call, name: str) -> str:
    """Where a pointer's file is in this checkout."""
    path = _inside(call, name)
    if path is None or not os.path.isfile(path):
        raise NotFound(f"{name} is not in this checkout. It may be on another branch, or have moved.")
    return path


def read_file(call: Call, name: str) -> str:
    """The text of a pointer's file."""
    from waypost.system import textfile

    text = textfile.read(file_path(call, name), limits.DOCUMENT * 4)
    if "\0" in text:
        raise BadInput(f"{name} is not a text file. Point to a Markdown file that links to it.")
    return text


def _inside(call: Call, name: str) -> str | None:
    from waypost.db import paths

    top = paths.top(call)
    path = os.path.realpath(os.path.join(top, name.replace("\0", "")))
    parts = os.path.relpath(path, top).split(os.sep)
    return None if {os.pardir, ".git"} & set(parts) else path

"""Reading a document, now or as it was. A pointer's revisions are its file's commits."""

from waypost import limits
from waypost.db import journal
from waypost.db.call import Call
from waypost.db.events import Event
from waypost.db.merge import applicable
from waypost.db.tables import DocumentRow
from waypost.errors import NotFound
from waypost.knowledge import documents, repository_files
from waypost.results import Comparison, Reading, Revision
from waypost.system import git
from waypost.util.times import SECOND, to_datetime

_MOST_COMMITS = 500


def read(call: Call, document_id: str, revision: int | None = None) -> Reading:
    """A document with its text, now or at a revision. Only a pointer's earlier text runs git."""
    with call.store.reading():
        row = documents.require(call, document_id)
        document = documents.records(call, [row])[0]
    text = _text(call, row, revision)
    if revision is None and not row.file:
        documents.note_read(call, row.id, row.revision)
    path = repository_files.path_of(call, row.file) if row.file and revision is None else None
    return Reading(record=document, text=text, path=path)


def revisions(call: Call, document_id: str) -> tuple[Revision, ...]:
    """A document's revisions, oldest first."""
    with call.store.reading():
        row = documents.require(call, document_id)
        written = [(event.actor, event.at, None) for event in _texts(call, row)]
    found = _commits(call, row.file) if row.file else written
    return tuple(
        Revision(number=number, author=author, at=to_datetime(at), commit=commit)
        for number, (author, at, commit) in enumerate(found, 1)
    )


def compare(call: Call, document_id: str, old: int | None = None, new: int | None = None) -> Comparison:
    """Two texts of a document: by default, now and the revision before. Revision 0 is the empty text."""
    with call.store.reading():
        row = documents.require(call, document_id)
    after = _text(call, row, new)
    if old is None:
        old = new or len(revisions(call, row.id))
        # A pointer's file may have changed since its last commit.
        old -= bool(old) and _text(call, row, old) == after
    return Comparison(id=row.id, old=old, new=new, before=_text(call, row, old) if old else "", after=after)


def _text(call: Call, row: DocumentRow, revision: int | None) -> str:
    if revision is None:
        return repository_files.read(call, row.file) if row.file else row.text
    known = revisions(call, row.id)
    if not 1 <= revision <= len(known):
        raise NotFound(f"{row.id} has no revision {revision}; it has {len(known)}.")
    if commit := known[revision - 1].commit:
        text = git.bounded(
            call.worktree or call.cwd, limits.DOCUMENT * 4, "cat-file", "blob", f"{commit}:{row.file}"
        )[0]
        return text.removeprefix("\ufeff").replace("\r\n", "\n")
    with call.store.reading():
        written = _texts(call, row)[revision - 1].fields["text"]
    return written if isinstance(written, str) else ""


def _texts(call: Call, row: DocumentRow) -> list[Event]:
    return [
        event
        for event in applicable(journal.events_of(call.store, row.kind, row.id))
        if "text" in event.fields
    ]


def _commits(call: Call, file: str) -> list[tuple[str, int, str]]:
    arguments = ("log", "--no-show-signature", f"-{_MOST_COMMITS}", "--reverse", "--format=%H %at %an", "--")
    log = (
        git.output(call.worktree, *arguments, f":(literal){file}")
        if call.worktree and "\0" not in file
        else None
    )
    entries = (line.split(" ", 2) for line in (log or "").split("\n") if line)
    return [(author, int(seconds) * SECOND, commit) for commit, seconds, author in entries]

"""Documents: stored Markdown with revisions, or a pointer to a file, so that nobody keeps two copies."""

from collections.abc import Sequence
from contextlib import suppress

from peewee import ModelSelect

from waypost.db import leases, named_queries, rows
from waypost.db.call import Call, reading
from waypost.db.tables import DocumentRow
from waypost.errors import StoreError
from waypost.knowledge import anchors
from waypost.records import Document
from waypost.work import lookup


@reading
def document(call: Call, document_id: str) -> Document:
    """One document, by its id."""
    return records(call, [require(call, document_id)])[0]


def on(call: Call, task: str) -> tuple[Document, ...]:
    """The task's own documents, then its ancestors'."""
    lineage = [task, *lookup.ancestors(call, task)]
    found = named_queries.documents_on(call.store, lineage)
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


def standing_rows() -> "ModelSelect[DocumentRow]":
    """The query for the documents in force."""
    return DocumentRow.select().where(~DocumentRow.withdrawn)


def require(call: Call, document_id: str) -> DocumentRow:
    """The row of a document, or `NotFound`."""
    return rows.require(call, DocumentRow, document_id, "doc list")


def records(call: Call, found: Sequence[DocumentRow]) -> list[Document]:
    """The public records of these rows."""
    return [
        Document(
            **common,
            title=row.title,
            type=row.type,
            file=row.file,
            tasks=tuple(row.tasks),
            revision=row.revision,
            updated_by=row.updated_by,
            status="withdrawn" if row.withdrawn else "standing",
        )
        for row, common in anchors.with_common(call, found)
    ]


def _read_key(call: Call, document: str) -> str:
    return f"read.{document}.{call.caller.name}"


def _last_read(call: Call, row: DocumentRow) -> int | None:
    return int(call.store.local_value(_read_key(call, row.id), 0)) if call.caller.is_agent else None

"""The tables that the journal yields, one a kind of record. They can be rebuilt from it at any time."""

from peewee import TextField

from waypost.db.record_row import RecordRow, Table
from waypost.db.tables.knowledge import (
    KNOWLEDGE_TABLES,
    DecisionRow,
    DocumentRow,
    InvariantRow,
    KnowledgeRow,
    MemoryRow,
    ProposalRow,
)
from waypost.db.tables.work import (
    STATE_KEYS,
    CheckpointRow,
    LinkRow,
    MemoRow,
    NoteRow,
    QuestionRow,
    TaskRow,
    VerificationRow,
)

__all__ = [
    "DERIVED_TABLES",
    "KNOWLEDGE_TABLES",
    "RECORD_TABLES",
    "STATE_KEYS",
    "CheckpointRow",
    "DecisionRow",
    "DocumentRow",
    "InvariantRow",
    "KnowledgeRow",
    "LinkRow",
    "MemoRow",
    "MemoryRow",
    "NoteRow",
    "ProposalRow",
    "QuestionRow",
    "TaskRow",
    "VerificationRow",
]


class ConflictRow(Table):
    """A field that two people set differently without seeing each other's change."""

    kind = TextField()
    record = TextField()
    field = TextField()

    class Meta:
        table_name = "conflicts"
        indexes = ((("record", "kind", "field"), True),)


RECORD_TABLES: dict[str, type[RecordRow]] = {
    table.kind: table
    for table in (
        TaskRow,
        LinkRow,
        NoteRow,
        CheckpointRow,
        DecisionRow,
        InvariantRow,
        MemoryRow,
        QuestionRow,
        MemoRow,
        ProposalRow,
        DocumentRow,
        VerificationRow,
    )
}
DERIVED_TABLES: tuple[type[Table], ...] = (*RECORD_TABLES.values(), ConflictRow)

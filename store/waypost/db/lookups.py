"""The tables that the journal yields beside its records, so that a question need not read them all."""

from peewee import CompositeKey, IntegerField, TextField

from waypost.db.record_row import JsonField, Table


class ConflictRow(Table):
    """A field that two people set differently without seeing each other's change."""

    kind = TextField()
    record = TextField()
    field = TextField()

    class Meta:
        table_name = "conflicts"
        indexes = ((("record", "kind", "field"), True),)


class AnchorRow(Table):
    """A path pattern of a piece of knowledge that is not withdrawn. See anchors.py."""

    stem = TextField()
    pattern = TextField()
    kind = TextField()
    record = TextField(index=True)
    clue = TextField()
    breadth = IntegerField()
    version = IntegerField()

    class Meta:
        table_name = "anchors"
        primary_key = CompositeKey("stem", "pattern", "kind", "record")
        without_rowid = True


class FoldRow(Table):
    """A part of the saved merge of a record with many events. See folds.py."""

    record = TextField()
    kind = TextField()
    part = TextField()
    value = JsonField()

    class Meta:
        table_name = "folds"
        primary_key = CompositeKey("record", "kind", "part")
        without_rowid = True


class ThreadRow(Table):
    """The highest clock among a task's events, or an author's checkpoints without one. See clocks.py."""

    name = TextField(primary_key=True)
    clock = IntegerField()
    at = IntegerField()

    class Meta:
        table_name = "threads"
        without_rowid = True


class TaskCommitRow(Table):
    """A commit, or a commit's mark, that a state of a task names. See commit_index.py."""

    role = TextField()
    name = TextField()
    at = IntegerField()
    task = TextField()

    class Meta:
        table_name = "task_commits"
        primary_key = CompositeKey("role", "name", "at", "task")
        without_rowid = True
        indexes = ((("role", "at"), False),)

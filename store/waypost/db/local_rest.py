"""The local tables whose models no everyday command needs.

They stand apart from `local.py` because a model takes long to define.
"""

from peewee import AutoField, CompositeKey, IntegerField, TextField

from waypost.db.record_row import JsonField, Table


class NewsRow(Table):
    """A post for one agent, or for everyone. One with no event says that a claim was held or freed."""

    id = AutoField()
    audience = TextField(index=True)
    actor = TextField()
    record = TextField(index=True)
    event = TextField(null=True)

    class Meta:
        table_name = "news"


class DeliveryRow(Table):
    """An agent was told of a record as it stood at the post `as_of`. These rows are never removed."""

    record = TextField()
    agent = TextField()
    as_of = IntegerField()

    class Meta:
        table_name = "deliveries"
        primary_key = CompositeKey("record", "agent")


class MentionRow(Table):
    """A briefing gave an agent only the start of a record, so it is still to be delivered."""

    record = TextField()
    agent = TextField()

    class Meta:
        table_name = "mentions"
        primary_key = CompositeKey("record", "agent")
        without_rowid = True


class KnownRow(Table):
    """An agent's present context holds all that the record now says. See deliveries.py."""

    context = TextField()
    record = TextField(index=True)

    class Meta:
        table_name = "known"
        primary_key = CompositeKey("context", "record")
        without_rowid = True


class ViewedRow(Table):
    """A file's change that was marked as viewed in a task's review, by its content id."""

    task = TextField()
    content = TextField()

    class Meta:
        table_name = "viewed"
        primary_key = CompositeKey("task", "content")


class DraftRow(Table):
    """A review comment that a person has not sent yet. `place` has the fields that its note will have."""

    seq = AutoField()
    id = TextField(unique=True)
    task = TextField(index=True)
    author = TextField()
    at = IntegerField()
    place = JsonField()
    text = TextField()

    class Meta:
        table_name = "drafts"


class LocalValueRow(Table):
    """Settings, and counters such as the logical clock."""

    key = TextField(primary_key=True)
    value = JsonField()

    class Meta:
        table_name = "local_values"

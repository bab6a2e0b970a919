"""The local tables that keep what git or a survey last said, so that it is not asked again."""

from peewee import CompositeKey, IntegerField, TextField

from waypost.db.record_row import JsonField, Table


class FindingRow(Table):
    """What the last survey found amiss with a record, or with it and an `other`. See knowledge/survey.py."""

    record = TextField()
    type = TextField()
    other = TextField(index=True)
    born = IntegerField()

    class Meta:
        table_name = "findings"
        primary_key = CompositeKey("record", "type", "other")


class CommitRow(Table):
    """The files that a commit, or a submodule's move, changed. That never alters, so git is asked once."""

    id = TextField(primary_key=True)
    changes = JsonField()

    class Meta:
        table_name = "commits"


class LandingRow(Table):
    """How approved work stood to the trunk when that was at `tips`. See views/landing.py."""

    task = TextField(primary_key=True)
    commit = TextField()
    approved_at = IntegerField()
    author = TextField()
    state = TextField(index=True)  # unmerged, merged, nothing or unknown
    target = TextField()
    tips = TextField()
    conflicts = JsonField()
    remarks = JsonField()  # why the merge could not be tried

    class Meta:
        table_name = "landings"


class GitAnswerRow(Table):
    """What git said of some commits, such as where they conflict. It is kept for a day."""

    key = TextField(primary_key=True)
    at = IntegerField(index=True)
    answer = JsonField()

    class Meta:
        table_name = "git_answers"

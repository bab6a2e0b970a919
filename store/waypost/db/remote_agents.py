"""The agents of a team's other stores, as the relay last heard of them. No everyday command loads this."""

from peewee import BooleanField, CompositeKey, IntegerField, TextField

from waypost.db.record_row import JsonField, Table


class RemoteAgentRow(Table):
    """Its times are on this machine's clock. See team/presence.py."""

    store = TextField()
    name = TextField()
    machine = TextField()
    host = TextField(null=True)
    state = TextField()  # working, waiting, free, or one of the troubles of a stuck agent
    task = TextField(null=True)  # the one that it is stuck on
    since = IntegerField()  # when it became stuck
    times = IntegerField()  # how often its command has failed
    hooked = BooleanField()
    seen_at = IntegerField()
    expires_at = IntegerField()
    heard = JsonField()  # of the events that were news to everyone, from the clock `heard_from` on
    heard_from = IntegerField()
    told = JsonField()  # the records that it was last told of

    class Meta:
        table_name = "remote_agents"
        primary_key = CompositeKey("store", "name")

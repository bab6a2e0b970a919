"""The tables that a rebuild leaves alone: the journal itself, and what only this machine knows."""

from peewee import SQL, AutoField, BooleanField, CompositeKey, IntegerField, Node, TextField

from waypost.db.record_row import JsonField, Table

# These rows are written in plain SQL, so the default must be the database's own.
_ZERO: list[Node] = [SQL("DEFAULT 0")]


class EventRow(Table):
    """An event's line exactly as it came, with the keys that it is looked up by."""

    seq = AutoField()  # the order of arrival here, which differs between clones
    id = TextField(unique=True)
    kind = TextField()
    record = TextField(index=True)
    task = TextField(null=True)
    actor = TextField()
    line = TextField()

    class Meta:
        table_name = "events"


EventRow.add_index(EventRow.task, name="events_task", where=SQL("task IS NOT NULL"))
# Partial, so that only a query that spells the condition uses it. SQLite would prefer it to that of records.
EventRow.add_index(EventRow.actor, name="events_actor", where=SQL("actor != ''"))


class AgentRow(Table):
    """An agent seen here. One lease covers all of its claims, since any call renews them all."""

    name = TextField(primary_key=True)
    host = TextField(null=True)
    worktree = TextField(null=True)
    seen_at = IntegerField()
    expires_at = IntegerField()
    waiting_since = IntegerField(null=True)
    hooked = BooleanField(constraints=_ZERO)  # a hook has fired for it
    briefed = BooleanField(constraints=_ZERO)  # it has had a whole briefing
    owes_briefing = BooleanField(constraints=_ZERO)
    compacting = BooleanField(constraints=_ZERO)  # its host is writing a summary of the conversation
    stand_ins = IntegerField(constraints=_ZERO)  # subagents now at work under its own name
    prompt = TextField(null=True)  # the permission prompt that it met after its last call
    # The last post that it heard, of those to it and of those to everyone.
    heard_own = IntegerField(constraints=_ZERO)
    heard_all = IntegerField(constraints=_ZERO)
    woken = IntegerField(constraints=_ZERO)  # the last post that it was woken for
    woken_at = IntegerField(constraints=_ZERO)
    cleared_trouble = IntegerField(constraints=_ZERO)  # when the trouble began that the person has cleared

    class Meta:
        table_name = "agents"


class LeaseRow(Table):
    """A claim that an agent made here, or with no `agent`, one that the hub times. No other can lapse."""

    task = TextField(primary_key=True)
    claim = TextField()
    agent = TextField()
    reminded_at = IntegerField(constraints=_ZERO)
    hub_until = IntegerField(null=True)  # when a team's hub was last known to end it, on this machine's clock

    class Meta:
        table_name = "leases"


class HostSessionRow(Table):
    """The name given to an agent host's session id."""

    key = TextField(primary_key=True)
    agent = TextField()
    host = TextField()
    state = TextField()
    process = TextField(null=True, index=True)
    worktree = TextField(null=True)
    tmux = TextField(null=True)  # the pane, if it is known, then a space and the server's socket

    class Meta:
        table_name = "host_sessions"


class StaleRow(Table):
    """What git last said: the commits on the trunk that changed a record's paths after it was anchored."""

    worktree = TextField()  # the git directory that a clone's worktrees share
    kind = TextField()
    record = TextField()
    anchored_at = IntegerField()
    commits = JsonField()

    class Meta:
        table_name = "stale"
        primary_key = CompositeKey("worktree", "kind", "record")

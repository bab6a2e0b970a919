"""The tables of one project, which has a schema to itself."""

from types import SimpleNamespace
from typing import Any

from peewee import SQL, BigIntegerField, BooleanField, CompositeKey, Database, Field, Model, TextField


class _Moment(Field):
    field_type = "timestamptz"


class _Json(Field):
    field_type = "json"  # jsonb refuses \u0000


def _default(value: str) -> list[Any]:
    return [SQL(f"DEFAULT {value}")]


def bound(to: Database, schema_name: str) -> SimpleNamespace:
    """The models at one connection. Each query names the schema, since a pooler keeps no search path."""

    class Table(Model):
        class Meta:
            database = to
            schema = schema_name
            legacy_table_names = False

    class Project(Table):
        """One row. Its lock puts events and grants in order."""

        version = BigIntegerField()
        last_seq = BigIntegerField(constraints=_default("0"))
        last_fence = BigIntegerField(constraints=_default("0"))
        retention_days = BigIntegerField(null=True)

        class Meta:
            primary_key = False

    class Event(Table):
        """Rows are never deleted: their ids keep replicas from sending back what has gone."""

        seq = BigIntegerField(primary_key=True)
        mark = TextField(constraints=_default("left(gen_random_uuid()::text, 13)"))
        id = TextField(unique=True)
        kind = TextField(null=True)
        record = TextField(null=True)
        task = TextField(null=True, index=True)
        is_redaction = BooleanField(constraints=_default("false"))
        line = TextField(null=True)  # null once retention has dropped it
        sender = TextField(constraints=_default("session_user"))
        received = _Moment(constraints=_default("clock_timestamp()"))

        class Meta:
            table_name = "events"
            indexes = ((("kind", "record"), False),)

    Event.add_index(Event.index(Event.record, name="events_redactions").where(SQL("is_redaction")))

    class Claim(Table):
        task = TextField(primary_key=True)
        token = TextField(index=True)
        holder = TextField()
        machine = TextField()
        store = TextField()
        fence = BigIntegerField()
        expires = _Moment(null=True)

        class Meta:
            table_name = "claims"

    class Agent(Table):
        store = TextField()
        name = TextField()
        machine = TextField()
        details = _Json()
        expires = _Moment()

        class Meta:
            table_name = "agents"
            primary_key = CompositeKey("store", "name")

    class Replica(Table):
        store = TextField(primary_key=True)
        machine = TextField()
        role = TextField()
        seen = _Moment()

        class Meta:
            table_name = "replicas"

    return SimpleNamespace(Project=Project, Event=Event, Claim=Claim, Agent=Agent, Replica=Replica)

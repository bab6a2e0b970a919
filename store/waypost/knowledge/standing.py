"""Which knowledge is in force: what is not withdrawn and, if it is a decision, not superseded."""

from typing import TypeVar

from peewee import ModelSelect

from waypost.db import conditions, knowledge_queries
from waypost.db.call import Call
from waypost.db.tables import DecisionRow, KnowledgeRow

Row = TypeVar("Row", bound=KnowledgeRow)


def rows(table: type[Row]) -> "ModelSelect[Row]":
    """The query for a table's records in force."""
    query = table.select().where(~table.withdrawn)
    return query.where(table.id.not_in(conditions.SUPERSEDED_IDS)) if table is DecisionRow else query


def count(call: Call, table: type[KnowledgeRow]) -> int:
    """How many are in force."""
    return knowledge_queries.count_in_force(call.store, table)

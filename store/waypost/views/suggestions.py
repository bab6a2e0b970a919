"""Ids that start with what has been typed, for a shell to complete."""

from peewee import fn

from waypost.db import rows
from waypost.db.call import Call, reading
from waypost.db.tables import RECORD_TABLES, KnowledgeRow, TaskRow
from waypost.util.text import one_line

_MOST_SUGGESTED = 50


@reading
def starting(call: Call, typed: str, kinds: tuple[str, ...]) -> dict[str, str]:
    """Ids that start with the typed text, each with its headline: tasks in list order, else newest first."""
    found = {}
    whole, prefixed = rows.spellings(typed)
    for table in (RECORD_TABLES[kind] for kind in kinds):
        query = table.select().where((fn.instr(table.id, whole) == 1) | (fn.instr(table.id, prefixed) == 1))
        if issubclass(table, KnowledgeRow):
            query = query.where(~table.withdrawn)
        order = TaskRow.place if table is TaskRow else table.version.desc()
        for row in call.store.rows(query.order_by(order).limit(_MOST_SUGGESTED)):
            # A shell drops whatever does not continue the typed text, and an id works without its prefix.
            spelled = row.id if row.id.startswith(typed) else typed + row.id[len(prefixed) :]
            found[spelled] = one_line(row.headline(), 60)
    return found

"""Ids that start with what has been typed, for a shell to complete."""

from waypost.db import rows
from waypost.db.call import Call, reading
from waypost.db.tables import RECORD_TABLES, KnowledgeRow, TaskRow
from waypost.util.text import one_line

_MOST = 50


@reading
def starting(call: Call, typed: str, kinds: tuple[str, ...]) -> dict[str, str]:
    """Each with its headline: unfinished work in the order of every list, and else the newest."""
    found = {}
    starts = rows.spellings(typed)
    for table in (RECORD_TABLES[kind] for kind in kinds):
        standing = "AND NOT withdrawn" * issubclass(table, KnowledgeRow)
        order = "place" if table is TaskRow else "version DESC"
        matching = f"(instr(id, ?) = 1 OR instr(id, ?) = 1) {standing} ORDER BY {order} LIMIT {_MOST}"
        for row in call.store.select(table, matching, *starts):
            # A shell drops whatever does not continue the typed text, and an id works without its prefix.
            spelled = row.id if row.id.startswith(typed) else typed + row.id[len(starts[1]) :]
            found[spelled] = one_line(row.headline(), 60)
    return found

"""Reads of the journal for history, activity and the briefing.

They are SQL because they are on the path of `show`, `claim` and `prime`, where building a query costs more
than running it.
"""

from weakref import WeakKeyDictionary

from waypost.db import journal
from waypost.db.events import FORMAT, Event, to_json
from waypost.db.store import Store
from waypost.records import ECHOED_ACTIONS

# A submission, a handoff, a send-back or a reassignment writes a checkpoint, which tells the whole action.
# Its echoes are the task's change of state, and the clearing of the last handoff that may follow that.
_IS_ECHO = f"""(
    kind = 'task' AND json_extract(line, '$.action') IN {ECHOED_ACTIONS}
    OR kind = 'checkpoint' AND json_extract(line, '$.action') = 'seen' AND json_extract(line, '$.batch') = (
        SELECT json_extract(b.line, '$.batch') FROM events b WHERE b.seq = events.seq - 1 AND b.kind = 'task'
    )
)"""
_CLOCK = "json_extract(line, '$.clock')"  # with the id, an event's `sort_key`
# For each open store: the seq and id of the last event that was examined, and the echoes up to it.
_known: "WeakKeyDictionary[Store, tuple[int, str, list[int]]]" = WeakKeyDictionary()


def history_of(store: Store, record: str, limit: int = 0) -> tuple[list[Event], int]:
    """The latest events of a record and of what hangs on it, oldest first, and the count of all."""
    own = "SELECT seq FROM events WHERE record = ?1 UNION SELECT seq FROM events WHERE task = ?1"
    total = int(store.sql(f"SELECT count(*) FROM ({own})", record).fetchone()[0])
    if 0 < limit < total:
        own = f"SELECT seq FROM events WHERE seq IN ({own}) ORDER BY {_CLOCK} DESC, id DESC LIMIT {limit:d}"
    return _events(store, f"seq IN ({own})", record), total


def versions_of(store: Store, kind: str, record: str, limit: int = 0) -> tuple[list[Event], int]:
    """The latest events that changed a record's text, oldest first, and the count of all."""
    changes = f"""SELECT seq FROM (
        SELECT seq, clock, id, text, lag(text) OVER (ORDER BY clock, id) AS before FROM (
            SELECT seq, id, {_CLOCK} AS clock, json_extract(line, '$.fields.text') AS text FROM events
            WHERE record = ? AND kind = ? AND json_type(line, '$.fields.text') = 'text'
                AND json_extract(line, '$.v') <= {FORMAT}
        )
    ) WHERE text IS NOT before ORDER BY clock, id"""
    found = [seq for (seq,) in store.sql(changes, record, kind)]
    return _events(store, "seq IN (SELECT value FROM json_each(?))", to_json(found[-limit:])), len(found)


def edits_of(store: Store, task: str, limit: int) -> list[Event]:
    """The latest events of a task, its notes and its links, oldest first."""
    return _events(
        store, "task = ? AND kind IN ('task', 'note', 'link') ORDER BY seq DESC LIMIT ?", task, limit
    )


def echoes(store: Store) -> list[int]:
    """The `seq` of every echo, in order. After the first call, only new events are read."""
    seq, event, found = _known.get(store, (0, "", []))
    if seq and _id_at(store, seq) == event:
        among = f"seq > {seq}"
    else:  # the first call, or a backup was restored
        handovers = "FROM checkpoints WHERE type != 'checkpoint'"
        among, found = f"record IN (SELECT task {handovers} UNION SELECT id {handovers})", []
    last = journal.last_seq(store)
    found = found + sorted(
        one for (one,) in store.sql(f"SELECT seq FROM events WHERE {among} AND {_IS_ECHO}")
    )
    _known[store] = last, _id_at(store, last), found
    return found


def _id_at(store: Store, seq: int) -> str:
    return next((event for (event,) in store.sql("SELECT id FROM events WHERE seq = ?", seq)), "")


def _events(store: Store, condition: str, *parameters: object) -> list[Event]:
    found = store.sql(f"SELECT line FROM events WHERE {condition}", *parameters)
    return sorted((Event.decode(line) for (line,) in found), key=lambda event: event.sort_key)

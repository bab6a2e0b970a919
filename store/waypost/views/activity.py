"""The journal as it arrived here, newest first."""

from waypost import limits
from waypost.db import journal, rows
from waypost.db.call import Call, reading
from waypost.db.events import Event
from waypost.db.tables import RECORD_TABLES
from waypost.records import Page
from waypost.results import ActivityEntry
from waypost.util.frozen import Frozen
from waypost.util.text import encodable, one_line
from waypost.views import history
from waypost.work import lookup

_LOOKED = "activity.looked"
_TITLED = "task IN (SELECT id FROM tasks WHERE instr(lower(title), lower(?)))"


class ActivityFilter(Frozen):
    actors: tuple[str, ...] = ()  # any part of a name
    kinds: tuple[str, ...] = ()
    task: str | None = None  # its id, or part of its title
    words: tuple[str, ...] = ()
    since: int | None = None  # a time
    after: int = 0  # a `seq`

    @classmethod
    def parse(cls, text: str) -> "ActivityFilter":
        """Any text is a filter: `by:amber kind:decision task:ID` and words. Half a kind's name will do."""
        terms = [term.partition(":") for term in encodable(text).split()[:20]]

        def values(*keys: str) -> tuple[str, ...]:
            return tuple(value for key, colon, value in terms if colon and key.lower() in keys and value)

        typed = [value.lower() for value in values("kind", "type")]
        return cls(
            actors=values("by"),
            kinds=tuple(
                kind
                for start in typed
                for kind in [k for k in RECORD_TABLES if k.startswith(start)] or [start]
            ),
            task=next(iter(values("task")), None),
            words=tuple(
                "".join(term)
                for term in terms
                if not (term[1] and term[0].lower() in ("by", "kind", "type", "task"))
            ),
        )


@reading
def page(call: Call, wanted: ActivityFilter, limit: int = 0, offset: int = 0) -> Page[ActivityEntry]:
    return Page(entries(call, wanted, limit, offset), count(call, wanted))


@reading
def entries(call: Call, wanted: ActivityFilter, limit: int = 0, offset: int = 0) -> tuple[ActivityEntry, ...]:
    rows.require_range(limit, offset)
    where, values = _conditions(wanted)
    found = call.store.sql(
        f"""SELECT seq, line, title FROM events LEFT JOIN tasks ON tasks.id = task WHERE seq IN (
            SELECT seq FROM events WHERE {where} ORDER BY seq DESC LIMIT ? OFFSET ?
        ) ORDER BY seq DESC""",
        *(*values, limit or -1, offset),
    )
    return tuple(
        ActivityEntry(
            **vars(history.change(Event.decode(line))), seq=seq, task_title=title and one_line(title, 120)
        )
        for seq, line, title in found
    )


@reading
def count(call: Call, wanted: ActivityFilter) -> int:
    """With `after` set to an entry's `seq`, this is that entry's position."""
    if wanted == ActivityFilter(after=wanted.after):  # the journal has no gaps
        return max(journal.last_seq(call.store) - wanted.after, 0)
    where, values = _conditions(wanted)
    return int(call.store.sql(f"SELECT count(*) FROM events WHERE {where}", *values).fetchone()[0])


@reading
def checked(call: Call, wanted: ActivityFilter) -> ActivityFilter:
    """Refuses an unknown kind or task, where a filter that is being typed would just match nothing."""
    for kind in wanted.kinds:
        limits.one_of(kind, tuple(RECORD_TABLES), "kind of record")
    if wanted.task is not None:
        lookup.require(call, wanted.task)
    return wanted


@reading
def last_looked(call: Call) -> int:
    """The `seq` of the newest entry that the person has had on screen."""
    return int(call.store.local_value(_LOOKED, 0))


def mark_looked(call: Call, seq: int) -> None:
    with call.store.writing(durable=False):
        call.store.set_local_value(_LOOKED, max(seq, last_looked(call)))


def _conditions(wanted: ActivityFilter) -> tuple[str, list[object]]:
    conditions: list[tuple[str, tuple[object, ...]]] = [("seq > ?", (wanted.after,))]
    if wanted.actors:
        by = " OR ".join(["instr(lower(actor), lower(?))"] * len(wanted.actors))
        conditions.append((f"({by})", tuple(map(encodable, wanted.actors))))
    if wanted.kinds:
        conditions.append((f"kind IN ({', '.join('?' * len(wanted.kinds))})", wanted.kinds))
    if wanted.task is not None:
        conditions.append((f"(task IN (?, ?) OR {_TITLED})", (*rows.spellings(wanted.task), wanted.task)))
    if wanted.since is not None:
        conditions.append(("json_extract(line, '$.at') >= ?", (wanted.since,)))
    said = "lower(actor || ' ' || record || json_extract(line, '$.action', '$.fields'))"
    # The screen says "closed" and names a task by its title, where the journal has "close" and an id.
    # Each LIKE lets through too much, but spares most lines the parsing, which takes five times as long.
    worded = f"""({_TITLED} OR line LIKE ? AND instr({said}, lower(?))
        OR line LIKE ? AND instr(lower(?), json_extract(line, '$.action')) = 1)"""
    conditions += [
        (worded, (word, f"%{word[:100]}%", word, f'%"action":"{word[:2]}%', word)) for word in wanted.words
    ]
    return " AND ".join(sql for sql, _ in conditions), [value for _, values in conditions for value in values]

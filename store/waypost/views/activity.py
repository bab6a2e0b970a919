"""The journal as it arrived here, newest first, with one entry for each action."""

import operator
from bisect import bisect_right
from functools import reduce
from typing import Any

from peewee import JOIN, fn

from waypost import limits
from waypost.db import activity, journal, rows
from waypost.db.call import Call, reading
from waypost.db.events import Event
from waypost.db.local import EventRow
from waypost.db.tables import RECORD_TABLES, TaskRow
from waypost.errors import BadInput
from waypost.records import Page
from waypost.results import ActivityEntry
from waypost.util.frozen import Frozen
from waypost.util.text import encodable, one_line
from waypost.views import history
from waypost.work.filters import checked_query, is_negated, under

_LOOKED = "activity.looked"
_KEYS = ("by", "kind", "type", "task", "parent")
# How a word for an action can start, where the checkpoint that tells of it has another name.
_ACTIONS = {
    "submit": "submission",
    "send": "rejection",
    "sent": "rejection",
    "hand": "handoff",
    "reassign": "handoff",
}


class ActivityFilter(Frozen):
    actors: tuple[str, ...] = ()  # any part of a name
    kinds: tuple[str, ...] = ()
    task: str | None = None  # its id, or part of its title
    parents: tuple[str, ...] = ()  # the entry's task is under one of them
    words: tuple[str, ...] = ()
    without: tuple["ActivityFilter", ...] = ()  # one term each
    since: int | None = None  # a time
    after: int = 0  # a `seq`

    @classmethod
    def of(cls, query: str) -> "ActivityFilter":
        """Read a finished query, refusing what `parse` would pass over."""
        terms = [term.partition(":") for term in checked_query(query).split()]
        named = [(key.lower(), value) for key, colon, value in terms if colon]
        for key, value in named:
            if key.removeprefix("-") in _KEYS:
                limits.filled(value, f"{key} filter")
        if len({value for key, value in named if key == "task"}) > 1:
            raise BadInput("task: takes one task. Give it once.")
        return cls.parse(query)

    def problem(self) -> str:
        """Why a filter that is being typed can find nothing. Empty when it is sound."""
        try:
            for kind in (kind for one in (self, *self.without) for kind in one.kinds):
                limits.one_of(kind, tuple(RECORD_TABLES), "kind of record")
        except BadInput as error:
            return error.cause
        return ""

    @classmethod
    def parse(cls, text: str) -> "ActivityFilter":
        """Any text is a filter: `by:amber kind:decision task:ID` and words. Half a kind's name will do."""
        given = encodable(text).split()[: limits.TERMS]
        terms = [term.partition(":") for term in given if term != "-" and not is_negated(term)]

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
            parents=values("parent"),
            without=tuple(cls.parse(term[1:]) for term in given if is_negated(term)),
            words=tuple("".join(term) for term in terms if not (term[1] and term[0].lower() in _KEYS)),
        )


@reading
def page(call: Call, wanted: ActivityFilter, limit: int = 0, offset: int = 0) -> Page[ActivityEntry]:
    return Page(entries(call, wanted, limit, offset), count(call, wanted))


@reading
def entries(call: Call, wanted: ActivityFilter, limit: int = 0, offset: int = 0) -> tuple[ActivityEntry, ...]:
    rows.require_range(limit, offset)
    newest = EventRow.seq.desc()
    on_page = _matching(call, wanted).order_by(newest).limit(limit or -1).offset(offset)
    query = EventRow.select(EventRow.seq, EventRow.line, TaskRow.title).where(EventRow.seq.in_(on_page))
    found = call.store.tuples(
        query.join(TaskRow, JOIN.LEFT_OUTER, TaskRow.id == EventRow.task).order_by(newest)
    )
    return tuple(
        ActivityEntry(
            **vars(history.change(Event.decode(line))), seq=seq, task_title=title and one_line(title, 120)
        )
        for seq, line, title in found
    )


@reading
def count(call: Call, wanted: ActivityFilter) -> int:
    """How many entries match. With `after` set to an entry's `seq`, this is that entry's position."""
    if wanted == ActivityFilter(after=wanted.after):  # the journal has no gaps
        echoes = activity.echoes(call.store)
        hidden = len(echoes) - bisect_right(echoes, wanted.after)
        return max(journal.last_seq(call.store) - wanted.after - hidden, 0)
    return call.store.count(_matching(call, wanted))


@reading
def last_looked(call: Call) -> int:
    """The `seq` of the newest entry that the person has had on screen."""
    return int(call.store.local_value(_LOOKED, 0))


def mark_looked(call: Call, seq: int) -> None:
    with call.store.writing(durable=False):
        call.store.set_local_value(_LOOKED, max(seq, last_looked(call)))


def _matching(call: Call, wanted: ActivityFilter) -> Any:
    """The query for the `seq` of each entry that passes the filter."""
    seq = EventRow.seq
    conditions = [seq > wanted.after, *_conditions(call, wanted)]
    # An entry with no task makes a condition on its task null, which is no match.
    conditions += [fn.coalesce(term, 0) == 0 for one in wanted.without for term in _conditions(call, one)]
    # Where checkpoints are filtered out, an action's echo is all that tells of it.
    is_excluded = any("checkpoint" in one.kinds for one in wanted.without)
    if (not wanted.kinds or "checkpoint" in wanted.kinds) and not is_excluded:
        conditions.append(~rows.among(seq, activity.echoes(call.store)))
    return EventRow.select(seq).where(*conditions)


def _conditions(call: Call, wanted: ActivityFilter) -> list[Any]:
    line = EventRow.line
    conditions = [under(call, EventRow.task, wanted.parents)] if wanted.parents else []
    if wanted.actors:
        conditions.append(reduce(operator.or_, (_has(EventRow.actor, encodable(by)) for by in wanted.actors)))
    if wanted.kinds:
        conditions.append(EventRow.kind.in_(wanted.kinds))
    if wanted.task is not None:
        conditions.append(EventRow.task.in_(rows.meant(call, [TaskRow], wanted.task)) | _titled(wanted.task))
    if wanted.since is not None:
        conditions.append(fn.json_extract(line, "$.at") >= wanted.since)
    action, fields = fn.json_extract(line, "$.action"), fn.json_extract(line, "$.action", "$.fields")
    for word in wanted.words:
        # The screen says "closed" and names a task by its title, where the journal has "close" and an id.
        # Each LIKE lets through too much, but spares most lines the parsing, which takes five times as long.
        said = (line ** f"%{word[:100]}%") & _has(
            EventRow.actor.concat(" ").concat(EventRow.record).concat(fields), word
        )
        verb = next((name for start, name in _ACTIONS.items() if word.lower().startswith(start)), word)
        did = (line ** f'%"action":"{verb[:2]}%') & (fn.instr(fn.lower(verb), action) == 1)
        conditions.append(_titled(word) | said | did)
    return conditions


def _titled(words: str) -> Any:
    return EventRow.task.in_(TaskRow.select(TaskRow.id).where(_has(TaskRow.title, words)))


def _has(text: Any, part: str) -> Any:
    return fn.instr(fn.lower(text), fn.lower(part)) > 0

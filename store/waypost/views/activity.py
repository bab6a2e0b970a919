"""The journal as it arrived here, newest first, with one entry for each action."""

import operator
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from typing import Any

from peewee import JOIN, fn

from waypost import limits
from waypost.db import activity, journal, rows, shortlists
from waypost.db.call import Call, reading
from waypost.db.conditions import unindexed
from waypost.db.events import Event
from waypost.db.local import EventRow
from waypost.db.tables import RECORD_TABLES, TaskRow
from waypost.errors import BadInput
from waypost.records import Page
from waypost.results import ActivityEntry
from waypost.util.frozen import Frozen
from waypost.util.text import encodable, one_line
from waypost.views import browsing, history, sentences
from waypost.views.browsing import Count
from waypost.work.filters import checked_query, is_negated, under

_SHORT = 5_000  # a journal of up to so many events is read whole by a filter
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
def page(call: Call, wanted: ActivityFilter, limit: int = 0) -> Page[ActivityEntry]:
    """The newest entries that pass the filter, with the count of all that do."""
    rows.require_range(limit)
    if wanted == ActivityFilter():
        every = Entries(call, wanted)
        return Page(every.items(limit or every.count().number), every.count().number)
    matching = _matching(call, wanted, _titled)
    if _hides_echoes(wanted):
        matching = matching.where(~rows.among(EventRow.seq, activity.echoes(call.store)))
    newest = call.store.scalars(matching.order_by(EventRow.seq.desc()).limit(limit or -1))
    return Page(_entries(call, newest), call.store.count(matching))


@reading
def browse(call: Call, wanted: ActivityFilter) -> "Entries":
    """The entries that pass the filter, to be counted and paged within the caller's snapshot."""
    return Entries(call, wanted) if wanted == ActivityFilter() else Matches(call, wanted)


class Entries:
    """Every entry. The journal has no gaps, so an entry's place follows from its `seq`."""

    def __init__(self, call: Call, wanted: ActivityFilter) -> None:
        self._call, self._last = call, journal.last_seq(call.store)
        self._echoes = activity.echoes(call.store) if _hides_echoes(wanted) else []

    def count(self, past: int = 0) -> Count:
        """The count, which may stop somewhere past that row."""
        return Count(self.newer(0))

    def newer(self, seq: int) -> int:
        """How many entries came after this one."""
        return max(self._last - seq - len(self._echoes) + bisect_right(self._echoes, seq), 0)

    def items(self, limit: int, offset: int = 0) -> tuple[ActivityEntry, ...]:
        """The entries of one page, newest first."""
        seqs = range(self._last, 0, -1)
        start, stop = (bisect_left(seqs, row, key=self.newer) for row in (offset, offset + limit))
        return _entries(self._call, self._shown(seqs[start:stop]))

    def _shown(self, seqs: Iterable[int]) -> list[int]:
        return [seq for seq in seqs if bisect_left(self._echoes, seq) == bisect_right(self._echoes, seq)]


class Matches(Entries):
    """The entries that pass a filter, found as `browsing` finds a list's rows."""

    def __init__(self, call: Call, wanted: ActivityFilter) -> None:
        super().__init__(call, wanted)
        self._query = _matching(call, wanted, _has_title).order_by(EventRow.seq.desc())
        self._seqs: list[int] = []
        self._untested = self._last  # the newest that has not been tested
        self._step, self._is_shortlisted = browsing.COUNTED_MATCHES, False
        if self._last <= _SHORT:
            self._step = _SHORT
            return
        self._test(self._step + 1, after=self._last - browsing.TRIED)
        if len(self._seqs) < browsing.ENOUGH and (few := _shortlist(call, wanted)) is not None:
            self._query, self._is_shortlisted = self._query.where(rows.among(EventRow.seq, few)), True

    def count(self, past: int = 0) -> Count:
        most = browsing.count_past(past, self._step)
        self._reach(most + 1)
        return Count.up_to(most, len(self._seqs))

    def newer(self, seq: int) -> int:
        while self._untested > seq:
            self._test(_SHORT, after=seq)
        return sum(one > seq for one in self._seqs)

    def items(self, limit: int, offset: int = 0) -> tuple[ActivityEntry, ...]:
        self._reach(offset + limit)
        return _entries(self._call, self._seqs[offset : offset + limit])

    def _reach(self, count: int) -> None:
        while self._untested and len(self._seqs) < count:
            self._test(count - len(self._seqs))

    def _test(self, most: int, after: int = 0) -> None:
        # With the plus, a shortlist is chosen over the range.
        seq = unindexed(EventRow.seq) if self._is_shortlisted else EventRow.seq
        found = self._call.store.scalars(self._query.where(seq > after, seq <= self._untested).limit(most))
        self._seqs += self._shown(found)
        self._untested = found[-1] - 1 if len(found) == most else after


def _shortlist(call: Call, wanted: ActivityFilter) -> list[int] | None:
    words = (*wanted.words, *(wanted.actors if len(wanted.actors) == 1 else ()))
    verbs = {word: _verb(word).lower() for word in words}
    actions = {
        word: {one for one in sentences.ACTIONS if verb.startswith(one)} for word, verb in verbs.items()
    }
    return shortlists.events(call.store, actions)


def _entries(call: Call, seqs: Sequence[int]) -> tuple[ActivityEntry, ...]:
    query = EventRow.select(EventRow.seq, EventRow.line, TaskRow.title).where(rows.among(EventRow.seq, seqs))
    found = call.store.tuples(
        query.join(TaskRow, JOIN.LEFT_OUTER, TaskRow.id == EventRow.task).order_by(EventRow.seq.desc())
    )
    return tuple(
        ActivityEntry(
            **vars(history.change(Event.decode(line))), seq=seq, task_title=title and one_line(title, 120)
        )
        for seq, line, title in found
    )


@reading
def last_looked(call: Call) -> int:
    """The `seq` of the newest entry that the person has had on screen."""
    return int(call.store.local_value(_LOOKED, 0))


def mark_looked(call: Call, seq: int) -> None:
    with call.store.writing(durable=False):
        call.store.set_local_value(_LOOKED, max(seq, last_looked(call)))


def _matching(call: Call, wanted: ActivityFilter, titled: Callable[[str], Any]) -> Any:
    """The query for the `seq` of each event that passes the filter."""
    conditions = _conditions(call, wanted, titled)
    # An entry with no task makes a condition on its task null, which is no match.
    conditions += [
        fn.coalesce(term, 0) == 0 for one in wanted.without for term in _conditions(call, one, titled)
    ]
    return EventRow.select(EventRow.seq).where(*conditions) if conditions else EventRow.select(EventRow.seq)


def _hides_echoes(wanted: ActivityFilter) -> bool:
    """Where checkpoints are filtered out, an action's echo is all that tells of it."""
    is_excluded = any("checkpoint" in one.kinds for one in wanted.without)
    return (not wanted.kinds or "checkpoint" in wanted.kinds) and not is_excluded


def _conditions(call: Call, wanted: ActivityFilter, titled: Callable[[str], Any]) -> list[Any]:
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
        verb = _verb(word)
        did = (line ** f'%"action":"{verb[:2]}%') & (fn.instr(fn.lower(verb), action) == 1)
        conditions.append(said | did | titled(word))
    return conditions


def _verb(word: str) -> str:
    return next((name for start, name in _ACTIONS.items() if word.lower().startswith(start)), word)


def _has_title(words: str) -> Any:
    """As `_titled`, for a query that tests few events."""
    return fn.EXISTS(
        TaskRow.select(TaskRow.id).where(TaskRow.id == EventRow.task, _has(TaskRow.title, words))
    )


def _titled(words: str) -> Any:
    """The condition that the title of an event's task holds the words. It reads every task once."""
    return EventRow.task.in_(TaskRow.select(TaskRow.id).where(_has(TaskRow.title, words)))


def _has(text: Any, part: str) -> Any:
    return fn.instr(fn.lower(text), fn.lower(part)) > 0

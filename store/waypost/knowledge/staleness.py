"""Knowledge is anchored to paths at a commit, and is stale once the trunk gains a change to those paths.

The flags are kept, with the trunk's commits and the place in the journal that they are true for. A refresh
looks only at the commits and the records that are new since.
"""

import json
import operator
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import reduce
from typing import TYPE_CHECKING, Any

from peewee import Value, fn

from waypost import settings
from waypost.db import anchors, conditions, knowledge_queries, queries, rows
from waypost.db.call import Call
from waypost.db.events import to_json
from waypost.db.local import EventRow, StaleRow
from waypost.db.merge import ANCHOR
from waypost.db.prepared import prepared
from waypost.db.tables import KNOWLEDGE_TABLES, KnowledgeRow, TaskRow
from waypost.errors import StoreError
from waypost.hints import Hint, Message
from waypost.knowledge import standing
from waypost.knowledge.standing import Row
from waypost.records import Commit
from waypost.system import git, gitdir, refs
from waypost.util.tuples import NamedTuple
from waypost.work.commits import MADE

if TYPE_CHECKING:
    from waypost.knowledge.history import History

IN_PASSING_SECONDS = 2.0  # when the flags are not what was asked for
THOROUGH_SECONDS = 30.0
_BATCH = 1000
_EVENTS_TO_SKIM = 500
_KEPT = "Stale flags are the last known ones, and may be out of date."

# The commits that flag each record, by its key, with the moment of the anchor that they were judged against.
_Flags = dict[str, tuple[int, list[Sequence[str]]]]


class _Checked(NamedTuple):
    """What the kept flags are true for. The `pending` records have yet to be judged."""

    tips: list[str]
    seq: int
    event: str | None  # the one at `seq`: a restore can put another there
    pending: list[str]


def refresh(call: Call, seconds: float = IN_PASSING_SECONDS) -> Message | None:
    """Bring the flags up to date, or keep them as they are and return why."""
    deadline = time.monotonic() + seconds
    try:
        while not _refresh(call, deadline):
            if time.monotonic() > deadline:
                break
        else:
            return None
    except git.GitTimedOut:
        pass
    except (git.GitFailed, StoreError) as error:
        return call.worded(f"{_KEPT} {error.cause}", *error.hints)
    cause = f"{_KEPT} Git took too long, so the check goes on with the next call."
    return call.worded(cause, Hint("finish it now", "stale"))


def _refresh(call: Call, deadline: float) -> bool:
    """False if another process saved its findings first."""
    with call.store.reading():
        if not call.worktree or not knowledge_queries.any_anchored(call.store):
            return True
        repository, named = call.repository, settings.get(call, "trunk_branch")
        saved = call.store.local_value(f"stale.{repository}")
        before = _Checked(*saved) if saved else None
        seq, event = call.store.tuples(queries.last_event()).fetchone()
        pending = before.pending if before else None
        if before and (before.seq, before.event) != (seq, event):
            if call.store.scalar(queries.event_at(before.seq)) == before.event:
                pending = [*{*before.pending, *_written_since(call, before.seq)}]
            else:
                before = pending = None
    tips = refs.trunk(gitdir.on_disk(repository), named)
    if tips is None:
        tips = refs.trunk_by_git(call.worktree, named, deadline)
    if not tips:
        if named or call.checkout().commit:
            fix = Hint("name the branch that work lands on", "config set", "trunk_branch", "NAME")
            raise git.GitFailed(f"The trunk, {named or 'main'}, is not a branch here.", fix)
        return True  # nothing has been committed yet
    if before and before.tips == tips and not pending and seq - before.seq < _EVENTS_TO_SKIM:
        return True
    if pending is None:
        with call.store.reading():
            pending = [key for key, *_ in call.store.tuples(_every_anchored())]
    now = _Checked(tips, seq, event, pending)
    return _catch_up(call, saved, before.tips if before else tips, now, deadline)


def _catch_up(call: Call, saved: Any, old_tips: list[str], now: _Checked, deadline: float) -> bool:
    from waypost.knowledge.history import History  # most calls never get this far
    from waypost.knowledge.outdating import Judge, bases

    history = History(call, deadline)
    try:
        flags: _Flags = {}
        if old_tips != now.tips:
            flags, unsettled = _follow_trunk(call, history, old_tips, now)
            now = now._replace(pending=[*{*now.pending, *unsettled}])
        if old_tips != now.tips or not now.pending:
            if not _save(call, saved, now, flags):
                return False
            saved = list(now)
        while now.pending:
            batch, now = now.pending[:_BATCH], now._replace(pending=now.pending[_BATCH:])
            flags = dict.fromkeys(batch, (0, []))
            if behind := [row for row in _records(call, batch) if not {*now.tips} <= {*bases(row)}]:
                judge = Judge(call, history, behind, now.tips)
                for row in behind:
                    flags[_key(row)] = row.anchored_at, [(c.id, c.subject) for c in judge.outdating(row)]
            if not _save(call, saved, now, flags):
                return False
            saved = list(now)
    finally:
        history.keep()
    return True


def _follow_trunk(
    call: Call, history: "History", old_tips: list[str], now: _Checked
) -> tuple[_Flags, list[str]]:
    """The flags that the trunk's new commits add to, and the records that must be judged anew."""
    from waypost.knowledge.history import MOST_COMMITS
    from waypost.knowledge.outdating import NAMED, Judge, affected

    with call.store.reading():
        every = call.store.tuples(_every_anchored()).fetchall()
    if history.present(old_tips) != {*old_tips}:
        return {}, [key for key, *_ in every]
    added, dropped = history.graph(now.tips, old_tips), history.graph(old_tips, now.tips)
    if max(len(added.commits), len(dropped.commits)) >= MOST_COMMITS:
        return {}, [key for key, *_ in every]
    watched = [(key, paths, file) for key, paths, file, _ in every]
    hit = {key for graph in (added, dropped) if graph.commits for key in affected(history, graph, watched)}
    unsettled = [key for key, *_, commit in every if commit in added.places or commit in dropped.places]
    if dropped.commits:
        return {}, [*unsettled, *hit]
    records = _records(call, [*hit.difference(unsettled, now.pending)])
    flags: _Flags = {}
    if records:
        judge = Judge(call, history, records, now.tips, old_tips)
        with call.store.reading():
            kept: list[StaleRow] = call.store.rows(_flags_of(call.repository, [row.id for row in records]))
        earlier = {f"{flag.kind} {flag.record}": flag.commits for flag in kept}
        for row in records:
            if judge.reaches_below_the_floor(row):
                unsettled.append(_key(row))
            elif found := [(commit.id, commit.subject) for commit in judge.outdating(row)]:
                flags[_key(row)] = row.anchored_at, [*found, *earlier.get(_key(row), ())][:NAMED]
    return flags, unsettled


def _save(call: Call, saved: Any, now: _Checked, flags: _Flags) -> bool:
    """False if another process has got in between."""
    from waypost.knowledge.history import PATIENCE_SECONDS

    store, repository = call.store, call.repository
    with store.writing(durable=False, patience=PATIENCE_SECONDS):
        if store.local_value(f"stale.{repository}") != saved:
            return False
        for key, (anchored_at, commits) in flags.items():
            which = (repository, *key.split(" ", 1))
            store.run(_flag(*which, anchored_at, to_json(commits)) if commits else _unflag(*which))
        store.set_local_value(f"stale.{repository}", now)
        if flags:
            store.mark_changed()
    return True


def _written_since(call: Call, seq: int) -> set[str]:
    """The anchored records that have changed, and the flagged ones whose task has named its commits."""
    keys: set[str] = set()
    finished: set[str] = set()
    for kind, record in call.store.tuples(_events_since(seq)):
        if kind == TaskRow.kind:
            finished.add(record)
        else:
            keys.add(f"{kind} {record}")
    if finished:
        for table in KNOWLEDGE_TABLES:
            flagged = StaleRow.select(StaleRow.record).where(StaleRow.kind == table.kind)
            named = table.select(table.id, table.anchor_tasks, getattr(table, "task", Value(None)))
            for record, held, task in call.store.tuples(named.where(table.id.in_(flagged))):
                if not finished.isdisjoint((task, *table.anchor_tasks.python_value(held))):
                    keys.add(f"{table.kind} {record}")
    return keys


def _records(call: Call, keys: list[str]) -> list[KnowledgeRow]:
    found: list[KnowledgeRow] = []
    with call.store.reading():
        for table in KNOWLEDGE_TABLES:
            if ids := _ids_of(table, keys):
                wanted = rows.among(table.id, ids), conditions.HAS_PATHS, ~table.withdrawn
                found += call.store.rows(table.select().where(*wanted))
    return found


def _ids_of(table: type[KnowledgeRow], keys: list[str]) -> list[str]:
    return [key.partition(" ")[2] for key in keys if key.startswith(f"{table.kind} ")]


def _key(row: KnowledgeRow) -> str:
    return f"{row.kind} {row.id}"


def flagged(call: Call) -> Iterator[KnowledgeRow]:
    """The records in force that have a flag."""
    for table in KNOWLEDGE_TABLES:
        yield from _anchored(call, table, table.id.in_(StaleRow.select(StaleRow.record)))


def anchored_near(call: Call, paths: Sequence[str]) -> Iterator[KnowledgeRow]:
    """The records in force whose paths might share a file with these."""
    keys = anchors.near(call.store.sql, paths)
    for table in KNOWLEDGE_TABLES:
        if ids := _ids_of(table, keys):
            yield from _anchored(call, table, rows.among(table.id, ids))


def _anchored(call: Call, table: type[KnowledgeRow], condition: Any) -> list[KnowledgeRow]:
    return call.store.rows(
        standing.rows(table).where(conditions.HAS_PATHS, condition).order_by(table.version)
    )


def anchor_here(call: Call) -> dict[str, Any]:
    """The event field that anchors a record to this checkout's commit, the trunk's, and the caller's work."""
    anchor: dict[str, Any] = {"commit": call.checkout().commit, "at": call.now}
    if call.worktree:
        repository = call.repository
        tips = refs.trunk(gitdir.on_disk(repository), settings.get(call, "trunk_branch"))
        if tips is None:  # git may not run in a write, so the last that it said must do
            tips = call.store.local_value(f"stale.{repository}", [[]])[0]
        claims: list[TaskRow] = call.store.rows(queries.claimed_by(call.caller.name))
        held = [row.id for row in claims]
        anchor |= {name: value for name, value in (("trunk", tips), ("tasks", held)) if value}
    return {ANCHOR: anchor}


def with_flags(call: Call, found: Sequence[Row]) -> Iterator[tuple[Row, dict[str, Any]]]:
    """Each row with its record's fields that tell of staleness, as last worked out."""
    changed = _outdating(call, found)
    for row in found:
        flagged = json.loads(changed[row.id]) if row.id in changed else ()
        commits = tuple(Commit(id=commit, subject=subject) for commit, subject in flagged)
        yield row, {"stale": bool(commits), "stale_commits": commits}


def stale_among(call: Call, found: Sequence[Row]) -> Collection[str]:
    """The ids of those of the rows that are stale, as last worked out."""
    return _outdating(call, found).keys()


def _outdating(call: Call, found: Sequence[Row]) -> dict[str, str]:
    """By id, the commits that make each of the rows stale, as JSON."""
    flags = []
    if moments := {row.id: row.anchored_at for row in found if row.paths and not row.withdrawn}:
        # A record is worth reading without its flags, and `refresh` tells of the damage.
        with suppress(StoreError), call.store.explaining_failures():
            flags = knowledge_queries.stale_flags(call.store, call.repository, found[0].kind, [*moments])
    return {record: commits for record, anchored_at, commits in flags if moments[record] == anchored_at}


@prepared
def _every_anchored() -> Any:
    each = (
        t.select(
            Value(f"{t.kind} ").concat(t.id), t.paths, getattr(t, "file", Value(None)), t.anchor_commit
        ).where(conditions.HAS_PATHS, ~t.withdrawn)
        for t in KNOWLEDGE_TABLES
    )
    return reduce(operator.add, each)


@prepared
def _events_since(seq: Any) -> Any:
    names_commits = (EventRow.kind == TaskRow.kind) & fn.instr(EventRow.line, f'"{MADE}":')
    is_knowledge = EventRow.kind.in_([table.kind for table in KNOWLEDGE_TABLES])
    return EventRow.select(EventRow.kind, EventRow.record).where(
        EventRow.seq > seq, is_knowledge | names_commits
    )


@prepared
def _flag(*values: Any) -> Any:
    return StaleRow.insert(dict(zip(StaleRow._meta.sorted_fields, values, strict=True))).on_conflict_replace()


@prepared
def _unflag(repository: Any, kind: Any, record: Any) -> Any:
    return StaleRow.delete().where(
        StaleRow.worktree == repository, StaleRow.kind == kind, StaleRow.record == record
    )


@prepared
def _flags_of(repository: Any, records: Any) -> Any:
    return StaleRow.select().where(StaleRow.worktree == repository, rows.among(StaleRow.record, records))

"""The queries that stay SQL: recursive ones, those with a fixed join order, and the everyday ones.

A command is a new process, so it would build each of its Peewee queries afresh, at about 0.3 ms apiece.
"""

from collections.abc import Callable, Sequence
from typing import Any

from peewee import SQL

from waypost.db.conditions import CONDITIONALLY_OFFERED, FIRST_EPHEMERAL_PLACE, PLAINLY_OFFERED
from waypost.db.events import to_json
from waypost.db.local import AgentRow, LeaseRow
from waypost.db.prepared import Statement
from waypost.db.store import Store
from waypost.db.tables import (
    CheckpointRow,
    DecisionRow,
    DocumentRow,
    MemoRow,
    NoteRow,
    QuestionRow,
    TaskRow,
    VerificationRow,
)

_LAPSED = """claim IN (SELECT leases.claim FROM leases LEFT JOIN agents ON agent = name
    WHERE iif(agent = '', hub_until, expires_at) <= ?)"""
_READY = f"""offered AND held_until <= ? AND (claim IS NULL OR {_LAPSED})
    AND (reserved_until <= ? OR reserved_for = ?)"""
# It asks the index of places for the few ephemeral tasks, and so reads no row of the many others.
_IS_STEP = f"tasks.rowid NOT IN (SELECT rowid FROM tasks WHERE place >= {FIRST_EPHEMERAL_PLACE})"
# Every recursive query has UNION, not UNION ALL, so that a cycle ends.
_BELOW = f"""WITH RECURSIVE below(plan, id, closed) AS (
    SELECT parent, id, status = 'closed' FROM tasks WHERE parent IN (SELECT value FROM json_each(?))
        AND {_IS_STEP}
    UNION SELECT plan, tasks.id, status = 'closed' FROM tasks JOIN below ON parent = below.id
        WHERE {_IS_STEP}
)"""


def _statement(text: str, table: Any = None) -> Callable[..., Statement]:
    return lambda *values: Statement(text, values, table)


def _rows(table: Any, condition: str) -> Callable[..., Statement]:
    return _statement(f"SELECT * FROM {table._meta.table_name} WHERE {condition}", table)


_NEWEST = "ORDER BY born DESC, id DESC LIMIT 1"
_CLOSED_BLOCKER = (
    "id IN (SELECT target FROM links WHERE source = ? AND type = 'blocks') AND status = 'closed'"
)
_CHILDREN = f"tasks WHERE parent = ? AND {_IS_STEP}"
_LINKS = """SELECT links.type, {other}, title, status FROM links LEFT JOIN tasks ON tasks.id = {other}
    WHERE {own} = ? ORDER BY links.type, links.born"""

# Each takes a value for each `?`, and gives a statement for `Store` to run.
claimed_by = _rows(TaskRow, "claim IS NOT NULL AND holder = ? ORDER BY since DESC")
lessee = _rows(AgentRow, "name = (SELECT agent FROM leases WHERE task = ? AND claim = ?)")
remote_holder = _statement("SELECT state, seen_at FROM remote_agents WHERE store = ? AND name = ?")
lease_on = _rows(LeaseRow, "task = ? AND claim = ?")
lease = _statement(
    """REPLACE INTO leases (task, claim, agent, hub_until)
    SELECT id, claim, name, expires_at FROM tasks JOIN agents ON name = holder WHERE id = ? AND claim > ''"""
)
end_lease = _statement("DELETE FROM leases WHERE task = ?")
count_unfinished_children = _statement(f"SELECT count(*) FROM {_CHILDREN} AND status != 'closed'")
unfinished_blockers = _statement(
    """SELECT source, target FROM links JOIN tasks ON tasks.id = target
    WHERE source IN (SELECT value FROM json_each(?)) AND links.type = 'blocks' AND status != 'closed'
    ORDER BY links.born, target"""
)
# The last closed blockers, then a row of nulls if the task has children and all are closed.
closed_before = _statement(
    f"""SELECT * FROM (SELECT id, title, reason FROM tasks WHERE {_CLOSED_BLOCKER}
        ORDER BY since DESC LIMIT ?)
    UNION ALL SELECT NULL, NULL, NULL WHERE (SELECT min(status = 'closed') FROM {_CHILDREN})"""
)
committed_blockers = _rows(TaskRow, f'{_CLOSED_BLOCKER} AND "commit" IS NOT NULL ORDER BY since DESC LIMIT ?')
links_from = _statement(_LINKS.format(own="source", other="target"))
links_to = _statement(_LINKS.format(own="target", other="source"))
notes = _rows(NoteRow, "task = ? AND path = '' AND target IS NULL ORDER BY born, id")
comments = _rows(NoteRow, "task = ? AND (path != '' OR target IS NOT NULL) ORDER BY born, id")
questions = _rows(QuestionRow, "task = ? AND NOT withdrawn ORDER BY born")
questions_open_last = _rows(QuestionRow, "task = ? AND NOT withdrawn ORDER BY pending, born")
last_run = _rows(VerificationRow, f"task = ? {_NEWEST}")
newest_checkpoint = _rows(CheckpointRow, f"task = ? {_NEWEST}")
newest_handover = _rows(CheckpointRow, f"task = ? AND type IN ('handoff', 'submission') {_NEWEST}")
newest_own_checkpoint = _rows(CheckpointRow, f"task IS NULL AND author = ? {_NEWEST}")
recent_memos = _rows(
    MemoRow,
    """born > ?3 AND "to" IN (?1, ?2, ?6) AND (author != ?1 OR "to" = ?6) AND NOT withdrawn
    AND created_at < ?4 ORDER BY born DESC LIMIT ?5""",
)
open_or_new_questions = _rows(
    QuestionRow, "author = ? AND NOT withdrawn AND (pending OR version > ?) ORDER BY version DESC LIMIT ?"
)
holding_questions = _statement(
    "SELECT id, text FROM questions WHERE task = ? AND hold AND +pending ORDER BY born LIMIT ?"
)
last_event = _statement("SELECT max(seq), id FROM events")
event_at = _statement("SELECT id FROM events WHERE seq = ?")
attempts = _rows(CheckpointRow, "task = ? AND tried != '' ORDER BY born, id")


def last_of(store: Store, query: Statement, limit: int) -> tuple[list[Any], int]:
    """The last rows of one of the statements above, and how many come before them. A limit of 0 means all."""
    counted = f"SELECT max(count(*) - ?, 0) FROM ({query.text})"
    skipped = int(store.sql(counted, limit, *query.parameters).fetchone()[0]) if limit else 0
    return store.rows(query._replace(text=f"{query.text} LIMIT -1 OFFSET {skipped}")), skipped


def is_ready(now: int, caller: str) -> Any:
    """The condition that the caller can claim a task. It reads only the index of ready work."""
    return SQL(_READY, [now, now, now, caller])


def count_ready(store: Store, now: int, caller: str) -> int:
    """How many tasks the caller can claim. Only those with a hold, a claim or a reservation are tested."""
    counts = f"""SELECT (SELECT count(*) FROM tasks WHERE {PLAINLY_OFFERED.sql})
        + (SELECT count(*) FROM tasks WHERE {CONDITIONALLY_OFFERED.sql} AND {_READY})"""
    return int(store.sql(counts, now, now, now, caller).fetchone()[0])


def count_tasks(store: Store) -> int:
    """How many tasks are not ephemeral. SQLite counts a whole table faster than any part of it."""
    ephemeral = f"SELECT count(*) FROM tasks WHERE place >= {FIRST_EPHEMERAL_PLACE}"
    return int(store.sql(f"SELECT (SELECT count(*) FROM tasks) - ({ephemeral})").fetchone()[0])


def is_lapsed(now: int) -> Any:
    """The condition that the lease on a task's claim has run out."""
    return SQL(_LAPSED, [now])


def ancestors(store: Store, task: str) -> list[str]:
    """The ids above the task, nearest first."""
    found = store.sql(
        """WITH RECURSIVE above(id) AS (
            SELECT parent FROM tasks WHERE id = ? UNION SELECT parent FROM tasks JOIN above USING (id)
        ) SELECT id FROM above WHERE id IS NOT NULL""",
        task,
    )
    return [ancestor for (ancestor,) in found]


def descendants(task: str) -> Any:
    """The ids below the task at any depth, as the right side of `in_`."""
    return SQL(
        """(WITH RECURSIVE below(id) AS (
            SELECT id FROM tasks WHERE parent = ?
            UNION SELECT tasks.id FROM tasks JOIN below ON parent = below.id
        ) SELECT id FROM below)""",
        [task],
    )


def freed_by_closing(store: Store, tasks: list[str]) -> list[str]:
    """The tasks that closing these can free: those that wait on them, all below, and their parents."""
    found = store.sql(
        """WITH RECURSIVE closed(id) AS (SELECT value FROM json_each(?)), waiting(id) AS (
            SELECT source FROM links WHERE target IN closed AND type = 'blocks'
            UNION SELECT id FROM tasks WHERE parent IN closed
            UNION SELECT tasks.id FROM tasks JOIN waiting ON parent = waiting.id
        ) SELECT id FROM waiting UNION SELECT parent FROM tasks WHERE id IN closed AND parent IS NOT NULL""",
        to_json(tasks),
    )
    return [task for (task,) in found]


def plan_progress(store: Store, plans: Sequence[str]) -> dict[str, tuple[int, int]]:
    """For each task with children, how many tasks are below it and how many of those are closed."""
    counts = f"{_BELOW} SELECT plan, count(*), sum(closed) FROM below WHERE id != plan GROUP BY plan"
    return {plan: (total, closed) for plan, total, closed in store.sql(counts, to_json(plans))}


def plan_steps(store: Store, plan: str) -> dict[str, tuple[Any, ...]]:
    """Parent, title, type, status, holder and `held_until` of each task below one, by id, oldest first."""
    steps = f"""{_BELOW} SELECT id, parent, title, type, status, holder, held_until
        FROM below JOIN tasks USING (id) WHERE id != plan ORDER BY born, id"""
    return {columns[0]: columns[1:] for columns in store.sql(steps, to_json([plan]))}


def plan_stamps(store: Store, plan: str, now: int, caller: str) -> str:
    """A JSON object with a value for the plan and for each step, which changes when the step may have.

    It is one text, so that an unchanged plan costs Python nothing.
    """
    stamps = f"""{_BELOW} SELECT json_group_object(id, json_array(
        version, (SELECT max(seq) FROM events WHERE task = tasks.id), held_until > ?, {_LAPSED}, {_READY},
        iif(status = 'closed', '', (
            SELECT group_concat(target) FROM links JOIN tasks AS blocker ON blocker.id = target
            WHERE source = tasks.id AND links.type = 'blocks' AND blocker.status != 'closed'
        ))
    )) FROM tasks WHERE id IN (SELECT id FROM below UNION ALL SELECT ?)"""
    return str(store.sql(stamps, to_json([plan]), *[now] * 5, caller, plan).fetchone()[0])


def count_waiting(store: Store, tasks: Sequence[str], most: int) -> int:
    """How many unfinished tasks wait on these or are below them, at any remove. They count too."""
    waiting = """WITH RECURSIVE waiting(id) AS (
        SELECT id FROM tasks WHERE id IN (SELECT value FROM json_each(?)) AND status != 'closed'
        UNION SELECT tasks.id FROM waiting JOIN links ON target = waiting.id AND links.type = 'blocks'
            JOIN tasks ON tasks.id = source AND status != 'closed'
        UNION SELECT tasks.id FROM waiting JOIN tasks ON parent = waiting.id AND status != 'closed'
        LIMIT ?
    ) SELECT count(*) FROM waiting"""
    return int(store.sql(waiting, to_json(tasks), most).fetchone()[0])


def decision_chain(decision: str) -> Statement:
    """A decision with all that it replaced and all that replaced it, oldest first."""
    linked = """id IN (WITH RECURSIVE linked(id) AS (
        SELECT ? UNION SELECT decisions.id FROM decisions JOIN linked ON supersedes = linked.id
        UNION SELECT supersedes FROM decisions JOIN linked USING (id)
    ) SELECT id FROM linked) ORDER BY born"""
    return _rows(DecisionRow, linked)(decision)


def documents_on(store: Store, tasks: Sequence[str]) -> list[DocumentRow]:
    """The documents in force that name any of the tasks, oldest first."""
    linked = "EXISTS (SELECT 1 FROM json_each(tasks) WHERE value IN (SELECT value FROM json_each(?)))"
    return store.select(DocumentRow, f"NOT withdrawn AND {linked} ORDER BY born", to_json(tasks))


def unread_handoffs(store: Store) -> list[CheckpointRow]:
    """The last handoff of each task that is neither closed nor in review, if no person has read it."""
    unread = """id IN (
        SELECT point.id
        FROM (SELECT id, task, born FROM checkpoints WHERE type = 'handoff' AND NOT seen) point
        CROSS JOIN tasks ON tasks.id = point.task WHERE status NOT IN ('closed', 'review') AND NOT EXISTS (
            SELECT 1 FROM checkpoints WHERE task = point.task AND born > point.born AND type != 'checkpoint'
        )
    )"""
    return store.select(CheckpointRow, unread)

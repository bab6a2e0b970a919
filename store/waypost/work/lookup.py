"""Reading tasks: rows become records, with the clock and the caller applied."""

from collections import defaultdict
from collections.abc import Sequence

from waypost.db import rows
from waypost.db.call import Call, reading
from waypost.db.events import to_json
from waypost.db.local import AgentRow
from waypost.db.tables import TaskRow
from waypost.records import Claim, Criterion, Task
from waypost.util.times import optional_datetime, to_datetime
from waypost.work.agents import state_of


def require(call: Call, task_id: str) -> TaskRow:
    return rows.require(call, TaskRow, task_id, "list --all")


@reading
def task(call: Call, task_id: str) -> Task:
    return tasks(call, [require(call, task_id)])[0]


def tasks(call: Call, found: Sequence[TaskRow]) -> list[Task]:
    blockers = unfinished_blockers(call, [row.id for row in found])
    claims = claims_on(call, found)
    return [_task(call, row, claims.get(row.id), blockers[row.id]) for row in found]


def ancestors(call: Call, task: str) -> list[str]:
    """Nearest first. UNION, so that a loop of parents ends."""
    found = call.store.sql(
        """WITH RECURSIVE above(id) AS (
            SELECT parent FROM tasks WHERE id = ? UNION SELECT parent FROM tasks JOIN above USING (id)
        ) SELECT id FROM above WHERE id IS NOT NULL""",
        task,
    )
    return [ancestor for (ancestor,) in found]


def status_of(row: TaskRow, now: int) -> str:
    """A deferral that has run out reads as open."""
    is_due = row.status == "deferred" and row.until is not None and row.until <= now
    return "open" if is_due else row.status


def reserved_for(row: TaskRow, now: int) -> str | None:
    return row.reserved_for if row.reserved_until > now else None


def unfinished_blockers(call: Call, task_ids: Sequence[str]) -> dict[str, list[str]]:
    blockers = defaultdict(list)
    for source, target in call.store.sql(
        """SELECT source, target FROM links JOIN tasks ON tasks.id = target
        WHERE source IN (SELECT value FROM json_each(?)) AND links.type = 'blocks' AND status != 'closed'
        ORDER BY links.born, target""",
        to_json(task_ids),
    ):
        blockers[source].append(target)
    return blockers


def claims_on(call: Call, found: Sequence[TaskRow]) -> dict[str, Claim]:
    claimed = [row for row in found if row.claim is not None]
    if not claimed:
        return {}
    leased = "name = (SELECT agent FROM leases WHERE task = ? AND claim = ?)"
    lessees = (next(iter(call.store.select(AgentRow, leased, row.id, row.claim)), None) for row in claimed)
    return {row.id: _claim(row, lessee, call.now) for row, lessee in zip(claimed, lessees, strict=True)}


def _claim(row: TaskRow, lessee: AgentRow | None, now: int) -> Claim:
    return Claim(
        holder=row.holder or "",
        state=state_of(lessee, now) if lessee else "held",
        since=to_datetime(row.since or row.updated_at),
        last_seen=to_datetime(lessee.seen_at) if lessee else None,
        expires_at=to_datetime(lessee.expires_at) if lessee else None,
        worktree=row.worktree,
        branch=row.branch,
        machine=row.machine,
    )


def _task(call: Call, row: TaskRow, claim: Claim | None, blockers: list[str]) -> Task:
    status = status_of(row, call.now)
    held = status != "closed" and row.held_until > call.now
    reservation = reserved_for(row, call.now)
    is_free = (claim is None or claim.state == "lapsed") and reservation in (None, call.caller.name)
    return Task(
        **rows.common(row),
        title=row.title,
        description=row.description,
        status=status,
        type=row.type,
        priority=row.priority,
        labels=tuple(row.labels),
        assignee=row.holder or row.assignee,
        ready=row.offered and not held and is_free,
        held=held,
        blocked_by=tuple(blockers),
        parent=row.parent,
        acceptance=tuple(Criterion(text=text, met=text in row.met) for text in row.acceptance),
        prompt=row.prompt,
        paths=tuple(row.paths),
        reason=row.reason if status == row.status else None,
        deferred_until=optional_datetime(row.until) if status == "deferred" else None,
        reserved_for=reservation,
        handed_off_by=row.handed_off_by,
        claim=claim,
        closed_at=to_datetime(row.since or row.updated_at) if status == "closed" else None,
        branch=row.branch,
        commit=row.commit,
    )


def held_by(call: Call, name: str) -> tuple[Task, ...]:
    with call.store.reading():
        mine = call.store.select(TaskRow, "claim IS NOT NULL AND holder = ? ORDER BY since DESC", name)
        return tuple(tasks(call, mine))

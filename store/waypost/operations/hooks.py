"""What a host's hooks report of an agent: its turn ends, its session ends, its context is compacted."""

from typing import TYPE_CHECKING

from waypost.callers import host_sessions
from waypost.db import leases, rows, unheard
from waypost.db.call import Call
from waypost.db.local import AgentRow, LeaseRow
from waypost.hints import Hint
from waypost.operations import heartbeat
from waypost.util.times import DAY, age, to_datetime

if TYPE_CHECKING:
    from waypost.db.trail import Observation

# Lunch must not lapse six claims, but a laptop shut for the weekend should.
_LONGEST_WAIT = DAY


def record(call: Call, seen: "list[Observation]") -> None:
    """Add what a hook saw to the caller's trail."""
    names = [*filter(None, (call.caller.parent, call.caller.name))]
    with call.store.reading():
        heartbeat.record(call.store.sql, call.store.folder, names, call.cwd, call.now, seen)


def wait(call: Call) -> None:
    """The turn is over, and the lease pauses until the person answers."""
    _set(call, waiting_since=call.now, expires_at=call.now + _LONGEST_WAIT)


def leave(call: Call, session_id: str | None, *, cleared: bool = False) -> None:
    """The session is over, and its claims lapse at once. After `/clear` the same agent carries on."""
    with call.store.writing(durable=False):
        if session_id:
            host_sessions.finish(call.store, session_id, cleared=cleared)
        if not cleared:
            _set(call, waiting_since=None, expires_at=call.now)


def owe_briefing(call: Call) -> None:
    """Note that a briefing is due, for hosts that announce a compaction but take no text until later."""
    _set(call, owes_briefing=True)


def is_owed_briefing(call: Call) -> bool:
    with call.store.reading():
        return unheard.owes_briefing(call.store.sql, call.caller.name)


def reminders(call: Call) -> list[str]:
    """A reminder, given once, for each of the caller's tasks that has long gone without a checkpoint."""
    with call.store.reading():
        overdue = leases.overdue_checkpoints(call.store.sql, call.caller.name, call.now)
    if overdue:
        with call.store.writing(durable=False):
            reminded = rows.among(LeaseRow.task, [task for task, _ in overdue])
            call.store.run(LeaseRow.update(reminded_at=call.now).where(reminded))
    return [
        call.worded(
            f"{task} has had no checkpoint for {age(to_datetime(since), to_datetime(call.now))}.",
            Hint("make the work outlive your context", "checkpoint", task, done="TEXT", next="TEXT"),
        )
        for task, since in overdue
    ]


def _set(call: Call, **values: object) -> None:
    with call.store.writing(durable=False):
        call.store.run(AgentRow.update(**values).where(AgentRow.name == call.caller.name))
        call.store.mark_changed()

"""What a host's hooks report of an agent: its turn ends, its session ends, its context is compacted."""

from typing import TYPE_CHECKING

from peewee import fn

from waypost.callers import host_sessions
from waypost.db import deliveries, leases, rows, unheard
from waypost.db.call import Call
from waypost.db.local import AgentRow, LeaseRow
from waypost.hints import Hint
from waypost.operations import heartbeat
from waypost.util.times import DAY, age, to_datetime
from waypost.work import agents

if TYPE_CHECKING:
    from waypost.db.trail import Observation

# Lunch must not lapse six claims, but a laptop shut for the weekend should.
_LONGEST_WAIT = DAY


def record(call: Call, seen: "list[Observation]") -> None:
    """Add what a hook saw to the caller's trail."""
    names = [*filter(None, (call.caller.parent, call.caller.name))]
    with call.store.reading():
        heartbeat.record(call.store.sql, call.store.folder, names, call.cwd, call.now, seen)


def begin_turn(call: Call) -> None:
    """Forget what the last turn left unfinished, as it does when it is cut short."""
    agent = _agent(call)
    if agent and (agent.compacting or agent.stand_ins):
        _set(call, compacting=False, stand_ins=0)


def lose_context(call: Call) -> None:
    """The conversation is new, cleared or compacted, so the records that it held may be given again."""
    with call.store.writing(durable=False):
        deliveries.forget(call.store.sql, call.caller.name)


def wait(call: Call) -> None:
    """The turn is over, and the lease pauses until the person answers."""
    _set(call, waiting_since=call.now, expires_at=call.now + _LONGEST_WAIT, compacting=False, stand_ins=0)


def is_waiting(call: Call) -> bool:
    agent = _agent(call)
    return agent is not None and agents.state_of(agent, call.now) == "waiting"


def leave(call: Call, session_id: str | None, *, cleared: bool = False) -> None:
    """The session is over, and its claims lapse at once, unless the same agent carries on in another."""
    with call.store.writing(durable=False):
        carries_on = cleared or (session_id and host_sessions.is_succeeded(call.store, session_id))
        if session_id:
            host_sessions.finish(call.store, session_id, cleared=cleared)
        if not carries_on:
            _set(call, waiting_since=None, expires_at=call.now, compacting=False, stand_ins=0)


def set_compacting(call: Call, compacting: bool) -> None:
    """Note whether the host is writing a summary of the conversation."""
    _set(call, compacting=compacting)


def is_compacting(call: Call) -> bool:
    agent = _agent(call)
    return agent is not None and bool(agent.compacting)


def count_stand_ins(call: Call, change: int) -> None:
    """Count the subagents that call under the agent's name. Its news and briefing wait while there is one."""
    with call.store.writing(durable=False):
        _set(call, stand_ins=fn.max(AgentRow.stand_ins + change, 0))
        if change > 0:
            deliveries.forget(call.store.sql, deliveries.stand_in_for(call.caller.name))


def has_stand_in(call: Call) -> bool:
    with call.store.reading():
        return unheard.has_stand_in(call.store.sql, call.caller.name)


def owe_briefing(call: Call) -> None:
    """Note that a briefing is due, for hosts that announce a compaction but take no text until later."""
    _set(call, owes_briefing=True)


def is_owed_briefing(call: Call) -> bool:
    with call.store.reading():
        return unheard.owes_briefing(call.store.sql, call.caller.name)


def was_never_briefed(call: Call) -> bool:
    """Whether the caller has had neither a hook nor a briefing that it asked for."""
    with call.store.reading():
        agent = call.store.get(AgentRow, call.caller.name)
    return not call.caller.anonymous and not (agent and (agent.hooked or agent.briefed))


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


def _agent(call: Call) -> AgentRow | None:
    with call.store.reading():
        return call.store.get(AgentRow, call.caller.name)


def _set(call: Call, **values: object) -> None:
    with call.store.writing(durable=False):
        call.store.run(AgentRow.update(**values).where(AgentRow.name == call.caller.name))
        call.store.mark_changed()

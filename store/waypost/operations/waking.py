"""Setting an agent going again when the person has answered it, sent its work back or told it something."""

import shlex
from typing import NamedTuple

from waypost import settings
from waypost.callers import whereabouts
from waypost.callers.whereabouts import Whereabouts
from waypost.db import unheard
from waypost.db.call import Call
from waypost.db.events import PERSON, UNDO, Event
from waypost.db.local import AgentRow
from waypost.errors import Refused, StoreError
from waypost.hints import Hint
from waypost.operations import hooks
from waypost.operations.idling import WAKE_UP
from waypost.system import doorbell
from waypost.work import agents

# News tells no more of an agent's posts than the newest of these.
_MOST_POSTS = 30
# A wake-up takes a moment to become a turn, and that turn also brings whatever came meanwhile.
_ON_ITS_WAY_MILLISECONDS = 10_000


class _NoWay(Exception):
    """Why an agent cannot be woken, so that nothing was tried."""


class _Due(NamedTuple):
    post: int  # the last that calls for waking
    batches: set[str]


def wake_due(call: Call) -> list[str]:
    """Wake each idle agent here that has an unheard message from a person. Returns their names.

    Call it outside any transaction, after events were written or received. It is safe to call at any time
    and from several processes, since a message wakes its agent at most once. An agent at work is left to
    its hooks. The caller is warned if a try fails, or if its own message is for one that cannot be woken.
    """
    with call.store.reading():
        names = unheard.not_woken(call.store.sql) if settings.get(call, "wake") else []
        found = [(due, whereabouts.of(call.store, name)) for name in names if (due := _due(call, name))]
    woken = []
    for due, where in found:
        if where is None:
            continue  # no hook knows it, so it hears with its next call
        try:
            if _wake(call, where):
                woken.append(where.agent)
        except _NoWay as why:
            if call.batch in due.batches:  # or every call would say it again
                _warn(call, where, str(why))
        except (Refused, StoreError) as error:  # the message stands
            _warn(call, where, error.cause)
    return woken


def goes_on(call: Call) -> bool:
    """End the caller's turn, unless it has a person's message that it has not heard or been woken for."""
    with call.store.writing(durable=False):  # as one step, or a message could fall between the two
        if settings.get(call, "wake") and (due := _due(call, call.caller.name)):
            _set(call, call.caller.name, woken=due.post)
            return True
        hooks.wait(call)
        return False


def _wake(call: Call, where: Whereabouts) -> bool:
    """False if there is no need, since it is at work or about to be."""
    if not where.is_open:
        raise _NoWay("Its session has ended.")
    with call.store.writing(durable=False):
        agent, due, now = call.store.get(AgentRow, where.agent), _due(call, where.agent), call.time()
        if not (agent and due) or agents.state_of(agent, now) == "working":
            return False
        if agent.woken > agent.heard_own and 0 <= now - agent.woken_at < _ON_ITS_WAY_MILLISECONDS:
            return False
        if where.host not in ("claude", "codex"):
            raise _NoWay("It is idle, and its host has no way to wake it.")
        if where.host == "claude" and not (where.pid and doorbell.ring(call.store.folder, where.pid)):
            raise _NoWay("It is idle, and no hook of its session is waiting to wake it.")
        _set(call, where.agent, woken=due.post, woken_at=now)
    if where.host == "codex":
        from waypost.system import codex  # slow to import, and every stop hook loads this module

        if trouble := codex.queue(where.session_id, WAKE_UP):
            _set(call, where.agent, woken_at=0)  # it may have been queued, so it is not tried again
            raise Refused(trouble)
    return True


def _due(call: Call, name: str) -> _Due | None:
    agent = call.store.get(AgentRow, name)
    if agent is None:
        return None
    found = unheard.posts(call.store.sql, name, _MOST_POSTS, is_own=True)[0]
    posts = [(post, Event.decode(line)) for post, _, line in found if line and post > agent.woken]
    undone = {event.batch.removeprefix(UNDO) for _, event in posts if event.batch.startswith(UNDO)}
    withdrawn = {event.record for _, event in posts if event.fields.get("withdrawn")}
    names = name, f"{name}@{call.machine}"  # as a teammate elsewhere addresses it
    due = {
        post: event.batch
        for post, event in posts
        if _is_message(event, names) and event.batch not in undone and event.record not in withdrawn
    }
    return _Due(max(due), set(due.values())) if due else None


def _is_message(event: Event, names: tuple[str, ...]) -> bool:
    if event.actor_kind != PERSON or event.batch.startswith(UNDO):
        return False
    is_addressed = event.action in ("tell", "rejection") and event.fields.get("to") in names
    return is_addressed or (event.kind, event.action) == ("question", "answer")


def _set(call: Call, name: str, **values: int) -> None:
    with call.store.writing(durable=False):
        call.store.run(AgentRow.update(**values).where(AgentRow.name == name))


def _warn(call: Call, where: Whereabouts, why: str) -> None:
    cause = f"{where.agent} was not woken. {why}"
    if where.is_open:
        jump = [Hint("go to its window", "agents", where.agent, go=True)] if where.tmux_socket else []
        call.warn(f"{cause} It will hear at its next prompt.", *jump)
    elif where.resume:
        call.warn(f"{cause} To resume it: `cd {shlex.quote(where.folder)} && {shlex.join(where.resume)}`.")
    else:
        call.warn(cause)

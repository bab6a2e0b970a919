"""What each agent is doing now, and which are stuck: at a permission prompt, failing, or silent."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple, get_args

from waypost import settings
from waypost.callers.host_sessions import ENDED, SHARES_A_PROCESS
from waypost.db import trail
from waypost.db.call import Call, reading
from waypost.db.local import AgentRow, HostSessionRow, LeaseRow
from waypost.db.prepared import prepared
from waypost.db.tables import TaskRow
from waypost.records import Task
from waypost.results.attention import Activity, Doing, SharedFile, Trouble, WatchedClaim
from waypost.system import activity, gitdir, processes
from waypost.util.times import to_datetime
from waypost.work import lookup, teammates
from waypost.work.prompts import Prompt

if TYPE_CHECKING:
    from waypost.db.remote_agents import RemoteAgentRow

TROUBLES: tuple[Trouble, ...] = get_args(Trouble)
# A person who is at the agent's window answers in this time, and needs no bell.
_PROMPT_GRACE = 3_000
_MINUTE = 60_000


class _Gist(NamedTuple):
    """The little of a trail that says what its agent is doing."""

    at: int = 0
    last: tuple[int, Activity, str] | None = None
    files: tuple[str, ...] = ()
    request: tuple[str, int] = ("", 0)
    streak: tuple[str, int, int, str] | None = None  # the command, how often, since when, and at what commit
    worktree: str = ""
    transcript: str = ""


class Survey(NamedTuple):
    """What the agents with a lease are doing: by claimed task, and by name."""

    on_task: dict[str, Doing]
    by_agent: dict[str, Doing]


@reading
def survey(call: Call) -> Survey:
    """Read it all. The workstation does so often, so a trail is parsed again only when it has changed."""
    claims = claims_of_agents(call)
    gists = {task: _gist(call, name, task) for name, tasks in claims.items() for task in tasks}
    shared = _shared(claims, gists)
    found = Survey({}, {})
    agents: list[AgentRow] = call.store.rows(_live_agents(call.now))
    limits = [settings.get(call, key) for key in ("stuck_failures", "stuck_minutes")] if agents else []
    for agent in agents:
        task, others = (held[0], held[1:]) if (held := claims.get(agent.name)) else (None, [])
        gist = gists[task] if task else _unclaimed_gist(call, agent)
        doing = _doing(call, agent, task, gist, *limits)
        found.by_agent[agent.name] = doing = replace(doing, shared=shared[task]) if task in shared else doing
        if task:
            found.on_task[task] = doing
        for other in others:
            found.on_task[other] = replace(_last(agent, other, gists[other]), shared=shared.get(other, ()))
    for row in teammates.rows(call):
        if (trouble := trouble_of(call, row)) and trouble.task:
            found.on_task.setdefault(trouble.task, trouble)
    return found


def trouble_of(call: Call, row: "RemoteAgentRow") -> Doing | None:
    """How an agent of another machine is stuck, if it is. On what is part of its trail, which stays there."""
    state = next((one for one in TROUBLES if one == row.state), None)
    if state is None or row.expires_at <= call.now:
        return None
    task = call.store.get(TaskRow, row.task) if row.task else None
    return Doing(
        agent=teammates.address(row),
        task=task.id if task and (task.holder, task.machine) == (row.name, row.machine) else None,
        state=state,
        stuck=True,
        since=to_datetime(row.since),
        times=row.times,
    )


def claims_of_agents(call: Call) -> dict[str, list[str]]:
    """The tasks of each agent whose lease runs, the latest claim first."""
    claims: dict[str, list[str]] = {}
    for name, task in call.store.tuples(_live_claims(call.now)):
        claims.setdefault(name, []).append(task)
    return claims


@reading
def stuck(call: Call) -> tuple[Doing, ...]:
    """The agents that cannot go on without the person, but for those whose trouble the person has cleared."""
    found = [one for one in survey(call).by_agent.values() if one.stuck]
    agents: list[AgentRow] = call.store.rows(_live_agents(call.now)) if found else []
    cleared = {(row.name, to_datetime(row.cleared_trouble)) for row in agents}
    return tuple(one for one in found if (one.agent, one.since) not in cleared)


@reading
def has_prompts(call: Call) -> bool:
    """Whether a permission prompt may enter the Inbox, or leave it, with no write to say so."""
    return call.store.first(_prompted(call.now)) is not None


@reading
def free(call: Call) -> tuple[str, ...]:
    """The agents that are there, hold no claim, and are not at work without one."""
    others = (row for row in teammates.rows(call) if row.state == "free" and row.expires_at > call.now)
    return (*free_in(call, survey(call)), *sorted(map(teammates.address, others)))


def free_in(call: Call, found: Survey) -> tuple[str, ...]:
    """As `free`, for this machine, of a survey that has been made."""
    idle = [name for name, one in found.by_agent.items() if not (one.task or one.stuck)]
    if not idle:
        return ()
    agents: list[AgentRow] = call.store.rows(_live_agents(call.now))
    waiting = {row.name for row in agents if row.waiting_since is not None}
    waiting |= {name for name in idle if found.by_agent[name].state == "interrupted"}
    # A subagent's trail is on its parent's task.
    latest = trail.latest(call.store.folder, call.now, set(idle) - waiting)
    busy = {one["agent"] for one in latest if one["task"] is None or one["task"] in found.on_task}
    return tuple(sorted(set(idle) - busy))


def watched(call: Call, rows: Sequence[TaskRow]) -> list[Task]:
    """The rows as records, with what the agent of each claim is doing."""
    tasks, doing = lookup.tasks(call, rows), survey(call).on_task
    return [
        replace(one, claim=WatchedClaim(**vars(one.claim), doing=doing[one.id])) if one.id in doing else one
        for one in tasks
    ]


def _doing(call: Call, agent: AgentRow, task: str | None, gist: _Gist, failures: int, minutes: int) -> Doing:
    def state(name: Activity, since: int, subject: str = "", times: int = 0) -> Doing:
        return _state(agent, task, name, since, subject, times)

    if agent.waiting_since is not None:  # its turn is over, and the next move is the person's
        return _last(agent, task, gist)
    quiet_since = max(agent.seen_at, gist.at)
    is_quiet = bool(task and agent.hooked and 0 < minutes * _MINUTE <= call.now - quiet_since)
    if (prompt := Prompt.of(agent)) and prompt.is_shown:
        asked = gist.request[0] if gist.request[1] >= prompt.at - _PROMPT_GRACE else ""
        if activity.is_answered(prompt.transcript, prompt.start):
            if activity.was_interrupted(prompt.transcript):
                return state("interrupted", prompt.at, asked)
        elif (running := _is_running(call, agent, prompt.at, asked)) is False:
            if call.now - prompt.at >= _PROMPT_GRACE:
                return state("prompt", prompt.at, asked)
        elif running:
            return state("running", prompt.at, asked)
    if task and gist.streak and 0 < failures <= gist.streak[1]:
        command, times, since, commit = gist.streak
        if gitdir.read_head(gitdir.on_disk(gist.worktree))[1] == commit:
            return state("failing", since, command, times)
    if not is_quiet:
        return _last(agent, task, gist)
    if activity.was_interrupted(gist.transcript):
        return state("interrupted", quiet_since)
    return state("running" if _is_running(call, agent, quiet_since) else "silent", quiet_since)


def _last(agent: AgentRow, task: str | None, gist: _Gist) -> Doing:
    at, name, subject = gist.last or (agent.seen_at, "unknown", "")
    return _state(agent, task, name, at, subject)


def _state(agent: AgentRow, task: str | None, name: Activity, since: int, what: str, times: int = 0) -> Doing:
    return Doing(
        agent=agent.name,
        task=task,
        state=name,
        stuck=name in TROUBLES,
        since=to_datetime(since),
        subject=what,
        times=times,
    )


def _is_running(call: Call, agent: AgentRow, since: int, command: str = "") -> bool | None:
    """Whether the agent's host runs a command that it has begun since then. None if the host has gone."""
    prompt = Prompt.of(agent)
    keys = set(call.store.scalars(_hosts(agent.name, (prompt and prompt.session_id) or "", ENDED)))
    pids = [
        int(pid) for key in keys if key and "@" in key if processes.key_of(pid := key.split("@")[0]) == key
    ]
    if not pids:
        # An agent's sandbox may hide every process.
        return None if any("@" in (key or "") for key in keys) and not call.caller.is_agent else False
    is_shared = agent.host == SHARES_A_PROCESS
    folder = gitdir.on_disk(agent.worktree or "") if is_shared else None
    lines = [line for pid in pids for line in activity.commands(pid, (call.now - since) / 1000, folder)]
    words = command.split() if is_shared else ()
    return any(not words or words[0] in line for line in lines)


def _shared(claims: dict[str, list[str]], gists: dict[str, _Gist]) -> dict[str, tuple[SharedFile, ...]]:
    """By task, its files that another agent has changed too."""
    editors = defaultdict(list)
    for name, tasks in claims.items():
        for task in tasks:
            for path in gists[task].files:
                editors[path].append((name, task))
    found = defaultdict(list)
    for path, all_editors in editors.items():
        for name, task in all_editors if len(all_editors) > 1 else ():
            # One other for each file is enough to act on, however many there are.
            if other := next((one for one in all_editors if one[0] != name), None):
                found[task].append(SharedFile(path=path, agent=other[0], task=other[1]))
    return {task: tuple(files) for task, files in found.items()}


def _gist(call: Call, agent: str, task: str | None) -> _Gist:
    stamp = trail.stamp(call.store.folder, agent, task)
    return _read_gist(*stamp) if stamp else _Gist()


def _unclaimed_gist(call: Call, agent: AgentRow) -> _Gist:
    if not agent.prompt:
        return _gist(call, agent.name, None)
    # A subagent's trail is on its parent's task.
    return next(map(_gist_of, trail.latest(call.store.folder, call.now, [agent.name])), _Gist())


@lru_cache(maxsize=1024)
def _read_gist(path: str, *_version: int) -> _Gist:
    found = trail.load(path, 0)
    return _gist_of(found) if found else _Gist()


def _gist_of(found: dict[str, Any]) -> _Gist:
    text, at = found.get("request", ("", 0))
    return _Gist(
        at=found["at"],
        last=max(_deeds(found), key=lambda deed: deed[0], default=None),
        files=tuple(path for path in found.get("files", ()) if not os.path.isabs(path)),
        request=(text, at),
        streak=trail.longest_streak(found),
        worktree=found["worktree"] or "",
        transcript=found.get("transcript", [""])[0],
    )


def _deeds(found: dict[str, Any]) -> Iterator[tuple[int, Activity, str]]:
    """The last deed of each sort. Of those at one moment, the first here came last."""
    if said := found.get("message"):
        yield said[1], "said", said[0][:300]
    for run in found.get("commands", ())[-1:]:
        yield run["at"], "failed" if run["failed"] else "ran", run["command"]
    for path, (_, at) in [*found.get("files", {}).items()][-1:]:
        yield at, "edited", path
    for text, at in found.get("prompts", ())[-1:]:
        yield at, "prompted", text[:300]


_live_agents = prepared(lambda now: AgentRow.select().where(AgentRow.expires_at > now))
_prompted = prepared(
    lambda now: AgentRow.select().where(AgentRow.expires_at > now, AgentRow.prompt.is_null(False))
)
_live_claims = prepared(
    lambda now: (
        LeaseRow.select(LeaseRow.agent, LeaseRow.task)
        .join(TaskRow, on=(TaskRow.id == LeaseRow.task) & (TaskRow.claim == LeaseRow.claim))
        .join(AgentRow, on=AgentRow.name == LeaseRow.agent)
        .where(AgentRow.expires_at > now)
        .order_by(TaskRow.since.desc())
    )
)
_hosts = prepared(
    lambda name, key, ended: HostSessionRow.select(HostSessionRow.process).where(
        (HostSessionRow.agent == name) | (HostSessionRow.key == key), HostSessionRow.state != ended
    )
)

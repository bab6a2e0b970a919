"""Starting an agent on a task, in a worktree and a window of its own."""

import os
import re
import shutil
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from itertools import combinations
from typing import Literal, NamedTuple

from waypost import limits, settings
from waypost.callers import host_sessions, whereabouts
from waypost.callers.identity import HOST_VARIABLES
from waypost.db import queries
from waypost.db.call import Call
from waypost.db.events import random_id
from waypost.db.local import AgentRow, HostSessionRow
from waypost.db.merge import STATE
from waypost.db.tables import TaskRow
from waypost.errors import BadInput, NotFound, Refused, WaypostError
from waypost.hints import Hint, as_command
from waypost.operations import claims, handoffs, windows
from waypost.results.starts import Start
from waypost.system import git, gitdir, launching, refs, tmux, worktrees
from waypost.system.gitdir import as_text, on_disk
from waypost.util import globs
from waypost.util.text import one_line
from waypost.work import agents, frontier, lookup, ownership, unmerged

HOSTS = tuple(launching.SETTINGS)
MOST_AT_ONCE = 20
# How long a new host is watched, unless it claims its task sooner.
WATCHED_SECONDS = 8.0
_LOOK_EVERY_SECONDS = 0.2
_CHECKED_BLOCKERS = 10


class Outlook(NamedTuple):
    """The hosts that could be started here, and what to know before starting some tasks."""

    hosts: tuple[str, ...]
    warnings: tuple[str, ...]


def outlook(call: Call, task_ids: Sequence[str]) -> Outlook:
    """Look at starting these tasks side by side, or refuse as `start` would. Nothing changes."""
    if len(task_ids) > MOST_AT_ONCE:
        raise BadInput(f"At most {MOST_AT_ONCE} agents are started at once. Choose fewer tasks.")
    checkouts = _checkouts(call)
    with call.store.reading():
        rows = [_ready(call, task_id) for task_id in task_ids]
    hosts = tuple(host for host in HOSTS if shutil.which(host) and launching.set_up_in(checkouts, host))
    if not hosts:
        raise Refused(
            f"None of {', '.join(HOSTS)} is both installed and set up here.",
            Hint("set one up", "setup", "HOST"),
        )
    return Outlook(hosts, tuple(_warnings(call, rows, _base(call))))


def start(call: Call, task_id: str, *, host: str, opener: Sequence[str] = ()) -> Start:
    """Make the task's worktree and branch, reserve it for a new agent, and open the host there.

    It opens in a tmux window, or through `opener`, a program that takes a command as its last arguments.
    With neither, the command is left to the caller. If a step fails, the earlier ones are taken back.
    """
    limits.filled(host, "host")
    limits.filled(opener[:1], "opener")
    if host not in HOSTS:
        raise BadInput(f"{host[:60]!r} cannot be started. The hosts are: {', '.join(HOSTS)}.")
    checkouts = _checkouts(call)
    call.is_claiming = True
    with call.store.reading():
        row = _ready(call, task_id)
    if not shutil.which(host):
        raise Refused(f"{host} is not on the PATH. Install it, or choose another host.")
    if not (source := launching.set_up_in(checkouts, host)):
        raise Refused(
            f"{host} has no hooks here, so its agent would get no briefing.", Hint("add them", "setup", host)
        )
    base = _base(call)
    for warning in _warnings(call, [row], base):
        call.warn(warning)
    steps = _Steps()
    try:
        with steps:
            started = _start(call, steps, row, host, source, base, opener)
            steps.pop_all()
    except (WaypostError, OSError) as error:
        cause = error.cause if isinstance(error, WaypostError) else f"{error}."
        raise Refused(" ".join((cause, f"{row.id} was not started.", *steps.left))) from error
    return started


def take_up(call: Call, agent: str, task_id: str) -> None:
    """The agent has arrived in its worktree, and claims its task, unless that has gone to someone else."""
    if call.caller.name == agent:
        launching.expect(call.cwd, None)
        with suppress(Refused, NotFound):
            claims.claim(call, task_id)


class _Steps(ExitStack):
    """Takes back the steps of a start, and has a sentence for each thing that had to stay."""

    def __init__(self) -> None:
        super().__init__()
        self.left: list[str] = []


def _start(
    call: Call, steps: _Steps, row: TaskRow, host: str, source: str, base: str, opener: Sequence[str]
) -> Start:
    agent = _reserve(call, steps, row.id, host)
    worktree, branch = _make_worktree(call, steps, row, base, source, host)
    launching.expect(worktree, (host, agent, row.id))
    steps.callback(launching.expect, worktree, None)
    command = launching.host_command(host, _prompt(row, agent), source, worktree)
    placed = launching.anywhere(command, worktree, (*HOST_VARIABLES, "WAYPOST_AGENT"))
    state: Literal["claimed", "opened", "prepared"] = "prepared"
    window: launching.Window | None = None
    pane = None
    if opener:
        window = launching.OtherWindow(opener, placed, worktree)
    elif socket := tmux.own_socket():
        window = launching.TmuxWindow(socket, agent, windows.tag(call, agent), placed)
        pane = window.pane.id
    if window:
        steps.callback(window.close)
        state = "claimed" if _watch(call, window, opener[0] if opener else host, row.id, agent) else "opened"
    return Start(
        task=row.id,
        agent=agent,
        host=host,
        state=state,
        worktree=as_text(worktree),
        branch=branch and as_text(branch),
        command=tuple(map(as_text, command)),
        pane=pane,
    )


def _checkouts(call: Call) -> list[str]:
    """The caller's checkout, and the main one."""
    if call.worktree is None:
        raise Refused("This is not a git checkout, so no worktree can be made for an agent.")
    return [on_disk(call.worktree), worktrees.listed(on_disk(call.worktree))[0].path]


def _ready(call: Call, task_id: str) -> TaskRow:
    row = lookup.require(call, task_id)
    if reasons := frontier.reasons(call, lookup.tasks(call, [row])[0]):
        raise Refused(
            f"{row.id} cannot be started: it {'; it '.join(reasons)}.", Hint("see what can", "ready")
        )
    return row


def _base(call: Call) -> str:
    """The commit that new branches begin at: the trunk's, or else the caller's."""
    trunk = refs.trunk_branch(call.worktree or call.cwd, settings.get(call, "trunk_branch"))
    names = [f"refs/heads/{trunk.name}", *trunk.tips] if trunk else ["HEAD"]
    for name in names:
        if commit := git.ask(call.cwd, "rev-parse", "--quiet", "--verify", f"{name}^{{commit}}"):
            return commit
    raise Refused("This repository has no commit to branch from. Make one first.")


def _warnings(call: Call, rows: Sequence[TaskRow], base: str) -> list[str]:
    with call.store.reading():
        found = [
            f"{_named(one)} and {_named(other)} have overlapping paths: "
            f"{one_line(', '.join(other.paths), 120)}."
            for one, other in combinations(rows, 2)
            if one.paths and other.paths and globs.overlap(one.paths, other.paths)
        ]
        found += [f"{_named(row)}: {said}" for row in rows for said in claims.overlap_warnings(call, row)]
        blockers = [
            (row, blocker)
            for row in rows
            for blocker in _committed_blockers(call, row.id)
            # After a squash, only the verdict knows that the work is in.
            if not (verdict := unmerged.verdict_on(call, blocker))
            or verdict.state not in ("merged", "nothing")
        ]
    for row, blocker in blockers:
        commit = git.is_commit_id(named := blocker.commit or "") and git.resolve(call.cwd, named)
        if not commit or git.ask(call.cwd, "merge-base", "--is-ancestor", commit, base) is None:
            found.append(
                f"{_named(row)} builds on {_named(blocker)}, which is not merged, "
                "so its worktree lacks that work."
            )
    return found


def _named(row: TaskRow) -> str:
    return f"{row.id} ({one_line(row.title, 60)})"


def _committed_blockers(call: Call, task_id: str) -> list[TaskRow]:
    return call.store.rows(queries.committed_blockers(task_id, _CHECKED_BLOCKERS))


def _reserve(call: Call, steps: _Steps, task_id: str, host: str) -> str:
    """Name the agent, and keep the task for it. Of two starts at once, only one gets past this."""
    key = f"start-{random_id()}"
    with call.writing():
        row = _ready(call, task_id)
        before = [state for _, state in ownership.states_of(call, row.id)] or [{"status": "open"}]
        agent = host_sessions.name_for(call.store, host, key)
        host_sessions.finish(call.store, key)  # this session only keeps the name from others
        reservation = handoffs.reservation(call, agent)
        ownership.set_state(call, row, "reserve", "open", handed_off_by=row.handed_off_by, **reservation)

    def release() -> None:
        with call.writing():
            row = lookup.require(call, task_id)
            if agent in (row.reserved_for, row.holder):
                agents.end_lease(call, row.id)
                # In a team, the hub has ended a lapsed claim for good.
                state = {"status": "open"} if call.grants and before[-1].get("claim") else before[-1]
                call.emit(TaskRow, row.id, "release", {STATE: state})
                agents.lease_restored(call, row.id, state)
            call.store.run(HostSessionRow.delete().where(HostSessionRow.agent == agent))
            call.store.run(AgentRow.delete().where(AgentRow.name == agent))

    call.is_claiming = False  # a failure from here on is not to be tried again
    steps.callback(release)
    return agent


def _slug(text: str, most: int) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", text.lower()))[:most].rstrip("-")


def _make_worktree(
    call: Call, steps: _Steps, row: TaskRow, base: str, source: str, host: str
) -> tuple[str, str | None]:
    """Make the worktree and give it the host's settings. What an earlier start left is used again."""
    here = on_disk(call.worktree or call.cwd)
    known, name = worktrees.listed(here), _slug(row.id, 80) or "task"
    path = os.path.realpath(os.path.join(f"{known[0].path}.worktrees", name))
    earlier = next((one for one in known if one.path == path and gitdir.is_checkout(path)), None)
    if earlier:
        _require_vacant(call, path)
        branch = earlier.branch
        call.warn(f"{as_text(path)} is there from an earlier start, and is used as it is.")
    elif os.path.lexists(path):
        raise Refused(f"{as_text(path)} is in the way of the worktree. Move it away.")
    else:
        branch = "-".join(filter(None, (name, _slug(row.title, 32))))
        if git.ask(here, "rev-parse", "--quiet", "--verify", f"refs/heads/{branch}"):
            call.warn(f"The branch {branch} exists already, and is used as it is.")
        else:
            worktrees.run(here, "branch", "--no-track", "--", branch, base)
            steps.callback(_drop_branch, steps, here, branch, base)
        steps.callback(_drop_worktree, steps, here, path)
        worktrees.run(here, "worktree", "add", "--quiet", "--", path, branch)
    made, replaced = launching.bring_settings(source, path, host, is_new=not earlier)
    written = {one: _content(os.path.join(path, one)) for one in (*made, *replaced)}
    steps.callback(_drop_settings, path, written, replaced)
    if replaced:
        call.warn(
            f"The hooks in {', '.join(replaced)} are not committed, so the worktree has that as a change."
        )
    return path, branch


def _require_vacant(call: Call, path: str) -> None:
    with call.store.reading():
        seen = call.store.rows(AgentRow.select().where(AgentRow.worktree == as_text(path)))
        for one in seen:
            where = whereabouts.of(call.store, one.name)
            if where and where.is_open and agents.state_of(one, call.now) != "lapsed":
                raise Refused(f"{one.name} is still open in {as_text(path)}. Close its window first.")


def _content(path: str) -> bytes | None:
    with suppress(OSError), open(path, "rb") as file:
        return file.read()
    return None


def _drop_settings(worktree: str, written: dict[str, bytes | None], replaced: Sequence[str]) -> None:
    for name, content in written.items():
        with suppress(OSError, WaypostError):
            if _content(path := os.path.join(worktree, name)) != content:
                continue
            if name in replaced:
                worktrees.run(worktree, "restore", "--", name)
            else:
                os.unlink(path)
                os.rmdir(os.path.dirname(path))


def _drop_worktree(steps: _Steps, here: str, path: str) -> None:
    try:
        if os.path.lexists(path):
            worktrees.remove(here, path)
    except WaypostError:
        steps.left.append(f"{as_text(path)} has uncommitted changes, so it stays.")
    with suppress(OSError):
        os.rmdir(os.path.dirname(path))


def _drop_branch(steps: _Steps, here: str, branch: str, base: str) -> None:
    try:
        if not worktrees.holding(here, branch):
            worktrees.delete_branch(here, branch, base)
    except WaypostError:
        steps.left.append(f"The branch {branch} has new commits, so it stays.")


def _prompt(row: TaskRow, agent: str) -> str:
    """It begins with our own words, so no host takes a title for an option or for one of its commands."""
    claim = as_command(Hint("", "claim", row.id, **{"as": agent}))
    return (
        f"Work on Waypost task {row.id}: {one_line(row.title, 500)}\n\n"
        f"You are {agent}, in a worktree and on a branch of your own. Your Waypost briefing has the task. "
        f"If you have no briefing, run {claim} and keep to that name. "
        "When the work is done, commit it and submit it for review."
    )


def _watch(call: Call, window: launching.Window, program: str, task_id: str, agent: str) -> bool:
    """Wait for the agent to claim its task, and say whether it has. Refuse if its host ends first."""
    deadline, has_claimed = time.monotonic() + WATCHED_SECONDS, False
    while not has_claimed and time.monotonic() < deadline:
        with call.store.reading():
            has_claimed = agent in lookup.require(call, task_id).claimants
        time.sleep(_LOOK_EVERY_SECONDS)
        if (said := window.failure()) is not None:
            words = f", saying “{one_line(said, 300)}”" if said.strip() else ""
            raise Refused(f"{one_line(program, 60)} ended at once{words}.")
    window.keep()
    return has_claimed

"""The work that was done under a decision which no longer stands, and the task that would rework it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from waypost.db import journal, rows, trail
from waypost.db.call import Call
from waypost.db.local_rest import DeliveryRow
from waypost.db.merge import applicable
from waypost.db.tables import CheckpointRow, DecisionRow, LinkRow, TaskRow
from waypost.errors import Refused, WaypostError
from waypost.hints import Hint
from waypost.knowledge import decisions
from waypost.system import git
from waypost.util import globs
from waypost.util.text import counted, encodable, one_line
from waypost.work import commits, ownership

_WARNED, _LINKED = 5, 50
_LOG_BYTES = 5_000_000
_ENDS = ("review", "closed")


class Work(NamedTuple):
    """A task, and `why` the decision bore on it."""

    id: str
    title: str
    status: str
    why: str


class Rework(NamedTuple):
    """A task that has not been made. `work` has what the decision bore on most directly first."""

    decision: str
    choice: str
    title: str
    description: str
    work: tuple[Work, ...]

    @property
    def links(self) -> list[str]:
        return [f"related:{one.id}" for one in self.work[:_LINKED]]


def warn(call: Call, decision_id: str) -> None:
    """List the work done under a decision that has just been overruled. It runs git, so not in a write."""
    try:
        found = draft(call, decision_id)
    except WaypostError as error:  # the write is done, and must not seem to have failed
        call.warn(f"What was done under {decision_id} is unknown. {error.cause}")
        return
    if not found.work:
        return
    listed = [f"  {one.id} {one_line(one.title, 60)} ({one.status}): {one.why}" for one in found.work]
    if len(listed) > _WARNED:
        listed[_WARNED:] = [f"  and {len(listed) - _WARNED:,} more"]
    call.warn(
        "\n".join((f"Work was done under {decision_id}, on {counted(len(found.work), 'task')}:", *listed)),
        Hint("make a task to rework it", "create", found.title, rework=decision_id),
    )


def draft(call: Call, decision_id: str) -> Rework:
    """The task that would rework what was done under a superseded or withdrawn decision."""
    with call.store.reading():
        old = rows.require(call, DecisionRow, decision_id)
        successors = decisions.successors(call, [old.id])
        if not (successors or old.withdrawn):
            raise Refused(
                f"{old.id} still stands, so there is nothing to rework.",
                Hint("withdraw it", "reject", old.id),
            )
        until = successors[0].created_at if successors else _withdrawn_at(call, old)
        holders = _worked_on(call, old, until)
        made = {task.id: commits.of_task(call, task.id) for task, _ in holders if old.paths}
    changed = _files_of(call, [commit for own in made.values() for commit in own])
    with call.store.reading():
        files = _files_seen(call, list(made))
        for task, own in made.items():
            files[task] += [path for commit in own for path in changed.get(commit, ())]
        work = tuple(_borne_on(call, old, holders, files))
    new = successors[-1] if successors else None
    title = (
        f"Rework for: {one_line(new.choice, 60)}" if new else f"Rework without: {one_line(old.choice, 60)}"
    )
    return Rework(old.id, old.choice, title, _description(old, new, work), work)


def _withdrawn_at(call: Call, old: DecisionRow) -> int:
    events = applicable(journal.events_of(call.store, old.kind, old.id))
    return max((event.at for event in events if event.fields.get("withdrawn")), default=old.updated_at)


def _worked_on(call: Call, old: DecisionRow, until: int) -> list[tuple[TaskRow, set[str]]]:
    """The tasks that were in progress, submitted or finished while it stood, each with who had it then."""
    recent = (TaskRow.updated_at >= old.created_at) | TaskRow.claim.is_null(False) | (TaskRow.id == old.task)
    found = []
    for task in call.store.rows(TaskRow.select().where(recent).order_by(TaskRow.born)):
        if task.status == "open" and not task.claimants:
            continue
        if call.caller.is_agent and task.status == "in_progress" and task.holder == call.caller.name:
            continue  # it knows, and the task itself is the place to change course
        # A decision is often written down only after the work that it was made on.
        start = 0 if task.id == old.task else old.created_at
        states = ownership.states_of(call, task.id)
        ends = [*(event.at for event, _ in states[1:]), until]
        during = [
            state
            for (event, state), end in zip(states, ends, strict=False)
            if event.at <= until
            and (end >= start if state.get("claim") else state.get("status") in _ENDS and event.at >= start)
        ]
        if during:
            found.append((task, {str(state["holder"]) for state in during if state.get("holder")}))
    return found


def _files_of(call: Call, made: Sequence[str]) -> dict[str, list[str]]:
    """By commit, the files that it changed. A commit that the repository lacks is left out."""
    if not made or not call.worktree:
        return {}
    options = ("--no-walk", "--ignore-missing", "--no-show-signature", "--no-renames", "--name-only", "-z")
    printed = ""
    with call.asking_git("What the tasks' commits changed is unknown."):
        asked = "".join(f"{commit}\n" for commit in made)
        printed, _ = git.read(
            call.worktree, _LOG_BYTES, "log", *options, "--format=%x01%H", "--stdin", stdin=asked
        )
    entries = (entry.split("\0") for entry in printed.split("\x01"))
    return {commit: [path.lstrip("\n") for path in paths if path] for commit, *paths in entries}


def _files_seen(call: Call, tasks: Sequence[str]) -> defaultdict[str, list[str]]:
    """By task, the files that its handoffs and its trails say were edited."""
    files: defaultdict[str, list[str]] = defaultdict(list)
    if tasks:
        for point in call.store.rows(CheckpointRow.select().where(rows.among(CheckpointRow.task, tasks))):
            files[point.task or ""] += (*point.edited_files, *point.dirty_files)
        for one in trail.read(call.store.folder, call.now):
            files[one["task"]] += one.get("files", ())
    return files


def _borne_on(
    call: Call, old: DecisionRow, holders: Sequence[tuple[TaskRow, set[str]]], files: dict[str, list[str]]
) -> Iterator[Work]:
    links = LinkRow.select().where((LinkRow.source == old.task) | (LinkRow.target == old.task))
    linked = {end for link in call.store.rows(links) for end in (link.source, link.target)}
    told = set(call.store.scalars(DeliveryRow.select(DeliveryRow.agent).where(DeliveryRow.record == old.id)))
    found = []
    for task, names in holders:
        edited = (
            path for path in files.get(task.id, ()) if any(globs.matches(one, path) for one in old.paths)
        )
        named = (path for path in task.paths if globs.overlap([path], old.paths))
        reasons = (
            task.id == old.task and "it was decided on this task",
            next((f"it changed {one_line(encodable(path), 80)}" for path in edited), ""),
            next((f"it names {one_line(path, 80)}" for path in named), ""),
            old.task and task.parent == old.task and "it is part of the decision's task",
            task.id in linked and "it is linked to the decision's task",
            next((f"{one_line(name, 40)} was told the decision" for name in sorted(names & told)), ""),
        )
        if best := next(((rank, why) for rank, why in enumerate(reasons) if why), None):
            found.append((best[0], Work(task.id, task.title, task.status.replace("_", " "), best[1])))
    return (work for _, work in sorted(found, key=lambda one: one[0]))


def _description(old: DecisionRow, new: DecisionRow | None, work: Sequence[Work]) -> str:
    now = (
        f"Now ({new.id}): {new.choice}\nWhy: {one_line(new.why, 2000)}"
        if new
        else f"Now: it is withdrawn. {one_line(old.reason or '', 2000)}".rstrip()
    )
    listed = [f"- {one.id} {one_line(one.title, 100)}: {one.why}" for one in work[:_LINKED]]
    if len(work) > _LINKED:
        listed.append(f"- and {len(work) - _LINKED:,} more")
    parts = (
        "A decision was overruled. Check the work that was done under it, and change what no longer fits.",
        f"Before ({old.id}): {old.choice}\nWhy: {one_line(old.why, 2000)}",
        now,
        "\n".join(listed),
    )
    return "\n\n".join(filter(None, parts))

"""Reading the trail: what the hooks saw agents do."""

from collections.abc import Iterator
from typing import Any

from waypost.db import trail as stored
from waypost.db.call import Call
from waypost.results import Captured, Edited, Run, Todo, Trail
from waypost.util.times import to_datetime


def on(call: Call, task: str) -> tuple[Trail, ...]:
    """The trail of each agent that worked on the task here, the latest first."""
    return tuple(map(_trail, stored.read(call.store.folder, call.now, task=task)))


def of(call: Call, agent: str) -> tuple[Trail, ...]:
    """The agent's trails, on each task and on none, the latest first."""
    return tuple(map(_trail, stored.read(call.store.folder, call.now, agent=agent)))


def everyones(call: Call) -> tuple[Trail, ...]:
    """Every trail on this machine, the latest first."""
    return tuple(map(_trail, stored.read(call.store.folder, call.now)))


def in_worktree(call: Call) -> Iterator[Trail]:
    """The trails of the caller's worktree, the latest first. Each is built only when it is reached."""
    found = stored.read(call.store.folder, call.now)
    return (_trail(one) for one in found if one["worktree"] == call.worktree)


def latest(call: Call, agents: list[str]) -> dict[str, Trail]:
    """By agent, the trail that each of these added to last."""
    return {one["agent"]: _trail(one) for one in stored.latest(call.store.folder, call.now, agents)}


def _trail(found: dict[str, Any]) -> Trail:
    files = found.get("files", {}).items()
    return Trail(
        agent=found["agent"],
        task=found["task"],
        worktree=found["worktree"],
        since=to_datetime(found["since"]),
        at=to_datetime(found["at"]),
        files=tuple(Edited(path=path, times=times, at=to_datetime(at)) for path, (times, at) in files),
        commands=tuple(map(_run, found.get("commands", ()))),
        todos=tuple(Todo(text=text, state=state) for text, state in found.get("todos", {}).values()),
        prompts=tuple(map(_captured, found.get("prompts", ()))),
        **{name: found.get(name) and _run(found[name]) for name in ("failure", "test")},
        **{name: found.get(name) and _captured(found[name]) for name in ("plan", "message", "summary")},
    )


def _run(found: dict[str, Any]) -> Any:
    found["at"] = to_datetime(found["at"])
    return Run(**found)


def _captured(found: list[Any]) -> Any:
    return Captured(text=found[0], at=to_datetime(found[1]))

"""The trail: what the hooks saw each agent do on each task. It stays on this machine.

It is a folder of small JSON files beside the database, one for each agent and task. So no backup, export
or sync can carry it, and recording never waits for the store's write lock. The tool hook loads this module,
so it imports nothing that is slow to load.
"""

import json
import os
from binascii import crc32

from waypost.db import location
from waypost.db.lock import WriteLock
from waypost.errors import StoreBusy
from waypost.system import transcripts
from waypost.util import credentials

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence
    from typing import Any

    # One thing that a hook saw.
    # Its `kind` is edit, command, todos, todo, plan, prompt, request, message, summary or transcript.
    Observation = dict[str, Any]
    Stored = dict[str, Any]

MOST_TRAILS = 200
DAYS_KEPT = 14
_FILES, _COMMANDS, _TODOS, _PROMPTS = 100, 20, 30, 5
# Characters that are kept of each text.
_LENGTHS = {"line": 300, "output": 1500, "prompt": 600, "message": 2000, "plan": 4000, "summary": 4000}
# A text is masked with this much beyond what is kept, so that the cut cannot hide a credential's shape.
_MARGIN = 4000
# A command's failures are forgotten once the agent has run this many others.
_MOVED_ON = 10
_PATIENCE_SECONDS = 0.5
_DAY = 86_400_000


def record(
    folder: str, agent: str, task: str | None, worktree: str | None, now: int, seen: "Sequence[Observation]"
) -> None:
    """Add to the agent's trail on this task. A new one takes over what the agent did before its claim."""
    path = _path(folder, agent, task)
    is_work = any(one["kind"] != "transcript" for one in seen)
    if not is_work and not load(path, now):
        return
    with _lock(folder):
        trail = load(path, now)
        transcript = next((one["file"] for one in seen if one["kind"] == "transcript"), None)
        if trail is None or transcript:
            left = _take_transcript(folder, agent, task, now)
            transcript = transcript or left
        if trail is None:
            unclaimed = _path(folder, agent, None)
            trail = load(unclaimed, now) or {"since": now}
            trail.pop("message", None)  # that was about earlier work
            _remove(unclaimed)
            _prune(folder, now)
        trail.update(agent=agent, task=task, worktree=worktree or trail.get("worktree"))
        trail["at"] = now if is_work else trail.get("at", now)
        if transcript and trail.get("transcript", [None])[0] != transcript:
            trail["transcript"] = [transcript, transcripts.size(transcript)]
        for observation in seen:
            _add(trail, observation, now)
        _save(path, trail)
    location.announce(folder)


def _take_transcript(folder: str, agent: str, task: str | None, now: int) -> str | None:
    """Take the transcript from the agent's other trails, since what it says next is not about those."""
    found = None
    for other in reversed(read(folder, now, agent=agent)):
        if other["task"] != task and "transcript" in other:
            found = other.pop("transcript")[0]
            _save(_path(folder, agent, other["task"]), other)
    return found


def last_words(trail: "Stored") -> tuple[str, str]:
    """The last message in the transcript since the trail began, masked and cut, and its time as written."""
    text, written_at = transcripts.last_message(*trail.get("transcript", ("", 0)))
    return _kept(text, "message"), written_at


def skip_transcript(trail: "Stored") -> "Stored":
    """Put what the transcript holds so far out of the trail's reach."""
    if "transcript" in trail:
        trail["transcript"][1] = transcripts.size(trail["transcript"][0])
    return trail


def read(folder: str, now: int, *, agent: str | None = None, task: str | None = None) -> "list[Stored]":
    """The trails of this agent, on this task, or both. The one added to last comes first."""
    start, end = f"{_token(agent)}." if agent else "", f".{_token(task)}.json" if task else ".json"
    names = (name for name in _names(folder) if name.endswith(end) and name.startswith(start))
    found = (trail for name in names if (trail := load(_named(folder, name), now)))
    return sorted(found, key=lambda trail: -trail["at"])


def has_taskless(folder: str) -> bool:
    """Whether any agent has a trail on no task. No file is opened."""
    end = f".{_token('')}.json"
    return any(name.endswith(end) for name in _names(folder))


def latest(folder: str, now: int, agents: "Iterable[str]") -> "list[Stored]":
    """The trail that each of these agents added to last. No other file is opened."""
    dated = (path for _, path in sorted(_dated(folder)) if path.endswith(".json"))
    newest = {os.path.basename(path).partition(".")[0]: path for path in dated}
    return [trail for agent in agents if (trail := load(newest.get(_token(agent), ""), now))]


def edited(folder: str, now: int, tasks: "Iterable[str]") -> dict[str, list[str]]:
    """The project's files that were edited on each of these tasks. No other trail is opened."""
    endings = {f"{_token(task)}.json" for task in tasks}
    found: dict[str, list[str]] = {}
    for name in _names(folder):
        if name.partition(".")[2] in endings and (trail := load(_named(folder, name), now)):
            files = (file for file in trail.get("files", ()) if not os.path.isabs(file))
            found.setdefault(trail["task"], []).extend(files)
    return found


def stamp(folder: str, agent: str, task: str | None) -> tuple[str, int, int, int] | None:
    """The path of a trail, for `load`, then numbers that change whenever it does."""
    try:
        found = os.stat(path := _path(folder, agent, task))
    except OSError:
        return None
    return path, found.st_ino, found.st_ctime_ns, found.st_size


def longest_streak(trail: "Stored") -> tuple[str, int, int, str] | None:
    """The command that has failed most often with no pass between: how often, since when, at what commit."""
    named = {_token(run["command"]): run["command"] for run in trail.get("commands", ())}
    streaks = ((named[key], *streak) for key, streak in trail.get("streaks", {}).items() if key in named)
    return max(streaks, key=lambda streak: streak[1], default=None)


def is_any(folder: str) -> bool:
    return bool(_names(folder))


def expire(folder: str, now: int) -> None:
    """Remove the trails that are too old. In a busy or read-only folder they wait for the next time."""
    if any(now - seconds * 1000 > DAYS_KEPT * _DAY for seconds, _ in _dated(folder)):
        try:
            rewrite(folder, now, lambda trail: trail)
        except (StoreBusy, OSError):
            return


def rewrite(folder: str, now: int, change: "Callable[[Stored], Stored | None]") -> int:
    """Replace each trail by what `change` makes of it, or remove it for None. Returns how many changed."""
    changed = 0
    with _lock(folder):
        for name in _names(folder):
            path = _named(folder, name)
            before = load(path, now) if name.endswith(".json") else None
            after = before and change(json.loads(json.dumps(before)))
            if after is None:
                _remove(path)
            elif after != before:
                _save(path, after)
            changed += after != before
    return changed


def _add(trail: "Stored", seen: "Observation", now: int) -> None:
    match kind := seen["kind"]:
        case "edit":
            files, path = trail.setdefault("files", {}), _kept(seen["path"], "line")
            files[path] = [files.pop(path, [0])[0] + 1, now]
            trail["files"] = dict([*files.items()][-_FILES:])
        case "command":
            _add_command(trail, seen, now)
        case "todos":
            items = enumerate(seen["items"][:_TODOS])
            trail["todos"] = {str(key): [_kept(text, "line"), state[:20]] for key, (text, state) in items}
        case "todo":
            todos, key = trail.setdefault("todos", {}), seen["id"][:40]
            text, state = todos.pop(key, ["", ""]) if seen["state"] == "deleted" else todos.get(key, ["", ""])
            if seen["state"] != "deleted" and (text := _kept(seen["text"], "line") or text):
                todos[key] = [text, seen["state"][:20] or state]
            trail["todos"] = dict([*todos.items()][-_TODOS:])
        case "prompt":
            trail["prompts"] = [*trail.get("prompts", ()), [_kept(seen["text"], kind), now]][-_PROMPTS:]
            trail.pop("streaks", None)  # the person has stepped in
        case "request":
            trail[kind] = [_kept(seen["text"], "line"), now]
        case "plan" | "message" | "summary":
            trail[kind] = [_kept(seen["text"], kind), now]


def _add_command(trail: "Stored", seen: "Observation", now: int) -> None:
    run = {"command": _kept(seen["command"], "line"), "exit_code": seen["exit_code"], "at": now}
    run["failed"] = seen["failed"]
    failure = trail.get("failure")
    is_again = failure and failure["command"] == run["command"] and not failure["fixed"]
    trail["commands"] = [*trail.get("commands", ()), run][-_COMMANDS:]
    _count_failures(trail, seen.get("commit", ""), now)
    output = _kept(seen["output"], "output") if run["failed"] or seen["is_test"] else ""
    if seen["is_test"]:
        trail["test"] = run | {"output": output}
    if run["failed"]:
        times = trail["failure"]["times"] + 1 if is_again else 1
        trail["failure"] = run | {"output": output, "times": times, "fixed": False}
    elif is_again:
        trail["failure"]["fixed"] = True


def _count_failures(trail: "Stored", commit: str, now: int) -> None:
    """Count the last command's failures at one commit. Other commands may fail or pass in between."""
    recent = [_token(run["command"]) for run in trail["commands"][-_MOVED_ON:]] if "streaks" in trail else ()
    streaks = {key: one for key, one in trail.pop("streaks", {}).items() if key in recent}
    run = trail["commands"][-1]
    times, since, before = streaks.pop(key := _token(run["command"]), (0, now, commit))
    if run["failed"]:
        streaks[key] = [times + 1, since, commit] if before == commit else [1, now, commit]
    if streaks:
        trail["streaks"] = streaks


def _kept(text: str, kind: str) -> str:
    """The text, masked and cut to its bound. Of output it is the end that is kept."""
    length = _LENGTHS[kind]
    near = text[-length - _MARGIN :] if kind == "output" else text[: length + _MARGIN]
    text = credentials.mask(near.encode(errors="replace").decode()).strip()
    if len(text) <= length:
        return text
    return "…" + text[1 - length :] if kind == "output" else text[: length - 1] + "…"


def _prune(folder: str, now: int) -> None:
    """Make room for one more trail, and drop those that are too old."""
    dated = sorted(_dated(folder), reverse=True)
    for place, (seconds, path) in enumerate(dated, 1):
        if place >= MOST_TRAILS or now - seconds * 1000 > DAYS_KEPT * _DAY:
            _remove(path)


def _dated(folder: str) -> list[tuple[float, str]]:
    """When each file was last added to, and its path."""
    found = []
    for name in _names(folder):
        path = _named(folder, name)
        try:
            found.append((os.stat(path).st_mtime, path))
        except OSError:  # a hook has just replaced it
            continue
    return found


def load(path: str, now: int) -> "Stored | None":
    """None for a trail that is missing, too old, or cut short by a power cut."""
    try:
        with open(path, "rb") as file:
            trail: Stored = json.loads(file.read())
        return trail if now - trail["at"] <= DAYS_KEPT * _DAY else None
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _save(path: str, trail: "Stored") -> None:
    with open(path + ".new", "w", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(json.dumps(trail))
    os.utime(path + ".new", (trail["at"] / 1000,) * 2)
    os.replace(path + ".new", path)


def _remove(path: str) -> None:
    if os.path.lexists(path):
        os.remove(path)


def _names(folder: str) -> list[str]:
    try:
        return os.listdir(os.path.join(folder, location.TRAIL))
    except OSError:
        return []


def _named(folder: str, name: str) -> str:
    return f"{folder}/{location.TRAIL}/{name}"


def _path(folder: str, agent: str, task: str | None) -> str:
    return _named(folder, f"{_token(agent)}.{_token(task or '')}.json")


def _token(name: str) -> str:
    """Any name as part of a file's name."""
    data = name.encode(errors="replace")
    return f"{crc32(data):08x}{crc32(data[::-1]):08x}"


def _lock(folder: str) -> WriteLock:
    """One writer of the trail at a time. A hook must not hang on a stopped one, so the wait is short."""
    os.makedirs(os.path.join(folder, location.TRAIL), exist_ok=True)
    return WriteLock(folder, _PATIENCE_SECONDS, location.TRAIL_LOCK)

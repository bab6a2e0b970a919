"""The three-file format: a folder for each agent, with its state, its daily logs and its briefing.

It has no standard, so reading keeps what it does not understand. Writing renews no lease and marks no
news as heard.
"""

import json
import os
import re
import time
from collections import defaultdict
from collections.abc import Callable
from datetime import UTC, datetime
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

from peewee import fn

from waypost import limits
from waypost.db.call import Call
from waypost.db.events import AGENT, ID_PREFIX, Event, derived_id, imported
from waypost.db.local import AgentRow, EventRow
from waypost.db.record_row import RecordRow
from waypost.db.tables import CheckpointRow, DocumentRow, QuestionRow
from waypost.errors import BadInput
from waypost.exchange import beads, writers
from waypost.exchange.readers import Incoming, Progress, Topic
from waypost.exchange.writers import Folder, fenced, file_name, inline, oldest_first, signature
from waypost.records import Checkpoint
from waypost.system import textfile
from waypost.util.text import encodable
from waypost.util.times import LAST_MOMENT, iso, to_datetime, to_milliseconds
from waypost.views import sentences
from waypost.work import lookup, task_records

NAME = "three-file"

STATE_FILE = "state.json"
RECOVERY_FILE = "context-recovery.md"


_LOG = re.compile(r"log[-_]\d{4}[-_.]?\d\d?[-_.]?\d\d?\.md", re.IGNORECASE)
_NEXT_IN_LOG = re.compile(r"(?i)(?:^|[|,;.*-])\s*next(?: step)?\**:\**\s*((?:\\.|[^|\\])*)")
# Keys without their case and separators.
_AGENT_KEYS = ("agent", "agentname", "agentid")
_TIME_KEYS = ("updatedat", "lastupdated", "updated", "timestamp")
_NEXT_KEYS = ("next", "nextstep", "nextsteps", "nextaction", "nextactions")
_NO_NEXT = "Not stated. Read the imported logs: waypost doc list"

_BRIEFING = Topic("own_briefing", "Briefings that Waypost wrote were left out: it makes them afresh", True)
_UNDATED = Topic("undated_state", "States with no ISO 8601 time are dated by their file")
# Briefings are made a layer above this one, so the caller hands in the way to get an agent's.
Brief = Callable[[Call, str], str]
_QUOTED = 500


def locate(path: Path) -> Path | None:
    """One of an agent's files, its folder, or a folder of such folders."""
    if os.path.isfile(path):
        return path if _is_part(path.name) else None
    # A project that is kept in Beads may have such files too.
    return path if _agent_folders(path) and not beads.locate(path) else None


def read(path: Path, progress: Progress) -> Incoming:
    incoming = Incoming(files=(DocumentRow, str(path)))
    groups = [[path]] if path.is_file() else [_parts(folder) for folder in _agent_folders(path)]
    for done, files in enumerate(groups):
        progress("Reading", done, len(groups))
        _add_agent(incoming, files)
    return incoming


def _is_part(name: str) -> bool:
    return name.lower() in (STATE_FILE, RECOVERY_FILE) or _LOG.fullmatch(name) is not None


def _entries(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir())
    except OSError:
        return []


def _parts(folder: Path) -> list[Path]:
    return [path for path in _entries(folder) if _is_part(path.name) and os.path.isfile(path)]


def _agent_folders(path: Path) -> list[Path]:
    # Many tools keep a state.json, so that file alone does not make a folder an agent's.
    folders = (path, *(entry for entry in _entries(path) if not entry.name.startswith(".")))
    return [one for one in folders if any(part.name.lower() != STATE_FILE for part in _parts(one))]


def _add_agent(incoming: Incoming, files: list[Path]) -> None:
    folder = Path(os.path.abspath(files[0])).parent
    # Read even when only a log was named, since it says whose the folder is.
    state_file = next((path for path in _parts(folder) if path.name.lower() == STATE_FILE), None)
    state = _state(state_file) if state_file else {}
    agent = limits.name(_take(state, _AGENT_KEYS) or encodable(folder.name), f"agent's name in {folder}")
    logged_next = ""
    for path in files:
        if path.name.lower() == STATE_FILE:
            continue
        text = limits.text(textfile.read(path, 4 * limits.DOCUMENT), f"file {path}", limit=limits.DOCUMENT)
        if path.name.lower() != RECOVERY_FILE:
            steps = (found[1].strip() for line in text.split("\n") if (found := _NEXT_IN_LOG.search(line)))
            logged_next = next((step for step in reversed([*steps]) if step.strip("-")), logged_next)
        elif writers.is_signed(text, f"{writers.file_name(agent)}/{RECOVERY_FILE}"):
            incoming.remark(_BRIEFING, agent)
            continue
        if text := writers.without_banner(text):
            fields = {"title": f"{agent}: {path.stem}", "text": text, "seen": True}
            _add(incoming, DocumentRow, agent, path, fields)
    if state_file and any(path.name == state_file.name for path in files):
        stated = _take_time(state)
        next_step, done = _take(state, _NEXT_KEYS) or logged_next, _words(state)
        if next_step or done:
            if not stated:
                incoming.remark(_UNDATED, agent)
            fields = {
                "type": "checkpoint",
                "next": limits.text(next_step or _NO_NEXT, f"next step in {state_file}"),
                "done": limits.text(done, f"state in {state_file}"),
                "created_at": stated or _changed_at(state_file),
            }
            _add(incoming, CheckpointRow, agent, state_file, fields)


def _state(path: Path) -> dict[str, Any]:
    text = textfile.read(path, 4 * limits.TEXT).strip().rstrip("\x1a")
    try:
        state = json.loads(text)
        _words(state)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path} is not valid JSON ({error}). Correct it. Nothing was imported.") from None
    if not isinstance(state, dict):
        raise BadInput(f"{path} should hold one JSON object. Correct it. Nothing was imported.")
    if str(state.get("about")).endswith(writers.signature(STATE_FILE)):
        del state["about"]
    return state


def _keys(state: dict[str, Any], spellings: tuple[str, ...]) -> list[str]:
    return [key for wanted in spellings for key in state if re.sub(r"[\W_]", "", key.lower()) == wanted]


def _take(state: dict[str, Any], spellings: tuple[str, ...]) -> str:
    return next((_words(state.pop(key)) for key in _keys(state, spellings) if state[key]), "")


def _take_time(state: dict[str, Any]) -> int:
    """A time that cannot be read for certain stays among the state's other words."""
    for key in _keys(state, _TIME_KEYS):
        try:
            moment = datetime.fromisoformat(re.sub(r" ?UTC$", "Z", str(state[key]).strip().upper()))
            at = to_milliseconds(moment if moment.tzinfo else moment.replace(tzinfo=UTC))
        except (ValueError, OverflowError):
            continue
        if isinstance(state[key], str) and 0 < at <= LAST_MOMENT:
            del state[key]
            return at
    return 0


def _words(value: object, between: str = "\n") -> str:
    match value:
        case dict():
            said = ((key, _words(part, ", ")) for key, part in sorted(value.items()))
            return between.join(f"{key}: {text}" for key, text in said if text)
        case list():
            return "; ".join(filter(None, (_words(part, ", ") for part in value)))
        case str():
            return value.strip()
        case _:
            return "" if value is None else json.dumps(value)


def _changed_at(path: Path) -> int:
    # A time in the future would outrank every change made until then.
    return max(min(path.stat().st_mtime_ns, time.time_ns()) // 1_000_000, 0)


def _add(incoming: Incoming, table: type[RecordRow], agent: str, path: Path, fields: dict[str, Any]) -> None:
    """One record for each file, which a later version of that file updates."""
    record = ID_PREFIX + derived_id(NAME, agent, path.name.lower(), length=12)
    event = imported(table.kind, record, fields, at=_changed_at(path), actor=agent, source=NAME, task=None)
    incoming.events.append(event)


def write(call: Call, folder: Folder, brief: Brief) -> None:
    with call.store.reading():
        last_actions = _write_logs(call, folder)
        agents = sorted({*last_actions, *call.store.scalars(AgentRow.select(AgentRow.name))})
        for agent in agents:
            name = f"{file_name(agent)}/{STATE_FILE}"
            state = {"about": signature(name)} | _agent_state(call, agent, last_actions.get(agent))
            folder.put(name, json.dumps(state, indent=2) + "\n")
    for agent in agents:
        blocks = (f"# Context recovery: {inline(agent)}", fenced(brief(call, agent)))
        folder.put_markdown(f"{file_name(agent)}/{RECOVERY_FILE}", blocks)


def _write_logs(call: Call, folder: Folder) -> dict[str, Event]:
    """Write the daily logs in the order of arrival, so they only grow. Returns each agent's last action."""
    by_agents = fn.json_extract(EventRow.line, "$.actor_kind") == AGENT
    found = call.store.tuples(
        EventRow.select(EventRow.actor, EventRow.line).where(by_agents).order_by(EventRow.actor, EventRow.seq)
    )
    last: dict[str, Event] = {}
    for agent, rows in groupby(found, key=itemgetter(0)):
        days = defaultdict(list)
        for _, line in rows:
            event = Event.decode(line)
            if not sentences.is_echoed(event):
                days[to_datetime(event.at).date()].append(_log_line(event))
                last[agent] = max(event, last.get(agent, event), key=lambda one: one.sort_key)
        for day, lines in days.items():
            blocks = (f"# {inline(agent)}, {day}", "\n".join(lines))
            folder.put_markdown(f"{file_name(agent)}/log-{day}.md", blocks)
    return last


def _log_line(event: Event) -> str:
    action, next_step = f"{event.action} {event.task or event.record}", ""
    if event.kind == CheckpointRow.kind and "next" in event.fields:
        result, next_step = str(event.fields.get("done") or ""), str(event.fields["next"])
    else:
        result = sentences.summary(event, seen_from=event.task, quoted=_QUOTED)
    time = f"{to_datetime(event.at):%H:%M:%S}Z"
    return f"- {time} | {inline(action)} | result: {inline(result) or '-'} | next: {inline(next_step) or '-'}"


def _agent_state(call: Call, agent: str, last: Event | None) -> dict[str, Any]:
    held = [(task, task_records.checkpoint_on(call, task.id)) for task in lookup.held_by(call, agent)]
    points = [
        point for point in (task_records.own_checkpoint(call, agent), *(point for _, point in held)) if point
    ]
    asked = call.store.rows(oldest_first(QuestionRow, (QuestionRow.author == agent) & QuestionRow.pending))
    return {
        "agent": agent,
        "updated_at": last and iso(to_datetime(last.at)),
        "last_action": last and sentences.summary(last),
        **_progress(max(points, key=lambda point: point.created_at, default=None)),
        "tasks": [
            {"id": task.id, "title": task.title, "status": task.status, **_progress(point)}
            for task, point in held
        ],
        "open_questions": [{"id": row.id, "text": row.text} for row in asked],
    }


def _progress(point: Checkpoint | None) -> dict[str, str | None]:
    return {"done": point.done, "next": point.next} if point else {"done": None, "next": None}

"""Writing each agent's three files. It only looks: no lease is renewed and no news counts as heard."""

import json
from collections import defaultdict
from collections.abc import Callable
from itertools import groupby
from operator import itemgetter
from typing import Any

from waypost.db.call import Call
from waypost.db.events import AGENT, Event
from waypost.db.tables import CheckpointRow, QuestionRow
from waypost.exchange.outbound.escaping import fenced, inline
from waypost.exchange.outbound.target import Folder, file_name, signature
from waypost.exchange.three_file import RECOVERY_FILE, STATE_FILE
from waypost.records import Checkpoint
from waypost.util.times import iso, to_datetime
from waypost.views import sentences
from waypost.work import checkpoints, lookup

# Briefings are made a layer above this one, so the door hands in the way to get an agent's.
Brief = Callable[[Call, str], str]

_QUOTED = 500


def write(call: Call, folder: Folder, brief: Brief) -> None:
    with call.store.reading():
        last_actions = _write_logs(call, folder)
        agents = sorted({*last_actions, *(name for (name,) in call.store.sql("SELECT name FROM agents"))})
        for agent in agents:
            name = f"{file_name(agent)}/{STATE_FILE}"
            state = {"about": signature(name)} | _state(call, agent, last_actions.get(agent))
            folder.put(name, json.dumps(state, indent=2) + "\n")
    for agent in agents:
        blocks = (f"# Context recovery: {inline(agent)}", fenced(brief(call, agent)))
        folder.put_markdown(f"{file_name(agent)}/{RECOVERY_FILE}", blocks)


def _write_logs(call: Call, folder: Folder) -> dict[str, Event]:
    """In the order of arrival, so that a log only grows at its end. Returns each agent's last action."""
    found = call.store.sql(
        "SELECT actor, line FROM events WHERE json_extract(line, '$.actor_kind') = ? ORDER BY actor, seq",
        AGENT,
    )
    last: dict[str, Event] = {}
    for agent, rows in groupby(found, key=itemgetter(0)):
        days = defaultdict(list)
        for _, line in rows:
            event = Event.decode(line)
            if not sentences.is_echoed(event):
                days[to_datetime(event.at).date()].append(_log_line(event))
                last[agent] = max(event, last.get(agent, event), key=lambda one: one[:2])
        for day, lines in days.items():
            blocks = (f"# {inline(agent)}, {day}", "\n".join(lines))
            folder.put_markdown(f"{file_name(agent)}/log-{day}.md", blocks)
    return last


def _log_line(event: Event) -> str:
    action, result, next_step = f"{event.action} {event.task or event.record}", "", ""
    if event.kind == CheckpointRow.kind and "next" in event.fields:
        result, next_step = str(event.fields.get("done") or ""), str(event.fields["next"])
    else:
        result = sentences.summary(event, seen_from=event.task, quoted=_QUOTED)
    time = f"{to_datetime(event.at):%H:%M:%S}Z"
    return f"- {time} | {inline(action)} | result: {inline(result) or '-'} | next: {inline(next_step) or '-'}"


def _state(call: Call, agent: str, last: Event | None) -> dict[str, Any]:
    held = [(task, checkpoints.current(call, task.id)) for task in lookup.held_by(call, agent)]
    points = [point for point in (checkpoints.own_state(call, agent), *(point for _, point in held)) if point]
    asked = call.store.select(QuestionRow, "author = ? AND pending ORDER BY born, id", agent)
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

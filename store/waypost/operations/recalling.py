"""Just in time: the decisions and memories that a hook brings up, each once in an agent's context."""

from collections.abc import Container, Sequence

from waypost.db import anchors, deliveries, posts
from waypost.db.call import Call
from waypost.db.tables import DecisionRow, MemoryRow
from waypost.hints import Hint
from waypost.operations import heartbeat
from waypost.render import paint
from waypost.results import Receipt
from waypost.util.text import one_line
from waypost.util.times import to_datetime

MOST_BYTES = 1500
_MOST_RECORDS = 4
_LONGEST_PATH = 100

# A record's kind and id, and the file that brought it, if it was not the prompt's words.
_Due = tuple[str, str, str | None]


def recall(call: Call, files: Sequence[str], prompt: str, told: Container[str]) -> tuple[str, Receipt]:
    """What bears on these files or on the prompt and is new to the caller, but for what is being `told`."""
    with call.store.reading():
        if not (files or prompt) or not deliveries.is_recalling(call.store.sql):
            return "", Receipt()
        due = [one for one in _due(call, files, prompt) if one[1] not in told]
    return _tell(call, due) if due else ("", Receipt())


def _due(call: Call, files: Sequence[str], prompt: str) -> list[_Due]:
    sql = call.store.sql
    context = deliveries.context_of(sql, call.caller.name)
    due: dict[str, _Due] = {}
    if prompt:
        from waypost.views import bearing

        for kind, record in bearing.on_prompt(call, prompt):
            if not deliveries.knows(sql, context, record):
                due[record] = (kind, record, None)
    paths = heartbeat.in_project(call.store.folder, call.cwd, files)
    for one in anchors.covering(sql, paths, new_to=context):
        due.setdefault(one.record, (one.kind, one.record, one.asked))
    return list(due.values())


def _tell(call: Call, due: list[_Due]) -> tuple[str, Receipt]:
    from waypost.knowledge import staleness

    if any(file for *_, file in due):
        staleness.refresh(call)
    room = MOST_BYTES - len(_more(len(due))) - 2
    lines: list[str] = []
    told: list[str] = []
    heading = ""
    with call.store.reading():
        for kind, record, file in due[:_MOST_RECORDS]:
            if not (entry := _entry(call, kind, record)):
                continue
            new_heading = _heading(file)
            text = paint.finish(entry if new_heading == heading else f"{new_heading}\n{entry}")
            if len(text.encode()) >= room:
                if told:
                    break
                text = _cut(call, text, record, room)
            lines.append(text)
            told.append(record)
            heading, room = new_heading, room - len(text.encode()) - 1
        if left := sum(1 for _, record, file in due if file and record not in told):
            lines.append(_more(left))
        as_of, last_event = posts.last_post(call.store), deliveries.last_event(call.store.sql)
    receipt = Receipt(records=tuple(told), as_of=as_of, in_full=tuple(told), last_event=last_event)
    return "\n".join(lines if told else ()), receipt


def _heading(file: str | None) -> str:
    from waypost.briefing import quoting

    if file is None:
        return "Waypost: on record, and it may bear on this prompt:"
    return f"Waypost: on record for {quoting.names([one_line(file, _LONGEST_PATH)], 1)}:"


def _entry(call: Call, kind: str, record: str) -> str:
    from waypost.knowledge import decisions, memories, standing
    from waypost.render import knowledge

    now = to_datetime(call.now)
    if kind == "decision":
        made = call.store.rows(standing.rows(DecisionRow).where(DecisionRow.id == record))
        return "".join(f"Decision {knowledge.decision(one, now)}" for one in decisions.records(call, made))
    kept = call.store.rows(standing.rows(MemoryRow).where(MemoryRow.id == record))
    return "".join(f"Memory {knowledge.memory(one, now)}" for one in memories.records(call, kept))


def _cut(call: Call, text: str, record: str, room: int) -> str:
    """A record too long to give whole. Its warning of staleness must outlast the cut."""
    from waypost.render.knowledge import MAY_BE_STALE

    stale = f" {MAY_BE_STALE}." * (MAY_BE_STALE in text)
    ending = paint.finish("…\n  " + call.worded(f"Cut short.{stale}", Hint("read it whole", "show", record)))
    return text.encode()[: max(room - len(ending.encode()) - 1, 0)].decode(errors="ignore") + ending


def _more(count: int) -> str:
    return f"{count:,} more will come when you next read or change these files."

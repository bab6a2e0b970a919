"""A folder of decision records as events."""

import os
import re
from contextlib import suppress
from datetime import UTC, datetime, time
from functools import partial
from pathlib import Path
from typing import Any

from waypost.db.call import Call
from waypost.db.events import imported
from waypost.db.tables import DecisionRow
from waypost.errors import BadInput
from waypost.exchange import markdown_file
from waypost.exchange.adr import NAME, NUMBERED, dates, documents, questions, record
from waypost.exchange.adr.earlier import Earlier
from waypost.exchange.adr.record import NoRecord, Record
from waypost.exchange.adr.status import UNKNOWN, Statuses, wording
from waypost.exchange.adr.vocabulary import SUPERSEDED
from waypost.exchange.readers import Incoming, Progress, Topic
from waypost.util.text import encodable, one_line
from waypost.util.times import HOUR, to_milliseconds

_NOT_BINDING = Topic("not_binding", "Records that are not accepted came in as withdrawn, and bind nobody")
_NO_SUCCESSOR = Topic("no_successor", "Superseded records with no successor to link came in as withdrawn")
_UNCLEAR_DATE = Topic("unclear_date", "Unclear dates gave way to the file's own; write them as 2026-01-31")
_UNKNOWN_STATUS = Topic(
    "unknown_status",
    "Records with an unknown status bind nobody until you answer the question in the Inbox",
    skipped=True,
)
_RENAMED = Topic("renamed", "Records whose files were renamed stay the same decisions")


def read_records(path: Path, progress: Progress) -> Incoming:
    is_folder = os.path.isdir(path)
    incoming = Incoming(
        files=(DecisionRow, markdown_file.name_of(path / "_").removesuffix("_") if is_folder else "")
    )
    records = _folder(path, incoming, progress) if is_folder else _with_neighbours(path, incoming)
    incoming.finish = partial(_add_events, incoming, records, is_folder)
    return incoming


def _add_events(incoming: Incoming, records: list[Record], is_folder: bool, call: Call) -> None:
    if not records:
        return
    statuses = Statuses(records, {})
    unknown = (one for one in records if statuses.status[one] == UNKNOWN)
    answers = {one: questions.latest(call.store, wording(one)) for one in unknown}
    statuses = Statuses(records, {wording(one): meaning for one, (_, meaning) in answers.items()})
    in_force = statuses.in_force()
    day_first = dates.day_comes_first(map(_date_text, records))
    earlier = Earlier(call, records)
    waiting: dict[str, list[Record]] = {}
    for one in records if is_folder else _chain(records[0], statuses):
        if statuses.status[one] == UNKNOWN:
            waiting.setdefault(wording(one), []).append(one)
            incoming.remark(_UNKNOWN_STATUS, f"{encodable(one.name)}: {wording(one)}")
            if not earlier.has(one):
                continue
        name = markdown_file.name_of(one.path)
        why = f"{one.why}\nFull record: {name}".lstrip()
        fields: dict[str, Any] = {"choice": one.title, "why": why, "rejected": one.rejected}
        stated = {key: one_line(text, 200) for key, text in one.fields.items() if key in ("status", "date")}
        fields["extra"] = {"file": name, **stated}
        if one in answers and statuses.status[one] != UNKNOWN:
            fields["extra"]["question"] = answers[one][0]
        if one in statuses.replaces:
            fields["supersedes"] = earlier.ids[statuses.replaces[one]]
        if one not in in_force:
            fields |= {"withdrawn": True, "reason": f"Status in {name}: {_why_not(one, statuses, incoming)}"}
        if decided := _decided_at(one, day_first, incoming):
            fields["created_at"] = decided
        if former := earlier.former_name(one):
            incoming.remark(_RENAMED, f"{former} -> {name}")
        at = earlier.time_for(one, fields)
        incoming.events.append(
            imported(DecisionRow.kind, earlier.ids[one], fields, at=at, actor=NAME, source=NAME, task=None)
        )
    incoming.events += [questions.ask(call.store, text, those) for text, those in waiting.items()]


def _why_not(one: Record, statuses: Statuses, incoming: Incoming) -> str:
    """The status that keeps a record from binding."""
    status = one_line(one.fields.get("status", ""), 200)
    if statuses.status[one] == UNKNOWN:  # it came in before, and the store has no other way to suspend it
        return f"{status}. It is set aside until the person says what that means."
    is_superseded = statuses.status[one] == SUPERSEDED
    incoming.remark(_NO_SUCCESSOR if is_superseded else _NOT_BINDING, encodable(one.name))
    successors = ", ".join(new.title for old, new in statuses.pairs if old is one)
    return f"superseded by {successors}" if is_superseded and successors else status or statuses.status[one]


def _folder(folder: Path, incoming: Incoming, progress: Progress) -> list[Record]:
    paths = sorted(documents(folder))
    records = []
    for done, path in enumerate(paths):
        progress("Reading", done, len(paths))
        try:
            records.append(record.read(path))
        except NoRecord as other:
            incoming.pass_over(path, other.why)
    # With no evident record, the folder is read only because the user named the format.
    evident = [one for one in records if one.is_evident] or records
    for one in (one for one in records if one not in evident):
        incoming.pass_over(one.path, "too little shows that it is a decision record")
    return evident


def _with_neighbours(path: Path, incoming: Incoming) -> list[Record]:
    """The file's record first. Only its neighbours can say whether it still stands."""
    try:
        records = [record.read(path)]
    except NoRecord as other:
        incoming.pass_over(path, other.why)
        return []
    for neighbour in documents(path.parent, depth=0):
        with suppress(BadInput, NoRecord):  # a fault in a file that was not asked for
            if neighbour != path:
                records.append(record.read(neighbour))
    return records


def _chain(start: Record, statuses: Statuses) -> list[Record]:
    chain = [start]
    for one in chain:
        chain += {other for pair in statuses.pairs if one in pair for other in pair} - set(chain)
    return chain


def _date_text(one: Record) -> str:
    return one.fields.get("date") or one.fields.get("other date") or ""


def _decided_at(one: Record, day_first: bool | None, incoming: Incoming) -> int | None:
    text = _date_text(one)
    status = re.sub(r"\[.*", "", one.fields.get("status", ""))
    day = dates.read(text, day_first) if text else dates.read(status) or dates.read(one.path.name[:10])
    if day is None:
        if text:
            incoming.remark(_UNCLEAR_DATE, f"{encodable(one.path.name)}: {text}")
        return None
    # Noon is the same day in nearly every zone, and the number keeps one day's records in order.
    number = NUMBERED.match(one.name)
    return to_milliseconds(datetime.combine(day, time(12), UTC)) + (int(number[1]) % HOUR if number else 0)

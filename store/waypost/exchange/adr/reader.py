"""A folder of decision records as events."""

import os
import re
from contextlib import suppress
from datetime import UTC, datetime, time
from pathlib import Path
from typing import Any

from waypost.db.events import ID_PREFIX, derived_id, imported
from waypost.db.tables import DecisionRow
from waypost.errors import BadInput
from waypost.exchange import markdown_file
from waypost.exchange.adr import NAME, NUMBERED, SUFFIXES, dates, record
from waypost.exchange.adr.record import Record
from waypost.exchange.adr.status import SUPERSEDED, Statuses
from waypost.exchange.readers import Incoming, Progress, Topic
from waypost.util.text import encodable, one_line
from waypost.util.times import HOUR, to_milliseconds

_NO_RECORD = Topic("not_a_record", "Templates, indexes and other files with no decision", skipped=True)
_NOT_BINDING = Topic("not_binding", "Records that are not accepted came in as withdrawn, and bind nobody")
_NO_SUCCESSOR = Topic("no_successor", "Superseded records with no successor to link came in as withdrawn")
_UNCLEAR_DATE = Topic("unclear_date", "Unclear dates gave way to the file's own; write them as 2026-01-31")

_NEVER_RECORDS = re.compile(
    r"readme|_?index|toc|summary|(?:[\W_\d]|m?adr|x{3,}|n{3,}|decision|record)*template(?:-bare|-minimal)*",
    re.I,
)


def read_records(path: Path, progress: Progress) -> Incoming:
    is_folder = os.path.isdir(path)
    incoming = Incoming(
        files=(DecisionRow, markdown_file.name_of(path / "_").removesuffix("_") if is_folder else "")
    )
    records = _folder(path, incoming, progress) if is_folder else _with_neighbours(path)
    statuses = Statuses(records)
    in_force = statuses.in_force()
    day_first = dates.day_comes_first(map(_date_text, records))
    for one in records if is_folder else _chain(records[0], statuses):
        name = markdown_file.name_of(one.path)
        why = f"{one.why}\nFull record: {name}".lstrip()
        fields: dict[str, Any] = {"choice": one.title, "why": why, "rejected": one.rejected}
        stated = {key: one_line(text, 200) for key, text in one.fields.items() if key in ("status", "date")}
        fields["extra"] = {"file": name, **stated}
        if one in statuses.replaces:
            fields["supersedes"] = _id(statuses.replaces[one])
        if one not in in_force:
            is_superseded = statuses.status[one] == SUPERSEDED
            incoming.remark(_NO_SUCCESSOR if is_superseded else _NOT_BINDING, encodable(one.path.name))
            successors = ", ".join(new.title for old, new in statuses.pairs if old is one)
            status = f"superseded by {successors}" if is_superseded and successors else stated.get("status")
            fields |= {"withdrawn": True, "reason": f"Status in {name}: {status or SUPERSEDED}"}
        if decided := _decided_at(one, day_first, incoming):
            fields["created_at"] = decided
        at = markdown_file.changed_at(one.path)
        incoming.events.append(
            imported(DecisionRow.kind, _id(one), fields, at=at, actor=NAME, source=NAME, task=None)
        )
    return incoming


def _id(one: Record) -> str:
    return ID_PREFIX + derived_id(NAME, markdown_file.name_of(one.path), length=10)


def _is_markdown(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES and not path.name.startswith(".") and os.path.isfile(path)


def _read(path: Path) -> Record | None:
    return None if _NEVER_RECORDS.fullmatch(path.stem) else record.read(path)


def _folder(folder: Path, incoming: Incoming, progress: Progress) -> list[Record]:
    paths: list[Path] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [
            name for name in folders if name[0] != "." and name not in ("node_modules", "templates")
        ]
        paths += filter(_is_markdown, (Path(parent, name) for name in names))
    records = []
    for done, path in enumerate(sorted(paths)):
        progress("Reading", done, len(paths))
        if found := _read(path):
            records.append(found)
        else:
            incoming.remark(_NO_RECORD, encodable(path.name))
    return records


def _with_neighbours(path: Path) -> list[Record]:
    """The file's record first. Only its neighbours can say whether it still stands."""
    found = record.read(path)
    if found is None:
        raise BadInput(
            f"{path} is not a decision record: it needs a title, and a Status or a Decision section. "
            "To import its items as memories, name it MEMORY.md."
        )
    records = [found]
    for other in sorted(filter(_is_markdown, path.parent.glob("*"))):
        with suppress(BadInput):  # a fault in a file that was not asked for
            if other != path and (neighbour := _read(other)):
                records.append(neighbour)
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
    number = NUMBERED.match(one.path.name)
    return to_milliseconds(datetime.combine(day, time(12), UTC)) + (int(number[1]) % HOUR if number else 0)

"""Waypost's own export: the journal's lines, exactly as they came."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from waypost.db.call import Call
from waypost.db.events import FORMAT, Event
from waypost.db.local import EventRow
from waypost.db.tables import RECORD_TABLES
from waypost.errors import BadInput
from waypost.exchange.readers import Incoming, Progress, Topic, bad_line, numbered_lines

NAME = "waypost"

_HEAD_BYTES = 1 << 22
_TELLTALES = (rb'"actor_kind"\s*:', rb'"clock"\s*:')
_LATER = Topic("later_version", "Events from a later version are kept, and apply once you upgrade")


def lines(call: Call) -> Iterator[str]:
    """Every event, in the order of arrival, so that a later export only adds to the end."""
    return (line for (line,) in call.store.tuples(EventRow.select(EventRow.line).order_by(EventRow.seq)))


def locate(path: Path) -> Path | None:
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return None
    with open(path, "rb") as file:
        head = file.read(_HEAD_BYTES).replace(b"\0", b"")  # which makes ASCII of UTF-16 and UTF-32
    first = re.search(rb"(?m)^[\x80-\xff\s]{0,99}(\{[^\r\n]*)", head)
    return path if first and all(re.search(sign, first[1]) for sign in _TELLTALES) else None


def read(path: Path, progress: Progress) -> Incoming:
    incoming = Incoming(is_journal=True)
    incoming.stream = _events(incoming, path, progress)
    return incoming


def _events(incoming: Incoming, path: Path, progress: Progress) -> Iterator[tuple[Event, str]]:
    from waypost.exchange import envelope  # Pydantic is slow to load

    for number, line in numbered_lines(path, progress):
        try:
            envelope.check(line)
        except BadInput as error:
            raise bad_line(
                path, number, f"{error.cause} Correct the line, or export again.", *error.hints
            ) from None
        event = Event.decode(line)
        if event.v > FORMAT or event.kind not in RECORD_TABLES:
            incoming.remark(_LATER, f"{event.kind} {event.record}")
        yield event, line

"""Memories: text under a key, edited in place. The journal keeps the earlier versions."""

import re
import unicodedata
from collections.abc import Sequence

from peewee import ModelSelect

from waypost.db import journal
from waypost.db.call import Call, reading
from waypost.db.merge import applicable
from waypost.db.tables import MemoryRow
from waypost.errors import NotFound
from waypost.knowledge import anchors
from waypost.records import Memory
from waypost.results import Version
from waypost.util.text import encodable
from waypost.util.times import to_datetime

_KEY_WORDS = 8
_KEY_LENGTH = 60


@reading
def recall(call: Call, key: str) -> Memory:
    return records(call, [_require(call, key)])[0]


@reading
def earlier_versions(call: Call, key: str) -> tuple[Version, ...]:
    """Newest first, without the text in force."""
    events = applicable(journal.events_of(call.store, MemoryRow.kind, key))
    versions: list[Version] = []
    for event in events:
        text = event.fields.get("text")
        if isinstance(text, str) and not (versions and versions[-1].text == text):
            versions.append(Version(text=text, author=event.actor, at=to_datetime(event.at)))
    return tuple(reversed(versions[:-1]))


def standing_rows() -> "ModelSelect[MemoryRow]":
    return MemoryRow.select().where(~MemoryRow.withdrawn)


def count_standing(call: Call) -> int:
    counts = "SELECT (SELECT count(*) FROM memories) - (SELECT count(*) FROM memories WHERE withdrawn)"
    return int(call.store.sql(counts).fetchone()[0])


def records(call: Call, found: Sequence[MemoryRow]) -> list[Memory]:
    return [
        Memory(
            **anchors.common(call, row),
            key=row.id,
            text=row.text,
            updated_by=row.updated_by,
            rival_texts=tuple(row.rival_texts),
        )
        for row in found
    ]


def slug(text: str) -> str:
    """Beads' rule, so that keys agree with it. Text that the rule would empty keeps its own script."""
    start = text[:1000].lower()
    words = re.findall("[a-z0-9]+", start)
    if not re.search("[a-z]", start):
        words = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in start).split()
    return "-".join(words[:_KEY_WORDS])[:_KEY_LENGTH].rstrip("-") or "memory"


def _as_typed(key: str) -> tuple[str, str]:
    """An imported key is stored as it came; `remember` tidies the spaces in one."""
    return encodable(key), " ".join(encodable(key).split())


def _require(call: Call, key: str) -> MemoryRow:
    row = next((row for stored in _as_typed(key) if (row := call.store.get(MemoryRow, stored))), None)
    if row is None or row.withdrawn:
        raise NotFound(f"No memory has the key {key[:60]!r}. `waypost memories WORD` searches them.")
    return row

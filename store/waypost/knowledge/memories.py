"""Memories: text under a key, edited in place. The journal keeps the earlier versions."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from waypost.db import journal, rows
from waypost.db.call import Call, reading
from waypost.db.merge import applicable
from waypost.db.tables import MemoryRow
from waypost.errors import NotFound
from waypost.hints import Hint
from waypost.knowledge import staleness
from waypost.records import Memory
from waypost.results import MemoryDetail, Version
from waypost.util.text import encodable
from waypost.util.times import to_datetime

_KEY_WORDS = 8
_KEY_LENGTH = 60


@reading
def recall(call: Call, key: str) -> Memory:
    """One memory, by its key."""
    return records(call, [require(call, key)])[0]


@reading
def earlier_versions(call: Call, key: str) -> tuple[Version, ...]:
    """The texts that a memory had before, newest first. A forgotten memory is not found."""
    events = applicable(journal.events_of(call.store, MemoryRow.kind, require(call, key).id))
    versions: list[Version] = []
    for event in events:
        text = event.fields.get("text")
        if isinstance(text, str) and not (versions and versions[-1].text == text):
            versions.append(Version(text=text, author=event.actor, at=to_datetime(event.at)))
    return tuple(reversed(versions[:-1]))


def detail(call: Call, **shared: Any) -> MemoryDetail:
    """Add a memory's earlier versions to its detail."""
    return MemoryDetail(**shared, earlier_versions=earlier_versions(call, shared["record"].id))


def records(call: Call, found: Sequence[MemoryRow]) -> list[Memory]:
    """The public records of these rows."""
    return [
        rows.as_record(Memory, row, **flags, key=row.id) for row, flags in staleness.with_flags(call, found)
    ]


def slug(text: str) -> str:
    """Make a key from a text by Beads' rule. Text that the rule would empty keeps its own script."""
    start = text[:1000].lower()
    words = re.findall("[a-z0-9]+", start)
    if not re.search("[a-z]", start):
        words = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in start).split()
    return "-".join(words[:_KEY_WORDS])[:_KEY_LENGTH].rstrip("-") or "memory"


def require(call: Call, key: str) -> MemoryRow:
    """The row of a memory in force, or `NotFound`."""
    # An imported key is stored as it came; `remember` tidies the spaces in one.
    row = call.store.get(MemoryRow, encodable(key)) or call.store.get(
        MemoryRow, " ".join(encodable(key).split())
    )
    if row is None or row.withdrawn:
        raise NotFound(f"No memory has the key {key[:60]!r}.", Hint("search them", "memories", "WORD"))
    return row

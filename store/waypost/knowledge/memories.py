"""Memories: text under a key, edited in place. The journal keeps the earlier versions."""

import re
import unicodedata
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from waypost.db import activity, rows
from waypost.db.call import Call, reading
from waypost.db.tables import MemoryRow
from waypost.errors import NotFound
from waypost.hints import Hint
from waypost.knowledge import staleness
from waypost.records import Memory
from waypost.util.text import encodable
from waypost.util.times import to_datetime

if TYPE_CHECKING:
    from waypost.results import MemoryDetail, Version

_KEY_WORDS = 8
_KEY_LENGTH = 60


@reading
def recall(call: Call, key: str) -> Memory:
    """One memory, by its key."""
    return records(call, [require(call, key)])[0]


@reading
def earlier_versions(call: Call, key: str) -> "tuple[Version, ...]":
    """The texts that a memory had before, newest first. A forgotten memory is not found."""
    return _earlier(call, require(call, key).id, 0)[0]


def detail(call: Call, limit: int, **shared: Any) -> "MemoryDetail":
    """Add a memory's latest earlier versions to its detail."""
    from waypost.results import MemoryDetail

    versions, older = _earlier(call, require(call, shared["record"].id).id, limit)
    return MemoryDetail(**shared, earlier_versions=versions, left_out=rows.left_out(earlier_versions=older))


def _earlier(call: Call, key: str, limit: int) -> "tuple[tuple[Version, ...], int]":
    from waypost.results import Version

    events, total = activity.versions_of(call.store, MemoryRow.kind, key, limit and limit + 1)
    versions = (
        Version(text=one.fields["text"], author=one.actor, at=to_datetime(one.at)) for one in events[-2::-1]
    )
    return tuple(versions), total - len(events)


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

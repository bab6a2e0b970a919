"""Text that is too long for Beads: cutting it on export, and joining it again on import.

The field keeps the start and an ellipsis. The rest goes in comments, or for a memory in further memories,
each under a heading with a checksum of the whole. So parts are joined in any order, and only to the text
that they were cut from: if that was edited in Beads, they stay as they are.

A blocker that Beads would refuse likewise goes out as a marked `related` link, and comes back as a blocker.
"""

import json
import re
import uuid
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from waypost.util.times import LAST_MOMENT, iso, to_datetime

Record = dict[str, Any]

TITLE_BYTES = 500
TEXT_BYTES = 65_535
LINK_TYPE_BYTES = 50

_FIELDS = {"title": TITLE_BYTES} | dict.fromkeys(
    ("description", "design", "acceptance_criteria", "notes", "close_reason"), TEXT_BYTES
)
_BLOCKS = "waypost_blocks"
_CUT = "…"
_HEADING_BYTES = 100
# An ellipsis at each end keeps a part's own spaces from being trimmed.
_PART = re.compile(r"\[\w+ continued, part (\d{1,4}), ([0-9a-f]{8})\]\n…(.*)…", re.DOTALL)


def fit_issue(issue: Record, made_at: int) -> Record:
    """The issue with every text within Beads' limits, and the rest in added comments."""
    fitted, rest = dict(issue), []
    for field, limit in _FIELDS.items():
        if isinstance(issue.get(field), str):
            fitted[field], parts = _split(issue[field], field, limit)
            rest += parts
    comments = []
    for comment in issue.get("comments", ()):
        text, parts = _split(comment.get("text", ""), "comment", TEXT_BYTES)
        comments.append(comment | {"text": text} if parts else comment)
        rest += parts
    if not rest:
        return issue
    for number, part in enumerate(rest, 1):
        comments.append(
            {
                "id": str(uuid.uuid5(uuid.NAMESPACE_OID, f"{issue['id']} {number} {part}")),
                "issue_id": issue["id"],
                "author": "waypost",
                "text": part,
                "created_at": iso(to_datetime(min(made_at + number * 1000, LAST_MOMENT))),  # to read in order
            }
        )
    return fitted | {"comments": comments, "comment_count": len(comments)}


def fit_memory(memory: Record) -> Iterator[Record]:
    """The memory within Beads' limit, then one more for each further part."""
    start, parts = _split(memory.get("value", ""), "memory", TEXT_BYTES)
    yield memory | {"value": start} if parts else memory
    for number, part in enumerate(parts, 2):
        key = f"{memory['key']}-{_checksum(memory['value'])}-{number}"
        yield {"_type": "memory", "key": key, "value": part}


def as_related(edge: Record) -> Record:
    """A `blocks` link as a `related` one, marked in its metadata if that is an object or empty."""
    metadata = _metadata(edge)
    marked = {} if metadata is None else {"metadata": json.dumps(metadata | {_BLOCKS: True})}
    return edge | {"type": "related"} | marked


def whole_links(issue: Record) -> Record:
    """The issue with its links as they were before `as_related`."""

    def whole(edge: Any) -> Any:
        metadata = _metadata(edge) if isinstance(edge, dict) and edge.get("type") == "related" else None
        if not metadata or metadata.pop(_BLOCKS, None) is not True:
            return edge
        rest = {key: value for key, value in edge.items() if key != "metadata"}
        return rest | {"type": "blocks"} | ({"metadata": json.dumps(metadata)} if metadata else {})

    edges = issue.get("dependencies")
    return issue | {"dependencies": [*map(whole, edges)]} if isinstance(edges, list) else issue


def _metadata(edge: Record) -> Record | None:
    try:
        found = json.loads(edge.get("metadata") or "{}")
    except (TypeError, ValueError, RecursionError):
        return None
    return found if isinstance(found, dict) else None


def whole_issue(issue: Record) -> Record:
    """The issue as it was before `fit_issue`. Anything malformed is left for validation to name."""
    comments = issue.get("comments")
    if not isinstance(comments, list) or not all(isinstance(comment, dict) for comment in comments):
        return issue
    fields = [field for field in _FIELDS if field in issue]
    texts = joined([*(issue[field] for field in fields), *(comment.get("text", "") for comment in comments)])
    kept = [
        comment if text == comment.get("text", "") else comment | {"text": text}
        for comment, text in zip(comments, texts[len(fields) :], strict=True)
        if text is not None or comment.get("text") is None
    ]
    whole = {field: text for field, text in zip(fields, texts, strict=False) if text is not None}
    return issue | whole | {"comments": kept}


def joined(texts: Sequence[Any]) -> list[Any]:
    """The texts, with each one that was cut made whole, and None in place of the parts that this took."""
    groups: dict[str, dict[int, str]] = defaultdict(dict)
    belongs = {}
    for place, text in enumerate(texts):
        if isinstance(text, str) and (part := _PART.fullmatch(text)):
            groups[part[2]][int(part[1])] = part[3]
            belongs[place] = part[2], int(part[1]), part[3]
    found = list(texts)
    starts = [place for place, text in enumerate(texts) if isinstance(text, str) and text.endswith(_CUT)]
    for checksum, parts in groups.items():
        rest = "".join(parts[number] for number in sorted(parts))
        cut = [p for p in starts if p not in belongs and _checksum(texts[p][:-1] + rest) == checksum]
        for place in cut:
            found[place] = texts[place][:-1] + rest
        for place, (group, number, text) in belongs.items() if cut else ():
            if group == checksum and parts[number] == text:
                found[place] = None
    return found


def _split(text: str, what: str, limit: int) -> tuple[str, list[str]]:
    if len(text.encode()) <= limit:
        return text, []
    start = _start(text, limit - len(_CUT.encode()))
    rest, checksum = text[len(start) :], _checksum(text)
    parts: list[str] = []
    while rest:
        piece = _start(rest, TEXT_BYTES - _HEADING_BYTES)
        parts.append(f"[{what} continued, part {len(parts) + 2}, {checksum}]\n{_CUT}{piece}{_CUT}")
        rest = rest[len(piece) :]
    return start + _CUT, parts


def _start(text: str, size: int) -> str:
    """The whole characters that fit in so many bytes."""
    return text[:size].encode()[:size].decode(errors="ignore")


def _checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode()):08x}"

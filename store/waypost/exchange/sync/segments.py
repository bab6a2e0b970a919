"""Segments: immutable files of journal lines, named by their content. docs/formats.md describes them."""

import hashlib
import re
from collections.abc import Iterable, Iterator

from waypost import limits
from waypost.errors import BadInput

_USUAL_SIZE = 2 << 20
_NAME = re.compile(r"j/[0-9a-f]{2}/[0-9a-f]{62}\.jsonl")


def is_segment(path: str) -> bool:
    return _NAME.fullmatch(path) is not None


def name_of(content: bytes) -> str:
    digest = hashlib.sha256(content).hexdigest()
    return f"j/{digest[:2]}/{digest[2:]}.jsonl"


def pack(lines: Iterable[str]) -> Iterator[tuple[str, bytes]]:
    content = bytearray()
    for line in lines:
        content += line.encode() + b"\n"
        if len(content) >= _USUAL_SIZE:
            yield name_of(bytes(content)), bytes(content)
            content.clear()
    if content:
        yield name_of(bytes(content)), bytes(content)


def read(path: str, content: bytes | None) -> tuple[dict[str, str], str | None]:
    """A segment's sound lines by event id, and what is wrong with it, if anything."""
    from waypost.exchange import envelope  # pydantic is slow to import, and most syncs receive nothing

    if content is None:
        return {}, f"it is missing, or larger than {limits.SEGMENT >> 20} MB"
    if name_of(content) != path:
        # A line that still parses may have been altered, and clones would then differ for good.
        return {}, "its content does not match its name"
    lines, fault = {}, None
    for number, raw in enumerate(content.split(b"\n"), 1):
        try:
            if line := raw.decode().strip(" \t\r"):
                event_id = envelope.check(line)
                lines[event_id] = line.replace("\r", " ")  # or an export would break the line there
        except (BadInput, UnicodeDecodeError):
            fault = fault or f"line {number} is not an event"
    return lines, fault

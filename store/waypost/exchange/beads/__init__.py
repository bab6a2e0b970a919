"""Beads' JSONL export, of every version."""

import os
import re
from pathlib import Path

from waypost.exchange.readers import Incoming, Progress, head

NAME = "beads"

# In a project or in its .beads folder. Some releases named the export beads.jsonl.
_USUAL_PLACES = (".beads/issues.jsonl", ".beads/beads.jsonl", "issues.jsonl", "beads.jsonl")
_OWN_KEY = re.compile(r'"issue_type"\s*:|"_type"\s*:\s*"(?:issue|memory)"|"status"\s*:\s*"tombstone"')
# Without one of those, a line needs an id such as bd-a3f, a title, and another of Beads' fields.
_ISSUE = (
    re.compile(r'"id"\s*:\s*"[^"-]+-[^"]'),
    re.compile(r'"title"\s*:'),
    re.compile(r'"(?:status|priority|created_at|updated_at|dependencies)"\s*:'),
)


def locate(path: Path) -> Path | None:
    if not os.path.isdir(path):
        return path if _is_export(path) else None
    return next(filter(_is_export, (path / place for place in _USUAL_PLACES)), None)


def _is_export(path: Path) -> bool:
    """Any line may show it, so that a damaged export is still told which of its lines is wrong."""
    if path.parent.name == ".beads" and path.suffix == ".jsonl":
        return os.path.isfile(path)
    text = head(path)
    if text.lstrip()[:1] in ("{", "[") and _OWN_KEY.search(text):
        return True
    lines = (line for line in text.split("\n") if line.lstrip(" \t\ufeff").startswith("{"))
    return any(_OWN_KEY.search(line) or all(mark.search(line) for mark in _ISSUE) for line in lines)


def read(path: Path, progress: Progress) -> Incoming:
    # Pydantic takes longer to load than most commands take to run.
    from waypost.exchange.beads.reader import read_export

    return read_export(locate(path) or path, progress)

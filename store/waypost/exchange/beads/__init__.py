"""Beads' JSONL export, of every version."""

import os
import re
from pathlib import Path

from waypost.exchange.readers import Incoming, Progress, head

NAME = "beads"

# In a project or in its .beads folder. Some releases named the export beads.jsonl.
_USUAL_PLACES = (".beads/issues.jsonl", ".beads/beads.jsonl", "issues.jsonl", "beads.jsonl")
_OWN_KEY = re.compile(r'"issue_type"\s*:|"_type"\s*:\s*"(?:issue|memory)"|"status"\s*:\s*"tombstone"')
_SIGNS = (
    r'"id"\s*:\s*"bd-',
    r'"id"\s*:\s*"[^"-]+-[^"]',
    r'"status"\s*:\s*"(?:open|closed|in_progress|blocked|deferred)"',
    r'"priority"\s*:\s*(?:[0-4]\b|null)',
    r'"depends_on_id"\s*:',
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
    is_named = path.name.lower() in _USUAL_PLACES
    return any(_OWN_KEY.search(line) or _is_issue(line, is_named) for line in lines)


def _is_issue(line: str, is_named: bool) -> bool:
    """Other programs write an id and a title too, so it takes Beads' file name or two more signs."""
    if not re.search(r'"id"\s*:\s*"', line) or '"title"' not in line:
        return False
    signs = sum(bool(re.search(sign, line)) for sign in _SIGNS)
    return is_named or signs + ('"created_at"' in line) + ('"updated_at"' in line) >= 2


def read(path: Path, progress: Progress) -> Incoming:
    # Pydantic takes longer to load than most commands take to run.
    from waypost.exchange.beads.reader import read_export

    return read_export(locate(path) or path, progress)

"""Beads' JSONL export, of every version."""

import os
from pathlib import Path

from waypost.exchange.readers import Incoming, Progress

NAME = "beads"

# In a project or in its .beads folder. Some releases named the export beads.jsonl.
_USUAL_PLACES = (".beads/issues.jsonl", ".beads/beads.jsonl", "issues.jsonl", "beads.jsonl")


def locate(path: Path) -> Path | None:
    if not os.path.isdir(path):
        return path
    return next((path / place for place in _USUAL_PLACES if os.path.isfile(path / place)), None)


def read(path: Path, progress: Progress) -> Incoming:
    # Pydantic takes longer to load than most commands take to run.
    from waypost.exchange.beads.reader import read_export

    return read_export(path, progress)

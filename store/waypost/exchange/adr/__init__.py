"""Decision records in Nygard's or MADR's style, one to a Markdown file."""

import os
import re
from pathlib import Path

from waypost.exchange import beads
from waypost.exchange.readers import Incoming, Progress

NAME = "adr"
SUFFIXES = (".md", ".markdown", ".mdx")
NUMBERED = re.compile(r"(?:[a-z]{2,4}[-_ ]?)?(\d{1,8})(?!\d|-\d\d-\d\d)", re.I)

_FOLDERS = ("adr", "adrs", "decisions", "decision-records")
_PARENTS = ("docs", "doc", "docs/architecture", "doc/architecture", "architecture", "")


def locate(path: Path) -> Path | None:
    if not os.path.isdir(path):
        return path if path.suffix.lower() in SUFFIXES else None
    if beads.locate(path):  # a project with both means its tasks
        return None
    if path.name.lower() in _FOLDERS:
        return path
    usual = (path / parent / folder for parent in _PARENTS for folder in _FOLDERS)
    numbered = any(NUMBERED.match(file.name) and file.suffix.lower() in SUFFIXES for file in path.glob("*"))
    return next(filter(os.path.isdir, usual), path if numbered else None)


def read(path: Path, progress: Progress) -> Incoming:
    from waypost.exchange.adr.reader import read_records  # markdown-it is slow to import

    return read_records(path, progress)

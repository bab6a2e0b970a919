"""Decision records, one to a file, in Markdown, AsciiDoc or reStructuredText."""

import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from waypost.errors import BadInput
from waypost.exchange import beads
from waypost.exchange.readers import Incoming, Progress

NAME = "adr"
ASCIIDOC, RST = (".adoc", ".asciidoc", ".asc"), (".rst",)
SUFFIXES = (".md", ".markdown", ".mdx", *ASCIIDOC, *RST)
NUMBERED = re.compile(r"(?:[a-z]{2,12}\.?[-_ ]){0,3}?(?:[a-z]{1,4})?(\d{1,8})(?!\d|-\d\d-\d\d)", re.I)
FOLDER = re.compile(
    r"(?:.*[-_ .])?(?:adrs?|decisions?|decision[-_ ]?(?:records?|log)|decisiones|decis[oõ]es|décisions"
    r"|(?:architektur)?entscheidungen)|.*(?:决策|決定)(?:记录|記録)?",
    re.I,
)

_FOLDERS = ("adr", "adrs", "decisions", "decision-records")
_PARENTS = ("docs", "doc", "docs/architecture", "doc/architecture", "architecture", "")
_NOT_OURS = ("node_modules", "vendor", "site-packages")
_SAMPLE = 30


def locate(path: Path) -> Path | None:
    """A record, a folder that is named for records or mostly holds them, or a project's such folder."""
    if not os.path.isdir(path):
        return path if path.suffix.lower() in SUFFIXES and _mostly_records([path]) else None
    if beads.locate(path):  # a project with both means its tasks
        return None
    if FOLDER.fullmatch(path.name):
        return path
    usual = (path / parent / folder for parent in _PARENTS for folder in _FOLDERS)
    if found := next(filter(os.path.isdir, usual), None):
        return found
    if _mostly_records(list(islice(documents(path, depth=1), _SAMPLE))):
        return path
    named = {file.parent for file in documents(path, depth=3) if FOLDER.fullmatch(file.parent.name)}
    return named.pop() if len(named) == 1 else None


def read(path: Path, progress: Progress) -> Incoming:
    from waypost.exchange.adr.reader import read_records  # markdown-it is slow to import

    return read_records(path, progress)


def documents(folder: Path, depth: int = 100) -> Iterator[Path]:
    """The files that could be records, down to so many folders below."""
    for parent, folders, names in os.walk(folder):
        is_last = len(Path(parent).parts) - len(folder.parts) >= depth
        folders[:] = sorted(name for name in folders if not (is_last or name[0] == "." or name in _NOT_OURS))
        paths = (Path(parent, name) for name in sorted(names) if name[0] != ".")
        yield from (path for path in paths if path.suffix.lower() in SUFFIXES and os.path.isfile(path))


def _mostly_records(paths: list[Path]) -> bool:
    from waypost.exchange.adr import record

    balance = []
    for path in paths:
        try:
            balance.append(1 if record.read(path).is_evident else -1)
        except record.NoRecord as other:
            balance.append(0 if other.belongs else -1)
        except BadInput:  # reading it will name the fault
            balance.append(1 if record.is_named(path) or NUMBERED.match(path.name) else -1)
    return 1 in balance and sum(balance) >= 0

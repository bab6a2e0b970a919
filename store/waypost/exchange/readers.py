"""The formats that can be imported, and what their readers share: a result, and a file's lines."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import BinaryIO, Protocol, cast

from waypost import limits
from waypost.db.call import Call
from waypost.db.events import Event
from waypost.db.tables import KnowledgeRow
from waypost.errors import BadInput
from waypost.hints import Hint
from waypost.system import textfile
from waypost.util.text import encodable

# Told the stage ("Reading", "Comparing" or "Writing"), how much of it is done, and out of how much.
Progress = Callable[[str, int, int], None]
PROGRESS_STEP = 500
# Files that were joined carry byte-order marks in the middle, and DOS ended a file with Ctrl-Z.
_BLANK = " \t\f\xa0\ufeff\x1a"
_HEAD_BYTES = 1 << 22


@dataclass(frozen=True)
class Topic:
    """Something that the summary must say about some records. `code` is its stable name."""

    code: str
    message: str
    skipped: bool = False


@dataclass
class Incoming:
    """A whole source. Each event is a snapshot: all that the source says of one record."""

    events: list[Event] = field(default_factory=list)
    # For a source of any size: more events, each with its line of the journal. They are read and validated
    # as they are taken, which can be done once, and the remarks are whole only after that.
    stream: Iterable[tuple[Event, str]] = ()
    remarks: dict[Topic, list[str]] = field(default_factory=lambda: defaultdict(list))
    # For hand-written files, whose time says nothing of any one record: the table that they fill, and
    # the file, or the folder with a closing slash, that was read whole.
    files: tuple[type[KnowledgeRow], str] | None = None
    is_journal: bool = False  # Waypost's own export, whose events are no snapshots
    on_repeat: Topic | None = None  # what to say of a task that comes more than once
    # For a memory that takes in an item of an index: the key under which that item came in alone.
    former_keys: dict[str, str] = field(default_factory=dict)
    # The files that gave no record, each with the reason.
    passed_over: dict[str, str] = field(default_factory=dict)
    # For a reader whose ids and times depend on what the store has: it adds its events then.
    finish: Callable[[Call], None] | None = None

    def remark(self, topic: Topic, subject: str) -> None:
        self.remarks[topic].append(subject)

    def pass_over(self, file: Path, why: str) -> None:
        """Name a file that gave no record. `why` is a clause, such as "it is a template"."""
        self.passed_over[encodable(str(file))] = why


class Reader(Protocol):
    """The module that reads one format."""

    def locate(self, path: Path) -> Path | None:
        """What to read, but only if the path shows positive evidence of the format. It never raises."""

    def read(self, path: Path, progress: Progress) -> Incoming:
        """Read what `locate` gave. When the user names the format, this may be any file or folder."""


@dataclass(frozen=True)
class Format:
    """A format's name for `--format`, what a refusal calls it, and its module in this package."""

    name: str
    title: str
    module: str

    @property
    def reader(self) -> Reader:
        return cast(Reader, import_module(f"waypost.exchange.{self.module}"))


# The first to recognise a path reads it, so a project with both tasks and decision records means its tasks.
FORMATS = (
    Format("waypost", "Waypost's export", "journal_file"),
    Format("three-file", "three-file folders", "three_file"),
    Format("backlog", "Backlog.md's tasks", "trackers.backlog"),
    Format("taskmaster", "Task Master's tasks.json", "trackers.taskmaster"),
    Format("github", "the output of `gh issue list --json`", "trackers.github"),
    Format("rules", "the rules of Claude Code and Cursor", "rules"),
    Format("memory-bank", "a memory bank", "memory_bank"),
    Format("memory-file", "memory files such as CLAUDE.md", "memory_file"),
    Format("adr", "decision records", "adr"),
    Format("beads", "a Beads export", "beads"),
)


def head(path: Path, most_bytes: int = _HEAD_BYTES) -> str:
    """The start of a file as text, to recognise it by. Empty if it is no file, or cannot be read."""
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, "rb") as file:
            return textfile.decode(file.read(most_bytes))
    except OSError:
        return ""


def bad_line(path: Path, number: int, problem: str, *hints: Hint) -> BadInput:
    """The error that refuses a whole import for one of its lines."""
    return BadInput(f"{path}, line {number}: {problem} Nothing was imported.", *hints)


def numbered_lines(path: Path, progress: Progress) -> Iterator[tuple[int, str]]:
    """The lines that say something, trimmed, with the numbers that an editor gives them."""
    with textfile.opened(path, limits.IMPORT_FILE) as file:
        total = 0
        if file.seekable():  # unlike a pipe
            total = sum(1 for _ in _lines(path, file))
            file.seek(0)
        for done, numbered in enumerate(_lines(path, file)):
            if done % PROGRESS_STEP == 0:
                progress("Reading", done, total)
            yield numbered


def _lines(path: Path, file: BinaryIO) -> Iterator[tuple[int, str]]:
    number, begun, dropped = 0, "", 0
    for piece in chain(textfile.pieces(file, str(path), limits.IMPORT_FILE), "\n"):
        *ended, begun = (begun + piece).split("\n")
        for line in ended:
            number += 1
            if (length := dropped + len(line)) > limits.IMPORT_LINE:
                problem = f"it has {length:,} characters; the limit is {limits.IMPORT_LINE:,}. Shorten it."
                raise bad_line(path, number, problem)
            if trimmed := line.strip(_BLANK):
                yield number, trimmed
        if len(begun) > limits.IMPORT_LINE:  # only its length is still needed
            begun, dropped = "", dropped + len(begun)

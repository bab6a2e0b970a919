"""What the readers of every import format share: the result that they return, and a file's lines."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from waypost import limits
from waypost.db.events import Event
from waypost.db.tables import KnowledgeRow
from waypost.errors import BadInput
from waypost.hints import Hint
from waypost.system import textfile

# Told the stage ("Reading", "Comparing" or "Writing"), how much of it is done, and out of how much.
Progress = Callable[[str, int, int], None]
PROGRESS_STEP = 500
# Files that were joined carry byte-order marks in the middle, and DOS ended a file with Ctrl-Z.
_BLANK = " \t\f\xa0\ufeff\x1a"


@dataclass(frozen=True)
class Topic:
    """Something that the summary must say about some records. `code` is its stable name."""

    code: str
    message: str
    skipped: bool = False


@dataclass
class Incoming:
    """A whole source, validated. Each event is a snapshot: all that the source says of one record."""

    events: list[Event] = field(default_factory=list)
    remarks: dict[Topic, list[str]] = field(default_factory=lambda: defaultdict(list))
    # For hand-written files, whose time says nothing of any one record: the table that they fill, and
    # the file, or the folder with a closing slash, that was read whole.
    files: tuple[type[KnowledgeRow], str] | None = None
    # From Waypost's own export, whose events are no snapshots: each one's line as it came, by its id.
    journal: dict[str, str] = field(default_factory=dict)

    def remark(self, topic: Topic, subject: str) -> None:
        self.remarks[topic].append(subject)


def bad_line(path: Path, number: int, problem: str, *hints: Hint) -> BadInput:
    """The error that refuses a whole import for one of its lines."""
    return BadInput(f"{path}, line {number}: {problem} Nothing was imported.", *hints)


def numbered_lines(path: Path) -> list[tuple[int, str]]:
    """The lines that say something, trimmed, with the numbers that an editor gives them."""
    lines = []
    for number, line in enumerate(textfile.read(path, limits.IMPORT_FILE).split("\n"), 1):
        if len(line) > limits.IMPORT_LINE:
            problem = f"it has {len(line):,} characters; the limit is {limits.IMPORT_LINE:,}. Shorten it."
            raise bad_line(path, number, problem)
        if trimmed := line.strip(_BLANK):
            lines.append((number, trimmed))
    return lines

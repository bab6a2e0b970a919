"""The lines of a file that is being imported."""

from pathlib import Path

from waypost import limits
from waypost.errors import BadInput
from waypost.system import textfile

FILE_BYTES = limits.IMPORT_FILE
LINE_CHARACTERS = limits.IMPORT_LINE

# Files that were joined carry byte-order marks in the middle, and DOS ended a file with Ctrl-Z.
_BLANK = " \t\f\xa0\ufeff\x1a"


def bad_line(path: Path, number: int, problem: str) -> BadInput:
    return BadInput(f"{path}, line {number}: {problem} Nothing was imported.")


def numbered_lines(path: Path) -> list[tuple[int, str]]:
    """The lines that say something, trimmed, with the numbers that an editor gives them."""
    lines = []
    for number, line in enumerate(textfile.read(path, FILE_BYTES).split("\n"), 1):
        if len(line) > LINE_CHARACTERS:
            problem = f"it has {len(line):,} characters; the limit is {LINE_CHARACTERS:,}. Shorten it."
            raise bad_line(path, number, problem)
        if trimmed := line.strip(_BLANK):
            lines.append((number, trimmed))
    return lines

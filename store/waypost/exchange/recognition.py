"""Choosing the reader for a path, or saying what the path looks like when there is none."""

import os
import re
from collections.abc import Mapping
from itertools import islice
from pathlib import Path

from waypost import limits
from waypost.errors import BadInput
from waypost.exchange.readers import FORMATS, Format, head
from waypost.hints import Hint
from waypost.util.text import encodable, one_line

_NAMED = 10
_SAMPLE = 1 << 16
_PLAN = "a plan"
_TEXT = (".md", ".markdown", ".mdx", ".txt", "")
# What a file looks like, and the signs of it, all of which must be there. The first that fits is said.
_SIGNS = (
    ("an SQLite database", r"\ASQLite format 3"),
    ("an archive or an office document", r"\A(PK\x03\x04|\x1f)"),
    ("a PDF", r"\A%PDF"),
    ("a binary file", r"\0"),
    ("a Jira CSV", r"\A[^\n]*\bIssue key\b", r"\A[^\n]*\bSummary\b"),
    ("a Linear CSV", r"\A[^\n]*\bCycle Number\b"),
    ("Jira's JSON", r"\A\s*[\[{]", r'"fields"\s*:', r'"(issuetype|summary)"\s*:'),
    ("a Trello board", r"\A\s*\{", r'"id(Board|List)"\s*:'),
    (
        "Beads' issues as one JSON document, where its export has one on each line",
        r"\A\s*(\[|\{\s*\n)",
        '"issue_type"',
    ),
    ("some other JSON", r'\A\s*(\{\s*["}]|\[\s*[\[{"\]\d])'),
    ("XML or HTML", r"\A\s*<(\?xml|!doctype|html|rss)"),
)
_STEPS = r"^\s*[-*] \[[ x]\] |^#+ +\W*(step|task|phase|milestone) +\d|^#+ .*\b(plan|steps)\b"
_BY_SUFFIX = {
    **dict.fromkeys((".md", ".markdown", ".mdx"), "ordinary Markdown"),
    **dict.fromkeys((".csv", ".tsv"), "a table of some other tool"),
    **dict.fromkeys((".yaml", ".yml"), "YAML"),
}


def recognise(path: Path, named: str | None = None) -> tuple[Format, Path]:
    """The format and what to read. A format that is `named` needs no evidence."""
    by_name = {one.name: one for one in FORMATS}
    chosen = None if named is None else by_name[limits.one_of(named.lower(), sorted(by_name), "format")]
    try:
        os.stat(path)
        if os.path.isfile(path):
            open(path, "rb").close()
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise BadInput(f"Cannot read {path}: {reason}. Check the path and its permissions.") from None
    if chosen:
        return chosen, chosen.reader.locate(path) or path
    for candidate in FORMATS:
        if source := candidate.reader.locate(path):
            return candidate, source
    raise _refusal(path)


def nothing_read(source: Path, found: Format, passed_over: Mapping[str, str]) -> BadInput:
    """The error for a run in which a reader found no record."""
    if not passed_over and os.path.isdir(source):
        passed_over = _survey(source)
    listed = _listed(source, passed_over) or " If it should, check the path or export it again."
    return BadInput(f"Nothing was imported: read as {found.name}, {source} holds no records.{listed}")


def relative(source: Path, file: str) -> str:
    """A file's name as seen from the source."""
    return file.removeprefix(encodable(f"{source if os.path.isdir(source) else source.parent}{os.sep}"))


def looks_like(path: Path) -> str:
    """What a file that no reader knows seems to be."""
    if not os.path.isfile(path):
        return "a pipe or a device"
    text, suffix = head(path, _SAMPLE), path.suffix.lower()
    if not text.strip():
        return "an empty file"
    for what, *signs in _SIGNS:
        if all(re.search(sign, text, re.I) for sign in signs):
            return what
    if suffix in _TEXT and re.search(_STEPS, text, re.I | re.M):
        return _PLAN
    return _BY_SUFFIX.get(suffix, "some other text")


def _refusal(path: Path) -> BadInput:
    known = "\n  ".join(["Waypost reads:", *(f"{one.name}: {one.title}" for one in FORMATS)])
    forcing = Hint("read it as one of those anyway", "import", str(path), format="NAME")
    if os.path.isdir(path):
        return BadInput(f"{path} holds nothing to import.{_listed(path, _survey(path))}\n{known}", forcing)
    what = looks_like(path)
    planning = Hint("see its steps as tasks", "plan create", str(path), dry_run=True)
    cause = f"Nothing was imported: {path} looks like {what}.\n{known}"
    return BadInput(cause, planning if what == _PLAN else forcing)


def _survey(folder: Path) -> dict[str, str]:
    """The folder's entries, each with the reason that it was passed over. Only the first are opened."""
    try:
        entries = sorted(one for one in folder.iterdir() if not one.name.startswith("."))
    except OSError as error:
        return {encodable(str(folder)): f"it cannot be read: {error.strerror}"}
    return {encodable(str(one)): _why(one) if place < _NAMED else "" for place, one in enumerate(entries)}


def _why(entry: Path) -> str:
    if found := next((one for one in FORMATS if one.reader.locate(entry)), None):
        return f"it is read as {found.name} if you name it"
    return (
        "it is a folder of no known format" if os.path.isdir(entry) else f"it looks like {looks_like(entry)}"
    )


def _listed(source: Path, passed_over: Mapping[str, str]) -> str:
    first = islice(passed_over.items(), _NAMED)
    lines = [one_line(f"{relative(source, file)}: {why}", 300) for file, why in first]
    if len(passed_over) > _NAMED:
        lines.append(f"and {len(passed_over) - _NAMED:,} more")
    return "\n  ".join([" Passed over:", *lines]) if lines else ""

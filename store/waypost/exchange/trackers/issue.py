"""An issue of any tracker in plain terms, and the words that trackers use for status, priority and type."""

import os
import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from waypost.db.events import derived_id
from waypost.system import gitdir
from waypost.util.text import encodable
from waypost.util.times import to_milliseconds

_SLUG = 40


class Note(NamedTuple):
    """A comment, or a section of an issue. `key` stays the same when its text is edited."""

    key: str
    text: str
    author: str = ""
    at: int = 0


@dataclass
class Issue:
    """What a source says of one issue. It is known by `id`, as are the issues that it names."""

    id: str
    file: Path
    title: str
    status: str = "open"  # one of Waypost's, or else the source's own word
    reason: str = ""
    description: str = ""
    type: str = "task"
    priority: int | None = None
    labels: list[str] = field(default_factory=list)
    criteria: dict[str, bool] = field(default_factory=dict)  # and whether each is met
    parent: str = ""
    blockers: list[str] = field(default_factory=list)
    blocks: list[str] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    assignees: list[str] = field(default_factory=list)
    author: str = ""
    created_at: int = 0
    updated_at: int = 0
    closed_at: int = 0
    extra: dict[str, Any] = field(default_factory=dict)
    # The task's fields of which the source says nothing, so that they keep what an earlier import said.
    unsaid: tuple[str, ...] = ()


def _words(meanings: Mapping[Any, str]) -> dict[str, Any]:
    return {word: meaning for meaning, words in meanings.items() for word in words.split()}


_DONE = "done closed complete completed finished resolved fixed shipped released merged implemented"
_DROPPED = (
    "cancelled canceled wontdo wontfix notplanned duplicate rejected dropped abandoned obsolete archived"
)
_STATUSES = _words(
    {
        "open": "open todo pending new ready backlog notstarted planned next reopened",
        "in_progress": "inprogress doing wip started active ongoing",
        "blocked": "blocked",
        "deferred": "deferred draft onhold hold paused postponed later someday icebox",
        "closed": f"{_DONE} {_DROPPED}",
    }
)
_PRIORITIES = _words(
    {
        0: "p0 0 critical urgent highest blocker",
        1: "p1 1 high",
        2: "p2 2 medium med normal",
        3: "p3 3 low",
        4: "p4 4 lowest",
    }
)
_TYPES = _words(
    {
        "bug": "bug bugfix defect",
        "feature": "feature enhancement feat story",
        "chore": "chore",
        "epic": "epic",
    }
)
_ITEM = re.compile(r"(?:[-*+•]|\d{1,3}[.)])\s+(?:\[([ xX])\]\s+)?(?:#\d+\s+)?(\S.*)")
_FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})")


def folded(word: str) -> str:
    """Only the letters and digits, so that "To Do", "to-do" and "TODO" are one word."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", word).casefold())


def status_of(word: str) -> tuple[str, str]:
    """The status in Waypost's terms, or else as written; and the word itself if it adds a reason."""
    plain = folded(word) or "open"
    return _STATUSES.get(plain, word), word if plain in _DROPPED.split() else ""


def is_status(word: str) -> bool:
    return folded(word) in _STATUSES


def priority_of(word: str) -> int | None:
    return _PRIORITIES.get(folded(word))


def type_of(words: Iterable[str]) -> str:
    return next((_TYPES[word] for word in map(folded, words) if word in _TYPES), "task")


def take_time(fields: dict[str, Any], *keys: str) -> int:
    """Take a time out of the fields. One that is not ISO 8601 stays there as text, and counts as 0."""
    for key in keys:
        try:
            moment = datetime.fromisoformat(str(fields.get(key)).strip().upper())
        except ValueError:
            continue
        del fields[key]
        if 1970 < moment.year < 9999:  # Go writes an unset time as the year 1
            return to_milliseconds(moment if moment.tzinfo else moment.replace(tzinfo=UTC))
    return 0


def fenced(text: str) -> Iterable[tuple[str, bool]]:
    """Each line, and whether it belongs to a block of code."""
    fence = ""
    for line in text.split("\n"):
        mark = _FENCE.match(line)
        yield line, bool(fence or mark)
        if mark and not fence:
            fence = mark[1]
        elif mark and line.strip() == mark[1] and mark[1].startswith(fence):
            fence = ""


def checklist(text: str) -> tuple[dict[str, bool], bool]:
    """A list's items with whether each is ticked, and whether the text holds nothing else."""
    items: list[tuple[list[str], bool]] = []
    is_whole, continues, has_box = True, False, False
    for line, is_code in fenced(text):
        if not is_code and (item := _ITEM.fullmatch(line.strip())):
            if continues and has_box and not item[1] and line.startswith(("  ", "\t")):
                items[-1][0].append(line)  # a detail of the item above, which only that item's box can tick
                continue
            items.append(([item[2]], item[1] in ("x", "X")))
            continues, has_box = True, bool(item[1])
        elif continues and not is_code and line[:1].isspace() and line.strip():
            items[-1][0].append(line)
        else:
            is_whole, continues = is_whole and not line.strip(), False
    return {" ".join(" ".join(lines).split()): met for lines, met in items}, is_whole


def slug(name: str) -> str:
    """A name as part of an id."""
    text = "-".join(re.findall(r"[^\W_]+(?:\.[^\W_]+)*", encodable(name).lower()))
    if len(text) > _SLUG or (name and not text):
        return text[: _SLUG - 4] + derived_id(name, length=4)
    return text


def scope_of(project: Path, cwd: str, name: str = "") -> str:
    """What sets a source's ids apart: its place in this repository, none at the top, or else its name."""
    here, project = os.path.realpath(cwd), Path(os.path.realpath(project))
    top = gitdir.find_worktree(here) or here
    if project.is_relative_to(top):
        return slug("/".join(project.relative_to(top).parts))
    return slug(name or project.name)

"""Importing a page: a Markdown file on one subject, such as a rule or a topic of a memory folder.

A page is one memory, as its author wrote it. A long one is cut at its headings, so that a briefing has
room for the part that matters.
"""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from waypost import limits
from waypost.db.events import derived_id, element_changes, imported
from waypost.db.tables import MemoryRow
from waypost.exchange import markdown_file
from waypost.exchange.readers import Incoming, Topic, bad_line
from waypost.knowledge.memories import slug
from waypost.system import textfile
from waypost.util import credentials, front_matter
from waypost.util.text import encodable, one_line, without_escapes

SUFFIXES = (".md", ".mdc", ".markdown")
BLOCK = Topic("marked_block", "Blocks that Waypost or Beads keeps in the file were left out", skipped=True)
# As hosts/setup/blocks.py writes them, and as Beads does.
MARKER = re.compile(r"<!-- (?:waypost [\w -]+: (begin|end)|(BEGIN|END) BEADS INTEGRATION\b[^>]*) -->")
UNENDED = "This marked block never ends. Put back its closing marker."

_LONG = 3_000  # characters
_NAME_LENGTH = 30
# These describe the file, and say nothing to an agent.
_BOOKKEEPING = ("name", "type", "metadata", "originsessionid", "modified")


class _Line(NamedTuple):
    text: str
    level: int = 0  # a heading's, whose text is then its title


@dataclass
class Page:
    """A file that has been read. A reader takes the keys that it knows out of `fields`."""

    path: Path
    name: str  # the same in every clone
    fields: dict[str, Any]  # the front matter, with keys in lower case
    lines: list[_Line]
    has_block: bool

    def take(self, *keys: str) -> list[str]:
        """Remove these keys from the front matter, and return their values."""
        return [text for key in keys for text in front_matter.items(self.fields.pop(key, ""))]


def place_of(folder: Path) -> str:
    """What the names of a folder's files start with."""
    return markdown_file.name_of(folder / "*").removesuffix("*")


def is_inside(path: Path, folder: Path) -> bool:
    """Whether it is in the folder, once symbolic links are followed."""
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))


def files_in(folder: Path) -> list[Path]:
    """All that is in the folder and below it, but hidden files. Linked folders are listed, not entered."""
    found: list[Path] = []
    for parent, folders, files in os.walk(folder, onerror=lambda error: found.append(Path(error.filename))):
        folders[:] = [name for name in folders if not name.startswith(".")]
        links = [name for name in folders if os.path.islink(Path(parent, name))]
        found.extend(Path(parent, name) for name in (*files, *links) if not name.startswith("."))
    return sorted(found)


def obstacle(path: Path, folder: Path) -> str:
    """Why a file that the user did not name is not to be read. Empty if it is."""
    if not is_inside(path, folder):
        return "it is outside the folder"
    if not os.path.exists(path):
        return "there is no such file"
    if not os.path.isfile(path):
        return "it is not a file"
    return "" if path.suffix.lower() in SUFFIXES else "it is not Markdown"


def pages(incoming: Incoming, path: Path, top: Path) -> Iterator[Page]:
    """The page that the path is, or those that it holds. Their names start from the folder `top`."""
    place, is_folder = place_of(top), os.path.isdir(path)
    name = place + encodable(path.relative_to(top).as_posix())
    incoming.files = (MemoryRow, place if path == top else name + "/" * is_folder)
    for file in files_in(path) if is_folder else [path]:
        if is_folder and (why := obstacle(file, top)):
            incoming.pass_over(file, why)
        else:
            yield read(file, place + encodable(file.relative_to(top).as_posix()))


def read(path: Path, name: str) -> Page:
    """Read a page. Its Markdown need not be well formed, since the text is kept as it is."""
    whole = without_escapes(textfile.read(path, limits.MARKDOWN_FILE)).replace("\ufeff", "")
    texts = whole.rstrip("\x1a\n").split("\n")
    entries, skip = front_matter.entries(texts)
    if [text.strip() for text in texts[:2]] == ["---", "---"]:
        skip = 2
    own, begun, has_block = [], 0, False
    for number, text in enumerate(texts, 1):
        if "\0" in text:
            raise bad_line(path, number, "This has a NUL character, so it is not text. Save it as UTF-8.")
        if marker := MARKER.fullmatch(text.strip()):
            begun, has_block = number if (marker[1] or marker[2]).lower() == "begin" else 0, True
        elif number > skip and not begun:
            own.append(text)
    if begun:
        raise bad_line(path, begun, UNENDED)
    fields: dict[str, Any] = {}
    for entry in entries:
        fields.setdefault(entry.key.lower(), []).append(entry.value)
    return Page(path, name, fields, _with_headings(own), has_block)


def _with_headings(texts: list[str]) -> list[_Line]:
    from markdown_it import MarkdownIt  # slow to import

    lines = [_Line(text) for text in texts]
    tokens = MarkdownIt("commonmark").disable(["inline", "html_block"]).parse("\n".join(texts))
    for token, title in pairwise(tokens):
        is_heading = token.type == "heading_open" and token.level == 0 and token.markup.startswith("#")
        if is_heading and token.map and 0 < len(title.content) <= limits.LINE:
            lines[token.map[0]] = _Line(title.content, len(token.markup))
    return lines


def add(
    incoming: Incoming,
    page: Page,
    source: str,
    *,
    paths: Sequence[str] = (),
    by_section: bool = False,
    index: "Index | None" = None,
) -> list[str]:
    """Add a page's memories and return their keys. Its description becomes their `when` line."""
    if page.has_block:
        incoming.remark(BLOCK, page.name)
    description = " ".join(" ".join(page.take("description")).split())
    when = one_line(description, limits.WHEN)
    about = {key: page.take(key) for key in _BOOKKEEPING if key in page.fields}
    said = [f"{key}: {', '.join(values)}" for key in [*page.fields] if (values := page.take(key))]
    parts = list(_parts(page.lines, (), by_section))
    if description and (when != description or not (parts or page.has_block)):
        said.insert(0, description)
    if index and index.pointer:
        said.insert(0, index.pointer)
    if said:  # it opens the first part, or else is the page's whole text
        headings, body = parts.pop(0) if parts else ((), "")
        parts.insert(0, (headings, "\n".join(said) + f"\n\n{_text(headings, body)}"))
    if not parts:
        incoming.pass_over(page.path, "it has no text of its own")
        return []

    at = markdown_file.changed_at(page.path)
    extra: dict[str, Any] = {"file": page.name} | ({"front_matter": about} if about else {})
    if index:
        # Just after the index, so as to replace its line where that came in alone.
        at, extra = max(at, index.at) + 1, extra | {"file": index.name, "topic": page.name}
    shared = {"extra": extra} | ({"when": when} if when else {}) | element_changes("paths", (), paths)
    stem = slug(credentials.mask(encodable(page.path.stem)))[:_NAME_LENGTH].rstrip("-")
    is_whole = len(parts) == 1 and not by_section
    seen: Counter[tuple[str, ...]] = Counter()
    keys = []
    for place, (headings, body) in enumerate(parts):
        text = body if said and not place else _text(headings, body)
        # A page's title may change, so it is no part of a key.
        own = () if is_whole else headings[_has_title(page.lines) :]
        words = "-".join((stem, *(slug(credentials.mask(heading)) for heading in own[-1:])))
        for piece in _within_limit(text.strip("\n").rstrip()):
            seen[own] += 1
            keys.append(f"{words}-{derived_id(page.name, own, seen[own], length=6)}")
            fields = {"text": piece} | shared
            incoming.events.append(
                imported(MemoryRow.kind, keys[-1], fields, at=at, actor=source, source=source, task=None)
            )
    return keys


class Index(NamedTuple):
    """The file that links to a page: its name, its time, and its line about the page if it has one."""

    name: str
    at: int
    pointer: str


def _has_title(lines: Sequence[_Line]) -> bool:
    """Whether they open with a heading that all the rest is under."""
    first, *rest = [line for line in lines if line.text.strip()] or [_Line("")]
    return bool(first.level) and not any(0 < line.level <= first.level for line in rest)


def _parts(
    lines: list[_Line], headings: tuple[str, ...], by_section: bool
) -> Iterator[tuple[tuple[str, ...], str]]:
    """The texts to remember, each with the headings that it is under."""
    if has_title := _has_title(lines):
        title = next(place for place, line in enumerate(lines) if line.level)
        headings, lines = (*headings, lines[title].text), lines[title + 1 :]
    body = _body(lines)
    level = min((line.level for line in lines if line.level), default=0)
    if level and (len(body) > _LONG or (by_section and level <= 2)):
        starts = [place for place, line in enumerate(lines) if line.level == level]
        if any(line.level for line in lines[: starts[0]]) or _says_something(_body(lines[: starts[0]])):
            yield headings, _body(lines[: starts[0]])
        for start, end in pairwise([*starts, len(lines)]):
            yield from _parts(lines[start:end], headings, by_section)
    elif has_title or _says_something(body):
        yield headings, body


def _says_something(text: str) -> bool:
    return bool(text.strip("-*_ \t\n\xa0"))


def _body(lines: Sequence[_Line]) -> str:
    texts = (f"{'#' * line.level} {line.text}" if line.level else line.text.rstrip() for line in lines)
    return "\n".join(texts).strip("\n")


def _text(headings: tuple[str, ...], body: str) -> str:
    lead = " > ".join(heading.rstrip(":") for heading in headings)
    return f"{lead}:\n{body}" if lead and body else lead or body


def _within_limit(text: str) -> Iterator[str]:
    """The text in pieces that a memory can hold, cut between lines or words where it can be."""
    while len(text) > limits.TEXT:
        ends = (text.rfind(gap, limits.TEXT // 2, limits.TEXT) for gap in ("\n\n", "\n", " "))
        end = next((end for end in ends if end > 0), limits.TEXT)
        if piece := text[:end].rstrip():
            yield piece
        text = text[end:].lstrip("\n")
    yield text

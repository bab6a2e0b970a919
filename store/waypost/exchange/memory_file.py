"""Importing a MEMORY.md, CLAUDE.md or AGENTS.md. Each item becomes a memory, under a key that outlasts
edits elsewhere in the file. A MEMORY.md brings the files that it links to.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from waypost import limits
from waypost.db.events import derived_id, imported
from waypost.db.tables import MemoryRow
from waypost.exchange import markdown_file, memory_index, memory_pages
from waypost.exchange.lines import Line, prose
from waypost.exchange.readers import Incoming, Progress, Topic
from waypost.knowledge.memories import slug
from waypost.plans.markdown import unbold
from waypost.plans.outline import BadPlan, blaming
from waypost.util import credentials

NAME = "memory-file"

_FILE_NAME = re.compile(r"(memory|claude|agents?|gemini)([. ].*)?\.md|copilot-instructions\.md", re.I)
_INCLUDE = Topic("included_file", "Files included with @ were not read", skipped=True)
_CONTEXT_LENGTH = 20
_INCLUDES = re.compile(r"(?:@\S+\s+)*@\S+")
_FILE_TITLE = re.compile(r"(project )?(memory|claude|agents?|gemini)(\.md| instructions)?", re.I)
_LONGEST_LEAD = 200
# Its context (its headings, and the sentence that introduces its list) and its lines.
Item = tuple[tuple[str, ...], list[Line]]


def locate(path: Path) -> Path | None:
    if os.path.isdir(path):
        return path / memory_index.NAME if memory_index.is_memory_folder(path) else None
    return path if _FILE_NAME.fullmatch(path.name) else None


def read(path: Path, progress: Progress) -> Incoming:
    path = path / memory_index.NAME if os.path.isdir(path) else path
    with markdown_file.naming(path):
        lines, blocks = outside_blocks(markdown_file.read_with_values(path)[1])
        name, at = markdown_file.name_of(path), markdown_file.changed_at(path)
        incoming = Incoming(files=(MemoryRow, name))
        for block in blocks:
            incoming.remark(memory_pages.BLOCK, f"line {block.number}")
        texts: dict[str, str] = {}
        lines = markdown_file.without_comments(lines)
        topics = None
        if path.name.lower() == memory_index.NAME.lower():
            topics = memory_index.Topics(incoming, path, "\n".join(line.text for line in lines))
        for context, item in items(lines):
            said = _text(item)
            if _INCLUDES.fullmatch(said):
                if not (topics and topics.are_read(said.replace("@", "").split())):
                    incoming.remark(_INCLUDE, said)
            elif any(map(str.isalnum, said)):
                with blaming(item[0].number):
                    text = limits.text(_in_context(context, said), "item")
                # The suffix keeps a key off those that `remember` makes up.
                words = _key_words(context, said)
                key = f"{words}-{derived_id(name, context, words, length=4)}"
                if topics and topics.absorb(said, key, _in_context(context, "")):
                    continue
                if texts.setdefault(key, text) != text:
                    texts[f"{words}-{derived_id(name, text, length=6)}"] = text
    for key, text in texts.items():
        # It says nothing of `withdrawn`, so a memory that was forgotten or made an invariant stays so.
        fields = {"text": text, "extra": {"file": name}}
        incoming.events.append(
            imported(MemoryRow.kind, key, fields, at=at, actor=NAME, source=NAME, task=None)
        )
    if topics:
        topics.add(name, at, NAME)
    return incoming


def _key_words(context: tuple[str, ...], said: str) -> str:
    """They start with the nearest context, which may be "Never". A key can never be redacted."""
    *nearest, own = (slug(credentials.mask(text)) for text in (*context[-1:], said))
    return "-".join((*(words[:_CONTEXT_LENGTH].rstrip("-") for words in nearest), own))


def _in_context(context: tuple[str, ...], said: str) -> str:
    if not context:
        return said
    needs_own_line = re.match(r"```|~~~|\||>|\d+[.)] |- |\s", said)
    return " > ".join(context) + (":\n" if needs_own_line else ": ") + said


def _text(item: list[Line]) -> str:
    first, *rest = item
    if not first.is_item or first.ordinal or first.ticked is not None:
        return prose(item)
    gap = "\n\n" if rest and rest[0].blank else "\n"
    return (first.content + gap + prose(rest)).strip()


def outside_blocks(lines: list[Line]) -> tuple[list[Line], list[Line]]:
    """The person's own lines, and the first line of each block that a tool keeps."""
    own: list[Line] = []
    blocks: list[Line] = []
    inside = False
    for line in lines:
        if marker := memory_pages.MARKER.fullmatch(line.text.strip()):
            inside = (marker[1] or marker[2]).lower() == "begin"
            blocks += [line] * inside
        elif not inside:
            own.append(line)
    if inside:
        raise BadPlan(blocks[-1].number, memory_pages.UNENDED)
    return own, blocks


def items(lines: list[Line]) -> Iterator[Item]:
    headings: dict[int, str] = {}
    body: list[Line] = []
    has_one_title = sum(line.level == 1 for line in lines) == 1
    for line in lines:
        if not line.level:
            body.append(line)
            continue
        yield from _section(tuple(filter(None, headings.values())), body)
        body = []
        title = unbold(line.content).rstrip(":")
        names_the_file = _FILE_TITLE.fullmatch(title) or (line.level == 1 and has_one_title)
        headings = {level: text for level, text in headings.items() if level < line.level}
        headings[line.level] = "" if names_the_file else title
    yield from _section(tuple(filter(None, headings.values())), body)


def _section(headings: tuple[str, ...], body: list[Line]) -> Iterator[Item]:
    groups = _groups(body)
    lead: tuple[str, ...] = ()
    for group, following in zip(groups, [*groups[1:], None], strict=False):
        if not group[0].is_item:
            lead = ()
            # "Never:" turns the meaning of every bullet below it, so each of them must carry it.
            if following and following[0].is_item and _introduces(group):
                lead = (unbold(" ".join(prose(group).split())).rstrip(":"),)
                continue
        yield headings + lead, group


def _introduces(group: list[Line]) -> bool:
    text = prose(group).strip()
    is_label = text.startswith("**") and text.endswith("**") and not unbold(text).endswith((".", "!"))
    is_short = len(text) <= _LONGEST_LEAD and not any(line.code for line in group)
    return is_short and (is_label or unbold(text).endswith(":"))


def _groups(body: list[Line]) -> list[list[Line]]:
    groups: list[list[Line]] = []
    last: Line | None = None  # the last line that said something
    apart = False
    for line in body:
        if line.rule:
            last = None
        elif line.blank:
            apart = True
            if last:
                groups[-1].append(line)
        else:
            if last and _continues(groups[-1], last, line, apart):
                groups[-1].append(line)
            else:
                groups.append([line])
            last, apart = line, False
    return groups


def _continues(group: list[Line], last: Line, line: Line, apart: bool) -> bool:
    first = group[0]
    if line.code or (first.is_item and line.indent > first.indent + line.is_item):
        return True
    introduced = unbold(last.text).rstrip().endswith(":")
    if not line.is_item:
        return (not apart and not last.code) or (introduced and not first.is_item)
    if first.is_item:
        return bool(first.ordinal and line.ordinal)  # steps make sense only together
    if last.is_item or (last.indent and not last.code):
        return bool(line.ordinal or line.indent > first.indent + 1) or _holds_bullets(group)
    return introduced and (bool(line.ordinal) or not _introduces(group))


def _holds_bullets(group: list[Line]) -> bool:
    return any(line.is_item and not line.ordinal and line.indent <= group[0].indent for line in group)

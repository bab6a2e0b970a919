"""The items of a file as memories, under keys that outlast edits elsewhere in the file."""

import re
from pathlib import Path

from waypost import limits
from waypost.db.events import derived_id, imported
from waypost.db.tables import MemoryRow
from waypost.exchange.inbound import markdown_file
from waypost.exchange.inbound.incoming import Incoming, Topic
from waypost.exchange.memory_file import NAME
from waypost.exchange.memory_file.items import items, outside_blocks
from waypost.knowledge.memories import slug
from waypost.plans.outline import blaming
from waypost.util import credentials

_BLOCK = Topic("marked_block", "Blocks that Waypost or Beads keeps in the file were left out", skipped=True)
_INCLUDE = Topic("included_file", "Files included with @ were not read", skipped=True)

_CONTEXT_LENGTH = 20
_INCLUDES = re.compile(r"(?:@\S+\s+)*@\S+")


def read_file(path: Path) -> Incoming:
    with markdown_file.naming(path):
        lines, blocks = outside_blocks(markdown_file.read(path)[1])
        name, at = markdown_file.name_of(path), markdown_file.changed_at(path)
        incoming = Incoming(files=(MemoryRow, name))
        for block in blocks:
            incoming.remark(_BLOCK, f"line {block.number}")
        texts: dict[str, str] = {}
        for item in items(markdown_file.without_comments(lines)):
            said = item.text
            if _INCLUDES.fullmatch(said):
                incoming.remark(_INCLUDE, said)
            elif any(map(str.isalnum, said)):
                with blaming(item.lines[0].number):
                    text = limits.text(_in_context(item.context, said), "item")
                # The suffix keeps a key off those that `remember` makes up.
                words = _key_words(item.context, said)
                key = f"{words}-{derived_id(name, item.context, words, length=4)}"
                if texts.setdefault(key, text) != text:
                    texts[f"{words}-{derived_id(name, text, length=6)}"] = text
    for key, text in texts.items():
        # It says nothing of `withdrawn`, so a memory that was forgotten or made an invariant stays so.
        fields = {"text": text, "extra": {"file": name}}
        incoming.events.append(
            imported(MemoryRow.kind, key, fields, at=at, actor=NAME, source=NAME, task=None)
        )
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

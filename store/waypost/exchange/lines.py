"""A Markdown file as numbered lines, for the importers whose formats are read line by line."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from textwrap import dedent

from waypost.plans import markdown


@dataclass
class Line:
    number: int
    text: str
    code: bool = False  # fenced or indented code, or a comment
    rule: bool = False
    level: int = 0  # a heading's

    @cached_property
    def _item(self) -> re.Match[str] | None:
        return None if self.code or self.rule or self.level else markdown.ITEM.match(self.text)

    @property
    def blank(self) -> bool:
        return not self.code and not self.text.strip()

    @property
    def indent(self) -> int:
        return len(self.text[: len(self.text) - len(self.text.lstrip())].expandtabs(4))

    @property
    def is_item(self) -> bool:
        return self._item is not None

    @property
    def ordinal(self) -> str:
        return (self._item[1] or "") if self._item else ""

    @property
    def ticked(self) -> bool | None:
        """None when it has no checkbox."""
        box = self._item and (self._item[3] or self._item[2])
        return None if box is None else box in ("x", "X")

    @cached_property
    def content(self) -> str:
        """Without the marks that make it a heading or an item."""
        if self.level and self.text.lstrip().startswith("#"):
            title = self.text.strip().lstrip("#").strip()
            return title.rstrip("#").rstrip() if title.rstrip("#").endswith(" ") else title
        return self.text[self._item.end() if self._item else 0 :].strip()


def lines(texts: Sequence[str], skip: int) -> list[Line]:
    """The lines after the first `skip`."""
    found = [Line(number, text) for number, text in enumerate(texts, 1)]
    for block in markdown.blocks(texts, skip):
        span = found[block.line - 1 : block.end - 1]
        span[0].level, span[0].rule = block.level, block.kind == "rule"
        for line in span:
            line.code = block.kind == "code"
        if block.level and len(span) > 1:
            span[-1].rule = True
    return found[skip:]


def prose(found: Iterable[Line]) -> str:
    """The lines as written, with one blank line between paragraphs and no divider at either end."""
    kept: list[Line] = []
    for line in found:
        if not ((line.blank or line.rule) if not kept else line.blank and kept[-1].blank):
            kept.append(line)
    while kept and (kept[-1].blank or kept[-1].rule):
        kept.pop()
    text = "\n".join(line.text if line.code else line.text.rstrip() for line in kept)
    return dedent(text)

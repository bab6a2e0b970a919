"""A Markdown file as numbered lines that know what they are.

markdown-it says which are headings and which are code. Nesting is left to indentation, because people
indent lists by eye and CommonMark would tear those apart.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from textwrap import dedent
from typing import TYPE_CHECKING

from waypost.plans.outline import BadPlan
from waypost.plans.vocabulary import label, numbering

if TYPE_CHECKING:
    from markdown_it.rules_block import StateBlock

_ITEM = re.compile(
    r"\s*(?:[-*+•◦–]|\(?(\d{1,9})[.)])\s+(?:\[([\sxX~/-]?)\](?:\\?\*)?(?:\s+|$))?|\s*\[([ xX])\]\s+"
)
_BOLD = re.compile(r"(?<![\w/*])(\*\*|__)(?![\s/])(.{1,500}?)(?<![\s/])\1(?![\w/*]|\.\w)")
_STAR, _BAR = "\udb01", "\udb02"  # lone surrogates, which no valid text holds
_DEEPEST = 60
CODE_SPAN = re.compile(r"(?<!`)(`{1,3})(?!`)(.+?)(?<!`)\1(?!`)")


@dataclass
class Line:
    number: int
    text: str
    code: bool = False  # fenced or indented code, or a comment
    rule: bool = False
    level: int = 0  # a heading's

    @cached_property
    def _item(self) -> re.Match[str] | None:
        return None if self.code or self.rule or self.level else _ITEM.match(self.text)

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
    from markdown_it import MarkdownIt  # slow to import, and most imports read no Markdown

    found = [Line(number, text) for number, text in enumerate(texts, 1)][skip:]
    parser = MarkdownIt("commonmark", {"maxNesting": _DEEPEST + 3}).disable(["inline", "reference"])
    parser.block.ruler.at("html_block", _comment, {"alt": ["paragraph", "blockquote"]})
    for token in parser.parse("".join(text + "\n" for text in _without_inner_fences(found))):
        span = found[slice(*token.map)] if token.map else []
        if span and token.level > _DEEPEST:  # any deeper, and markdown-it would skip the rest
            raise BadPlan(span[0].number, "This is nested too deeply. Flatten it.")
        if token.type == "fence" and token.content.count("\n") != len(span) - 2:
            raise BadPlan(
                span[0].number,
                f"This code fence is never closed. End it with {token.markup}, "
                "and indent all of it as far as its first line.",
            )
        if token.type == "html_block" and "-->" not in token.content:
            raise BadPlan(span[0].number, "This comment is never closed. End it with -->.")
        if token.type in ("fence", "code_block", "html_block"):
            for line in span:
                line.code = True
        elif token.type == "hr":
            span[0].rule = True
        elif token.type == "heading_open":
            span[-1].rule = len(span) > 1
            if token.level == 0 and (len(span) == 1 or _is_underlined_title(span)):
                span[0].level = int(token.tag[1])
            elif span[0].text.lstrip().startswith("#") and numbering(span[0].text.lstrip(" #")).word:
                span[0].level = int(token.tag[1])  # indented by accident, after a list
    return found


def _without_inner_fences(found: Sequence[Line]) -> list[str]:
    """People quote a fenced block inside a fence of the same length. Where those pair up, they are code."""
    texts = [line.text.replace("\xa0", " ") for line in found]
    fence, depth, inner = "", 0, []
    for place, text in enumerate(map(str.strip, texts)):
        info = text.lstrip(text[:1])
        marks = text.removesuffix(info)
        if not marks.startswith(fence or ("```", "~~~")) or "`" in info:
            continue
        depth += 1 if info or not fence else -1
        if not fence:
            fence = marks
        elif depth:
            inner.append(place)
        else:
            for one in inner:
                texts[one] = texts[one].replace(fence[0], "x")
            fence, inner = "", []
    return texts


def table_rows(found: Sequence[Line]) -> Iterator[tuple[Line, dict[str, str]]]:
    """Each row of the tables among these lines, with its cells by their column's heading."""
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

    texts = [line.text.strip() if "|" in line.text and not line.code else "" for line in found]
    if any(texts):
        tree = SyntaxTreeNode(MarkdownIt("zero").enable("table").parse("\n".join(texts)))
        for table in (node for node in tree.children if node.type == "table"):
            rows = [row for half in table.children for row in half.children]
            names, *cells = ([cell.children[0].content for cell in row.children] for row in rows)
            for row, own in zip(rows[1:], cells, strict=True):
                yield found[row.map[0] if row.map else 0], dict(zip(map(unbold, names), own, strict=False))


def _comment(state: "StateBlock", start: int, end: int, silent: bool) -> bool:
    """Other HTML is text: a tag such as <context> must not swallow the headings after it."""
    from markdown_it.rules_block import html_block

    is_comment = state.src.startswith("<!--", state.bMarks[start] + state.tShift[start])
    return is_comment and html_block(state, start, end, silent)


def _is_underlined_title(span: Sequence[Line]) -> bool:
    """A `---` right under a sentence or a field was meant as a divider."""
    said = label(span[0].text.strip())
    return len(span) == 2 and not span[0].text.rstrip().endswith(".") and not (said and said.value)


def unbold(text: str) -> str:
    hidden = CODE_SPAN.sub(lambda span: span[0].replace("*", _STAR).replace("_", _BAR), text)
    return _BOLD.sub(r"\2", hidden).replace(_STAR, "*").replace(_BAR, "_")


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

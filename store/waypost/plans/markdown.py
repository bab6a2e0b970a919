"""A Markdown file as a tree of headings, list items and lines, each with the source that it stands for."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from textwrap import dedent
from typing import TYPE_CHECKING

from waypost.plans.outline import BadPlan
from waypost.plans.vocabulary import STEP_FIELDS, Label, Numbering, is_aside, key, label, numbering

if TYPE_CHECKING:
    from markdown_it.token import Token

ITEM = re.compile(
    r"\s*(?:[-*+•◦–]|\(?(\d{1,9})[.)])(?:\s+|$)(?:\[([\sxX~/-]?)\](?:\\?\*)?(?:\s+|$))?|\s*\[([ xX])\]\s+"
)
CODE_SPAN = re.compile(r"(?<!`)(`{1,3})(?!`)(.+?)(?<!`)\1(?!`)")
_BOLD = re.compile(
    CODE_SPAN.pattern + r"|(?<![\w/*])(\*\*|__)(?![\s/])(.{1,500}?)(?<![\s/])\3(?![\w/*]|\.\w)"
)
_TAG = re.compile(r"^(\s*(?:(?:[-*+]|\d+[.)])\s+)?)<(?!!--)")
_FENCE = re.compile(r"\s*(`{3,}|~{3,})([^`]*)$")
_TOO_DEEP = "This is nested too deeply. Flatten it."
_KINDS = {"hr": "rule", "fence": "code", "code_block": "code", "html_block": "code"}
_DEEPEST = 60


@dataclass(eq=False)
class Node:
    kind: str  # heading, item, text, row, quote, code or rule
    line: int
    end: int  # the line after it
    text: str = ""  # without its marks, and with wrapped lines joined
    source: list[str] = field(default_factory=list)  # as written, with the blank lines after it
    level: int = 0  # a heading's
    ordinal: str = ""
    ticked: bool | None = None  # None when it has no checkbox
    is_tight: bool = False  # no blank line stands above it
    cells: dict[str, str] = field(default_factory=dict)  # a row's, by their column's heading
    children: list["Node"] = field(default_factory=list)

    @cached_property
    def indent(self) -> int:
        return len(first := "".join(self.source[:1]).expandtabs(4)) - len(first.lstrip())

    @cached_property
    def name(self) -> Numbering:
        return numbering(unbold(self.text))

    @cached_property
    def label(self) -> Label:
        is_work = self.ticked is not None or (self.level and self.name.word)
        return Label() if is_work else label(self.name.title if self.level else self.text)

    @property
    def body(self) -> list["Node"]:
        return [child for child in self.children if not child.level]

    @property
    def sections(self) -> list["Node"]:
        return [child for child in self.children if child.level]

    def is_called(self, names: Sequence[str]) -> bool:
        return not self.name.word and key(self.name.title.partition(" (")[0]) in names


def plain(line: int, text: str = "") -> Node:
    """Text that is not a whole block of the file, such as a table's cell."""
    return Node("text", line, line + 1, text.strip(), [text])


def walk(nodes: Iterable[Node]) -> Iterator[Node]:
    for node in nodes:
        yield node
        yield from walk(node.children)


def boxes(nodes: Iterable[Node]) -> list[Node]:
    return [node for node in nodes if node.ticked is not None]


def blocks(texts: Sequence[str], skip: int) -> list[Node]:
    """The blocks after the first `skip` lines. A paragraph is split, since each line can be a field."""
    marked = {node.line: node for node in _marked(_parse([*[""] * skip, *texts[skip:]]), texts)}
    found = [Node("rule", 0, 0)]
    for line, text in enumerate(texts[skip:], skip + 1):
        if text.strip() and line >= (last := found[-1]).end:
            node = marked.get(line) or _line(line, text)
            node.is_tight = last.end == line
            if node.is_tight and _carries_on(last, node):
                last.text, last.end = f"{last.text} {node.text}", node.end
            else:
                found.append(node)
        found[-1].source.append(text)
    return found[1:]


def _parse(texts: Sequence[str]) -> list["Token"]:
    from markdown_it import MarkdownIt  # slow to import, and most imports read no Markdown

    # HTML other than a comment is text: a tag such as <context> must not swallow the headings after it.
    lines = [_TAG.sub(r"\1x", text.replace("\xa0", " ")) + "\n" for text in texts]
    # People quote a fenced block inside a fence of the same length. Where those pair up, they are code.
    opened: list[tuple[int, str]] = []
    inner: list[int] = []
    for at, fence in enumerate(map(_FENCE.match, lines)):
        if fence and not (opened and not fence[1].startswith(opened[0][1])):
            if fence[2].strip() or not opened:
                opened.append((at, fence[1]))
            else:
                inner += [at, opened.pop()[0]]
                for one in inner[:-2] if not opened else ():
                    lines[one] = lines[one].replace(fence[1][0], "x")
                inner = inner if opened else []
    parser = MarkdownIt("commonmark", {"maxNesting": _DEEPEST + 3}).enable("table")
    return parser.disable(["inline", "reference"]).parse("".join(lines))


def _marked(tokens: list["Token"], texts: Sequence[str]) -> Iterator[Node]:
    """The headings, code, dividers and table rows that markdown-it finds outside quotes."""
    columns: list[str] = []
    for at, token in enumerate(tokens):
        start, stop = token.map or (0, 0)
        if stop and token.level > _DEEPEST:  # any deeper, and markdown-it would skip the rest
            raise BadPlan(start + 1, _TOO_DEEP)
        if not stop or texts[start].lstrip().startswith(">"):
            continue
        if token.type == "fence" and token.content.count("\n") != stop - start - 2:
            advice = f"End it with {token.markup}, and indent all of it as far as its first line."
            raise BadPlan(start + 1, f"This code fence is never closed. {advice}")
        if token.type == "html_block" and "-->" not in token.content:
            raise BadPlan(start + 1, "This comment is never closed. End it with -->.")
        if token.type in _KINDS:
            yield Node(_KINDS[token.type], start + 1, stop + 1)
        elif token.type == "heading_open" and _is_heading(token, text := tokens[at + 1].content):
            yield Node("heading", start + 1, stop + 1, text, level=int(token.tag[1]))
        elif token.type == "heading_open" and stop - start > 1:
            yield Node("rule", stop, stop + 1)
        elif token.type == "table_open":
            columns = []
        elif token.type == "inline" and tokens[at - 1].type == "th_open":
            columns.append(unbold(token.content) + " " * columns.count(token.content))
        elif token.type == "tr_open" and columns and "|" in texts[start]:
            cells = (cell.content for cell in tokens[at + 2 : at + 3 * len(columns) : 3])
            yield Node("row", start + 1, stop + 1, cells=dict(zip(columns, cells, strict=True)))


def _is_heading(token: "Token", text: str) -> bool:
    """A `---` under a sentence or a field was meant as a divider. In an item, only a step is a heading."""
    if token.markup.startswith("#"):
        return not token.level or bool(numbering(text).word)
    return not (token.level or "\n" in text or text.endswith(".") or label(text).value)


def _line(line: int, text: str) -> Node:
    if not (mark := ITEM.match(text)):
        return Node("quote" if text.lstrip()[0] in ">|" else "text", line, line + 1, text.strip())
    ticked = None if (box := mark[3] or mark[2]) is None else box in ("x", "X")
    return Node("item", line, line + 1, text[mark.end() :].strip(), ordinal=mark[1] or "", ticked=ticked)


def _carries_on(last: Node, node: Node) -> bool:
    """Whether a line is the rest of the item or the criterion above it."""
    if node.kind != "text" or node.label.field or last.kind not in ("item", "text"):
        return False
    if (said := label(last.text)).field not in ("", "acceptance") or (said.word and not said.value):
        return last.text.endswith(",")
    return node.text[:1].islower() and (last.kind == "item" or bool(said.field and not node.label.word))


def tree(found: Iterable[Node]) -> Node:
    """Nest the blocks by their indent: people indent by eye, less than CommonMark asks."""
    trail = [Node("heading", 0, 0)]
    for node in found:
        while trail[1:] and not _holds(trail[-1], node):
            trail.pop()
        if len(trail) > _DEEPEST:
            raise BadPlan(node.line, _TOO_DEEP)
        trail[-1].children.append(node)
        trail.append(node)
    return trail[0]


def _holds(above: Node, node: Node) -> bool:
    if above.level and node.level:
        # A step that is one level too deep is still the next step, and no part of the last.
        ranks = {(one.name.word, one.name.number.count(".")) for one in (above, node)}
        return node.level > above.level and not (node.name.word and len(ranks) == 1)
    if above.level or node.level:
        return bool(above.level)
    said, is_deeper = above.label, node.indent > above.indent + (node.kind == above.kind == "item")
    if above.kind == "text" and is_aside(said.word) and not said.value:
        return is_listed(above, above.children, node)
    return is_deeper and (above.kind == "item" or bool(said.field and not node.label.field))


def is_listed(opener: Node, before: Sequence[Node], node: Node) -> bool:
    """Whether `node` goes on with the list, or the run of lines, below a label such as `Acceptance:`."""
    last = before[-1] if before else opener
    is_field = opener.label.field and node.label.field in (*STEP_FIELDS, "priority")
    if is_field or (node.indent < opener.indent and not opener.level):
        return False
    if node.kind != "item":
        is_next = last is opener or (last.kind != "item" and node.is_tight)
        return node.kind == "text" and is_next and not node.label.field
    if last.kind != "item":
        return node.ordinal in ("", "1") and (last is opener or node.is_tight or bool(opener.level))
    counts_on = node.ordinal in (("1", str(int(last.ordinal) + 1)) if last.ordinal else ("",))
    return node.indent > opener.indent or (counts_on and (node.ticked is None or last.ticked is not None))


def unbold(text: str) -> str:
    return _BOLD.sub(lambda found: found[4] or found[0], text)


def prose(nodes: Iterable[Node]) -> str:
    """The blocks as written, with one blank line between paragraphs and no divider at either end."""
    found = list(nodes)
    written = [at for at, node in enumerate(found) if node.kind != "rule" and "".join(node.source).strip()]
    kept: list[str] = []
    for node in found[written[0] : written[-1] + 1] if written else ():
        for at, line in enumerate(node.source, node.line):
            is_code = node.kind == "code" and at < node.end
            if is_code or line.strip() or (kept and kept[-1]):
                kept.append(line if is_code else line.rstrip())
    return dedent("\n".join(kept)).rstrip("\n")

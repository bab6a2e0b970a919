"""A Markdown file as a tree of headings, list items and blocks, each cut from the source by its lines."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from textwrap import dedent
from typing import TYPE_CHECKING

from waypost.plans.outline import BadPlan
from waypost.plans.vocabulary import Label, Numbering, key, label, numbering

if TYPE_CHECKING:
    from markdown_it.rules_block import StateBlock
    from markdown_it.token import Token

ITEM = re.compile(
    r"\s*(?:[-*+•◦–]|\(?(\d{1,9})[.)])\s+(?:\[([\sxX~/-]?)\](?:\\?\*)?(?:\s+|$))?|\s*\[([ xX])\]\s+"
)
_BOLD = re.compile(r"(?<![\w/*])(\*\*|__)(?![\s/])(.{1,500}?)(?<![\s/])\1(?![\w/*]|\.\w)")
_STAR, _BAR = "\udb01", "\udb02"  # lone surrogates, which no valid text holds
_DEEPEST = 60
CODE_SPAN = re.compile(r"(?<!`)(`{1,3})(?!`)(.+?)(?<!`)\1(?!`)")


_CODE = ("fence", "code_block", "html_block")
_KINDS = {"hr": "rule", "tr_open": "row"} | dict.fromkeys(_CODE, "code")


@dataclass(eq=False)
class Node:
    kind: str  # heading, item, text, row, quote, code or rule
    line: int
    end: int  # the line after it and, once it is in a tree, after all that it holds
    text: str = ""  # without its marks, and with wrapped lines joined
    source: list[str] = field(default_factory=list)  # as written, with the blank lines after it
    level: int = 0  # a heading's
    ordinal: str = ""
    ticked: bool | None = None  # None when it has no checkbox
    cells: dict[str, str] = field(default_factory=dict)  # a row's, by their column's heading
    children: list["Node"] = field(default_factory=list)

    @cached_property
    def indent(self) -> int:
        first = "".join(self.source[:1]).expandtabs(4)
        return len(first) - len(first.lstrip())

    @cached_property
    def name(self) -> Numbering:
        return numbering(unbold(self.text))

    @property
    def label(self) -> Label | None:
        return label(self.text) if self.ticked is None else None

    @property
    def gives(self) -> str | None:
        """The field that its label names."""
        return said.field if (said := self.label) else None

    @property
    def has_gap(self) -> bool:
        return not "".join(self.source[-1:]).strip()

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


def blocks(
    texts: Sequence[str], skip: int, prepare: Callable[[int, str, bool], str] = lambda _, text, __: text
) -> list[Node]:
    """The blocks after the first `skip` lines. `prepare` rewrites a line, and is told whether it is code."""
    tokens = _parse([*[""] * skip, *texts[skip:]])
    code = {at for token in tokens if token.type in _CODE and token.map for at in range(*token.map)}
    lines = [text if at < skip else prepare(at + 1, text, at in code) for at, text in enumerate(texts)]
    found: list[Node] = []
    columns: list[str] = []
    for token, inner in zip(tokens, [*tokens[1:], *tokens[:1]], strict=True):
        start, stop = token.map or (0, 0)
        if token.type == "table_open":
            columns = []
        elif token.type == "th_open":
            columns.append(unbold(inner.content))
        elif token.type == "td_open" and found[-1].kind == "row":
            row = found[-1]
            name = columns[len(row.cells)]
            row.cells[name + " " * len(row.cells) * (name in row.cells)] = prepare(
                row.line, inner.content, False
            )
        elif not token.map or (found and start + 1 < found[-1].end):
            continue
        elif token.type == "list_item_open" and (not inner.map or inner.map[0] > start):
            found += _paragraph(lines, start, start + 1)  # an empty item
        elif token.type == "blockquote_open":
            # CommonMark lets a quote run on into unmarked lines, which here are as likely fields.
            end = next((at for at in range(start, stop) if not lines[at].lstrip().startswith(">")), stop)
            found += [Node("quote", start + 1, end + 1)] * (end > start) + _paragraph(lines, end, stop)
        elif token.type == "heading_open" and _is_heading(token, inner.content):
            title = prepare(start + 1, inner.content, False)
            found.append(Node("heading", start + 1, stop + 1, title, level=int(token.tag[1])))
        elif token.type == "heading_open" and stop - start > 1:
            found += [*_paragraph(lines, start, stop - 1), Node("rule", stop, stop + 1)]
        elif token.type in _KINDS and (token.type != "tr_open" or "|" in lines[start]):
            found.append(Node(_KINDS[token.type], start + 1, stop + 1))
        elif token.type in ("paragraph_open", "heading_open", "tr_open"):
            found += _paragraph(lines, start, stop)
    for node, after in zip(found, [*(one.line for one in found[1:]), len(lines) + 1], strict=False):
        node.source = lines[node.line - 1 : after - 1]
    return found


def tree(found: Iterable[Node]) -> Node:
    """An item holds all that is indented under it: people indent by eye, less than CommonMark asks."""
    trail = [Node("heading", 0, 0)]
    for node in found:
        while trail[1:] and not _holds(trail[-1], node):
            trail.pop()
        # A step that is one level too deep is still the next step, and no part of the last.
        while node.level and node.name.word and _rank(node) in map(_rank, trail):
            trail.pop()
        if len(trail) > _DEEPEST:
            raise BadPlan(node.line, "This is nested too deeply. Flatten it.")
        trail[-1].children.append(node)
        for above in trail:
            above.end = node.end
        trail.append(node)
    return trail[0]


def _holds(above: Node, node: Node) -> bool:
    if above.level:
        return not node.level or node.level > above.level
    return above.kind == "item" and not node.level and node.indent > above.indent + (node.kind == "item")


def _rank(node: Node) -> tuple[str, int]:
    return node.name.word, node.name.number.count(".")


def _parse(texts: Sequence[str]) -> list["Token"]:
    from markdown_it import MarkdownIt  # slow to import, and most imports read no Markdown

    parser = MarkdownIt("commonmark", {"maxNesting": _DEEPEST + 3}).enable("table")
    parser.disable(["inline", "reference"])
    parser.block.ruler.at("html_block", _comment, {"alt": ["paragraph", "blockquote"]})
    tokens = parser.parse("".join(text + "\n" for text in _without_inner_fences(texts)))
    for token in tokens:
        start, stop = token.map or (0, 0)
        if stop and token.level > _DEEPEST:  # any deeper, and markdown-it would skip the rest
            raise BadPlan(start + 1, "This is nested too deeply. Flatten it.")
        if token.type == "fence" and token.content.count("\n") != stop - start - 2:
            advice = f"End it with {token.markup}, and indent all of it as far as its first line."
            raise BadPlan(start + 1, f"This code fence is never closed. {advice}")
        if token.type == "html_block" and "-->" not in token.content:
            raise BadPlan(start + 1, "This comment is never closed. End it with -->.")
    return tokens


def _paragraph(lines: Sequence[str], start: int, stop: int) -> list[Node]:
    """Fields stand on neighbouring lines, so each line is a block unless it carries on a sentence."""
    found: list[Node] = []
    for at in range(start, stop):
        mark = ITEM.match(lines[at])
        node = Node(
            "item" if mark else "text", at + 1, at + 2, lines[at][mark.end() if mark else 0 :].strip()
        )
        if mark:
            box = mark[3] or mark[2]
            node.ordinal, node.ticked = mark[1] or "", None if box is None else box in ("x", "X")
        elif found and not node.gives and _carries_on(found[-1], node.text):
            found[-1].text += " " + node.text
            found[-1].end = node.end
            continue
        found.append(node)
    return found


def _carries_on(last: Node, text: str) -> bool:
    said = last.label
    if said and (not said.value or said.field not in (None, "acceptance")):
        return last.text.endswith(",")
    is_new = last.name.number or numbering(text).number or label(text)
    return text[:1].islower() and (last.kind == "item" or bool(last.gives) or not is_new)


def _is_heading(token: "Token", text: str) -> bool:
    """A `---` under a sentence or a field was meant as a divider. In an item, only a step is a heading."""
    if token.markup.startswith("#"):
        return not token.level or bool(numbering(text).word)
    said = label(text)
    return not (token.level or "\n" in text or text.endswith(".") or (said and said.value))


def _without_inner_fences(found: Sequence[str]) -> list[str]:
    """People quote a fenced block inside a fence of the same length. Where those pair up, they are code."""
    texts = [line.replace("\xa0", " ") for line in found]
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


def _comment(state: "StateBlock", start: int, end: int, silent: bool) -> bool:
    """Other HTML is text: a tag such as <context> must not swallow the headings after it."""
    from markdown_it.rules_block import html_block

    is_comment = state.src.startswith("<!--", state.bMarks[start] + state.tShift[start])
    return is_comment and html_block(state, start, end, silent)


def unbold(text: str) -> str:
    hidden = CODE_SPAN.sub(lambda span: span[0].replace("*", _STAR).replace("_", _BAR), text)
    return _BOLD.sub(r"\2", hidden).replace(_STAR, "*").replace(_BAR, "_")


def prose(nodes: Iterable[Node]) -> str:
    """The blocks as written, with one blank line between paragraphs and no divider at either end."""
    found = list(nodes)
    written = [at for at, node in enumerate(found) if node.kind != "rule" and "".join(node.source).strip()]
    kept: list[str] = []
    for node in found[written[0] : written[-1] + 1] if written else ():
        for at, line in enumerate(node.source, node.line):
            if node.kind == "code" and at < node.end:
                kept.append(line)
            elif line.strip() or (kept and kept[-1]):
                kept.append(line.rstrip())
    return dedent("\n".join(kept)).rstrip("\n")

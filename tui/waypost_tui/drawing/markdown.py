"""Markdown as paragraphs. Line breaks stay as written; links and HTML are only ever text."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from waypost.util.text import printable
from waypost_tui.drawing.code import highlighted
from waypost_tui.drawing.palette import fitted, width_of
from waypost_tui.drawing.spans import BLANK, Paragraph, Role, Span, Spans

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode as Node

# Parsing more than this would be felt as the cursor passes, so longer text is shown as it is.
_LONGEST_PARSED = 20_000
_MOST_MARKS = 1_500
_DEEPEST = 40
_CELL_EDGE = re.compile(r"(?<!\\)\|")
_INLINE_MARK = re.compile(r"[`*\[]")
_BOXES = {"[ ] ": "○", "[x] ": "✓", "[X] ": "✓"}
_ROLES: dict[str, Role] = {"strong": "strong", "em": "emphasis", "link": "accent", "image": "accent"}
_postponed = False


def postpone() -> None:
    """Show text as it is until `resume`, so that the first paint does not wait for the parser's import."""
    global _postponed
    _postponed = True


def resume() -> None:
    global _postponed
    _postponed = False


def markdown(text: str) -> tuple[Paragraph, ...]:
    return verbatim(text) if _postponed or len(text) > _LONGEST_PARSED else _document(text)


def inline(line: str) -> Spans:
    return ((line, "plain"),) if _postponed or not _INLINE_MARK.search(line) else _line(line)


@lru_cache(maxsize=32)
def verbatim(text: str) -> tuple[Paragraph, ...]:
    return tuple(Paragraph(((line, "plain"),)) for line in printable(text).expandtabs(4).split("\n"))


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # These rules would eat parts of code and paths, or turn an entity into a control character.
    parser = MarkdownIt("js-default", {"maxNesting": _DEEPEST})
    return parser.disable(["entity", "escape", "reference", "strikethrough", "lheading"])


@lru_cache(maxsize=512)  # a long task shows some 150 texts, and each tick draws them all again
def _document(text: str) -> tuple[Paragraph, ...]:
    from markdown_it.tree import SyntaxTreeNode

    source = printable(text).expandtabs(4)
    if sum(map(source.count, "[*|")) > _MOST_MARKS:
        return verbatim(text)
    tokens = _parser().parse(source)
    if any(token.level >= _DEEPEST - 1 for token in tokens):  # the parser drops what lies deeper
        return verbatim(text)
    try:
        return tuple(_blocks(SyntaxTreeNode(tokens).children, source.split("\n")))
    except RecursionError:  # emphasis nests without limit
        return verbatim(text)


@lru_cache(maxsize=512)
def _line(line: str) -> Spans:
    from markdown_it.tree import SyntaxTreeNode

    try:
        return tuple(_spans(SyntaxTreeNode(_parser().parseInline(line)), "plain"))
    except RecursionError:
        return ((line, "plain"),)


def _blocks(nodes: Sequence["Node"], source: list[str]) -> Iterator[Paragraph]:
    for index, node in enumerate(nodes):
        if index and node.map and not source[node.map[0] - 1].strip(" >"):
            yield BLANK
        yield from _block(node, source)


def _block(node: "Node", source: list[str]) -> Iterator[Paragraph]:
    match node.type:
        case "paragraph" | "heading":
            yield from _lines(_spans(node, "strong" if node.type == "heading" else "plain"))
        case "fence" | "code_block":
            for line in highlighted(node.content.removesuffix("\n"), node.info.strip().partition(" ")[0]):
                yield Paragraph(line, (("▏ ", "muted"),), repeat_lead=True)
        case "hr":
            yield Paragraph((("─" * 12, "muted"),))
        case "blockquote":
            for part in _blocks(node.children, source):
                yield part._replace(lead=(("│ ", "muted"), *part.lead), repeat_lead=not part.lead)
        case "list_item":
            yield from _item(node, source)
        case "table":
            yield from _table(node, source)
        case _:
            yield from _blocks(node.children, source)


def _table(node: "Node", source: list[str]) -> Iterator[Paragraph]:
    rows = [row for group in node.children for row in group.children]
    written = source[slice(*node.map)] if node.map else []
    # The parser drops the cells that a row has too many.
    if any(len(_CELL_EDGE.split(line.strip(" >|"))) > len(rows[0].children) for line in written):
        yield from verbatim("\n".join(written))
    else:
        yield from table([[tuple(_spans(cell, "plain")) for cell in row.children] for row in rows])


def _item(node: "Node", source: list[str]) -> Iterator[Paragraph]:
    first, *rest = list(_blocks(node.children, source)) or [BLANK]
    bullet = node.info + node.markup if node.info else "•"
    opening, role = first.body[0] if first.body else ("", "plain")
    if opening[:4] in _BOXES:
        bullet, first = _BOXES[opening[:4]], first._replace(body=((opening[4:], role), *first.body[1:]))
    for part in (first, *rest):
        yield part._replace(lead=((f"{bullet} ", "muted"), *part.lead))
        bullet = " " * len(bullet)


def _lines(spans: Iterator[Span]) -> Iterator[Paragraph]:
    line: list[Span] = []
    for span in spans:
        if span[0] == "\n":
            yield Paragraph(tuple(line))
            line = []
        else:
            line.append(span)
    yield Paragraph(tuple(line))


def _spans(parent: "Node", role: Role) -> Iterator[Span]:
    for node in parent.children:
        if node.type in ("softbreak", "hardbreak"):
            yield "\n", role
        elif node.type in ("text", "code_inline"):
            yield node.content, role if node.type == "text" else "code"
        elif node.markup.startswith("_"):  # far more often `__init__.py` than emphasis
            yield from ((node.markup, role), *_spans(node, role), (node.markup, role))
        else:
            yield from _spans(node, _ROLES.get(node.type, role))
            if node.type in ("link", "image") and node.markup != "autolink":
                yield f" ({node.attrs.get('href', node.attrs.get('src'))})", "muted"


_GAP = 2


def table(rows: Sequence[Sequence[Spans]]) -> Iterator[Paragraph]:
    """The first row is the heading."""
    widths = [max(map(width_of, column)) for column in zip(*rows, strict=True)]
    whole = sum(widths) + _GAP * (len(widths) - 1)
    names = ["".join(text for text, _ in cell) for cell in rows[0]]

    def aligned(cells: Sequence[Spans]) -> Spans:
        padded = (fitted(cell, width + _GAP) for cell, width in zip(cells[:-1], widths, strict=False))
        return (*(span for cell in padded for span in cell), *cells[-1])

    yield Paragraph(aligned([((name, "strong"),) for name in names]), least_width=whole if rows[1:] else 0)
    yield Paragraph(aligned([(("─" * width, "muted"),) for width in widths]), least_width=whole)
    for row in rows[1:]:
        listed = tuple(
            Paragraph(((name and f"{name}: ", "muted"), *cell), (("  " if column else "• ", "muted"),))
            for column, (name, cell) in enumerate(zip(names, row, strict=True))
        )
        yield Paragraph(aligned(row), least_width=whole, otherwise=listed)

"""Lays one file of a diff out as rows, in one column or two, with the blocks that stand between them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, zip_longest
from typing import Any, Literal, NamedTuple

from textual.strip import Strip

from waypost.operations.diffs import CONTEXT
from waypost.results import diffs
from waypost.results.diffs import ChangedFile, FileDiff
from waypost.util.text import counted, one_line, printable
from waypost_tui.drawing.code import highlighted
from waypost_tui.drawing.palette import Palette, wrapped
from waypost_tui.drawing.spans import Paragraph, Span, Spans

Side = Literal["old", "new"]

WORDS = re.compile(r"\w+|\s+|.")
_MOST_COMPARISONS = 2_500
_LANGUAGES = {"makefile": "make", "dockerfile": "docker", "tcss": "css", "txt": "", "lock": ""}


class Block(NamedTuple):
    """Text under a line of a file, or under its header if `line` is None or is not among those shown."""

    path: str
    paragraphs: Sequence[Paragraph]
    line: int | None = None
    side: Side = "new"
    key: str = ""  # the owner's own name for it, such as a record's id


class Place(NamedTuple):
    """Where the cursor is. On a header there is no `line`, and on a block it is the block's."""

    path: str
    side: Side = "new"
    line: int | None = None
    end: int | None = None  # the last selected line; the same as `line` for one
    text: str = ""  # of those lines, as it is stored
    block: Block | None = None


class Layout(NamedTuple):
    palette: Palette
    width: int
    split: bool


@dataclass(eq=False, slots=True)
class Line:
    """`index` counts within its hunk and `order` within its file."""

    sign: str
    old: int | None
    new: int | None
    text: str
    index: int
    order: int
    counterpart: str | None = None  # the text that it replaces, or that replaces it

    def number(self, side: Side) -> int | None:
        return self.old if side == "old" else self.new


@dataclass(eq=False, slots=True)
class Hunk:
    lines: list[Line]
    language: str
    digits: int
    syntax: dict[int, Spans] = field(default_factory=dict)  # by index, filled in as lines are drawn


@dataclass(eq=False, slots=True)
class Row:
    """One stop of the cursor. A row of code has one line, or an old and a new of which one may be None."""

    kind: Literal["file", "hunk", "code", "note", "block", "gap"]
    hunk: Hunk | None = None
    lines: tuple[Line | None, ...] = ()
    starts_change: bool = False
    spans: Spans = ()
    facts: Spans = ()
    strip: Strip | None = None
    block: Block | None = None
    before: Line | None = None  # the line that a hunk's heading stands over

    def side_at(self, side: Side) -> Side:
        """Return this side, or the other if only that has a line."""
        return "new" if self.lines[0] is None else "old" if self.lines[-1] is None else side

    def line_at(self, side: Side) -> Line | None:
        return self.lines[0 if self.side_at(side) == "old" else -1] if self.lines else None


class Body:
    """A file's lines as rows. It takes time to build, so that is not for the UI thread."""

    def __init__(self, diff: FileDiff, context: int) -> None:
        self.context = context
        self.remarks = (*diff.remarks, *_endings(diff))
        self.lines: list[Line] = []
        self.unified: list[Row] = []
        self.split: list[Row] = []
        last = max(
            (max(one.old_start + one.old_count, one.new_start + one.new_count) for one in diff.hunks),
            default=0,
        )
        name = diff.file.path.rpartition("/")[2].rpartition(".")[2].lower()
        language = "" if diff.file.kind in ("submodule", "symlink") else _LANGUAGES.get(name, name)
        next(highlighted("", language))  # loads the lexer, which drawing would have to wait for
        reached = 1
        for hunk in diff.hunks:
            first = hunk.new_start + (not hunk.new_count)
            self._add(hunk, first - reached, language, max(len(str(last)), 3))
            reached = first + hunk.new_count
        if not (diff.file.old_mode and diff.file.new_mode):
            self.split = self.unified  # one column would be empty

    def _add(self, source: diffs.Hunk, skipped: int, language: str, digits: int) -> None:
        lines = [Line(*one[:4], at, len(self.lines) + at) for at, one in enumerate(source.lines)]
        hunk = Hunk(lines, language, digits)
        self.lines += lines
        if skipped > 0 and lines:
            said = f"{'···':>{digits}} {counted(skipped, 'unchanged line')}  "
            heading = Row(
                "hunk", spans=((said, "muted"), (one_line(source.heading), "accent")), before=lines[0]
            )
            self.unified.append(heading)
            self.split.append(heading)
        for is_same, group in groupby(lines, lambda line: line.sign == " "):
            run = [*group]
            pairs = [(line, line) for line in run] if is_same else [*_paired(run)]
            for rows, cells in ((self.unified, [(line,) for line in run]), (self.split, pairs)):
                rows += (Row("code", hunk, one, not (is_same or at)) for at, one in enumerate(cells))


class Section:
    """One file in the viewer: what is known of it, and how the person has it shown."""

    def __init__(self, file: ChangedFile) -> None:
        self.file = file
        self.context = CONTEXT
        self.folded = file.viewed or file.generated
        self.body: Body | None = None
        self.blocks: Sequence[Block] = []
        self.badges: Sequence[Span] = []
        self.remarks: Sequence[Paragraph] = ()  # on the whole diff, above its first file
        self._rows: tuple[Layout, list[Row]] | None = None

    @property
    def viewed(self) -> bool:
        return self.file.viewed

    @property
    def letter(self) -> Span:
        file = self.file
        if file.viewed:
            return "✓", "success"
        if not (file.old_mode and file.new_mode):
            return ("A", "success") if file.new_mode else ("D", "error")
        return ("R", "accent") if file.old_path else ("M", "warning")

    @property
    def badge_spans(self) -> Spans:
        return tuple((f" {one_line(text, 12)}", role) for text, role in self.badges)

    def change(self, **fields: Any) -> None:
        """Set what the rows depend on."""
        for name, value in fields.items():
            if getattr(self, name) != value:
                setattr(self, name, value)
                self._rows = None

    def rows(self, layout: Layout) -> list[Row]:
        """Return the rows. There is always a header, and the last is a gap."""
        if self._rows is None or self._rows[0] != layout:
            inside = () if self.folded else self._inside(layout)
            self._rows = layout, [*paragraph_rows(self.remarks, layout), self._header(), *inside, Row("gap")]
        return self._rows[1]

    def matches(self, sought: re.Pattern[str]) -> list[Line]:
        return [line for line in self.body.lines if sought.search(line.text)] if self.body else []

    def nearest(self, number: int, side: Side) -> Line | None:
        lines = (line for line in (self.body.lines if self.body else ()) if line.number(side))
        return min(lines, key=lambda line: abs((line.number(side) or 0) - number), default=None)

    def find(self, row: Row, side: Side, layout: Layout) -> int:
        """Return where a row is now that the rows have changed, or else what is nearest to it."""
        rows = self.rows(layout)
        if row in rows and row.kind != "gap":
            return rows.index(row)
        line = row.line_at(side) or row.before
        if block := row.block:
            same = [at for at, one in enumerate(rows) if one.block and one.block[2:] == block[2:]]
            if same:
                return next((at for at in same if rows[at].strip == row.strip), same[0])
            line = self.nearest(block.line, block.side) if block.line else None
        elif line:
            line = self.nearest(line.new, "new") if line.new else self.nearest(line.old or 0, "old")
        header = next(at for at, one in enumerate(rows) if one.kind == "file")
        return next((at for at, one in enumerate(rows) if line in one.lines), header) if line else header

    def place(self, rows: Sequence[Row], side: Side) -> Place:
        """Describe a run of rows. It is on the old side only if it has removed lines and no added ones."""
        lines = [line for row in rows if (line := row.line_at(side))]
        if not lines:
            block = rows[0].block
            if block is None:
                return Place(self.file.path)
            return Place(self.file.path, block.side, block.line, block.line, block=block)
        signs = {line.sign for line in lines}
        if "-" in signs and "+" in signs and len(rows[0].lines) == 2:
            on = side
        else:
            on = "old" if "-" in signs and "+" not in signs else "new"
        lines = [line for line in lines if line.number(on)]
        text = "\n".join(line.text for line in lines)
        return Place(self.file.path, on, lines[0].number(on), lines[-1].number(on), text)

    def _header(self) -> Row:
        file = self.file
        notes = {
            file.kind: file.kind in ("submodule", "symlink"),
            "generated": file.generated,
            "untracked" if file.untracked else "uncommitted": file.uncommitted,
            "viewed": file.viewed,
        }
        said = "".join(f"  {note}" for note, applies in notes.items() if applies)
        return Row(
            "file",
            spans=(
                ("▸ " if self.folded else "▾ ", "muted"),
                self.letter,
                (" ", "plain"),
                (name_shown(file.path), "strong"),
            ),
            facts=(*self.badge_spans, (f"{said} ", "muted"), *counts(file), (" ", "plain")),
        )

    def _inside(self, layout: Layout) -> list[Row]:
        code = (self.body.split if layout.split else self.body.unified) if self.body else []
        waiting: dict[tuple[Side, int | None], list[Block]] = {}
        for block in self.blocks:
            waiting.setdefault((block.side, block.line), []).append(block)
        if any(block.line for block in self.blocks):
            code = [*_with_blocks(code, waiting, layout)]
        remarks = self.body.remarks if self.body else ("Reading…",)
        notes = (Paragraph(((one_line(remark), "muted"),), (("    ", "plain"),)) for remark in remarks)
        above = [block for block in self.blocks if (block.side, block.line) in waiting]
        return [*paragraph_rows(notes, layout), *_block_rows(above, layout), *code]


def paragraph_rows(
    paragraphs: Iterable[Paragraph], layout: Layout, block: Block | None = None
) -> Iterator[Row]:
    for paragraph in paragraphs:
        for strip in wrapped(layout.palette, paragraph, layout.width - 2):
            yield Row("block" if block else "note", strip=strip, block=block)


def name_shown(path: str) -> str:
    return printable(path).replace("\n", "␊").replace("\t", "␉")


def counts(file: ChangedFile) -> Spans:
    if file.kind == "binary":
        return ((" binary", "muted"),)
    added, removed = (
        f" {sign}{count:,}" if count else "" for sign, count in (("+", file.added), ("-", file.removed))
    )
    return (added, "success"), (removed, "error")


def _block_rows(blocks: Iterable[Block], layout: Layout) -> Iterator[Row]:
    for block in blocks:
        yield from paragraph_rows(block.paragraphs, layout, block)


def _with_blocks(
    code: list[Row], waiting: dict[tuple[Side, int | None], list[Block]], layout: Layout
) -> Iterator[Row]:
    """Put blocks under their lines, and take those out of `waiting`."""
    for row in code:
        yield row
        for line in filter(None, row.lines):
            if line.old:
                yield from _block_rows(waiting.pop(("old", line.old), ()), layout)
            if line.new:
                yield from _block_rows(waiting.pop(("new", line.new), ()), layout)


def _paired(run: list[Line]) -> Iterator[tuple[Line | None, Line | None]]:
    """Set each removed line beside the added line that is most like it, keeping both in order."""
    old, new = ([line for line in run if line.sign == sign] for sign in "-+")
    left = right = 0
    for old_at, new_at in (*_alike(old, new), (len(old), len(new))):
        for pair in zip_longest(old[left:old_at], new[right:new_at]):
            if len(old) * len(new) > _MOST_COMPARISONS or old_at - left == new_at - right:
                _link(*pair)
            yield pair
        if old_at < len(old):
            _link(old[old_at], new[new_at])
            yield old[old_at], new[new_at]
        left, right = old_at + 1, new_at + 1


def _link(old: Line | None, new: Line | None) -> None:
    if old and new:
        old.counterpart, new.counterpart = new.text, old.text


def _alike(old: list[Line], new: list[Line]) -> list[tuple[int, int]]:
    """Match lines that share at least half of their words, the most alike first. No two pairs cross."""
    if not 1 < len(old) * len(new) <= _MOST_COMPARISONS:
        return []
    these, those = ([set(re.findall(r"\w+", line.text[:500])) for line in side] for side in (old, new))
    scores = sorted(
        (-shared / (len(one) + len(other)), left, right)
        for left, one in enumerate(these)
        for right, other in enumerate(those)
        if (shared := len(one & other)) and 4 * shared >= len(one) + len(other)
    )
    pairs: list[tuple[int, int]] = []
    for _, left, right in scores:
        if all((left - one) * (right - other) > 0 for one, other in pairs):
            pairs.append((left, right))
    return sorted(pairs)


def _endings(diff: FileDiff) -> Iterator[str]:
    """Say what changed at the ends of lines, where it cannot be seen."""
    old, new = (
        {one.ending for hunk in diff.hunks for one in hunk.lines if one.sign == sign} for sign in "-+"
    )
    if old - {""} and new - {""} and ("\r\n" in old) != ("\r\n" in new):
        yield "Line endings change from " + ("CRLF to LF." if "\r\n" in old else "LF to CRLF.")
    if diff.file.kind != "symlink" and diff.file.new_mode and ("" in old) != ("" in new):
        yield "The file " + ("now ends with a newline." if "" in old else "has no newline at its end.")

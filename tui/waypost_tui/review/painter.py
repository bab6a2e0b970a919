"""Draws the rows of a diff: line numbers, syntax colour, changed words, matches and wrapping."""

import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise, zip_longest
from typing import Literal, NamedTuple

from rich.cells import cell_len, chop_cells
from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

from waypost.util.text import printable
from waypost_tui.drawing.code import highlighted
from waypost_tui.drawing.palette import Palette, fitted, width_of
from waypost_tui.drawing.spans import Role, Spans
from waypost_tui.review.rows import WORDS, Hunk, Line, Row, Side

Mark = Literal["", "cursor", "resting", "selected"]
_MARKS: dict[Mark, str] = {"": " ", "cursor": "▶", "resting": "▷", "selected": "┃"}
_SIGN_ROLES: dict[str, Role] = {"+": "success", "-": "error", " ": "plain"}
_LONGEST_STYLED = 1_000
# Lines are lexed in runs of about this many, so that a long hunk costs no more than a short one.
_RUN = 50
_KEPT_ROWS = 1_000
_TRIPLE_QUOTED = ("py", "pyi", "toml")
_BLOCK_COMMENTED = ("c", "h", "cc", "cpp", "cs", "css", "go", "java", "js", "jsx", "kt", "rs", "ts", "tsx")


class Look(NamedTuple):
    """All that a row's looks depend on, apart from the row. `pan` is None while lines wrap."""

    palette: Palette
    base: Style
    width: int
    tallest: int
    pan: int | None
    sought: re.Pattern[str] | None


class Painter:
    """Draws rows in one look, and remembers those that it drew last."""

    def __init__(self, look: Look) -> None:
        self.look = look
        self._drawn: dict[tuple[Row, Mark, Side | None], list[Strip]] = {}

    def draw(self, row: Row, mark: Mark = "", side: Side = "new") -> list[Strip]:
        key = (row, mark, side if mark else None)
        if key not in self._drawn:
            if len(self._drawn) > _KEPT_ROWS:
                self._drawn.clear()
            strips = self._code(row, row.hunk, mark, side) if row.hunk else [self._words(row, mark)]
            width, base = self.look.width, self.look.base
            self._drawn[key] = [strip.adjust_cell_length(width).apply_style(base) for strip in strips]
        return self._drawn[key]

    def _words(self, row: Row, mark: Mark) -> Strip:
        palette, room = self.look.palette, self.look.width - 1
        if row.strip is not None:
            body = row.strip
        elif row.kind == "file":
            name = _ending(row.spans, room - width_of(row.facts) - 1)
            body = palette.line((*fitted(name, room - width_of(row.facts)), *row.facts))
        else:
            body = palette.line(fitted(row.spans, room))
        strip = Strip.join((palette.line(((_MARKS[mark], "heading"),)), body))
        if mark == "cursor":
            return strip.adjust_cell_length(self.look.width).apply_style(palette.cursor)
        return strip.apply_style(palette.band) if row.kind == "file" else strip

    def _code(self, row: Row, hunk: Hunk, mark: Mark, side: Side) -> list[Strip]:
        width = self.look.width
        if len(row.lines) == 1 and (line := row.lines[0]):
            return self._line(hunk, line, (line.old, line.new), width, mark)
        half, (old, new) = (width - 1) // 2, row.lines
        on_old = row.side_at(side) == "old"
        left = self._line(hunk, old, (old.old,), half, mark if on_old else "") if old else []
        right = self._line(hunk, new, (new.new,), width - half - 1, "" if on_old else mark) if new else []
        rule = self.look.palette.line((("│", "muted"),))
        return [
            Strip.join((one.adjust_cell_length(half), rule, other))
            for one, other in zip_longest(left, right, fillvalue=Strip([]))
        ]

    def _line(
        self, hunk: Hunk, line: Line, numbers: Sequence[int | None], width: int, mark: Mark
    ) -> list[Strip]:
        palette = self.look.palette
        roles, wash = palette.roles, palette.changed_lines.get(line.sign, Style())
        numbered = "".join(f"{number or '':>{hunk.digits}} " for number in numbers)
        room = max(width - len(numbered) - 2, 4)
        gutter = roles["muted"]
        if mark in ("cursor", "selected"):
            gutter = palette.cursor + roles["strong"]
            wash = palette.cursor if palette.blends else wash
        sign = Segment(line.sign, roles[_SIGN_ROLES[line.sign]])
        strips = []
        for place, part in enumerate(self._parts(hunk, line, room)):
            lead = [
                Segment(_MARKS["" if place and mark != "selected" else mark], gutter + roles["heading"]),
                Segment("↪ ".rjust(len(numbered)) if place else numbered, gutter),
                Segment(" ") if place else sign,
            ]
            strips.append(Strip([*lead, *part]).adjust_cell_length(width).apply_style(wash))
        return strips

    def _parts(self, hunk: Hunk, line: Line, room: int) -> list[Strip]:
        """Cut a line's text into what each row of the screen shows of it."""
        pan, tallest, muted = self.look.pan, self.look.tallest, self.look.palette.roles["muted"]
        most = room * tallest if pan is None else pan + room
        text = shown(line.text[: most + 1])
        whole = Strip(self._styled(hunk, line, text))
        if pan is not None:
            if whole.cell_length > pan + room:
                return [Strip([*whole.crop(pan, pan + room - 1), Segment("…", muted)])]
            return [whole.crop(pan, pan + room)]
        if whole.cell_length <= room:
            return [whole]
        indent = min(len(text) - len(text.lstrip(" ")), room // 3)
        parts = [
            Strip([Segment(" " * indent if start else ""), *whole.crop(start, stop)])
            for start, stop in pairwise(_breaks(text, room, indent))
        ]
        if len(parts) > tallest:
            rest = f"… {len(line.text):,} characters in all: turn wrapping off to pan"
            parts[tallest - 1 :] = [Strip([Segment(rest, muted)])]
        return parts

    def _styled(self, hunk: Hunk, line: Line, text: str) -> list[Segment]:
        palette, sought = self.look.palette, self.look.sought
        spans = _syntax(hunk, line) if len(line.text) <= _LONGEST_STYLED else ((text, "plain"),)
        segments = [Segment(words, palette.roles[role]) for words, role in spans if words]
        if line.counterpart is not None and max(len(line.text), len(line.counterpart)) <= _LONGEST_STYLED:
            ranges = changed_words(shown(line.text), shown(line.counterpart))
            segments = _overlaid(segments, ranges, palette.changed_words[line.sign])
        if sought:
            segments = _overlaid(segments, (found.span() for found in sought.finditer(text)), palette.match)
        return segments


def shown(text: str) -> str:
    return printable(text).expandtabs(4)


def changed_words(text: str, other: str) -> list[tuple[int, int]]:
    """Return the ranges of `text` that `other` lacks, or none if the two have little in common."""
    words = WORDS.findall(text)
    matcher = SequenceMatcher(None, words, WORDS.findall(other))
    ranges: list[tuple[int, int]] = []
    at = kept = 0
    for tag, start, stop, _, _ in matcher.get_opcodes():
        part = "".join(words[start:stop])
        if tag == "equal":
            kept += len(part.strip())
        elif part and ranges and not text[ranges[-1][1] : at].strip():
            ranges[-1] = (ranges[-1][0], at + len(part))
        elif part:
            ranges.append((at, at + len(part)))
        at += len(part)
    return ranges if 5 * kept >= 2 * min(len(text.strip()), len(other.strip())) else []


def _overlaid(segments: list[Segment], ranges: Iterable[tuple[int, int]], style: Style) -> list[Segment]:
    """Add a style to ranges of characters, which are in order."""
    pending, result, at = [*ranges][::-1], [], 0
    for text, under, _ in segments:
        done = 0
        while pending and pending[-1][0] < at + len(text):
            start, stop = max(pending[-1][0] - at, done), pending[-1][1] - at
            result += [
                Segment(text[done:start], under),
                Segment(text[start:stop], (under or Style()) + style),
            ]
            done = stop
            if stop > len(text):
                break
            pending.pop()
        result.append(Segment(text[done:], under))
        at += len(text)
    return [segment for segment in result if segment.text]


def _breaks(text: str, room: int, indent: int) -> Iterator[int]:
    """Yield the cell at which each row starts, and then the last's end. Words stay whole if they can."""
    at = 0
    yield at
    while text:
        part = chop_cells(text[: 2 * room], room - indent if at else room)[0]
        if len(part) < len(text):
            ends = (part.rfind(" "), max(map(part.rfind, "(,./")))
            part = next((part[: end + 1] for end in ends if end > len(part) * 2 // 3), part)
        at, text = at + cell_len(part), text[len(part) :]
        yield at


def _ending(spans: Spans, width: int) -> Spans:
    """Cut a long heading in its path's folders, since the name is at the end."""
    *lead, (path, role) = spans
    over = width_of(spans) - width
    return (*lead, ("…" + path[over + 1 :], role)) if 0 < over < len(path) - 1 else spans


def _syntax(hunk: Hunk, line: Line) -> Spans:
    if line.index not in hunk.syntax:
        start = line.index - line.index % _RUN
        # The other side's lines are left out, or a replaced line could open a string twice.
        other = "+" if line.sign == "-" else "-"
        run = [one for one in hunk.lines[start : start + _RUN] if one.sign != other]
        source = "\n".join(shown(one.text) if len(one.text) <= _LONGEST_STYLED else "" for one in run)
        opening = _opening(source, hunk.language) if (run[0].new or run[0].old) != 1 else ""
        coloured = [*highlighted(opening + source, hunk.language)][bool(opening) :]
        for one, spans in zip(run, coloured, strict=True):
            if (one.sign == "-") == (line.sign == "-"):
                hunk.syntax[one.index] = spans
    return hunk.syntax[line.index]


def _opening(source: str, language: str) -> str:
    """Guess the line that opened a string or a comment in which the source begins."""
    if language in _TRIPLE_QUOTED:
        before, quotes, after = source.partition('"""')
        lead = before.rpartition("\n")[2].strip()
        opens = lead.rstrip("rfb").endswith(("=", "(", ",")) or before.rstrip().endswith((":", "("))
        if quotes and not opens and after.partition("\n")[0].strip() in ("", ")", ",", "),"):
            return '"""\n'
    elif language in _BLOCK_COMMENTED:
        before, end, _ = source.partition("*/")
        if end and "/*" not in before and not before.endswith("*"):
            return "/*\n"
    return ""

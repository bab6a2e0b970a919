"""What changed between two texts: in two columns, or in one where there is no room."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import partial
from itertools import groupby, starmap, zip_longest
from typing import NamedTuple

from textual.strip import Strip

from waypost.util.diffs import aligned
from waypost.util.text import counted, printable
from waypost_tui.drawing.palette import Palette, wrapped
from waypost_tui.drawing.parts import Part, short_lines
from waypost_tui.drawing.spans import Paragraph, Role, Spans

_TWO_COLUMNS_FROM = 95
_CONTEXT = 3
_ROWS_A_PART, _LETTERS_A_PART = 60, 8_000
_LONGEST_COMPARED = 2_000
_WORDS = re.compile(r"\w+|\s+|.")


class _Row(NamedTuple):
    """A side is None where it has no line. With neither, the row stands for lines that are `skipped`."""

    old: str | None = None
    new: str | None = None
    skipped: int = 0


def changes(before: str, after: str) -> tuple[Part, ...]:
    """Slow on long texts, so not for the UI thread."""
    groups: list[list[_Row]] = []
    letters = 0
    for row in _rows(_lines(before), _lines(after)) if before != after else ():
        if not groups or len(groups[-1]) >= _ROWS_A_PART or letters > _LETTERS_A_PART:
            groups.append([])
            letters = 0
        groups[-1].append(row)
        letters += len(row.old or "") + len(row.new or "")
    return tuple(Part(len(rows), partial(_draw, rows)) for rows in groups)


def captions(old: str, new: str) -> Part:
    def draw(palette: Palette, width: int) -> list[Strip]:
        left, right = (
            (Paragraph(((old, "strong"),), (("- ", "error"),))),
            Paragraph(((new, "strong"),), (("+ ", "success"),)),
        )
        if width >= _TWO_COLUMNS_FROM:
            return [*_beside(palette, left, right, width), Strip([])]
        return [*wrapped(palette, left, width), *wrapped(palette, right, width), Strip([])]

    return Part(2, draw)


def _lines(text: str) -> list[str]:
    return [*short_lines(printable(text).removesuffix("\n").expandtabs(4))] if text else []


def _rows(old: list[str], new: list[str]) -> Iterator[_Row]:
    for same, run in groupby(aligned(old, new), lambda pair: pair[0] == pair[1]):
        pairs = list(run)
        if same and len(pairs) > 3 * _CONTEXT:
            yield from starmap(_Row, pairs[:_CONTEXT])
            yield _Row(skipped=len(pairs) - 2 * _CONTEXT)
            pairs = pairs[-_CONTEXT:]
        yield from starmap(_Row, pairs)


def _draw(rows: Sequence[_Row], palette: Palette, width: int) -> list[Strip]:
    lines: list[Strip] = []
    # In one column, a run of removed lines comes before the lines that replace it.
    added: list[Strip] = []
    for row in rows:
        if row.old == row.new:
            lines, added = lines + added, []
        if row.skipped:
            lines.append(palette.line(((f"  … {counted(row.skipped, 'line')} unchanged", "muted"),)))
            continue
        old, new = _side(row.old, row.new, "- ", "error"), _side(row.new, row.old, "+ ", "success")
        if width >= _TWO_COLUMNS_FROM:
            lines += _beside(palette, old, new, width)
        else:
            lines += wrapped(palette, old, width) if old else ()
            added += wrapped(palette, new, width) if new and row.old != row.new else ()
    return lines + added


def _beside(palette: Palette, left: Paragraph | None, right: Paragraph | None, width: int) -> Iterator[Strip]:
    half, rule = (width - 3) // 2, palette.line(((" │ ", "muted"),))
    columns = (wrapped(palette, side, half) if side else () for side in (left, right))
    for old, new in zip_longest(*columns, fillvalue=Strip([])):
        yield Strip.join((old.adjust_cell_length(half), rule, new))


def _side(line: str | None, other: str | None, sign: str, role: Role) -> Paragraph | None:
    if line is None:
        return None
    if line == other:
        return Paragraph(((line, "muted"),), (("  ", "plain"),))
    return Paragraph(_differing_words(line, other or "", role), ((sign, role),), repeat_lead=True)


def _differing_words(line: str, other: str, role: Role) -> Spans:
    if max(len(line), len(other)) > _LONGEST_COMPARED:
        return ((line, role),)
    words = _WORDS.findall(line)
    matcher = SequenceMatcher(None, words, _WORDS.findall(other))
    if matcher.ratio() < 0.6:
        return ((line, role),)
    return tuple(
        ("".join(words[start:stop]), "plain" if tag == "equal" else role)
        for tag, start, stop, _, _ in matcher.get_opcodes()
    )

"""Screens of the app as one animated SVG with no script. Where nothing moves, it shows its first frame."""

import re
from html import escape
from itertools import accumulate
from typing import NamedTuple

from rich.cells import cell_len

_FONT, _CELL, _ROW = 15, 9.03, 18
_MARGIN, _CAPTION = 10, 40
# Words are placed at their columns, and each symbol at its own, since a fallback font has other widths.
_RUNS = re.compile(r"─+|[!-~]+(?: [!-~]+)*|\S")
_STYLE = f"""
text{{font-family:Menlo,"DejaVu Sans Mono",Consolas,monospace;font-size:{_FONT}px;white-space:pre}}
.caption{{font-family:Helvetica,Arial,"DejaVu Sans",sans-serif;font-size:17px;fill:#f0f0f0}}
.key{{font-size:17px;font-weight:bold;fill:#ffd580;text-anchor:end}}
@media (prefers-reduced-motion:reduce){{#film{{animation:none!important}}}}
"""


class Frame(NamedTuple):
    strips: list
    caption: str
    keys: str
    seconds: float


def svg(frames, title):
    """The frames lie one below another, and the animation moves each in turn into view."""
    columns, rows = frames[0].strips[0].cell_length, len(frames[0].strips)
    width, height = round(columns * _CELL) + 2 * _MARGIN, rows * _ROW + 2 * _MARGIN + _CAPTION
    ground = list(frames[0].strips[rows // 2])[-1].style.bgcolor.get_truecolor().hex
    classes, drawn, scenes = {}, {}, []
    for place, frame in enumerate(frames):
        # A row that is in several frames is drawn once.
        numbers = (drawn.setdefault(_row(strip, ground, classes), len(drawn)) for strip in frame.strips)
        uses = "".join(f'<use href="#r{one}" y="{row * _ROW}"/>' for row, one in enumerate(numbers))
        pressed = escape(frame.keys and f"key: {frame.keys}")
        baseline = height - _MARGIN - 14
        scenes.append(
            f'<g transform="translate({_MARGIN} {place * height + _MARGIN})">{uses}'
            f'<text class="caption" x="8" y="{baseline}">{escape(frame.caption)}</text>'
            f'<text class="key" x="{width - 2 * _MARGIN - 8}" y="{baseline}">{pressed}</text></g>'
        )
    *starts, total = accumulate((one.seconds for one in frames), initial=0)
    moves = (
        f"{100 * at / total:.2f}%{{transform:translateY({-n * height}px)}}" for n, at in enumerate(starts)
    )
    last = f"to{{transform:translateY({-(len(frames) - 1) * height}px)}}"
    screen = height - _CAPTION - 3
    return "\n".join(
        (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" '
            f'height="{height}" role="img"><title>{escape(title)}</title><style>{_STYLE}',
            *(f".s{number}{{{rules}}}" for rules, number in classes.items()),
            f"#film{{animation:play {total:.1f}s step-end infinite}}",
            f"@keyframes play{{{''.join(moves)}{last}}}</style><defs>",
            *(f'<g id="r{number}">{row}</g>' for row, number in drawn.items()),
            f'</defs><rect width="{width}" height="{height}" rx="8" fill="#333a45"/>',
            f'<rect x="3" y="3" width="{width - 6}" height="{screen}" rx="6" fill="{ground}"/>',
            f'<svg width="{width}" height="{height}"><g id="film">',
            *scenes,
            "</g></svg></svg>\n",
        )
    )


def _row(strip, ground, classes):
    fills, texts, column = [], [], 0
    for text, style, _ in strip.simplify():
        ink, paper = (one.get_truecolor().hex if one else ground for one in (style.color, style.bgcolor))
        ink, paper = (paper, ink) if style.reverse else (ink, paper)
        if fills and fills[-1][0] == paper:
            fills[-1][2] += cell_len(text)
        else:
            fills.append([paper, column, cell_len(text)])
        rules = f"fill:{ink}" + ";font-weight:bold" * bool(style.bold) + ";opacity:.6" * bool(style.dim)
        for run in _RUNS.finditer(text):
            x, cells = (column + cell_len(text[: run.start()])) * _CELL, cell_len(run[0])
            fitted = f' textLength="{cells * _CELL:.0f}" lengthAdjust="spacingAndGlyphs"' * (cells > 2)
            name = classes.setdefault(rules, len(classes))
            texts.append(f'<text class="s{name}" x="{x:.1f}" y="14"{fitted}>{escape(run[0], False)}</text>')
        column += cell_len(text)
    boxes = (
        f'<rect x="{start * _CELL:.1f}" width="{cells * _CELL + 0.5:.1f}" height="{_ROW + 0.5}" '
        f'fill="{paper}"/>'
        for paper, start, cells in fills
        if paper != ground
    )
    return "".join((*boxes, *texts))

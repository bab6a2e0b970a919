"""Colour for text that also holds stored text.

Styles are marked with lone surrogates, which no stored text can contain. So `finish` can make the whole
text harmless in one pass, and only then turn the marks into escape codes.
"""

from waypost.render.spans import Span
from waypost.util.text import printable

_END, _STRONG, _FAINT, _ACCENT, _GOOD, _WARNING, _BAD = (chr(0xD800 + place) for place in range(7))
_CODES = {_END: 0, _STRONG: 1, _FAINT: 2, _ACCENT: 36, _GOOD: 32, _WARNING: 33, _BAD: 31}
_ESCAPES = str.maketrans({mark: f"\x1b[{code}m" for mark, code in _CODES.items()})
_COLUMN = chr(0xD807)
# Parts two columns of a list. It prints as two spaces, unless `columns.aligned` widens it first.
GAP = _COLUMN + "  "
_ROLES = {
    "strong": _STRONG,
    "muted": _FAINT,
    "accent": _ACCENT,
    "success": _GOOD,
    "warning": _WARNING,
    "error": _BAD,
}


def finish(text: str, *, colour: bool = False) -> str:
    """Makes the text safe to print, with its styles as escape codes or without them."""
    if text.isascii():  # it has no marks
        return printable(text)
    text = text.replace(_COLUMN, "")
    if colour:
        return printable(text).translate(_ESCAPES)
    for mark in _CODES:
        text = text.replace(mark, "")
    return printable(text)


def painted(*spans: Span) -> str:
    return "".join(_ROLES[role] + text + _END if text and role in _ROLES else text for text, role in spans)


def strong(text: str) -> str:
    return text and _STRONG + text + _END


def faint(text: str) -> str:
    return text and _FAINT + text + _END


def accent(text: str) -> str:
    return text and _ACCENT + text + _END


def good(text: str) -> str:
    return text and _GOOD + text + _END


def warning(text: str) -> str:
    return text and _WARNING + text + _END


def bad(text: str) -> str:
    return text and _BAD + text + _END

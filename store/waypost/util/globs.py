"""Path patterns, from the repository's top. As in git, `*` crosses folders and a folder covers its files."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

_WILD = "*?["


def matches(pattern: str, path: str) -> bool:
    """Whether the pattern covers the path."""
    pattern, path = _bare(pattern), _bare(path)
    if not pattern or f"{path}/".startswith(f"{pattern}/"):
        return True
    if _head(pattern) == pattern:
        return False
    pattern = pattern.replace("**/", "*")
    return fnmatchcase(path, pattern) or fnmatchcase(path, pattern + "/*")


def overlap(some: Iterable[str], others: Iterable[str]) -> bool:
    """Whether one file could match a pattern on each side."""
    theirs = [_bare(other) for other in others]
    return any(_overlap(_bare(one), other) for one in some for other in theirs)


def _overlap(one: str, other: str) -> bool:
    heads = _head(one), _head(other)
    if not _agree(*heads):
        return False
    if heads[0] == one or heads[1] == other:
        literal, pattern = (one, other) if heads[0] == one else (other, one)
        # A name with no extension may be a folder, which can hold whatever the pattern ends in.
        may_hold = "." not in literal.rpartition("/")[2] and _head(pattern) != pattern
        return (
            matches(pattern, literal)
            or matches(literal, pattern)
            or (may_hold and literal.startswith(_head(pattern)))
        )
    return _agree(_head(one[::-1], "*?]"), _head(other[::-1], "*?]"))


def _agree(one: str, other: str) -> bool:
    return one.startswith(other) or other.startswith(one)


def _head(pattern: str, wild: str = _WILD) -> str:
    """What comes before the first wildcard."""
    return pattern[
        : min((place for mark in wild if (place := pattern.find(mark)) >= 0), default=len(pattern))
    ]


def _bare(path: str) -> str:
    path = path.removeprefix("./").strip("/")
    return "" if path == "." else path

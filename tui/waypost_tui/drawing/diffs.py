"""Diffs, a line at a time."""

from typing import NamedTuple

from waypost.render.spans import DIFF_ROLES
from waypost.results import Diff
from waypost_tui.drawing.spans import Span

_FILE_STARTS = "diff --git "
_REPEATS_THE_NAME = ("index ", "--- ", "+++ ")


class DiffLines(NamedTuple):
    """`lines` are still raw: only those that come into view are made printable."""

    remarks: tuple[str, ...] = ()
    lines: tuple[Span, ...] = ()
    file_starts: tuple[int, ...] = ()


def diff_lines(diff: Diff) -> DiffLines:
    lines: list[Span] = []
    starts: list[int] = []
    in_heading = False
    for line in diff.text.split("\n")[:-1]:
        in_heading = in_heading and not line.startswith("@@")
        if line.startswith(_FILE_STARTS):
            in_heading = True
            if lines:
                lines.append(("", "plain"))
            starts.append(len(lines))
            lines.append((_file_name(line.removeprefix(_FILE_STARTS)), "heading"))
        elif not in_heading:
            lines.append((line.removesuffix("\r"), DIFF_ROLES.get(line[:1], "plain")))
        elif not line.startswith(_REPEATS_THE_NAME):
            lines.append((line, "muted"))
    return DiffLines(diff.remarks, tuple(lines), tuple(starts))


def _file_name(both: str) -> str:
    """`a/x b/x` is x. A rename is left as git wrote it."""
    name = both[2 : len(both) // 2]
    return name if both == f"a/{name} b/{name}" else both

"""Shares a column's height among its panes."""

from collections.abc import Sequence

FOLDED = 1  # the height of a pane that shows only its title
_BORDER = 2
_TIP_ROWS = 3
_FOCUSED_ROWS = 5
_FOCUS_WEIGHT = 2.5


def shared_heights(height: int, rows: Sequence[int], kept: Sequence[int], focused: int) -> list[int]:
    """Return each pane's height, given how many rows it has and how many of them it `kept` before others.

    Room goes to rows before it goes to tips, and a pane that gets none is folded to its title.
    """
    given = [0] * len(rows)
    panes = range(len(rows))

    def heights() -> list[int]:
        return [lines + _BORDER if lines else FOLDED for lines in given]

    def grow(pane: int, wanted: int) -> None:
        room = height - sum(heights()) + heights()[pane] - _BORDER
        given[pane] = max(given[pane], min(wanted, room))

    grow(focused, min(rows[focused], _FOCUSED_ROWS) or _TIP_ROWS)
    for pane in panes:
        grow(pane, min(rows[pane], kept[pane]))
    for pane in panes:
        grow(pane, min(rows[pane], 1))
    while sum(heights()) < height and (hungry := [pane for pane in panes if 0 < given[pane] < rows[pane]]):
        given[min(hungry, key=lambda pane: given[pane] / (_FOCUS_WEIGHT if pane == focused else 1))] += 1
    for pane in panes:
        if given[pane] or height - sum(heights()) >= _TIP_ROWS + _BORDER - FOLDED:
            grow(pane, _TIP_ROWS)
    grow(0 if given[0] else focused, height)
    return heights()

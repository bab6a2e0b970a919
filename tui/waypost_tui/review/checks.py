"""Runs one of the work's checks again, from the review."""

from typing import ClassVar

from textual.binding import BindingType

from waypost_tui import keys
from waypost_tui.dialogs.rerun import open_rerun
from waypost_tui.panes.bars import KeyHint
from waypost_tui.review.screen import ReviewScreen

_RERUN = keys.bind(*keys.RERUN[:2], "rerun", "rerun", keys.RERUN[2])


class Checks(ReviewScreen):
    BINDINGS: ClassVar[list[BindingType]] = [_RERUN]
    HELP_TITLE = "Review"

    def hints(self) -> list[KeyHint]:
        hints = super().hints()
        is_needed = any(not run.passed or run.freshness != "current" for run in self.checks)
        return [self.hint(_RERUN), *hints] if is_needed and not self.at_diff else hints

    async def action_rerun(self) -> None:
        await open_rerun(self.ctx, self.task_id, self.read_summary)

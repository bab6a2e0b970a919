"""Merges approved work from its review."""

from typing import ClassVar

from textual.binding import BindingType

from waypost.records import Task
from waypost_tui import keys
from waypost_tui.keys import bind
from waypost_tui.panes.bars import KeyHint
from waypost_tui.review.screen import ReviewScreen

_MERGE = bind(*keys.MERGE[:2], "merge", "merge", "Merge the work, once it is approved")


class Merging(ReviewScreen):
    BINDINGS: ClassVar[list[BindingType]] = [_MERGE]
    HELP_TITLE = "Review"

    def hints(self) -> list[KeyHint]:
        is_closed = isinstance(self.work, Task) and self.work.status == "closed"
        return [*[self.hint(_MERGE)] * is_closed, *super().hints()]

    async def action_merge(self) -> None:
        await self._rule("merge", self.action_cancel)

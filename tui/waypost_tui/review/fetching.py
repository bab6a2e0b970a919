"""Fetches the commits of work that was done on another machine, when the person asks."""

from typing import ClassVar

from textual.binding import BindingType

from waypost.operations import fetching
from waypost_tui.keys import FOLLOW, bind
from waypost_tui.panes.bars import KeyHint
from waypost_tui.review.screen import ReviewScreen

_FETCH = bind(FOLLOW.id or "", FOLLOW.key, "fetch", "fetch", "Fetch the work's commits, if they are not here")


class Fetching(ReviewScreen):
    BINDINGS: ClassVar[list[BindingType]] = [_FETCH]
    HELP_TITLE = "Review"
    _is_fetching = False

    def hints(self) -> list[KeyHint]:
        said = (one.remarks for one in (self._changed, self.diff.listing) if one)
        return [*[self.hint(_FETCH)] * any(map(fetching.is_fetchable, said)), *super().hints()]

    def on_diff_pane_shown(self) -> None:
        self.show_hints()

    def action_fetch(self) -> None:
        self.ctx.say("Fetching…")
        if not self._is_fetching:
            self._is_fetching = True
            self.run_worker(self._fetch())

    async def _fetch(self) -> None:
        try:
            with self.ctx.reporting_errors():
                said = await self.ctx.store.detached(
                    lambda session: session.run(fetching.fetch, self.task_id)
                )
                self.ctx.say(said)
                self._changed = None
                await self.show_diff(self.choice)
                await self.read_summary()
        finally:
            self._is_fetching = False

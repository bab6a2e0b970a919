"""Keeps up what the store learns slowly: stale records, unmerged work, and knowledge that needs tending."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from waypost.errors import WaypostError
from waypost.operations import lists, queries, supervision, tending
from waypost.session import Operation, Session
from waypost_tui.live.threads import StoreThreads

# How often git is asked whether new commits have made any record stale.
COMMITS_SECONDS = 30.0
_LOOKS_AT_TRUNK = 10  # in that time, so that merged work soon leaves the Inbox


class Upkeep:
    """Works while the person is in the project. What it finds is a write, which the watcher sees."""

    def __init__(
        self, store: StoreThreads, is_attended: Callable[[], bool], shows_findings: Callable[[], bool]
    ) -> None:
        self._store, self._is_attended, self._shows_findings = store, is_attended, shows_findings
        self.has_surveyed = False  # until it has, an empty list of findings means nothing
        self.is_survey_put_off = False

    async def run(self, redraw: Callable[[], Awaitable[None]]) -> None:
        """`redraw` is for a change in how far the survey is, which is no write."""
        while True:
            while not self._is_attended():
                await asyncio.sleep(COMMITS_SECONDS / _LOOKS_AT_TRUNK)
            await self._do(queries.refresh_staleness)
            await self._do(queries.refresh_unmerged)
            is_surveyed = False
            for look in range(_LOOKS_AT_TRUNK):
                if not is_surveyed and (self._shows_findings() or (not look and await self._knows_little())):
                    await self._do(lambda call: tending.survey(call, thorough=False))
                    is_surveyed = True
                    was_awaited = not self.has_surveyed and (self.is_survey_put_off or self._shows_findings())
                    self.has_surveyed, self.is_survey_put_off = True, False
                    if was_awaited:
                        await redraw()
                elif not (self.has_surveyed or self.is_survey_put_off):
                    self.is_survey_put_off = True
                    await redraw()
                await asyncio.sleep(COMMITS_SECONDS / _LOOKS_AT_TRUNK)
                if not self._is_attended():
                    break
                await self._do(supervision.follow_trunk)

    async def _knows_little(self) -> bool:
        """A survey reads all knowledge, so a great deal of it is surveyed only while the findings show."""

        def is_little(session: Session) -> bool:
            return not any(session.run(lists.count, name).has_more for name in ("decisions", "knowledge"))

        with suppress(WaypostError):
            return await self._store.keep_up(is_little)
        return False

    async def _do(self, operation: Operation[[], object]) -> None:
        with suppress(WaypostError):  # a failure is the reads' to report
            await self._store.keep_up(lambda session: session.run(operation))

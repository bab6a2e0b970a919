"""Syncs with other clones, on a key or on a timer."""

from collections.abc import Awaitable, Callable
from datetime import timedelta

from waypost.errors import WaypostError
from waypost_tui.context import AppContext


class Syncer:
    def __init__(self, ctx: AppContext) -> None:
        self._ctx, self._live = ctx, ctx.live

    def start(self) -> None:
        if self._live.is_syncing:
            self._ctx.say("A sync is already running.")
        else:
            self._launch(self._begin, asked=True)

    def start_if_due(self) -> None:
        synced_at, _, minutes = self._live.sync
        if self._live.is_syncing or not minutes or synced_at is None:
            return
        last = max(synced_at, self._live.sync_tried_at or synced_at)
        if self._ctx.now() - last >= timedelta(minutes=minutes):
            self._launch(self._begin, asked=False)

    def _launch(self, work: Callable[[bool], Awaitable[None]], *, asked: bool) -> None:
        async def run() -> None:
            try:
                await work(asked)
            except WaypostError as error:
                # Offline, an automatic sync fails again and again. The header keeps saying so.
                if asked or not self._live.sync_failed:
                    self._ctx.say(f"Not synced. {error.message}", "error")
                self._live.sync_failed = True
            self._live.is_syncing, self._live.sync_tried_at = False, self._ctx.now()
            self._live.repaint()

        self._live.is_syncing = True
        self._live.repaint()
        self._ctx.app.run_worker(run(), group="live")

    async def _begin(self, asked: bool) -> None:
        from waypost.operations import sync
        from waypost.render import reports
        from waypost_tui.dialogs.prompts import Confirm

        place = await self._ctx.store.detached(lambda session: session.run(sync.destination))
        if not asked and (place.is_new or not place.remote):
            return  # only the person agrees to a first push
        if not place.is_new:
            await self._sync(asked)
            return

        def answered(agreed: bool | None) -> None:
            if agreed:
                self._launch(self._sync, asked=True)

        question = Confirm("First push", f"Push to {place.remote}?", reports.consent(place), "push")
        await self._ctx.app.push_screen(question, answered)

    async def _sync(self, asked: bool) -> None:
        from waypost.operations import sync
        from waypost.render import reports

        done, warnings = await self._ctx.store.detached(lambda session: session.ask(sync.sync))
        self._live.sync_failed = False
        await self._live.catch_up()
        if asked or done.received or warnings:
            report = " ".join((*reports.synced(done, lambda _: None).splitlines(), *warnings))
            self._ctx.say(report, "warning" if warnings or done.conflicts else "information")

"""Syncing from the workstation: on a key, or by itself."""

from collections.abc import Awaitable, Callable
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, NamedTuple

from waypost.errors import SyncFailed, WaypostError
from waypost.operations import settings, sync
from waypost.session import Call, reading
from waypost.util.times import age

if TYPE_CHECKING:
    from waypost_tui.desk import Desk


class Standing(NamedTuple):
    synced_at: datetime | None = None
    unsent: int = 0
    every_minutes: int = 0


@reading
def read_standing(call: Call) -> Standing:
    """From the store alone: this runs on every refresh."""
    status = sync.status(call)
    return Standing(status.synced_at, status.unsent, settings.get(call, "auto_sync_minutes"))


class Syncer:
    def __init__(self, desk: "Desk") -> None:
        self._desk = desk
        self.is_running = False
        self.has_failed = False
        self._tried_at: datetime | None = None

    def wordings(self) -> tuple[str, ...]:
        """For the header, longest first. There are none for a project that never synced."""
        synced_at, unsent, _ = self._desk.live.sync
        if self.is_running:
            return ("syncing…",)
        if synced_at is None:
            return ()
        ago = age(synced_at, self._desk.now())
        word = "sync failed" if self.has_failed else f"synced {ago}"
        long = f"{word}, last {ago}" if self.has_failed else word
        return (f"{long}, {unsent:,} unsent", f"{word} ↑{unsent}") if unsent else (long, word)

    def start(self) -> None:
        if self.is_running:
            self._desk.say("A sync is already running.")
        else:
            self._launch(self._ask_or_sync, asked=True)

    def start_if_due(self) -> None:
        synced_at, _, minutes = self._desk.live.sync
        if self.is_running or not minutes or synced_at is None:
            return
        if self._desk.now() - max(synced_at, self._tried_at or synced_at) >= timedelta(minutes=minutes):
            self._launch(self._sync_if_agreed, asked=False)

    def _launch(self, work: Callable[[], Awaitable[None]], *, asked: bool) -> None:
        async def run() -> None:
            try:
                await work()
            except WaypostError as error:
                # Offline, an automatic sync fails again and again. The header keeps saying so.
                if asked or not self.has_failed:
                    advice = _PASSWORD if isinstance(error, SyncFailed) else ""
                    self._desk.say(f"Not synced. {error.message}{advice}", "error")
                self.has_failed = True
            self.is_running, self._tried_at = False, self._desk.now()
            self._desk.live.repaint()

        self.is_running = True
        self._desk.live.repaint()
        self._desk.app.run_worker(run(), group="live")

    async def _ask_or_sync(self) -> None:
        from waypost.render import syncs
        from waypost_tui.dialogs.confirm import Confirm

        place = await self._desk.link.detached(lambda session: session.run(sync.destination))
        if not place.is_new:
            await self._sync(place.remote, asked=True)
            return

        def answered(agreed: bool | None) -> None:
            if agreed:
                self._launch(lambda: self._sync(place.remote, asked=True), asked=True)

        question = Confirm("First push", f"Push to {place.remote}?", syncs.consent(place), "push")
        await self._desk.app.push_screen(question, answered)

    async def _sync_if_agreed(self) -> None:
        place = await self._desk.link.detached(lambda session: session.run(sync.destination))
        if place.remote and not place.is_new:
            await self._sync(place.remote, asked=False)

    async def _sync(self, remote: str | None, *, asked: bool) -> None:
        from waypost.render import syncs

        done, warnings = await self._desk.link.detached(lambda session: session.ask(sync.sync, remote))
        self.has_failed = False
        await self._desk.live.catch_up()
        if asked or done.received or warnings:
            report = " ".join((*syncs.synced(done).splitlines(), *warnings))
            self._desk.say(report, "warning" if warnings or done.conflicts else "information")


_PASSWORD = " If git needs a password, run `waypost sync` in a shell."

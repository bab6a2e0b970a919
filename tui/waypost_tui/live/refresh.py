"""Keeps the screen in step with the store and the clock."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from functools import partial
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from textual.app import App
from textual.screen import Screen
from textual.worker import Worker

from waypost import results
from waypost.errors import WaypostError
from waypost.operations import attending, settings, supervision
from waypost.session import Session
from waypost.util.text import one_line
from waypost_tui.live.alerts import InboxAlerts, read_waiting
from waypost_tui.live.threads import StoreThreads
from waypost_tui.live.upkeep import Upkeep

if TYPE_CHECKING:
    from waypost.results.sync import HubState

TICK_SECONDS = 1.0
# Every tool call adds to a trail and may renew a lease. What can wait for it is read once in so many ticks.
_TICKS_A_ROUND = 5
_MARKED_FOR = timedelta(seconds=3)
# Leases lapse and deferrals end without any write, so the lists are read this often regardless.
_STALE_AFTER = timedelta(seconds=5)
# The same for a project that is open beside the one that the person is in.
_STALE_ASIDE_AFTER = timedelta(seconds=30)
_HUB_ASIDE_SECONDS = 5.0
_MOST_AGENTS = 500
# Under a flood of writes, most of the time is left for keys: a refresh is followed by a longer rest.
_REST_FACTOR = 4
_LEAST_REST_SECONDS = 0.1


class LiveScreen(Screen[None]):
    """A screen that is kept up to date while it is showing, under a dialog too."""

    SHOWS_ALL: ClassVar[bool] = False

    def shows(self, live: "Live") -> bool:
        """Whether it shows anything of that project."""
        return self.SHOWS_ALL or self.attends(live)

    def attends(self, live: "Live") -> bool:
        """Whether a key would act on that project."""
        return True

    def shows_findings(self) -> bool:
        """Whether it lists the knowledge that needs tending."""
        return False

    async def reload(self) -> None:
        """Read the store again, since it may have changed."""

    async def reload_trails(self) -> None:
        """Read again whatever shows a trail. Nothing else in the store has changed."""

    async def reload_aside(self, live: "Live") -> None:
        """Read again what it shows of a project that it does not attend to."""

    def tick(self) -> None:
        """Redraw the ages, since time has passed."""

    def redraw_header(self) -> None:
        """Redraw the header's counts and the age of the last sync."""

    def repaint(self) -> None:
        """Redraw everything, after the colours or the header's message changed."""


class Live:
    """Follows one project. Unless the person is in it, git is left alone and it is mostly read on a write."""

    def __init__(self, app: App[int], store: StoreThreads) -> None:
        self._on_tick: Callable[[], None] = lambda: None
        self._app = app
        self._store = store
        # The records that others have just written to, and when that was noticed.
        self.fresh: dict[str, datetime] = {}
        self.agents: tuple[results.SeenAgent, ...] = ()
        self.alerts = InboxAlerts(app)
        self.asked: frozenset[str] = frozenset()
        self.sync = SyncStatus()
        self.hub: HubState | None = None
        self.upkeep = Upkeep(store, self._is_attended, self._shows_findings)
        self.is_syncing = self.sync_failed = False
        self.sync_tried_at: datetime | None = None
        self.problem: str | None = None
        self._told: set[str] = set()  # the causes shown since the last sound read
        self._failure: str | None = None
        self._cursor: int | None = None
        self._version: int | None = None
        self._read_at = store.session.now()
        self._written = asyncio.Event()
        self._trails_read: int | None = None
        self._may_be_stuck = False
        self._turn = asyncio.Lock()
        self._workers: list[Worker[None]] = []
        self.refreshes = 0

    @property
    def agents_at_work(self) -> int:
        return sum(agent.state != "lapsed" for agent in self.agents)

    def start(self, on_tick: Callable[[], None]) -> None:
        self._on_tick = on_tick
        work = (self._follow, partial(self.upkeep.run, self.catch_up), self._follow_hub)
        self._workers = [self._app.run_worker(one, group="live") for one in work]

    def stop(self) -> None:
        for worker in self._workers:
            worker.cancel()

    def written(self) -> None:
        """Note that the store may have changed."""
        self._written.set()

    async def catch_up(self, screen: LiveScreen | None = None) -> None:
        async with self._turn:
            self.refreshes += 1
            self._failure, self._trails_read, self._may_be_stuck = None, self._last_written(), False
            self._read_at = self._store.session.now()
            try:
                await self._read_marks()
                if screen := screen or self._showing():
                    await (screen.reload() if screen.attends(self) else screen.reload_aside(self))
                # Last, so that the rows do not wait for what only the header shows.
                await self._read_header()
            except asyncio.CancelledError:  # as when the dialog that asked for it is closed
                self._version = None
                self._written.set()
                raise
            if self.problem and not self._failure:
                self.problem = None
                self._told.clear()
                self.repaint()
                self._version = None  # a list of all projects has left this one out
                self._written.set()

    async def mark_fresh(self) -> None:
        with self.reading():
            self._mark(await self._store.run(supervision.changed_since, self._cursor))

    async def tick(self) -> None:
        self._expire_marks(self._store.session.now())
        # A write that the watcher saw is about to be read anyway.
        if not self._written.is_set() and await self._is_behind():
            await self.catch_up()
        else:
            await self._follow_trails()
        if screen := self._showing():
            screen.tick()
        self._show_sync()
        self._on_tick()

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Leave the block at a failed read. The screen stays, under a message, until a read succeeds."""
        try:
            yield
        except WaypostError as error:
            # The header has room for only the start, and the fix comes last.
            if error.cause not in self._told and self._is_attended():
                self._told.add(error.cause)
                self._app.notify(one_line(error.message, 600), severity="error", timeout=15, markup=False)
            self.problem = self._failure = error.message
            self.repaint()

    def repaint(self) -> None:
        if screen := self._showing():
            screen.repaint()

    async def _follow(self) -> None:
        while True:
            try:
                await self._follow_writes()
            except Exception as error:
                if self._is_attended():
                    raise
                self.problem = repr(error)  # whatever is wrong with it, the others go on
                await asyncio.sleep(_STALE_ASIDE_AFTER.total_seconds())

    async def _follow_writes(self) -> None:
        next_tick, this_round = time.monotonic() + TICK_SECONDS, 0.0
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(next_tick - time.monotonic()):
                    await self._written.wait()
            started = time.monotonic()
            if self._written.is_set():
                self._written.clear()
                # Otherwise a hook added to a trail, as every tool call does. That waits for the next tick.
                if await (self._is_behind() if self._is_attended() else self._has_news()):
                    await self.catch_up()
                rest = max((time.monotonic() - started) * _REST_FACTOR, _LEAST_REST_SECONDS)
                await asyncio.sleep(min(rest, TICK_SECONDS) if self._showing() else TICK_SECONDS)
            if started >= next_tick:
                next_tick = (started // TICK_SECONDS + 1) * TICK_SECONDS  # all projects wake together
                before, this_round = this_round, started // (TICK_SECONDS * _TICKS_A_ROUND)
                ends_round = this_round != before
                await (self.tick() if self._is_attended() else self._tick_aside(ends_round=ends_round))
                if ends_round:
                    await self._follow_stuck()

    async def _tick_aside(self, *, ends_round: bool) -> None:
        self._expire_marks(now := self._store.session.now())
        if abs(now - self._read_at) >= _STALE_ASIDE_AFTER:
            await self.catch_up()
        elif ends_round and not self.problem:
            await self._follow_trails()

    async def _follow_trails(self) -> None:
        if self._last_written() == self._trails_read:
            return
        async with self._turn:
            self._trails_read, self._may_be_stuck = self._last_written(), True
            self.refreshes += 1
            if screen := self._showing():
                await (screen.reload_trails() if screen.attends(self) else screen.reload_aside(self))

    async def _follow_stuck(self) -> None:
        """Notice an agent that has entered the Inbox or left it, with no commit to the store."""
        if self.problem or not (self._may_be_stuck or self.alerts.waiting.has_prompts):
            return
        has_changed = False
        with self.reading():
            stuck, self._may_be_stuck = await self._store.read(
                lambda session: (session.run(supervision.stuck_agents), session.run(supervision.has_prompts))
            )
            has_changed = {(one.agent, one.since) for one in stuck} != self.alerts.stuck
        if has_changed:
            await self.catch_up()

    def _expire_marks(self, now: datetime) -> None:
        self.fresh = {record: at for record, at in self.fresh.items() if abs(now - at) < _MARKED_FOR}

    async def _follow_hub(self) -> None:
        """Keep a team's relay running, and the header true to it. The relay's state is no write."""
        while True:
            before = self.hub
            with suppress(WaypostError):  # a failure is the reads' to report
                self.hub = await self._store.run(attending.attend)
            if self.hub != before:
                self._redraw_header()
                # The header has no room for the cause and the fix, so they are said once.
                if self.hub and self.hub.problem and not (before and before.problem) and self._is_attended():
                    self._app.notify(one_line(self.hub.problem, 600), severity="warning", markup=False)
            await asyncio.sleep(TICK_SECONDS if self.hub and self._showing() else _HUB_ASIDE_SECONDS)

    async def _read_marks(self) -> None:
        """Read what rows and details are marked with, in one trip to the reader's thread."""

        def read(
            session: Session,
        ) -> tuple[int, results.Touched, frozenset[str], tuple[results.SeenAgent, ...]]:
            return (
                session.data_version(),
                session.run(supervision.changed_since, self._cursor),
                session.run(supervision.waiting_for_answers),
                session.run(supervision.everyone, _MOST_AGENTS),
            )

        before = self.agents_at_work
        version = None  # after a failed read, the next tick tries again
        with self.reading():
            version, touched, self.asked, self.agents = await self._store.read(read)
            self._mark(touched)
            if self.agents_at_work != before:
                self._redraw_header()
        self._version = version

    def _mark(self, touched: results.Touched) -> None:
        self._cursor = touched.cursor
        self.fresh |= dict.fromkeys(touched.records, self._store.session.now())

    async def _read_header(self) -> None:
        with self.reading():
            waiting, self.sync = await self._store.read(
                lambda session: (read_waiting(session), read_sync_status(session))
            )
            if waiting != self.alerts.waiting:
                self._redraw_header()
            self.alerts.update(waiting)
            self._show_sync()

    def _redraw_header(self) -> None:
        if screen := self._on_top():  # it counts what waits in other projects too
            screen.redraw_header()

    def _show_sync(self) -> None:
        if self.sync.synced_at:
            self._redraw_header()

    async def _is_behind(self) -> bool:
        """Whether anything was committed since the last read, or that read is old or failed."""
        limit = _STALE_AFTER if self._is_attended() else _STALE_ASIDE_AFTER
        is_stale = abs(self._store.session.now() - self._read_at) >= limit
        return is_stale or bool(self.problem) or await self._data_version() != self._version

    async def _has_news(self) -> bool:
        """Whether a project that the person is not in has new events. Its leases and trails can wait."""
        if self.problem or self._version is None:
            return True
        with self.reading():
            return (await self._store.run(supervision.changed_since, None)).cursor != self._cursor
        return True

    def _last_written(self) -> int | None:
        """When anything was last written. The watcher misses what comes before it has started."""
        try:
            return self._store.session.changed_file.stat().st_mtime_ns
        except OSError:
            return None

    async def _data_version(self) -> int | None:
        with self.reading():
            return await self._store.read(Session.data_version)
        return None

    def _is_attended(self) -> bool:
        return (screen := self._on_top()) is not None and screen.attends(self)

    def _shows_findings(self) -> bool:
        return (screen := self._showing()) is not None and screen.shows_findings()

    def _showing(self) -> LiveScreen | None:
        return screen if (screen := self._on_top()) and screen.shows(self) else None

    def _on_top(self) -> LiveScreen | None:
        stack = reversed(self._app.screen_stack) if self._app.is_running else ()
        return next((screen for screen in stack if isinstance(screen, LiveScreen)), None)


class SyncStatus(NamedTuple):
    synced_at: datetime | None = None
    unsent: int = 0
    every_minutes: int = 0


def read_sync_status(session: Session) -> SyncStatus:
    """Read how the sync stands without asking git, since this runs on every refresh."""
    status = session.run(supervision.sync_status)
    return SyncStatus(status.synced_at, status.unsent, session.run(settings.get, "auto_sync_minutes"))

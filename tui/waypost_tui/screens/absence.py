"""Notices that the person has been away, and shows what they missed without taking a key from them."""

from contextlib import suppress
from datetime import datetime, timedelta

from textual.app import App

from waypost.errors import WaypostError
from waypost.session import Session
from waypost_tui.context import AppContext
from waypost_tui.screens.base import TabScreen

_NOTED_EVERY = timedelta(minutes=1)
# A key that comes sooner than this after the digest opened by itself was meant for the screen beneath.
_REACTION = timedelta(seconds=0.5)


class Absence:
    def __init__(self, app: App[int]) -> None:
        self._app = app
        self._ctx: AppContext | None = None
        self._since: datetime | None = None
        self._noted_at: datetime | None = None
        self._opened_at: datetime | None = None
        self._has_typed = False
        self._summary = ""

    def arrive(self, ctx: AppContext) -> None:
        """Call it after the first paint."""
        self._ctx, self._since, self._noted_at = ctx, None, ctx.now()
        self._app.run_worker(self._greet(ctx), group="absence")

    async def before_input(self) -> None:
        """Call it before each key or click is dealt with."""
        self._has_typed = True
        if (ctx := self._ctx) is None:
            return
        now, opened_at, self._opened_at = ctx.now(), self._opened_at, None
        if opened_at and now - opened_at < _REACTION:
            await self._app.run_action("close_page")
            self._mention(ctx)
        if self._noted_at and abs(now - self._noted_at) >= _NOTED_EVERY:
            self._noted_at = now
            self._app.run_worker(self._note(ctx), group="absence")

    async def show_or_close(self) -> None:
        """Show the digest of the last time away, or of the last day. If it is showing, close it."""
        from waypost_tui.screens.digest_page import DigestPage

        if isinstance(screen := self._app.screen, DigestPage):
            await self._app.run_action("close_page")
        elif isinstance(screen, TabScreen):
            since = self._since if screen.ctx is self._ctx else None
            await self._app.push_screen(DigestPage(screen.ctx, screen.tab_title, since))

    async def _note(self, ctx: AppContext) -> None:
        def note(session: Session) -> None:
            from waypost.operations import digest

            self._since = session.run(digest.away_since) or self._since
            session.run(digest.mark_present)

        with suppress(WaypostError):  # it is noted again in a minute
            await ctx.store.write(note)

    async def _greet(self, ctx: AppContext) -> None:
        def summary(session: Session) -> str:
            from waypost.operations import digest
            from waypost.render.digest import summary

            found = self._since and session.run(digest.missed, self._since)
            return "".join(words for words, _ in summary(found)) if found else ""

        await self._note(ctx)
        with suppress(WaypostError):  # a failure is the screen's own reads' to report
            self._summary = await ctx.store.detached(summary) if self._since else ""
            if self._summary:
                self._app.call_later(self._offer, ctx)  # in the queue of the keys, so that none is half done

    async def _offer(self, ctx: AppContext) -> None:
        if self._has_typed:
            self._mention(ctx)
        else:
            await self.show_or_close()
            self._opened_at = ctx.now()

    def _mention(self, ctx: AppContext) -> None:
        # Beside any other toast, which may be the answer to what they typed.
        words = f"While you were away: {self._summary}. {ctx.own('H')} shows it."
        self._app.notify(words, timeout=8, markup=False)

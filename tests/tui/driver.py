"""Runs the real app without a terminal, presses its keys and reads its screen."""

import asyncio
import time
from contextlib import asynccontextmanager

from textual import events
from textual._context import visible_screen_stack

from waypost_tui.app import Workstation
from waypost_tui.screens.board import Board

_PATIENCE_SECONDS = 30


class Driver:
    def __init__(self, app, pilot):
        self.app = app
        self.pilot = pilot

    @property
    def board(self):
        return next(screen for screen in self.app.screen_stack if isinstance(screen, Board))

    @property
    def selected(self):
        return self.board.pane.selected

    @property
    def in_dialog(self):
        return self.app.screen is not self.board

    @property
    def text(self):
        """What a terminal would show now."""
        return "\n".join(strip.text for strip in self.strips)

    @property
    def strips(self):
        # As a real repaint does. Without it, a dialog that is due one would draw, and keep, a blank backdrop.
        visible_screen_stack.set(self.app._background_screens)
        return self.app.screen._compositor.render_strips()

    def send(self, *keys):
        """Keys as a terminal delivers a burst of them, with no pause between."""
        for key in keys:
            name = _NAMES.get(key, key)
            self.app.post_message(events.Key(name, key if len(key) == 1 else None))

    async def press(self, *keys):
        for key in keys:
            self.send(key)
            await self.settle()

    async def type(self, text):
        self.send(*text)
        await self.settle()

    async def clear_toasts(self):
        """In tests a toast stays until the next one, over whatever is beneath it."""
        self.app.clear_notifications()
        await self.settle()

    async def click(self, words):
        await self._point(words, events.MouseDown, events.MouseUp)

    async def wheel(self, words):
        await self._point(words, *[events.MouseScrollDown] * 4)

    async def _point(self, words, *kinds):
        """Mouse reports as a terminal sends them, at the last place where `words` show."""
        await self.sees(words)
        y, line = [(y, line) for y, line in enumerate(self.text.split("\n")) if words in line][-1]
        for kind in kinds:
            self.app.post_message(kind(None, line.index(words), y, 0, 0, 1, False, False, False))
        await self.settle()

    async def settle(self):
        """Wait until the app has done all that it was asked, however long the machine takes over it."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        await self.pilot.pause(0)
        calm = 0
        while calm < 2:  # twice, since a message may be between two queues
            assert time.monotonic() < deadline, f"The app never came to rest. The screen:\n{self.text}"
            await self.until(lambda: not self._is_working(), every=0.001)
            if self.app.ctx:
                await self.app.ctx.store.read(lambda session: None)
            await self.pilot.pause(0)
            calm = 0 if self._is_working() or self._has_messages() else calm + 1

    def _is_working(self):
        """Workers of the group `live` are left out: they run for as long as the app, a check or a sync."""
        if not self.app.is_running:
            return False
        is_refreshing = any(ctx.live._turn.locked() for ctx in self.app.projects.contexts)
        return is_refreshing or any(worker.group != "live" for worker in self.app.workers)

    def _has_messages(self):
        screen = self.app.screen
        nodes = (self.app, *screen.walk_children(with_self=True))
        return self.app.is_running and (screen._callbacks or any(node.message_queue_size for node in nodes))

    async def until(self, condition, every=0.01):
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not condition():
            assert time.monotonic() < deadline, f"Gave up waiting. The screen:\n{self.text}"
            await asyncio.sleep(every)

    async def sees(self, words):
        await self.until(lambda: words in self.text)

    async def loses(self, words):
        await self.until(lambda: words not in self.text)


@asynccontextmanager
async def running(session, size=(120, 36), **options):
    app = Workstation(session, **options)
    async with app.run_test(size=size, notifications=True) as pilot:
        driver = Driver(app, pilot)
        await driver.settle()
        yield driver
        if app.return_code is None:
            await driver.settle()


_NAMES = {
    "/": "slash",
    "?": "question_mark",
    "[": "left_square_bracket",
    "]": "right_square_bracket",
    "{": "left_curly_bracket",
    "}": "right_curly_bracket",
    "<": "less_than_sign",
    ">": "greater_than_sign",
    "|": "vertical_line",
    " ": "space",
    ",": "comma",
    "+": "plus",
    "-": "minus",
    "@": "at",
    "#": "number_sign",
}

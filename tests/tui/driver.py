"""Runs the real app without a terminal, presses its keys and reads its screen."""

import asyncio
import time
from contextlib import asynccontextmanager

from textual import events
from textual._context import visible_screen_stack

from waypost_tui.app import Workstation
from waypost_tui.screens.board import Board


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
        for _ in range(2):
            await self.pilot.pause(0)
            await self.until(lambda: all(worker.group == "live" for worker in self.app.workers))
            if self.app.ctx:
                await self.app.ctx.store.read(lambda session: None)
        await self.pilot.pause(0)

    async def until(self, condition):
        deadline = time.monotonic() + 10
        while not condition():
            assert time.monotonic() < deadline, f"Gave up waiting. The screen:\n{self.text}"
            await asyncio.sleep(0.005)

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
}

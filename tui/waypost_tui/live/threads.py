"""Runs calls to the store on threads, so that none of them runs on the UI thread."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import ParamSpec, TypeVar

from waypost.session import Operation, Session

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class StoreThreads:
    """Keeps a thread for each kind of work, so that neither the write lock nor git holds up the screen.

    The `reader` is shared by every project. The others start when they are first used.
    """

    def __init__(self, session: Session, reader: ThreadPoolExecutor) -> None:
        self.session = session
        self._reader = reader
        self._writer = ThreadPoolExecutor(1, "waypost-write")
        self._slow_reader = ThreadPoolExecutor(1, "waypost-slow-read")
        self._upkeep = ThreadPoolExecutor(1, "waypost-upkeep")
        self._closed = False

    async def read(self, query: Callable[[Session], Result]) -> Result:
        return await self._run(self._reader, query)

    async def run(
        self, operation: Operation[Arguments, Result], /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        """Run one operation that only reads."""
        return await self.read(lambda session: session.run(operation, *args, **kwargs))

    async def read_slowly(self, query: Callable[[Session], Result]) -> Result:
        """Run a read that may call git, on a thread of its own."""
        return await self._run(self._slow_reader, query)

    async def keep_up(self, work: Callable[[Session], Result]) -> Result:
        """Run slow work that the person has not asked for, where it holds up none that they have."""
        return await self._run(self._upkeep, work)

    async def write(self, change: Callable[[Session], Result]) -> Result:
        return await self._run(self._writer, change)

    async def detached(self, work: Callable[[Session], Result]) -> Result:
        def run() -> Result:
            with self.session:  # closes this thread's connection
                return work(self.session)

        return await detached(run)

    async def to_the_end(self, work: Callable[[Session], Result]) -> Result:
        """Run long work that must not be cut off. Quitting waits for it, and no other work does."""

        def run() -> Result:
            with self.session:
                return work(self.session)

        return await asyncio.to_thread(run)

    async def _run(self, thread: ThreadPoolExecutor, work: Callable[[Session], Result]) -> Result:
        if self._closed:
            raise asyncio.CancelledError  # the person quit in the middle of a refresh
        return await asyncio.wrap_future(thread.submit(work, self.session))

    def close(self) -> None:
        self._closed = True
        self._reader.submit(self.session.close)
        for thread in (self._upkeep, self._slow_reader, self._writer):
            thread.submit(self.session.close)
            thread.shutdown()


async def detached(work: Callable[[], Result]) -> Result:
    """Run work that waits on the network. Quitting does not wait for it, so it must be safe to cut off."""
    done: Future[Result] = Future()
    done.set_running_or_notify_cancel()

    def run() -> None:
        try:
            done.set_result(work())
        except Exception as error:
            done.set_exception(error)

    threading.Thread(target=run, name="waypost-detached", daemon=True).start()
    return await asyncio.wrap_future(done)

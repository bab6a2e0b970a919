"""Showing on stderr how far a long command has come."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from waypost.cli.door import write

Progress = Callable[[str, int, int], None]  # the stage, how much of it is done, and out of how much

_LOG_SECONDS = 5.0


def shown_progress() -> AbstractContextManager[Progress]:
    return _bar() if sys.stderr.isatty() else logged_progress()


@contextmanager
def _bar() -> Iterator[Progress]:
    from rich.console import Console
    from rich.progress import Progress as Bar

    with Bar(console=Console(stderr=True), transient=True) as bar:
        row = bar.add_task("Reading", total=None)

        def show(stage: str, done: int, total: int) -> None:
            if stage != bar.tasks[0].description:
                bar.reset(row, description=stage)  # each stage has its own speed
            bar.update(row, completed=done, total=total)

        yield show


@contextmanager
def logged_progress() -> Iterator[Progress]:
    """For a pipe, or where git may prompt: silent on a short run, and a line now and then on a long one."""
    last = time.monotonic()

    def show(stage: str, done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last >= _LOG_SECONDS:
            last = time.monotonic()
            write(f"{stage} {done:,}" + (f" of {total:,}" if total else ""), sys.stderr)

    yield show

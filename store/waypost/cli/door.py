"""What every command stands on: its caller, its store and its output."""

import os
import sys
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, TextIO

from waypost.records import Item, News, Page, Stored, Task
from waypost.render import data, paint, replies
from waypost.render.layout import lines, listed
from waypost.results import Delivery
from waypost.session import BaseDoor, Session

if TYPE_CHECKING:
    from waypost.operations.briefing import Briefed


class OutputFailed(Exception):
    """No WaypostError, since reporting one may need the very stream that failed."""


class Aborted(Exception):
    """The person left a question with Ctrl-C or Ctrl-D."""


class Door(BaseDoor):
    """One run of the command line. Each command gets it as its first argument."""

    def __init__(self) -> None:
        super().__init__()
        self.json = False
        self.allow_secret = False
        self.name: str | None = None
        self.after_dashes: int | None = None  # how many words followed `--`, if it was given
        self.has_read_stdin = False

    @cached_property
    def session(self) -> Session:  # type: ignore[override]  # a cached property can be set
        session = Session.open(name=self.name, report=lambda line: write(line, sys.stderr))
        return session.allowing_secrets() if self.allow_secret else session

    def say(
        self, value: object, text: str | Callable[[], str], *, bare: bool = False, **more: object
    ) -> None:
        """Print the command's one answer, `value` and `more` as JSON or else `text`, with the caller's news.

        A `bare` text is for scripts to capture, so whatever rides on it goes to stderr.
        """
        delivery = self._news() if "session" in vars(self) else Delivery()
        if self.json:
            self._write_json(data.fields(value) | more, delivery.items)
        else:
            write(text if isinstance(text, str) else text())
            if riders := lines(*map(paint.warning, self._warnings), replies.news(delivery.items)):
                write(riders, sys.stderr if bare else None)
        if delivery.items:
            self.session.heard(delivery.receipt)

    def say_each(self, records: Sequence[object], text: str, **more: object) -> None:
        """For a command on several ids: a list, which for one id is also that record."""
        only = records[0] if len(records) == 1 else {}
        self.say(only, text, bare=False, items=records, total=len(records), **more)

    def say_list(self, page: Page[Item], line: Callable[[Item], str], when_empty: str) -> None:
        """For a command that lists: a line for each item."""
        self.say(page, lambda: listed(page, line, when_empty))

    def say_changed(self, verb: str, task: Task) -> None:
        """For a command that changed a task: where it stands now."""
        self.say(task, replies.changed(verb, task, self.now))

    def say_recorded(self, verb: str, record: Stored) -> None:
        """For a command that changed knowledge, or could only propose to."""
        self.say(record, replies.recorded(verb, record))

    def warn(self, text: str) -> None:
        self._warnings += [paint.finish(text)] if text else []

    def brief(self, briefed: "Briefed", value: object, **more: object) -> None:
        """Print a briefing, which holds the caller's news within its budget."""
        text = briefed.briefing.text
        if self.json:
            self._write_json(data.fields(value) | more, briefed.news)
        else:
            write(lines(text, *(paint.warning(one) for one in self._warnings if one not in text)))
        self.session.heard(briefed.receipt)

    def _write_json(self, fields: dict[str, Any], news: Sequence[News]) -> None:
        riders = {"warnings": self._warnings, "news": news}
        write(data.to_json(fields | {key: value for key, value in riders.items() if value}))

    def fail(self, code: str, message: str) -> None:
        if self.json:
            write(data.to_json({"error": {"code": code, "message": message}}))
        else:
            write(f"{paint.bad('waypost:')} {message}", sys.stderr)

    def close(self) -> None:
        if "session" in vars(self):
            self.session.close()


def write(text: str, stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    if stream is None:  # started with it closed
        return
    colour = stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    if paint.GAP in text and stream.isatty():
        from waypost.render.columns import aligned

        text = aligned(text, os.get_terminal_size(stream.fileno()).columns)
    encoding = stream.encoding or "utf-8"
    try:
        stream.write(paint.finish(text, colour=colour).encode(encoding, "replace").decode(encoding) + "\n")
        stream.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        raise OutputFailed(
            f"Cannot print the answer ({error.strerror}). Any change that the command made stands."
        ) from error


def confirm(question: str, *, on_stderr: bool = True) -> bool:
    """Ask the person at the terminal for a yes or a no."""
    import click

    try:
        return click.confirm(question, err=on_stderr)
    except click.Abort:
        raise Aborted from None

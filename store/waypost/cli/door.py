"""What every command stands on: its caller, its store and its output."""

import os
import sys
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, TextIO

import click

from waypost.cli.options import MayBeEmpty
from waypost.errors import BadInput
from waypost.records import Item, News, Page, Stored, Task
from waypost.render import data, paint, replies
from waypost.render.layout import lines, listed
from waypost.results import Delivery
from waypost.session import BaseDoor, Session

if TYPE_CHECKING:
    from waypost.operations.briefing import Briefed


class OutputFailed(Exception):
    """No WaypostError, since reporting one may need the very stream that failed."""


class Door(BaseDoor):
    """One run of the command line. Each command gets it as its first argument."""

    def __init__(self) -> None:
        super().__init__()
        self.json = False
        self.allow_secret = False
        self.name: str | None = None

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


def door_of(context: click.Context) -> Door:
    return context.ensure_object(Door)


def common_options() -> list[click.Parameter]:
    """The options that every command takes, before or after its name."""
    return list(_common_options())


@cache  # every command of a module is declared at each start
def _common_options() -> list[click.Parameter]:
    def keep(context: click.Context, option: click.Parameter, value: Any) -> None:
        if value is not None and value is not False:
            setattr(door_of(context), option.name or "", value)

    def name(context: click.Context, _option: click.Parameter, names: tuple[str, ...]) -> None:
        door = door_of(context)
        for one in names:  # before the command or after it
            if door.name not in (None, one) and not context.resilient_parsing:
                raise BadInput("--as takes one value, and was given 2. Give it once.")
            door.name = one

    def move(_context: click.Context, _option: click.Parameter, folders: tuple[str, ...]) -> None:
        for folder in folders:
            from waypost.system.directory import change_to

            change_to(folder)

    naming: dict[str, Any] = {"multiple": True, "expose_value": False, "callback": name}
    return [
        click.Option(
            ["--json"], is_flag=True, expose_value=False, callback=keep, help="Print one JSON object."
        ),
        click.Option(["--as", "name"], metavar="NAME", help="Act as this agent.", **naming),
        # Eager, so that the paths among the other arguments count from there.
        MayBeEmpty(
            ["-C", "directory"],
            metavar="DIR",
            help="Run as if started in this folder.",
            multiple=True,
            is_eager=True,
            expose_value=False,
            callback=move,
        ),
        # Hidden, since the refusal names it.
        click.Option(["--allow-secret"], is_flag=True, expose_value=False, callback=keep, hidden=True),
        click.Option(["--actor", "name"], hidden=True, **naming),
    ]

"""The `waypost` command: finds the subcommand, loads only that, and turns failures into one line."""

import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING

from waypost.cli import index, plain
from waypost.cli.command import Command, Family
from waypost.cli.door import Aborted, Door, OutputFailed, write
from waypost.errors import WaypostError

if TYPE_CHECKING:
    from waypost.cli.with_click import ClickRoot

_INTERRUPTED = 130
_PIPE_CLOSED = 141


class Root:
    """The commands of `index`, with the workstation and the `extra` commands that come with it."""

    def __init__(self, workstation: Callable[[Door], int], *extra: Command) -> None:
        self.workstation = Command("waypost", workstation)
        self._extra = {one.name: one for one in extra}

    def sections(self) -> dict[str, list[str]]:
        listed = {heading: list(names) for heading, names in index.SECTIONS.items()}
        listed[index.FIRST_SECTION] += self._extra
        return listed

    def find(self, word: str) -> Command | Family | None:
        name = index.ALIASES.get(word, word)
        if name not in index.MODULES:
            return self._extra.get(name)
        module = vars(import_module(f"waypost.cli.{index.MODULES[name]}"))
        found: Command | Family = module.get(f"{name}_") or module[name]
        return found

    def with_click(self) -> "ClickRoot":
        from waypost.cli.with_click import ClickRoot

        return ClickRoot(self.find, self.sections(), self.workstation)

    def run(self, arguments: Sequence[str]) -> int:
        """Returns the exit code."""
        if request := os.environ.get(index.COMPLETION_VARIABLE):
            from waypost.cli import completion

            return completion.answer(self.with_click(), request)
        if arguments and arguments[0] == "help":
            arguments = [*arguments[1:], "--help"]
        door = Door()
        # Known before parsing, so that a mistake anywhere in the line is still answered in JSON.
        door.json = "--json" in (arguments[: arguments.index("--")] if "--" in arguments else arguments)
        try:
            return self._explaining_failures(door, list(arguments))
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return _PIPE_CLOSED
        except OutputFailed as error:
            with suppress(OutputFailed):
                write(f"waypost: {error}", sys.stderr)
            return WaypostError.exit_code
        except (KeyboardInterrupt, Aborted):
            return _INTERRUPTED
        finally:
            door.close()

    def _explaining_failures(self, door: Door, arguments: list[str]) -> int:
        try:
            run = plain.parse(arguments, self.find, self.workstation)
        except plain.NotPlain:
            run = None
        try:
            return run(door) if run else self.with_click().run(door, arguments)
        except WaypostError as error:
            door.fail(error.code, error.message)
            return error.exit_code

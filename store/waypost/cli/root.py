"""The `waypost` command: finds the subcommand, loads only that, and turns failures into one line."""

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from importlib import import_module

import click

from waypost import __version__
from waypost.cli import index
from waypost.cli.door import Door, OutputFailed, common_options, door_of, write
from waypost.errors import BadInput, WaypostError

_INTERRUPTED = 130
_PIPE_CLOSED = 141


class Root(click.Group):
    """Durable memory for coding agents. With no command, it opens the workstation: a full-screen app
    in which you watch and direct them.
    """

    def __init__(self, workstation: Callable[[Door], int], extra: Mapping[str, click.Command]) -> None:
        super().__init__(
            "waypost",
            dict(extra),
            help=self.__doc__,
            invoke_without_command=True,
            params=common_options(),
            callback=self._without_command,
            context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
            epilog="`waypost COMMAND --help` explains a command and gives an example. "
            "An agent starts with `waypost prime`, which prints all that it needs to know.",
        )
        click.version_option(__version__, "--version", "-V", message="waypost %(version)s")(self)
        self._workstation = workstation

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in self.sections().values() for name in names]

    def sections(self) -> dict[str, list[str]]:
        listed = {heading: list(names) for heading, names in index.SECTIONS.items()}
        listed[index.FIRST_SECTION] += self.commands
        return listed

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = index.ALIASES.get(cmd_name, cmd_name)
        if name not in index.MODULES:
            return self.commands.get(name)
        module = vars(import_module(f"waypost.cli.{index.MODULES[name]}"))
        found: click.Command = module.get(f"{name}_") or module[name]
        return found

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if self.get_command(ctx, args[0]) is None and not ctx.resilient_parsing:
            from waypost.cli import advice

            instead = advice.for_command(args[0], self.list_commands(ctx))
            raise BadInput(f"{args[0][:60]!r} is not a command. {instead}")
        return super().resolve_command(ctx, args)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """The commands come before the options, so that the everyday ones are on the first screen."""
        self.format_commands(ctx, formatter)
        click.Command.format_options(self, ctx, formatter)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        everyday = {name: self.get_command(ctx, name) for name in index.EVERYDAY.split()}
        with formatter.section("Everyday commands"):
            formatter.write_dl([(name, one.get_short_help_str(90)) for name, one in everyday.items() if one])
        others = (
            (heading, ", ".join(name for name in names if name not in everyday))
            for heading, names in self.sections().items()
        )
        with formatter.section("More commands"):
            formatter.write_dl([(heading, names) for heading, names in others if names])

    def run(self, arguments: Sequence[str]) -> int:
        """Returns the exit code."""
        if request := os.environ.get(index.COMPLETION_VARIABLE):
            from waypost.cli import completion

            return completion.answer(self, request)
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
        except KeyboardInterrupt:
            return _INTERRUPTED
        finally:
            door.close()

    def _explaining_failures(self, door: Door, arguments: list[str]) -> int:
        try:
            with self.make_context("waypost", arguments.copy(), obj=door) as context:
                code = self.invoke(context)
            return code if isinstance(code, int) else 0
        except click.exceptions.Exit as done:
            return done.exit_code
        except click.Abort:
            return _INTERRUPTED
        except click.exceptions.NoArgsIsHelpError as error:
            if door.json:
                door.fail(BadInput.code, f"Name a subcommand. See `{error.ctx.command_path} --help`.")
            else:
                write(error.format_message(), sys.stderr)
            return BadInput.exit_code
        except click.UsageError as error:
            from waypost.cli import advice

            door.fail(BadInput.code, advice.for_usage(error, arguments))
            return BadInput.exit_code
        except WaypostError as error:
            door.fail(error.code, error.message)
            return error.exit_code

    def _without_command(self) -> int | None:
        context = click.get_current_context()
        return None if context.invoked_subcommand else self._workstation(door_of(context))

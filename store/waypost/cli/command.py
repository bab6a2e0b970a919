"""Declaring a command: `@command(example)` above Click's own decorators."""

import re
from collections.abc import Callable
from copy import copy
from typing import Any

import click

from waypost import limits
from waypost.cli.door import common_options, door_of
from waypost.cli.options import AFTER_DASHES, SHIELD, MayBeEmpty, Verbatim
from waypost.errors import BadInput

# A list item, or a sentence that starts with a flag's name, is text and not an option.
_PROSE = r"(-|--[\w-]*)\s"


class Command(click.Command):
    def __init__(self, *args: Any, examples: tuple[str, ...], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.examples = examples
        self.params += common_options()

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        args = [SHIELD + arg if arg.startswith("-") and re.match(_PROSE, arg) else arg for arg in args]
        if "--" in args:
            ctx.meta[AFTER_DASHES] = len(args) - args.index("--") - 1
        if not ctx.resilient_parsing:
            self._refuse_slips(ctx, args)
        return super().parse_args(ctx, args)

    def _refuse_slips(self, ctx: click.Context, args: list[str]) -> None:
        """Refuse an empty value, and two values where one is taken, of which Click would keep the last."""
        parameters = self.get_params(ctx)
        gathering = click.Command(self.name, params=[*map(_gathering, parameters)], add_help_option=False)
        given = gathering.make_parser(ctx).parse_args(args.copy())[0]
        for one in parameters:
            values, is_option = given.get(one.name or ""), isinstance(one, click.Option)
            if not isinstance(values, str | list | tuple) or getattr(one, "is_flag", False):
                continue
            label = next((flag for flag in one.opts if flag.startswith("--")), one.human_readable_name)
            # The store finds no record with an empty id, and says so with the exit code for that.
            is_id = one.required and one.metavar in ("ID", "ID...")
            if not (is_id or isinstance(one, MayBeEmpty | Verbatim)):
                noun = label.strip("[].").lower().removesuffix("s")  # WORDS
                limits.filled(values, f"value of {label}" if is_option else noun)
            if is_option and not one.multiple and len(set(values)) > 1:
                raise BadInput(f"{label} takes one value, and was given {len(set(values))}. Give it once.")

    def invoke(self, ctx: click.Context) -> Any:
        assert self.callback
        return self.callback(door_of(ctx), **{name: _bare(value) for name, value in ctx.params.items()})

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Example" + "s" * (len(self.examples) > 1)):
            for example in self.examples:
                formatter.write(f"  {example}\n")


def command(*examples: str, name: str | None = None) -> Callable[[Callable[..., object]], Command]:
    """The function takes a `Door`, then its arguments. A number that it returns is the exit code."""

    def declare(function: Callable[..., object]) -> Command:
        own_name = name or function.__name__.rstrip("_")
        return click.command(own_name, cls=Command, examples=examples)(function)

    return declare


class Family(click.Group):
    """Commands under one word, such as `dep add` and `dep remove`."""

    def __init__(
        self, name: str, help: str, *commands: Command, aliases: dict[str, str] | None = None
    ) -> None:
        super().__init__(name, list(commands), help=help, params=common_options())
        self._aliases = aliases or {}

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return self.commands.get(self._aliases.get(cmd_name, cmd_name))

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if self.get_command(ctx, args[0]) is None and not ctx.resilient_parsing:
            # Click would guess by spelling, and offer `retire` for `write`.
            ctx.fail(f"No such command {args[0][:60]!r}. Use one of: {', '.join(self.commands)}.")
        return super().resolve_command(ctx, args)

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Examples"):
            for one in self.commands.values():
                if isinstance(one, Command):
                    formatter.write(f"  {one.examples[0]}\n")


def _gathering(parameter: click.Parameter) -> click.Parameter:
    """A twin of an option that keeps every value that it is given."""
    twin = copy(parameter)
    twin.multiple = isinstance(twin, click.Option) and not twin.is_flag
    return twin


def _bare(value: object) -> object:
    if isinstance(value, tuple):
        return tuple(map(_bare, value))
    return value.removeprefix(SHIELD) if isinstance(value, str) else value

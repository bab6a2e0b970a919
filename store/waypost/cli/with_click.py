"""The commands as Click's, for help, completion, mistakes and any line that `plain.py` does not read."""

import sys
from collections.abc import Callable, Mapping
from copy import copy
from typing import Any

import click

from waypost import __version__, limits
from waypost.cli import advice, index
from waypost.cli.command import COMMON, Command, Family, Parameter, is_prose
from waypost.cli.door import Aborted, Door, write
from waypost.errors import BadInput

# Hides text that looks like an option from the parser. No real argument can hold it.
_SHIELD = "\0"


class ClickRoot(click.Group):
    """Durable memory for coding agents. With no command, it opens a full-screen app."""

    def __init__(
        self,
        find: Callable[[str], Command | Family | None],
        sections: Mapping[str, list[str]],
        without_command: Command,
    ) -> None:
        super().__init__(
            "waypost",
            help=self.__doc__,
            invoke_without_command=True,
            params=_common(),
            callback=self._run_without_command,
            context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
        )
        click.version_option(__version__, "--version", "-V", message="waypost %(version)s")(self)
        self._find, self._sections, self._without_command = find, sections, without_command

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in self._sections.values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if not (found := self._find(cmd_name)):
            return None
        if found.name not in self.commands:
            self.add_command(ClickFamily(found) if isinstance(found, Family) else ClickCommand(found))
        return self.commands[found.name]

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if self.get_command(ctx, args[0]) is None and not ctx.resilient_parsing:
            instead = advice.for_command(args[0], self.list_commands(ctx))
            raise BadInput(f"{args[0][:60]!r} is not a command. {instead}")
        return super().resolve_command(ctx, args)

    def format_help(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Only the everyday commands are described, so that the whole help fits a terminal of 80 by 24."""
        everyday = {name: self.get_command(ctx, name) for name in index.EVERYDAY.split()}
        others = (name for names in self._sections.values() for name in names if name not in everyday)
        formatter.write_usage("waypost", "[--json] [--as NAME] [-C DIR] [--version] [COMMAND] [ARGS]...")
        formatter.write_text(self.help or "")
        formatter.write_paragraph()
        with formatter.indentation():
            formatter.write_dl([(name, one.get_short_help_str(90)) for name, one in everyday.items() if one])
        formatter.write_paragraph()
        formatter.write_text(f"More: {' '.join(others)}")
        formatter.write_text("`waypost COMMAND --help` gives an example. Agents begin with `waypost prime`.")

    def run(self, door: Door, arguments: list[str]) -> int:
        """Returns the exit code."""
        try:
            with self.make_context("waypost", arguments.copy(), obj=door) as context:
                return int(self.invoke(context))
        except click.exceptions.Exit as done:
            return done.exit_code
        except click.Abort:
            raise Aborted from None
        except click.exceptions.NoArgsIsHelpError as error:
            if door.json:
                raise BadInput(f"Name a subcommand. See `{error.ctx.command_path} --help`.") from None
            write(error.format_message(), sys.stderr)
            return BadInput.exit_code
        except click.UsageError as error:
            raise BadInput(advice.for_usage(error, arguments)) from None

    def _run_without_command(self) -> int | None:
        context = click.get_current_context()
        return None if context.invoked_subcommand else self._without_command.run(_door(context), {})


class ClickCommand(click.Command):
    def __init__(self, declared: Command) -> None:
        own = [_parameter(one) for one in declared.parameters]
        super().__init__(declared.name, params=[*own, *_common()], help=declared.function.__doc__)
        self.declared, self.examples = declared, declared.examples
        self.may_be_empty = {one.name for one in (*declared.parameters, *COMMON) if one.may_be_empty}

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        args = [_SHIELD + arg if is_prose(arg) else arg for arg in args]
        if "--" in args:
            _door(ctx).after_dashes = len(args) - args.index("--") - 1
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
            if not (is_id or one.name in self.may_be_empty):
                noun = label.strip("[].").lower().removesuffix("s")  # WORDS
                limits.filled(values, f"value of {label}" if is_option else noun)
            if is_option and not one.multiple and len(set(values)) > 1:
                raise BadInput(f"{label} takes one value, and was given {len(set(values))}. Give it once.")

    def invoke(self, ctx: click.Context) -> int:
        return self.declared.run(_door(ctx), {name: _bare(value) for name, value in ctx.params.items()})

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Example" + "s" * (len(self.examples) > 1)):
            for example in self.examples:
                formatter.write(f"  {example}\n")


class ClickFamily(click.Group):
    def __init__(self, declared: Family) -> None:
        members = [ClickCommand(one) for one in declared.commands.values()]
        super().__init__(declared.name, members, help=declared.help, params=_common())
        self._declared = declared

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        found = self._declared.find(cmd_name)
        return self.commands[found.name] if found else None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if self.get_command(ctx, args[0]) is None and not ctx.resilient_parsing:
            # Click would guess by spelling, and offer `retire` for `write`.
            ctx.fail(f"No such command {args[0][:60]!r}. Use one of: {', '.join(self.commands)}.")
        return super().resolve_command(ctx, args)

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Examples"):
            for one in self._declared.commands.values():
                formatter.write(f"  {one.examples[0]}\n")


def _parameter(one: Parameter, **settings: Any) -> click.Parameter:
    settings |= {"metavar": one.metavar, "required": one.required, "expose_value": one.expose_value}
    if one.choices:
        settings["type"] = click.Choice(one.choices)
    elif one.type:
        settings["type"] = one.type if one.least is None else click.IntRange(one.least)
    if one.is_flag or one.default is not None:
        settings["default"] = one.default
    if not one.flags:
        return click.Argument([one.name], nargs=-1 if one.multiple else 1, **settings)
    settings |= {"help": one.help, "hidden": one.hidden, "multiple": one.multiple}
    return click.Option([*one.flags, one.name], is_flag=one.is_flag or None, **settings)


def _common() -> list[click.Parameter]:
    def reading(read: Callable[[Door, Any], Any]) -> Callable[[click.Context, object, Any], Any]:
        return lambda context, _option, value: read(_door(context), _bare(value))

    return [_parameter(one, callback=reading(one.read)) for one in COMMON if one.read]


def _door(context: click.Context) -> Door:
    return context.ensure_object(Door)


def _gathering(parameter: click.Parameter) -> click.Parameter:
    """A twin of an option that keeps every value that it is given."""
    twin = copy(parameter)
    twin.multiple = isinstance(twin, click.Option) and not twin.is_flag
    return twin


def _bare(value: object) -> object:
    if isinstance(value, tuple):
        return tuple(map(_bare, value))
    return value.removeprefix(_SHIELD) if isinstance(value, str) else value

"""Declaring a command: `@command(example)` above its `@argument`s and `@option`s.

A declaration is only data. `plain.py` reads a well-formed line by it, and `with_click.py` turns it into a
Click command for every other line.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from waypost.cli.door import Door
from waypost.errors import BadInput
from waypost.util.frozen import Frozen

Function = TypeVar("Function", bound=Callable[..., Any])


class Parameter(Frozen):
    """An option, or with no `flags` an argument. It is also the decorator that gives it to a command.

    A field that Click has too means what it does there.
    """

    name: str
    flags: tuple[str, ...] = ()  # "--on/--off" is a pair, of which the second gives False
    help: str | None = None
    metavar: str | None = None
    hidden: bool = False
    required: bool = False
    is_flag: bool = False
    multiple: bool = False  # an option that can be repeated, or an argument that takes all the rest
    default: Any = None
    type: Callable[[str], int] | None = None  # `int`, or else it is text
    least: int | None = None  # of a number
    choices: Sequence[str] = ()
    may_be_empty: bool = False  # an empty value clears a field or is passed on. Any other is refused.
    expose_value: bool = True
    read: Callable[[Door, Any], Any] | None = None  # turns what was typed into what the function takes

    def __call__(self, function: Function) -> Function:
        vars(function).setdefault("parameters", []).insert(0, self)
        return function


def option(*spellings: str, **settings: Any) -> Parameter:
    """The spelling with no dash names the function's argument. Without one, the first long flag does."""
    flags = tuple(one for one in spellings if one.startswith("-"))
    names = [one for one in spellings if one not in flags] or [one for one in flags if one.startswith("--")]
    name, is_pair, _ = names[0].lstrip("-").replace("-", "_").partition("/")
    if is_pair or "/" in flags[0]:
        settings["is_flag"] = True
    elif settings.get("is_flag"):
        settings["default"] = False
    return Parameter(name=name, flags=flags, **settings)


def argument(name: str, **settings: Any) -> Parameter:
    """An argument is required unless it says otherwise or takes all the rest."""
    settings.setdefault("required", not settings.get("multiple"))
    return Parameter(name=name, **settings)


class Command:
    """The function takes a `Door`, then its arguments. A number that it returns is the exit code."""

    def __init__(self, name: str, function: Callable[..., object], examples: tuple[str, ...] = ()) -> None:
        self.name, self.function, self.examples = name, function, examples
        self.parameters: Sequence[Parameter] = vars(function).get("parameters", ())

    def run(self, door: Door, given: Mapping[str, Any]) -> int:
        """Call the function with a parser's values, and return the exit code."""
        values = {
            one.name: one.read(door, given[one.name]) if one.read else given[one.name]
            for one in self.parameters
            if one.expose_value
        }
        code = self.function(door, **values)
        return code if isinstance(code, int) else 0


def command(*examples: str, name: str | None = None) -> Callable[[Callable[..., object]], Command]:
    return lambda function: Command(name or function.__name__.rstrip("_"), function, examples)


class Family:
    """Commands under one word, such as `dep add` and `dep remove`."""

    def __init__(
        self, name: str, help: str, *commands: Command, aliases: dict[str, str] | None = None
    ) -> None:
        self.name, self.help = name, help
        self.commands = {one.name: one for one in commands}
        self._aliases = aliases or {}

    def find(self, word: str) -> Command | None:
        return self.commands.get(self._aliases.get(word, word))


def is_prose(word: str) -> bool:
    """A list item, or a sentence that starts with a flag's name, is text and not an option."""
    could_be = word.startswith("-") and any(map(str.isspace, word))  # spares most lines the pattern
    return could_be and bool(re.match(r"(-|--[\w-]*)\s", word))


def _answer_in_json(door: Door, is_given: bool) -> None:
    door.json |= is_given


def _allow_secret(door: Door, is_given: bool) -> None:
    door.allow_secret |= is_given


def _act_as(door: Door, names: tuple[str, ...]) -> None:
    for one in names:
        if door.name not in (None, one):
            raise BadInput("--as takes one value, and was given 2. Give it once.")
        door.name = one


def _move(_door: Door, folders: tuple[str, ...]) -> None:
    for folder in folders:
        from waypost.system.directory import change_to

        change_to(folder)


def _common(*spellings: str, **settings: Any) -> Parameter:
    return option(*spellings, expose_value=False, multiple="is_flag" not in settings, **settings)


# Every command takes these, before or after its name. They are read as soon as they are parsed.
COMMON = (
    _common("--json", is_flag=True, read=_answer_in_json, help="Print one JSON object."),
    _common("--as", "name", metavar="NAME", read=_act_as, help="Act as this agent."),
    _common(
        "-C",
        "directory",
        metavar="DIR",
        may_be_empty=True,
        read=_move,
        help="Run as if started in this folder.",
    ),
    _common("--allow-secret", is_flag=True, read=_allow_secret, hidden=True),  # the refusal names it
    _common("--actor", "name", read=_act_as, hidden=True),
)

"""Reads a plain, well-formed command line without Click, whose import would take a tenth of its time.

It reports no mistake. Whatever it is not sure of it leaves to Click, before anything has been done.
"""

from collections.abc import Callable, Sequence
from typing import Any

from waypost.cli.command import COMMON, Command, Family, Parameter, is_prose
from waypost.cli.door import Door

Find = Callable[[str], Command | Family | None]
_LONGEST_NUMBER = 18


class NotPlain(Exception):
    """The line asks for help, has a mistake, or uses rare syntax such as `--` or `-n5`."""


def parse(words: Sequence[str], find: Find, without_command: Command) -> Callable[[Door], int]:
    """What runs the line."""
    command, given = _split(words, find, without_command)
    values = {one.name: _value(one, given) for one in command.parameters}
    common = [(one.read, _value(one, given)) for one in COMMON]

    def run(door: Door) -> int:
        for read, value in common:
            assert read
            read(door, value)
        return command.run(door, values)

    return run


def _split(
    words: Sequence[str], find: Find, without_command: Command | None
) -> tuple[Command, list[tuple[Parameter, Any]]]:
    """The command, and each value on the line with the parameter that takes it."""
    if "--" in words:
        raise NotPlain
    command, rest, flags = None, iter(words), _by_flag(COMMON)
    given: list[tuple[Parameter, Any]] = []
    arguments: list[Parameter] = []
    for word in rest:
        if word.startswith("-") and word != "-" and not is_prose(word):
            flag, is_joined, value = word.partition("=") if word.startswith("--") else (word, "", "")
            if flag not in flags or (is_joined and flags[flag][0].is_flag):
                raise NotPlain
            one, is_on = flags[flag]
            given.append((one, is_on if one.is_flag else value if is_joined else next(rest, None)))
        elif arguments:
            given.append((arguments[0] if arguments[0].multiple else arguments.pop(0), word))
        elif command or not (found := find(word)):
            raise NotPlain
        elif isinstance(found, Family):
            find, without_command = found.find, None
        else:
            command = found
            flags |= _by_flag(command.parameters)
            arguments = [one for one in command.parameters if not one.flags]
    if not (command := command or without_command):
        raise NotPlain
    return command, given


def _by_flag(parameters: Sequence[Parameter]) -> dict[str, tuple[Parameter, bool]]:
    """Each flag's option, and whether the flag turns it on."""
    return {
        flag: (one, not place)
        for one in parameters
        for pair in one.flags
        for place, flag in enumerate(pair.split("/"))
    }


def _value(parameter: Parameter, given: list[tuple[Parameter, Any]]) -> Any:
    values = tuple(_typed(parameter, value) for one, value in given if one is parameter)
    if (parameter.required and not values) or (len(values) > 1 and not parameter.multiple):
        raise NotPlain
    return values if parameter.multiple else values[0] if values else parameter.default


def _typed(parameter: Parameter, value: Any) -> Any:
    if parameter.is_flag:
        return value
    if value is None or not value.strip() or (parameter.choices and value not in parameter.choices):
        raise NotPlain
    if parameter.type is not int:
        return value
    if not value.isdecimal() or len(value) > _LONGEST_NUMBER or int(value) < (parameter.least or 0):
        raise NotPlain
    return int(value)

"""Arguments and options that several commands share."""

import sys
from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any

from waypost import limits
from waypost.cli.command import Function, Parameter, argument, option
from waypost.cli.door import Door
from waypost.errors import BadInput

DEFAULT_LIMIT = 50
_LONGEST_FILE = 5 * limits.DOCUMENT  # bytes; the store then counts the characters


def _priority(_door: Door, value: Any) -> Any:
    def read(text: str) -> int:
        if text.upper().removeprefix("P") not in tuple("01234"):
            raise BadInput(f"{text[:60]!r} is not a priority. Use 0 (most urgent) to 4.")
        return int(text[-1])

    return (
        tuple(map(read, split(value))) if isinstance(value, tuple) else None if value is None else read(value)
    )


def _from_stdin(door: Door, value: str | None) -> str | None:
    return _read(door, "-") if value == "-" else value


def priority(**settings: Any) -> Parameter:
    return option("-p", "--priority", metavar="0-4", read=_priority, help="0 is the most urgent.", **settings)


def text(*names: str, help: str, **settings: Any) -> Parameter:
    """An option for prose. Its value `-` is read from stdin, and each repeat adds a line."""
    default = settings.pop("default", None)

    def joined(door: Door, values: tuple[str, ...]) -> str | None:
        parts = (_from_stdin(door, one) for one in dict.fromkeys(values))
        return "\n".join(filter(None, parts)) if values else default

    return option(
        *names, may_be_empty=True, multiple=True, metavar="TEXT", read=joined, help=help, **settings
    )


def many(*names: str, metavar: str, help: str, **settings: Any) -> Parameter:
    return option(*names, multiple=True, metavar=metavar, help=f"{help} Repeatable.", **settings)


def file(what: str, *aliases: str) -> Parameter:
    help = f"Read the {what} from a file, or - for stdin."
    return option("--file", *aliases, "file", metavar="PATH", help=help)


def together(*declared: Callable[[Any], Any]) -> Callable[[Function], Function]:
    """Several options as one decorator, in the order of the help."""
    return lambda function: reduce(lambda inner, option: option(inner), reversed(declared), function)


task_id = argument("task_id", metavar="ID")
own_task_id = argument("task_id", metavar="[ID]", required=False, may_be_empty=True)
words = argument("words", metavar="[WORD]...", multiple=True)
text_argument = together(argument("text", required=False, read=_from_stdin), file("text"))
paths = many("--path", "paths", metavar="GLOB", help="Files that it concerns.", may_be_empty=True)
when = option(
    "--when",
    may_be_empty=True,
    metavar="TEXT",
    help="Which future tasks need this record. Use the words that those tasks would use, and do not repeat "
    f"the record. About 25 words; at most {limits.WHEN} characters.",
)


limit = option(
    "-n",
    "--limit",
    type=int,
    default=DEFAULT_LIMIT,
    metavar="N",
    help=f"Show at most N; 0 shows all. Default: {DEFAULT_LIMIT}.",
)
record_limit = option(
    "-n",
    "--limit",
    type=int,
    metavar="N",
    help="Show the newest N of each list; 0 shows all, and long texts whole. "
    "Default: 20, or all with --json.",
)


def split(values: Iterable[str]) -> tuple[str, ...]:
    """`-l a,b` is `-l a -l b`. A value with nothing between its commas stays, as an empty one."""
    parts = ([part.strip() for part in value.split(",") if part.strip()] for value in values)
    return tuple(part for found in parts for part in found or [""])


def given_or_read(door: Door, text: str | None, path: str | None, what: str) -> str | None:
    if path is None:
        return text
    if text is not None:
        raise BadInput(f"The {what} is given twice. Give it as text or with --file, not both.")
    return _read(door, path)


def required_text(door: Door, text: str | None, path: str | None, what: str) -> str:
    found = given_or_read(door, text, path, what)
    if found is None:
        raise BadInput(f"The {what} is missing. Give it as text, with --file PATH, or as - to read stdin.")
    return found


def id_and_text(
    door: Door, first: str | None, text: str | None, path: str | None, what: str
) -> tuple[str | None, str]:
    """Read `[ID] TEXT`, where one argument is the text unless a file gives that."""
    if text is None and path is None and first is not None:
        return None, _read(door, "-") if first == "-" else first
    return first, required_text(door, text, path, what)


def _read(door: Door, path: str) -> str:
    from waypost.system import textfile

    if path != "-":
        return textfile.read(path, _LONGEST_FILE)
    if door.has_read_stdin or sys.stdin is None:
        raise BadInput("Stdin can give only one text. Put the others in arguments or files.")
    door.has_read_stdin = True
    return textfile.read_stream(sys.stdin.buffer, "Stdin", _LONGEST_FILE)

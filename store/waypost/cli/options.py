"""Arguments and options that several commands share."""

import sys
from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any, TypeVar

import click

from waypost import limits
from waypost.errors import BadInput

Function = TypeVar("Function", bound=Callable[..., Any])

DEFAULT_LIMIT = 50
_LONGEST_FILE = 5 * limits.DOCUMENT  # bytes; the store then counts the characters
_STDIN_READ = "waypost.stdin_read"
# Hides text that looks like an option from the parser. No real argument can hold it.
SHIELD = "\0"
# Under this key, the context keeps how many words followed `--`, if it was given.
AFTER_DASHES = "waypost.after_dashes"


class MayBeEmpty(click.Option):
    """An option whose empty value clears a field or says nothing. Any other is refused when it is empty."""


class Verbatim(click.Argument):
    """An argument that is passed on as it is, even when it is empty."""


def _priority(_context: click.Context, _option: click.Parameter, value: Any) -> Any:
    def read(text: str) -> int:
        if text.upper().removeprefix("P") not in tuple("01234"):
            raise BadInput(f"{text[:60]!r} is not a priority. Use 0 (most urgent) to 4.")
        return int(text[-1])

    return (
        tuple(map(read, split(value))) if isinstance(value, tuple) else None if value is None else read(value)
    )


def _from_stdin(context: click.Context, _option: click.Parameter, value: str | None) -> str | None:
    return _read("-", context) if value == "-" and not context.resilient_parsing else value


def priority(**settings: Any) -> Callable[[Function], Function]:
    return click.option(
        "-p", "--priority", metavar="0-4", callback=_priority, help="0 is the most urgent.", **settings
    )


def text(*names: str, help: str, **settings: Any) -> Callable[[Function], Function]:
    """An option for prose. Its value `-` is read from stdin, and each repeat adds a line."""
    default = settings.pop("default", None)

    def joined(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> str | None:
        parts = (_from_stdin(context, option, one.removeprefix(SHIELD)) for one in dict.fromkeys(values))
        return "\n".join(filter(None, parts)) if values else default

    return click.option(
        *names, cls=MayBeEmpty, multiple=True, metavar="TEXT", callback=joined, help=help, **settings
    )


def many(*names: str, metavar: str, help: str, **settings: Any) -> Callable[[Function], Function]:
    return click.option(*names, multiple=True, metavar=metavar, help=f"{help} Repeatable.", **settings)


def file(what: str, *aliases: str) -> Callable[[Function], Function]:
    help = f"Read the {what} from a file, or - for stdin."
    return click.option("--file", *aliases, "file", metavar="PATH", help=help)


def together(*declared: Callable[[Any], Any]) -> Callable[[Function], Function]:
    """Several options as one decorator, in the order of the help."""
    return lambda function: reduce(lambda inner, option: option(inner), reversed(declared), function)


task_id = click.argument("task_id", metavar="ID")
own_task_id = click.argument("task_id", metavar="[ID]", required=False, cls=Verbatim)
words = click.argument("words", metavar="[WORD]...", nargs=-1)
text_argument = together(click.argument("text", required=False, callback=_from_stdin), file("text"))
paths = many("--path", "paths", metavar="GLOB", help="Files that it concerns.", cls=MayBeEmpty)
when = click.option(
    "--when",
    cls=MayBeEmpty,
    metavar="TEXT",
    help="The future work that should be shown this decision or memory, in the words that such a task would "
    f"use, not the record's own. About 25 words; at most {limits.WHEN} characters.",
)


def limit(function: Function) -> Function:
    help = f"Show at most N; 0 shows all. Default: {DEFAULT_LIMIT}."
    return click.option("-n", "--limit", type=int, default=DEFAULT_LIMIT, metavar="N", help=help)(function)


def record_limit(function: Function) -> Function:
    help = (
        "Show the newest N of each list; 0 shows all, and long texts whole. Default: 20, or all with --json."
    )
    return click.option("-n", "--limit", type=int, metavar="N", help=help)(function)


def split(values: Iterable[str]) -> tuple[str, ...]:
    """`-l a,b` is `-l a -l b`. A value with nothing between its commas stays, as an empty one."""
    parts = ([part.strip() for part in value.split(",") if part.strip()] for value in values)
    return tuple(part for found in parts for part in found or [""])


def given_or_read(text: str | None, path: str | None, what: str) -> str | None:
    if path is None:
        return text
    if text is not None:
        raise BadInput(f"The {what} is given twice. Give it as text or with --file, not both.")
    return _read(path, click.get_current_context())


def required_text(text: str | None, path: str | None, what: str) -> str:
    found = given_or_read(text, path, what)
    if found is None:
        raise BadInput(f"The {what} is missing. Give it as text, with --file PATH, or as - to read stdin.")
    return found


def id_and_text(first: str | None, text: str | None, path: str | None, what: str) -> tuple[str | None, str]:
    """Read `[ID] TEXT`, where one argument is the text unless a file gives that."""
    if text is None and path is None and first is not None:
        return None, _read("-", click.get_current_context()) if first == "-" else first
    return first, required_text(text, path, what)


def _read(path: str, context: click.Context) -> str:
    from waypost.system import textfile

    if path != "-":
        return textfile.read(path, _LONGEST_FILE)
    if context.meta.get(_STDIN_READ) or sys.stdin is None:
        raise BadInput("Stdin can give only one text. Put the others in arguments or files.")
    context.meta[_STDIN_READ] = True
    return textfile.read_stream(sys.stdin.buffer, "Stdin", _LONGEST_FILE)

"""What the store accepts. Input past a limit is refused before anything is written."""

from collections.abc import Iterable, Sequence

from waypost.errors import BadInput

LINE = 500  # characters in a title, a choice or a path
CRITERION = 2_000  # characters in an acceptance criterion
WHEN = 300  # characters on the future work that should be shown a decision or a memory
NAME = 100  # characters in a name, a label, an id or a key
TEXT = 100_000  # characters in a description, a note or any other prose
DOCUMENT = 1_000_000  # characters in a stored document
BRIEFING = 10_000_000  # bytes in a briefing
ITEMS = 200  # labels, paths, criteria or alternatives on one record
PLAN = 2_000_000  # characters in a plan file, with its variables filled in
PLAN_LINES = 50_000  # lines in a plan file
STEPS = 1_000  # steps in a plan file
WAITS = 5_000  # dependencies in a plan file
TERMS = 50  # terms in a search or a filter
HOOK_INPUT = 50_000_000  # bytes that a host gives a hook, a tool's whole output among them
TOOL_INPUT = 10_000_000  # characters in all the arguments of one MCP call
MARKDOWN_FILE = 2_000_000  # bytes in an imported decision record or memory file
IMPORT_FILE = 1_000_000_000  # bytes in an imported export
# Each of the next three holds the one before, so that whatever is stored can be imported and synced.
EVENT = 10_000_000  # characters in one change, as a line of the journal
IMPORT_LINE = EVENT  # characters in a line of an imported export
SEGMENT = 64 << 20  # bytes in a file on the sync branch
NESTING = 100  # levels of JSON in one change


def text(value: str, what: str, *, required: bool = False, limit: int = TEXT) -> str:
    """Checked prose, with plain newlines and no blank lines at its ends."""
    if len(value) > limit:
        raise BadInput(f"The {what} has {len(value):,} characters; the limit is {limit:,}. Shorten it.")
    if not value.isascii():
        try:
            value.encode()
        except UnicodeEncodeError:
            raise BadInput(f"The {what} is not valid UTF-8. Convert it and try again.") from None
    value = value.replace("\r\n", "\n").replace("\0", "\u2400").rstrip().lstrip("\n")
    if required and not value:
        raise BadInput(f"The {what} is empty. Give it some text.")
    return value


def line(value: str, what: str, *, limit: int = LINE) -> str:
    """Checked text that is not empty, on one line."""
    return " ".join(text(value, what, required=True, limit=limit).split())


def name(value: str, what: str = "name") -> str:
    """A checked name, label, id or key."""
    return line(value, what, limit=NAME)


def when(value: str) -> str:
    """A checked `when`, on one line. An empty one clears."""
    return " ".join(text(value, "`when` line", limit=WHEN).split())


def lines(values: Iterable[str], what: str, *, limit: int = LINE) -> list[str]:
    """Checked lines in their order, each once."""
    return list(few([*dict.fromkeys(line(value, what, limit=limit) for value in given(values))], what))


def few(values: Sequence[str], what: str) -> Sequence[str]:
    """The values, unless there are more than one record takes."""
    if len(values) > ITEMS:
        raise BadInput(f"A record takes at most {ITEMS} of {what}, not {len(values):,}. Split it.")
    return values


def event(line: str) -> str:
    """The journal line, unless it is too long to sync."""
    if len(line) > EVENT:
        raise BadInput(f"That change takes {len(line):,} characters; the limit is {EVENT:,}. Shorten it.")
    return line


def one_of(value: str, choices: Sequence[str], what: str) -> str:
    """The value, if it is one of the choices."""
    if value not in choices:
        raise BadInput(f"{value[:60]!r} is not a {what}. Use one of: {', '.join(choices)}.")
    return value


def given(values: Iterable[str]) -> tuple[str, ...]:
    """A list as a caller gives it. A bare string is one item; an empty one clears, and is none."""
    return tuple(value for value in several(values) if value != "")


def several(values: Iterable[str]) -> tuple[str, ...]:
    """A list in which a bare string, even an empty one, is one item."""
    return (values,) if isinstance(values, str) else tuple(values)


def filled(values: Iterable[str] | None, what: str) -> tuple[str, ...]:
    """The values, unless one is blank. That is an unset variable, and must not pass for one left out."""
    found = () if values is None else several(values)
    if not all(value.strip() for value in found):
        raise BadInput(f"The {what} is empty. Give it a value, or leave it out.")
    return found

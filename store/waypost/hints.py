"""What to do next, said in no door's terms. Each door words it for its own user.

The tool hook loads this with `errors`, so it imports nothing that is slow to load.
"""

import sys
from collections.abc import Callable

# A process of 0.1.0 that outlives an upgrade loads its late modules from this release, and most of them
# lead here. That release has no check of its own. Textual prints `__rich__` in place of a traceback.
if sys.modules["waypost"].__version__ == "0.1.0":
    _said = "Waypost was upgraded while this was running. Restart it."
    _error = sys.modules["waypost.errors"].StoreError(_said)
    _error.__rich__ = lambda: _said
    raise _error

# Upkeep that only the command line offers. The other doors send their user to a terminal for it.
_UPKEEP = ("init", "doctor", "backup", "restore", "setup", "sync", "config", "import", "export", "team")


class Hint:
    """A next step: `Hint("open it again", "reopen", task.id)`.

    `purpose` completes "To ...". `operation` has the name of its command, and `subjects` and `options` are
    that command's arguments and flags, with capitals for what the reader fills in. With no operation, the
    step is the same call again with these options.
    """

    def __init__(self, purpose: str, operation: str = "", /, *subjects: object, **options: object) -> None:
        self.purpose = purpose
        self.operation = operation
        self.subjects = subjects
        self.options = options

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Hint) and vars(other) == vars(self)

    def __repr__(self) -> str:
        return f"Hint({self.purpose!r}, {as_command(self)})"


# Spells a hint as a command, a tool, a method or a key. None where the door has no way to do it.
Wording = Callable[[Hint], str | None]


def as_command(hint: Hint) -> str:
    """The command line's wording, which is also the default."""
    words = [*map(_quoted, hint.subjects)]
    if hint.operation == "verify" and words[1:]:
        words.insert(1, "--")  # so that the command's flags are not taken for ours
    for name, value in hint.options.items():
        flag = f"--{name.replace('_', '-')}"
        words += [flag] if value is True else [flag, _quoted(value)]
    if not hint.operation:
        return f"add {' '.join(words)}"
    return f"`{' '.join(('waypost', hint.operation, *words))}`"


def in_a_terminal(hint: Hint) -> str | None:
    """What another door says of an operation that it lacks: the command if it is upkeep, and else nothing."""
    return f"run {as_command(hint)} in a terminal" if hint.operation.partition(" ")[0] in _UPKEEP else None


class Message(str):
    """A cause, then a sentence for each hint that the door can word. Both are also kept apart."""

    cause: str
    hints: tuple[Hint, ...]

    def __new__(cls, cause: str, hints: tuple[Hint, ...] = (), wording: Wording = as_command) -> "Message":
        steps = [f"To {hint.purpose}: {way}." for hint in hints if (way := wording(hint))]
        gap = "\n" if "\n" in cause else " "
        message = super().__new__(cls, gap.join(part for part in (cause, " ".join(steps)) if part))
        message.cause, message.hints = cause, hints
        return message


def _quoted(value: object) -> str:
    """So that a key or a name with odd characters stays one word when the command is pasted."""
    text = str(value)
    if text and all(letter.isalnum() or letter in "-_.,:/=+@" for letter in text):
        return text
    return "'" + text.replace("'", "'\\''") + "'"

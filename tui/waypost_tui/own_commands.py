"""The person's own commands: their shape, the ones that are shipped, and how values become arguments."""

import os
import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from waypost.errors import BadInput, Refused

VALUES = ("id", "title", "worktree", "branch", "file", "line")
# Doubled braces stand for themselves, and so does a shell's ${name}.
_PLACE = re.compile(r"\{(\{[a-z_]+\})\}|(?<!\$)\{([a-z_]+)\}")
_SHELLS = ("sh", "bash", "dash", "zsh", "ksh", "fish", "nu", "csh", "tcsh", "pwsh")
# Editors take + for a command, and many programs take @ for a file of arguments.
_OPTION_MARKS = ("-", "+", "@")


class Command(NamedTuple):
    """With no `run`, it is the shipped shell or editor, which the environment names."""

    name: str
    description: str
    run: tuple[str, ...] = ()
    keys: tuple[str, ...] = ()
    wait: bool = False
    background: bool = False


SHIPPED = (
    Command("shell", "Open a shell in the worktree"),
    Command("editor", "Open the file or the worktree in your editor"),
    Command("lazygit", "Open lazygit in the worktree", ("lazygit",)),
)
SHIPPED_NAMES = tuple(command.name for command in SHIPPED)


def _names(word: str) -> list[str]:
    return [name for _, name in _PLACE.findall(word) if name]


def check(run: Sequence[str]) -> None:
    """Refuse a command in which a value would be the program, an option or a piece of a script."""
    for at, word in enumerate(run):
        for name in _names(word):
            if name not in VALUES:
                known = ", ".join(f"{{{one}}}" for one in VALUES)
                raise BadInput(f"{{{name}}} is not a value. Use {known}, or double the braces to keep them.")
            if at == 0:
                raise BadInput(f"{{{name}}} cannot name the program. Pass it as an argument.")
            if re.search(r"""[\s;|&`'"$<>()]""", word) or _is_script(run[:at]):
                raise BadInput(
                    f"{{{name}}} would be read as part of a script. Make it an argument of its own, "
                    f"""as in ["sh", "-c", 'echo "$1"', "sh", "{{{name}}}"]."""
                )
            if name != "line" and word.startswith(_OPTION_MARKS) and "=" not in word.partition("{")[0]:
                raise BadInput(f"{{{name}}} would be part of an option's name. Write --option={{{name}}}.")


def _is_script(before: Sequence[str]) -> bool:
    """Whether only options stand between a shell and the next argument, which the shell would then run."""
    shell = next((at for at, word in enumerate(before) if os.path.basename(word) in _SHELLS), None)
    if shell is None:
        return False
    pairs = pairwise(before[shell:])
    return all(word.startswith("-") or re.fullmatch(r"-\w*[oO]", last) for last, word in pairs)


def arguments(command: Command, values: Mapping[str, str]) -> list[str]:
    """The command with the values in their places. What a value holds is never looked into again."""
    filled = []
    for at, word in enumerate(command.run):
        if missing := [name for name in _names(word) if not values.get(name)]:
            raise Refused(f"{command.name} needs a {missing[0]}, and the selection has none here.")
        text = _PLACE.sub(lambda found: found[1] or values[found[2]], word)
        if text.startswith(_OPTION_MARKS) and text[0] != word[0] and "--" not in command.run[:at]:
            raise Refused(
                f"The {_names(word)[0]} begins with {text[0]}, so {command.name} would take it "
                'for an option. Put "--" before it in commands.toml.'
            )
        filled.append(text)
    return filled

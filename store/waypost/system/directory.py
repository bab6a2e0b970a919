"""`-C DIR`: running as if started in another folder."""

import os

from waypost.errors import BadInput
from waypost.system.gitdir import as_text


def change_to(folder: str) -> None:
    """Change the process's folder. As in git, each counts from the last."""
    if not folder.strip():  # an unset variable, which would send the write to another project
        raise BadInput("The value of -C is empty. Give it a folder, or leave it out.")
    try:
        os.chdir(folder)
        os.environ["PWD"] = os.getcwd()  # for the programs that we start
    except OSError as error:
        raise BadInput(
            f"Cannot change to {as_text(folder)[:300]!r} ({error.strerror}). Give -C a folder that exists."
        ) from None


def take_from(arguments: list[str]) -> tuple[list[str], list[str]]:
    """Split a hook's arguments into the folders given with -C, and the rest."""
    folders, rest, words = [], [], iter(arguments)
    for word in words:
        if word.startswith("-C"):
            folders.append(word[2:] or next(words, ""))
        else:
            rest.append(word)
    return folders, rest

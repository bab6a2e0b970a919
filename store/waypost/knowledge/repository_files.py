"""The files that documents point to. A pointer can come from elsewhere, so none may leave the project."""

import os

from waypost import limits
from waypost.db import paths
from waypost.db.call import Call
from waypost.errors import BadInput, NotFound
from waypost.system import textfile


def name_of(call: Call, given: str) -> str:
    """The file's path from the top of the project, given one from the caller's directory."""
    path = os.path.realpath(
        os.path.join(call.cwd, limits.text(given, "file's path", required=True, limit=limits.LINE))
    )
    name = os.path.relpath(path, paths.top(call))
    if _inside(call, name) is None:
        raise BadInput(f"{given} is outside the project, so it cannot be pointed to. Store its text instead.")
    if not os.path.isfile(path):
        raise BadInput(f"There is no file {given}. Check the path.")
    read(call, name)  # so that a file which could never be shown is refused now
    return name


def path_of(call: Call, name: str) -> str:
    """Where a pointer's file is in this checkout."""
    path = _inside(call, name)
    if path is None or not os.path.isfile(path):
        raise NotFound(f"{name} is not in this checkout. It may be on another branch, or have moved.")
    return path


def read(call: Call, name: str) -> str:
    """The text of a pointer's file."""
    text = textfile.read(path_of(call, name), limits.DOCUMENT * 4)
    if "\0" in text:
        raise BadInput(f"{name} is not a text file. Point to a Markdown file that links to it.")
    return text


def _inside(call: Call, name: str) -> str | None:
    top = paths.top(call)
    path = os.path.realpath(os.path.join(top, name.replace("\0", "")))
    parts = os.path.relpath(path, top).split(os.sep)
    return None if {os.pardir, ".git"} & set(parts) else path

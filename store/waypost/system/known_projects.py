"""The projects that the workstation has seen, kept in the user's state folder.

Each has a file of its own, so that two open workstations never overwrite each other's list.
"""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from waypost.errors import WaypostError


class Known(NamedTuple):
    """A store's folder, and the checkout from which it is opened."""

    store: str
    checkout: str


def of(store: Path, cwd: str) -> Known:
    """The project of an open store. Its main checkout is preferred, since worktrees come and go."""
    store = store.resolve()
    if store.parent.name == ".git":
        return Known(str(store), str(store.parent.parent))
    return Known(str(store), str(store.parent) if store.name == ".waypost" else os.path.realpath(cwd))


def every() -> list[Known]:
    """Every remembered project. A file that cannot be read is passed over."""
    found = []
    for file in _folder().glob("*.json"):
        with suppress(OSError, ValueError, TypeError, KeyError):
            kept = json.loads(file.read_bytes())
            project = Known(os.fspath(kept["store"]), os.fspath(kept["checkout"]))
            found += [project] if file == _file(project) else []
    return sorted(found)


def remember(project: Known) -> None:
    """Add the project. With no place to write, the workstation works on without the list."""
    file, text = _file(project), json.dumps(project._asdict()).encode()
    with suppress(OSError):
        if not (file.exists() and file.read_bytes() == text):
            file.parent.mkdir(parents=True, exist_ok=True)
            draft = file.with_suffix(f".{os.getpid()}")
            draft.write_bytes(text)
            draft.replace(file)


def forget(project: Known) -> None:
    """Take the project off the list. Its store is not touched."""
    try:
        _file(project).unlink(missing_ok=True)
    except OSError as error:
        raise WaypostError(f"Cannot remove {_file(project)} ({error.strerror}).") from None


def _folder() -> Path:
    state = os.environ.get("XDG_STATE_HOME", "")
    return Path(
        state if os.path.isabs(state) else os.path.expanduser("~/.local/state"), "waypost", "projects"
    )


def _file(project: Known) -> Path:
    return _folder() / f"{hashlib.sha256(os.fsencode(project.store)).hexdigest()[:16]}.json"

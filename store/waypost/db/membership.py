"""Whether this store has joined a team. It is a file in the store's folder, so a restore leaves it alone."""

import json
import os
from contextlib import suppress

from waypost.db import location
from waypost.errors import StoreError
from waypost.hints import Hint


class Membership:
    """The hub's URL without its password, the project there, and this store's id among the team's."""

    # Not a NamedTuple, which takes longer to define than a claim can spare.
    def __init__(self, url: str, project: str, store: str) -> None:
        self.url = url
        self.project = project
        self.store = store

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Membership) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash(self.store)


def read(folder: str) -> Membership | None:
    """None if the store has joined no team."""
    path = os.path.join(folder, location.TEAM)
    try:
        with open(path, "rb") as file:
            found, inode = json.load(file), os.fstat(file.fileno()).st_ino
        # A copy of the folder is another store, and must not answer for the claims of the first.
        is_copy = found.get("inode", inode) != inode
        return Membership(
            str(found["url"]), str(found["project"]), f"{found['store']}{f'-{inode}' * is_copy}"
        )
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        raise StoreError(
            f"{path} cannot be read. Delete it, then join the team again; no work is lost.",
            Hint("check the store", "doctor"),
        ) from None


def write(folder: str, membership: Membership) -> None:
    """Record that the store has joined, all or nothing."""
    path = os.path.join(folder, location.TEAM)
    with open(draft := f"{path}.{os.getpid()}", "w") as file:
        json.dump(vars(membership) | {"inode": os.fstat(file.fileno()).st_ino}, file)
        file.flush()
        os.fsync(file.fileno())
    os.replace(draft, path)
    location.ring_relay(folder)


def remove(folder: str) -> None:
    """Leave the team. The relay sees that, and ends."""
    with suppress(FileNotFoundError):
        os.remove(os.path.join(folder, location.TEAM))
    location.ring_relay(folder)

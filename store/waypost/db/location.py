"""Finding the store, and reaching it without git or Peewee. The tool hook imports this, so it stays light."""

import os
import stat
import sys
from collections.abc import Iterator

from waypost.errors import StoreError
from waypost.system.gitdir import as_text, common_git_dir, is_git_dir, present, upwards

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection, connect, sqlite_version
    from sqlite3 import Cursor as Cursor
    from sqlite3 import Error as Error
else:  # the same objects, without the `datetime` that the package loads and the tool hook cannot afford
    from _sqlite3 import Connection, Cursor, Error, connect, sqlite_version  # noqa: F401

SCHEMA_VERSION = 2  # one more than the steps in schema.MIGRATIONS, which is too slow to import here
OLDEST_SQLITE = (3, 32)

DATABASE = "waypost.db"
LOCK = "lock"
SYNC_LOCK = "sync-lock"
CHANGED = "changed"
BACKUPS = "backups"
DRAFTS = "drafts"
TRAIL = "trail"
TRAIL_LOCK = "trail-lock"
TEAM = "team.json"
TEAM_URL, TEAM_PROJECT = "WAYPOST_TEAM_URL", "WAYPOST_TEAM_PROJECT"  # variables
RELAY = "relay"
RELAY_BELL = "relay/bell"
RELAY_TROUBLE = "relay/trouble"

_IN_GIT = "waypost"
_OUTSIDE_GIT = ".waypost"


def find(cwd: str, override: str | None) -> tuple[str, bool]:
    """The store's folder for `cwd`, and whether it is there. If not, that is where one would go.

    Every door starts here, so this is also where an SQLite that is too old is refused.
    """
    if tuple(map(int, sqlite_version.split("."))) < OLDEST_SQLITE:
        raise StoreError(
            f"Waypost needs SQLite {OLDEST_SQLITE[0]}.{OLDEST_SQLITE[1]} or later, and this Python has "
            f"{sqlite_version}. Install Waypost with a Python that has a newer one, such as uv's own."
        )
    if override:
        folder = os.path.abspath(os.path.join(cwd, os.path.expanduser(override)))
        return folder, present(os.path.join(folder, DATABASE))
    for directory in upwards(cwd):
        shared = common_git_dir(directory)
        git_dir = shared or (directory if is_git_dir(directory) else None)
        for folder in (*(_homes(git_dir) if git_dir else ()), os.path.join(directory, _OUTSIDE_GIT)):
            if present(folder):
                return folder, True
        if git_dir is None:
            continue
        if not present(git_dir):
            raise StoreError(
                f"{as_text(directory)} belongs to a git repository that is no longer at "
                f"{as_text(git_dir)}. Run `git worktree repair` in its new place."
            )
        # A bare repository with no store of its own goes on using one above it.
        if (
            not shared
            and directory != (parent := os.path.dirname(directory))
            and (above := find(parent, None))[1]
        ):
            return above
        return os.path.join(git_dir, _IN_GIT), False
    return os.path.join(os.path.abspath(cwd), _OUTSIDE_GIT), False


def _homes(git_dir: str) -> Iterator[str]:
    """Where a repository's store can be. The first that is there serves every worktree."""
    yield os.path.join(git_dir, _IN_GIT)
    yield os.path.join(git_dir, _OUTSIDE_GIT)  # where 0.1.0 made it in a bare repository
    if common_git_dir(parent := os.path.dirname(git_dir)) == git_dir:
        yield os.path.join(parent, _OUTSIDE_GIT)  # made before `git init`


def second_store(folder: str) -> str | None:
    """The store that 0.1.0 made in a bare repository's own folder, when its worktrees had this one."""
    git_dir, name = os.path.split(folder)
    other = os.path.join(git_dir, _OUTSIDE_GIT)
    is_there = name == _IN_GIT and os.path.exists(os.path.join(other, DATABASE))
    return other if is_there and is_git_dir(git_dir) else None


def database_uri(folder: str, file_name: str = DATABASE) -> str:
    """The URI that opens the database but never makes it, so a deleted store cannot come back empty."""
    path = os.fsencode(os.path.join(folder, file_name))
    return (
        f"file:{''.join(chr(b) if 32 < b < 127 and b not in b'%?#' else f'%{b:02X}' for b in path)}?mode=rw"
    )


def connect_bare(folder: str) -> Connection | None:
    """A connection for writes that may be lost, such as a lease. None if the store has another schema."""
    connection = connect(database_uri(folder), uri=True, timeout=1, isolation_level=None)
    is_usable = False
    try:
        connection.execute("PRAGMA synchronous = NORMAL")
        is_usable = connection.execute("PRAGMA user_version").fetchone()[0] == SCHEMA_VERSION
    finally:
        if not is_usable:
            connection.close()
    return connection if is_usable else None


def announce(folder: str) -> None:
    """Wake the watchers. They follow this file, since the database changes before a commit can be read."""
    ring_relay(folder)
    try:
        with open(os.path.join(folder, CHANGED), "wb") as file:
            file.write(b".")
    except OSError:
        return  # the commit stands, and watchers also poll


def ring_relay(folder: str, word: bytes = b"\n") -> bool:
    """Wake the store's relay through the named pipe that it sleeps on. False if no relay is there."""
    try:
        bell = os.open(f"{folder}/{RELAY_BELL}", os.O_WRONLY | os.O_NONBLOCK | os.O_NOFOLLOW)
    except OSError:  # as it does when nobody reads
        return False
    try:
        return stat.S_ISFIFO(os.fstat(bell).st_mode) and os.write(bell, word) > 0
    except OSError as error:
        return isinstance(error, BlockingIOError)  # it is busy, and has been rung often enough
    finally:
        os.close(bell)


def is_joined(folder: str) -> bool:
    """Whether the store has joined a team."""
    return os.access(f"{folder}/{TEAM}", os.F_OK)


def lacks_relay(folder: str) -> bool:
    """Whether the store has joined a team and has no relay in good order. If it has, that learns of a use."""
    if not is_joined(folder):
        return False
    # An older relay leaves when it hears our version. The package is above this layer, so it is not imported.
    is_there = ring_relay(folder, f"{sys.modules['waypost'].__version__}\n".encode())
    return not is_there or os.access(f"{folder}/{RELAY_TROUBLE}", os.F_OK)


def project_name(folder: str) -> str:
    """The name of the repository or the folder that the store belongs to."""
    home = os.path.dirname(folder)
    if os.path.basename(home) in (".git", ".bare"):
        home = os.path.dirname(home)
    return " ".join(as_text(os.path.basename(home)).removesuffix(".git").split())

"""Changing people's files: every byte that is not ours stays, and all files change or none does."""

import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from waypost.errors import BadInput, StoreError
from waypost.system import textfile

_MOST_BYTES = 2_000_000


class Unreadable(Exception):
    """The text is not what its file should hold. `naming` adds the file and the fix."""


class File(NamedTuple):
    """`path` has its links resolved. `text` is None when there is no such file."""

    name: str
    path: Path
    text: str | None
    mark: bytes = b""
    encoding: str = "utf-8"


class Edit(NamedTuple):
    """`text` is None to delete the file."""

    file: File
    text: str | None


@contextmanager
def naming(file: File) -> Iterator[None]:
    try:
        yield
    except (Unreadable, RecursionError) as error:
        cause = "it is nested too deeply" if isinstance(error, RecursionError) else str(error).rstrip(".")
        raise BadInput(f"Cannot use {file.name}: {cause}. Correct it and run this again.") from None


def read(root: Path, name: str) -> File:
    path = Path(os.path.realpath(root / name))
    try:
        found = path.stat()
        if not stat.S_ISREG(found.st_mode):
            raise BadInput(f"{name} is not a file. Move it away and run this again.")
        if found.st_size > _MOST_BYTES:
            raise BadInput(f"{name} is over the limit of {_MOST_BYTES:,} bytes. Shorten it.")
        data = path.read_bytes()
    except FileNotFoundError:
        return File(name, path, None)
    except OSError as error:
        raise BadInput(f"Cannot read {name}: {error.strerror}. Check the path and its permissions.") from None
    encoding = textfile.encoding_of(data)
    own_mark = "\ufeff".encode(encoding)
    mark = own_mark if data.startswith(own_mark) else b""
    try:
        # Bytes of an older encoding pass through untouched.
        return File(name, path, data[len(mark) :].decode(encoding, "surrogateescape"), mark, encoding)
    except UnicodeDecodeError:
        raise BadInput(f"{name} is not {encoding.upper()} text. Save it as UTF-8.") from None


def newline_of(text: str) -> str:
    if "\n" not in text:
        return "\r" if "\r" in text else "\n"
    return "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"


def require_writable(edits: Sequence[Edit]) -> None:
    for file, _ in edits:
        folder = next(parent for parent in file.path.parents if parent.exists())
        if not os.access(folder, os.W_OK) or (file.text is not None and not os.access(file.path, os.W_OK)):
            raise BadInput(f"{file.name} is read-only. Make it and its folder writable, and run this again.")


def write(edits: Sequence[Edit]) -> None:
    require_writable(edits)
    staged: dict[Path, Path] = {}
    made = {parent for file, _ in edits for parent in file.path.parents if not parent.exists()}
    try:
        # A full disk shows here, before any file has changed.
        for file, text in edits:
            if text is not None:
                staged[file.path] = textfile.temporary_for(file.path)
                data = file.mark + text.encode(file.encoding, "surrogateescape")
                textfile.stage(file.path, [data], staged[file.path])
        for file, text in edits:
            file.path.unlink() if text is None else os.replace(staged[file.path], file.path)
    except OSError as error:
        for temporary in staged.values():
            with suppress(OSError):
                temporary.unlink()
        remove_if_empty(made)
        raise StoreError(
            f"Cannot write {file.name}: {error.strerror}. Run this again once it can be."
        ) from None


def remove_if_empty(folders: set[Path]) -> None:
    for folder in sorted(folders, reverse=True):
        with suppress(OSError):
            folder.rmdir()

"""Reading text as people really save it, and writing a file so that one rename replaces it whole."""

import codecs
import os
import re
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, BinaryIO

from waypost.errors import BadInput

if TYPE_CHECKING:
    from pathlib import Path  # slow to import, and reading needs none

# UTF-32 first: its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
# Not str.splitlines(), which also breaks at characters that JSON allows inside a string.
_LINE_END = re.compile("\r+\n?")
_BLOCK = 1 << 20


def read(path: str | os.PathLike[str], most_bytes: int) -> str:
    """The file's text, with plain newlines."""
    with opened(path, most_bytes) as file:
        return read_stream(file, str(path), most_bytes)


@contextmanager
def opened(path: str | os.PathLike[str], most_bytes: int) -> Iterator[BinaryIO]:
    """The file, unless it is too large. A failure to read it is explained."""
    try:
        with open(path, "rb") as file:
            if os.fstat(file.fileno()).st_size > most_bytes:
                raise _too_large(str(path), most_bytes)
            yield file
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}. Check the path and its permissions.") from None


def read_stream(stream: BinaryIO, source: str, most_bytes: int) -> str:
    """The stream's text, with plain newlines. `source` names it in errors."""
    return "".join(pieces(stream, source, most_bytes))


def pieces(stream: BinaryIO, source: str, most_bytes: int) -> Iterator[str]:
    """The same text, about a megabyte at a time."""
    block = stream.read(_BLOCK)
    encoding = encoding_of(block)
    decoder = codecs.getincrementaldecoder(encoding)()
    size, line, returns = 0, 1, ""
    while True:
        size += len(block)
        if size > most_bytes:
            raise _too_large(source, most_bytes)
        try:
            text = returns + decoder.decode(block, not block)
        except UnicodeDecodeError as error:
            line += _plain_newlines(returns + error.object[: error.start].decode(encoding)).count("\n")
            raise BadInput(
                f"{source}, line {line}: this is not {encoding.upper()} text. Save it as UTF-8."
            ) from None
        if size == len(block):
            text = text.removeprefix("\ufeff")
        # What carriage returns at the end stand for depends on what follows them.
        whole = text.rstrip("\r") if block else text
        returns, whole = text[len(whole) :][:_BLOCK], _plain_newlines(whole)
        line += whole.count("\n")
        yield whole
        if not block:
            return
        block = stream.read(_BLOCK)


def decode(data: bytes) -> str:
    """The text of a file that can no longer be mended, such as a committed one. Bad bytes are replaced."""
    return _plain_newlines(data.decode(encoding_of(data), errors="replace").removeprefix("\ufeff"))


def _plain_newlines(text: str) -> str:
    if "\r" not in text:
        return text
    return _LINE_END.sub(lambda end: "\n" if end[0][-1] == "\n" else "\n" * len(end[0]), text)


def _too_large(source: str, most_bytes: int) -> BadInput:
    return BadInput(f"{source} is over the limit of {most_bytes:,} bytes. Shorten or split it.")


def encoding_of(data: bytes | bytearray) -> str:
    """The encoding that the first bytes show; UTF-8 if they show none."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows by the zero byte in its first ASCII character.
    if data[:2].count(0) == 1 and len(data) > 1:
        return "utf-16-le" if data[0] else "utf-16-be"
    return "utf-8"


def temporary_for(path: "Path") -> "Path":
    """An unused hidden name beside the path."""
    return path.with_name(f".{path.name[:50]}.{os.urandom(4).hex()}.tmp")


def stage(path: "Path", chunks: Iterable[bytes], temporary: "Path") -> None:
    """Write `temporary` through to the disk, with the owner and mode of `path`."""
    temporary.parent.mkdir(parents=True, exist_ok=True)
    with open(temporary, "xb") as stream:
        if path.exists():
            old = path.stat()
            with suppress(PermissionError):
                os.chown(temporary, old.st_uid, old.st_gid)
            temporary.chmod(stat.S_IMODE(old.st_mode))
        stream.writelines(chunks)
        stream.flush()
        os.fsync(stream.fileno())

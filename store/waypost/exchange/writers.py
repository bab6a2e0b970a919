"""What the writers of every export format share: safe file names, replacing files, and escaping Markdown.

A file changes whole, only when it differs, and only if an export wrote it.
"""

import filecmp
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from peewee import ModelSelect

from waypost.db.events import derived_id
from waypost.db.record_row import RecordRow
from waypost.errors import Refused
from waypost.hints import Hint
from waypost.system import textfile
from waypost.util.text import fold, one_line, printable

Row = TypeVar("Row", bound=RecordRow)

_PLAIN = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d)$)[a-z0-9][a-z0-9-]{0,59}")
_HEAD_BYTES = 400
_INLINE = re.compile(r"[\\`*\[\]<|~]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|(?<!\S)#(?=#*(?:\s|$))")
_OPENS_BLOCK = re.compile(r"^(\s*(?:\d+(?=[.)](?:\s|$)))?)((?<=\d)[.)]|[>+=-])")


def oldest_first(table: type[Row], condition: Any = True) -> "ModelSelect[Row]":
    """The rows that meet the condition, in an order that is the same in every clone."""
    return table.select().where(condition).order_by(table.born, table.id)


def file_name(stored: str) -> str:
    """One path component for any stored name. No two share one, even where case is ignored."""
    if _PLAIN.fullmatch(stored):
        return stored
    hint = "-".join(re.findall("[a-z0-9]+", fold(stored[:200])))[:40].rstrip("-")
    return f"{hint or 'x'}_{derived_id(stored, length=10)}"


def signature(name: str) -> str:
    """What marks a file as ours. It names the file, so that a person's copy is not taken for one."""
    return f"{name} is written by waypost export"


def is_signed(head: str, name: str) -> bool:
    return re.search(f'(<!-- |"){re.escape(signature(name))}', head[:_HEAD_BYTES]) is not None


def without_banner(text: str) -> str:
    first, _, rest = text.partition("\n")
    return (
        rest.lstrip("\n") if first.startswith("<!--") and signature("") in " ".join(first.split()) else text
    )


def replace(path: Path, pieces: Iterable[str]) -> bool:
    """Write the file atomically. False when it already said this."""
    temporary = textfile.temporary_for(path)
    try:
        textfile.stage(path, (piece.encode(errors="replace") for piece in pieces), temporary)
        filecmp.clear_cache()  # which trusts sizes and times
        if path.exists() and filecmp.cmp(path, temporary, shallow=False):
            return False
        os.replace(temporary, path)
        return True
    finally:
        with suppress(OSError):
            temporary.unlink()


class Folder:
    """The folder of an export. Names are relative, with at most one folder, and made with `file_name`."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.files: set[str] = set()
        self.written: list[str] = []
        self.removed: list[str] = []

    def put(self, name: str, text: str) -> None:
        path = self.root / name
        if path.parent.is_symlink():
            raise self._in_the_way(path.parent)
        self.files.add(name)
        if os.path.lexists(path):
            if not self._is_ours(name):
                raise self._in_the_way(path)
            if path.read_bytes() == text.encode(errors="replace"):
                return
        replace(path, [text])
        self.written.append(name)

    def put_markdown(self, name: str, blocks: Iterable[str]) -> None:
        banner = f"<!-- {signature(name)}, which replaces any edit. -->\n"
        self.put(name, banner + "".join(f"\n{block}\n" for block in blocks if block))

    def sweep(self, folder: str) -> None:
        """Remove our files there that this export did not put."""
        path = self.root / folder
        if path.is_symlink() or not path.is_dir():
            return
        for name in sorted(f"{folder}/{entry}" for entry in os.listdir(path)):
            if name not in self.files and self._is_ours(name):
                (self.root / name).unlink()
                self.removed.append(name)

    def _is_ours(self, name: str) -> bool:
        path = self.root / name
        if path.is_symlink() or not path.is_file():
            return False
        with open(path, "rb") as file:
            return is_signed(file.read(_HEAD_BYTES).decode(errors="replace"), name)

    def _in_the_way(self, path: Path) -> Refused:
        what = "is a symbolic link" if path.is_symlink() else "was not written by an export"
        return Refused(
            f"{path} {what}, so it was left alone. Move it away.",
            Hint("write to another folder", output="PATH"),
        )


def inline(text: str) -> str:
    """Stored text as one line that cannot pass for markup."""
    return _escaped(one_line(text))


def quoted(text: str) -> str:
    return "\n".join(f"> {_escaped(line)}".rstrip() for line in printable(text).splitlines())


def fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{printable(text)}\n{fence}"


def _escaped(line: str) -> str:
    return _OPENS_BLOCK.sub(r"\1\\\2", _INLINE.sub(r"\\\g<0>", line))

"""Putting a host's parts into their files, and taking them out."""

import json
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from waypost.errors import BadInput
from waypost.hosts.hook_input import HOSTS
from waypost.hosts.setup import files, layout
from waypost.hosts.setup.files import Edit, File
from waypost.hosts.setup.layout import Placed, Project
from waypost.hosts.setup.parts import Instructions, Part
from waypost.session import Session


@dataclass(frozen=True, kw_only=True)
class Change:
    path: str
    action: Literal["created", "updated", "deleted"]
    parts: tuple[str, ...]


def install(cwd: str, host: str) -> tuple[Change, ...]:
    """Also makes the store, if there is none."""
    project = layout.find_project(cwd)
    if project.root == Path.home().resolve():
        raise BadInput("This is your home folder, whose settings apply everywhere. Run this in a project.")
    if not project.has_store:
        # A file that is refused must leave no store behind.
        files.require_writable([edit for edit, _ in _additions(project, host)])
        Session.make_store(cwd)
        project = layout.find_project(cwd)
    additions, originals = _additions(project, host), Originals(project.store)
    empty = [
        folder
        for edit, _ in additions
        for folder in _folders(project, edit.file)
        if folder.is_dir() and not any(folder.iterdir())
    ]
    files.write([edit for edit, _ in additions])
    for folder in empty:
        originals.keep(folder, "")
    for (file, text), parts in additions:
        if _stripped(file.text or "", parts) == (file.text or ""):
            is_lost = (_stripped(text or "", parts) or None) != file.text
            originals.keep(file.path, file.text if is_lost else None)
    originals.save()
    return tuple(
        _change(edit, [part for part in parts if part.add(edit.file.text or "") != (edit.file.text or "")])
        for edit, parts in additions
    )


def remove(cwd: str, host: str) -> tuple[Change, ...]:
    """The store stays, and so do instructions that another installed host reads."""
    project = layout.find_project(cwd)
    originals, edits, changes = Originals(project.store), [], []
    elsewhere = [(name, Instructions()) for name in layout.instruction_files(project.root, host)]
    shared = {
        os.path.realpath(project.root / layout.instruction_file(project.root, other))
        for other in HOSTS
        if other != host and layout.is_installed(project, other)
    }
    for file, parts in _by_file(project, [*layout.placed(project, host), *elsewhere]):
        text = file.text or ""
        with files.naming(file):
            if str(file.path) in shared or (rest := _stripped(text, parts)) == text:
                continue
            original = originals.take(file.path)
            # The saved text is used only while it still says what the file says.
            is_current = original is not None and _comes_to(original, parts, rest)
            edits.append(Edit(file, original if is_current else rest or None))
            changes.append(_change(edits[-1], [part for part in parts if part.strip(text) != text]))
    files.write(edits)
    emptied = {folder for file, text in edits if text is None for folder in _folders(project, file)}
    files.remove_if_empty({folder for folder in emptied if originals.take(folder) is None})
    originals.save()
    return tuple(changes)


def _additions(project: Project, host: str) -> list[tuple[Edit, list[Part]]]:
    additions = []
    for file, parts in _by_file(project, layout.placed(project, host)):
        with files.naming(file):
            if (text := _added(file.text or "", parts)) != file.text:
                additions.append((Edit(file, text), parts))
    return additions


def _by_file(project: Project, placed: Iterable[Placed]) -> list[tuple[File, list[Part]]]:
    grouped: dict[Path, tuple[File, list[Part]]] = {}
    for name, part in placed:
        file = files.read(project.root, name)
        parts = grouped.setdefault(file.path, (file, []))[1]
        if all(part.label != other.label for other in parts):
            parts.append(part)
    return list(grouped.values())


def _added(text: str, parts: Sequence[Part]) -> str:
    for part in parts:
        text = part.add(text)
    return text


def _stripped(text: str, parts: Sequence[Part]) -> str:
    for part in reversed(parts):
        text = part.strip(text)
    return text


def _comes_to(original: str, parts: Sequence[Part], rest: str) -> bool:
    try:
        return _stripped(_added(original, parts), parts) == rest
    except files.Unreadable:
        return False


def _folders(project: Project, file: File) -> list[Path]:
    """The folders that set-up may have made for the file. Links are left alone."""
    named = Path(file.name)
    folders = [named.parent] if named.is_absolute() else [project.root / one for one in named.parents[:-1]]
    return [folder for folder in folders if not folder.is_symlink()]


def _change(edit: Edit, parts: Sequence[Part]) -> Change:
    return Change(
        path=edit.file.name,
        action="deleted" if edit.text is None else "created" if edit.file.text is None else "updated",
        parts=tuple(part.label for part in parts),
    )


class Originals:
    """Kept beside the store, readable by its owner alone. Without it, removal only tidies a little more."""

    def __init__(self, store: Path) -> None:
        self._path = store / "setup.json"
        try:
            saved = json.loads(self._path.read_bytes())
        except (OSError, ValueError):
            saved = {}
        self._texts: dict[str, object] = saved if isinstance(saved, dict) else {}

    def keep(self, path: Path, text: str | None) -> None:
        self._texts[str(path)] = text

    def take(self, path: Path) -> str | None:
        text = self._texts.pop(str(path), None)
        return text if isinstance(text, str) else None

    def save(self) -> None:
        kept = {path: text for path, text in self._texts.items() if text is not None}
        with suppress(OSError):
            self._path.unlink(missing_ok=True)
            if kept:
                with open(os.open(self._path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
                    json.dump(kept, file)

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
from waypost.hosts.setup import files, layout, permissions
from waypost.hosts.setup.files import Edit, File
from waypost.hosts.setup.layout import Placed, Project
from waypost.hosts.setup.parts import Instructions, Part
from waypost.session import Session


@dataclass(frozen=True, kw_only=True)
class Change:
    path: str
    action: Literal["created", "updated", "deleted"]
    parts: tuple[str, ...]


def install(cwd: str, host: str, allow: bool | None = None) -> tuple[Change, ...]:
    """Also makes the store, if there is none. `allow` is about permissions; None keeps the last choice."""
    project = layout.find_project(cwd)
    if project.root == Path.home().resolve():
        raise BadInput("This is your home folder, whose settings apply everywhere. Run this in a project.")
    if allow is None:
        allow = not has_declined(project, host)
    if not project.has_store:
        # A file that is refused must leave no store behind.
        files.require_writable([edit for edit, _ in _updates(project, host, allow)])
        Session.make_store(cwd)
        project = layout.find_project(cwd)
    updates, originals = _updates(project, host, allow), Originals(project.store)
    edits = [edit for edit, _ in updates]
    empty = [
        folder
        for edit in edits
        for folder in _folders(project, edit.file)
        if folder.is_dir() and not any(folder.iterdir())
    ]
    _write(project, edits, originals)
    for folder in empty:
        originals.keep(folder, "")
    for (file, text), parts in updates:
        original = _original(file, parts, originals)
        is_lost = (_stripped(text or "", parts) or None) != original
        originals.keep(file.path, original if is_lost else None)
    originals.keep(_declined(host), None if allow else "")
    originals.save()
    return tuple(
        _change(edit, [part for part in parts if _updated(before, [part], allow) != before])
        for edit, parts in updates
        for before in [edit.file.text or ""]
    )


def has_declined(project: Project, host: str) -> bool:
    """Whether the person said, in this clone, that the host is to be granted no permissions."""
    return Originals(project.store).take(_declined(host)) is not None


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
            if str(file.path) in shared or _stripped(text, parts) == text:
                continue
            edits.append(Edit(file, _original(file, parts, originals)))
            changes.append(_change(edits[-1], [part for part in parts if part.strip(text) != text]))
    _write(project, edits, originals)
    originals.take(_declined(host))
    originals.save()
    return tuple(changes)


def _declined(host: str) -> str:
    return f"no permissions for {host}"


def _write(project: Project, edits: Sequence[Edit], originals: "Originals") -> None:
    files.write(edits)
    emptied = {folder for file, text in edits if text is None for folder in _folders(project, file)}
    for folder in sorted(emptied, reverse=True):
        if folder.is_dir() and not any(folder.iterdir()) and originals.take(folder) is None:
            files.remove_if_empty({folder})


def _updates(project: Project, host: str, allow: bool) -> list[tuple[Edit, list[Part]]]:
    updates = []
    for file, parts in _by_file(project, layout.placed(project, host)):
        with files.naming(file):
            if (text := _updated(file.text or "", parts, allow)) != (file.text or ""):
                updates.append((Edit(file, text or None), parts))
    return updates


def _updated(text: str, parts: Sequence[Part], allow: bool) -> str:
    for part in parts:
        text = part.add(text) if allow or part.label != permissions.LABEL else part.strip(text)
    return text


def _original(file: File, parts: Sequence[Part], originals: "Originals") -> str | None:
    """The file without our parts. The saved text is used only while it still says what the file says."""
    saved, rest = originals.take(file.path), _stripped(file.text or "", parts)
    if rest == (file.text or ""):
        return file.text
    with suppress(files.Unreadable):
        if saved is not None and _round_trip(saved, parts) in (rest, _round_trip(rest, parts)):
            return saved
    return rest or None


def _by_file(project: Project, placed: Iterable[Placed]) -> list[tuple[File, list[Part]]]:
    grouped: dict[Path, tuple[File, list[Part]]] = {}
    for name, part in placed:
        file = files.read(project.root, name)
        parts = grouped.setdefault(file.path, (file, []))[1]
        if all(part.label != other.label for other in parts):
            parts.append(part)
    return list(grouped.values())


def _stripped(text: str, parts: Sequence[Part]) -> str:
    for part in reversed(parts):
        text = part.strip(text)
    return text


def _round_trip(text: str, parts: Sequence[Part]) -> str:
    """What is left once the parts have come and gone, taking the person's empty containers with them."""
    return _stripped(_updated(text, parts, allow=True), parts)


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
    """What files held before set-up, and which hosts are to get no permissions.

    Kept beside the store, readable by its owner alone. Without it, removal only tidies a little more.
    """

    def __init__(self, store: Path) -> None:
        self._path = store / "setup.json"
        try:
            saved = json.loads(self._path.read_bytes())
        except (OSError, ValueError):
            saved = {}
        self._texts: dict[str, object] = saved if isinstance(saved, dict) else {}

    def keep(self, path: Path | str, text: str | None) -> None:
        self._texts[str(path)] = text

    def take(self, path: Path | str) -> str | None:
        text = self._texts.pop(str(path), None)
        return text if isinstance(text, str) else None

    def save(self) -> None:
        kept = {path: text for path, text in self._texts.items() if text is not None}
        with suppress(OSError):
            self._path.unlink(missing_ok=True)
            if kept:
                with open(os.open(self._path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
                    json.dump(kept, file)

"""The invariants as a marked block of the rules files, for agents and reviewers that have no hooks."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from waypost.hosts.hook_input import HOSTS
from waypost.hosts.setup import blocks, files, layout
from waypost.hosts.setup.files import Edit, File
from waypost.hosts.setup.parts import IMPORT
from waypost.operations import queries
from waypost.records import Invariant
from waypost.session import Session
from waypost.util.text import one_line

_BLOCK = "rules"
_SHARED = "AGENTS.md"
_OPENING = """\
## Invariants

Every change must keep these. `waypost rules` writes this list; change it with `waypost invariant`.
"""


@dataclass(frozen=True, kw_only=True)
class Rules:
    """`outdated` are the files that differed from the store."""

    invariants: int
    files: tuple[str, ...]
    outdated: tuple[str, ...]


def update(session: Session, *, write: bool = True) -> Rules:
    root = layout.find_project(session.cwd).root
    in_force: Sequence[Invariant] = session.run(queries.page, "invariants", fresh=False).items
    content = "\n".join((_OPENING, *map(_line, sorted(in_force, key=lambda one: (one.created_at, one.id)))))
    found = _rules_files(root)
    shared = next((file for file in found if file.path == (root / _SHARED).resolve()), None)
    edits, holders = [], []
    for file in found:
        text = file.text or ""
        imports = shared and file is not shared and IMPORT in text.splitlines()
        with files.naming(file):
            if in_force and not imports:
                holders.append(file.name)
                wanted = blocks.put(text, _BLOCK, content)
            else:
                wanted = blocks.drop(text, _BLOCK)
        if wanted != text:
            edits.append(Edit(file, wanted if wanted or (root / file.name).is_symlink() else None))
    if write:
        files.write(edits)
    return Rules(invariants=len(in_force), files=tuple(holders), outdated=tuple(e.file.name for e in edits))


def _rules_files(root: Path) -> list[File]:
    """Those that exist, each once however many links lead to it; or else a new AGENTS.md."""
    found: dict[Path, File] = {}
    for name in (_SHARED, *(layout.instruction_file(root, host) for host in HOSTS)):
        if (file := files.read(root, name)).text is not None:
            found.setdefault(file.path, file)
    return list(found.values()) or [files.read(root, _SHARED)]


def _line(invariant: Invariant) -> str:
    # On one line it can open no heading or fence, and can be no marker.
    text = one_line(f"{invariant.text} ({', '.join((invariant.id, *invariant.paths))})")
    text = text.replace("<!--", "&lt;!--").replace("-->", "--&gt;")
    # Hosts read @path as "include that file".
    return "- " + re.sub(r"\\+@|(?<![A-Za-z0-9])@", r"\\@", text)

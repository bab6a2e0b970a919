"""Importing a memory bank, the folder of notes that Cline and its kin keep. Each section is a memory."""

import os
import re
from pathlib import Path

from waypost.exchange import memory_pages
from waypost.exchange.readers import Incoming, Progress

NAME = "memory-bank"

_FOLDER = re.compile(r"[._]?memory[-_ ]?bank", re.I)
_USUAL_FILES = ("projectbrief", "productContext", "activeContext", "systemPatterns", "techContext")


def locate(path: Path) -> Path | None:
    if os.path.isdir(path):
        return path if _is_bank(path) else None
    return path if path.suffix.lower() in memory_pages.SUFFIXES and _is_bank(path.parent) else None


def _is_bank(folder: Path) -> bool:
    if _FOLDER.fullmatch(os.path.basename(os.path.abspath(folder))):
        return True
    is_project = os.path.lexists(folder / ".git")
    return not is_project and sum(os.path.isfile(folder / f"{name}.md") for name in _USUAL_FILES) > 1


def read(path: Path, progress: Progress) -> Incoming:
    path = Path(os.path.abspath(path))
    nearest = path if os.path.isdir(path) else path.parent
    top = next(filter(_is_bank, (nearest, *nearest.parents)), nearest)
    incoming = Incoming()
    for page in memory_pages.pages(incoming, path, top):
        memory_pages.add(incoming, page, NAME, by_section=True)
    return incoming

"""What a new store's project already has: agent hosts to connect, and records to import."""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Literal

from waypost.db import journal
from waypost.db.call import Call
from waypost.errors import BadInput
from waypost.exchange import adr
from waypost.exchange.readers import FORMATS, Reader, head
from waypost.system import agent_hosts, gitdir
from waypost.util.frozen import Frozen

MOST_OFFERS = 9  # each is accepted with a digit
ABOUT_HOSTS = "Connecting a host adds hooks, an MCP server, permissions and instructions to its settings."

# Only these places are looked at, however large the repository is. The format's reader judges each.
_PLACES = (
    ("beads", "Beads' issues", (".",)),
    ("backlog", "Backlog.md's tasks", ("backlog", ".backlog")),
    ("taskmaster", "Task Master's tasks", (".taskmaster/tasks/tasks.json", "tasks/tasks.json")),
    ("adr", "decision records", ("docs", "doc", "architecture")),
    ("memory-bank", "a memory bank", ("memory-bank",)),
    ("rules", "rules", (".claude/rules", ".cursor/rules", ".cursorrules")),
    (
        "memory-file",
        "notes for agents",
        (
            "AGENTS.md",
            "CLAUDE.md",
            ".claude/CLAUDE.md",
            "GEMINI.md",
            "MEMORY.md",
            ".github/copilot-instructions.md",
        ),
    ),
)
_BEADS_DATABASES = (".beads/embeddeddolt", ".beads/dolt", ".beads/beads.db")
_SMALL_FILE = 20_000
_MOST_ENTRIES, _MOST_FOLDERS = 1000, 100  # how much is searched for decision records


class Offer(Frozen):
    """Something to do if the person agrees. `argument` is a host, or a path from the caller's folder."""

    title: str
    verb: Literal["setup", "import"]
    argument: str


def offers(call: Call) -> tuple[Offer, ...]:
    """Find the hosts that are not connected yet, and what could be imported. It changes nothing.

    No import is offered for a store that has records: it came from another clone, which had the same files.
    """
    root = Path(gitdir.find_worktree(call.cwd) or call.cwd)
    found = [
        Offer(title=f"Connect {title}", verb="setup", argument=host)
        for host, title in agent_hosts.TITLES.items()
        if _can_connect(host, root)
    ]
    with call.store.reading():
        is_empty = not journal.last_seq(call.store)
    if is_empty:
        found += [
            Offer(title=f"Import {what}", verb="import", argument=os.path.relpath(source, call.cwd))
            for what, source in _sources(root)
        ]
        if any(os.path.exists(root / place) for place in _BEADS_DATABASES):
            call.warn(
                "Beads keeps its issues in a database here, so its export may be old or missing. "
                "For a current one, run `bd export --all -o beads.jsonl`, and import that file."
            )
    return tuple(found[:MOST_OFFERS])


def _can_connect(host: str, root: Path) -> bool:
    is_home = root.resolve() == Path.home().resolve()  # whose settings apply to every project
    is_connected = "waypost hook" in head(root / agent_hosts.HOOK_FILES[host])
    return agent_hosts.is_present(host, root) and not (is_home or is_connected)


def _sources(root: Path) -> Iterator[tuple[str, Path]]:
    formats, seen = {one.name: one for one in FORMATS}, set()
    for name, what, places in _PLACES:
        paths = [root / place for place in places if os.path.exists(root / place)]
        for path in _record_folders(root, paths) if name == adr.NAME else paths:
            reader = formats[name].reader
            source = reader.locate(path)
            # CLAUDE.md is often a link to AGENTS.md.
            if source and os.path.realpath(source) not in seen and not _is_blank(name, reader, source):
                seen.add(os.path.realpath(source))
                yield what, source


def _record_folders(root: Path, places: list[Path]) -> list[Path]:
    """The folders that are named for decision records: at the top, or up to two levels inside `places`."""
    inside = [one for place in places for one in _folders(place)]
    others = [one for one in inside if not adr.FOLDER.fullmatch(one.name)][:_MOST_FOLDERS]
    near = (*_folders(root), *inside, *(one for other in others for one in _folders(other)))
    return [one for one in near if adr.FOLDER.fullmatch(one.name) and any(adr.documents(one, depth=1))]


def _folders(parent: Path) -> list[Path]:
    with suppress(OSError), os.scandir(parent) as entries:
        return sorted(Path(one) for one in islice(entries, _MOST_ENTRIES) if one.is_dir())
    return []


def _is_blank(name: str, reader: Reader, source: Path) -> bool:
    """Whether it is empty, or holds only the instructions that Waypost's own setup wrote."""
    try:
        files = list(islice(source.iterdir(), 2)) if source.is_dir() else [source]
        if len(files) != 1 or files[0].is_dir():
            return not files
        size = files[0].stat().st_size
        if name in ("rules", "memory-file") and 0 < size < _SMALL_FILE:
            return not reader.read(source, lambda stage, done, total: None).events
        return not size
    except (OSError, BadInput):
        return False  # importing it will name the fault

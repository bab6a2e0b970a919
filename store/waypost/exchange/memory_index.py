"""Following the links of a MEMORY.md, which in Claude Code's memory folder is an index of topic files."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from waypost.exchange import memory_pages
from waypost.exchange.readers import Incoming, Topic
from waypost.util.text import encodable

NAME = "MEMORY.md"

_NOT_FOLLOWED = Topic("link_not_followed", "Links that were not followed", skipped=True)
_WIKI_LINK = re.compile(r"\[\[([^\[\]|#\n]{1,200})[^\[\]\n]{0,200}\]\]")
_FILE = re.compile(r"(?<![\w./~:\\-])[\w./-]{1,200}\.md\b")
_ADDRESS = re.compile(r"[a-z][a-z0-9+.-]+:|//", re.I)
# A line that opens with its link: "[Title](file.md) — what it holds".
_POINTER = re.compile(r"[*_]{0,2}\[((?:[^\[\]\n]|\[[^\[\]\n]*\])+)\]\((?:[^()\n]|\([^()\n]*\))+\)[*_]{0,2}")
_INSTRUCTIONS = ("claude.md", "agents.md", "gemini.md")


def is_memory_folder(folder: Path) -> bool:
    """Whether it has an index, and is there for nothing else, as a project with a MEMORY.md is."""
    folder = Path(os.path.abspath(folder))
    if not os.path.isfile(folder / NAME) or os.path.lexists(folder / ".git"):
        return False
    is_named = "memory" in folder.name.lower() or folder.parent.name.startswith("agent-memory")
    return is_named or all(one.suffix == ".md" for one in folder.glob("[!.]*"))


class Topics:
    """The files that an index links to."""

    def __init__(self, incoming: Incoming, index: Path, text: str) -> None:
        from markdown_it import MarkdownIt  # slow to import

        self._incoming, self._index = incoming, Path(os.path.realpath(index))
        self._folder = self._index.parent
        self._is_own_folder = is_memory_folder(self._folder)
        self._parser = MarkdownIt("commonmark", {"html": False})
        self._definitions: dict[str, object] = {}  # of links written as [text][label]
        # For each file, the text and key of the item that points to it, if there is one.
        self._found: dict[Path, tuple[str, str] | None] = {}
        self._follow(text)  # all of it, since a heading can hold a link too

    def _follow(self, said: str) -> list[Path]:
        """Note the files that a text links to, and return them."""
        files = []
        for target, is_link in self._targets(said):
            file = self._folder / target.replace("\\", "/").replace("\0", "")
            why = "it is outside the folder" if target.startswith("~") else ""
            why = why or memory_pages.obstacle(file, self._folder)
            if not why and file.name.lower() in _INSTRUCTIONS:
                why = "import it on its own"
            if why and is_link:
                self._incoming.remark(_NOT_FOLLOWED, f"{encodable(target)} ({why})")
            elif not why and (real := Path(os.path.realpath(file))) != self._index:
                self._found.setdefault(real, None)
                files.append(real)
        return list(dict.fromkeys(files))

    def _targets(self, said: str) -> Iterator[tuple[str, bool]]:
        """Each file named, and whether by a link. A bare name counts only in a folder of memories."""
        for block in self._parser.parse(said, self._definitions):
            for token in block.children or ():
                target = str(token.attrs.get("href", ""))
                if token.type == "link_open" and _ADDRESS.match(target):
                    self._incoming.remark(_NOT_FOLLOWED, f"{target} (it is outside the folder)")
                elif token.type == "link_open" and (file := unquote(target.partition("#")[0])):
                    yield file, True
                if token.type == "text":
                    names = _WIKI_LINK.findall(token.content)
                    yield from ((f"{name.strip().removesuffix('.md')}.md", True) for name in names)
                if self._is_own_folder:
                    yield from ((name, False) for name in _FILE.findall(token.content))

    def are_read(self, names: list[str]) -> bool:
        """Whether each of these files is one of the topics."""
        return all(Path(os.path.realpath(self._folder / name)) in self._found for name in names)

    def absorb(self, said: str, key: str, headings: str) -> bool:
        """Whether an item points to a topic, whose memory it will then open."""
        pointer = _POINTER.match(said)
        files = self._follow(pointer[0]) if pointer else []
        if not pointer or len(files) != 1 or self._found[files[0]]:
            return False
        self._found[files[0]] = f"{headings}{pointer[1]}{said[pointer.end() :]}", key
        return True

    def add(self, name: str, at: int, source: str) -> None:
        """Add the topics' memories, and name the files of a memory folder that nothing links to."""
        place = memory_pages.place_of(self._folder)
        for file, item in self._found.items():
            pointer, former = item or ("", "")
            page = memory_pages.read(file, place + encodable(file.relative_to(self._folder).as_posix()))
            keys = memory_pages.add(self._incoming, page, source, index=memory_pages.Index(name, at, pointer))
            if former:
                self._incoming.former_keys[keys[0]] = former
        for file in memory_pages.files_in(self._folder) if self._is_own_folder else ():
            if Path(os.path.realpath(file)) not in (self._index, *self._found):
                why = memory_pages.obstacle(file, self._folder)
                self._incoming.pass_over(file, why or f"{NAME} does not link to it")

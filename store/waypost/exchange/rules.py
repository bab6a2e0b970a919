"""Importing the rules of Claude Code and Cursor. Each becomes a memory, with its globs as paths."""

import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from waypost import limits
from waypost.exchange import memory_pages
from waypost.exchange.memory_pages import Page
from waypost.exchange.readers import Incoming, Progress, Topic, head
from waypost.system import gitdir
from waypost.util import front_matter
from waypost.util.text import encodable

NAME = "rules"

_HOSTS = (".claude", ".cursor")
_ALWAYS = Topic("always_applied", "Rules that always apply became memories, which bind nobody until promoted")
_UNFIT = Topic(
    "glob_not_kept", "Globs that exclude files, or pass a limit, are in the text and not the paths"
)
_EVERYTHING = ("", ".", "*", "**", "**/*", "*.*", "**/*.*", "**/**")
_BRACES = re.compile(r"\{([^{}]*)\}")


def locate(path: Path) -> Path | None:
    if not os.path.isdir(path):
        if path.name == ".cursorrules" or path.suffix.lower() == ".mdc" or _rules_folder(path) == path:
            return path
        is_markdown = path.suffix.lower() in memory_pages.SUFFIXES
        return path if is_markdown and (_rules_folder(path) or _has_rule_keys(path)) else None
    if path.name in _HOSTS and os.path.exists(path / "rules"):
        return path / "rules"
    if _rules_folder(path):
        return path
    if os.path.lexists(path / ".git"):  # a whole project, whatever lies about in it
        return None
    return path if any(path.glob("*.mdc")) or any(map(_has_rule_keys, islice(path.glob("*.md"), 3))) else None


def _has_rule_keys(file: Path) -> bool:
    keys = front_matter.read(head(file, 4096))[0].keys()
    return bool(keys & {"globs", "alwaysApply"}) or ("paths" in keys and file.parent.name == "rules")


def _rules_folder(path: Path) -> Path | None:
    """The host's folder of rules that the path is, or is in."""
    path = Path(os.path.abspath(path))
    return next(
        (one for one in (path, *path.parents) if one.name == "rules" and one.parent.name in _HOSTS), None
    )


def read(path: Path, progress: Progress) -> Incoming:
    path = Path(os.path.abspath(path))
    folder = _rules_folder(path)
    top = folder or path
    is_claude = folder is not None and folder.parent.name == ".claude"
    incoming = Incoming()
    scope = _scope(folder.parent.parent) if folder else ""
    for page in memory_pages.pages(incoming, path, top if os.path.isdir(top) else top.parent):
        always = "".join(page.take("alwaysapply")).lower()
        globs = list(_split(",".join(page.take("paths", "globs"))))
        # Claude Code goes by the globs alone. Cursor pays no heed to those of a rule that always applies.
        is_always = not globs if is_claude else always in ("true", "yes") or path.name == ".cursorrules"
        paths = _paths(incoming, page, ["**"] if is_always else globs, scope)
        if memory_pages.add(incoming, page, NAME, paths=paths) and is_always:
            incoming.remark(_ALWAYS, page.name)
    return incoming


def _scope(owner: Path) -> str:
    """The folder that a package's own rules are for, from the top of its repository, with a closing slash."""
    real = Path(os.path.realpath(owner))
    top = gitdir.find_worktree(str(real))
    return f"{encodable(real.relative_to(top).as_posix())}/" if top and real != Path(top) else ""


def _split(text: str) -> Iterator[str]:
    """The globs of one value. Commas part them, except between braces."""
    depth, start = 0, 0
    for place, character in enumerate(f"{text},"):
        depth = max(depth + (character == "{") - (character == "}"), 0)
        if place == len(text) or (character in ",\n" and not depth):
            part = text[start:place]
            # A space may be in a name, unless each word has a star.
            is_row = "{" not in part and all("*" in word for word in part.split())
            yield from filter(
                None, (one.strip().strip("\"'`") for one in (part.split() if is_row else [part]))
            )
            start = place + 1


def _paths(incoming: Incoming, page: Page, globs: list[str], scope: str) -> list[str]:
    """The globs as paths. Those that cannot be go back into the front matter, and so into the text."""
    paths: dict[str, None] = {}
    unfit = []
    for glob in globs:
        found = [] if glob.startswith("!") or len(glob) + len(scope) > limits.LINE else _expanded(glob)
        found = [_scoped(one, scope) for one in found]
        if found and len(paths.keys() | found) <= limits.ITEMS:
            paths |= dict.fromkeys(found)
        else:
            unfit.append(glob)
            incoming.remark(_UNFIT, f"{page.name}: {glob[:60]}")
    page.fields["globs"] = unfit
    # A memory for every file needs no path, and with one it would go stale at each commit.
    return [] if "" in paths else list(paths)


def _scoped(glob: str, scope: str) -> str:
    glob = re.sub(r"\\([\[\]()])", r"\1", glob).replace("\\", "/").removeprefix("./").lstrip("/")
    if glob in _EVERYTHING:
        return scope.rstrip("/")
    return glob if glob.startswith(scope) else scope + glob


def _expanded(glob: str) -> list[str]:
    """One glob for each choice in its braces. None if they are too many."""
    found = [glob]
    while any(map(_BRACES.search, found)):
        found = list(dict.fromkeys(choice for one in found for choice in _choices(one)))
        if len(found) > limits.ITEMS:
            return []
    return found


def _choices(glob: str) -> list[str]:
    braces = _BRACES.search(glob)
    if not braces:
        return [glob]
    return [glob[: braces.start()] + one.strip() + glob[braces.end() :] for one in braces[1].split(",")]

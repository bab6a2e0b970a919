"""Reading a hand-written Markdown file for import, with a name and a time that every clone agrees on."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from waypost import limits
from waypost.exchange.lines import Line, lines
from waypost.exchange.readers import bad_line
from waypost.plans.outline import BadPlan
from waypost.system import git, gitdir, textfile
from waypost.util import front_matter
from waypost.util.text import encodable, without_escapes
from waypost.util.times import SECOND


def read_with_values(
    path: Path, as_markdown: Callable[[list[str]], list[str]] | None = None
) -> tuple[dict[str, object], list[Line]]:
    """The front matter's values by key, and the other lines, which may first be turned into Markdown."""
    texts = _texts(path)
    entries, skip = front_matter.entries(texts)
    body = as_markdown([text.replace("\xa0", " ") for text in texts[skip:]]) if as_markdown else texts[skip:]
    return {entry.key: entry.value for entry in entries}, lines([*texts[:skip], *body], skip)


def _texts(path: Path) -> list[str]:
    # Files that were joined carry byte-order marks in the middle, and DOS ended a file with Ctrl-Z.
    texts = (
        without_escapes(textfile.read(path, limits.MARKDOWN_FILE))
        .replace("\ufeff", "")
        .rstrip("\x1a\n")
        .split("\n")
    )
    for number, text in enumerate(texts, 1):
        if "\0" in text:
            raise BadPlan(number, "This has a NUL character, so it is not text. Save it as UTF-8.")
    return texts


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Turn a fault on one line into an error that names the file."""
    try:
        yield
    except BadPlan as problem:
        raise bad_line(path, problem.line, problem.cause, *problem.hints) from None


def without_comments(lines: list[Line]) -> list[Line]:
    kept, inside, fence = [], False, ""
    for line in lines:
        text = line.text.strip()
        if line.code and not inside and text.startswith(fence or ("```", "~~~")):
            fence = "" if fence else text[: len(text) - len(text.lstrip(text[0]))]
        if inside or (line.code and not fence and text.startswith("<!--")):
            inside = "-->" not in text
        else:
            kept.append(line)
    return kept


def name_of(path: Path) -> str:
    """The file's path from the top of its repository; outside one, from the folder that holds it."""
    path = Path(os.path.realpath(path))
    top = gitdir.find_worktree(str(path.parent))
    return encodable(path.relative_to(top or path.parent.parent).as_posix())


def changed_at(path: Path) -> int:
    """Its last commit's time, since a checkout resets the file's own. That counts only while uncommitted."""
    path = Path(os.path.realpath(path))
    folder, only = str(path.parent), f":(literal){path.name}"
    seconds = path.stat().st_mtime
    with suppress(git.GitFailed):  # as outside a repository, the file's own time is all there is
        committed = git.ask(folder, "log", "-1", "--no-show-signature", "--format=%ct", "--", only) or ""
        if committed.isdecimal():
            edited = git.ask(folder, "status", "--porcelain", "--", only)
            seconds = max(seconds, int(committed) + 0.001) if edited else int(committed)
    # A time in the future would outrank every change made until then.
    return max(round(min(seconds, time.time()) * SECOND), 0)

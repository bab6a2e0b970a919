"""What git knows of who changed a path: blame, the path's log, and the lines that commits added to it."""

import os
from collections.abc import Collection, Iterable
from typing import NamedTuple

from waypost.system import git, gitdir, refs

_MOST_BYTES = 4_000_000
_LITERAL = ":(literal)"
# No program that the repository names may run, and no setting may change the output's form.
_LOG = (
    "-c",
    "log.showRoot=true",
    "log",
    "--no-show-signature",
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
)
_FACTS = "--format=%x01%H%x00%P%x00%at%x00%ct%x00%ae%x00%s%x00%B%x00"


class Change(NamedTuple):
    """A commit that changed a path. Its times are in seconds."""

    id: str
    parents: list[str]
    authored: int
    committed: int
    mark: str
    subject: str
    message: str
    path: str  # as it was named then
    lines: tuple[tuple[int, str], ...] = ()  # those asked about that it wrote, by today's numbers


def of_lines(top: str, path: str, first: int, last: int) -> tuple[list[Change], list[int]]:
    """The commits that wrote these lines, newest first, and the lines that are not committed.

    Blame looks through a rename, a move within the file and a change of spacing.
    """
    how = ("--line-porcelain", "--no-textconv", "-w", "-M", f"-L{first},{last}")
    printed, _ = git.read(top, _MOST_BYTES, "-c", "core.quotePath=false", "blame", *how, "--", path)
    written: dict[str, list[tuple[int, str]]] = {}
    names: dict[str, str] = {}
    commit, number = "", 0
    for line in printed.split("\n")[:-1]:
        if not commit:
            commit, number = line.split()[0], int(line.split()[2])
        elif line.startswith("filename "):
            names[commit] = path if line.endswith('"') else line.removeprefix("filename ")
        elif line.startswith("\t"):
            written.setdefault(commit, []).append((number, line.strip()))
            commit = ""
    unsaved = [number for one in written if not one.strip("0") for number, _ in written[one]]
    if not (saved := [one for one in written if one.strip("0")]):
        return [], unsaved
    found = _changes(top, path, "--no-walk", "--stdin", stdin=_listed(saved))
    return [one._replace(path=names[one.id], lines=tuple(written[one.id])) for one in found], unsaved


def latest(top: str, path: str, most: int) -> list[Change]:
    """The last commits that changed a file or a folder, newest first. A file is followed through renames."""
    is_folder = os.path.isdir(os.path.join(gitdir.on_disk(top), path))
    follow = ("--no-follow",) if is_folder else ("--follow", "--name-status")
    return _changes(top, path, f"-{most}", "--no-merges", *follow, "HEAD", "--", _LITERAL + path)


def _changes(top: str, path: str, *arguments: str, stdin: str = "") -> list[Change]:
    printed, _ = git.read(top, _MOST_BYTES, *_LOG, "-z", _FACTS, *arguments, stdin=stdin)
    found = []
    for entry in f"\0{printed}".split("\0\x01")[1:]:
        parts = entry.split("\0")
        if len(parts) >= 7 and git.is_commit_id(parts[0]):
            commit, parents, authored, committed, email, subject, message, *rest = parts
            status, *names = [name.removeprefix("\n") for name in rest if name.strip()] or [""]
            is_file = bool(names) and not names[-1].startswith(f"{path}/")
            times = int(authored or 0), int(committed or 0)
            mark, named = refs.mark(email, authored, subject), names[-1] if is_file else path
            found.append(Change(commit, parents.split(), *times, mark, subject[:200], message, named))
            if status.startswith("C"):
                break  # what came before a copy is another file's history
    return found


def is_tracked(top: str, path: str) -> bool:
    """Whether git can blame the file: it is in the last commit, or has been added."""
    return bool(git.read(top, 1, "ls-files", "--", _LITERAL + path)[0])


def has_uncommitted(top: str, path: str) -> bool:
    """Whether the file, or anything in the folder, differs from the last commit."""
    return bool(git.read(top, 1, "status", "--porcelain", "--", _LITERAL + path)[0])


def cut_off(top: str) -> set[str]:
    """The commits at which a shallow clone's history ends. Git blames them for all that came before."""
    try:
        with open(os.path.join(gitdir.common_git_dir(gitdir.on_disk(top)) or "", "shallow")) as file:
            return set(file.read().split())
    except (OSError, ValueError):
        return set()


def unmerged(top: str, commits: Collection[str]) -> set[str]:
    """Those that this clone has and that HEAD does not build on."""
    how = ("rev-list", "--ignore-missing", "--missing=allow-any", "--stdin")
    printed = git.read(top, _MOST_BYTES, *how, stdin=_listed(commits) + "^HEAD\n")[0] if commits else ""
    return set(commits).intersection(printed.split())


def added_lines(top: str, commits: Iterable[str], path: str) -> dict[str, set[str]]:
    """By commit, the lines that it added to the path, without their indents. Blank ones are left out."""
    how = ("--no-walk", "--stdin", "--no-follow", "--format=%x01%H", "-p", "-U0", "--output-indicator-new=>")
    printed, _ = git.read(top, _MOST_BYTES, *_LOG, *how, "--", _LITERAL + path, stdin=_listed(commits))
    found: dict[str, set[str]] = {}
    added: set[str] = set()
    for line in printed.split("\n"):
        if line.startswith("\x01"):
            added = found[line[1:]] = set()
        elif line.startswith(">") and line[1:].strip():
            added.add(line[1:].strip())
    return found


def descendants(top: str, commit: str, most: int) -> list[str]:
    """The first commits that build on this one, on the way to HEAD."""
    how = ("rev-list", "--ancestry-path", "--topo-order", "--reverse", f"{commit}..HEAD", "--")
    return git.read(top, most * (len(commit) + 1), *how)[0].split("\n")[:-1]


def is_newer(top: str, commit: str, base: str) -> bool:
    """Whether this clone has `base`, and that does not hold the commit."""
    if not git.is_commit_id(base) or git.resolve(top, base) is None:
        return False
    return git.ask(top, "merge-base", "--is-ancestor", commit, base) is None


def _listed(commits: Iterable[str]) -> str:
    return "".join(f"{commit}\n" for commit in commits if git.is_commit_id(commit))

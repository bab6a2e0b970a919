"""The trunk, and the commits made in a worktree, from git's plain files, which a write may read."""

import os
import re

from waypost.system import git, gitdir
from waypost.util.tuples import NamedTuple

_USUAL_TRUNKS = ("main", "master", "trunk")
_REFLOG_BYTES = 1 << 20
_MOST_MADE = 200
_ENTRY = r"(?m)^(\w+) (\w+) .*?<(.*?)> (\d+) \S+\t?(.*)$"
_MAKES_A_COMMIT = r"(commit|cherry-pick|revert|am)\b|[^:]*\((pick|squash|fixup|reword|edit|continue)\):"


class Trunk(NamedTuple):
    """The trunk's name, and the commits that it stands on here and at origin. A detached HEAD has no name."""

    name: str
    tips: list[str]


def trunk_branch(worktree: str, named: str) -> Trunk | None:
    """The branch that work lands on, if there is one. Git runs only where its refs are not plain files."""
    common = gitdir.common_git_dir(gitdir.on_disk(worktree))
    found = (_from_files(common, named) if common else None) or _from_git(worktree, named, float("inf"))
    return found if found.name else None


def trunk(common: str, named: str) -> list[str] | None:
    """The commits that the trunk stands on, here and at origin. None if only git can read its refs."""
    found = _from_files(common, named)
    return found.tips if found else None


def trunk_by_git(cwd: str, named: str, deadline: float) -> list[str]:
    """The same as `trunk`, for any kind of refs."""
    return _from_git(cwd, named, deadline).tips


def _from_files(common: str, named: str) -> Trunk | None:
    if os.path.isdir(os.path.join(common, "reftable")):
        return None
    packed: bytes | None = None

    def value(ref: str) -> str:
        nonlocal packed
        if loose := _read(os.path.join(common, ref), 4096).strip():
            return os.fsdecode(loose)
        packed = _read(os.path.join(common, "packed-refs")) if packed is None else packed
        end = packed.find(os.fsencode(f" {ref}\n"))
        return os.fsdecode(packed[packed.rfind(b"\n", 0, end) + 1 : end]) if end > 0 else ""

    head, default = (
        value("HEAD"),
        os.fsdecode(_read(os.path.join(common, "refs/remotes/origin/HEAD")).strip()),
    )
    for refs in _candidates(named, default.removeprefix("ref: "), head.removeprefix("ref: ")):
        if tips := {tip for ref in refs if git.is_commit_id(tip := value(ref))}:
            return Trunk(gitdir.as_text(refs[0].removeprefix("refs/heads/")), sorted(tips))
    return Trunk("", [head] if git.is_commit_id(head) and not named else [])


def _from_git(cwd: str, named: str, deadline: float) -> Trunk:
    shown = "--format=%(refname) %(objectname) %(symref)"
    listed = git.ask(cwd, "for-each-ref", shown, "refs/heads", "refs/remotes/origin", deadline=deadline) or ""
    found = {ref: rest for ref, *rest in (line.split(" ") for line in listed.split("\n"))}
    head = git.ask(cwd, "symbolic-ref", "--quiet", "main-worktree/HEAD", deadline=deadline) or ""
    for refs in _candidates(named, found.get("refs/remotes/origin/HEAD", [""])[-1], head):
        if tips := {found[ref][0] for ref in refs if ref in found}:
            return Trunk(refs[0].removeprefix("refs/heads/"), sorted(tips))
    return Trunk("", [])


def _candidates(named: str, default: str, head: str) -> list[tuple[str, str]]:
    guesses = (default.removeprefix("refs/remotes/origin/"), *_USUAL_TRUNKS, head.removeprefix("refs/heads/"))
    names = (name for name in ([named] if named else guesses) if name and ".." not in name)
    return [(f"refs/heads/{name}", f"refs/remotes/origin/{name}") for name in names]


def made_in(worktree: str, start: str | None, since: int, until: int) -> dict[str, str]:
    """The commits made in a worktree between two seconds, each with its `mark`. What was pulled is left out.

    They count from when it stood on `start`. Without one, only a worktree that is new since then has any.
    """
    own = gitdir.own_git_dir(gitdir.on_disk(worktree)) if "\0" not in worktree else None
    log = _read(os.path.join(own, "logs", "HEAD"), _REFLOG_BYTES).decode(errors="replace") if own else ""
    made: list[tuple[str, str]] = []
    has_begun = False
    for old, new, email, second, action in re.findall(_ENTRY, log):
        if since <= int(second) <= until:
            has_begun = has_begun or old == start or not old.strip("0")
            if has_begun and re.match(_MAKES_A_COMMIT, action):
                made.append((new, mark(email, second, action.partition(": ")[2])))
    return dict(made[-_MOST_MADE:])


def mark(email: str, authored: str, subject: str) -> str:
    """What a commit and its rebased copies have in common."""
    import zlib  # a check with nothing new to judge does without it

    return f"{zlib.crc32(' '.join((email, authored, *subject.split())).encode(errors='replace')):08x}"


def _read(path: str, last_bytes: int | None = None) -> bytes:
    try:
        with open(path, "rb") as file:
            if last_bytes and os.fstat(file.fileno()).st_size > last_bytes:
                file.seek(-last_bytes, os.SEEK_END)
                file.readline()
            return file.read()
    except (OSError, ValueError):
        return b""

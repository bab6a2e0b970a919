"""A repository's worktrees: which there are, what is under way in them, and what a merge would disturb."""

import os
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from waypost.errors import Refused
from waypost.system import git, gitdir
from waypost.util.text import encodable, one_line, plain_output

_MOST_NAMED = 10
_UNDER_WAY = {
    "rebase-merge": "a rebase",
    "rebase-apply": "a rebase",
    "MERGE_HEAD": "a merge",
    "CHERRY_PICK_HEAD": "a cherry-pick",
    "REVERT_HEAD": "a revert",
    "sequencer": "a cherry-pick",
    "BISECT_START": "a bisection",
}
# These name the branch that a detached worktree will go back to.
_RETURNS_TO = ("rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START")


class Worktree(NamedTuple):
    """One checkout. During a rebase, its branch is the one that is being rebased."""

    path: str
    branch: str | None
    commit: str | None
    is_main: bool
    is_locked: bool


def run(cwd: str, *arguments: str, stdin: str = "", env: Mapping[str, str] | None = None) -> str:
    """Run a git command that may write, and return what it prints, with names as they are on disk.

    It has no time limit, since it may run the project's hooks or ask for a passphrase.
    """
    try:
        done = subprocess.run(
            ["git", "--no-optional-locks", *arguments],
            cwd=cwd,
            env=git.environment() | dict(env or {}),
            input=os.fsencode(stdin),
            capture_output=True,
            check=False,
        )
    except OSError as error:
        raise git.GitFailed(f"Git failed to start in {encodable(cwd)}: {error.strerror}.") from error
    if done.returncode:
        said = plain_output((done.stderr or done.stdout).decode(errors="replace")).strip()[-2000:]
        raise git.GitFailed(f"Git said: {said}" if said else f"It ended with status {done.returncode}.")
    return os.fsdecode(done.stdout)


def entries(cwd: str, *arguments: str, env: Mapping[str, str] | None = None) -> list[str]:
    """What a command with -z lists."""
    return run(cwd, *arguments, env=env).split("\0")[:-1]


def named(paths: Sequence[str]) -> str:
    """The first few of these files, for a message."""
    shown = ", ".join(one_line(gitdir.as_text(path), 200) for path in paths[:_MOST_NAMED])
    return shown + (f" and {len(paths) - _MOST_NAMED:,} more" if len(paths) > _MOST_NAMED else "")


def listed(cwd: str) -> list[Worktree]:
    """Every checkout of the repository."""
    found = []
    for place, block in enumerate(run(cwd, "worktree", "list", "--porcelain", "-z").split("\0\0")[:-1]):
        facts = dict(line.partition(" ")[::2] for line in block.split("\0"))
        if "bare" in facts:
            continue
        path = os.path.realpath(facts["worktree"])
        if place == 0 and gitdir.is_git_dir(path):  # a submodule, or a git directory kept elsewhere
            is_here = os.path.realpath(gitdir.own_git_dir(cwd) or cwd) == path
            path = cwd if is_here else run(path, "rev-parse", "--show-toplevel").removesuffix("\n")
        branch = (facts.get("branch") or _returns_to(path)).removeprefix("refs/heads/")
        found.append(Worktree(path, branch or None, facts.get("HEAD"), place == 0, "locked" in facts))
    return found


def _returns_to(worktree: str) -> str:
    own = gitdir.own_git_dir(worktree)
    for name in _RETURNS_TO:
        if own and os.path.isfile(path := os.path.join(own, name)):
            with open(path, "rb") as file:
                return os.fsdecode(file.read()).strip()
    return ""


def holding(cwd: str, branch: str) -> str | None:
    """The worktree that has the branch checked out, if one has."""
    paths = [one.path for one in listed(cwd) if one.branch == branch]
    name = gitdir.as_text(branch)
    if len(paths) > 1:
        raise Refused(f"{name} is checked out in several places: {named(paths)}. Leave it in only one.")
    if paths and not gitdir.is_checkout(paths[0]):
        raise Refused(
            f"{name} is checked out in {named(paths)}, which is missing. "
            "Bring it back, or run `git worktree prune`."
        )
    return paths[0] if paths else None


def under_way(worktree: str) -> str | None:
    """What git has begun there and not finished, such as "a rebase"."""
    own = gitdir.own_git_dir(worktree) or worktree
    return next((what for name, what in _UNDER_WAY.items() if os.path.lexists(os.path.join(own, name))), None)


def changed(cwd: str, old: str, new: str) -> dict[str, str]:
    """The paths that differ between two commits or trees, each with git's letter: A, D, M or T."""
    found = entries(cwd, "diff-tree", "-r", "-z", "--no-renames", "--name-status", old, new)
    return dict(zip(found[1::2], found[::2], strict=True))


def require_room(worktree: str, old: str, new: str) -> None:
    """Refuse if bringing the worktree from `old` to `new` would disturb anything that is not committed."""
    status = entries(worktree, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=no")
    where = named([worktree])
    unmerged = [one[3:] for one in status if "U" in one[:2] or one[:2] in ("AA", "DD")]
    if (what := under_way(worktree)) or unmerged:
        files = f", with conflicts in {named(unmerged)}" if unmerged else ""
        raise Refused(f"In {where}, {what or 'a merge'} is in progress{files}. Finish or abort it first.")
    change = changed(worktree, old, new)
    folders = {folder for path in change for folder in _folders(path)}
    dirty = (one[3:] for one in status)
    if overlap := [one for one in dirty if one in folders or not change.keys().isdisjoint(_upwards(one))]:
        raise Refused(
            f"The merge changes files with uncommitted changes in {where}: {named(overlap)}. "
            "Commit them or put them aside first."
        )
    # Git itself would overwrite the ignored ones without a word.
    if strays := sorted(set(_in_the_way(worktree, change))):
        raise Refused(
            f"The merge would overwrite untracked or ignored files in {where}: {named(strays)}. "
            "Move them away first."
        )


def _folders(path: str) -> list[str]:
    return [path[:at] for at, letter in enumerate(path) if letter == "/"]


def _upwards(path: str) -> list[str]:
    return [*_folders(path), path]


def _in_the_way(worktree: str, change: dict[str, str]) -> Iterator[str]:
    for path in (path for path, letter in change.items() if letter in "AT"):
        for step in _upwards(path):
            full = os.path.join(worktree, step)
            if os.path.islink(full) or not os.path.isdir(full):
                if os.path.lexists(full) and change.get(step) not in ("D", "T"):
                    yield step
                break
        else:  # a folder stands where a file is to be
            for folder, inner, files in os.walk(full):
                links = [name for name in inner if os.path.islink(os.path.join(folder, name))]
                found = (os.path.relpath(os.path.join(folder, name), worktree) for name in files + links)
                yield from (one for one in found if change.get(one) != "D")


def ignored_files(worktree: str) -> list[str]:
    """What git ignores there. A folder that is ignored whole is named once."""
    found = entries(worktree, "status", "--porcelain", "-z", "--ignored=matching", "--untracked-files=normal")
    return [gitdir.as_text(one[3:]) for one in found if one.startswith("!!")]


def unwatched_files(worktree: str) -> list[str]:
    """The files that git was told not to look at, whose changes `git status` would not show."""
    hidden = (one[2:] for one in entries(worktree, "ls-files", "-z", "-v") if one[0] != "H")
    return [path for path in hidden if os.path.lexists(os.path.join(worktree, path))]


def remove(cwd: str, worktree: str) -> None:
    """Remove a worktree. Git refuses one that is not clean."""
    run(cwd, "-c", "status.showUntrackedFiles=normal", "worktree", "remove", "--", worktree)


def delete_branch(cwd: str, branch: str, commit: str) -> None:
    """Delete a branch, if it still stands on `commit`."""
    run(cwd, "update-ref", "-d", f"refs/heads/{branch}", commit)
    keys = entries(cwd, "config", "--local", "--list", "--name-only", "-z")
    if any(key.rpartition(".")[0] == f"branch.{branch}" for key in keys):
        run(cwd, "config", "--local", "--remove-section", f"branch.{branch}")

"""Whether a commit would merge into another, and whether it already has. The repository is only read."""

import os
import re
import shutil
import tempfile
from contextlib import suppress
from typing import NamedTuple

from waypost.records import Commit
from waypost.system import git, gitdir, refs

_OLDEST_GIT = (2, 38)
_MOST_BYTES = 1_000_000
_MOST_OWN = 200
_MOST_SEARCHED = 1000
_MOST_TRIED = 6
_LOG = ("log", "--no-show-signature", "--no-merges")


class GitTooOld(git.GitFailed):
    """This git cannot merge without a working tree."""


class Trial(NamedTuple):
    """The tree that a merge would make, and the files that would conflict."""

    tree: str
    conflicts: list[str]


def trial(top: str, ours: str, theirs: str) -> Trial:
    """Merge two commits in a scratch git directory, which borrows the objects of the checkout at `top`.

    It has no configuration, so no merge driver is defined in it. Git's own, such as `union`, still apply.
    """
    top = gitdir.on_disk(top)
    common = gitdir.common_git_dir(top) or ""
    try:
        with tempfile.TemporaryDirectory(prefix="waypost-") as scratch:
            _borrow(common, scratch, is_sha256=len(ours) == 64)
            apart = {
                "GIT_DIR": scratch,
                "GIT_WORK_TREE": top,  # only for its .gitattributes
                "GIT_OBJECT_DIRECTORY": os.path.join(scratch, "objects"),
                "GIT_CONFIG_GLOBAL": os.devnull,
                "GIT_CONFIG_NOSYSTEM": "1",
                "GIT_CONFIG_COUNT": "0",
                "GIT_CONFIG_PARAMETERS": "",
            }
            with git.with_variables(apart):
                merge = ("merge-tree", "--write-tree", "--name-only", "-z", ours, theirs)
                printed, _ = git.read(top, _MOST_BYTES, *merge)
    except OSError as error:
        raise git.GitFailed(
            f"A merge could not be tried in the temporary folder: {error.strerror}."
        ) from error
    except git.GitFailed:
        require_new_git(top)
        raise
    tree, _, rest = printed.partition("\0")
    if not git.is_commit_id(tree):
        raise git.GitFailed("Git failed to try the merge. Run `git fsck` to check the repository.")
    return Trial(tree, conflicting(rest))


def conflicting(rest: str) -> list[str]:
    """What conflicts, from all that `git merge-tree --name-only -z` prints after the tree."""
    files = [*dict.fromkeys(filter(None, f"\0{rest}".partition("\0\0")[0].split("\0")))]
    # A folder that was renamed in two ways conflicts in no one file.
    return files or ["a renamed folder"] * bool(rest)


def _borrow(common: str, scratch: str, *, is_sha256: bool) -> None:
    for folder in ("objects/info", "refs", "info"):
        os.makedirs(os.path.join(scratch, folder))
    os.symlink(os.path.join(common, "objects"), os.path.join(scratch, "borrowed"))
    files = {
        "HEAD": "ref: refs/heads/none\n",
        "objects/info/alternates": "../borrowed\n",
        "config": "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n" * is_sha256,
    }
    for name, text in files.items():
        with open(os.path.join(scratch, name), "w") as file:
            file.write(text)
    for name in ("shallow", "info/attributes"):
        with suppress(FileNotFoundError):
            shutil.copyfile(os.path.join(common, name), os.path.join(scratch, name))


def require_new_git(cwd: str) -> None:
    """Refuse a git that cannot merge without a working tree."""
    found = re.search(r"(\d+)\.(\d+)", git.ask(cwd, "version") or "")
    if found and (int(found[1]), int(found[2])) < _OLDEST_GIT:
        raise GitTooOld(f"Trying a merge needs git 2.38 or later, and this is {found[0]}. Upgrade git.")


def changed_files(cwd: str, *ends: str) -> set[str]:
    """The files that differ between two commits."""
    names = ("diff-tree", "-r", "--name-only", "--no-renames", "-z")
    return set((git.ask(cwd, *names, *ends, "--") or "").split("\0")) - {""}


def lacking(top: str, head: str, target: str, base: str | None = None, most: int = _MOST_OWN) -> list[Commit]:
    """The commits from `base` to `head` that `target` never got as they are, picked, rebased or squashed."""
    since = [f"^{base}"] if base and git.is_commit_id(base) and git.resolve(top, base) else []
    unpicked = ("--cherry-pick", "--right-only", f"{target}...{head}", *since, "--")
    log = git.ask(top, *_LOG, f"-{max(most, _MOST_OWN)}", "--format=%H%x00%ae%x00%at%x00%s", *unpicked)
    own = [line.split("\0", 3) for line in log.split("\n")] if log else []
    if not own or _was_rewritten(
        top, head, target, base if since else None, {refs.mark(*c[1:]) for c in own}
    ):
        return []
    return [Commit(id=commit, subject=subject) for commit, _, _, subject in own[:most]]


def _was_rewritten(top: str, head: str, target: str, base: str | None, marks: set[str]) -> bool:
    """Whether `target` has the work, or once had it, in commits whose patches differ from the work's."""
    fork = git.merge_base(top, head, target)
    if fork is None or not (files := changed_files(top, fork, head)):
        return False
    if files.isdisjoint(changed_files(top, target, head)):
        return True
    later = _commits(top, f"{fork}..{target}", files)
    # A rebase keeps each commit's author, date and subject, even where it had to settle a conflict.
    if marks <= {one.mark for one in later if one.is_copy}:
        return True
    # Work that stands on other unmerged work is squashed without that.
    start = base if base and git.merge_base(top, base, fork) == fork else fork
    whole = _counts(git.ask(top, "diff-tree", "-r", "--numstat", "--no-renames", "-z", start, head) or "")
    whole = {path: whole[path] for path in sorted(files)[:_MOST_OWN] if path in whole}
    likely = [one for one in later[::-1] if one.mark in marks or whole.keys() <= one.counts.keys()]
    likely.sort(key=lambda one: not whole.items() <= one.counts.items())
    tried = dict.fromkeys([*(one.id for one in likely[:_MOST_TRIED]), *(one.id for one in later[:1])])
    return any(_adds_nothing(top, head, commit, files) for commit in tried)


def _adds_nothing(top: str, head: str, commit: str, files: set[str]) -> bool:
    if files.isdisjoint(changed_files(top, commit, head)):
        return True
    with suppress(GitTooOld):
        merged = trial(top, commit, head)
        return not merged.conflicts and merged.tree == git.ask(top, "rev-parse", f"{commit}^{{tree}}")
    return False


class _Later(NamedTuple):
    id: str
    mark: str
    is_copy: bool  # it was committed later than it was written
    counts: dict[str, str]


def _commits(top: str, span: str, files: set[str]) -> list[_Later]:
    """The commits of the span that change these files, newest first."""
    paths = [f":(top,literal){path}" for path in sorted(files)[:_MOST_OWN]]
    shown = ("--format=%x01%H%x02%ct%x02%ae%x02%at%x02%s", "--numstat", "--no-renames", "-z")
    plain = ("--no-ext-diff", "--no-textconv", "--no-follow", "--full-history")
    log = git.ask(top, *_LOG, f"-{_MOST_SEARCHED}", *shown, *plain, span, "--", *paths) or ""
    return [
        _Later(commit, refs.mark(email, written, subject), committed != written, _counts(stat))
        for commit, committed, email, written, subject, stat in re.findall(
            r"\x01(\w+)\x02(\d*)\x02([^\x02]*)\x02(\d*)\x02([^\0]*)([^\x01]*)", log
        )
    ]


def _counts(numstat: str) -> dict[str, str]:
    """By file, the lines added and removed."""
    return {path: lines for lines, path in re.findall(r"([\d-]+\t[\d-]+)\t([^\0]+)", numstat)}

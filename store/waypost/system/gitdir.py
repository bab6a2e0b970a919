"""Finding a checkout and its git directory from git's plain files, without running git.

The tool hook imports this, so it stays light.
"""

import os


def find_worktree(cwd: str) -> str | None:
    """The top of the git checkout that holds `cwd`."""
    return next((top for top in upwards(cwd) if is_checkout(top)), None)


def is_checkout(directory: str) -> bool:
    """Whether the directory is the top of a git checkout."""
    # Codex's sandbox mounts an empty .git in the folder that it starts in.
    marker = os.path.join(directory, ".git")
    return os.path.isfile(marker) or present(os.path.join(marker, "HEAD"))


def upwards(cwd: str) -> list[str]:
    """The directory and each one above it, nearest first."""
    directories = [os.path.realpath(cwd)]
    while (parent := os.path.dirname(directories[-1])) != directories[-1]:
        directories.append(parent)
    return directories


def present(path: str) -> bool:
    """Whether the path exists, or may exist but cannot be looked at."""
    try:
        os.stat(path)
    except PermissionError:
        # It may be there behind a sandbox: opening it reports that, where "absent" would invite a second.
        return True
    except OSError:
        return False
    return True


def common_git_dir(directory: str) -> str | None:
    """The git directory that all worktrees of this checkout share."""
    own = _git_dir(directory)
    return own and os.path.realpath(os.path.join(own, _first_line(os.path.join(own, "commondir"))))


def read_head(worktree: str) -> tuple[str, str]:
    """The branch and its commit from git's plain files. Either is empty where only git itself can tell."""
    own, common = _git_dir(worktree), common_git_dir(worktree)
    head = _first_line(os.path.join(own, "HEAD")) if own else ""
    if not (common and head.startswith("ref: refs/heads/")):
        return "", ""
    return head.removeprefix("ref: refs/heads/"), _first_line(
        os.path.join(common, head.removeprefix("ref: "))
    )


def _git_dir(directory: str) -> str | None:
    git_dir = os.path.join(directory, ".git")
    if os.path.isfile(git_dir):
        pointer = _first_line(git_dir)
        if not pointer.startswith("gitdir:"):
            return None
        git_dir = os.path.join(directory, pointer.removeprefix("gitdir:").strip())
    elif not is_checkout(directory):
        return None
    return git_dir


def _first_line(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.readline(8192).strip())
    except OSError:
        return ""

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


def is_git_dir(directory: str) -> bool:
    """Whether the directory is itself a repository's git directory, as a bare repository is."""
    return all(os.path.exists(os.path.join(directory, name)) for name in ("HEAD", "objects", "refs"))


def common_git_dir(directory: str) -> str | None:
    """The git directory that all worktrees of this checkout share."""
    own = own_git_dir(directory)
    return own and os.path.realpath(os.path.join(own, _line(os.path.join(own, "commondir"))))


def read_head(worktree: str) -> tuple[str, str]:
    """The branch and its commit from git's plain files. Either is empty where they name none."""
    own, common = own_git_dir(worktree), common_git_dir(worktree)
    head = _line(os.path.join(own, "HEAD")) if own else ""
    if not (common and head.startswith("ref: ")):
        return "", head
    ref = head.removeprefix("ref: ")
    if not ref.startswith("refs/heads/") or ref.endswith("/.invalid"):  # a reftable leaves that name
        return "", ""
    loose = os.path.join(common, ref)
    return ref.removeprefix("refs/heads/"), _line(loose) if present(loose) else _packed(common, ref)


def as_text(name: str) -> str:
    """A folder's or a branch's name in a form that can be stored: a byte that is not UTF-8 is spelled out."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def on_disk(text: str) -> str:
    """The name that `as_text` made this text from."""
    if "\\x" not in text or os.path.exists(text):
        return text
    for byte in range(0x80, 0x100):
        text = text.replace(f"\\x{byte:x}", chr(0xDC00 + byte))
    return text


def own_git_dir(directory: str) -> str | None:
    """The git directory of this one worktree."""
    git_dir = os.path.join(directory, ".git")
    if os.path.isfile(git_dir):
        pointer = _line(git_dir)
        if not pointer.startswith("gitdir:"):
            return None
        git_dir = os.path.join(directory, pointer.removeprefix("gitdir:").lstrip())
    elif not is_checkout(directory):
        return None
    return git_dir


def start_note(cwd: str) -> str | None:
    """The file that names the agent awaited in this worktree. Git removes it with the worktree."""
    own = (top := find_worktree(cwd)) and own_git_dir(top)
    return os.path.join(own, "waypost-start") if own else None


def awaited(cwd: str, host: str | None) -> tuple[str, str] | None:
    """The agent and the task that `start` is waiting for here, if it opened this host."""
    words = _content(path, 4096).split("\n") if (path := start_note(cwd)) else []
    return (words[1], words[2]) if len(words) == 3 and words[0] == host else None


def _packed(git_dir: str, ref: str) -> str:
    before, found, _ = _content(os.path.join(git_dir, "packed-refs"), 1_000_000).partition(f" {ref}\n")
    return before.rpartition("\n")[2] if found else ""


def _line(path: str) -> str:
    """The one value that the file holds. A path may have line breaks of its own, and end in a space."""
    return _content(path, 8192).partition("\0")[0].rstrip("\r\n")


def _content(path: str, most_bytes: int) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.read(most_bytes))
    except OSError:
        return ""

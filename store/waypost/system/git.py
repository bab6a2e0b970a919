"""Facts read from the caller's checkout. Where git cannot tell, `GitFailed` says why.

A `deadline` is a reading of `time.monotonic()`.
"""

import os
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from contextvars import ContextVar
from typing import TYPE_CHECKING

from waypost.errors import WaypostError
from waypost.system.gitdir import as_text, common_git_dir, find_worktree, is_checkout, on_disk, read_head
from waypost.util.text import encodable
from waypost.util.tuples import NamedTuple

if TYPE_CHECKING:
    from waypost.system.children import Child

STATUS = ("status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal")  # of `dirty_files`
_TIMEOUT_SECONDS = 20
_DAMAGE = ("corrupt", "bad object", "bad tree", "object file", "unable to read", "could not read", "inflate")
# Git sets these for its hooks. They would make every directory answer for the hook's checkout.
_REDIRECTIONS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
# These would change what a diff holds, or what a path stands for.
_RESHAPING = ("GIT_DIFF_OPTS", *(f"GIT_{how}_PATHSPECS" for how in ("LITERAL", "GLOB", "NOGLOB", "ICASE")))
_deadline: ContextVar[float] = ContextVar("deadline", default=float("inf"))
_variables: ContextVar[dict[str, str] | None] = ContextVar("variables", default=None)
_ahead: "ContextVar[dict[tuple[str, tuple[str, ...]], Child] | None]" = ContextVar("ahead", default=None)


class Checkout(NamedTuple):
    """Where a caller works. Each part is None where there is none."""

    worktree: str | None = None
    branch: str | None = None
    commit: str | None = None


class GitFailed(WaypostError):
    """Git gave no answer. The cause has git's own reason, and the fix."""


class GitTimedOut(GitFailed):
    """Git gave no answer in the time that it had."""


@contextmanager
def within(seconds: float) -> Iterator[None]:
    """Give all the git calls of the block this long in all."""
    before = _deadline.set(min(_deadline.get(), time.monotonic() + seconds))
    try:
        yield
    finally:
        _deadline.reset(before)


@contextmanager
def with_variables(variables: dict[str, str]) -> Iterator[None]:
    """Set these environment variables for all the git calls of the block."""
    before = _variables.set(variables)
    try:
        yield
    finally:
        _variables.reset(before)


@contextmanager
def ahead(cwd: str, *commands: tuple[str, ...]) -> Iterator[None]:
    """Start these read-only commands now, so that they run while the block does other work.

    The block's first call with the same arguments takes the answer. A failure, too, waits for that call.
    """
    started: dict[tuple[str, tuple[str, ...]], Child] = {}
    before = _ahead.set(started)
    try:
        with suppress(GitFailed):
            for arguments in commands:
                started[cwd, arguments] = _start(cwd, arguments)
        yield
    finally:
        _ahead.reset(before)
        for unasked in started.values():
            unasked.close()


def ask(cwd: str, *arguments: str, deadline: float | None = None, stdin: str = "") -> str | None:
    """What a read-only git command prints, or None when it answers no, which is its exit status 1.

    Most commands fail on a commit that the repository lacks, so `resolve` a stored one first.
    """
    printed = _run(cwd, arguments, None, deadline, stdin)
    return None if printed is None else _text(printed).rstrip("\n")


def read(
    cwd: str, most_bytes: int, *arguments: str, deadline: float | None = None, stdin: str = ""
) -> tuple[str, bool]:
    """The start of what a read-only git command prints, and whether there was more."""
    printed = _run(cwd, arguments, max(most_bytes, 0), deadline, stdin) or b""
    return _text(printed), len(printed) > most_bytes


def raw(
    cwd: str, most_bytes: int, *arguments: str, stdin: bytes = b"", settings: Mapping[str, str] | None = None
) -> bytes:
    """What git prints under these settings, as it is. One byte more than `most_bytes` means a cut."""
    return _run(cwd, arguments, most_bytes, None, os.fsdecode(stdin), settings) or b""


def blob(cwd: str, name: str, most_bytes: int) -> bytes:
    """The start of a committed file, in whatever encoding it has."""
    return _run(cwd, ("cat-file", "blob", name), most_bytes, None, "") or b""


def untracked_files(worktree: str, most_bytes: int) -> list[str]:
    """The files that git neither tracks nor ignores, named as on disk, to be handed back to git."""
    printed = _run(worktree, ("ls-files", "-z", "--others", "--exclude-standard"), most_bytes, None, "")
    return os.fsdecode(printed or b"").split("\0")[:-1]


def _text(printed: bytes) -> str:
    return encodable(os.fsdecode(printed))


def _start(cwd: str, arguments: tuple[str, ...], settings: Mapping[str, str] | None = None) -> "Child":
    from waypost.system.children import Child

    variables = {name: value for name, value in environment().items() if name not in _RESHAPING}
    variables |= _variables.get() or {}
    options = [part for key, value in (settings or {}).items() for part in ("-c", f"{key}={value}")]
    variables["LC_ALL"] = "C"  # its reasons are told apart by their words
    try:
        os.stat(os.path.join(on_disk(cwd), "."))
    except OSError as error:
        raise GitFailed(f"Git failed to start in {encodable(cwd)}: {error.strerror}.") from error
    try:
        return Child(["git", "-C", on_disk(cwd), "--no-optional-locks", *options, *arguments], variables)
    except OSError as error:
        raise GitFailed(f"Git failed to start: {error.strerror}. Install git, or add it to PATH.") from error


def _run(
    cwd: str,
    arguments: tuple[str, ...],
    most_bytes: int | None,
    deadline: float | None,
    stdin: str,
    settings: Mapping[str, str] | None = None,
) -> bytes | None:
    deadline = min(
        time.monotonic() + _TIMEOUT_SECONDS, _deadline.get(), float("inf") if deadline is None else deadline
    )
    command = arguments[2] if arguments[0] == "-c" else arguments[0]
    late = GitTimedOut(f"Git failed: `git {command}` took too long. See whether `git status` is slow too.")
    if deadline <= time.monotonic():
        raise late
    started = (_ahead.get() or {}).pop((cwd, arguments), None)
    try:
        with closing(started or _start(cwd, arguments, settings)) as child:
            status, printed, complaint = child.finish(os.fsencode(stdin), most_bytes, deadline)
    except TimeoutError:
        raise late from None
    if most_bytes is not None and len(printed) > most_bytes:
        return printed[: most_bytes + 1]
    lines = _text(complaint).splitlines()
    reasons = [line.partition(": ")[2] for line in lines if line.startswith(("fatal: ", "error: "))]
    if status == 0 or (status == 1 and not reasons):
        return printed if status == 0 or most_bytes is not None else None
    raise GitFailed(_explained(cwd, reasons or lines or [f"it ended with status {status}"]))


def _explained(cwd: str, reasons: list[str]) -> str:
    import shlex

    said = " ".join(reasons).lower()
    if "dubious ownership" in said or "unsafe repository" in said:
        top = on_disk(worktree_of(cwd) or cwd)
        # A name that cannot be printed cannot be pasted either.
        top = shlex.quote(top) if top.isprintable() else '"$PWD"'
        fix = f"If you trust it, run `git config --global --add safe.directory {top}`."
    elif "index file" in said or "index uses" in said:
        fix = "If git's index is damaged, remove that file and run `git reset`."
    elif any(sign in said for sign in _DAMAGE):
        fix = "The repository may be damaged: run `git fsck`."
    else:
        fix = "Run `git status` there to see more."
    return f"Git failed: {reasons[0][:300].rstrip('.')}. {fix}"


def environment() -> dict[str, str]:
    """This process's variables, without those that would send git to another checkout."""
    return {name: value for name, value in os.environ.items() if name not in _REDIRECTIONS}


def resolve(cwd: str, revision: str, *, deadline: float | None = None) -> str | None:
    """The commit that a branch or a commit id names, if this repository has it."""
    if "\0" in revision:
        return None
    name, verify = on_disk(revision), ("rev-parse", "--verify", "--quiet", "--end-of-options")
    commit = ask(cwd, *verify, f"{name}^{{commit}}", deadline=deadline)
    if commit is None and not is_commit_id(name) and ask(cwd, *verify, name, deadline=deadline):
        raise GitFailed(_explained(cwd, [f"bad object {revision}"]))  # a branch whose commit is lost
    return commit


def present(cwd: str, commits: Iterable[str], *, deadline: float | None = None) -> set[str]:
    """Those of the commits that this clone has."""
    wanted = set(filter(is_commit_id, commits))
    # Unlike cat-file, this never makes a partial clone fetch what it lacks.
    arguments = ("rev-list", "--no-walk", "--ignore-missing", "--missing=allow-any", "--stdin")
    given = "".join(f"{commit}\n" for commit in wanted)
    found = ask(cwd, *arguments, deadline=deadline, stdin=given) if wanted else None
    return wanted.intersection((found or "").split())


def same_repository(worktree: str, other: str) -> bool:
    """Whether two folders are worktrees of one repository. Git must not run at just any stored path."""
    return "\0" not in other and common_git_dir(on_disk(other)) == (common_git_dir(on_disk(worktree)) or "")


def worktree_of(cwd: str) -> str | None:
    """The top of the checkout that holds `cwd`, in a form that can be stored. `on_disk` gives its path."""
    top = find_worktree(on_disk(cwd))
    return top and as_text(top)


def checkout(cwd: str) -> Checkout:
    """The worktree, branch and commit at `cwd`."""
    worktree = worktree_of(cwd)
    if worktree is None:
        return Checkout()
    branch, commit = read_head(on_disk(worktree))
    if is_commit_id(commit):  # the usual case, which spares a process
        return Checkout(worktree, as_text(branch) or None, commit)
    named = as_text(branch) or ask(cwd, "symbolic-ref", "--quiet", "--short", "HEAD")
    return Checkout(worktree, named, resolve(cwd, "HEAD"))


def dirty_files(worktree: str | None) -> list[str]:
    """The paths with uncommitted changes, untracked ones included. A worktree that is gone has none."""
    if worktree is None or "\0" in worktree or not is_checkout(on_disk(worktree)):
        return []
    try:
        status = ask(worktree, *STATUS)
    except GitFailed as error:
        if "must be run in a work tree" in error.cause:  # its .git file points to a bare repository
            return []
        raise
    return [entry[3:] for entry in (status or "").split("\0") if entry]


def lacks(cwd: str, commit: str) -> bool:
    """Whether there is a checkout here whose history does not hold the commit."""
    if not is_commit_id(commit) or worktree_of(cwd) is None or resolve(cwd, "HEAD") is None:
        return False
    return resolve(cwd, commit) is None or ask(cwd, "merge-base", "--is-ancestor", commit, "HEAD") is None


def merge_base(cwd: str, one: str, other: str) -> str | None:
    """The last commit that both revisions build on, if the repository has them and they share one."""
    first = resolve(cwd, one)
    return first and ask(cwd, "merge-base", first, other)


def is_commit_id(text: str) -> bool:
    """Whether the text is a commit id. A stored one is checked before it reaches git's arguments."""
    return 7 <= len(text) <= 64 and not text.strip("0123456789abcdef")

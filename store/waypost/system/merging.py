"""Making a merge commit and moving a branch to it, so that a kill at any step can be put right.

The commit is made away from every worktree. Moving the branch is the one step that decides: before it
nothing has changed, and after it only the branch's worktree has to follow. A file in the git directory says
what is being attempted, for whoever comes after a kill.
"""

import fcntl
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from functools import partial

from waypost.errors import Outdated, Refused, WaypostError
from waypost.system import git, gitdir, merges, worktrees
from waypost.system.worktrees import entries, named, run

_OURS = "waypost-merge"
_HOOKS = ("pre-merge-commit", "prepare-commit-msg", "commit-msg")
# The temporary checkout is whole, and no hook hears of it.
_PLAINLY = ("-c", f"core.hooksPath={os.devnull}", "-c", "core.sparseCheckout=false")
_INDEX_PATIENCE_SECONDS = 2
_LOCKING_SECONDS = 10  # git takes a branch's locks well within this long of starting
_PAGE = 4096
_MOVER = (
    "import sys; sys.path[0] = sys.argv[1]; from waypost.system import merging; merging.mover(sys.argv[2])"
)
Lender = Callable[[Callable[[], str]], str]


@dataclass
class Attempt:
    """One try at a merge. Paths and the target are named as on disk."""

    common: str  # the repository's git directory
    cwd: str
    task: str
    approved: str
    method: str
    target: str
    old: str
    new: str = ""
    scratch: str = ""  # the temporary checkout
    worktree: str | None = None  # where the target is checked out
    is_moving: bool = False  # from just before the branch moves until its worktree has followed

    def save(self) -> None:
        path = _record(self.common)
        with open(f"{path}.new", "w", encoding="ascii") as file:
            json.dump(asdict(self), file)
            file.flush()
            os.fsync(file.fileno())
        os.replace(f"{path}.new", path)

    @property
    def ref(self) -> str:
        return f"refs/heads/{self.target}"

    def tip(self) -> str | None:
        return git.resolve(self.common, self.ref)

    def has_landed(self) -> bool:
        """Whether the target holds the new commit."""
        tip = self.new and git.resolve(self.common, self.new) and self.tip()
        return bool(tip) and git.merge_base(self.common, self.new, tip or "") == self.new


def _record(common: str) -> str:
    return os.path.join(common, f"{_OURS}.json")


def is_unfinished(common: str) -> bool:
    """Whether a merge is running, or was killed."""
    return os.path.exists(_record(common))


def unfinished(common: str) -> Attempt | None:
    """The attempt that was last saved and never forgotten."""
    try:
        with open(_record(common), encoding="ascii") as file:
            return Attempt(**json.load(file) | {"common": common})
    except FileNotFoundError:
        return None
    except (ValueError, TypeError):
        raise Refused(
            f"Cannot read {named([_record(common)])}, which a merge left. Check `git status`, then delete it."
        ) from None


def forget(attempt: Attempt) -> None:
    """End an attempt that is settled."""
    _unlink(_record(attempt.common))


@contextmanager
def turn(common: str, waiting: Callable[[], object]) -> Iterator[int]:
    """Be the repository's only merge. `waiting` is called until then, and may raise to give up."""
    descriptor = os.open(os.path.join(common, f"{_OURS}.turn"), os.O_RDWR | os.O_CREAT, 0o666)
    try:
        while True:
            with suppress(BlockingIOError):
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            waiting()
            time.sleep(0.05)
        yield descriptor
    finally:
        os.close(descriptor)  # the mover's copy keeps the turn for as long as it runs


def merged_tree(cwd: str, tip: str, commit: str) -> tuple[str, list[str]]:
    """The tree of a merge, and the files that conflict in it. The person's merge drivers apply."""
    asked = ("merge-tree", "--write-tree", "--name-only", "-z", tip, commit)
    try:
        tree, _, rest = git.read(cwd, 1 << 24, *asked)[0].partition("\0")
    except git.GitFailed:
        merges.require_new_git(cwd)
        raise
    return tree, merges.conflicting(rest)


def commit(attempt: Attempt, tree: str, message: str, lend_terminal: Lender, *, check_out: bool) -> None:
    """Make the new commit, once the project's hooks agree. With `check_out`, `scratch` then holds it."""
    home = attempt.worktree or attempt.cwd
    # The person's hooks, and not those that the work brings with it.
    hooks = run(home, "rev-parse", "--path-format=absolute", "--git-path", "hooks").removesuffix("\n")
    present = [name for name in _HOOKS if os.access(os.path.join(hooks, name), os.X_OK)]
    if check_out or present:
        _check_out(attempt, tree)
    if present:
        message = _ask_hooks(attempt, hooks, present, message)
    parents = ("-p", attempt.old, *(("-p", attempt.approved) if attempt.method == "merge" else ()))
    signs = git.ask(home, "config", "--type=bool", "commit.gpgSign") == "true"
    make = partial(run, home, "commit-tree", *parents, *["-S"] * signs, tree, stdin=message)
    try:
        attempt.new = (lend_terminal(make) if signs else make()).strip()
    except git.GitFailed as error:
        raise git.GitFailed(f"The commit could not be made. {error.cause}") from None
    if check_out:
        run(attempt.scratch, *_PLAINLY, "reset", "--quiet", "--hard", attempt.new)


def _check_out(attempt: Attempt, tree: str) -> None:
    name = f"{_OURS}-{os.urandom(6).hex()}"
    attempt.scratch = os.path.join(os.path.realpath(tempfile.gettempdir()), name)
    attempt.save()
    os.mkdir(attempt.scratch, 0o700)
    run(attempt.cwd, *_PLAINLY, "worktree", "add", "--detach", "--no-checkout", attempt.scratch, attempt.old)
    run(attempt.scratch, *_PLAINLY, "read-tree", "--reset", "-u", "--no-recurse-submodules", tree)


def _ask_hooks(attempt: Attempt, hooks: str, present: list[str], message: str) -> str:
    """Run them as `git merge` would, with the result staged. Returns the message as they left it."""
    own = gitdir.own_git_dir(attempt.scratch) or attempt.scratch
    path = os.path.join(own, "MERGE_MSG")
    with open(path, "wb") as file:
        file.write(os.fsencode(message))
    if attempt.method == "merge":
        with open(os.path.join(own, "MERGE_HEAD"), "w", encoding="ascii") as head:
            head.write(f"{attempt.approved}\n")
    arguments = {"prepare-commit-msg": (path, attempt.method), "commit-msg": (path,)}
    for name in present:
        hook = ("-c", f"core.hooksPath={hooks}", "hook", "run", name, "--", *arguments.get(name, ()))
        try:
            run(attempt.scratch, *hook, env={"GIT_EDITOR": ":"})
        except git.GitFailed as error:
            raise Refused(f"The {name} hook refused. {error.cause}") from None
    with open(path, "rb") as left:
        return os.fsdecode(left.read())


def land(attempt: Attempt, held_turn: int) -> None:
    """Move the target to the new commit, and its worktree with it. Outdated means that it moved first.

    A process of its own does it, out of reach of Ctrl-C and of whatever kills this one.
    """
    attempt.save()
    packages = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
    process = subprocess.Popen(
        [sys.executable, "-c", _MOVER, packages, attempt.common],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        pass_fds=[held_turn],
        start_new_session=True,
    )
    said = None
    while said is None:
        with suppress(KeyboardInterrupt):  # too late to stop, and the outcome must be told
            said = process.communicate()[0].decode(errors="replace")
    if process.returncode:
        kind = Outdated if attempt.tip() != attempt.old else Refused
        raise kind(said or "The step that moves the branch was killed.")


def mover(common: str) -> None:
    """The whole of the process that `land` starts. It prints why it failed."""
    attempt = unfinished(common)
    assert attempt
    try:
        _move(attempt)
    except (WaypostError, OSError) as error:
        sys.stdout.buffer.write(str(error).encode(errors="replace"))
        sys.exit(1)


def _move(attempt: Attempt) -> None:
    tree = attempt.worktree = worktrees.holding(attempt.cwd, attempt.target)
    attempt.save()
    if tree is None:
        _move_branch(attempt)
    else:
        forward = ("read-tree", "-m", "-u", "--no-recurse-submodules", attempt.old, attempt.new)
        with _own_index(tree) as index:
            try:
                worktrees.require_room(tree, attempt.old, attempt.new)
                if git.checkout(tree).branch != gitdir.as_text(attempt.target):
                    raise Refused(f"{named([tree])} has just left {named([attempt.target])}. Try again.")
                run(tree, *forward[:1], "--dry-run", *forward[1:], env=index)
                _move_branch(attempt)
            except WaypostError:
                if not attempt.is_moving:
                    _release_index(tree)
                raise
            run(tree, *forward, env=index)
    attempt.is_moving = False
    attempt.save()


def _move_branch(attempt: Attempt) -> None:
    attempt.is_moving = True
    attempt.save()
    why = f"merge {attempt.task}: {attempt.method} by Waypost"
    try:
        run(attempt.worktree or attempt.cwd, "update-ref", "-m", why, attempt.ref, attempt.new, attempt.old)
    except git.GitFailed as error:
        raise Refused(f"{named([attempt.target])} could not be moved. {error.cause}") from None


def _index(worktree: str) -> str:
    return os.path.join(gitdir.own_git_dir(worktree) or worktree, "index")


def _holds_index(worktree: str) -> bool:
    lock = f"{_index(worktree)}.lock"
    return os.path.islink(lock) and os.readlink(lock) == _OURS


@contextmanager
def _own_index(worktree: str) -> Iterator[dict[str, str]]:
    """Lock the index and work on a copy, which replaces it at the end. After a failure it stays locked.

    The lock is a link to our name, so it is known to be ours from the instant that it exists.
    """
    index, give_up = _index(worktree), time.monotonic() + _INDEX_PATIENCE_SECONDS
    while not _holds_index(worktree):
        try:
            os.symlink(_OURS, f"{index}.lock")
        except FileExistsError:
            if time.monotonic() > give_up:
                raise Refused(f"Another git command holds {named([index])}.lock. Let it end first.") from None
            time.sleep(0.05)
    copy = f"{index}.{_OURS}"
    _unlink(copy, f"{copy}.lock")
    with suppress(FileNotFoundError):
        shutil.copy2(index, copy)  # with its time, by which git knows what may have changed since
    env = {"GIT_INDEX_FILE": copy}
    _refresh(worktree, env)
    yield env
    os.replace(copy, index)
    _release_index(worktree)


def _refresh(worktree: str, index: dict[str, str]) -> None:
    run(worktree, "update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh", env=index)


def _release_index(worktree: str) -> None:
    index = _index(worktree)
    _unlink(f"{index}.{_OURS}", f"{index}.{_OURS}.lock")
    if _holds_index(worktree):
        _unlink(f"{index}.lock")


def settle(attempt: Attempt) -> list[str]:
    """Finish an attempt that moved the branch, and clear whatever any attempt left. It can be repeated.

    Returns the files of the merge that someone has edited meanwhile, which stay as they are.
    """
    saved, edited = unfinished(attempt.common) or attempt, []
    if os.path.basename(saved.scratch).startswith(f"{_OURS}-"):
        _remove_folder(saved.scratch)
        _remove_folder(os.path.join(saved.common, "worktrees", os.path.basename(saved.scratch)))
    if saved.is_moving:
        _release_branch(saved)
    if (tree := saved.worktree) and gitdir.is_checkout(tree):
        if saved.is_moving and git.checkout(tree)[1:] == (gitdir.as_text(saved.target), saved.new):
            edited = _follow(tree, saved.old, saved.new)
        _release_index(tree)
    return edited


def _release_branch(attempt: Attempt) -> None:
    """Remove the locks that a killed `git update-ref` of ours left."""
    began = os.stat(_record(attempt.common)).st_mtime
    own = gitdir.own_git_dir(attempt.worktree or attempt.cwd) or attempt.common
    for lock in (os.path.join(attempt.common, f"{attempt.ref}.lock"), os.path.join(own, "HEAD.lock")):
        with suppress(FileNotFoundError):
            first = os.stat(lock)
            time.sleep(0.2)  # a living git's lock is gone by then
            with open(lock, "rb") as file:
                held, is_same = file.read().strip(), os.fstat(file.fileno()).st_ctime_ns == first.st_ctime_ns
            is_ours = held == attempt.new.encode() if held else 0 <= first.st_mtime - began < _LOCKING_SECONDS
            if is_same and is_ours:
                os.unlink(lock)


def _follow(tree: str, old: str, new: str) -> list[str]:
    """Bring a worktree that may be half updated to `new`, replacing only what git itself wrote."""
    change = worktrees.changed(tree, old, new)
    with _own_index(tree) as index:

        def differing() -> set[str]:
            return set(entries(tree, "diff-files", "-z", "--name-only", "--ignore-submodules", env=index))

        staged = entries(tree, "diff-index", "--cached", "-z", "--name-only", old, "--", env=index)
        as_before = {path for path in change if change[path] != "A"} - differing() - set(staged)
        run(tree, "read-tree", "-m", "-i", old, new, env=index)
        _refresh(tree, index)
        behind = differing() & change.keys() | {path for path in change if change[path] == "D"}
        edited = []
        for path in sorted(behind, key=lambda path: change[path] != "D"):
            full = os.path.join(tree, path)
            if not (os.path.islink(full) or os.path.isfile(full)):
                continue
            if os.path.realpath(os.path.dirname(full)) != os.path.dirname(full):
                continue  # a link has taken its folder's place
            if path in as_before or (change[path] != "D" and _is_cut_short(tree, new, path)):
                os.unlink(full)
                with suppress(OSError):
                    os.removedirs(os.path.dirname(full))
            else:
                edited.append(path)
        wanted = (path for path in behind if change[path] != "D")
        missing = "".join(f"{path}\0" for path in wanted if not os.path.lexists(os.path.join(tree, path)))
        run(tree, "checkout-index", "--index", "-z", "--stdin", stdin=missing, env=index)
    return edited


def _is_cut_short(tree: str, commit: str, path: str) -> bool:
    """Whether the file is the start of its new text, as a killed write leaves it."""
    full = os.path.join(tree, path)
    if os.path.islink(full) or (size := os.path.getsize(full)) % _PAGE:
        return False
    with open(full, "rb") as file:
        return file.read() == git.blob(tree, f"{commit}:{path}", size)[:size]


def _remove_folder(path: str) -> None:
    shutil.rmtree(path, ignore_errors=True)
    if os.path.isdir(path):  # a check may leave folders that cannot be written
        subprocess.run(["chmod", "-R", "u+rwX", path], capture_output=True, check=False)
        shutil.rmtree(path, ignore_errors=True)


def _unlink(*paths: str) -> None:
    for path in paths:
        with suppress(FileNotFoundError):
            os.unlink(path)

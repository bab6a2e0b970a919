"""Reading diffs from git, in a form that no setting changes, and without running any other program.

Tracked files are read with plumbing: `git diff` obeys the user's settings, and rewrites the index.
"""

import os
import re
import stat
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from waypost.system import git
from waypost.system.gitdir import on_disk

ABSENT, LINK, SUBMODULE = "000000", "120000", "160000"
_SETTINGS = {
    "core.fsmonitor": "",
    "core.attributesFile": os.devnull,
    "core.bigFileThreshold": "512m",
    "diff.suppressBlankEmpty": "false",
    "merge.conflictStyle": "merge",
    "merge.renormalize": "false",
}
_FORM = ("--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty", "--indent-heuristic", "-M", "-l1000")
_LIST_BYTES = 20_000_000
_NUMSTAT = re.compile(rb"([\d-]+)\t([\d-]+)\t(?:([^\0]+)|\0([^\0]+)\0([^\0]+))\0")
_START = b"diff --git "
_ODD = re.compile(rb'[^ -~]|["\\]')
_ESCAPES = dict(zip(b'\a\b\t\n\v\f\r"\\', b'abtnvfr"\\', strict=True))


class Counts(NamedTuple):
    added: bytes  # "-" for a binary file
    removed: bytes
    renamed_from: bytes


class Entry(NamedTuple):
    """A changed file. `patch` is what follows its first line, or None if it was too large to read."""

    old: bytes
    new: bytes
    old_mode: str
    new_mode: str
    blobs: bytes
    patch: bytes | None


class Reader:
    """Git in one checkout."""

    def __init__(self, cwd: str) -> None:
        self.cwd = cwd
        self._disarmed: dict[str, str] | None = None

    def _run(self, most_bytes: int, *arguments: str, stdin: bytes = b"", disarm: bool = False) -> bytes:
        settings = _SETTINGS | (self._without_programs() if disarm else {})
        return git.raw(self.cwd, most_bytes, *arguments, stdin=stdin, settings=settings)

    def _without_programs(self) -> dict[str, str]:
        """Settings that undo the filters and merge drivers, which reading a worktree or merging would run."""
        if self._disarmed is None:
            named = r"^(filter\..*\.(clean|smudge|process|required)|merge\..*\.driver)$"
            keys = self._run(_LIST_BYTES, "config", "-z", "--name-only", "--get-regexp", named)
            self._disarmed = {
                key: "git merge-file %A %O %B" if key.startswith("merge.") else ""
                for key in os.fsdecode(keys).split("\0")[:-1]
            }
        return self._disarmed

    def status(self) -> tuple[set[bytes], list[bytes]]:
        """The tracked files with uncommitted changes, and the untracked files."""
        form = ("--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=dirty")
        entries = self._run(_LIST_BYTES, "status", *form, disarm=True).split(b"\0")[:-1]
        tracked = {one[3:] for one in entries if not one.startswith(b"??")}
        # A name that ends in a slash is a repository of its own.
        return tracked, [one[3:] for one in entries if one.startswith(b"??") and not one.endswith(b"/")]

    def _diff(
        self,
        base: str,
        head: str | None,
        form: Iterable[str],
        most_bytes: int,
        paths: Iterable[bytes] = (),
        *,
        quoting: bool = True,
    ) -> bytes:
        command, *ends = ("diff-tree", "-r", base, head) if head else ("diff-index", base)
        only = (f":(top,literal){os.fsdecode(path)}" for path in paths)
        settings = _SETTINGS | {"core.quotePath": str(quoting)} | ({} if head else self._without_programs())
        return git.raw(self.cwd, most_bytes, command, *_FORM, *form, *ends, "--", *only, settings=settings)

    def text(self, base: str, head: str | None, most_bytes: int, paths: Iterable[bytes] = ()) -> bytes:
        """The diff as `git diff` prints it by default."""
        return self._diff(base, head, ["-p"], most_bytes, paths, quoting=False)

    def text_of_untracked(self, name: bytes, most_bytes: int) -> bytes:
        both = (os.devnull, "./-" if name == b"-" else os.fsdecode(name))  # git takes "-" for its input
        form = (
            "--no-index",
            "--no-color",
            "--no-ext-diff",
            "--no-textconv",
            "--src-prefix=a/",
            "--dst-prefix=b/",
        )
        settings = _SETTINGS | {"core.quotePath": "false"} | self._without_programs()
        return git.raw(self.cwd, most_bytes, "diff", *form, "--", *both, settings=settings)

    def counts(self, base: str, head: str | None, most_bytes: int) -> tuple[dict[bytes, Counts], bool]:
        """Each file's added and removed lines, by its new name, and whether there were more."""
        printed = self._diff(base, head, ("--numstat", "-z"), most_bytes)
        found = {
            name or new: Counts(added, removed, old)
            for added, removed, name, old, new in _NUMSTAT.findall(printed)
        }
        return found, len(printed) > most_bytes

    def names(self, base: str, head: str | None) -> list[tuple[bytes, bytes]]:
        """The old and the new name of each file that may differ."""
        return [(old, new) for _, old, new in _raw(self._diff(base, head, ("--raw", "-z"), _LIST_BYTES))]

    def entries(
        self, base: str, head: str | None, context: int, most_bytes: int, paths: Iterable[bytes] = ()
    ) -> tuple[list[Entry], bool]:
        """What differs between two trees, or `base` and the worktree, and whether the patches were cut."""
        form = ("--raw", "-z", "--full-index", "--no-abbrev", "-p", f"-U{context}")
        printed = self._diff(base, head, form, most_bytes, paths)
        is_cut = len(printed) > most_bytes
        listing, _, text = printed.partition(b"\0\0")
        patches: dict[bytes, bytes] = {}
        for chunk in text.removeprefix(_START).removesuffix(b"\n").split(b"\n" + _START):
            names, _, patch = chunk.partition(b"\n")
            # A file that became a link has two patches.
            patches[names] = patches.get(names, b"") + patch + b"\n"
        found = []
        for (old_mode, new_mode, old_blob, new_blob, _), old, new in _raw(listing):
            own = patches.get(b"%b %b" % (quoted(b"a/" + old), quoted(b"b/" + new)))
            if own is not None or is_cut:  # else only its time stamp changed
                found.append(Entry(old, new, old_mode.decode(), new_mode.decode(), old_blob + new_blob, own))
        return found, is_cut

    def untracked(self, name: bytes, most_bytes: int) -> Entry:
        """An untracked file, as git would show it once added. Its patch stops soon after `most_bytes`."""
        path = os.path.join(os.fsencode(on_disk(self.cwd)), name)
        try:
            facts = os.lstat(path)
            if stat.S_ISLNK(facts.st_mode):
                mode, content = LINK, os.readlink(path)
            else:
                mode = "100755" if facts.st_mode & stat.S_IXUSR else "100644"
                with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW), "rb") as file:
                    content = file.read(most_bytes + 1) or b""
        except OSError:
            return Entry(name, name, ABSENT, "100644", b"", None)
        if b"\0" in content[:8000]:
            patch = b"\nBinary files differ\n"
        elif content:
            lines = content.removesuffix(b"\n").split(b"\n")
            end = b"" if content.endswith(b"\n") else b"\\ No newline at end of file\n"
            patch = b"\n@@ -0,0 +1,%d @@\n+%b\n%b" % (len(lines), b"\n+".join(lines), end)
        else:
            patch = b""
        return Entry(name, name, ABSENT, mode, b"%d %d" % (facts.st_size, facts.st_mtime_ns), patch)

    def generated(self, names: Sequence[bytes]) -> dict[bytes, bool]:
        """What .gitattributes says of whether each file is generated, where it says anything."""
        if not names:
            return {}
        asked = ("check-attr", "-z", "--stdin", "linguist-generated")
        said = self._run(_LIST_BYTES, *asked, stdin=b"\0".join(names) + b"\0").split(b"\0")
        pairs = zip(said[::3], said[2::3], strict=False)
        return {name: value in (b"set", b"true") for name, value in pairs if value != b"unspecified"}

    def replayed(self, old_base: str, old_head: str, new_base: str) -> tuple[str, list[bytes]]:
        """The tree that the work would have on another base, and the files that conflict there.

        It adds objects that nothing refers to, which git prunes in time. It needs git 2.38.
        """
        if git.ask(self.cwd, "merge-base", old_head, new_base) != old_base:
            # Git 2.39 cannot be told the base of a merge, so the new base is given the old as its parent.
            who = {"user.name": "Waypost", "user.email": "waypost@localhost"}
            made = ("commit-tree", "--no-gpg-sign", "-m", "base", "-p", old_base, f"{new_base}^{{tree}}")
            new_base = git.raw(self.cwd, 100, *made, settings=who).decode().strip()
        merge = ("merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", new_base, old_head)
        tree, *conflicts = self._run(_LIST_BYTES, *merge, disarm=True).split(b"\0")
        return tree.decode(), [name for name in conflicts if name]

    def can_replay(self) -> bool:
        version = re.findall(r"\d+", git.ask(self.cwd, "version") or "")
        return [int(part) for part in version[:2]] >= [2, 38]


def _raw(listing: bytes) -> Iterator[tuple[list[bytes], bytes, bytes]]:
    """The facts, the old name and the new name of each entry that `--raw -z` printed."""
    fields = iter(listing.split(b"\0"))
    for first in fields:
        if old := next(fields, b""):
            facts = first[1:].split()
            yield facts, old, next(fields, old) if facts[-1].startswith(b"R") else old


def quoted(name: bytes) -> bytes:
    """A path as git writes it in a patch."""

    def escaped(odd: re.Match[bytes]) -> bytes:
        byte = odd[0][0]
        return b"\\%c" % _ESCAPES[byte] if byte in _ESCAPES else b"\\%03o" % byte

    inside, count = _ODD.subn(escaped, name)
    return b'"%b"' % inside if count else name

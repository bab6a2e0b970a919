"""The git side of sync: running git, and the branch that carries segments.

Only git's plumbing is used, so the working tree, the index and HEAD are never touched.
"""

import os
import re
import signal
import subprocess
from collections.abc import Iterable, Iterator, Mapping
from contextlib import nullcontext, suppress
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from waypost import limits
from waypost.errors import BadInput, Refused, SyncFailed
from waypost.exchange.sync import segments
from waypost.hints import Hint
from waypost.system import git, lifetime
from waypost.util.text import one_line

_TRANSFER_SECONDS = 600
# No prompt on a terminal. Askpass and credential helpers still run, under a deadline, since most ask nobody.
_NO_PROMPTS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GCM_INTERACTIVE": "never",
    "GPG_TTY": "/dev/null/none",  # cannot be opened, so pinentry fails at once
}
# Segments share nothing, so looking for deltas among them is a waste. Mapped packs count as memory.
_LEAN = ("-c", "pack.window=0", "-c", "core.packedGitWindowSize=16m", "-c", "core.packedGitLimit=64m")
SYNCING = "WAYPOST_SYNCING"  # tells git's hooks which store's sync runs them
_USER_INFO = re.compile(r"(?<=://)[^/@\s]+@")
_MARKER = "waypost-journal"
_FIRST_FILES = {
    _MARKER: b"1\n",
    "README.md": b"A Waypost journal. `waypost sync` reads and writes this branch; do not merge it.\n",
}
_SCRATCH_REF = "refs/waypost/outgoing"
OTHER_NAME = Hint("choose another name, in every clone", "config set", "sync_branch", "NAME")
ANSWER_SECONDS = 20.0
NOTHING_LOST = "Nothing is lost: the next sync sends what is waiting."
_IDENTITY = re.compile(r"(.+) <(.*)> \S+ \S+")


class Outcome(NamedTuple):
    code: int | None  # None when time ran out
    out: str
    complaint: str

    @property
    def failed(self) -> bool:
        return self.code != 0


class Runner(NamedTuple):
    """Runs git and explains its failures. It may prompt only when `interactive`, and else has a deadline."""

    cwd: str
    interactive: bool = False
    store: str = ""

    def attempt(
        self,
        *arguments: str,
        stdin: IO[bytes] | None = None,
        stdout: IO[bytes] | None = None,
        seconds: float = _TRANSFER_SECONDS,
        variables: Mapping[str, str] | None = None,
    ) -> Outcome:
        ours = {SYNCING: self.store, **({} if self.interactive else _NO_PROMPTS), **(variables or {})}
        try:
            process = subprocess.Popen(
                ["git", *_LEAN, *arguments],
                cwd=self.cwd,
                env=git.environment() | ours,
                stdin=stdin or subprocess.DEVNULL,
                stdout=stdout or subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=not self.interactive,  # ssh would prompt on the terminal
            )
        except OSError as error:
            raise SyncFailed(f"Sync needs git, which did not start ({error.strerror}). Install it.") from None
        may_hang = not {"ls-remote", "fetch", "push"}.isdisjoint(arguments)  # the rest soon end by themselves
        with process, lifetime.tied(process, group=not self.interactive) if may_hang else nullcontext():
            try:
                out, err = process.communicate(timeout=None if self.interactive else seconds)
            except BaseException as error:
                with suppress(ProcessLookupError):  # not SIGKILL, which would leave git's lock files behind
                    (os.kill if self.interactive else os.killpg)(process.pid, signal.SIGTERM)
                if isinstance(error, subprocess.TimeoutExpired):
                    return Outcome(None, "", f"no answer in {seconds:g} s")
                raise
        return Outcome(process.returncode, (out or b"").decode(errors="replace").strip(), _worded(err))

    def run(self, *arguments: str, stdin: IO[bytes] | None = None, stdout: IO[bytes] | None = None) -> str:
        done = self.attempt(*arguments, stdin=stdin, stdout=stdout)
        if done.failed:
            raise SyncFailed(f"`git {arguments[0]}` failed: {done.complaint}. Mend that, then sync again.")
        return done.out

    def answer(self, *arguments: str) -> str | None:
        done = self.attempt(*arguments)
        return None if done.failed else done.out

    def to_type(self, secret: str) -> tuple[Hint, ...]:
        """The way to be asked for a secret, if git could not ask this time."""
        return () if self.interactive else (Hint(f"type {secret}, which needs a terminal", "sync"),)


def without_password(text: str) -> str:
    return _USER_INFO.sub("", text)


def _worded(stderr: bytes) -> str:
    lines = (line.strip() for line in stderr.decode(errors="replace").splitlines())
    said = " ".join(line.removeprefix("fatal: ") for line in lines if not line.startswith("hint:"))
    return one_line(without_password(said), 600).rstrip(".") or "it gave no reason"


class Branch:
    """The sync branch in this repository."""

    def __init__(self, git: Runner, name: str) -> None:
        self.git = git
        self.name = name
        self.ref = f"refs/heads/{name}"
        if "\0" in name or git.answer("check-ref-format", self.ref) is None:
            raise BadInput(f"{name[:60]!r} cannot name a git branch.", OTHER_NAME)

    def commit_at(self, ref: str) -> str | None:
        return self.git.answer("rev-parse", "--verify", "--quiet", f"{ref}^{{commit}}")

    def require_ours(self, tip: str, where: str) -> None:
        if not self.git.run("ls-tree", "--full-tree", tip, "--", _MARKER):
            raise Refused(
                f"The branch {self.name} {where} is not Waypost's, so it is left alone. Rename it.",
                OTHER_NAME,
            )

    def refs_under(self, prefix: str) -> list[str]:
        """The names of this repository's refs below the prefix, which ends with a slash."""
        return [
            ref.removeprefix(prefix)
            for ref in self.git.run("for-each-ref", "--format=%(refname)", prefix).split("\n")
            if ref
        ]

    def rival(self, names: Iterable[str]) -> str | None:
        """One of the branches that git cannot keep beside this one, as with `waypost/x` and `waypost`."""
        return next(
            (n for n in names if n.startswith(f"{self.name}/") or self.name.startswith(f"{n}/")), None
        )

    def require_room(self, names: Iterable[str], where: str) -> None:
        if rival := self.rival(names):
            raise Refused(
                f"There is a branch {rival} {where}, and git cannot keep a branch {self.name} beside it. "
                f"Rename or delete {rival}.",
                OTHER_NAME,
            )

    def require_movable(self) -> None:
        self.require_room(self.refs_under("refs/heads/"), "here")
        if f"branch {self.ref}" in self.git.run("worktree", "list", "--porcelain").splitlines():
            raise Refused(
                f"The branch {self.name} is checked out, and sync would move it. Switch away first."
            )

    def difference(self, old: str | None, new: str) -> tuple[dict[str, str], bool]:
        """The blob of each segment to read, and whether that is all of them, as when some may be lost."""
        listing = old and self.git.answer("diff-tree", "-r", "-z", "--no-renames", old, new)
        if listing is not None:
            parts = listing.split("\0")
            pairs = zip(parts[::2], parts[1::2], strict=False)
            changes = {path: facts.split() for facts, path in pairs if segments.is_segment(path)}
            if all(facts[4] == "A" for facts in changes.values()):
                return {path: facts[3] for path, facts in changes.items()}, False
        tree = self.git.run("ls-tree", "-rz", "--full-tree", new)
        entries = (entry.partition("\t") for entry in tree.split("\0"))
        return {path: facts.split()[2] for facts, _, path in entries if segments.is_segment(path)}, True

    def contents(self, blobs: Mapping[str, str]) -> Iterator[tuple[str, bytes | None]]:
        """Each segment's bytes, or None for one that is missing, too large, or no file."""
        with TemporaryFile() as wanted, TemporaryFile() as found:
            wanted.write("".join(f"{blob}\n" for blob in blobs.values()).encode())
            wanted.seek(0)
            self.git.run("cat-file", "--batch", stdin=wanted, stdout=found)
            found.seek(0)
            for path in blobs:
                _, kind, *rest = found.readline().split()
                size = int(rest[0]) if rest else -1
                if kind == b"blob" and size <= limits.SEGMENT:
                    yield path, found.read(size + 1)[:-1]
                else:
                    found.seek(size + 1, os.SEEK_CUR)
                    yield path, None

    def commit(self, parent: str | None, files: Iterable[tuple[str, bytes]], message: str, at: int) -> str:
        """Make a commit that adds the files, by the user's git settings. No ref names it yet."""
        known = _IDENTITY.fullmatch(self.git.answer("var", "GIT_COMMITTER_IDENT") or "")
        name, email = known.groups() if known else ("Waypost", "waypost@localhost")
        date = f"{max(at // 1000, 0)} +0000"
        with TemporaryFile() as script:
            script.write(f"commit {_SCRATCH_REF}\nmark :1\n".encode())
            script.write(f"committer {name} <{email}> {date}\n".encode())
            script.write(_data(message.encode()) + (f"from {parent}\n".encode() if parent else b""))
            for group in ({} if parent else _FIRST_FILES).items(), files:
                for path, content in group:
                    script.write(f"M 100644 inline {path}\n".encode() + _data(content))
            script.write(f"\nget-mark :1\nreset {_SCRATCH_REF}\ndone\n".encode())
            script.seek(0)
            commit = self.git.run("fast-import", "--quiet", "--depth=0", "--done", stdin=script)
        if self.git.answer("config", "--bool", "commit.gpgSign") != "true":
            return commit
        # fast-import cannot sign, so the same tree is committed again.
        facts = {"NAME": name, "EMAIL": email, "DATE": f"@{date}"}
        signed = self.git.attempt(
            *("commit-tree", "-S", "-m", message, *(("-p", parent) if parent else ()), f"{commit}^{{tree}}"),
            seconds=ANSWER_SECONDS,
            variables={f"GIT_{who}_{key}": facts[key] for who in ("AUTHOR", "COMMITTER") for key in facts},
        )
        if signed.failed:
            raise SyncFailed(
                f"Git is set to sign commits, and could not: {signed.complaint}. Check "
                f"git's user.signingKey, and that the key is unlocked. {NOTHING_LOST}",
                *self.git.to_type("a passphrase"),
            )
        return signed.out

    def move(self, old: str | None, new: str) -> None:
        if old != new:
            self.git.run("update-ref", "-m", "waypost sync", self.ref, new, old or "")


def _data(content: bytes) -> bytes:
    return b"data %d\n%b\n" % (len(content), content)

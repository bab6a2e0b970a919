"""The git side of sync: running git, the branch that carries segments, and that branch at a remote.

Only git's plumbing is used, so the working tree, the index and HEAD are never touched.
"""

import os
import re
import signal
import subprocess
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from waypost import limits
from waypost.errors import BadInput, NotFound, Refused, SyncFailed
from waypost.exchange.sync import segments
from waypost.hints import Hint
from waypost.system import git
from waypost.util.text import one_line

_TRANSFER_SECONDS = 600
_NO_PROMPTS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "GCM_INTERACTIVE": "never",
    "SSH_ASKPASS_REQUIRE": "never",
}
_USER_INFO = re.compile(r"(?<=://)[^/@\s]+@")
_MARKER = "waypost-journal"
_FIRST_FILES = {
    _MARKER: b"1\n",
    "README.md": b"A Waypost journal. `waypost sync` reads and writes this branch; do not merge it.\n",
}
_SCRATCH_REF = "refs/waypost/outgoing"
_OTHER_NAME = Hint("choose another name, in every clone", "config set", "sync_branch", "NAME")
_ANSWER_SECONDS = 20
_QUIET_FETCH = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc")
_NOTHING_LOST = "Nothing is lost: the next sync sends what is waiting."


class Outcome(NamedTuple):
    failed: bool
    out: str
    complaint: str


class Runner(NamedTuple):
    """Runs git and explains its failures. It may prompt only when `interactive`, and else has a deadline."""

    cwd: str
    interactive: bool = False

    def attempt(
        self,
        *arguments: str,
        stdin: IO[bytes] | None = None,
        stdout: IO[bytes] | None = None,
        seconds: float = _TRANSFER_SECONDS,
    ) -> Outcome:
        try:
            process = subprocess.Popen(
                ["git", *arguments],
                cwd=self.cwd,
                env=git.environment() | ({} if self.interactive else _NO_PROMPTS),
                stdin=stdin or subprocess.DEVNULL,
                stdout=stdout or subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=not self.interactive,  # ssh would prompt on the terminal
            )
        except OSError as error:
            raise SyncFailed(f"Sync needs git, which did not start ({error.strerror}). Install it.") from None
        with process:
            try:
                out, err = process.communicate(timeout=None if self.interactive else seconds)
            except BaseException as error:
                with suppress(ProcessLookupError):  # not SIGKILL, which would leave git's lock files behind
                    (os.kill if self.interactive else os.killpg)(process.pid, signal.SIGTERM)
                if isinstance(error, subprocess.TimeoutExpired):
                    return Outcome(True, "", f"no answer in {seconds:g} s")
                raise
        return Outcome(process.returncode != 0, (out or b"").decode(errors="replace").strip(), _worded(err))

    def run(self, *arguments: str, stdin: IO[bytes] | None = None, stdout: IO[bytes] | None = None) -> str:
        done = self.attempt(*arguments, stdin=stdin, stdout=stdout)
        if done.failed:
            raise SyncFailed(f"`git {arguments[0]}` failed: {done.complaint}. Mend that, then sync again.")
        return done.out

    def answer(self, *arguments: str) -> str | None:
        done = self.attempt(*arguments)
        return None if done.failed else done.out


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
            raise BadInput(f"{name[:60]!r} cannot name a git branch.", _OTHER_NAME)

    def commit_at(self, ref: str) -> str | None:
        return self.git.answer("rev-parse", "--verify", "--quiet", f"{ref}^{{commit}}")

    def require_ours(self, tip: str, where: str) -> None:
        if not self.git.run("ls-tree", "--full-tree", tip, "--", _MARKER):
            raise Refused(
                f"The branch {self.name} {where} is not Waypost's, so it is left alone. Rename it.",
                _OTHER_NAME,
            )

    def require_not_checked_out(self) -> None:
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
        """Make a commit that adds the files. No ref names it yet."""
        with TemporaryFile() as script:
            script.write(f"commit {_SCRATCH_REF}\nmark :1\n".encode())
            script.write(f"committer Waypost <waypost@localhost> {max(at // 1000, 0)} +0000\n".encode())
            script.write(_data(message.encode()) + (f"from {parent}\n".encode() if parent else b""))
            for group in ({} if parent else _FIRST_FILES).items(), files:
                for path, content in group:
                    script.write(f"M 100644 inline {path}\n".encode() + _data(content))
            script.write(f"\nget-mark :1\nreset {_SCRATCH_REF}\ndone\n".encode())
            script.seek(0)
            return self.git.run("fast-import", "--quiet", "--done", stdin=script)

    def move(self, old: str | None, new: str) -> None:
        if old != new:
            self.git.run("update-ref", "-m", "waypost sync", self.ref, new, old or "")


def _data(content: bytes) -> bytes:
    return b"data %d\n%b\n" % (len(content), content)


class Remote:
    """The sync branch at one of the repository's remotes."""

    def __init__(self, branch: Branch, name: str) -> None:
        self.name = name
        self._branch = branch
        self._git = branch.git
        self._tracking = f"refs/remotes/{name}/{branch.name}"

    @classmethod
    def choose(cls, branch: Branch, asked: str | None, last: str | None) -> "Remote | None":
        """The remote asked for, else the last one used, else origin or the only one, if any."""
        names = branch.git.run("remote").split()
        if asked is not None and asked not in names:
            known = f"It has {', '.join(names)}." if names else "Add one with `git remote add`."
            raise NotFound(f"This repository has no remote {asked[:60]!r}. {known}")
        preferred = [name for name in (asked, last, "origin") if name and name in names] or names
        if preferred is names and len(names) > 1:
            raise BadInput(
                f"This repository has several remotes: {', '.join(names)}.",
                Hint("choose one", "sync", remote="NAME"),
            )
        return cls(branch, preferred[0]) if preferred else None

    def address(self) -> str:
        return without_password(self._git.run("remote", "get-url", "--push", "--", self.name))

    def last_fetched(self) -> str | None:
        return self._branch.commit_at(self._tracking)

    def fetch(self) -> str | None:
        """Fetch the branch. Returns the remote's tip, or None when it has no such branch."""
        tip = self._tip()
        if tip is None or tip == self.last_fetched():
            return tip
        # By an explicit refspec, which shallow and single-branch clones lack.
        self._fetch("fetch", *_QUIET_FETCH, "--", self.name, f"+{self._branch.ref}:{self._tracking}")
        return self.last_fetched()

    def fetch_blobs(self, blobs: Iterable[str]) -> None:
        """Fetch segments together, which a partial clone would otherwise fetch one at a time."""
        if self._git.answer("config", "--bool", f"remote.{self.name}.promisor") != "true":
            return
        with TemporaryFile() as wanted:
            wanted.write("".join(f"{blob}\n" for blob in blobs).encode())
            wanted.seek(0)
            self._fetch(
                *("-c", "fetch.negotiationAlgorithm=noop", "fetch", *_QUIET_FETCH),
                *("--filter=blob:none", "--stdin", "--", self.name),
                stdin=wanted,
            )

    def _fetch(self, *arguments: str, stdin: IO[bytes] | None = None) -> None:
        done = self._git.attempt(*arguments, stdin=stdin)
        if done.failed:
            raise SyncFailed(f"Cannot fetch from {self.name}: {done.complaint}. {_NOTHING_LOST}")

    def push(self, commit: str, parent: str | None) -> bool:
        """Push the commit, never by force. False when another clone got there first."""
        done = self._git.attempt(
            *("-c", f"remote.{self.name}.mirror=false", "push", "--porcelain", "--no-follow-tags"),
            *("--recurse-submodules=no", "--", self.name, f"{commit}:{self._branch.ref}"),
        )
        if not done.failed:
            self._git.attempt("update-ref", self._tracking, commit)
            return True
        # A pre-push hook's refusal has no such line.
        verdict = next((line.split("\t")[-1] for line in done.out.splitlines() if line.startswith("!")), "")
        if verdict and ("failed to update ref" in verdict or self._tip() != parent):
            return False
        said = verdict or " ".join(done.out.split())[-300:]
        raise SyncFailed(
            f"The push to {self.name} was refused: {said and said + '; '}{done.complaint}. {_NOTHING_LOST}"
        )

    def _tip(self) -> str | None:
        done = self._git.attempt(
            "ls-remote", "--heads", "--", self.name, self._branch.ref, seconds=_ANSWER_SECONDS
        )
        if done.failed:
            raise SyncFailed(f"Cannot reach {self.name}: {done.complaint}. {_NOTHING_LOST}")
        listed = (line.partition("\t") for line in done.out.splitlines())
        return next((commit for commit, _, ref in listed if ref == self._branch.ref), None)

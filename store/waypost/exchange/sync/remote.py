"""The sync branch at a remote: fetching it, pushing to it, and saying why a push was refused."""

import os
import re
from collections.abc import Iterable
from tempfile import TemporaryFile
from typing import IO

from waypost.errors import BadInput, NotFound, Refused, SyncFailed
from waypost.exchange.sync import git
from waypost.exchange.sync.git import NOTHING_LOST, OTHER_NAME, Branch, Outcome, without_password
from waypost.hints import Hint

_QUIET_FETCH = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc")
# Another push holds the branch's lock for a moment. One that outlasts these tries will not go by itself.
_LOCKED_TRIES = 5
_NEEDS_SECRET = re.compile(r"password|username|passphrase|authenticat|publickey|host key|no answer in", re.I)
# What a server's refusal mentions, and what mends it. The first match counts.
_FIXES = (
    (
        r"failed to update ref|unpacker error",
        "The server cannot write the branch; tell its administrator.",
        (),
    ),
    (
        r"signature|\b(un)?signed\b(?!-)|\bgpg\b",
        "Set git's commit.gpgSign, and a user.signingKey that the server knows.",
        (),
    ),
    (
        r"committer|\bauthor\b|e-?mail",
        "Set git's user.name and user.email to ones that the server accepts.",
        (),
    ),
    (
        r"",
        "Have the server's rules allow direct pushes to this branch.",
        (OTHER_NAME, Hint("use another remote", "sync", remote="NAME")),
    ),
)


class Remote:
    """The sync branch at one of the repository's remotes."""

    def __init__(self, branch: Branch, name: str) -> None:
        self.name = name
        self._branch = branch
        self._git = branch.git
        self._tracking = f"refs/remotes/{name}/{branch.name}"
        self._heads: dict[str, str] = {}
        self._times_locked = 0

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

    @property
    def is_empty(self) -> bool:
        """Whether it had no branch at all at the last fetch."""
        return not self._heads

    def last_fetched(self) -> str | None:
        return self._branch.commit_at(self._tracking)

    def fetch(self) -> str | None:
        """Fetch the branch. Returns the remote's tip, or None when it has no such branch."""
        tip = self._tip()
        if tip is None or tip == self.last_fetched():
            return tip
        if rival := self._branch.rival(self._branch.refs_under(f"refs/remotes/{self.name}/")):
            raise Refused(
                f"This clone still tracks {self.name}/{rival}, which is gone and is in the way of "
                f"{self.name}/{self._branch.name}. Remove it with `git remote prune {self.name}`."
            )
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
            raise self._failure("fetch from", done)

    def push(self, commit: str, parent: str | None, *, verify: bool) -> bool:
        """Push the commit, never by force. False when another clone got there first.

        The project's pre-push hook runs only with `verify`.
        """
        self._branch.require_room(self._heads, f"at {self.name}")
        push = ("-c", f"remote.{self.name}.mirror=false", "push", "--porcelain", "--no-follow-tags")
        what = ("--recurse-submodules=no", "--", self.name, f"{commit}:{self._branch.ref}")
        if not self._git.interactive and self.address().startswith("http"):
            # Over HTTP only a push may need a password. A helper that waits for a person is found out
            # here, in far less time than a transfer is allowed.
            trial = self._git.attempt(*push, "--dry-run", "--no-verify", *what, seconds=git.ANSWER_SECONDS)
            if trial.failed and not _verdict(trial):
                raise self._failure("push to", trial)
        done = self._git.attempt(*push, *(() if verify else ("--no-verify",)), *what)
        if not done.failed:
            self._git.attempt("update-ref", self._tracking, commit)
            return True
        if not (verdict := _verdict(done)):
            # Git exits with 128 when the connection fails, and with 1 when the hook does.
            is_hook = verify and done.code in (1, None) and self._has_hook()
            raise self._refused_by_hook(done) if is_hook else self._failure("push to", done)
        if self._tip() != parent:
            self._times_locked = 0
            return False
        self._branch.require_room(self._heads, f"at {self.name}")
        self._times_locked += 1
        if "failed to update ref" in verdict and self._times_locked < _LOCKED_TRIES:
            return False
        said = f"{verdict}; {done.complaint}"
        # The address may hold any word.
        reason = re.sub(r"error: failed to push some refs.*", "", said)
        fix, hints = next((fix, hints) for sign, fix, hints in _FIXES if re.search(sign, reason, re.I))
        raise SyncFailed(f"The push to {self.name} was refused: {said}. {fix} {NOTHING_LOST}", *hints)

    def _has_hook(self) -> bool:
        path = self._git.run("rev-parse", "--git-path", "hooks/pre-push")
        return os.access(os.path.join(self._git.cwd, path), os.X_OK)

    def _refused_by_hook(self, done: Outcome) -> SyncFailed:
        said = " ".join(done.out.split())[-300:]
        return SyncFailed(
            f"The push to {self.name} was refused by this project's pre-push hook: "
            f"{said and said + '; '}{done.complaint}. {NOTHING_LOST}",
            Hint("skip the hook once", "sync", no_verify=True),
            Hint("skip it in every sync", "config set", "sync_verify", "false"),
        )

    def _failure(self, action: str, done: Outcome) -> SyncFailed:
        hints = self._git.to_type("a password") if _NEEDS_SECRET.search(done.complaint) else ()
        return SyncFailed(f"Cannot {action} {self.name}: {done.complaint}. {NOTHING_LOST}", *hints)

    def _tip(self) -> str | None:
        done = self._git.attempt("ls-remote", "--heads", "--", self.name, seconds=git.ANSWER_SECONDS)
        if done.failed:
            raise self._failure("reach", done)
        listed = (line.partition("\trefs/heads/") for line in done.out.split("\n"))
        self._heads = {name: commit for commit, _, name in listed if name}
        return self._heads.get(self._branch.name)


def _verdict(push: Outcome) -> str:
    """Why the ref was rejected. Empty when the push did not get as far as that."""
    return next((line.split("\t")[-1] for line in push.out.splitlines() if line.startswith("!\t")), "")

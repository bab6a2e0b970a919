"""Keeps the demo's folder: a repository, a worktree for each agent, and a ledger that they share."""

import fcntl
import os
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from waypost.errors import WaypostError

_GIT_CONFIG = f"""
[user]
name = dev
email = dev@example.com
[core]
excludesFile = {os.devnull}
attributesFile = {os.devnull}
[gc]
auto = 0
[maintenance]
auto = false
"""


class GitFailed(WaypostError):
    code = "git_failed"


class Project:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.repo = root / "shop"
        self.log = root / "agents.log"
        self._ledger = root / "ledger"

    def worktree(self, agent: str) -> Path:
        return self.root / f"shop-{nickname(agent)}"

    def own_worktree(self, key: str) -> Path:
        """Return a job's own worktree, making it if it is not there."""
        path = self.root / f"shop-{key}"
        if not path.exists():
            git(self.repo, "worktree", "add", "--force", "--detach", str(path))
        return path

    def create(self, files: Mapping[str, str], agents: tuple[str, ...], at: float) -> None:
        self._ledger.mkdir()
        self.repo.mkdir()
        git(self.repo, "init", "--template=")
        git(self.repo, "symbolic-ref", "HEAD", "refs/heads/main")
        append(self.repo / ".git/config", _GIT_CONFIG)
        # Elsewhere the agents only ever add lines, so keeping both sides settles the merge.
        append(self.repo / ".git/info/attributes", "* merge=union\nshop/pricing.py merge=text\n")
        for path, text in files.items():
            append(self.repo / path, text)
        commit(self.repo, "Open the shop", "dev", at)
        for agent in agents:
            git(self.repo, "worktree", "add", "--detach", str(self.worktree(agent)))

    def clone(self, origin: Path, agents: tuple[str, ...]) -> None:
        """Make the project as a clone of another's remote."""
        self._ledger.mkdir(parents=True)
        git(self.root, "clone", "--template=", str(origin), str(self.repo))
        append(self.repo / ".git/config", _GIT_CONFIG)
        for agent in agents:
            git(self.repo, "worktree", "add", "--detach", str(self.worktree(agent)))

    def read(self, entry: str) -> str | None:
        """Read an entry of the ledger, which holds the simulation's own bookkeeping."""
        path = self._ledger / entry
        return path.read_text() if path.exists() else None

    def write(self, entry: str, value: object) -> None:
        draft = self._ledger / f"draft-{os.getpid()}"
        draft.write_text(str(value))
        draft.replace(self._ledger / entry)

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Keep the other agents out of the main checkout and the ledger's counters."""
        with open(self._ledger / "lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield


def nickname(agent: str) -> str:
    return agent.partition("-")[2]


def append(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8") as file:
        file.write(text)


def commit(checkout: Path, message: str, author: str, at: float) -> None:
    facts = {"NAME": author, "EMAIL": f"{author}@example.com", "DATE": f"{int(at)} +0000"}
    signed = {f"GIT_{role}_{key}": fact for role in ("AUTHOR", "COMMITTER") for key, fact in facts.items()}
    git(checkout, "add", "--all")
    git(checkout, "commit", "--allow-empty", "--message", message, **signed)


def git(checkout: Path, *arguments: str, **variables: str) -> None:
    done = subprocess.run(
        ["git", "-C", checkout, *arguments],
        env=os.environ | variables,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=False,
    )
    if done.returncode:
        said = " ".join(done.stderr.decode(errors="replace").split())
        raise GitFailed(f"`git {arguments[0]}` failed in the demo's project: {said}")

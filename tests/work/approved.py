"""Approved work to merge, and a picture of a repository to compare before and after."""

import os
from pathlib import Path
from typing import NamedTuple

from tests.support import commit, git, worktree
from waypost.operations import claims, handoffs, reviews, tasks


class Approved(NamedTuple):
    task: str
    tree: Path
    commit: str


def approved(repo, person, agent, name, files):
    """Done by the agent `name` in a worktree and branch of that name. A file with no text is deleted."""
    tree, task = worktree(repo, name), person.run(tasks.create, f"Do {name}").id
    worker = agent(name, tree)
    worker.run(claims.claim, task)
    for path in (path for path, text in files.items() if text is None):
        git(tree, "rm", "-r", path)
    made = commit(tree, {path: text for path, text in files.items() if text is not None})
    worker.run(handoffs.submit, task, done="It works.")
    person.run(reviews.approve, task)
    return Approved(task, tree, made)


def hook(repo, name, script, folder=".git/hooks"):
    path = repo / folder / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


def leftovers(repo):
    """Locks, and anything else that only a merge in progress should have."""
    found = (
        path for name in ("*.lock", "MERGE_*", "*waypost-merge*") for path in (repo / ".git").rglob(name)
    )
    return sorted(path.name for path in found if path.suffix != ".turn" and path.parent.name != "waypost")


def picture(repo):
    files = {
        path: os.readlink(path) if path.is_symlink() else path.read_bytes()
        for path in repo.rglob("*")
        if ".git" not in path.parts and (path.is_symlink() or path.is_file())
    }
    asked = (("show-ref", "--head"), ("ls-files", "--stage"), ("worktree", "list"))
    return files, [git(repo, *one) for one in asked], leftovers(repo)

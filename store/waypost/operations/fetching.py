"""Fetching the commits of work that was done elsewhere. Only a person asks for it."""

from waypost.db.call import Call
from waypost.errors import NotFound, Refused, SyncFailed
from waypost.exchange.sync.git import ANSWER_SECONDS, Runner
from waypost.results import Review
from waypost.system import git
from waypost.system.gitdir import on_disk
from waypost.util.text import one_line
from waypost.views import review, spans
from waypost.views.spans import is_fetchable

__all__ = ["fetch", "is_fetchable"]

_FETCH = ("fetch", "--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-recurse-submodules")


def fetch(call: Call, task_id: str) -> str:
    """Fetch from the clone's own remotes until the work's commits are here, and say what came of it.

    Nothing that the store holds is given to git: a stored branch only picks among those that a remote lists.
    """
    if call.caller.is_agent:
        raise Refused("Only a person can have Waypost fetch. Fetch the work's branch with git.")
    work = review.review(call, task_id, 1)
    if call.worktree is None or work.base is None:
        raise Refused("That needs a git checkout, and work that was claimed at a commit.")
    if not (work.machine and work.record.claim) and _is_here(call, work):
        return "Its commits are here already."
    runner = Runner(on_disk(call.worktree))
    remotes = sorted(runner.run("remote").split(), key=lambda name: name != "origin")
    if not remotes:
        raise NotFound("This repository has no remote to fetch from. Add one with `git remote add`.")
    failures = []
    for remote in remotes:
        if failure := _fetch_from(call, runner, remote, work):
            failures.append(f"Could not fetch from {remote}: {failure}.")
        elif _is_here(call, work):
            return f"Fetched its commits from {remote}."
    if failures:
        raise SyncFailed(f"{failures[0]} If git needs a password, run `git fetch` in a terminal.")
    author = work.record.claim.holder if work.record.claim else work.handover.author if work.handover else ""
    who = one_line("@".join(filter(None, (author, work.machine))) or "its author", 80)
    raise NotFound(
        f"Its commits were never pushed to {' or '.join(remotes)}. "
        f"Ask {who} to push {one_line(work.branch or 'them', 80)}."
    )


def _fetch_from(call: Call, runner: Runner, remote: str, work: Review) -> str:
    """Git's complaint, if it has one."""
    listed = runner.attempt("ls-remote", "--heads", "--", remote, seconds=ANSWER_SECONDS)
    if listed.failed:
        return listed.complaint
    heads = (line.partition("\trefs/heads/")[2] for line in listed.out.split("\n"))
    # By an explicit refspec, which a single-branch clone lacks.
    if name := next((one for one in heads if one == work.branch and _is_branch(runner, one)), None):
        done = runner.attempt(*_FETCH, "--", remote, f"+refs/heads/{name}:refs/remotes/{remote}/{name}")
        if done.failed or _is_here(call, work):
            return done.complaint * done.failed
    done = runner.attempt(*_FETCH, "--", remote)  # it may have been pushed under another name, or merged
    return done.complaint * done.failed


def _is_branch(runner: Runner, name: str) -> bool:
    return not runner.attempt("check-ref-format", f"refs/heads/{name}").failed


def _is_here(call: Call, work: Review) -> bool:
    try:
        return spans.whole(call, work, []) is not None
    except git.GitFailed:
        return False

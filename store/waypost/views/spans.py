"""Which two states of the repository a review compares. What cannot be shown is explained in `remarks`."""

import os
from collections.abc import Iterable

from waypost import settings
from waypost.db.call import Call
from waypost.errors import BadInput
from waypost.hints import Hint
from waypost.records import Commit
from waypost.results import Review
from waypost.results.diffs import Scope, Span
from waypost.system import git, patches, refs
from waypost.system.gitdir import as_text
from waypost.util.text import one_line

NOTHING: dict[Scope, str] = {
    "whole": "Nothing has changed since the claim.",
    "commit": "This commit changes nothing.",
    "since_review": "Nothing has changed since the last review.",
}
_LEFT_OUT = "Commits that the trunk already has, up to {:.8}, are left out."
_NOT_HERE = "Its commits are not in this repository."
_AS_FETCHED = "It goes on elsewhere, and is shown as it was last fetched."
_MOST_COMMITS = 50


def whole(call: Call, work: Review, remarks: list[str]) -> Span | None:
    """The range of commits that holds the work."""
    here = call.worktree
    if here is None or work.base is None:
        why = "This is not a git checkout" if here is None else "The task was never claimed at a commit"
        remarks.append(f"{why}, so there is no diff to show.")
        return None
    tree = work.worktree if work.worktree and git.same_repository(here, work.worktree) else None
    if work.worktree and tree is None:
        remarks.append(
            f"Its worktree, {work.worktree}, is not here any more, so only committed work is shown."
        )
    tip = git.resolve(here, f"refs/heads/{work.branch}") if work.branch else None
    if work.machine:
        remarks.append(
            f"The work is from {one_line(work.machine, 60)}, so only what was pushed can be shown."
        )
        tip = _pushed_tip(here, work.branch)  # a branch of that name here is other work
    elif work.branch and tip is None:
        remarks.append(f"There is no branch {work.branch} here.")
    there = git.checkout(tree) if tree else git.Checkout()
    going_on = there.commit if tree and there.branch == work.branch else tip
    last_known = work.commit or going_on or (work.handover.commit if work.handover else None)
    head = tip if last_known == tip else _stored(here, last_known)
    # After a rebase the work no longer stands on its first commit.
    base = git.merge_base(here, work.base, head) if head and git.is_commit_id(work.base) else None
    if head is None or base is None:
        remarks.append(call.worded(_NOT_HERE, *_fetching(call, work)))
        return None
    if work.machine and work.record.claim:
        remarks.append(call.worded(_AS_FETCHED, *_fetching(call, work)))
    if (fork := _later_fork(call, here, work.branch, base, head)) is not None:
        remarks.append(_LEFT_OUT.format(fork))
        base = fork
    if work.commit and tip and tip != head and not (work.machine and _is_ancestor(here, tip, head)):
        remarks.append(f"The branch {work.branch} has moved on; this is the work as it was left.")
    is_live = tree is not None and there.commit == head and work.record.status != "closed"
    return Span(tree if tree and is_live else here, base, head, is_live)


def is_fetchable(remarks: Iterable[str]) -> bool:
    """Whether these remarks say that a fetch may show more."""
    return any(remark.startswith((_NOT_HERE, _AS_FETCHED)) for remark in remarks)


def _fetching(call: Call, work: Review) -> tuple[Hint, ...]:
    return () if call.caller.is_agent else (Hint("fetch its branch", "review", work.record.id, fetch=True),)


def _pushed_tip(cwd: str, branch: str | None) -> str | None:
    """The branch as it was last fetched from any remote."""
    listed = git.ask(cwd, "for-each-ref", "--format=%(objectname) %(refname:lstrip=3)", "refs/remotes/")
    tips = (line.partition(" ") for line in (listed or "").split("\n"))
    return next((commit for commit, _, name in tips if name == branch), None)


def _stored(cwd: str, commit: str | None) -> str | None:
    return git.resolve(cwd, commit) if commit and git.is_commit_id(commit) else None


def _trunk(call: Call, cwd: str) -> refs.Trunk:
    return refs.trunk_branch(cwd, settings.get(call, "trunk_branch")) or refs.Trunk("", [])


def _later_fork(call: Call, cwd: str, branch: str | None, base: str, head: str) -> str | None:
    """Where the work leaves the trunk, if a rebase or a merge has moved that past `base`."""
    trunk, latest = _trunk(call, cwd), base
    # Of work on the trunk itself, origin's copy would hide the commits that were pushed.
    tips = (git.resolve(cwd, "main-worktree/HEAD"), *(trunk.tips if trunk.name != branch else ()))
    for tip in dict.fromkeys(filter(None, tips)):
        fork = tip if tip in (latest, head) else git.ask(cwd, "merge-base", tip, head)
        if fork and fork not in (latest, head) and _is_ancestor(cwd, latest, fork):
            latest = fork
    return None if latest == base else latest


def commits(span: Span, remarks: list[str]) -> tuple[Commit, ...]:
    """The span's commits, newest first."""
    shown = ("--no-show-signature", "--encoding=UTF-8", f"-{_MOST_COMMITS + 1}", "--format=%H %s")
    log = git.ask(span.cwd, "log", *shown, f"{span.base}..{span.head}", "--") or ""
    found = [Commit(id=one[0], subject=one[2]) for line in log.split("\n") if (one := line.partition(" "))[0]]
    if len(found) > _MOST_COMMITS:
        remarks.append(f"Only the newest {_MOST_COMMITS} commits are listed.")
    return tuple(found[:_MOST_COMMITS])


def scope(commit: str | None, since_review: bool) -> Scope:
    if commit is not None and since_review:
        raise BadInput("Ask for one commit or for the changes since the last review, not both.")
    return "since_review" if since_review else "whole" if commit is None else "commit"


def narrowed(
    call: Call, span: Span, work: Review, commit: str | None, since_review: bool, remarks: list[str]
) -> Span | None:
    """The part of the whole work that was asked for."""
    if commit is not None:
        return _of_commit(span, commit, remarks)
    return _since_review(call, span, work, remarks) if since_review else span


def _of_commit(span: Span, commit: str, remarks: list[str]) -> Span | None:
    """One commit of the work. Of a merge, only what was changed by hand."""
    listed = git.ask(span.cwd, "rev-list", "--parents", f"{span.base}..{span.head}", "--") or ""
    found = [line.split() for line in listed.splitlines() if line.startswith(commit.lower())]
    if len(commit) < 4 or len(found) != 1:
        raise BadInput(f"{commit[:64]!r} is not the id of one commit of this work. Its review lists them.")
    head, *parents = found[0]
    reader = patches.Reader(span.cwd)
    if len(parents) == 2 and (fork := git.ask(span.cwd, "merge-base", *parents)) and reader.can_replay():
        remarks.append("This commit is a merge. Only what differs from git's own merge is shown.")
        return Span(span.cwd, reader.replayed(fork, parents[1], parents[0])[0], head, False)
    if len(parents) > 1:
        remarks.append("This commit is a merge. All that it brought in is shown.")
    base = parents[0] if parents else git.ask(span.cwd, "hash-object", "-t", "tree", os.devnull) or ""
    return Span(span.cwd, base, head, False)


def _since_review(call: Call, span: Span, work: Review, remarks: list[str]) -> Span | None:
    """From the work as it was sent back, moved onto the base that it has now, to the work as it is."""
    if work.sent_back is None:
        remarks.append("This work has not been sent back, so there is no earlier review to compare with.")
        return None
    unknown = "What changed since the last review cannot be worked out"
    reviewed = _stored(span.cwd, work.sent_back.commit)
    old_base = reviewed and work.base and git.ask(span.cwd, "merge-base", work.base, reviewed)
    if not (reviewed and old_base):
        remarks.append(f"{unknown}: the commit that was reviewed is not in this repository.")
        return None
    if work.sent_back.dirty_files or work.sent_back.dirty_unknown:
        remarks.append("What was uncommitted at the last review was not kept, so it is shown again.")
    if reviewed != span.head and any(
        _is_ancestor(span.cwd, span.head, tip) for tip in _trunk(call, span.cwd).tips
    ):
        remarks.append("The work is on the trunk already, so commits by others cannot be told from its own.")
    shared = git.ask(span.cwd, "merge-base", reviewed, span.base)
    if shared and _is_ancestor(span.cwd, old_base, shared):
        old_base = shared  # it had been rebased before that review
    if old_base == span.base:
        return span._replace(base=reviewed)
    reader = patches.Reader(span.cwd)
    if not reader.can_replay():
        remarks.append(f"{unknown}: the work has a new base, and leaving that out needs git 2.38 or later.")
        return None
    tree, conflicts = reader.replayed(old_base, reviewed, span.base)
    remarks[:] = (remark for remark in remarks if remark != _LEFT_OUT.format(span.base))
    remarks.append("The work has a new base. What came with that is left out.")
    if conflicts:
        names = one_line(", ".join(as_text(os.fsdecode(name)) for name in conflicts), 300)
        remarks.append(f"The new base conflicted in {names}. There the diff shows how that was settled.")
    return span._replace(base=tree)


def _is_ancestor(cwd: str, older: str, newer: str) -> bool:
    return older == newer or git.ask(cwd, "merge-base", "--is-ancestor", older, newer) is not None

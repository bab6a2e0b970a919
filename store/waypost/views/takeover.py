"""What a task's earlier holders left on other branches and in other worktrees. Git is only ever read."""

from waypost.db import trail
from waypost.db.call import Call
from waypost.db.tables import CheckpointRow, TaskRow
from waypost.records import Commit
from waypost.results import EarlierWork
from waypost.system import git, gitdir
from waypost.util.tuples import NamedTuple
from waypost.work import commits, lookup, ownership, task_records

_MOST_PLACES = 5
_MOST_COMMITS = 50
_MOST_FILES = 200


class Place(NamedTuple):
    """Where one holder worked."""

    holder: str
    at: git.Checkout  # its commit is the last one that was recorded there
    base: str | None  # the commit that it began at
    made: tuple[str, ...] = ()  # the commits that git's reflog showed when the claim ended
    machine: str | None = None
    is_shared: bool = False  # another task was worked on there too


def earlier_work(call: Call, task_id: str) -> tuple[EarlierWork, ...]:
    """What earlier holders left elsewhere, the latest first. Git is asked only if there were any."""
    with call.store.reading():
        found = places(call, lookup.require(call, task_id))
    return left_behind(call, *found)


def places(call: Call, row: TaskRow) -> tuple[git.Checkout, list[Place]]:
    """Where the work is now, and the other places where it has been, the latest first."""
    claims = _claims(call, row)
    if not claims:
        return git.Checkout(), []
    if row.claim:
        now = claims[-1].at._replace(commit=None)
    elif (left := task_records.latest_handover(call, row.id)) and left.worktree:
        now = git.Checkout(left.worktree, left.branch, row.commit or left.commit)
    else:
        now = git.Checkout(None, row.branch, row.commit)
    found: dict[tuple[str | None, ...], Place] = {}
    for place in claims:
        if place.at.worktree and place.at[:2] != now[:2]:
            before = found.pop(place.at[:2], place._replace(made=()))
            found[place.at[:2]] = place._replace(base=before.base, made=before.made + place.made)
    latest = [*found.values()][::-1][:_MOST_PLACES]
    return now, [place._replace(is_shared=_is_shared(call, row, place)) for place in latest]


def _claims(call: Call, row: TaskRow) -> list[Place]:
    """Each claim of the task, oldest first, at the place where its holder was last seen."""
    claims: list[Place] = []
    began: list[int] = []
    token = None
    for event, state in ownership.states_of(call, row.id):
        if claims and isinstance(made := state.get(commits.MADE), dict):
            claims[-1] = claims[-1]._replace(made=tuple(filter(git.is_commit_id, made)))
        if state.get("claim") not in (None, token):
            text = {key: value for key, value in state.items() if isinstance(value, str)}
            at = git.Checkout(*map(text.get, git.Checkout._fields))
            claims.append(Place(text.get("holder", ""), at, at.commit, machine=text.get("machine")))
            began.append(event.clock)
        token = state.get("claim")
    if len(claims) < 2 and row.claim:
        return claims
    # An agent often claims first, and then makes its branch or its worktree.
    points = CheckpointRow.select().where(CheckpointRow.task == row.id, CheckpointRow.worktree.is_null(False))
    written: list[CheckpointRow] = call.store.rows(points.order_by(CheckpointRow.born))
    trails = {one["agent"]: one["worktree"] for one in trail.read(call.store.folder, call.now, task=row.id)}
    for index, (claim, start, end) in enumerate(zip(claims, began, [*began[1:], 2**63], strict=False)):
        own = [one for one in written if start <= one.born < end and one.author == claim.holder]
        if own:
            claims[index] = claim._replace(at=git.Checkout(own[-1].worktree, own[-1].branch, own[-1].commit))
        elif (tree := trails.get(claim.holder)) and not any(tree == one.at.worktree for one in claims):
            branch = gitdir.as_text(gitdir.read_head(gitdir.on_disk(tree))[0]) or None
            claims[index] = claim._replace(at=git.Checkout(tree, branch, claim.base))
    return claims


def _is_shared(call: Call, row: TaskRow, place: Place) -> bool:
    there = TaskRow.branch == place.at.branch if place.at.branch else TaskRow.worktree == place.at.worktree
    return call.store.first(TaskRow.select().where(there, TaskRow.id != row.id)) is not None


def left_behind(call: Call, now: git.Checkout, earlier: list[Place]) -> tuple[EarlierWork, ...]:
    """What each place has that the work at `now` lacks. A place with nothing of the kind is left out."""
    found = []
    for place in earlier:
        try:
            work = _left_at(call, now, place)
        except git.GitFailed as error:
            work = _work(place, remarks=[f"What was left there is unknown. {error.cause}"])
        if work.commits or work.uncommitted or work.remarks:
            found.append(work)
    return tuple(found)


def _left_at(call: Call, now: git.Checkout, place: Place) -> EarlierWork:
    here, (tree, branch, _) = call.worktree, place.at
    if here is None or tree is None:
        return _work(place, remarks=["This is not a git checkout, so what was left there is unknown."])
    is_here = git.same_repository(here, tree)
    there = git.checkout(tree) if is_here else git.Checkout()
    is_as_left = is_here and tree != now.worktree and (there.branch == branch or not place.is_shared)
    # A holder that died may have made a branch since it was last heard of.
    if is_as_left and there.branch != branch and _holds(here, there.commit, place.made):
        place = place._replace(at=place.at._replace(branch=there.branch))
    is_as_left = is_as_left and there.branch == place.at.branch
    dirty = git.dirty_files(tree) if is_as_left else []
    tip = there.commit if is_as_left else _tip(here, place.at.branch)
    recorded = {*place.made, place.at.commit} - {place.base, None}
    known = [one for one in recorded if one and git.is_commit_id(one) and git.resolve(here, one)]
    is_trunk = tip is not None and git.is_commit_id(tip) and _is_main_checkout(tree)
    # On a branch that others use, only what was recorded is this task's.
    heads = [tip] if tip and not (place.is_shared or is_trunk) else known
    lacking = _lacking(here, heads, _head(here, now), place.base)
    remarks = []
    if lacking and not is_trunk and not _lacking(here, heads, "main-worktree/HEAD", place.base):
        remarks.append("The main checkout already has these commits.")
    elif lacking and branch and tip is None:
        remarks.append("Its branch is not here, so these commits are known only by their ids.")
    if len(lacking) > _MOST_COMMITS:
        remarks.append(f"Only the newest {_MOST_COMMITS} commits are listed.")
    if dirty and place.is_shared:
        remarks.append("Another task was worked on there too, so these files may be that task's.")
    if place.machine not in (None, call.machine) and not is_here:
        if tip is None and not known:
            remarks.append(f"It is on {place.machine}. Fetch its branch to see its commits.")
    elif not is_here and lacking:
        remarks.append("Its worktree is gone.")
    elif recorded and tip is None and not known:
        remarks.append("Its commits are no longer in this repository.")
    return _work(place, lacking[:_MOST_COMMITS], dirty[:_MOST_FILES], remarks)


def _work(
    place: Place,
    lacking: list[Commit] | None = None,
    dirty: list[str] | None = None,
    remarks: list[str] | None = None,
) -> EarlierWork:
    return EarlierWork(
        holder=place.holder,
        worktree=place.at.worktree,
        branch=place.at.branch,
        commits=tuple(lacking or ()),
        uncommitted=tuple(dirty or ()),
        remarks=tuple(remarks or ()),
    )


def _is_main_checkout(tree: str) -> bool:
    own = gitdir.own_git_dir(gitdir.on_disk(tree))
    return own is not None and own == gitdir.common_git_dir(gitdir.on_disk(tree))


def _holds(here: str, head: str | None, made: tuple[str, ...]) -> bool:
    return bool(head) and any(git.merge_base(here, one, str(head)) == one for one in made[:5])


def _tip(here: str, branch: str | None) -> str | None:
    names = (f"refs/heads/{branch}", f"refs/remotes/origin/{branch}") if branch else ()
    return next(filter(None, (git.resolve(here, name) for name in names)), None)


def _head(here: str, now: git.Checkout) -> str:
    """The commit that the present work stands at, or failing that the caller's."""
    if now.commit and git.is_commit_id(now.commit) and git.resolve(here, now.commit):
        return now.commit
    if now.worktree and git.same_repository(here, now.worktree):
        return git.checkout(now.worktree).commit or "HEAD"
    return _tip(here, now.branch) or "HEAD"


def _lacking(here: str, heads: list[str], present: str, base: str | None) -> list[Commit]:
    """The commits from `base` to `heads` that `present` has neither as they are nor picked or rebased."""
    if not heads:
        return []
    from waypost.system import merges  # most briefings never get this far

    if len(heads) > 1:
        heads = (git.ask(here, "merge-base", "--independent", *heads) or "").split()
    found = (
        merges.lacking(here, head, present, base, _MOST_COMMITS + 1) for head in sorted(heads)[:_MOST_PLACES]
    )
    return [*{commit.id: commit for each in found for commit in each}.values()]

"""Whether work merges into the trunk, and which approved work has not got there yet.

Git's answers are kept in local tables, so that the Inbox can list unmerged work without running git.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from peewee import JOIN, fn

from waypost import settings
from waypost.db import conditions
from waypost.db.caches import GitAnswerRow, LandingRow
from waypost.db.call import Call
from waypost.db.tables import CheckpointRow, TaskRow
from waypost.errors import StoreError
from waypost.hints import Hint
from waypost.knowledge.history import PATIENCE_SECONDS
from waypost.results import Clash, Landing, Review
from waypost.system import git, merges, refs
from waypost.util.text import counted, one_line
from waypost.util.times import DAY
from waypost.views import review
from waypost.work import ownership, unmerged

# Older approvals are not taken up, or an upgrade or a new clone would fill the Inbox with them.
_RECENT = 14 * DAY
_MOST_OTHERS = 30
_MOST_FILES = 200
_NAMED_FILES = 20
_REVIEW_SECONDS = 10
_REFRESH_SECONDS = 3


def target(call: Call) -> refs.Trunk:
    """The branch that work lands on. `GitFailed` says why there is none."""
    if call.worktree is None:
        raise git.GitFailed("This is not a git checkout.")
    named = settings.get(call, "trunk_branch")
    found = refs.trunk_branch(call.worktree, named)
    if found is None:
        fix = Hint("name the branch that work lands on", "config set", "trunk_branch", "NAME")
        raise git.GitFailed(f"The trunk, {named or 'main'}, is not a branch here.", fix)
    return found


def landing(call: Call, task_id: str, *, with_others: bool = True) -> Landing:
    """How a task's work stands to the trunk, and to the other work that is on its way there."""
    work = review.review(call, task_id, 1)
    if not (work.commit or work.branch):
        return Landing(state="nothing")
    try:
        trunk = target(call)
    except git.GitFailed as error:
        return Landing(state="unknown", remarks=(call.worded(error.cause, *error.hints),))
    with git.within(_REVIEW_SECONDS), _asking(call, trunk) as answers:
        try:
            found = _judge(answers, work)
        except git.GitFailed as error:
            return Landing(state="unknown", target=trunk.name, remarks=(error.cause,))
        is_open = found.state in ("clean", "conflicts")
        return _with_clashes(call, answers, work.record.id, found) if with_others and is_open else found


def after_approval(call: Call, tasks: Sequence[str]) -> dict[str, Landing]:
    """Put newly approved work in the Inbox, and say how each task stands."""
    refresh(call)
    with git.within(_REVIEW_SECONDS):
        return {task: landing(call, task) for task in tasks}


def is_unmerged(found: Landing | None) -> bool:
    """Whether the work is known to have commits that the trunk lacks."""
    return found is not None and found.state in ("clean", "conflicts", "unmerged")


def conflict_reason(found: Landing) -> str:
    """What to tell the author of work that conflicts with the trunk. It is empty for any other work."""
    if not found.conflicts:
        return ""
    files = ", ".join(one_line(path, 200) for path in found.conflicts[:_NAMED_FILES])
    if (more := len(found.conflicts) - _NAMED_FILES) > 0:
        files += f" and {counted(more, 'more file')}"
    name = found.target
    return f"It conflicts with {name} in {files}. Rebase on {name} or merge it in, then submit again."


class _Answers:
    """What git says of commits and the trunk. That never alters, so git is asked once."""

    def __init__(self, call: Call, trunk: refs.Trunk) -> None:
        self._store, self.top, self.trunk = call.store, call.worktree or "", trunk
        self.new: dict[str, Any] = {}

    def _once(self, ask: Callable[[], Any], *about: str | None) -> Any:
        key = " ".join(filter(None, about))
        if key not in self.new:
            with self._store.reading():
                if kept := self._store.get(GitAnswerRow, key):
                    return kept.answer
            self.new[key] = ask()
        return self.new[key]

    def tips(self) -> list[str]:
        """The trunk's commits here and at origin, without one that is only behind the other."""
        if len(tips := self.trunk.tips) == 1:
            return tips
        ahead = ("merge-base", "--independent", *tips)
        return list(self._once(lambda: (git.ask(self.top, *ahead) or "").split(), *ahead))

    def has_landed(self, head: str, base: str | None) -> bool:
        def ask() -> bool:
            return any(not merges.lacking(self.top, head, tip, base) for tip in self.tips())

        return bool(self._once(ask, "landed", head, base or "-", *self.trunk.tips))

    def conflicts(self, ours: str, theirs: str) -> list[str]:
        pair = sorted((ours, theirs))
        return list(self._once(lambda: merges.trial(self.top, ours, theirs).conflicts, "conflicts", *pair))

    def trunk_conflicts(self, head: str) -> list[str]:
        return sorted({path for tip in self.tips() for path in self.conflicts(tip, head)})

    def own_files(self, head: str) -> set[str]:
        """The files that it changes since it left the trunk."""

        def ask() -> list[str]:
            fork = git.ask(self.top, "merge-base", head, *self.trunk.tips)
            return sorted(merges.changed_files(self.top, fork, head)) if fork else []

        return set(self._once(ask, "files", head, *self.trunk.tips))


@contextmanager
def _asking(call: Call, trunk: refs.Trunk) -> Iterator[_Answers]:
    answers = _Answers(call, trunk)
    yield answers
    if answers.new:
        with suppress(StoreError), call.store.writing(durable=False, patience=PATIENCE_SECONDS):
            call.store.run(GitAnswerRow.delete().where(GitAnswerRow.at < call.now - DAY))
            for key, answer in answers.new.items():
                call.store.run(GitAnswerRow.insert(key=key, answer=answer, at=call.now).on_conflict_replace())


def _judge(answers: _Answers, work: Review) -> Landing:
    top, name = answers.top, answers.trunk.name
    if work.branch == name or (work.commit and work.commit == work.base):
        return Landing(state="nothing", target=name, commit=work.commit)
    known = work.commit if work.commit and git.is_commit_id(work.commit) else f"refs/heads/{work.branch}"
    head = git.resolve(top, known)
    if head is None:
        remark = "Its commits are not in this repository. Fetch its branch."
        return Landing(state="unknown", target=name, remarks=(remark,))
    found = Landing(state="nothing", target=name, commit=head)
    if head == work.base:
        return found
    if answers.has_landed(head, work.base):
        return replace(found, state="merged")
    try:
        files = answers.trunk_conflicts(head)
    except git.GitTimedOut:
        raise
    except git.GitFailed as error:
        return replace(found, state="unmerged", remarks=(error.cause,))
    return replace(found, state="conflicts" if files else "clean", conflicts=tuple(files[:_MOST_FILES]))


def _with_clashes(call: Call, answers: _Answers, task: str, found: Landing) -> Landing:
    with call.store.reading():
        waiting: list[TaskRow] = call.store.rows(
            TaskRow.select().where(conditions.IN_REVIEW).order_by(TaskRow.since.desc())
        )
        approved = [row for row, _ in unmerged.listed(call)]
    others = [
        row
        for row in (*approved, *waiting)
        if row.id != task and row.branch != found.target and git.is_commit_id(row.commit or "")
    ]
    clashes, absent, remarks, tried = [], [], [], 0
    try:
        here = git.present(answers.top, [row.commit or "" for row in others[:_MOST_OTHERS]])
        for row in others[:_MOST_OTHERS]:
            if row.commit not in here:
                absent.append(row.id)
            elif files := _clash(answers, found.commit or "", row.commit or ""):
                state = "approved" if row.status == "closed" else "in review"
                clashes.append(Clash(task=row.id, title=row.title, state=state, files=files))
            tried += 1
    except git.GitFailed as error:
        remarks.append(error.cause)
    if absent:
        named = ", ".join(absent[:3]) + f" and {len(absent) - 3} more" * (len(absent) > 3)
        remarks.append(f"It was not tried against {named}, whose commits are not here.")
    if left := len(others) - tried:
        remarks.append(f"It was not tried against {counted(left, 'other task')}.")
    return replace(found, clashes=tuple(clashes), remarks=tuple(remarks))


def _clash(answers: _Answers, head: str, other: str) -> tuple[str, ...]:
    shared = answers.own_files(head) & answers.own_files(other)
    if not shared or not (files := answers.conflicts(head, other)):
        return ()
    # The one that left the trunk later brings the trunk's changes along, and those are not its doing.
    with_trunk = {*answers.trunk_conflicts(head), *answers.trunk_conflicts(other)} - shared
    return tuple(path for path in files if path not in with_trunk)[:_MOST_FILES]


def refresh(call: Call, *, retry: bool = False) -> None:
    """Judge newly approved work, and unmerged work if the trunk has moved. Git runs only if there is any.

    `retry` also asks again about work of which git could not tell.
    """
    try:
        trunk = target(call)
    except git.GitFailed:
        return  # each review says why
    due = _due(call, trunk, retry)
    if not due:
        return
    judged: dict[str, dict[str, Any]] = {}
    deadline = time.monotonic() + _REFRESH_SECONDS
    with git.within(_REVIEW_SECONDS), _asking(call, trunk) as answers:
        for row in due:
            judged[row.id] = _judged(call, answers, row)
            if time.monotonic() > deadline:
                break
    if left := len(due) - len(judged):
        call.warn(f"The next call will check {counted(left, 'more approved task')} against {trunk.name}.")
    with suppress(StoreError), call.store.writing(durable=False, patience=PATIENCE_SECONDS):
        before = _listing(call)
        for task, values in judged.items():
            verdict = LandingRow.insert(task=task, target=trunk.name, tips=_place(trunk), **values)
            call.store.run(verdict.on_conflict_replace())
        if _listing(call) != before:
            call.store.mark_changed()


def follow_trunk(call: Call) -> None:
    """Refresh only if the trunk has moved under listed work. It is cheap enough to call often."""
    with call.store.reading():
        places = {kept.tips for _, kept in unmerged.listed(call)}
    with suppress(git.GitFailed):
        if places and places != {_place(target(call))}:
            refresh(call)


def _listing(call: Call) -> list[tuple[str, Landing]]:
    return [(row.id, unmerged.as_landing(kept)) for row, kept in unmerged.listed(call)]


def _place(trunk: refs.Trunk) -> str:
    return " ".join((trunk.name, *trunk.tips))


def _due(call: Call, trunk: refs.Trunk, retry: bool) -> list[TaskRow]:
    """The approved work that has no verdict, or one from before the trunk moved."""
    submitted = CheckpointRow.select().where(
        CheckpointRow.task == TaskRow.id, conditions.unindexed(CheckpointRow.type) == "submission"
    )
    is_kept = (LandingRow.task == TaskRow.id) & (LandingRow.approved_at == TaskRow.since)
    is_kept &= LandingRow.commit == TaskRow.commit
    recent = (
        TaskRow.select(TaskRow.id, LandingRow.state, LandingRow.tips)
        .join(LandingRow, JOIN.LEFT_OUTER, on=is_kept)
        .where(TaskRow.place.between(TaskRow.FIRST_CLOSED_PLACE, TaskRow.closed_place(call.now - _RECENT)))
        .where(LandingRow.task.is_null(False) | (TaskRow.commit.is_null(False) & fn.EXISTS(submitted)))
        .order_by(TaskRow.place)
    )
    place = _place(trunk)
    with call.store.reading():
        found = call.store.tuples(recent).fetchall()
        ids = [task for task, state, _ in found if state is None]
        ids += [
            row.id for row, kept in unmerged.listed(call) if kept.tips != place or (retry and kept.remarks)
        ]
    ids += [task for task, state, tips in found if state == "unknown" and (retry or tips != place)]
    if merged := {task: tips for task, state, tips in found if state == "merged" and tips != place}:
        ids += _maybe_taken_out(call, trunk, merged)
    with call.store.reading():
        return [row for task in dict.fromkeys(ids) if (row := call.store.get(TaskRow, task))]


def _maybe_taken_out(call: Call, trunk: refs.Trunk, merged: dict[str, str]) -> list[str]:
    """The work that was found on a commit which the trunk has since left, as by a reset."""
    place, seen = _place(trunk), {tip for tips in merged.values() for tip in tips.split()[1:]}
    given = "".join(f"{line}\n" for line in (*seen, *(f"^{tip}" for tip in trunk.tips)))
    try:
        left = git.ask(call.worktree or "", "rev-list", "--ignore-missing", "--stdin", stdin=given) or ""
    except git.GitFailed:
        return []
    gone = set(left.split())
    doubted = {tips for tips in merged.values() if gone.intersection(tips.split())}
    with suppress(StoreError), call.store.writing(durable=False, patience=PATIENCE_SECONDS):
        for tips in {*merged.values()} - doubted:
            still = LandingRow.state == "merged", LandingRow.tips == tips
            call.store.run(LandingRow.update(tips=place).where(*still))
    return [task for task, tips in merged.items() if tips in doubted]


def _judged(call: Call, answers: _Answers, row: TaskRow) -> dict[str, Any]:
    with call.store.reading():
        submitted, kept = ownership.approved_submission(call, row), call.store.get(LandingRow, row.id)
    try:
        found = _judge(answers, review.review(call, row.id, 1)) if submitted else Landing(state="nothing")
    except git.GitFailed as error:
        call.warn(f"Whether {row.id} is merged is unknown. {error.cause}")
        found = Landing(state="unknown", remarks=(error.cause,))
    was_listed = kept is not None and (kept.state, kept.commit) == ("unmerged", row.commit)
    is_listed = is_unmerged(found) or (found.state == "unknown" and was_listed)
    state = "unmerged" if is_listed else found.state
    return {
        "commit": row.commit,
        "approved_at": row.since,
        "author": str(submitted.get("handed_off_by") or row.author),
        "state": state,
        "conflicts": list(found.conflicts),
        "remarks": list(found.remarks),
    }

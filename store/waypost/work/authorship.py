"""Which task a commit belongs to, and how sure that is.

It is certain only when the commit was written under one task's claim and nothing points to another task.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

from waypost.db import conditions, rows
from waypost.db.call import Call
from waypost.db.commit_index import LEFT, MADE, MARK, MERGED
from waypost.db.lookups import TaskCommitRow
from waypost.db.tables import TaskRow
from waypost.results import Certainty
from waypost.system import blame, git
from waypost.system.blame import Change
from waypost.util import globs
from waypost.util.times import LAST_MOMENT, SECOND
from waypost.work import commits, ownership, task_records

SUREST_FIRST: tuple[Certainty, ...] = ("certain", "likely", "possible")
_MOST_TASKS = 5  # for each kind of evidence
_MOST_CLAIMS = 200
_NEAR = 300  # commits to look at, for a squash's originals or for the end of a claim
_MOST_WORDS = 500
_SOON_AFTER = 600  # seconds
_ID = r"(?a)\b\w{1,50}(?:-\w{1,50}){1,5}(?:\.\d+)*"
_COPIED = r"(?m)^(?:commit |\(cherry picked from commit )([0-9a-f]{40,64})\b"


class Author(NamedTuple):
    """A task that a commit may belong to. `evidence` completes a sentence that starts with the commit."""

    task: str
    certainty: Certainty
    evidence: str


class _Claim(NamedTuple):
    """One claim on a task, with its times in seconds and the commits that it began and ended at."""

    since: int
    until: int
    worktree: str
    base: Any
    left: Any
    made: Any


class Authors:
    """Finds the tasks of commits in one checkout."""

    def __init__(self, call: Call, top: str) -> None:
        self._call, self._top = call, top

    def of(self, change: Change) -> list[Author]:
        """The tasks that may have made the change, the surest first."""
        with self._call.store.reading():
            found = [*self._recorded(change), *self._named(change)]
            swept = [*self._left_behind(change, self._tasks(MADE, [change.id]))]
        found += self._squashed(change)
        found = [*(found or self._spanning(change)), *swept]
        best: dict[str, Author] = {}
        for one in sorted(found, key=lambda one: SUREST_FIRST.index(one.certainty)):
            best.setdefault(one.task, one)
        authors = [*best.values()]
        if len(authors) > 1 and authors[0].certainty == "certain":
            return [
                one._replace(certainty="likely") if one.certainty == "certain" else one for one in authors
            ]
        return authors

    def _recorded(self, change: Change) -> Iterator[Author]:
        for task in self._tasks(MERGED, [change.id]):
            yield Author(task, "certain", "merged its approved work")
        own = self._tasks(MADE, [change.id])
        for task in own:
            if not self._was_claimed(task, change.authored):  # a rebase or an amendment of older work
                yield Author(task, "possible", "was rewritten under its claim, but first written outside it")
            elif len(own) > 1:
                yield Author(task, "likely", "was made in a worktree where several tasks were claimed")
            else:
                yield Author(task, "certain", "was made in its worktree while it was claimed")
        for task in self._tasks(MARK, [change.mark]):
            if task not in own and self._was_claimed(task, change.authored):
                yield Author(task, "likely", "has the author, date and subject of a commit made for it")
        for task in self._tasks(MADE, re.findall(_COPIED, change.message)[:_MOST_WORDS]):
            yield Author(task, "likely", "says that it copies a commit made for it")

    def _named(self, change: Change) -> Iterator[Author]:
        words = [*dict.fromkeys(re.findall(_ID, change.message))][:_MOST_WORDS]
        query = TaskRow.select(TaskRow.id).where(rows.among(TaskRow.id, words)).limit(_MOST_TASKS)
        named = self._call.store.scalars(query)
        for task in named:
            yield Author(task, "likely" if len(named) == 1 else "possible", "names it in its message")

    def _squashed(self, change: Change) -> Iterator[Author]:
        """Tasks whose commits never landed, though this one adds most of what they added."""
        moment = min(change.committed * SECOND, LAST_MOMENT)
        made = TaskCommitRow.select(TaskCommitRow.name, TaskCommitRow.task).where(TaskCommitRow.role == MADE)
        before = made.where(TaskCommitRow.at <= moment).order_by(TaskCommitRow.at.desc()).limit(_NEAR)
        after = made.where(TaskCommitRow.at > moment).order_by(TaskCommitRow.at).limit(_NEAR)
        with self._call.store.reading():
            near = [*self._call.store.tuples(before), *self._call.store.tuples(after)]
            near += [(commit, task) for task, made in self._going_on.items() for commit in made]
        lost = blame.unmerged(self._top, {commit for commit, _ in near if git.is_commit_id(commit)})
        if not lost:
            return
        added = blame.added_lines(self._top, [change.id, *lost], change.path)
        landed = added.get(change.id, set())
        asked = {text for _, text in change.lines if text} or landed
        by_task: dict[str, set[str]] = {}
        for commit, task in near:
            if commit in lost and commit in added:
                by_task.setdefault(task, set()).update(added[commit])
        alike = [task for task, own in by_task.items() if own & asked and 2 * len(own & landed) >= len(own)]
        for task in alike[:_MOST_TASKS]:
            with self._call.store.reading():
                is_earlier = any(claim.since <= change.committed for claim in self._claims(task))
            if is_earlier:
                yield Author(task, "likely", "adds what its own commits added, as a squash would")

    def _spanning(self, change: Change) -> Iterator[Author]:
        """Tasks that recorded no commits, judged by where they were claimed and where they were left."""
        earliest = min(change.authored * SECOND, LAST_MOMENT)
        later = [change.id, *blame.descendants(self._top, change.id, _NEAR)]
        with self._call.store.reading():
            tasks = self._tasks(LEFT, later, earliest)
            claims = [(task, claim) for task in tasks for claim in self._claims(task) if not claim.made]
        for task, claim in claims:
            is_during = claim.left in later and claim.since <= change.authored <= claim.until
            if is_during and isinstance(claim.base, str) and blame.is_newer(self._top, change.id, claim.base):
                yield Author(task, "possible", "lies between its claim and the end of its work")

    def _left_behind(self, change: Change, own: list[str]) -> Iterator[Author]:
        """Tasks that ended at the commit's parent, and whose uncommitted work it may have swept up."""
        trees = {claim.worktree for task in own for claim in self._claims(task)}
        for task in self._tasks(LEFT, change.parents[:1]):
            left = task_records.latest_handover(self._call, task)
            dirty = left.dirty_files if left and left.commit == change.parents[0] else ()
            for claim in self._claims(task) if task not in own else ():
                waited = change.authored - claim.until
                if claim.left != change.parents[0] or waited < 0 or (own and claim.worktree not in trees):
                    continue
                if any(globs.matches(name, change.path) for name in dirty):
                    yield Author(task, "possible", "followed its submission, which left this uncommitted")
                elif not claim.made and waited <= _SOON_AFTER:
                    yield Author(
                        task, "possible", "was made just after its work ended with nothing committed"
                    )

    def _tasks(self, role: str, names: Iterable[str], since: int = 0) -> list[str]:
        """The first few tasks whose states name one of these, and those now claimed that have made one."""
        wanted, row = set(names), TaskCommitRow
        named = row.select(row.task).where(row.role == role, rows.among(row.name, wanted), row.at >= since)
        first = named.order_by(conditions.unindexed(row.at)).limit(_MOST_TASKS * (10 if role == LEFT else 1))
        found = self._call.store.scalars(first)
        for task, made in self._going_on.items() if role in (MADE, MARK) else ():
            if not wanted.isdisjoint(made.values() if role == MARK else made):
                found.append(task)
        return [task for task in dict.fromkeys(found) if self._call.store.get(TaskRow, task)]

    @cached_property
    def _going_on(self) -> dict[str, dict[str, str]]:
        """The commits of the claims that have not ended, which no state lists yet."""
        here = TaskRow.select().where(conditions.CLAIMED, TaskRow.machine == self._call.machine)
        claimed: list[TaskRow] = self._call.store.rows(here.limit(_MOST_CLAIMS))
        return {row.id: commits.under_claim(self._call, row) for row in claimed}

    def _was_claimed(self, task: str, second: int) -> bool:
        return any(claim.since <= second <= claim.until for claim in self._claims(task))

    def _claims(self, task: str) -> list[_Claim]:
        found: list[_Claim] = []
        held = None
        for event, state in ownership.states_of(self._call, task):
            if state.get("claim") != held:
                second = event.at // SECOND
                if held:
                    found[-1] = found[-1]._replace(
                        until=second, left=state.get("commit"), made=state.get(MADE)
                    )
                if held := state.get("claim"):
                    found.append(
                        _Claim(
                            second, LAST_MOMENT, str(state.get("worktree")), state.get("commit"), None, None
                        )
                    )
        return found

"""A simulated agent. It reads the store before every move, so the person can do anything meanwhile."""

import time
from datetime import timedelta
from itertools import chain, cycle, islice
from pathlib import Path

from waypost.operations import claims, hooks, queries
from waypost.records import Task
from waypost.session import Clock, Session
from waypost_tui.demo import reviewing, routine, steps, story
from waypost_tui.demo.project import Project, git, nickname
from waypost_tui.demo.steps import Job, Scene

# Long enough for the person to see a lapsed claim, and to take it first.
_LEAVE_LAPSED = timedelta(seconds=30)
# An asker sits idle this long before it takes other work.
_WAIT_FOR_ANSWER = timedelta(seconds=20)
# After this, the agents settle a question or a review among themselves.
PATIENCE = timedelta(minutes=5)
_FEWEST_READY = 8
_MOVES_IN_A_TURN = 5


class Agent:
    def __init__(
        self, project: Project, name: str, clock: Clock = time.time, patience: timedelta = PATIENCE
    ) -> None:
        self.project = project
        self.name = name
        self._clock = clock
        self._worktree = project.worktree(name)
        self.session = self._open()
        self._patience = patience
        self._started = self.session.now()
        self._last_task: str | None = None
        self._checked_out: str | None = None
        self._moves = (*story.AGENTS, name).index(name)  # so that they do not all wait at once

    def _open(self) -> Session:
        session = Session.open(self._worktree, self.name, self._clock)
        # It hears its news and ends its turns, which is what a host's hooks do for a real agent.
        session.caller = session.caller._replace(hooked=True)
        return session

    def close(self) -> None:
        self.session.close()

    def move(self) -> None:
        """Hear the news and work. Now and then the turn ends, and it waits until its next move."""
        if not self._worktree.exists():  # the person removed it after a merge
            self._enter(self.project.worktree(self.name))
        self.session.heard(self.session.news().receipt)
        # What waited before the demo opened gets the full time too.
        if (overdue := self.session.now() - self._patience) > self._started:
            reviewing.stop_waiting(self.project, self.session, overdue)
        reviewing.merge_approved(self.project, self.session, overdue)
        if steps.has_asked_since(self.session, self.session.now() - _WAIT_FOR_ANSWER):
            self.session.run(hooks.wait)
            return
        self._work()
        self._moves += 1
        if self._moves % _MOVES_IN_A_TURN == 0:
            self.session.run(hooks.wait)

    def _work(self) -> None:
        """Take one step on the task in hand, or else find a task."""
        mine = [task for task in self.session.run(queries.held_by, self.name) if not task.held]
        if mine:
            # First what the person has answered or sent back, so that they see it move.
            self.advance(min(mine, key=lambda task: not self.project.read(f"waited-{task.id}")).id)
            return
        ready = self.session.run(queries.page, "ready").items
        if len(ready) < _FEWEST_READY:
            self.file_routine_job()
        # Not the one that it just gave up, or that the person took from it.
        offered = [task for task in ready if task.id != self._last_task and not self._just_lapsed(task)]
        if offered:
            self.begin(min(offered, key=lambda task: not (task.reserved_for or task.claim)).id)

    def begin(self, task: str) -> None:
        """Claim the task, on a branch that starts where its last holder stopped."""
        self._check_out(task)
        self.session.run(claims.claim, task)
        self.project.write(f"branch-{task}", self._branch(task))
        self._last_task = task

    def advance(self, task: str) -> None:
        if task != self._checked_out:  # back from a crash, or the task was blocked for a while
            self._check_out(task)
        self._last_task = task
        place = int(self.project.read(f"step-{task}") or 0)
        # Counted first, so that neither a crash nor a refused step is played twice.
        self.project.write(f"step-{task}", place + 1)
        # The person's own tasks have no script, and those that they reopen have used theirs up.
        written = self._job(task).steps
        last = written[-1] if written else None
        script = chain(
            written, cycle(last.rework if isinstance(last, reviewing.Submit) else routine.UNSCRIPTED)
        )
        next(islice(script, place, None))(Scene(self.project, self.session, task, self._worktree))

    def _job(self, task: str) -> Job:
        with self.project.alone():
            key = self.project.read(f"key-{task}")
        if key is None:
            return Job(task, "")
        return story.JOBS.get(key) or routine.job(int(key.rpartition("-")[2]))

    def _branch(self, task: str) -> str:
        return f"{nickname(self.name)}/{self._job(task).key}"

    def _check_out(self, task: str) -> None:
        start = self.project.read(f"branch-{task}") or "main"
        job = self._job(task)
        self._enter(
            self.project.own_worktree(job.key) if job.for_the_person else self.project.worktree(self.name)
        )
        git(self._worktree, "checkout", "--force", "-B", self._branch(task), start)
        self._checked_out = task

    def _enter(self, worktree: Path) -> None:
        if worktree != self._worktree:
            self.close()
            self._worktree, self._checked_out = worktree, None
            self.session = self._open()

    def _just_lapsed(self, task: Task) -> bool:
        ended = task.claim.expires_at if task.claim else None
        return ended is not None and self.session.now() < ended + _LEAVE_LAPSED

    def file_routine_job(self) -> None:
        with self.project.alone():
            number = int(self.project.read("routine") or 0)
            self.project.write("routine", number + 1)
        steps.file(self.project, self.session, routine.job(number))

"""Defines the story's steps. A step is one thing that an agent does while it holds a task."""

import shutil
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from waypost.operations import (
    documents,
    evidence,
    handoffs,
    hooks,
    knowledge,
    messages,
    queries,
    recalling,
    running,
    status,
    supervision,
    tasks,
)
from waypost.operations.queries import TaskFilter
from waypost.records import Task
from waypost.results import TaskDetail
from waypost.session import Session
from waypost.util.text import one_line
from waypost_tui.demo import project as folder
from waypost_tui.demo.project import Project


class Scene(NamedTuple):
    """Tells a step which agent acts, and on which task."""

    project: Project
    session: Session
    task: str
    worktree: Path


class Edit(NamedTuple):
    """Replaces the first `old` in a file. With no `old`, it adds to the end."""

    path: str
    old: str
    new: str


Step = Callable[[Scene], object]


class Crash(Exception):
    """Raised to kill the agent's process without a word to the store."""


@dataclass(frozen=True)
class Job:
    """A task, and what agents do about it. Jobs name one another by `key`, which is also the branch."""

    key: str
    title: str
    description: str = ""
    steps: Sequence[Step] = ()
    type: str = "task"
    priority: int = 2
    labels: Sequence[str] = ()
    acceptance: Sequence[str] = ()
    parent: str | None = None
    after: Sequence[str] = ()
    found_in: str | None = None
    blocked: str | None = None
    deferred: str | None = None
    # It has a worktree of its own, and no agent reviews or merges it.
    for_the_person: bool = False


def id_of(project: Project, key: str) -> str | None:
    return project.read(f"id-{key}")


def file(project: Project, session: Session, job: Job) -> str:
    """Make the job's task."""
    deps = [found for key in job.after if (found := id_of(project, key))]
    if job.found_in:
        deps.append(f"discovered-from:{id_of(project, job.found_in)}")
    with project.alone():  # until the ledger knows the task, no agent may start on it
        task = session.run(
            tasks.create,
            job.title,
            description=job.description,
            type=job.type,
            priority=job.priority,
            labels=job.labels,
            acceptance=job.acceptance,
            parent=id_of(project, job.parent) if job.parent else None,
            deps=deps,
        ).id
        project.write(f"id-{job.key}", task)
        project.write(f"key-{task}", job.key)
        if job.for_the_person:
            project.write(f"persons-{task}", True)
    if job.blocked:
        session.run(status.block, task, reason=job.blocked)
    if job.deferred:
        session.run(status.defer, task, until="+7d", reason=job.deferred)
    return task


@dataclass(frozen=True)
class Discover:
    """File a job that is marked as `found_in` this one."""

    job: Job

    def __call__(self, scene: Scene) -> None:
        file(scene.project, scene.session, self.job)


def _seen(kind: str, **facts: object) -> Step:
    """Add to the agent's trail, as a hook does."""
    return lambda scene: scene.session.run(hooks.record, [{"kind": kind, **facts}])


def say(text: str) -> Step:
    return _seen("message", text=text)


def todos(done: str, doing: str, *later: str) -> Step:
    return _seen(
        "todos", items=[(done, "completed"), (doing, "in_progress"), *((one, "pending") for one in later)]
    )


def run(command: str, output: str = "", exit_code: int = 0) -> Step:
    facts = {"exit_code": exit_code, "failed": bool(exit_code), "is_test": command.startswith("pytest")}
    return _seen("command", command=command, output=output, **facts)


def edit(path: str, code: str) -> Step:
    return lambda scene: apply(scene, Edit(path, "", code + "\n"))


def apply(scene: Scene, *edits: Edit) -> None:
    for path, old, new in edits:
        file = scene.worktree / path
        if old:
            file.write_text(file.read_text("utf-8").replace(old, new, 1), "utf-8")
        else:
            folder.append(file, new)
        _seen("edit", path=path)(scene)


def read(path: str) -> Step:
    """Open a file, and so be told just in time of the records on it."""

    def step(scene: Scene) -> None:
        _, receipt = scene.session.run(recalling.recall, [path], "", ())
        scene.session.heard(receipt)

    return step


def move(old: str, new: str) -> Step:
    return lambda scene: (scene.worktree / old).rename(scene.worktree / new)


def checkpoint(done: str, next: str) -> Step:
    return together(
        todos(done, next),
        lambda scene: scene.session.run(handoffs.checkpoint, scene.task, done=done, next=next),
    )


def pick_up(scene: Scene) -> None:
    """Note what the trail tells of an agent that died with no checkpoint."""
    found = scene.session.run(queries.show, scene.task, "task")
    trails = found.trails if isinstance(found, TaskDetail) else ()
    said = "Took over with no checkpoint and no trail, so starting again."
    for one in trails:
        if one.failure and one.files:
            said = (
                f"Took over with no checkpoint. The trail says that {one.agent} was editing "
                f"`{one.files[-1].path}`, and that `{one.failure.command}` still fails."
            )
    note(said)(scene)


def note(text: str) -> Step:
    return lambda scene: scene.session.run(messages.note, scene.task, text)


def remember(key: str, text: str) -> Step:
    return lambda scene: scene.session.run(knowledge.remember, text, key=key)


def invariant(text: str, *paths: str) -> Step:
    return lambda scene: scene.session.run(knowledge.add_invariant, text, paths=paths)


def decide(
    topic: str, choice: str, why: str, *rejected: str, when: str, paths: Sequence[str] | None = None
) -> Step:
    """Record a decision, superseding any earlier one on the same topic."""

    def step(scene: Scene) -> None:
        earlier = scene.project.read(f"decision-{topic}")
        made = scene.session.run(
            knowledge.decide,
            choice,
            why=why,
            rejected=rejected,
            task=scene.task,
            supersedes=earlier,
            when=when,
            paths=paths,
        )
        scene.project.write(f"decision-{topic}", made.id)

    return step


def document(title: str, type: str, text: str) -> Step:
    return lambda scene: scene.session.run(documents.add, title, text=text, type=type, tasks=[scene.task])


def verify(command: str, output: str, exit_code: int = 0) -> Step:
    """Report a test result. The shop lacks these tests, so it shows as reported."""
    return together(
        run(command, output, exit_code),
        lambda scene: scene.session.run(
            evidence.report, scene.task, command, exit_code=exit_code, output=output
        ),
    )


def run_tests(scene: Scene) -> None:
    """Run the tests that the shop does have, so that the person can run them again."""
    python = "python3" if shutil.which("python3") else sys.executable
    scene.session.run(running.verify, scene.task, [python, "-m", "unittest"], lambda output: None)


def together(*steps: Step) -> Step:
    """Join several steps into one move."""
    return lambda scene: [step(scene) for step in steps]


def commit(message: str, path: str, code: str) -> Step:
    return change(message, Edit(path, "", code + "\n"))


def change(message: str, *edits: Edit) -> Step:
    """Make these edits, and commit everything."""

    def step(scene: Scene) -> None:
        apply(scene, *edits)
        folder.commit(scene.worktree, message, scene.session.caller.name, scene.session.now().timestamp())
        run(f'git commit -am "{message}"')(scene)

    return step


def hand_off(done: str, next: str, *, tried: str = "", unsure: str = "", to: str | None = None) -> Step:
    return lambda scene: scene.session.run(
        handoffs.hand_off, scene.task, done=done, next=next, tried=tried, unsure=unsure, to=to
    )


def crash(scene: Scene) -> None:
    raise Crash


def check(*numbers: int) -> Step:
    return lambda scene: scene.session.run(evidence.check, scene.task, numbers)


def close(reason: str) -> Step:
    def step(scene: Scene) -> None:
        project, session, task, _ = scene
        # Whatever is left, which includes any criteria that the person has added.
        criteria = session.run(queries.task, task).acceptance
        check(*range(1, len(criteria) + 1))(scene)
        merge(project, session, session.run(status.close, [task], reason=reason).closed[0])

    return step


def merge(project: Project, session: Session, closed: Task) -> None:
    """Merge a closed task's branch. The last child closes its epic too."""
    with project.alone():
        folder.git(project.repo, "merge", "--no-edit", project.read(f"branch-{closed.id}") or "main")
    if closed.parent and not session.run(queries.count, "unfinished", TaskFilter(parent=closed.parent)):
        session.run(status.close, [closed.parent], reason="Every part is done.")


def ask(text: str, *options: str) -> tuple[Step, Step]:
    """Ask a question that holds the task, then go on from its answer."""

    def put(scene: Scene) -> None:
        say(f"I need an answer before I go on. {text}")(scene)
        asked = scene.session.run(messages.ask, text, task=scene.task, options=options, hold=True)
        scene.project.write(f"question-{scene.task}", asked.id)
        scene.project.write(f"waited-{scene.task}", True)

    def go_on(scene: Scene) -> None:
        asked = scene.session.run(messages.question, scene.project.read(f"question-{scene.task}") or "")
        heard = (
            f"Heard from {asked.answered_by}: “{one_line(asked.answer, 200)}”. Going on with that."
            if asked.answer
            else f"No answer came, so going on with “{options[0]}”."
        )
        scene.session.run(messages.note, scene.task, heard)

    return put, go_on


def tell(to: str, text: str) -> Step:
    return lambda scene: scene.session.run(messages.tell, to, text)


def reword(words: str, text: str) -> Step:
    """Reword the invariant that holds these words. If it is the person's, that makes a proposal."""

    def step(scene: Scene) -> None:
        for rule in scene.session.run(queries.page, "invariants", words, 1).items:
            scene.session.run(knowledge.edit_invariant, rule.id, text)

    return step


def has_asked_since(session: Session, moment: datetime) -> bool:
    return any(
        item.kind == "question" and item.author == session.caller.name and item.created_at > moment
        for item in session.run(supervision.holding_work)
    )

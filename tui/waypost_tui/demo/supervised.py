"""Defines the steps that need the person, and what the agents do when no answer comes."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from waypost.errors import NotFound
from waypost.operations import handoffs, knowledge, messages, queries, reviews, supervision, verdicts
from waypost.records import Task
from waypost.results import TaskDetail
from waypost.session import Session
from waypost.util.text import one_line
from waypost_tui.demo import steps
from waypost_tui.demo.project import Project
from waypost_tui.demo.steps import Scene, Step


def ask(text: str, *options: str) -> tuple[Step, Step]:
    """Ask a question that holds the task, then go on from its answer."""

    def put(scene: Scene) -> None:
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


@dataclass(frozen=True)
class Submit:
    """Submits the work as a job's last step. Each time that it comes back, `rework` is played."""

    done: str
    tests: str
    tried: str = ""
    unsure: str = ""
    flaw: tuple[str, str, str] | None = None  # a file, what is wrong in it, and what is right

    def __call__(self, scene: Scene) -> None:
        _submit(scene, self.done, tried=self.tried, unsure=self.unsure)

    @property
    def rework(self) -> tuple[Step, Step]:
        return self._fix, self._submit_again

    def _fix(self, scene: Scene) -> None:
        found = scene.session.run(queries.show, scene.task, "task")
        left = found.checkpoint if isinstance(found, TaskDetail) else None
        wanted = one_line(left.next if left and left.next else "Look at it again", 200)
        scene.project.write(f"wanted-{scene.task}", wanted)
        case = f"\n\n# From review: {wanted}\ndef test_review_case(shop):\n    assert shop.checks_pass()"
        if self.flaw:
            path, wrong, right = self.flaw
            source = scene.project.worktree(scene.session.caller.name) / path
            source.write_text(source.read_text().replace(wrong, right))
        steps.commit("Address the review", self.tests, case)(scene)
        scene.session.run(handoffs.checkpoint, scene.task, done=f"Covered: {wanted}", next="Submit it again")

    def _submit_again(self, scene: Scene) -> None:
        wanted = scene.project.read(f"wanted-{scene.task}")
        _submit(scene, f"{self.done}\n\nAfter review, added a test for: {wanted}")


def _submit(scene: Scene, done: str, *, tried: str = "", unsure: str = "") -> None:
    project = scene.project
    scene.session.run(handoffs.submit, scene.task, done=done, tried=tried, unsure=unsure)
    project.write(f"waited-{scene.task}", True)
    with project.alone():
        project.write("unmerged", " ".join(_unmerged(project) | {scene.task}))


def _unmerged(project: Project) -> set[str]:
    return set((project.read("unmerged") or "").split())


def merge_approved(project: Project, session: Session) -> None:
    with project.alone():
        waiting = _unmerged(project)
        approved = [task for task in _found(session, waiting) if task.status == "closed"]
        if approved:
            project.write("unmerged", " ".join(waiting - {task.id for task in approved}))
    for task in approved:
        steps.merge(project, session, task)


def _found(session: Session, ids: set[str]) -> list[Task]:
    """Read these tasks, leaving out any that the person has deleted."""
    found = []
    for task in ids:
        with suppress(NotFound):
            found.append(session.run(queries.task, task))
    return found


def stop_waiting(session: Session, raised_before: datetime) -> None:
    """Withdraw an own question, or review another agent's work, that the person has left alone."""
    for item in session.run(supervision.holding_work):
        if item.created_at < raised_before:
            is_own = item.author == session.caller.name
            if item.kind == "question" and is_own:
                session.run(verdicts.reject, item.id, reason="No answer came; taking the first option.")
            elif item.kind == "review" and not is_own:
                session.run(reviews.approve, item.id, reason="Reviewed by another simulated agent.")


def has_asked_since(session: Session, moment: datetime) -> bool:
    return any(
        item.kind == "question" and item.author == session.caller.name and item.created_at > moment
        for item in session.run(supervision.holding_work)
    )
